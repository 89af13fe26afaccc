package loss

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// Discarding returns what git would throw away. Its folder must be there.
func (a *Assessor) Discarding(ctx context.Context, d effect.Git) (l Loss, err error) {
	repo, ok := a.ws.Repo(fspath.Real(d.Dir))
	if !ok {
		return l, nil // git will refuse
	}
	// An unknown pathspec may be any, which matters only if there is something to lose.
	if !shell.Known(strings.Join(d.Pathspecs, "")) {
		d.Pathspecs = nil
	}
	for _, add := range []func(context.Context, *Loss, git.Repo, effect.Git) error{
		a.addChanges, a.addSubmodules, a.addNewlyStaged, addOverwritten, addStashes, addBranches,
	} {
		if err := add(ctx, &l, repo, d); err != nil {
			return l, err
		}
	}
	slices.Sort(l.Files)
	l.Files = slices.Compact(l.Files)
	return l, nil
}

func (a *Assessor) addChanges(ctx context.Context, l *Loss, repo git.Repo, d effect.Git) error {
	cleans := d.Untracked || d.Ignored
	if d.SubmodulesOnly || !d.Unstaged && !cleans {
		return nil
	}
	changes, err := repo.Survey(ctx, git.Survey{Pathspecs: d.Pathspecs, Untracked: cleans, Ignored: d.Ignored})
	if err != nil {
		return err
	}
	for _, change := range changes {
		p := fspath.Abs(repo.Root, change.Path)
		switch {
		case change.Tracked() && discardsChange(d, change) && isFile(p):
			l.Files = append(l.Files, p)
		case !change.Tracked() && cleansUp(d, change, p):
			l.Unstashable = l.Unstashable || change.Tree == '!' && !a.Disposable(ctx, p)
			if err := a.addCleaned(ctx, l, repo, p, change.Tree == '?' && !d.Ignored); err != nil {
				return err
			}
		}
	}
	l.Files = slices.DeleteFunc(l.Files, func(file string) bool { return rule.MatchAny(a.ws, d.Excludes, file) })
	return nil
}

func isFile(p string) bool { return fspath.Exists(p) && !fspath.IsDir(p) }

func discardsChange(d effect.Git, change git.Change) bool {
	if change.Conflict { // taking one side is how conflicts are resolved
		return d.Staged && d.Pathspecs == nil
	}
	losesUnstaged, losesStaged := d.Unstaged && change.Tree != '.', d.Staged && change.Index != '.'
	return losesUnstaged || losesStaged
}

func cleansUp(d effect.Git, change git.Change, p string) bool {
	sparesKind := change.Tree == '?' && !d.Untracked
	sparesFolder := strings.HasSuffix(change.Path, "/") && !d.Folders
	if sparesKind || sparesFolder {
		return false
	}
	return d.Nested || !isRepository(p)
}

// addCleaned adds what git clean removes at p. It may spare the ignored files in an untracked folder.
func (a *Assessor) addCleaned(ctx context.Context, l *Loss, repo git.Repo, p string, sparesIgnored bool) error {
	before := len(l.Files)
	if err := a.addUntracked(ctx, l, p); err != nil || !sparesIgnored || len(l.Files)-before < 2 {
		return err
	}
	repo.Dir = p
	ignored, err := repo.IgnoredPaths(ctx)
	spared := map[string]bool{}
	for _, rel := range ignored {
		spared[path.Join(p, rel)] = true
	}
	l.Files = slices.DeleteFunc(l.Files, func(file string) bool { return under(spared, file) })
	return err
}

func (a *Assessor) addSubmodules(ctx context.Context, l *Loss, repo git.Repo, d effect.Git) error {
	if !d.Submodules || !d.Unstaged {
		return nil
	}
	submodules, err := repo.Submodules(ctx, d.Pathspecs...)
	for _, submodule := range submodules {
		inner, err := a.Discarding(ctx, effect.Git{
			Dir: submodule.Root, Unstaged: true, Staged: true, Discarding: effect.Discarding{Submodules: true},
		})
		if err != nil {
			return err
		}
		l.Files, l.Unstashable = append(l.Files, inner.Files...), l.Unstashable || len(inner.Files) > 0
	}
	return err
}

// addNewlyStaged adds the untracked files that the call stages, and then throws away with the index.
func (a *Assessor) addNewlyStaged(ctx context.Context, l *Loss, repo git.Repo, d effect.Git) error {
	if d.Added == nil || !d.Staged || d.Pathspecs != nil {
		return nil
	}
	if !shell.Known(strings.Join(d.Added, "")) {
		d.Added = nil
	}
	return a.addChanges(ctx, l, repo, effect.Git{
		Pathspecs: d.Added, Untracked: true, Discarding: effect.Discarding{Folders: true},
	})
}

// addOverwritten adds the untracked files that stand where a revision has other content.
func addOverwritten(ctx context.Context, l *Loss, repo git.Repo, d effect.Git) error {
	isOtherCommit := d.Revision != "" && d.Revision != "HEAD" && shell.Known(d.Revision)
	if !isOtherCommit || !d.Unstaged {
		return nil
	}
	commit, err := repo.Commit(ctx, d.Revision)
	if commit == "" {
		return err
	}
	incoming, err := repo.MissingFromIndex(ctx, commit, d.Pathspecs)
	for rel, theirs := range incoming {
		p := fspath.Abs(repo.Root, rel)
		if info, err := os.Lstat(p); err != nil || !info.Mode().IsRegular() {
			continue
		}
		id, err := repo.BlobID(ctx, p)
		if err != nil {
			return err
		}
		if id != theirs {
			l.Files = append(l.Files, p)
		}
	}
	return err
}
