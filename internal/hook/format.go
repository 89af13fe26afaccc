package hook

import (
	"context"

	"grapnel/internal/config"
	"grapnel/internal/format"
)

// formatWritten formats what the call wrote, and lists in h.reformatted the files that this changed.
func (h *handler) formatWritten(ctx context.Context) {
	if h.config.Format.Scope == config.ScopeOff || len(h.written) == 0 {
		return
	}
	var edits []format.Edit
	for _, w := range h.written {
		edits = append(edits, format.Edit{File: w.File, Before: w.Before, ByProgram: !w.Authored})
	}
	h.reformatted = format.Call{
		Formatter: format.Formatter{Workspace: h.ws, Config: &h.config.Format},
		Session:   h.session(), Tell: h.tell, Warn: h.warnOnce, IsSecret: h.secretFiles().IsFile,
	}.Run(ctx, edits)
}
