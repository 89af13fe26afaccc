package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// MergeBase returns the last commit that HEAD shares with a commit.
func (r Repo) MergeBase(ctx context.Context, commit string) (string, error) {
	return r.line(ctx, "merge-base", commit, "HEAD")
}

// Reaches reports whether a commit is in the history of a revision. It is false where git fails.
func (r Repo) Reaches(ctx context.Context, revision, commit string) bool {
	if revision == commit {
		return true
	}
	_, err := r.run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, revision)
	return err == nil
}

// IsReachable reports whether a ref or HEAD is known to reach a commit.
func (r Repo) IsReachable(ctx context.Context, commit string) bool {
	only, err := r.run(ctx, "rev-list", "--max-count=1", commit, "--not", "--all")
	return err == nil && only == ""
}

// RemoteBranchesWith returns the remote-tracking branches whose history has a commit, as REMOTE/BRANCH.
func (r Repo) RemoteBranchesWith(ctx context.Context, commit string) ([]string, error) {
	names, err := r.lines(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "--contains="+commit, "refs/remotes")
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/HEAD") }), err
}

// HasUnpushed reports whether a branch or a stash has a commit that no remote has.
func (r Repo) HasUnpushed(ctx context.Context) (bool, error) {
	first, err := r.lines(ctx, "rev-list", "--max-count=1", "--branches", "--glob=refs/stash*", "--not", "--remotes")
	return len(first) > 0, err
}

// CountLostWith counts the commits that a commit reaches, and that no ref would
// once some branches are gone. Kept is a revision that stays reachable, or "".
func (r Repo) CountLostWith(ctx context.Context, commit string, branches []string, kept string) (int, error) {
	var others []string
	for _, name := range branches {
		others = append(others, "--exclude="+name)
	}
	others = append(others, "--branches", "--remotes", "--tags")
	if kept != "" {
		others = append(others, "--ignore-missing", "--end-of-options", kept)
	}
	return r.countOnly(ctx, commit, others)
}

// CountLostWithRemote counts the commits that a commit reaches, and no remote branch but one, such as origin/topic.
func (r Repo) CountLostWithRemote(ctx context.Context, commit, branch string) (int, error) {
	return r.countOnly(ctx, commit, []string{"--exclude=" + branch, "--remotes"})
}

func (r Repo) countOnly(ctx context.Context, commit string, others []string) (int, error) {
	args := slices.Concat([]string{"rev-list", "--count", commit, "--not"}, others, []string{"--"})
	count, err := r.line(ctx, args...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(count)
}

// IsRebasedInto reports whether a trunk has each change up to a commit, under whatever id. If git fails, it has not.
func (r Repo) IsRebasedInto(ctx context.Context, tip, trunk string) bool {
	missing, err := r.lines(ctx, "rev-list", "--cherry-pick", "--right-only", "--max-count=1", trunk+"..."+tip, "--")
	return err == nil && len(missing) == 0
}

// IsSquashedInto reports whether one commit of a trunk makes all the changes up to a commit. If git fails, none does.
func (r Repo) IsSquashedInto(ctx context.Context, tip, trunk string) bool {
	r = r.Top()
	fork, _ := r.line(ctx, "merge-base", trunk, tip)
	files, _ := r.paths(ctx, "diff-tree", "-r", "-z", "--name-only", fork, tip)
	if len(files) == 0 {
		return false
	}
	whole := r.patchIDs(ctx, "diff-tree", fork, tip)
	landed := r.patchIDs(ctx, "log", "--max-count=100", "--format=commit %H", "--full-diff", fork+".."+trunk,
		"--", Literal(files[0]))
	return len(whole) == 1 && slices.Contains(landed, whole[0])
}

// patchIDs returns a fingerprint of each change that a subcommand prints, which holds wherever the change is applied.
func (r Repo) patchIDs(ctx context.Context, subcommand string, args ...string) (ids []string) {
	patches, _ := r.run(ctx, append([]string{subcommand, "-p", "-U0", "--no-renames", "--full-index"}, args...)...)
	out, _ := r.do(ctx, command{Args: []string{"patch-id", "--stable"}, Stdin: strings.NewReader(patches)})
	for line := range strings.Lines(out) {
		id, _, _ := strings.Cut(line, " ")
		ids = append(ids, id)
	}
	return ids
}
