package format

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git"
	"grapnel/internal/git/loss"
)

// Under returns the files in a folder that have a formatter, each to be formatted whole.
// It passes over links, and over what git ignores or, outside a repository, what looks like build output.
func (f Formatter) Under(ctx context.Context, dir string) (edits []Edit, err error) {
	if repo, ok := f.Workspace.Repo(dir); ok {
		edits, err = allFiles(ctx, repo)
	} else {
		err = loss.NewAssessor(f.Workspace).Walk(ctx, dir, func(file string, _ fs.DirEntry) error {
			edits = append(edits, Edit{File: file})
			return nil
		})
	}
	return f.wanted(edits), err
}

// Changed returns the files at or under a path that have a formatter and differ from
// the last commit that HEAD shares with base. A renamed file is compared with its old self.
func (f Formatter) Changed(ctx context.Context, target, base string) ([]Edit, error) {
	dir := target
	if !fspath.IsDir(target) {
		dir = fspath.Dir(target)
	}
	repo, ok := f.Workspace.Repo(dir)
	if !ok {
		return nil, errors.New(f.Workspace.Show(target) + " is in no git repository, so there is nothing to compare it with")
	}
	edits, err := changedIn(ctx, repo.Top(), base)
	return f.wanted(slices.DeleteFunc(edits, func(e Edit) bool { return !fspath.Within(target, e.File) })), err
}

func changedIn(ctx context.Context, repo git.Repo, base string) (edits []Edit, err error) {
	commit, err := repo.Commit(ctx, base)
	switch {
	case err != nil:
		return nil, err
	case commit == "" && base != "HEAD":
		return nil, fmt.Errorf("%s names no commit", base)
	case commit == "": // before the first commit, every file is new
		return allFiles(ctx, repo)
	}
	shared, err := repo.MergeBase(ctx, commit)
	if err != nil {
		return nil, fmt.Errorf("find a commit that %s and HEAD share: %w", base, err)
	}
	changed, err := repo.ChangedSince(ctx, shared)
	if err != nil {
		return nil, err
	}
	for _, file := range changed {
		edit := Edit{File: repo.Root + "/" + file.Path}
		if file.OldPath != "" {
			edit.Before = func() (string, error) { return repo.ContentAt(ctx, shared, file.OldPath) }
		}
		edits = append(edits, edit)
	}
	untracked, err := repo.UntrackedFiles(ctx)
	return append(edits, wholeFiles(repo.Dir, untracked)...), err
}

// allFiles returns the files that git does not ignore, in the folder from which repo is seen.
func allFiles(ctx context.Context, repo git.Repo) ([]Edit, error) {
	tracked, err := repo.TrackedFiles(ctx)
	if err != nil {
		return nil, err
	}
	untracked, err := repo.UntrackedFiles(ctx)
	return wholeFiles(repo.Dir, append(tracked, untracked...)), err
}

func wholeFiles(dir string, names []string) []Edit {
	return text.Map(names, func(name string) Edit { return Edit{File: dir + "/" + name} })
}

// wanted returns the edits of regular files that have a formatter, in order.
func (f Formatter) wanted(edits []Edit) []Edit {
	slices.SortFunc(edits, func(a, b Edit) int { return strings.Compare(a.File, b.File) })
	return slices.DeleteFunc(edits, func(e Edit) bool {
		info, err := os.Lstat(e.File)
		return err != nil || !info.Mode().IsRegular() || !f.Wants(e.File)
	})
}
