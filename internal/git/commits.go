package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/base/text"
)

// CommitInfo describes a commit.
type CommitInfo struct {
	ID       string
	Authored int64 // in seconds since 1970
	Subject  string

	action string // what put it in the reflog, if it was read from there
}

// listCommits runs git log. It returns none where that fails, as on an unborn branch.
func (r Repo) listCommits(ctx context.Context, args ...string) (commits []CommitInfo) {
	const separator = "\x1f"
	lines, _ := r.lines(ctx, slices.Concat([]string{"log", "--format=%H%x1f%at%x1f%gs%x1f%s"}, args, []string{"--"})...)
	for _, line := range lines {
		if fields := strings.SplitN(line, separator, 4); len(fields) == 4 {
			authored, _ := strconv.ParseInt(fields[1], 10, 64)
			commits = append(commits, CommitInfo{ID: fields[0], Authored: authored, action: fields[2], Subject: fields[3]})
		}
	}
	return commits
}

// RecentCommits returns the latest n commits of HEAD, newest first.
func (r Repo) RecentCommits(ctx context.Context, n int) []CommitInfo {
	return r.listCommits(ctx, "--max-count="+strconv.Itoa(n))
}

// CommitsSince returns the commits since a time that HEAD, a branch, a tag or a remote's branch still reaches.
func (r Repo) CommitsSince(ctx context.Context, since time.Time) []CommitInfo {
	return r.listCommits(ctx, "--max-age="+strconv.FormatInt(since.Unix(), 10), "--exclude=refs/stash", "--all")
}

// MadeSince returns the commits that were made in this checkout since HEAD was at a commit, oldest first.
// The reflog tells them from those that a pull, a switch or a rebase only brought.
func (r Repo) MadeSince(ctx context.Context, commit string) (made []CommitInfo) {
	const makers text.Words = "commit cherry-pick revert am"
	for _, c := range r.listCommits(ctx, "--walk-reflogs", "--max-count=200", "HEAD") {
		if c.ID == commit {
			break
		}
		command, _, _ := strings.Cut(strings.Replace(c.action, ":", " ", 1), " ")
		if makers.Has(command) || strings.Contains(c.action, ": Merge made by") {
			made = append(made, c)
		}
	}
	slices.Reverse(made)
	return made
}
