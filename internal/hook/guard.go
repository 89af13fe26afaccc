package hook

import (
	"context"

	"grapnel/internal/agent"
	"grapnel/internal/agent/call"
	"grapnel/internal/guard"
)

func (h *handler) guardSession() guard.Session {
	return guard.Session{
		Workspace: h.ws, Config: &h.config.Guard, Event: h.Event, Record: h.record, Secrets: h.secrets, Now: h.now,
	}
}

// judge puts the verdict into the answer at once, where a later failure cannot weaken it.
func (h *handler) judge(ctx context.Context) {
	g := guard.Guard{
		Workspace: h.ws, Config: &h.config.Guard, AgentFiles: agent.OwnFiles, IsOwnWork: h.undo().IsOwnWork(ctx),
		Lessons: h.lessons.Enforced(h.plan), IsAdvice: h.lessons.IsAdvice,
	}
	h.decision = h.guardSession().Decide(ctx, g, h.plan)
	h.decision.Answer(h.answer)
}

// denied reports whether the call will certainly not run.
func (h *handler) denied() bool {
	return h.answer.Decision == call.Deny || h.answer.Decision == call.Ask && h.CannotAsk
}

func (h *handler) recordCall(ctx context.Context) { h.decision.Close(ctx, h.callID, h.answer) }
func (h *handler) noteReturn(context.Context)     { h.guardSession().Start(h.answer) }
func (h *handler) tellPermits(context.Context)    { h.guardSession().TellPermits(h.answer) }
