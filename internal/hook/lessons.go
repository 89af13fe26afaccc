package hook

import (
	"context"

	"grapnel/internal/lesson"
	"grapnel/internal/rule"
)

type lessonState struct {
	recall *lesson.Recall // loaded when first needed
}

// lessons loads the lessons in force, and tells the user what is wrong with them.
func (h *handler) lessons(thorough bool) *lesson.Recall {
	if h.learning.recall == nil {
		shelf := lesson.Shelf{Workspace: h.ws}
		active := shelf.Active(thorough)
		h.warnOnce(active.Problems...)
		h.learning.recall = &lesson.Recall{Active: active, Shelf: shelf, Session: h.Session, Agent: h.Subagent, Now: h.now}
	}
	return h.learning.recall
}

// enforcedLessons returns the lessons that the guard applies to this call.
func (h *handler) enforcedLessons() []rule.Rule { return h.lessons(false).Rules() }

func (h *handler) lessonsAtStart(ctx context.Context) {
	lessons, overflow := h.lessons(true).AtStart(ctx, !h.Resumed)
	h.answer.Tell(lessons, overflow)
	h.warnOnce(overflow)
}

func (h *handler) lessonsForSubagent(context.Context) {}

func (h *handler) lessonsOnPrompt(context.Context) {
	if !h.Automatic {
		h.lessons(true)
	}
}

func (h *handler) lessonsOnCall(ctx context.Context) {
	h.answer.Tell(h.lessons(false).OnCall(ctx, h.plan, h.stoppedBy))
}

func (h *handler) lessonsOnResult(ctx context.Context) {
	if h.Result.Failed {
		h.answer.Tell(h.lessons(false).OnError(ctx, h.Result.Text))
	}
}
