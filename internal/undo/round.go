package undo

import (
	"context"
	"errors"
	"slices"
	"time"

	"grapnel/internal/checkpoint"
	"grapnel/internal/fspath"
)

// A round looks at a checkout, and gives what has changed since the last round to the calls that were open.
// What changed while none was is the user's, and is not recorded.
type round struct {
	*update
	checkout Checkout
	root     string
	scanner  checkpoint.Scanner
	calls    []*openCall // those of the checkout

	whole bool      // look at the whole checkout, even if no open call needs that
	ended *openCall // the call whose end has just been reported
	alive string    // a session whose client is known to be running
	pause bool      // no call is about to begin or has just ended
	// waitedUntil is a time before which the ended call did not run, since the user had yet to approve it.
	waitedUntil time.Time
	// explained holds what is recorded elsewhere.
	explained checkpoint.Difference

	latest *checkpoint.Checkpoint // of the whole checkout, if one was taken
}

func (u *update) newRound(checkout Checkout) *round {
	r := &round{update: u, checkout: checkout, root: u.rootOf(checkout), scanner: u.scanner()}
	for _, call := range u.Calls {
		if call.Checkout.key() == checkout.key() {
			r.calls = append(r.calls, call)
		}
	}
	return r
}

// run records the changes before it stores the checkpoints, so that a kill can repeat a change but not lose it.
func (r *round) run() error {
	var stores []func() error
	found := map[*openCall]*checkpoint.Difference{}
	for _, call := range r.calls {
		if found[call] = (&checkpoint.Difference{}); call == r.ended || !call.Overdue {
			stores = append(stores, r.compareWatched(call, found[call])...)
		}
	}
	var between checkpoint.Difference
	if r.whole || slices.ContainsFunc(r.calls, func(c *openCall) bool { return c.Whole }) {
		difference, err := r.compareWhole()
		if err != nil {
			return err
		}
		between = r.share(difference, found)
		if r.latest.Changed {
			stores = append(stores, func() error { return r.latest.Write(r.checkpoints(), r.checkout.key()) })
		}
	}
	if err := r.recordAll(between, found); err != nil {
		return err
	}
	var errs []error
	for _, store := range stores {
		errs = append(errs, store())
	}
	return errors.Join(errs...)
}

func (r *round) compareWhole() (checkpoint.Difference, error) {
	previous, _ := checkpoint.Read(r.checkpoints(), r.checkout.key()) // without it, this one is the first
	var err error
	if r.latest, err = r.scanner.Take(r.ctx, r.root, previous); err != nil {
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

// share deals out the difference of the whole checkout, and returns what no call is likely to have made.
func (r *round) share(whole checkpoint.Difference, found map[*openCall]*checkpoint.Difference) checkpoint.Difference {
	var between checkpoint.Difference
	shareOf := func(owner *openCall) *checkpoint.Difference {
		if owner != nil {
			return found[owner]
		}
		return &between
	}
	explained := []checkpoint.Difference{r.explained}
	for _, call := range r.calls {
		explained = append(explained, *found[call])
	}
	whole = without(whole, explained...)
	for _, e := range whole.Edits {
		share := shareOf(r.owner(e.Path))
		share.Edits = append(share.Edits, e)
	}
	for _, repo := range whole.Repos {
		share := shareOf(r.owner(repo.Path + "/.git"))
		share.Repos = append(share.Repos, repo)
	}
	return between
}

// without returns what is left of a difference once others, which came at its end, are taken out.
func without(d checkpoint.Difference, others ...checkpoint.Difference) checkpoint.Difference {
	edits, repos := map[checkpoint.Name]checkpoint.Edit{}, map[checkpoint.Name]bool{}
	for _, other := range others {
		for _, e := range other.Edits {
			edits[e.Path] = e
		}
		for _, repo := range other.Repos {
			repos[repo.Path] = true
		}
	}
	var rest checkpoint.Difference
	for _, e := range d.Edits {
		if later, ok := edits[e.Path]; ok {
			if e.Before == later.Before || e.Before.Missing() || e.After != later.After {
				continue
			}
			e.After = later.Before
		}
		rest.Edits = append(rest.Edits, e)
	}
	rest.Repos = slices.DeleteFunc(d.Repos, func(repo checkpoint.RepoChange) bool { return repos[repo.Path] })
	return rest
}

// owner returns the call that most likely changed a path, or nil if none is likely to be running.
// A call in a nested checkout, such as a subagent's worktree, has the first claim on what lies there.
func (r *round) owner(path checkpoint.Name) (owner *openCall) {
	rank := func(c *openCall) int {
		nested := c.Dir != "." && fspath.Within(string(c.Dir), string(path))
		switch {
		case !c.Whole, c == r.ended && r.changedWhileWaiting(path):
			return 0
		case c.Overdue && c != r.ended && !nested:
			return 0
		case nested && c == r.ended:
			return 5
		case nested:
			return 4
		case c == r.ended:
			return 3
		case !c.Background:
			return 2
		}
		return 1
	}
	best := 1
	for _, call := range r.calls {
		if rank := rank(call); rank >= best {
			owner, best = call, rank
		}
	}
	return owner
}

// changedWhileWaiting reports whether a path had its last change before the call that has ended really began.
func (r *round) changedWhileWaiting(path checkpoint.Name) bool {
	if !r.waitedUntil.After(r.ended.Began) {
		return false
	}
	changed := checkpoint.LastChange(r.root, absolute(r.root, path))
	return changed.After(r.ended.Began) && changed.Before(r.waitedUntil)
}

// recordAll stores the changes of the round. That of the call which has just ended is the newest.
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

// certainty judges a change of a call whose end has not been reported. A file tool
// takes no time, so if its client lives on, the user refused it and made the edit by hand.
func (r *round) certainty(call *openCall) Certainty {
	refused := call.FileTool && call.Session == r.alive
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
	slices.SortStableFunc(d.Edits, func(a, b checkpoint.Edit) int { return comparePaths(string(a.Path), string(b.Path)) })
	change := &Change{
		Origin: call.Origin, Certainty: certainty, Checkout: r.checkout, Root: r.root,
		Difference: d, Authored: call.Authored,
	}
	change.Lost = r.lost(call, change)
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
