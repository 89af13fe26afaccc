package hook

import (
	"context"
	"time"

	"grapnel/internal/history"
	"grapnel/internal/history/brief"
	"grapnel/internal/history/report"
	"grapnel/internal/notify"
)

func (h *handler) migrate(ctx context.Context) {
	if err := history.Migrate(ctx, h.ws, h.Session); err != nil {
		h.warnOnce("earlier sessions are missing from the log and the report for now: " + err.Error() + ".")
	}
}

func (h *handler) briefing() brief.Session {
	return brief.Session{Workspace: h.ws, Config: h.config.Context, ID: h.Session, Now: h.now}
}

func (h *handler) briefSession(ctx context.Context) {
	h.undo().RecordLimits()
	repository, journal := h.briefing().AtStart(ctx)
	h.answer.Tell(h.secrets.Mask(repository), journal)
}

func (h *handler) beginTurn(ctx context.Context) {
	if !h.Automatic {
		h.record.BeginTurn(h.Prompt, h.now)
		h.answer.Tell(h.briefing().AtPrompt(ctx))
	}
}

func (h *handler) endTurn(ctx context.Context) {
	turn := h.record.Turn()
	goesOn := h.Working || h.answer.SendBack != ""
	if turn.Number > 0 && !goesOn {
		h.record.Add(history.Entry{
			Kind: history.Ended, Subject: brief.Branch(ctx, h.ws), Detail: h.Message,
			OffJournal: h.config.Context.JournalDays == 0,
		})
		h.notices(ctx).Finished(time.Since(turn.Began))
	}
}

func (h *handler) noteDialog(ctx context.Context) {
	h.record.Add(history.Entry{Kind: history.Waiting})
	h.notices(ctx).Waiting()
}

func (h *handler) noteCrash(ctx context.Context) {
	h.record.Add(history.Entry{Kind: history.Crashed, Subject: h.Cause, Detail: h.Message})
	h.notices(ctx).Crashed(h.Cause)
}

func (h *handler) closeSession(ctx context.Context) {
	last, found := h.record.Record().Last()
	if !found {
		return
	}
	h.record.Add(history.Entry{Kind: history.Closed})
	if last.Kind == history.Crashed {
		h.notices(ctx).Crashed(last.Subject)
	}
}

func (h *handler) notices(ctx context.Context) notify.Session {
	summary := func() string {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		reader := report.Reader{Store: h.store(), Now: h.now, Redact: func(s string) string { return s }} // only counts
		return reader.Summary(ctx, h.Session, h.record.Turn())
	}
	return notify.Session{
		Workspace: h.ws, Config: h.config.Notify, Event: h.Event, Answer: h.answer,
		Turn: h.record.Turn().Number, Summary: summary, Warn: h.warnOnce,
	}
}
