package undo

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// A pathEdits holds the edits of one path, oldest first. One that follows on from another is joined to it.
type pathEdits struct {
	edits []checkpoint.Edit
	// overwrites is set if whatever is there now gives way, as when it is not known what the call left.
	overwrites bool
	// sources lists the paths from which its content was moved.
	sources []string
	// renamedTo is as in a Step.
	renamedTo string
	// overlapped is set if the user may have made one of the edits.
	overlapped bool
}

func (h *pathEdits) first() checkpoint.Edit { return h.edits[0] }
func (h *pathEdits) last() checkpoint.Edit  { return h.edits[len(h.edits)-1] }

func (h *pathEdits) add(e checkpoint.Edit) {
	if n := len(h.edits); n > 0 && h.edits[n-1].After == e.Before {
		h.edits[n-1].After, h.edits[n-1].AfterGap, h.edits[n-1].FromGit = e.After, e.AfterGap, e.FromGit
	} else if n == 0 || h.edits[n-1] != e { // two calls can share an edit
		h.edits = append(h.edits, e)
	}
}

// gather sorts the edits of the changes by their paths.
func (p *planner) gather() {
	for _, change := range p.Request.Changes {
		movedIn := map[checkpoint.Name]bool{}
		for _, name := range change.MovedIn {
			movedIn[name] = true
		}
		for _, e := range change.Edits {
			if isData(e) {
				continue
			}
			path := change.Abs(e.Path)
			reason := MovedIn
			if e.Before.Kind != checkpoint.Absent {
				reason = MovedOver
			}
			// It has no old place to go back to, so it counts as having been here.
			if isForced := p.Force && reason.Forcible(); movedIn[e.Path] && !isForced {
				p.movedIn[path] = reason
				continue
			}
			h := cmp.Or(p.histories[path], &pathEdits{})
			p.histories[path] = h
			h.overwrites = h.overwrites || change.Snapshot
			h.overlapped = h.overlapped || slices.Contains(change.Overlapped, e.Path)
			h.add(e)
		}
	}
}

func (p *planner) planPaths() {
	paths := p.requested()
	for i, path := range paths {
		p.planPath(path, p.histories[path])
		p.progress(Comparing, i+1, len(paths))
	}
	p.dropUnavailable()
}

// requested returns the changed paths that the request names, with what they need and the folders that held those.
func (p *planner) requested() []string {
	all := slices.Sorted(maps.Keys(p.histories))
	if len(p.Paths) == 0 {
		return all
	}
	wanted := p.withNeeds(slices.DeleteFunc(slices.Clone(all), func(path string) bool { return !p.wants(path) }))
	for path := range maps.Clone(wanted) {
		for above := range fspath.Upward(path) {
			if h := p.histories[above]; h != nil && h.losesFolder() {
				wanted[above] = true
			}
		}
	}
	return slices.DeleteFunc(all, func(path string) bool { return !wanted[path] })
}

func (h *pathEdits) losesFolder() bool {
	return slices.ContainsFunc(h.edits, func(e checkpoint.Edit) bool {
		return e.Before.Kind == checkpoint.Folder && e.After.Kind != checkpoint.Folder
	})
}

// twinOf returns what answers to a path where names fold, if the changes know that as another
// file, or know the folder that holds it as another. So it is after `mv README.md readme.md`.
func (p *planner) twinOf(path string) string {
	if !fspath.Exists(path) {
		return ""
	}
	spelled := fspath.Spelled(path)
	for asked, found := path, spelled; asked != found; asked, found = fspath.Dir(asked), fspath.Dir(found) {
		if p.histories[found] != nil {
			return spelled
		}
	}
	return ""
}

// isFolder reports whether a path is now a folder that is reached through no link.
func (p *planner) isFolder(path string) bool {
	is, known := p.folders[path]
	if !known {
		is = fspath.IsDir(path) && fspath.Real(path) == fspath.Spelled(path) && p.twinOf(path) == ""
		p.folders[path] = is
	}
	return is
}

// look returns what stands at a path. A twin does not, nor what lies behind a link that took the place of a folder.
func (p *planner) look(path string, like checkpoint.Version) (checkpoint.Version, error) {
	if !p.isFolder(fspath.Dir(path)) || p.twinOf(path) != "" {
		return checkpoint.Version{}, nil
	}
	return p.Look(p.ctx, path, like)
}

func (p *planner) planPath(path string, h *pathEdits) {
	first, last := h.first(), h.last()
	like := last.After
	if like.Kind != checkpoint.File {
		like = first.Before
	}
	now, err := p.look(path, like)
	if err != nil {
		p.leave(path, Unreadable)
		return
	}
	step := Step{
		Path: path, Now: now, Want: now, MayBeUsers: h.overlapped,
		committed: last.FromGit && now == last.After, sources: h.sources, renamedTo: h.renamedTo,
	}
	if now.Kind == checkpoint.Absent {
		step.twin = p.twinOf(path)
	}
	for _, e := range slices.Backward(h.edits) {
		isReverted := !h.overwrites && p.revert(&step, e)
		switch {
		case isReverted:
		case h.overwrites || p.Force:
			step.Want, step.Merged = e.Before, nil
		default:
			p.leave(path, Collides)
			return
		}
	}
	if first.Partial && last.After.Kind != checkpoint.Folder {
		p.Left = append(p.Left, Left{path, PartlySaved})
		p.noteGap(path, first.BeforeGap)
	}
	switch rewrites := !step.Want.SameContent(now); {
	case step.Want == now, !rewrites && now.Content.IsObject():
	case rewrites && step.Want.Missing():
		p.leave(path, NotSaved)
		p.noteGap(path, first.BeforeGap)
	case rewrites && now.Missing() && !p.Force:
		p.leave(path, Irreplaceable)
		p.noteGap(path, last.AfterGap)
	case rewrites && now.Missing(): // it is saved now, whatever the limits
		step.Now, err = p.look(path, checkpoint.Version{})
		if err != nil {
			p.leave(path, Unreadable)
			return
		}
		p.steps[path] = step
	default:
		p.steps[path] = step
	}
}

func (p *planner) noteGap(path string, cause checkpoint.Cause) { p.Gaps[path] = p.Explain(cause) }

// listMovedIn names the files that stay because they were moved in, if they are there after the steps.
func (p *planner) listMovedIn() {
	for path, reason := range p.movedIn {
		step, planned := p.steps[path]
		isThere := planned && holdsData(step.Want) || !planned && fspath.Exists(path)
		if isThere && p.wants(path) && !p.isLeft(path) {
			p.Left = append(p.Left, Left{path, reason})
		}
	}
}

// dropUnavailable leaves the files whose content can no longer be read, before anything is touched.
func (p *planner) dropUnavailable() {
	var requests []*content.Request
	checked := 0
	for _, step := range p.steps {
		if !step.writes() || step.Merged != nil {
			continue
		}
		readThrough := func(r io.Reader) (err error) {
			checked++
			p.progress(Checking, min(checked, len(requests)), len(requests))
			if !step.Want.Content.IsObject() {
				_, err = io.Copy(io.Discard, r)
			}
			return err
		}
		requests = append(requests, &content.Request{File: step.Path, ID: step.Want.Content, Use: readThrough})
	}
	p.content().Read(p.ctx, requests)
	p.progress(Checking, len(requests), len(requests))
	for _, request := range requests {
		if request.Err != nil {
			p.leave(request.File, Expired)
		}
	}
}
