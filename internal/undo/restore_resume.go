package undo

import (
	"slices"
	"strings"

	"grapnel/internal/base/state"
	"grapnel/internal/undo/checkpoint"
)

// An unfinishedUndo is the request of an undo that is running, was killed or failed. It is stored under the undo's id.
type unfinishedUndo struct {
	IDs   []string          `json:"ids"`
	Paths []checkpoint.Name `json:"paths,omitempty"` // from the root of the undo's change
	Force bool              `json:"force,omitempty"`
}

func (s Store) unfinished() state.Dir { return s.dir().Sub("unfinished") }

func (s Store) markUnfinished(undo *Change, plan *Plan) error {
	request := unfinishedUndo{IDs: IDsOf(plan.Changes), Force: plan.Force}
	for _, path := range plan.Paths {
		request.Paths = append(request.Paths, relative(undo.Root, path))
	}
	return state.Write(s.unfinished(), fileOf(undo.ID), request)
}

// markFinished also closes an interrupted undo that this one has reversed.
func (s Store) markFinished(undo *Change, plan *Plan) {
	for _, id := range append(slices.Clone(undo.Reverts), undo.ID, plan.Finishes) {
		s.unfinished().Remove(fileOf(id))
	}
}

// isUnfinished reports whether a change is an undo that has done only some of what it lists.
func (s Store) isUnfinished(id string) bool { return !s.unfinished().Modified(fileOf(id)).IsZero() }

// restOf returns the request that finishes an unfinished undo.
func (s Store) restOf(undo *Change) (Request, error) {
	stored, err := state.Read[unfinishedUndo](s.unfinished(), fileOf(undo.ID))
	if err != nil {
		return Request{}, err
	}
	request := Request{Force: stored.Force}
	for _, name := range stored.Paths {
		request.Paths = append(request.Paths, undo.Abs(name))
	}
	for _, id := range stored.IDs {
		change, err := s.Get(id)
		if err != nil {
			return Request{}, err
		}
		request.Changes = append(request.Changes, change)
	}
	return request, nil
}

// interruptedWith returns the id of an unfinished undo of just what a request
// asks for, or "". Related is set if any such undo was at work on its paths.
func (s Store) interruptedWith(request Request) (id string, related bool) {
	ids := IDsOf(request.Changes)
	for _, file := range s.unfinished().Names() {
		undo, err := s.Get(strings.TrimSuffix(file, ".json"))
		if err != nil {
			continue // it has expired
		}
		rest, err := s.restOf(undo)
		theirs := IDsOf(rest.Changes)
		if err == nil && slices.Equal(theirs, ids) && slices.Equal(rest.Paths, request.Paths) {
			return undo.ID, true
		}
		isRequested := func(id string) bool { return slices.Contains(ids, id) }
		related = related || isRequested(undo.ID) || slices.ContainsFunc(theirs, isRequested)
	}
	return "", related
}

// continueFrom makes an undo's change the whole of the interrupted one that it finishes, so that one id reverses both.
func (c *Change) continueFrom(interrupted *Change) {
	c.ID, c.Time, c.Origin = interrupted.ID, interrupted.Time, interrupted.Origin
	edits, places := slices.Clone(interrupted.Edits), map[checkpoint.Name]int{}
	for i, e := range edits {
		places[e.Path] = i
	}
	for _, e := range c.Edits {
		switch i, known := places[e.Path]; {
		case !known:
			edits = append(edits, e)
		case holdsData(e.Before):
			edits[i] = e
		default: // the path was half done
			edits[i].After = e.After
		}
	}
	slices.SortStableFunc(edits, func(a, b checkpoint.Edit) int { return comparePaths(string(a.Path), string(b.Path)) })
	c.Edits, c.Repos = edits, slices.Concat(interrupted.Repos, c.Repos)
}
