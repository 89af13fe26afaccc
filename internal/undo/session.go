package undo

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/history"
	"grapnel/internal/plan"
)

// Session is undo's part in one event of an agent's session.
type Session struct {
	Store
	Event  *call.Event
	Answer *call.Answer
	Record *history.Recorder
	// Warn tells the user each notice once a session.
	Warn func(notices ...string)
	Now  time.Time
}

func (s Session) state() state.Dir { return s.Workspace.State.Session(s.Event.Session) }

// Start settles the calls in which a client died, before the user goes back to work.
func (s Session) Start(ctx context.Context) {
	if err := s.Migrate(ctx, s.Now); err != nil {
		s.Warn("undo does not list its oldest changes yet: " + whyUnsaved(err) + ".")
	}
	s.tell(s.Settle(ctx, Pause{Session: s.Event.Session, Restarted: true}, s.Now))
	s.SaveDatabasesSoon()
}

// Pause records what the calls whose end was never reported have changed.
// At a prompt, it also tells the agent of the undos that it did not run.
func (s Session) Pause(ctx context.Context) {
	isIdle := s.Event.Subagent == "" && !s.Event.Automatic
	pause := Pause{Session: s.Event.Session, Idle: isIdle, Over: s.Event.Moment == call.SessionEnd}
	s.tell(s.Settle(ctx, pause, s.Now))
	if s.Event.Moment == call.Stop {
		s.tell(s.CatchUp(ctx, s.Now))
	}
	if s.Event.Moment != call.Prompt {
		return
	}
	if notice := s.TakenBack(s.Event.Session, s.Now); notice != "" {
		s.Answer.Tell(notice)
	}
}

// Before takes the checkpoint before the call with an id. If the call is planned to destroy
// work that could not be saved, it returns why it should be stopped.
func (s Session) Before(ctx context.Context, p *plan.Plan, id string) (objection string) {
	turn := s.Record.Turn()
	c := s.Describe(p)
	c.Key, c.Subagent, c.Transcript = s.Event.CallKey(), s.Event.Subagent, transcript.WatchCall(s.Event)
	c.Origin = Origin{
		Call: id, Session: s.Event.Session, Client: s.Event.Client, Turn: turn.Number, Prompt: text.Line(turn.Prompt, 200),
		Tool: text.Line(p.Call.Tool, 64), Command: s.Record.Secrets.Excerpt(p.Call.Subject(), 500),
	}
	c.LossExpected = c.LossExpected || s.Answer.Decision == call.Ask
	c.Thorough = !c.FileTool && s.state().First("checkpoint")
	outcome, err := againIfReplaced(func() (Outcome, error) { return s.Open(ctx, c, s.Now) })
	s.tell(outcome, err)
	if !c.FileTool && !s.IsWhole() {
		s.Warn("undo covers only the files that a call names, since " + s.Workspace.Show(s.Root()) +
			" is too large to watch. Start the agent in a project's folder to cover everything.")
	}
	return s.objection(ctx, c, outcome, err)
}

// After takes the checkpoint after a call. It returns the call's latest change, or nil, and the files that it wrote.
func (s Session) After(ctx context.Context) (latest *Change, written []Written) {
	if s.Event.Call.OnlyReads() {
		return nil, nil
	}
	if s.Event.Result.Detached {
		s.tell(Outcome{}, s.Detach(ctx, s.Event.CallKey(), s.Now))
	}
	outcome, err := againIfReplaced(func() (Outcome, error) {
		return s.Close(ctx, s.Event.CallKey(), s.Event.Result.Took, s.Now)
	})
	s.tell(outcome, err)
	if len(outcome.Own) > 0 {
		latest = outcome.Own[len(outcome.Own)-1]
	}
	return latest, s.WrittenBy(ctx, s.Event, outcome)
}

// againIfReplaced repeats the work of a hook that stood still for so long that another took the store from it.
func againIfReplaced(work func() (Outcome, error)) (Outcome, error) {
	if outcome, err := work(); !errors.Is(err, state.ErrLeaseLost) {
		return outcome, err
	}
	return work()
}

func (s Session) turnChanges() []*Change {
	return s.OfTurn(s.Event.Session, history.Current(s.state()))
}

// LatestChange returns the id of the turn's newest change to a file, or "" if it has made none.
func (s Session) LatestChange() string {
	for _, change := range slices.Backward(s.turnChanges()) {
		for range change.Files {
			return change.ID
		}
	}
	return ""
}

// ChangedFiles returns the files that the turn has changed. With reverted, it includes those that it has put back.
func (s Session) ChangedFiles(reverted bool) (files []string) {
	changes := s.turnChanges()
	together := len(changes)
	if reverted {
		together = 1
	}
	for some := range slices.Chunk(changes, max(1, together)) {
		for _, file := range s.Net(some) {
			files = append(files, file.Path)
		}
	}
	return files
}

// IsOwnWork returns a test for the files that hold no uncommitted work but the agent's own of this turn.
// The test reads nothing until it is first used, and any goroutine may use it.
func (s Session) IsOwnWork(ctx context.Context) func(file string) bool {
	test := sync.OnceValue(func() func(string) bool { return OwnWork(ctx, s.turnChanges()) })
	return func(file string) bool { return test()(file) }
}
