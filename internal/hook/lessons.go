package hook

import (
	"context"

	"grapnel/internal/history"
	"grapnel/internal/lesson"
)

func (h *handler) newLessons() *lesson.Session {
	return &lesson.Session{
		Workspace: h.ws, Config: h.config, Event: h.Event, Answer: h.answer, Now: h.now,
		WarnOnce: h.warnOnce, Redact: h.secrets.Redact,
		Fired: func(l *lesson.Lesson) {
			h.record.Add(history.Entry{Kind: history.Lesson, Subject: l.ID, Detail: l.Text})
		},
	}
}

func (h *handler) lessonsOnCall(ctx context.Context) { h.lessons.OnCall(ctx, h.plan, h.decision.Has) }

func (h *handler) lessonsOnResult(ctx context.Context) { h.lessons.OnResult(ctx, h.written) }
