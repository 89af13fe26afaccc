package undo

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
)

// lost names the uncommitted work that a change destroyed with no warning.
func (u *update) lost(call *openCall, change *Change) []string {
	if call.FileTool || call.LossExpected {
		return nil
	}
	ctx, cancel := context.WithTimeout(u.ctx, compareTime)
	defer cancel()
	names := change.lostData()
	for _, repo := range change.Repos {
		names = append(names, u.lostInRepo(ctx, change, repo)...)
	}
	return append(names, u.lostFiles(ctx, call, change)...)
}

// lostFiles names the files that a change deleted or wiped out, and that neither its call named nor a program had made.
func (u *update) lostFiles(ctx context.Context, call *openCall, change *Change) (names []string) {
	const mostCompared = 20
	compared := 0
	generated := sync.OnceValue(u.generated)
	isGenerated := func(e checkpoint.Edit) bool { return generated().has(change, e) }
	work := u.replacedWork(ctx, change)
	for _, e := range work {
		// Of a few files, most are rewritten only a little, which is quicker to see than who made them.
		// Of many, most are generated, and must not use up the comparisons.
		if call.names(change.Root, e.Path) || len(work) > mostCompared && isGenerated(e) {
			continue
		}
		file := change.Abs(e.Path)
		if e.After.Kind == checkpoint.File {
			compared++
			if compared > mostCompared || !u.isWipedOut(ctx, file, e, func() string { return u.committed(ctx, file) }) {
				continue
			}
		}
		if !isGenerated(e) {
			names = append(names, u.Workspace.Show(file))
		}
	}
	return names
}

// committed returns the text that a file has at HEAD, or "" if it is untracked.
func (s Store) committed(ctx context.Context, file string) string {
	repo, found := s.Workspace.Repo(fspath.Dir(file))
	if !found {
		return ""
	}
	text, _ := repo.ContentAt(ctx, "HEAD", "./"+path.Base(file))
	return text
}

func (u *update) lostInRepo(ctx context.Context, change *Change, r checkpoint.RepoChange) (names []string) {
	root := change.Abs(r.Path)
	wasGitFolder := func(e checkpoint.Edit) bool {
		return e.Before.Kind == checkpoint.Folder && fspath.Within(root+"/.git", change.Abs(e.Path))
	}
	if r.Renewed && r.Before.Commit != "" && slices.ContainsFunc(change.Edits, wasGitFolder) {
		return []string{u.Workspace.Show(root + "/.git")}
	}
	repo, _ := u.Workspace.Repo(root)
	for _, ref := range r.Dropped {
		if ref.Name == checkpoint.Stash {
			if applied := len(change.Edits) > 0 && len(r.Dropped) == 1; !applied {
				names = append(names, "a stash")
			}
			continue
		}
		// A rebase, an amendment and a soft reset keep the work of the commits that they drop.
		now, _ := repo.Commit(ctx, ref.Name)
		isHardReset := now != "" && len(change.Edits) > 0 && repo.Reaches(ctx, ref.Commit, now)
		switch {
		case now != "" && !isHardReset, repo.IsReachable(ctx, ref.Commit):
		case isHardReset:
			names = append(names, "commits of "+RefTitle(ref))
		default:
			names = append(names, RefTitle(ref))
		}
	}
	return names
}

// RefTitle names a ref for people.
func RefTitle(ref checkpoint.Ref) string {
	if branch, ok := strings.CutPrefix(ref.Name, checkpoint.Branches); ok {
		return "branch " + branch
	}
	if tag, ok := strings.CutPrefix(ref.Name, "refs/tags/"); ok {
		return "tag " + tag
	}
	return strings.TrimSpace(strings.TrimPrefix(ref.Name, "refs/") + " " + ref.Subject)
}
