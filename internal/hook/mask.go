package hook

import (
	"cmp"
	"context"
	"strings"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/history"
	"grapnel/internal/secret"
)

func (h *handler) secretFiles() secret.Files {
	return secret.Files{Workspace: h.ws, Config: &h.config.Guard}
}

func (h *handler) prepareMasking(ctx context.Context) {
	h.trapFailures()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	secret.Survey(ctx, h.ws)
	h.warnOfUnread()
}

func (h *handler) maskOutput(context.Context) {
	switch {
	case h.Result.Output != nil && h.Result.Original == nil: // the model is not shown the result of an edit
		h.answer.Output = h.secrets.MaskJSON(h.Result.Output)
		h.reportMasked(string(h.answer.Output))
		h.warnOfUnread()
	case h.Result.Failed && h.Call.IsShell():
		h.reportMasked(h.Result.Text) // the shell's trap has done the masking
	}
}

func (h *handler) noteModule(context.Context) {
	if h.Client == agent.ClaudeName {
		secret.NoteModule(h.ws)
	}
}

// maskMessage masks what reaches the model past the other hooks.
func (h *handler) maskMessage(ctx context.Context) {
	isFailedCommand := h.Result.Failed && h.Call.IsShell()
	if isFailedCommand && !h.config.Secrets.MaskFailures {
		return
	}
	h.secrets.Exempt(h.Prompt)
	h.maskOutput(ctx)
}

// reportMasked notes the markers in an output, and tells the model once how to work with them.
func (h *handler) reportMasked(output string) {
	names := secret.MarkedNames(output)
	if names == nil {
		return
	}
	source := cmp.Or(h.Call.Subject(), h.Call.Tool, "a message")
	h.record.Add(history.Entry{Kind: history.Masked, Subject: source, Detail: strings.Join(names, ", ")})
	isFirst := h.session().First("markers explained to " + h.Subagent)
	if isFirst {
		h.answer.Tell(secret.Explanation(names[0]))
	}
}

func (h *handler) warnOfUnread() {
	for _, notice := range h.secrets.Unread() {
		h.warnOnce(notice + ".")
	}
}
