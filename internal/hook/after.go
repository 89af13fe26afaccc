package hook

import (
	"context"
	"fmt"
	"grapnel/internal/check"
	"grapnel/internal/config"
	"grapnel/internal/format"
	"grapnel/internal/fspath"
	"grapnel/internal/guard"
	"grapnel/internal/protocol"
	"grapnel/internal/text"
)

// afterTool masks a call's output, and formats and checks what it wrote.
func (h *handler) afterTool(ctx context.Context) {
	failed := h.Name == protocol.PostToolUseFailure
	if failed {
		h.answer.Tell(h.lessons(false).OnError(ctx, h.Error))
	} else if (guard.ShellTools + " Read Grep").Has(h.Tool) {
		h.answer.Output = h.secrets().MaskJSON(h.Response)
	}
	var done pending
	switch {
	case h.Input.Command != nil:
		done = h.collect()
	case !failed && protocol.EditTools.Has(h.Tool) && h.Input.File() != "":
		file := fspath.Real(fspath.Abs(h.ws.Cwd, h.Input.File()))
		done = pending{Touched: []string{file}, Drafts: []draft{{file, h.Original()}}}
	}
	_ = h.journal().Touched(done.Touched) // git tells most of them too
	ctx, cancel := context.WithTimeout(ctx, config.MaxCheckTime)
	defer cancel()
	for _, d := range done.Drafts {
		if h.config.Format.Scope != config.ScopeOff {
			h.tellFormatted(h.formatter().File(ctx, d.File, d.Before))
		}
		for _, failure := range check.OnEdit(ctx, h.ws, h.config.Checks, d.File) {
			h.tell("the check "+failure.Summary+":", failure.Output, 30)
		}
	}
}

func (h *handler) formatter() format.Formatter {
	return format.Formatter{Workspace: h.ws, Config: &h.config.Format}
}

func (h *handler) tellFormatted(r format.Result) {
	switch r.Outcome {
	case format.Formatted:
		h.tell(fmt.Sprintf("%s reformatted %s:", r.Formatter.Name, r.File), r.Diff, 40)
	case format.Missing:
		if h.session().First("missing " + r.Formatter.Name) {
			h.tell(fmt.Sprintf("%s is not formatted: %s is %s, but is not installed.", r.File, r.Formatter.Name, r.Formatter.Why), "", 0)
		}
	case format.Failed:
		if !r.Inherited {
			h.tell(fmt.Sprintf("%s could not format %s:", r.Formatter.Name, r.File), r.Detail, 15)
		} else if h.session().First("broken " + r.File) {
			h.tell(fmt.Sprintf("%s could not format %s, and failed before this edit too:", r.Formatter.Name, r.File), r.Detail, 15)
		}
	}
}

// tell gives Claude a line of ours, and the first lines of a program's output.
func (h *handler) tell(lead, output string, lines int) {
	h.answer.Tell("Grapnel: " + text.Printable(lead))
	if output != "" {
		h.answer.Tell(text.Head(h.secrets().Mask(output), lines))
	}
}
