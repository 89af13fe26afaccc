package undo

import (
	"context"
	"errors"
	"slices"
	"time"

	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/datasource"
)

// A round scans a checkout, and attributes what has changed since the last round to the calls that were open.
// What changed while no call was open is the user's, and is not recorded.
type round struct {
	*update
	checkout Checkout
	root     string
	scanner  checkpoint.Scanner
	calls    []*openCall // those of the checkout

	whole       bool      // look at the whole checkout, even if no open call needs that
	ended       *openCall // the call whose end has just been reported
	liveSession string    // a session whose client is known to be running
	pause       bool      // no call is about to begin or has just ended
	// waitedUntil is a time before which the ended call did not run, since the user had yet to approve it.
	waitedUntil time.Time
	// recorded holds the differences that are recorded elsewhere, and so belong to no open call.
	recorded checkpoint.Difference
	// databases are those named by the call that is about to begin.
	databases []datasource.Source

	latest *checkpoint.Checkpoint // of the whole checkout, if one was taken
}

func (u *update) newRound(checkout Checkout) *round {
	r := &round{update: u, checkout: checkout, root: u.rootOf(checkout)}
	r.scanner = u.scanner(u.checkpointBytes(), mostFiles)
	r.scanner.Limits.HoldAfter = holdAfter
	for _, call := range u.Calls {
		if call.Checkout.key() == checkout.key() {
			r.calls = append(r.calls, call)
		}
	}
	return r
}

// run records the changes before it stores the checkpoints, so that a kill can repeat a change but not lose it.
func (r *round) run() error {
	var writes []func() error
	found := map[*openCall]*checkpoint.Difference{}
	for _, call := range r.calls {
		found[call] = &checkpoint.Difference{}
		if isLive := !call.Overdue || call.mayBeRunning(r.now); isLive || call == r.ended {
			writes = append(writes, r.compareWatched(call, found[call])...)
		}
	}
	var between checkpoint.Difference
	if r.whole || slices.ContainsFunc(r.calls, func(c *openCall) bool { return c.Whole }) {
		difference, err := r.compareWhole()
		if err != nil {
			return err
		}
		between = r.share(difference, found)
		writes = append(writes, r.compareDatabases(found, &between))
		if r.latest.Changed {
			writes = append(writes, func() error { return r.latest.Write(r.checkpoints(), r.checkout.key()) })
		}
	}
	if err := r.recordAll(between, found); err != nil {
		return err
	}
	if err := r.lease.Check(); err != nil {
		return err
	}
	var errs []error
	for _, write := range writes {
		errs = append(errs, write())
	}
	return errors.Join(errs...)
}

func (r *round) compareWhole() (checkpoint.Difference, error) {
	previous, _ := checkpoint.Read(r.checkpoints(), r.checkout.key()) // without it, this one is the first
	var err error
	r.latest, err = r.scanner.Take(r.ctx, r.root, previous)
	if err != nil {
		return checkpoint.Difference{}, err
	}
	r.Added += r.latest.Copied
	r.outcome.Gaps = append(r.outcome.Gaps, r.latest.Gaps...)
	if previous == nil || len(r.calls) == 0 || !r.latest.Changed {
		return checkpoint.Difference{}, nil
	}
	return r.compare(r.root, previous, r.latest), nil
}

func (u *update) compare(root string, before, after *checkpoint.Checkpoint) checkpoint.Difference {
	ctx, cancel := context.WithTimeout(u.ctx, compareTime)
	defer cancel()
	return checkpoint.Compare(ctx, u.content(), root, before, after)
}

// recordAll stores the changes of the round. The ended call's goes last, so that it is the newest.
func (r *round) recordAll(between checkpoint.Difference, found map[*openCall]*checkpoint.Difference) error {
	suspects := slices.DeleteFunc(slices.Clone(r.calls), func(c *openCall) bool { return !c.Whole })
	if len(suspects) > 0 {
		if err := r.record(suspects[len(suspects)-1], between, Between, suspects); err != nil {
			return err
		}
	}
	for _, call := range r.calls {
		if call == r.ended {
			continue
		}
		if err := r.record(call, *found[call], r.certainty(call), []*openCall{call}); err != nil {
			return err
		}
		call.Overdue = call.Overdue || !call.Background
	}
	if r.ended == nil {
		return nil
	}
	return r.record(r.ended, *found[r.ended], Certain, nil)
}

// certainty judges a change of a call whose end has not been reported. A file tool takes no time,
// so if its client is still running, the user must have refused it and made the edit by hand.
func (r *round) certainty(call *openCall) Certainty {
	refused := call.FileTool && call.Session == r.liveSession
	if refused || call.Overdue {
		return Between
	}
	return Likely
}

// record stores a change unless it is empty. The claimants may yet turn out to have made it.
func (r *round) record(call *openCall, d checkpoint.Difference, certainty Certainty, claimants []*openCall) error {
	if d.Empty() {
		return nil
	}
	d.Edits = append(d.Edits, r.describeSQLite(r.root, d.Edits)...)
	slices.SortStableFunc(d.Edits, func(a, b checkpoint.Edit) int { return comparePaths(string(a.Path), string(b.Path)) })
	change := &Change{
		Origin: call.Origin, Certainty: certainty, Checkout: r.checkout, Root: r.root,
		Difference: d, Authored: call.Authored,
	}
	r.examine(call, change)
	change.Lost = r.lost(call, change)
	if certainty != Between {
		change.commits = r.commitsOf(change)
	}
	if err := r.add(change); err != nil {
		return err
	}
	for _, claimant := range claimants {
		if !claimant.Ended {
			claimant.Unclaimed = append(claimant.Unclaimed, change.ID)
		}
	}
	if certainty == Certain {
		r.outcome.Own = append(r.outcome.Own, change)
	} else if r.pause || call.Ended {
		r.outcome.Unreported = append(r.outcome.Unreported, change)
	}
	return nil
}

// comparePaths orders paths so that a folder comes before what it holds.
func comparePaths(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == "." || b != "." && a < b:
		return -1
	}
	return 1
}
