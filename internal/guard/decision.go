package guard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard/permit"
	"grapnel/internal/guard/rule"
	"grapnel/internal/history"
	"grapnel/internal/plan"
	"grapnel/internal/plan/effect"
	"grapnel/internal/secret"
	"grapnel/internal/workspace"
)

// A Session gives the guard the user's approvals, permits and settings during one event.
type Session struct {
	Workspace *workspace.Workspace
	Config    *config.Guard
	Event     *call.Event
	Record    *history.Recorder
	Secrets   *secret.Masker
	Now       time.Time
}

func (s Session) dir() state.Dir      { return s.Workspace.State.Session(s.Event.Session) }
func (s Session) project() state.Dir  { return s.Workspace.ProjectState() }
func (s Session) fingerprint() string { return permit.Fingerprint(s.Event.Call, s.Workspace.Cwd) }

// turn returns the number of the current turn. Unlike the recorder, it is safe in any goroutine.
func (s Session) turn() int { return history.Current(s.dir()).Number }

func (s Session) stops() history.Stops { return history.Of(s.Workspace).Stops(s.Now) }

// A Decision is what becomes of a call: the rules' findings, less those that the user has permitted.
// Later steps may [Decision.Raise] more. [Decision.Close] ends it.
type Decision struct {
	all     *Report
	session Session
	permit  func() permit.Permit // taken at the first objection
	output  string               // of the checks that failed
	number  int                  // for `grapnel allow`; 0 until the call is on record
}

// Decide judges a call in the light of what the user has approved and permitted.
func (s Session) Decide(ctx context.Context, g Guard, p *plan.Plan) *Decision {
	approved := sync.OnceValue(func() func(string) bool { return permit.Approved(s.dir(), s.turn()) })
	g.IsApproved = func(approval string) bool { return approved()(approval) }
	g.Stopped = func(number int) string {
		stopped, _ := s.stops().Numbered(number) // without one, there is nothing to name
		return stopped.Command
	}
	take := func() permit.Permit { return permit.Take(s.project(), s.fingerprint(), s.Now) }
	return &Decision{all: g.Judge(ctx, p), session: s, permit: sync.OnceValue(take)}
}

// Raise adds an objection under a built-in rule that a later step decides. Output, if any, follows the refusal.
func (d *Decision) Raise(id, reason, output string) {
	d.all.Raise(id, reason)
	d.output += "\n" + output
}

// RaiseNoUndo objects to a call that would destroy what undo could not save.
func (d *Decision) RaiseNoUndo(reason string) { d.all.Raise(rule.NoUndo, reason) }

// Applies reports whether a built-in rule is on.
func (d *Decision) Applies(id string) bool { return d.all.Applies(id) }

// Has reports whether a rule objects to the call.
func (d *Decision) Has(id string) bool { return d.all.Has(id) }

// standing returns the report with only the findings that still stand: those that no permit lifts.
func (d *Decision) standing() *Report {
	standing := *d.all
	standing.Findings = slices.DeleteFunc(slices.Clone(d.all.Findings), func(f Finding) bool {
		return d.permit().Covers(f.objections())
	})
	return &standing
}

func (d *Decision) kind() history.Kind {
	switch verdict := d.standing().Verdict(); {
	case len(d.all.Findings) == 0:
		return history.Called
	case verdict == rule.Off:
		return history.Allowed
	case verdict == rule.Deny:
		return history.Denied
	case d.session.Event.CannotAsk || d.session.queuesAsks():
		return history.Queued
	}
	return history.Asked
}

// isQueued reports whether a call of this kind goes into the queue. A client that
// runs unattended is still asked, since the program that drives it may answer.
func (d *Decision) isQueued(kind history.Kind) bool {
	return kind == history.Queued || kind == history.Asked && d.session.Event.Unattended
}

// Answer puts the decision so far into an answer.
func (d *Decision) Answer(answer *call.Answer) {
	kind := d.kind()
	if kind == history.Called || kind == history.Allowed {
		return
	}
	standing := d.standing()
	message := standing.Message()
	if d.number > 0 && (kind == history.Denied || d.isQueued(kind)) {
		message = messagePrefix + d.allowHint(standing) + strings.TrimPrefix(message, messagePrefix)
	}
	answer.Decision = call.Decision(standing.Verdict())
	if kind == history.Queued && d.session.queuesAsks() {
		answer.Decision, message = call.Deny, message+"\n"+carryOn
	}
	answer.Reason = d.session.Secrets.Mask(strings.TrimSpace(message + d.output))
}

// allowHint returns the start of a refusal, which says how to allow the call. It comes first
// because the client shows the user only the first line, cut to 200 characters.
func (d *Decision) allowHint(standing *Report) string {
	stopped := "stopped"
	if n := len(standing.Findings); n > 1 {
		stopped = "stopped for " + text.Count(n, "reason")
	}
	return fmt.Sprintf("%s, unless the user runs `%s %d`: ", stopped, d.session.typed("grapnel allow"), d.number)
}

// typed returns a command as the user would type it in this session.
func (s Session) typed(command string) string {
	if s.Event.HasSkills && !s.Event.Unattended {
		return "! " + command
	}
	return command
}

// Close enters the call in the history under an id, unless it is read-only and no rule objects. It completes
// the answer. If recording fails, the user cannot allow the call, but the decision stays the same.
func (d *Decision) Close(ctx context.Context, id string, answer *call.Answer) {
	s, kind := d.session, d.kind()
	if kind == history.Called && d.all.ReadOnly {
		return
	}
	e := history.OfPlan(ctx, s.Workspace, s.Config, d.all.Plan)
	e.Call, e.Kind, e.Fingerprint = id, kind, s.fingerprint()
	standing := d.standing().Deciding()
	if deciding := cmp.Or(standing, d.all.Deciding()); deciding != nil {
		e.Rule, e.Detail = deciding.Rule, deciding.Reason
	}
	if standing != nil && !d.asksForPermit() {
		e.Stop = d.stop(kind)
	}
	s.Record.BeginCall(s.Event.CallKey(), e)
	if e.Stop != nil {
		d.number = e.Stop.Number
		d.Answer(answer)
	}
}

// asksForPermit reports whether the call is the agent's own `grapnel allow`,
// which must not be recorded as the latest stopped call.
func (d *Decision) asksForPermit() bool {
	return slices.ContainsFunc(d.all.Effects, func(e effect.Effect) bool { return e.Kind == effect.Permit })
}

// stop describes the call with all its findings, since an earlier permit is used up.
func (d *Decision) stop(kind history.Kind) *history.Stop {
	secrets := d.session.Secrets
	s := &history.Stop{Verdict: string(d.all.Verdict()), Queued: d.isQueued(kind)}
	if ws := d.session.Workspace; ws.Cwd != ws.Project {
		s.Folder = secrets.Excerpt(ws.Show(ws.Cwd), 200)
	}
	var objections []string
	isCovered := true
	for _, f := range d.all.Findings {
		s.Rules, s.Reasons = append(s.Rules, f.Rule), append(s.Reasons, secrets.Excerpt(f.Reason, 1000))
		s.Exceptions = append(s.Exceptions, f.Exceptions...)
		objections = append(objections, f.objections()...)
		isCovered = isCovered && f.Exceptions != nil
	}
	s.Objections = permit.Digests(objections)
	holdsSecret := func(x config.Exception) bool { return secrets.Redact(x.Command) != x.Command }
	if !isCovered || slices.ContainsFunc(s.Exceptions, holdsSecret) {
		s.Exceptions = nil
	}
	return s
}

// Ran records how the event's call ended. That it ran means that the user approved whatever they were asked about it.
func (s Session) Ran(context.Context) {
	approved := s.Record.EndCall(s.Event.CallKey(), history.OutcomeOf(s.Event), s.Now)
	if len(approved) > 0 {
		permit.Approve(s.dir(), s.turn(), approved)
	}
}
