package check

import (
	"context"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/history"
	"grapnel/internal/secret"
	"grapnel/internal/workspace"
)

// A Session runs the checks that one event calls for, and puts what they find
// into the answer. Its functions are called only when a check is due.
type Session struct {
	Workspace *workspace.Workspace
	Config    *config.Config
	Event     *call.Event
	Answer    *call.Answer
	Secrets   *secret.Masker
	Turn      func() history.Turn
	// Changed returns the files that the turn has changed. With reverted, it includes those that it has put back.
	Changed func(reverted bool) []string
	// Record is given each check that was due.
	Record func(history.Entry)
}

func (s Session) dir() state.Dir { return s.Workspace.State.Session(s.Event.Session) }

func (s Session) tell(news string) { s.Answer.Tell("Grapnel: " + text.Printable(news)) }

func (s Session) usefulEnd(r Result) string { return UsefulEnd(s.Secrets.Mask(r.Output)) }

func (s Session) summary(r Result) string { return s.Secrets.Excerpt(r.Summary(), 300) }

func (s Session) record(r Result) {
	e := history.Entry{Kind: history.CheckPassed, Subject: r.Name()}
	e.Run = history.CheckRun{On: r.On, Took: r.Took, AlreadyFailing: r.AlreadyFailing}
	if r.Err != nil {
		e.Kind, e.Detail, e.Run.Outcome = history.CheckFailed, s.usefulEnd(r), s.Secrets.Excerpt(r.Outcome(), 200)
	}
	s.Record(e)
}

// recordWithheld records the checks that do not run for lack of trust. It returns why, or "" if there are none.
func (s Session) recordWithheld(due Due, on string) (why string) {
	names := text.Map(due.Withheld, Job.Name)
	switch {
	case due.Lapsed && len(names) == 0:
		names, why = []string{"the project's checks"}, " cannot be read"
	case due.Lapsed:
		why = " has changed since it was trusted"
	case len(names) > 0:
		why = " is not trusted"
	default:
		return ""
	}
	why = workspace.ProjectConfig + why
	for _, name := range names {
		s.Record(history.Entry{Kind: history.CheckSkipped, Subject: name, Detail: why, Run: history.CheckRun{On: on}})
	}
	return why
}

// AfterChange runs the checks that a call's changes call for. Authored are the files whose text the model wrote.
func (s Session) AfterChange(ctx context.Context, authored []string) {
	ctx, cancel := context.WithTimeout(ctx, config.MaxCheckTime)
	defer cancel()
	for _, file := range authored {
		s.afterEdit(ctx, file)
	}
	s.afterCommit(ctx)
}

func (s Session) afterEdit(ctx context.Context, file string) {
	for _, job := range ForEdit(s.Workspace, s.Config.Checks, file) {
		result := job.Run(ctx)
		s.record(result)
		if result.Err != nil {
			s.tell("the check " + s.summary(result) + ":")
			s.Answer.Tell(text.Head(s.Secrets.Mask(result.Output), 30))
		}
	}
	withheld := ForEdit(s.Workspace, s.Config.WithheldChecks, file)
	if len(withheld) == 0 || !s.Config.TrustLapsed {
		return
	}
	if isNews := s.dir().First("edit checks are off"); isNews {
		why := s.recordWithheld(Due{Withheld: withheld, Lapsed: true}, config.OnEdit)
		s.tell("edits are not being checked, since " + why + ". Tell the user.")
	}
}
