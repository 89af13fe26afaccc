// Package checkpoint looks at a tree of files and its repositories, saves what
// git could not give back, and says how two such looks differ. It depends on no
// knowledge of what changed them.
package checkpoint

import (
	"context"
	"slices"
	"time"

	"grapnel/internal/git/loss"
	"grapnel/internal/undo/content"
	"grapnel/internal/workspace"
)

// Checkpoint is a file or folder, and all under it, at one moment.
type Checkpoint struct {
	root  node
	repos []repoState

	// Changed reports whether it has to be stored again: something differs from the one that it was taken after.
	Changed bool
	// Copied counts the bytes that the store alone has come to keep: new copies, and links to files that are gone.
	Copied int64
	// Gaps lists what it is the first to leave out.
	Gaps []Gap
}

// Limits bound one checkpoint.
type Limits struct {
	// Time is for listing new folders, and again for saving. One run of git gets half of it.
	Time time.Duration
	// HoldAfter is when bulk is no longer copied, but cloned or linked unread. With 0 it never is.
	HoldAfter time.Duration

	Files       int   // in all
	FolderFiles int   // under one folder in which git tracks nothing
	Bytes       int64 // of all the files that it has the store keep, old and new
	Disk        int64 // that new copies may take
	BulkDisk    int64 // the part of Disk that bulk may take
}

// Scanner takes checkpoints.
type Scanner struct {
	Workspace *workspace.Workspace
	Content   content.Store
	Limits    Limits
	// Named is set for a path that a call names. It is covered even if it is
	// build output, and the repository above it is no part of the checkpoint.
	Named bool
	// Moved is set for an end of a move. All in it is work, but for the names that only tools use.
	Moved bool
	// Thorough tries again what earlier checkpoints left out or linked, and checks their copies.
	Thorough bool
	// CatchUp copies the files that earlier checkpoints could only link.
	CatchUp bool
	// Recheck lists absolute paths for which it is Thorough in any case.
	Recheck []string
}

// Take returns a checkpoint of root. It reads only the files that differ from
// the previous checkpoint of that root, which may be nil.
func (s Scanner) Take(ctx context.Context, root string, previous *Checkpoint) (*Checkpoint, error) {
	if previous == nil {
		previous = &Checkpoint{}
	}
	walking, cancel := context.WithTimeout(ctx, s.Limits.Time)
	defer cancel()
	scan := &scan{
		Scanner: s, ctx: walking, root: root, previous: previous, began: time.Now(),
		workers: newWorkers(), assessor: loss.NewAssessor(s.Workspace),
	}
	next := &Checkpoint{}
	if err := scan.walk(&next.root); err != nil {
		return nil, err
	}
	// The time starts again, so that a slow disk does not leave files listed but never saved.
	scan.ctx, cancel = context.WithTimeout(ctx, s.Limits.Time)
	defer cancel()
	next.repos = scan.repoStates()
	scan.identify(&next.root)
	next.Changed = scan.changed.Load() || !slices.Equal(next.repos, previous.repos)
	next.Copied, next.Gaps = scan.copied.Load(), scan.gaps
	if next.Changed {
		next.Copied += max(0, previous.root.sharedBytes()+scan.shared.Load()-next.root.sharedBytes())
	}
	return next, scan.workers.Wait()
}

// Find returns the files and links whose names match, as paths from the root. It leaves out .git and build output.
func (c *Checkpoint) Find(match func(name string) bool) []string { return c.root.find("", match) }

func (n *node) find(prefix string, match func(name string) bool) (paths []string) {
	for i := range n.children {
		switch child := &n.children[i]; {
		case child.kind == Absent || child.has(skipped) || child.name == ".git":
		case child.kind == Folder:
			paths = append(paths, child.find(prefix+child.name+"/", match)...)
		case match(child.name):
			paths = append(paths, prefix+child.name)
		}
	}
	return paths
}

// Content returns the ids of all that the store holds for the checkpoint.
func (c *Checkpoint) Content() []content.ID {
	ids := c.ContentAt(".")
	for _, repo := range c.repos {
		ids = append(ids, repo.Index, repo.Refs)
	}
	return ids
}

// ContentAt returns the ids of the files that the store holds at a path from the root, and under it.
func (c *Checkpoint) ContentAt(path string) (ids []content.ID) {
	top, exact := c.at(path)
	if !exact {
		return nil
	}
	for n := range top.all {
		if n.isStored() {
			ids = append(ids, n.id)
		}
	}
	return ids
}

func (n *node) isStored() bool { return n.has(copied|linked) || n.kind == File && n.id.IsObject() }

// Weights returns the weight of each file that the store holds for the checkpoint. The lightest was saved first.
func (c *Checkpoint) Weights() map[content.ID]int64 {
	weights := map[content.ID]int64{}
	for n := range c.root.all {
		if n.isStored() {
			weights[n.id] = n.room()
		}
	}
	c.root.weigh(func(n *node, weight int64) {
		if n.isStored() {
			weights[n.id] = weight
		}
	})
	return weights
}

// MarkGenerated notes which files calls have made, and reports whether that is news.
func (c *Checkpoint) MarkGenerated(isGenerated func(content.ID) bool) (changed bool) {
	for n := range c.root.all {
		if n.has(copied|linked) && !n.has(generated) && isGenerated(n.id) {
			n.set(generated, true)
			changed = true
		}
	}
	return changed
}

// Forget notes that the store has given up some files for a cause, and reports whether the checkpoint had any.
// The next checkpoint lists them among its gaps, or if the disk was full, tries to link them.
func (c *Checkpoint) Forget(isGone func(content.ID) bool, cause Cause) (hadSome bool) {
	for n := range c.root.all {
		if n.isStored() && isGone(n.id) {
			n.id, n.cause, n.flags = "", cause, n.flags&^(copied|linked)
			n.set(refused|evicted, cause != DiskFull)
			hadSome = true
		}
	}
	return hadSome
}
