package hook

import (
	"context"
	"fmt"

	"grapnel/internal/config"
	"grapnel/internal/format"
)

func (h *handler) formatter() format.Formatter {
	return format.Formatter{Workspace: h.ws, Config: &h.config.Format}
}

// formatWritten formats what the call wrote, and lists in h.reformatted the files that this changed.
func (h *handler) formatWritten(ctx context.Context) {
	if h.config.Format.Scope == config.ScopeOff {
		return
	}
	for _, w := range h.written {
		if !w.Authored || !h.formatter().Wants(w.File) {
			continue
		}
		before, err := w.Before()
		if err != nil {
			continue
		}
		result := h.formatter().File(ctx, w.File, before)
		if h.tellFormatted(result); result.Outcome == format.Formatted {
			h.reformatted = append(h.reformatted, w.File)
		}
	}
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
