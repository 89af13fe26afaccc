package git

import (
	"context"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
)

// listRefs returns a line "ID NAME" for each branch, tag and set of notes, and for any further refs.
func (r Repo) listRefs(ctx context.Context, further ...string) (string, error) {
	args := []string{"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/notes"}
	return r.run(ctx, append(args, further...)...)
}

// RefTargets returns the object that each branch, tag and set of notes points to, by the ref's full name.
func (r Repo) RefTargets(ctx context.Context) (map[string]string, error) {
	refs, err := r.listRefs(ctx)
	targets := map[string]string{}
	for line := range strings.Lines(refs) {
		object, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		targets[name] = object
	}
	return targets, err
}

// RefList returns a line "COMMIT NAME" for each branch, tag and note and for the
// stash's ref, and then a line "COMMIT refs/stash SUBJECT" for each stash, newest first.
func (r Repo) RefList(ctx context.Context) (string, error) {
	refs, err := r.listRefs(ctx, stashRef)
	if err != nil || !strings.Contains(refs, " "+stashRef+"\n") {
		return refs, err
	}
	stashes, err := r.run(ctx, "log", "--walk-reflogs", "--format=%H "+stashRef+" %gs", stashRef, "--")
	return refs + stashes, err
}

// MoveRef points a ref to an object, and fails unless it still points to from. An empty id stands for no ref.
func (r Repo) MoveRef(ctx context.Context, name, from, to, why string) error {
	args := []string{"update-ref", "-m", why, name, to, from}
	if to == "" {
		args = []string{"update-ref", "-m", why, "-d", name, from}
	}
	_, err := r.run(ctx, args...)
	return err
}

// AttachHead makes a branch the current one. It changes neither the index nor the files.
func (r Repo) AttachHead(ctx context.Context, branch, why string) error {
	_, err := r.run(ctx, "symbolic-ref", "-m", why, "HEAD", "refs/heads/"+branch)
	return err
}

// DetachHead points HEAD to a commit. It changes neither the index nor the files.
func (r Repo) DetachHead(ctx context.Context, commit, why string) error {
	_, err := r.run(ctx, "update-ref", "-m", why, "--no-deref", "HEAD", commit)
	return err
}

// BranchesElsewhere returns the root of each other checkout of the repository, by the full name of its branch.
func (r Repo) BranchesElsewhere(ctx context.Context) (map[string]string, error) {
	if !fspath.Exists(r.CommonDir() + "/worktrees") {
		return nil, nil
	}
	lines, err := r.lines(ctx, "worktree", "list", "--porcelain")
	roots := map[string]string{}
	var root string
	for _, line := range lines {
		switch field, value, _ := strings.Cut(line, " "); {
		case field == "worktree":
			root = fspath.Real(fspath.Clean(value))
		case field == "branch" && root != fspath.Real(r.Root):
			roots[value] = root
		}
	}
	return roots, err
}

// ReflogEntry is one update of a ref.
type ReflogEntry struct {
	Commit  string // that the ref pointed to afterwards
	Subject string // such as "commit: Fix a typo", or the description of a stash
}

// Reflog returns the updates of a ref that exists, newest first.
func (r Repo) Reflog(ctx context.Context, ref string) ([]ReflogEntry, error) {
	return r.reflog(ctx, "log", "--walk-reflogs", "--format=%H %gs", "--end-of-options", ref, "--")
}

func (r Repo) reflog(ctx context.Context, args ...string) (entries []ReflogEntry, err error) {
	lines, err := r.lines(ctx, args...)
	for _, line := range lines {
		commit, subject, _ := strings.Cut(line, " ")
		entries = append(entries, ReflogEntry{commit, subject})
	}
	return entries, err
}

// JoinsHistory reports whether the update took in commits from elsewhere, as a pull, merge or rebase does.
func (e ReflogEntry) JoinsHistory() bool {
	starts := func(action string) bool { return strings.HasPrefix(e.Subject, action) }
	return slices.ContainsFunc([]string{"pull", "merge", "rebase", "commit (merge)"}, starts)
}
