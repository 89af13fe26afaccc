package undo

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
)

// removes reports whether the plan removes what stands at a path, and puts nothing there.
func (p *planner) removes(path string) bool {
	if step, planned := p.steps[path]; planned {
		return step.Want.Kind == checkpoint.Absent
	}
	return slices.ContainsFunc(p.Carried, func(move Move) bool { return string(move.From) == path })
}

// clearFolders sees to the folders that are to go although they hold what the changes did not put there.
func (p *planner) clearFolders() {
	renamed := map[string]bool{} // such a folder gets its old spelling, with all that it holds
	for _, step := range p.steps {
		renamed[step.twin] = step.Want.Kind == checkpoint.Folder
	}
	for _, path := range slices.Backward(p.planned()) {
		step, h := p.steps[path], p.histories[path]
		goes := step.Now.Kind == checkpoint.Folder && step.Want.Kind != checkpoint.Folder
		if !goes || renamed[path] || p.willBeEmpty(path) {
			continue
		}
		isInTheWay := step.Want.Kind != checkpoint.Absent
		if h != nil && h.overwrites || isInTheWay && p.Force {
			p.removeUnknown(path)
		}
		switch {
		case p.willBeEmpty(path):
		case isInTheWay:
			p.leave(path, Occupied)
		default:
			delete(p.steps, path)
			if p.renamedFrom[path] != nil {
				p.leaveStranded(path)
			}
			p.noteKeptFolder(p.Workspace.Show(path))
		}
	}
}

// noteKeptFolder keeps only the topmost folders on the list.
func (p *planner) noteKeptFolder(folder string) {
	p.keptFolders = slices.DeleteFunc(p.keptFolders, func(kept string) bool { return fspath.Within(folder, kept) })
	if !slices.ContainsFunc(p.keptFolders, func(kept string) bool { return fspath.Within(kept, folder) }) {
		p.keptFolders = append(p.keptFolders, folder)
	}
}

func (p *planner) willBeEmpty(folder string) bool {
	entries, err := os.ReadDir(folder)
	stays := func(entry fs.DirEntry) bool { return !p.removes(folder+"/"+entry.Name()) && entry.Name() != tempName }
	return err == nil && !slices.ContainsFunc(entries, stays)
}

// removeUnknown plans to remove what a folder holds beside the paths of the changes.
func (p *planner) removeUnknown(folder string) {
	_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
		path = filepath.ToSlash(path)
		_, planned := p.steps[path]
		wasThere := p.histories[path] != nil && !p.isMade(path)
		if planned || wasThere || p.isLeft(path) || p.movedIn[path] != "" {
			return nil
		}
		if now, err := checkpoint.Look(p.ctx, path, checkpoint.Version{}); err == nil {
			p.steps[path] = Step{Path: path, Now: now}
			p.need(path, folder, GroupStays)
		}
		return nil // what cannot be read stays, and so does its folder
	})
}

// dropBlocked leaves the paths that would be written through a link, under a file or over a twin that stays.
func (p *planner) dropBlocked() {
	for _, path := range p.planned() {
		switch step := p.steps[path]; {
		case step.Want.Kind == checkpoint.Absent:
		case !p.willBeFolder(fspath.Dir(path)):
			p.leave(path, Blocked)
		case step.twin != "" && !p.removes(step.twin):
			p.leave(path, Collides)
		}
	}
}

// willBeFolder reports whether a path is a folder once the steps are done, or can be made one.
func (p *planner) willBeFolder(path string) bool {
	if step, planned := p.steps[path]; planned {
		return step.Want.Kind == checkpoint.Folder
	}
	if p.isFolder(path) {
		return true
	}
	parent := fspath.Dir(path)
	isTaken := p.isFolder(parent) && fspath.Exists(path)
	return !isTaken && parent != path && p.willBeFolder(parent)
}
