package hook

import (
	"context"
	"strings"

	"grapnel/internal/audit"
	"grapnel/internal/call"
	"grapnel/internal/client"
	"grapnel/internal/guard"
	"grapnel/internal/rule"
	"grapnel/internal/turn"
)

type guardState struct {
	report *guard.Report
	output string // of a check that failed
}

func (h *handler) judge(ctx context.Context) {
	g := guard.Guard{Workspace: h.ws, Config: &h.config.Guard, Lessons: h.enforcedLessons(), AgentFiles: client.OwnFiles}
	h.guarding.report = g.Judge(ctx, h.plan)
	h.decide()
}

// decide puts the verdict so far into the answer, where a later failure cannot weaken it.
func (h *handler) decide() {
	report := h.guarding.report
	if verdict := report.Verdict(); verdict != rule.Off {
		h.answer.Decision, h.answer.Reason = call.Decision(verdict), report.Message()
		h.answer.Reason = h.secrets().Mask(strings.TrimSpace(h.answer.Reason + "\n" + h.guarding.output))
	}
}

// denied reports whether the call will certainly not run.
func (h *handler) denied() bool { return h.answer.Decision == call.Deny }

// applies reports whether a built-in rule is on.
func (h *handler) applies(id string) bool { return h.guarding.report.Applies(id) }

// stoppedBy reports whether a rule asked about the call or denied it.
func (h *handler) stoppedBy(id string) bool { return h.guarding.report.Has(id) }

// raise stops the call under a built-in rule that a later step decides. Output, if any, follows the refusal.
func (h *handler) raise(id, reason, output string) {
	h.guarding.report.Object(id, nil, "%s", reason)
	h.guarding.output += output
	h.decide()
}

func (h *handler) logVerdict(ctx context.Context) {
	f := h.guarding.report.Deciding()
	if f == nil {
		return
	}
	h.log(ctx, audit.Entry{Kind: string(f.Verdict), Rule: f.Rule, Reason: h.secrets().Excerpt(f.Reason, 300)})
	kind := turn.Asked
	if h.denied() {
		kind = turn.Denied
	}
	h.note(turn.Note{Kind: kind, Rule: f.Rule, Subject: h.Call.Subject(), Detail: f.Reason})
}

func (h *handler) noteApproval(context.Context) {}
