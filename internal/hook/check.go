package hook

import (
	"context"
	"time"

	"grapnel/internal/check"
	"grapnel/internal/history"
)

func (h *handler) checks() check.Session {
	return check.Session{
		Workspace: h.ws, Config: h.config, Event: h.Event, Answer: h.answer, Secrets: h.secrets,
		Turn: h.record.Turn, Changed: h.undo().ChangedFiles, Record: h.recordCheck,
	}
}

func (h *handler) checkCommit(ctx context.Context) {
	if h.plan.ReadOnly {
		return
	}
	for _, objection := range h.checks().BeforeCommit(ctx, h.plan, h.decision.Applies) {
		h.decision.Raise(objection.Rule, objection.Reason, objection.Output)
		h.decision.Answer(h.answer)
	}
	if !h.denied() {
		h.checks().BeforeChange(ctx, h.plan)
	}
	h.now = time.Now() // a check can take minutes
}

func (h *handler) checkWritten(ctx context.Context) {
	if len(h.written) == 0 && h.change == nil {
		return
	}
	var authored []string
	for _, w := range h.written {
		if w.Authored {
			authored = append(authored, w.File)
		}
	}
	h.checks().AfterChange(ctx, authored)
}

func (h *handler) checkTurn(ctx context.Context) {
	h.checks().AtStop(ctx, h.undo().LatestChange)
	if h.answer.SendBack != "" {
		h.record.Add(history.Entry{Kind: history.SentBack})
	}
}

func (h *handler) recordCheck(e history.Entry) {
	h.now = time.Now()
	h.record.Add(e)
}
