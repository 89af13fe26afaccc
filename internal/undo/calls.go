package undo

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/fspath"
	"grapnel/internal/history"
	"grapnel/internal/plan/program"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/datasource"
)

// Call is a call that is about to run and may change files. Its paths are absolute.
type Call struct {
	// Key is the same before and after the call. It need not be unique.
	Key string
	Origin
	Subagent   string // "" for the session's own agent
	Background bool   // it may go on after its end is reported
	FileTool   bool   // it changes the Named paths and no others
	// Named lists the paths that its plan says it changes, wherever they lie.
	Named []string
	// Visited lists the places outside its checkout in which it may change anything. Less of them is saved.
	Visited []string
	// Destroyed lists the Named paths that would lose their content.
	Destroyed []string
	// Written lists the Named paths that it may write in place.
	Written []string
	// Authored lists the Named paths whose text the model wrote itself.
	Authored []string
	// Moves lists the renames that its plan shows.
	Moves []Move
	// Databases lists the databases that it names, wherever they are.
	Databases []datasource.Source
	// LossExpected is set if whatever it destroys is no surprise, as when the user was asked.
	LossExpected bool
	// Copies says which of the files that it writes may hold text copied from elsewhere.
	Copies program.Copies
	// Transcript shows whether the user refuses or interrupts it. It may be zero.
	Transcript transcript.Watch
	// Thorough has the checkpoint check its earlier copies, and try again what it left out.
	Thorough bool
}

// Open takes the checkpoint before a call.
func (s Store) Open(ctx context.Context, call Call, now time.Time) (Outcome, error) {
	root := s.Root()
	names := func(paths []string) (names []checkpoint.Name) {
		for _, path := range paths[:min(len(paths), mostWatched)] {
			names = append(names, relative(root, path))
		}
		return names
	}
	open := &openCall{
		Key: call.Key, Origin: call.Origin, Began: now, Checkout: s.checkoutAt(root), Dir: ".",
		Subagent: call.Subagent != "", Agent: call.Session + " " + call.Subagent,
		Background: call.Background, FileTool: call.FileTool, Whole: !call.FileTool && s.IsWhole(),
		Authored: names(call.Authored), Named: names(call.Named),
		LossExpected: call.LossExpected || len(call.Named) > mostWatched, Copies: call.Copies, Transcript: call.Transcript,
	}
	open.Start = callStart{Clock: time.Now(), Moves: call.Moves}
	open.RunsProgram = !call.FileTool
	open.Call = cmp.Or(open.Call, history.NewCallID(now))
	if repo, ok := s.Workspace.Repo(s.Workspace.Cwd); ok && fspath.Within(root, repo.Root) {
		open.Dir = relative(root, repo.Root)
	}
	return s.update(ctx, now, func(u *update) error {
		r := u.newRound(open.Checkout)
		r.whole, r.liveSession, r.databases = open.Whole, call.Session, call.Databases
		r.scanner.Thorough = call.Thorough
		if open.Whole {
			r.scanner.Recheck = call.Named[:min(len(call.Named), mostWatched)]
		}
		if err := r.run(); err != nil {
			return err
		}
		for _, earlier := range u.Calls {
			earlier.Superseded = earlier.Superseded || earlier.Agent == open.Agent
		}
		open.PriorID = u.LastID
		u.Calls = append(u.Calls, open)
		return u.watch(open, call, r.latest)
	})
}

// Close takes the checkpoint after the call with a key. It does nothing, quickly, if no such call is open.
// Took is how long the call really ran, or 0 if that is unknown. What changed before it started is the user's.
func (s Store) Close(ctx context.Context, key string, took time.Duration, now time.Time) (Outcome, error) {
	if newest(s.openCalls(), key) == nil {
		return Outcome{}, nil
	}
	return s.update(ctx, now, func(u *update) error {
		call := newest(u.Calls, key)
		if call == nil {
			return nil
		}
		r := u.newRound(call.Checkout)
		r.ended, u.outcome.Copies = call, call.Copies
		if took > 0 {
			r.waitedUntil = now.Add(-took - hookDelay)
		}
		u.claim(call, r.waitedUntil)
		if err := r.run(); err != nil {
			return err // it stays open, and a later hook settles it
		}
		call.Ended, call.Overdue = true, false
		u.forget(func(c *openCall) bool { return c == call && !c.Background })
		return nil
	})
}

// Detach notes that the client has moved the call with a key to the background. Call it before Close.
func (s Store) Detach(ctx context.Context, key string, now time.Time) error {
	_, err := s.update(ctx, now, func(u *update) error {
		if call := newest(u.Calls, key); call != nil {
			call.Background = true
		}
		return nil
	})
	return err
}

// hookDelay is an upper bound on the time from the end of a call to the start of its hook.
const hookDelay = 5 * time.Second

func newest(calls []*openCall, key string) *openCall {
	for _, call := range slices.Backward(calls) {
		if call.Key == key && !call.Ended {
			return call
		}
	}
	return nil
}

// claim gives a call the changes made since it became overdue (see openCall.Overdue),
// now that it turns out to have been running.
func (u *update) claim(call *openCall, waitedUntil time.Time) {
	for _, change := range u.recentOf(call) {
		wasBetween := change.Certainty == Between
		change.Origin, change.Certainty = call.Origin, Certain
		if change.Time.Before(waitedUntil) {
			change.Certainty = Between
		} else if wasBetween {
			change.commits = u.commitsOf(change)
		}
		if err := u.put(change); err == nil && change.Certainty == Certain {
			u.outcome.Own = append(u.outcome.Own, change)
		}
	}
	call.Unclaimed = nil
}

// readTranscripts learns which calls the user has refused or interrupted. What changed while
// a refused call waited is the user's, and so is all that changes from now on.
func (u *update) readTranscripts() {
	for _, call := range u.Calls {
		if call.Ended {
			continue
		}
		wasStopped := !call.Transcript.Stopped.IsZero()
		call.Transcript.ReadOn(u.now)
		if !wasStopped && !call.Transcript.Stopped.IsZero() {
			u.enterStop(call)
		}
		if !call.seemsRefused() {
			continue
		}
		for _, change := range u.recentOf(call) {
			change.Certainty = Between
			_ = u.put(change) // if this fails, the preview still warns that it may hold the user's edits
		}
		call.Overdue, call.Superseded, call.Unclaimed = true, true, nil
	}
	u.forget(func(c *openCall) bool { return c.Transcript.Refused })
}

func (u *update) recentOf(call *openCall) (changes []*Change) {
	for _, id := range call.Unclaimed {
		change, err := u.Get(id)
		if err == nil && (change.Certainty == Between || change.Call == call.Call) {
			changes = append(changes, change)
		}
	}
	return changes
}

// Pause is a moment between calls.
type Pause struct {
	// Session is the session whose hook runs, or "" for the command line.
	Session string
	// Restarted is set if that session's client may have died since its last hook.
	Restarted bool
	// Idle is set if the session's own agent runs no call, as at a prompt.
	Idle bool
	// Over is set if the session has ended, with its subagents and background tasks.
	Over bool
}

// Settle records what the calls whose end was never reported have changed. It does nothing, quickly, if none is open.
func (s Store) Settle(ctx context.Context, pause Pause, now time.Time) (Outcome, error) {
	if !s.HasOpenCalls() {
		return Outcome{}, nil
	}
	return s.update(ctx, now, func(u *update) error {
		var errs []error
		done := map[Checkout]bool{}
		for _, call := range slices.Clone(u.Calls) {
			if done[call.Checkout] {
				continue
			}
			done[call.Checkout] = true
			r := u.newRound(call.Checkout)
			r.pause = true
			if !pause.Restarted {
				r.liveSession = pause.Session
			}
			errs = append(errs, r.run())
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		for _, call := range u.Calls { // from here on the user is at work
			call.Overdue = call.Overdue || cmp.Or(pause.Session, call.Session) == call.Session
		}
		u.forget(func(c *openCall) bool {
			outlivesTurn := c.Subagent || c.Background
			isOver := pause.Over || pause.Idle && !outlivesTurn
			return c.Session == pause.Session && isOver
		})
		return nil
	})
}

// Amend adds to a change the later edits of some of its files, such as a formatter's.
func (s Store) Amend(ctx context.Context, change *Change, files []string, now time.Time) error {
	_, err := s.update(ctx, now, func(u *update) error {
		var amended []checkpoint.Edit
		for i := range change.Edits {
			e := &change.Edits[i]
			if !slices.Contains(files, change.Abs(e.Path)) {
				continue
			}
			present, err := u.saveVersion(change.Abs(e.Path), e.After)
			if err != nil {
				return err
			}
			amended = append(amended, checkpoint.Edit{Path: e.Path, Before: e.After, After: present})
			e.After = present
		}
		change.Edits = slices.DeleteFunc(change.Edits, func(e checkpoint.Edit) bool { return e.Before == e.After })
		if change.Empty() {
			u.changes().Remove(fileOf(change.ID))
			u.enter(change) // in place of the entry that lists its files
		} else if err := u.put(change); err != nil {
			return err
		}
		return u.absorb(change.Checkout, checkpoint.Difference{Edits: amended})
	})
	return err
}

// saveVersion saves the content at a path, and returns its version in a form comparable with the version like.
func (u *update) saveVersion(path string, like checkpoint.Version) (checkpoint.Version, error) {
	present, err := checkpoint.Look(u.ctx, path, like)
	if err != nil || present.Content == "" {
		return present, err
	}
	saved, err := u.save(u.ctx, path, present.Content)
	present.Content = saved.ID
	return present, err
}

// absorb keeps what Grapnel itself has just changed from being attributed to an open call.
func (u *update) absorb(checkout Checkout, own checkpoint.Difference) error {
	r := u.newRound(checkout)
	r.recorded = own
	return r.run()
}
