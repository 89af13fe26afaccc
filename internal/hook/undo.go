package hook

import (
	"context"

	"grapnel/internal/undo"
)

func (h *handler) store() undo.Store {
	return undo.Store{Workspace: h.ws, Limits: h.config.Undo, Config: h.config, Redact: h.secrets.Redact}
}

func (h *handler) undo() undo.Session {
	return undo.Session{Store: h.store(), Event: h.Event, Answer: h.answer, Record: h.record, Warn: h.warnOnce, Now: h.now}
}

// openChange takes the checkpoint before a call that may change something.
func (h *handler) openChange(ctx context.Context) {
	if h.plan.ReadOnly || h.denied() {
		return
	}
	if objection := h.undo().Before(ctx, h.plan, h.callID); objection != "" {
		h.decision.RaiseNoUndo(objection)
		h.decision.Answer(h.answer)
	}
}

func (h *handler) observeChange(ctx context.Context) { h.change, h.written = h.undo().After(ctx) }

// closeChange makes what the formatter did part of the call's change.
func (h *handler) closeChange(ctx context.Context) {
	if h.change != nil && len(h.reformatted) > 0 {
		// If this fails, undo takes the formatting for a later edit.
		_ = h.store().Amend(ctx, h.change, h.reformatted, h.now)
	}
}
