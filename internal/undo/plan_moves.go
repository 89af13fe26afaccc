package undo

import (
	"cmp"
	"os"
	"path"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git/loss"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// bindMoves ties the new name of each file that a call moved to its old one.
func (p *planner) bindMoves() {
	for _, change := range p.Request.Changes {
		departed := departuresOf(change)
		for e := range change.Files {
			source, found := departed.take(e)
			if !found || p.histories[change.Abs(e.Path)] == nil {
				continue
			}
			from, to := change.Abs(source.Path), change.Abs(e.Path)
			p.histories[to].sources = append(p.histories[to].sources, from)
			p.need(to, from, SourceStays)
			// If the old name lives on, this was a backup, without which the file can still go back.
			if isRename := !holdsData(source.After); isRename {
				p.need(from, to, GroupStays)
				p.noteRenamedFolders(from, to)
			}
		}
	}
}

// noteRenamedFolders finds the folders that a moved file shows to have a new name.
func (p *planner) noteRenamedFolders(from, to string) {
	for path.Base(from) == path.Base(to) {
		from, to = fspath.Dir(from), fspath.Dir(to)
		origins := p.renamedFrom[from] // if an earlier change renamed it too
		if old := p.histories[from]; origins == nil && old != nil && old.losesFolder() {
			origins = []string{from}
		}
		if origins == nil || p.histories[to] == nil {
			return
		}
		p.renamedFrom[to] = text.AppendNew(p.renamedFrom[to], origins...)
	}
}

// oldPlace returns where a path lay before the folder around it was renamed, if that is known.
func (p *planner) oldPlace(held string) (string, bool) {
	for folder := range fspath.Upward(held) {
		if origins := p.renamedFrom[folder]; origins != nil {
			below, _ := fspath.Rel(folder, held)
			return fspath.Abs(origins[0], below), len(origins) == 1
		}
	}
	return "", false
}

// planCarried has the build output and caches in a renamed folder go back with it.
func (p *planner) planCarried() {
	assessor := loss.NewAssessor(p.Workspace)
	for _, folder := range p.planned() {
		if step := p.steps[folder]; step.Now.Kind != checkpoint.Folder || !step.clears() {
			continue
		}
		old, isRenamed := p.oldPlace(folder)
		if !isRenamed || p.givesWay(folder) {
			continue
		}
		entries, _ := os.ReadDir(folder) // then the folder stays
		for _, entry := range entries {
			from, to := folder+"/"+entry.Name(), old+"/"+entry.Name()
			isOutput := p.histories[from] == nil && (loss.IsLitter(from) || assessor.Disposable(p.ctx, from))
			if isOutput && p.histories[to] == nil && !fspath.Exists(to) {
				p.Carried = append(p.Carried, Move{checkpoint.Name(from), checkpoint.Name(to)})
			}
		}
	}
}

// givesWay reports whether a folder, or one above it, has to go with all that it holds.
func (p *planner) givesWay(folder string) bool {
	for above := range fspath.Upward(folder) {
		if h := p.histories[above]; h != nil && h.overwrites || holdsData(p.steps[above].Want) {
			return true
		}
	}
	return false
}

// dropStuckCarried leaves the build output of a renamed folder that does not go back whole.
func (p *planner) dropStuckCarried() {
	p.Carried = slices.DeleteFunc(p.Carried, func(move Move) bool {
		from, oldFolder := string(move.From), fspath.Dir(string(move.To))
		isMissing := p.steps[oldFolder].Want.Kind != checkpoint.Folder && !p.isFolder(oldFolder)
		isStuck := isMissing || !p.willBeFolder(oldFolder)
		for folder := range fspath.Upward(fspath.Dir(from)) {
			stays := p.renamedFrom[folder] != nil && !p.removes(folder)
			isStuck = isStuck || stays
		}
		if isStuck {
			p.leave(from, Stranded)
		}
		return isStuck
	})
}

// leaveStranded names what stays in a renamed folder while the rest goes back.
func (p *planner) leaveStranded(folder string) {
	entries, _ := os.ReadDir(folder) // then the note on new folders names it
	for _, entry := range entries {
		if held := folder + "/" + entry.Name(); !p.removes(held) && p.renamedFrom[held] == nil {
			p.leave(held, Stranded)
		}
	}
}

// departures holds the edits by which content left a path, under what tells that content.
type departures map[fingerprint][]checkpoint.Edit

// A fingerprint tells content by its id. Only the size is known of a file that was not read.
type fingerprint struct {
	id   content.ID
	size int64
	name string // the file's own, or "" for any
}

// anyContent is the id in the fingerprint by which a file that was not read finds all of its size.
const anyContent content.ID = "any"

// hashOf returns the id of a file's content, or "" if that does not come from its bytes.
func hashOf(v checkpoint.Version) content.ID {
	if v.Content.IsHeld() {
		return ""
	}
	return v.Content
}

// carriesContent reports whether an edit has a version that could be told from others, and that the other side lacks.
func carriesContent(v, otherSide checkpoint.Version) bool {
	return v.Kind == checkpoint.File && v.Size > 0 && !v.SameContent(otherSide)
}

func departuresOf(change *Change) departures {
	d := departures{}
	for e := range change.Files {
		if !carriesContent(e.Before, e.After) {
			continue
		}
		for _, id := range []content.ID{hashOf(e.Before), anyContent} {
			for _, name := range []string{path.Base(string(e.Path)), ""} {
				key := fingerprint{id, e.Before.Size, name}
				d[key] = append(d[key], e)
			}
		}
	}
	return d
}

// take returns the edit by which the content that arrived in another left its old path. Among equal files it
// prefers one of the same name, and deals them out in turn, as they come when their folder is moved.
func (d departures) take(arrival checkpoint.Edit) (checkpoint.Edit, bool) {
	if !carriesContent(arrival.After, arrival.Before) {
		return checkpoint.Edit{}, false
	}
	id, size, name := cmp.Or(hashOf(arrival.After), anyContent), arrival.After.Size, path.Base(string(arrival.Path))
	for _, key := range []fingerprint{{id, size, name}, {id, size, ""}, {"", size, name}, {"", size, ""}} {
		if edits := d[key]; len(edits) > 0 && edits[0].Path != arrival.Path {
			d[key] = append(edits[1:], edits[0])
			return edits[0], true
		}
	}
	return checkpoint.Edit{}, false
}
