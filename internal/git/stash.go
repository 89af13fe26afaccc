package git

import (
	"context"
	"fmt"
	"slices"
)

const stashRef = "refs/stash"

// StashEntries returns the stashes, newest first.
func (r Repo) StashEntries(ctx context.Context) ([]ReflogEntry, error) {
	return r.reflog(ctx, "stash", "list", "--format=%H %gs")
}

// StashedPaths returns the files that a stash holds, from the checkout's root.
func (r Repo) StashedPaths(ctx context.Context, stash string) []string {
	// Its parents are HEAD, the index and, if any were stashed, the untracked files.
	changed, _ := r.paths(ctx, "diff-tree", "-r", "-z", "--name-only", stash+"^1", stash)
	staged, _ := r.paths(ctx, "diff-tree", "-r", "-z", "--name-only", stash+"^1", stash+"^2")
	untracked, _ := r.paths(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", stash+"^3")
	return slices.Concat(changed, staged, untracked)
}

// StoreStash makes a stash commit the newest stash.
func (r Repo) StoreStash(ctx context.Context, stash ReflogEntry) error {
	_, err := r.run(ctx, "stash", "store", "--message="+stash.Subject, stash.Commit)
	return err
}

// DropStash removes the stash with a commit, if there is one.
func (r Repo) DropStash(ctx context.Context, commit string) error {
	stashes, err := r.StashEntries(ctx)
	number := slices.IndexFunc(stashes, func(e ReflogEntry) bool { return e.Commit == commit })
	switch {
	case err != nil || number < 0:
		return err
	case len(stashes) == 1:
		return r.ClearStashes(ctx)
	}
	return r.DropStashAt(ctx, number)
}

// DropStashAt removes the stash with a number, as in stash@{1}. It must not be the only one.
func (r Repo) DropStashAt(ctx context.Context, number int) error {
	_, err := r.run(ctx, "reflog", "delete", "--updateref", "--rewrite", fmt.Sprintf("%s@{%d}", stashRef, number))
	return err
}

// ClearStashes removes the ref of the stashes and its log, or whichever is left of the two.
func (r Repo) ClearStashes(ctx context.Context) error {
	_, err := r.run(ctx, "update-ref", "-d", stashRef)
	return err
}
