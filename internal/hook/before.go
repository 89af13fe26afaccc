package hook

import (
	"context"
	"grapnel/internal/audit"
	"grapnel/internal/check"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/rule"
	"grapnel/internal/text"
	"grapnel/internal/undo"
	"strings"
)

// beforeTool judges a call. One that may yet run then passes the commit gate and is saved for undo.
func (h *handler) beforeTool(ctx context.Context) {
	lessons := h.lessons(false)
	g := guard.Guard{Workspace: h.ws, Config: &h.config.Guard, Lessons: lessons.Rules()}
	report := g.Judge(ctx, h.Tool, h.Input)
	h.decide(report, "")
	if report.Verdict() != rule.Deny {
		output := h.gate(ctx, report)
		h.decide(report, output)
		if report.Verdict() != rule.Deny {
			h.remember(report, h.save(ctx, report))
			h.decide(report, output)
		}
	}
	if f := report.Deciding(); f != nil {
		h.log(ctx, audit.Entry{Kind: string(f.Verdict), Rule: f.Rule, Reason: h.secrets().Excerpt(f.Reason, 300)})
	}
	h.answer.Tell(lessons.OnCall(ctx, report))
}

// decide puts the verdict so far into the answer, where a later failure cannot weaken it.
func (h *handler) decide(report *guard.Report, output string) {
	if verdict := report.Verdict(); verdict != rule.Off {
		h.answer.Decision, h.answer.Reason = string(verdict), report.Message()
		h.answer.Reason = h.secrets().Mask(strings.TrimSpace(h.answer.Reason + "\n" + output))
	}
}

// gate runs the checks before a commit, and returns the end of the output of one that fails.
func (h *handler) gate(ctx context.Context, report *guard.Report) string {
	if !report.Commits() || !report.Applies(rule.CommitCheck) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, config.MaxCheckTime)
	defer cancel()
	failures := check.OnCommit(ctx, h.ws, h.config, report.Commands)
	if len(failures) == 0 {
		return ""
	}
	report.Object(rule.CommitCheck, nil, "nothing was committed, since the check %s.", failures[0].Summary)
	return text.Tail(h.secrets().Mask(failures[0].Output), 30)
}

// save takes a snapshot of what the call puts at risk, and returns its id or "".
func (h *handler) save(ctx context.Context, report *guard.Report) string {
	risk := undo.AtRisk(ctx, h.ws, report)
	if risk == nil {
		return ""
	}
	snapshot, err := h.store().Save(ctx, risk, h.command(), h.now)
	if err != nil {
		report.Object(rule.NoUndo, nil, "this cannot be undone, since the files at risk could not be saved: %s.", text.Line(err.Error(), 200))
	}
	if snapshot == nil {
		return ""
	}
	h.log(ctx, audit.Entry{Kind: audit.Snapshot, Snapshot: snapshot.ID})
	return snapshot.ID
}

func (h *handler) command() string { return h.secrets().Excerpt(h.Input.Subject(), 500) }

func (h *handler) log(ctx context.Context, e audit.Entry) {
	e.Time, e.Project, e.Session, e.Tool, e.Command = h.now, h.ws.Project, text.Line(h.SessionID, 64), text.Line(h.Tool, 64), h.command()
	_ = audit.Append(ctx, h.ws.State, e) // the log never changes a verdict
}
