package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/text"
)

// Selection says which changes are meant. With none of Ranges, To and Since, it means the latest call.
type Selection struct {
	Ranges []Range
	// To is the id of the last change to keep, or "". Undos that came after it are taken back too.
	To string
	// Since, unless it is zero, selects all that calls changed from then on.
	Since time.Time
	// Scope widens the Ranges, or the latest call.
	Scope Scope
	// Session is the one in which the command runs, or "". Its turns are preferred to later ones of others.
	Session string
	// Paths, Force and Progress are as in a Request.
	Paths    []string
	Force    bool
	Progress func(stage Stage, done, total int)
	// Skipped, which may be nil, is told of each change that is passed over since it cannot be read.
	Skipped func(error)
}

// Range is the changes from one id to another, both included. First and Last may be the same.
type Range struct{ First, Last string }

// Scope is how much a change stands for.
type Scope int

// The scopes.
const (
	WholeCall Scope = iota
	WholeTurn
	WholeSession
)

// IsLatest reports whether the selection names no change, time or scope.
func (sel Selection) IsLatest() bool {
	return len(sel.Ranges) == 0 && sel.To == "" && sel.Since.IsZero() && sel.Scope == WholeCall
}

// Only returns a selection of the changes with some ids, with the same paths and options.
func (sel Selection) Only(ids []string) Selection {
	sel.Ranges, sel.To, sel.Since, sel.Scope = nil, "", time.Time{}, WholeCall
	for _, id := range ids {
		sel.Ranges = append(sel.Ranges, Range{id, id})
	}
	return sel
}

// Words returns arguments of `grapnel undo` that select the plan's changes, for the record.
func (sel Selection) Words(plan *Plan) string {
	var words []string
	for _, r := range sel.Ranges {
		words = append(words, strings.Join(slices.Compact([]string{r.First, r.Last}), ".."))
	}
	switch {
	case sel.To != "":
		words = []string{"--to", sel.To}
	case !sel.Since.IsZero():
		words = []string{"--since", sel.Since.Format(time.TimeOnly)}
	case len(words) == 0:
		words = []string{plan.Changes[0].ID}
	}
	switch sel.Scope {
	case WholeTurn:
		words = append(words, "--turn")
	case WholeSession:
		words = append(words, "--session")
	}
	return strings.Join(words, " ")
}

// Choose returns the plan for a selection. That has something to restore,
// or to report as left alone, or it finishes an interrupted undo.
func (s Store) Choose(ctx context.Context, sel Selection) (*Plan, error) {
	if len(s.IDs()) == 0 {
		return nil, errors.New("nothing to undo: no call has changed this project")
	}
	if sel.IsLatest() {
		return s.latestPlan(ctx, sel)
	}
	changes, err := s.Select(sel)
	if err != nil {
		return nil, err
	}
	request := sel.request(changes...)
	request.Passed = s.passedOver(sel, changes)
	plan := s.Plan(ctx, request)
	switch {
	case !plan.isIdle():
		return plan, nil
	case !slices.ContainsFunc(changes, func(change *Change) bool { return change.Touches(sel.Paths) }):
		return nil, fmt.Errorf("nothing to undo: %s did not touch %s", Title(changes), s.showPaths(sel.Paths))
	case len(plan.Kept) > 0:
		return nil, fmt.Errorf("nothing to undo: the files are already as they were before %s. %s",
			Title(changes), plan.Kept[0].Note())
	}
	return nil, fmt.Errorf("nothing to undo: the files are already as they were before %s", Title(changes))
}

// passedOver returns the ids of the changes between calls that lie in the time which a selection
// spans, oldest first. They stay as the user's, though a call whose end was not seen may have made them.
func (s Store) passedOver(sel Selection, selected []*Change) (ids []string) {
	first, last := selected[0], selected[len(selected)-1]
	isOpenEnded := sel.To != "" || !sel.Since.IsZero()
	for change := range s.Changes(nil) {
		n := number(change.ID)
		if n <= number(cmp.Or(sel.To, first.ID)) {
			break
		}
		isSpanned := isOpenEnded || n < number(last.ID) || sel.Scope != WholeCall && change.SameTurn(last)
		isSelected := slices.ContainsFunc(selected, func(c *Change) bool { return c.ID == change.ID })
		if change.Certainty == Between && isSpanned && !isSelected && s.isHere(change.Root) && change.Touches(sel.Paths) {
			ids = append(ids, change.ID)
		}
	}
	slices.Reverse(ids)
	return ids
}

func (sel Selection) request(changes ...*Change) Request {
	return Request{Changes: changes, Paths: sel.Paths, Force: sel.Force, Progress: sel.Progress}
}

func (p *Plan) isIdle() bool { return p.Empty() && len(p.Left) == 0 && p.Finishes == "" }

// Title returns "change 3", or "5 changes, 3 to 7", of changes that are oldest first.
func Title(changes []*Change) string {
	if len(changes) == 1 {
		return "change " + changes[0].ID
	}
	return fmt.Sprintf("%d changes, %s to %s", len(changes), changes[0].ID, changes[len(changes)-1].ID)
}

func (s Store) showPaths(paths []string) string {
	names := text.Map(paths, s.Workspace.Show)
	return strings.Join(names, " or ")
}

// isAgentsHere reports whether a change was made in this checkout, and is not probably the user's.
func (s Store) isAgentsHere(c *Change) bool { return c.Certainty != Between && s.isHere(c.Root) }

// latestPlan returns the plan for the latest call that still has something to take back.
// An undo that was interrupted is finished, and not reversed.
func (s Store) latestPlan(ctx context.Context, sel Selection) (*Plan, error) {
	for change := range s.Changes(sel.Skipped) {
		if !s.isAgentsHere(change) || !change.Touches(sel.Paths) {
			continue
		}
		request := sel.request(s.OfCall(change)...)
		if s.isUnfinished(change.ID) {
			rest, err := s.restOf(change)
			if err != nil {
				return nil, fmt.Errorf("finish the interrupted undo %s: %w", change.ID, err)
			}
			request.Changes, request.Force = rest.Changes, rest.Force || sel.Force
			if len(sel.Paths) == 0 {
				request.Paths = rest.Paths
			}
		}
		if plan := s.Plan(ctx, request); !plan.isIdle() {
			return plan, nil
		}
	}
	if len(sel.Paths) > 0 {
		return nil, fmt.Errorf("nothing to undo: no call has left a change in %s", s.showPaths(sel.Paths))
	}
	return nil, errors.New("nothing to undo in this checkout (`grapnel undo --list` shows the changes)")
}

// Select returns the changes that a selection stands for, oldest first. There is at least one.
func (s Store) Select(sel Selection) ([]*Change, error) {
	switch {
	case sel.To != "":
		return s.after(sel.To)
	case !sel.Since.IsZero():
		changes := slices.DeleteFunc(s.Since(sel.Since), func(c *Change) bool { return !s.isHere(c.Root) })
		if len(changes) == 0 {
			return nil, errors.New("nothing to undo: no call has changed anything since " + sel.Since.Format(time.DateTime))
		}
		return changes, nil
	}
	named, err := s.named(sel)
	if err != nil {
		return nil, err
	}
	selected := map[string]*Change{}
	for _, change := range named {
		if selected[change.ID] != nil {
			continue
		}
		whole, err := s.widen(change, sel.Scope)
		if err != nil {
			return nil, err
		}
		for _, part := range append(whole, change) {
			selected[part.ID] = part
		}
	}
	return slices.SortedFunc(maps.Values(selected), func(a, b *Change) int { return number(a.ID) - number(b.ID) }), nil
}

func (s Store) after(id string) ([]*Change, error) {
	if _, err := s.Get(id); err != nil {
		return nil, err
	}
	changes, err := s.numbered(number(id)+1, math.MaxInt)
	if err == nil && len(changes) == 0 {
		err = errors.New("nothing to undo: no call has changed anything after change " + id)
	}
	return changes, err
}

// numbered returns the changes of this checkout from one number to another, oldest first. It fails
// if one cannot be read, since a range with a hole would not give the state that was asked for.
func (s Store) numbered(first, last int) (changes []*Change, err error) {
	for _, id := range slices.Backward(s.IDs()) {
		if number(id) < first || number(id) > last {
			continue
		}
		change, err := s.Get(id)
		if err != nil {
			return nil, err
		}
		if s.isAgentsHere(change) && !s.isUnfinished(change.ID) {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// named returns the changes of the ranges, or else the one of the latest turn.
func (s Store) named(sel Selection) (changes []*Change, err error) {
	if len(sel.Ranges) == 0 {
		latest, err := s.latestOfTurn(sel)
		return []*Change{latest}, err
	}
	for _, r := range sel.Ranges {
		first, firstErr := s.Get(r.First)
		last, lastErr := s.Get(r.Last)
		if err := cmp.Or(firstErr, lastErr); err != nil {
			return nil, err
		}
		if first.ID == last.ID {
			changes = append(changes, first)
			continue
		}
		a, b := number(first.ID), number(last.ID)
		inRange, err := s.numbered(min(a, b), max(a, b))
		if err != nil {
			return nil, err
		}
		changes = append(changes, inRange...)
	}
	if len(changes) == 0 {
		return nil, errors.New("nothing to undo: that range has no change that a call made in this checkout")
	}
	return changes, nil
}

// latestOfTurn returns the latest change of a turn in this checkout, of the selection's session if that has one.
func (s Store) latestOfTurn(sel Selection) (*Change, error) {
	var latest *Change
	for change := range s.Changes(sel.Skipped) {
		if change.Session == "" || !s.isAgentsHere(change) || !change.Touches(sel.Paths) {
			continue
		}
		if sel.Session == "" || change.Session == sel.Session {
			return change, nil
		}
		latest = cmp.Or(latest, change)
	}
	if latest == nil {
		return nil, errors.New("nothing to undo: no turn has changed " + cmp.Or(s.showPaths(sel.Paths), "this checkout"))
	}
	return latest, nil
}

// widen returns the changes of the call, turn or session to which one belongs.
func (s Store) widen(change *Change, scope Scope) ([]*Change, error) {
	switch {
	case scope == WholeCall:
		return s.OfCall(change), nil
	case change.Session == "" || change.Certainty == Between:
		return nil, fmt.Errorf("change %s is no part of a turn (`grapnel undo %[1]s` takes it back alone)", change.ID)
	case scope == WholeTurn:
		return s.OfSession(change.Session, change.Turn), nil
	}
	return s.OfSession(change.Session, AllTurns), nil
}
