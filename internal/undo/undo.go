// Package undo records what each call changed, and takes it back.
//
// A hook calls [Store.Open] before a call and [Store.Close] after it. What the
// two checkpoints differ by is the call's [Change]. [Store.Plan] works out what
// taking changes back would do to the present, and [Store.Restore] does it.
package undo

import (
	"context"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/config"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
	"grapnel/internal/workspace"
)

// Store holds the changes of one project and its linked worktrees.
type Store struct {
	Workspace *workspace.Workspace
	Limits    config.Undo
	// Config says which databases on servers are covered. Without it none is.
	Config *config.Config
	// Redact cleans the subjects of commits and stashes. Without it they are left out.
	Redact func(string) string
}

// These bound the time of a hook. One checkpoint can add to the wait for another.
const (
	lockTime       = 30 * time.Second
	frozenAfter    = 2 * time.Second // without a sign of life from the hook that holds the store
	checkpointTime = 4 * time.Second
	holdAfter      = 2500 * time.Millisecond // bulk is then cloned or linked, unread
	readTime       = 10 * time.Second        // of saved content, which may come from git
	compareTime    = 3 * time.Second
)

// These bound the files that a checkpoint looks at.
const (
	mostFiles       = 400_000
	mostFolderFiles = 20_000
)

// Folders of a project's state.
const (
	changesFolder     = "changes"
	checkpointsFolder = "checkpoints"
)

func (s Store) dir() state.Dir         { return s.Workspace.ProjectState() }
func (s Store) changes() state.Dir     { return s.dir().Sub(changesFolder) }
func (s Store) checkpoints() state.Dir { return s.dir().Sub(checkpointsFolder) }
func (s Store) content() content.Store { return content.Store{Dir: s.dir(), Env: s.Workspace.Env} }

// leaseOf keeps two hooks from taking the same checkpoint, and expiry from removing content that is in use.
func leaseOf(ctx context.Context, dir state.Dir) (*state.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, lockTime)
	defer cancel()
	return dir.Lease(ctx, "undo", frozenAfter)
}

// syncContent writes through to the disk what taking a change back needs, so that its record may say that it exists.
func (s Store) syncContent(change *Change) error {
	var needed []content.ID
	for _, e := range change.Edits {
		if e.Before.Content != "" {
			needed = append(needed, e.Before.Content)
		}
	}
	return s.content().Sync(needed)
}

// Root returns the checkout in which calls run: the project, or a linked worktree of it that lies elsewhere.
// For a session that began in a folder such as home, it is the repository that the agent has gone into.
func (s Store) Root() string {
	ws := s.Workspace
	if fspath.Within(ws.Project, ws.Cwd) {
		if !s.isShared(ws.Project) {
			return ws.Project
		}
		if repo, found := ws.Repo(ws.Cwd); found && !s.isShared(repo.Root) {
			return repo.Root
		}
		return ws.Project
	}
	if zone, root := ws.Locate(ws.Cwd); zone == workspace.Inside {
		return root
	}
	return ws.Project
}

// IsWhole reports whether the root is looked at whole.
func (s Store) IsWhole() bool { return !s.isShared(s.Root()) }

// isShared reports whether a folder is home, one above it, or a temp folder.
// These are too large to look at whole, and other programs write to them all the time.
func (s Store) isShared(dir string) bool {
	return fspath.Within(dir, s.Workspace.Home) || fspath.Dir(dir) == dir || s.Workspace.IsTemp(dir)
}

// A Checkout says where a checkout lies, in a way that outlives a rename of the project.
type Checkout struct {
	Path     checkpoint.Name `json:"path"`                // at the time
	FromMain checkpoint.Name `json:"from_main,omitempty"` // if it is, or lies in, the main checkout
}

func (s Store) checkoutAt(root string) Checkout {
	c := Checkout{Path: checkpoint.Name(root)}
	if rel, ok := fspath.Rel(s.Workspace.MainProject(), root); ok {
		c.FromMain = checkpoint.Name(rel)
	}
	return c
}

// rootOf returns where a checkout lies now.
func (s Store) rootOf(c Checkout) string {
	then := string(c.Path)
	if c.FromMain == "" || then == s.Workspace.Project {
		return then
	}
	if fspath.IsDir(then) && s.Workspace.At(then).ProjectState() == s.dir() {
		return then
	}
	return fspath.Abs(s.Workspace.MainProject(), string(c.FromMain))
}

// key names the file of the checkout's latest checkpoint.
func (c Checkout) key() string {
	if c.FromMain != "" {
		return state.Key(string(c.FromMain))
	}
	return state.Key(string(c.Path))
}

// relative returns a path as it is stored: from the root if it lies there, and otherwise absolute.
func relative(root, path string) checkpoint.Name {
	rel, _ := fspath.Rel(root, path)
	return checkpoint.Name(rel)
}

// absolute is the reverse of relative.
func absolute(root string, name checkpoint.Name) string { return fspath.Abs(root, string(name)) }
