package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"grapnel/internal/fspath"
	"grapnel/internal/git"
	"grapnel/internal/loss"
)

// Plan is the part of a snapshot that differs from the present.
type Plan struct {
	*Snapshot
	Changes []Entry
	Dropped []loss.Ref
}

// Empty reports whether restoring would do nothing.
func (p Plan) Empty() bool { return len(p.Changes)+len(p.Dropped) == 0 }

// Plan compares a snapshot with the present. Given paths, it looks only at them
// and at what lies under them. With spared, it includes what the call left alone.
func (s Store) Plan(ctx context.Context, snapshot *Snapshot, paths []string, spared bool) Plan {
	plan := Plan{Snapshot: snapshot}
	for _, e := range snapshot.Entries {
		wanted := len(paths) == 0 || slices.ContainsFunc(paths, func(p string) bool { return fspath.Within(p, string(e.Path)) })
		if wanted && (spared || !e.Spared) && !e.intact() {
			plan.Changes = append(plan.Changes, e)
		}
	}
	for _, ref := range snapshot.Refs {
		if repo, ok := s.Workspace.Repo(ref.Repo); ok && len(paths) == 0 && isDropped(ctx, repo, ref) {
			plan.Dropped = append(plan.Dropped, ref)
		}
	}
	return plan
}

// restored ends the name of a branch that comes back while its own name is taken.
const restored = "-restored"

func isDropped(ctx context.Context, repo git.Repo, ref loss.Ref) bool {
	if ref.Name == loss.StashRef {
		stashes, err := repo.Lines(ctx, "stash", "list", "--format=%H")
		return err == nil && !slices.Contains(stashes, ref.Commit)
	}
	// The branch is gone, or was moved away from its commits.
	lost, err := repo.Lines(ctx, "rev-list", "--ignore-missing", "--max-count=1", ref.Commit, "--not", ref.Name, ref.Name+restored, "--")
	return err == nil && len(lost) > 0
}

// Content returns the saved text of a file, if it is at most limit bytes.
func (s Store) Content(e Entry, limit int64) ([]byte, error) {
	return fspath.Read(s.blobs().Path(e.Blob), limit)
}

// Restore carries out a plan. It first saves what it will overwrite, and returns that snapshot.
func (s Store) Restore(ctx context.Context, plan Plan, now time.Time) (*Snapshot, error) {
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var overwritten []string
	for _, e := range plan.Changes {
		if err := s.checkRestorable(e, plan); err != nil {
			return nil, fmt.Errorf("nothing was restored: %w", err)
		}
		overwritten = append(overwritten, string(e.Path))
	}
	backup := &Snapshot{Time: now, Command: "grapnel undo " + plan.ID}
	if backup.Entries, err = s.list(ctx, walkAll, overwritten, 0); err == nil && len(overwritten) > 0 {
		err = s.store(ctx, backup)
	}
	if err != nil {
		return nil, fmt.Errorf("nothing was restored, since the present files could not be saved first: %w", err)
	}
	var errs []error
	for _, e := range plan.Changes {
		errs = append(errs, s.restore(e))
	}
	for _, e := range slices.Backward(plan.Changes) { // last, since a folder may be read-only
		if e.Kind == Folder {
			errs = append(errs, os.Chmod(string(e.Path), e.Mode))
		}
	}
	for _, ref := range slices.Backward(plan.Dropped) { // the oldest stash goes back first
		errs = append(errs, s.restoreRef(ctx, ref))
	}
	return backup, errors.Join(errs...)
}

func walkAll(_ context.Context, root string, visit func(string, fs.DirEntry) error) error {
	return filepath.WalkDir(root, func(p string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return visit(filepath.ToSlash(p), entry)
	})
}

func (s Store) checkRestorable(e Entry, plan Plan) error {
	p := string(e.Path)
	if e.Kind == File && hashOf(s.blobs().Path(e.Blob)) != e.Blob {
		return fmt.Errorf("the saved copy of %s is missing or damaged", s.Workspace.Show(p))
	}
	if fspath.RealParent(p) != p && !slices.ContainsFunc(plan.Changes, func(above Entry) bool {
		return above.Kind == Folder && above.Path != e.Path && fspath.Within(string(above.Path), p) && fspath.RealParent(string(above.Path)) == string(above.Path)
	}) {
		return fmt.Errorf("a folder above %s is now a link to somewhere else", s.Workspace.Show(p))
	}
	return nil
}

func (s Store) restore(e Entry) error {
	p := string(e.Path)
	now, err := describe(p)
	if err != nil || e.Kind == Folder && now.Kind == Folder {
		return err
	}
	if fspath.RealParent(p) != p { // it lay under what is a link again
		return nil
	}
	if now.Kind != Absent && (e.Kind != File || now.Kind == Folder) {
		if err := os.RemoveAll(p); err != nil {
			return err
		}
	}
	if e.Kind == Absent {
		return nil
	}
	if err := os.MkdirAll(fspath.Dir(p), 0o777); err != nil {
		return err
	}
	switch e.Kind {
	case Folder:
		return os.Mkdir(p, 0o700)
	case Link:
		return os.Symlink(string(e.Target), p)
	}
	blob, err := os.Open(s.blobs().Path(e.Blob))
	if err != nil {
		return err
	}
	defer blob.Close()
	return fspath.Replace(p, blob, e.Mode)
}

func (s Store) restoreRef(ctx context.Context, ref loss.Ref) error {
	repo, _ := s.Workspace.Repo(ref.Repo)
	name := ref.Name
	if taken, _ := repo.Commit(ctx, name); taken != "" { // what has that name now stays
		name += restored
	}
	args := []string{"update-ref", "-m", "grapnel undo", name, ref.Commit, ""}
	if ref.Name == loss.StashRef {
		args = []string{"stash", "store", "--message=" + ref.Subject, ref.Commit}
	}
	if _, err := repo.Run(ctx, args...); err != nil {
		return fmt.Errorf("bring back %s: %w", ref.Name, err)
	}
	return nil
}
