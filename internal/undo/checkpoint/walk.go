package checkpoint

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git/loss"
	"grapnel/internal/undo/content"
	"grapnel/internal/undo/database"
)

// A scan is the work on one checkpoint. It walks the tree, and then identifies the files that changed.
type scan struct {
	Scanner
	ctx      context.Context
	root     string
	previous *Checkpoint
	began    time.Time
	workers  *workers
	matching map[*node]bool // of the previous folders, those whose children all have their old stamps

	changed atomic.Bool
	files   atomic.Int64 // in the whole tree
	copied  atomic.Int64 // bytes that new copies take, or may take once they are done
	shared  atomic.Int64 // the size of the files that it has linked, less those that it has unlinked

	cannotClone atomic.Bool // most file systems cannot, so one failure is enough

	assessing sync.Mutex
	assessor  *loss.Assessor // tells build output from work

	mu      sync.Mutex
	repos   []*repo
	pending []*pendingFile
	gaps    []Gap
}

// A place is a folder that is being walked.
type place struct {
	path     string
	dir      folder // open while its children are visited
	repo     *repo  // nil outside any checkout
	inOutput bool   // it is build output, so its children are the precious ones
	// untrackedFiles counts the files under the topmost untracked folder that it is or lies in. It is nil outside one.
	untrackedFiles *atomic.Int64
	// gitDir is the .git folder that it is or lies in, or "".
	gitDir string
}

func (p place) join(name string) string { return strings.TrimSuffix(p.path, "/") + "/" + name }

func (s *scan) walk(root *node) error {
	info, err := lstat(s.root)
	if err != nil {
		return err
	}
	s.files.Store(int64(s.previous.root.count()))
	if err := s.compareStamps(); err != nil {
		return err
	}
	above := place{path: fspath.Dir(s.root), dir: unopened}
	if found, ok := s.Workspace.Repo(s.root); ok && found.Root != s.root {
		above.repo = s.enter(found.Root)
	}
	root.name = s.root[strings.LastIndexByte(s.root, '/')+1:]
	if info.kind == File && database.IsSQLite(s.root) {
		info = withJournals(s.root, info)
	}
	s.visit(above, root, &s.previous.root, info)
	return s.workers.Wait()
}

// thoroughAt reports whether the previous checkpoint is not to be taken on trust for a path.
func (s *scan) thoroughAt(in place, name string) bool {
	return s.Thorough || slices.ContainsFunc(s.Recheck, func(named string) bool {
		return fspath.Within(named, in.join(name))
	})
}

// visit fills in a node that has only its name. Old is the node that the path had before.
func (s *scan) visit(in place, n, old *node, info status) {
	n.kind, n.mode, n.size, n.stamp = info.kind, info.mode, info.size, info.stamp
	n.set(fresh, info.isFresh(s.began))
	if isPlaceholder(in, n, old) {
		*n = node{name: n.name, stamp: n.stamp}
	}
	if old.kind != n.kind {
		old = &absent
		s.changed.Store(true)
	}
	if mayBeOutput := n.kind == File || n.kind == Folder; mayBeOutput && s.skips(in, n, old) {
		s.visitOutput(in, n, old)
		return
	}
	if old.has(skipped | mostlySkipped) { // it has become work
		old = &node{children: old.children}
	}
	switch n.kind {
	case File:
		s.visitFile(in, n, old, info)
	case Link:
		target, _ := os.Readlink(in.join(n.name)) // it can only have gone just now
		n.id = content.ID(target)
	case Folder:
		s.visitFolder(in, n, old)
	}
	if n.stamp != old.stamp || old.has(fresh) {
		s.changed.Store(true)
	}
}

func (s *scan) visitFolder(in place, n, old *node) {
	here := in
	here.path = in.join(n.name)
	if s.isUnchanged(here, n, old) {
		*n = *old
		return
	}
	switch {
	case in.gitDir != "":
	case n.name == ".git":
		here.gitDir, here.repo, here.untrackedFiles = here.path, nil, nil
	case s.isCheckout(here.path, n, old):
		here.repo, here.untrackedFiles = s.enter(here.path), nil
	case here.path != s.root && in.untrackedFiles == nil && s.isUntracked(here, old):
		n.set(untracked, true)
		here.untrackedFiles = new(atomic.Int64)
		here.untrackedFiles.Store(int64(old.count()))
	}
	s.list(here, n, old)
	if len(n.children) > 0 {
		s.workers.run(s.open(in, here, n, old))
	}
}

// sameListing reports whether a folder still has the names that it had.
func sameListing(n, old *node) bool { return n.stamp == old.stamp && !old.has(fresh) }

func (s *scan) isCheckout(path string, n, old *node) bool {
	if sameListing(n, old) && !old.has(partial) {
		return old.child(".git").kind != Absent
	}
	return fspath.Exists(path + "/.git")
}

func (s *scan) isUntracked(here place, old *node) bool {
	if known := old.kind == Folder && !here.repo.indexChanged(); known {
		return old.has(untracked)
	}
	return !here.repo.tracks(here.path)
}

// list gives a folder its children, which have only their names. Where a limit leaves
// no room for the new ones, they are the old ones, so that what was covered stays covered.
func (s *scan) list(here place, n, old *node) {
	n.children = nodesNamed(old.names())
	mayListMore := old.has(partial) && (!old.has(refused) || s.thoroughAt(here, ""))
	if sameListing(n, old) && !mayListMore {
		n.flags, n.cause = n.flags|old.flags&(partial|refused), old.cause
		return
	}
	s.changed.Store(true)
	if old.kind == Absent && s.ctx.Err() != nil {
		n.flags, n.cause = n.flags|partial, TooSlow
		s.gap(s.root, TooSlow)
		return
	}
	names, cause := s.readWithinLimits(here, len(old.children))
	if cause != 0 {
		n.flags, n.cause = n.flags|partial|refused, cause
		s.gap(here.path, cause)
		return
	}
	n.children = nodesNamed(names)
}

// readWithinLimits lists a folder, and counts its new names toward the limits. Known is how many it had.
func (s *scan) readWithinLimits(here place, known int) ([]string, Cause) {
	room := s.Limits.Files - int(s.files.Load())
	if here.untrackedFiles != nil {
		room = min(room, s.Limits.FolderFiles-int(here.untrackedFiles.Load()))
	}
	most := known + max(room, 0)
	names, err := readNames(here.path, most+1)
	if err != nil {
		return nil, Unreadable
	}
	if len(names) > most {
		return nil, TooMany
	}
	s.files.Add(int64(len(names) - known))
	if here.untrackedFiles != nil {
		here.untrackedFiles.Add(int64(len(names) - known))
	}
	return names, 0
}

// readNames returns up to most names in a folder, sorted, without Grapnel's unfinished files.
func readNames(path string, most int) ([]string, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, unlessMissing(err)
	}
	defer dir.Close()
	names, err := dir.Readdirnames(most)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(names) < most {
		names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, fspath.TempPrefix) })
	}
	slices.Sort(names)
	return names, nil
}

// open opens a folder while the one above it is still open, and returns the work on its children.
func (s *scan) open(in, here place, n, old *node) func() {
	var err error
	here.dir, err = in.dir.open(n.name, here.path)
	return func() {
		if err == nil {
			defer here.dir.close()
		}
		s.visitChildren(here, n.children, old, err)
	}
}

func (s *scan) visitChildren(here place, children []node, parent *node, openErr error) {
	objects, holdsObjects := objectFolder(here)
	databases := journaled(here, children)
	for i := range children {
		n, name := &children[i], children[i].name
		old := parent.childAt(i, name)
		if holdsObjects && s.visitObject(here, objects, n, old) {
			continue
		}
		info, err := status{}, unlessMissing(openErr)
		if openErr == nil {
			info, err = here.dir.lstat(name)
		}
		if err != nil { // what cannot be seen is not gone
			*n, n.name = *old, name
			continue
		}
		if databases != nil {
			info = amongDatabases(here, name, info, databases)
		}
		s.visit(here, n, old, info)
	}
}

func (s *scan) visitFile(in place, n, old *node, info status) {
	if n.stamp == old.stamp {
		n.id, n.size, n.cause = old.id, old.size, old.cause
		n.flags |= old.flags &^ transient
		if !in.repo.indexChanged() {
			n.staged = old.staged
		} else if n.id != "" {
			n.set(clean, in.repo.has(in.join(n.name), n))
		}
		if old.has(evicted) {
			s.changed.Store(true)
			s.gap(in.join(n.name), old.cause)
		}
		if !s.mustReread(in, n, old) {
			return
		}
	}
	s.postpone(&pendingFile{in: in, path: in.join(n.name), node: n, old: old, info: info})
}

// mustReread reports whether a file with the same stamp as before has to be read all the same.
func (s *scan) mustReread(in place, n, old *node) bool {
	switch {
	case n.has(linked):
		return s.CatchUp || s.thoroughAt(in, n.name)
	case n.has(refused):
		return s.thoroughAt(in, n.name)
	case old.has(fresh) || n.id == "":
		return true
	case n.has(copied) && s.thoroughAt(in, n.name):
		return n.size <= content.Small || !s.Content.Holds(n.id, n.size)
	}
	return false
}
