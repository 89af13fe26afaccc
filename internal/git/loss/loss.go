// Package loss looks at the real state of files and repositories, and says
// what would be gone for good if a call ran.
package loss

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/git"
	"grapnel/internal/workspace"
)

// MaxFiles is where counting stops.
const MaxFiles = 20_000

// Loss is what git could not give back.
type Loss struct {
	Files        []string // with uncommitted work; more than MaxFiles means that there are yet more
	Repositories []string // with commits that no remote has
	Refs         []Ref
	// Unstashable is set if some of the files are ignored, or lie in no or another repository.
	Unstashable bool
}

// Stashable reports whether `git stash -u` would keep all of it.
func (l Loss) Stashable() bool { return !l.Unstashable && len(l.Repositories) == 0 }

// An Assessor answers for one call, and remembers what it has asked git.
type Assessor struct {
	ws        *workspace.Workspace
	outputs   map[string]bool
	committed map[string]bool
	tracked   map[string][]string // by root, sorted; nil if git failed
}

// NewAssessor returns an Assessor for a workspace.
func NewAssessor(ws *workspace.Workspace) *Assessor {
	return &Assessor{
		ws: ws, outputs: map[string]bool{}, committed: map[string]bool{}, tracked: map[string][]string{},
	}
}

func (a *Assessor) tracksUnder(ctx context.Context, repo git.Repo, dir string) bool {
	files, ok := a.tracked[repo.Root]
	if !ok {
		if listed, err := repo.TrackedFiles(ctx); err == nil || errors.Is(err, proc.ErrNotInstalled) {
			files = append([]string{}, listed...)
		}
		a.tracked[repo.Root] = files
	}
	rel, _ := fspath.Rel(repo.Root, dir)
	i, _ := slices.BinarySearch(files, rel+"/")
	return files == nil || i < len(files) && strings.HasPrefix(files[i], rel+"/")
}

// Committed reports whether a file is in git and unchanged.
func (a *Assessor) Committed(ctx context.Context, file string) bool {
	if committed, known := a.committed[file]; known {
		return committed
	}
	target := fspath.Real(file)
	repo, ok := a.ws.Repo(fspath.Dir(target))
	if !ok {
		return false
	}
	only := []string{git.Literal(path.Base(target))}
	changes, err := repo.Survey(ctx, git.Survey{Pathspecs: only, Ignored: true, EachFile: true})
	a.committed[file] = err == nil && len(changes) == 0
	return a.committed[file]
}

// Tracked reports whether git tracks a file, or something in a folder. In doubt, as when git fails, it does.
func (a *Assessor) Tracked(ctx context.Context, p string) bool {
	repo, ok := a.ws.Repo(fspath.Dir(p))
	if !ok {
		return false
	}
	files, err := repo.TrackedFiles(ctx, git.Literal(path.Base(p)))
	return err != nil || len(files) > 0
}

// Deleting returns the loss if these paths, and all under them, were deleted.
func (a *Assessor) Deleting(ctx context.Context, paths []string) (Loss, error) {
	var l Loss
	byRoot := map[string][]string{}
	for _, p := range paths {
		if fspath.Exists(p) && !a.Disposable(ctx, p) {
			repo, _ := a.ws.Repo(fspath.Dir(p))
			if isRepository(p) {
				repo.Root = "" // judged on its own
			}
			byRoot[repo.Root] = append(byRoot[repo.Root], p)
		}
	}
	for root, targets := range byRoot {
		if err := a.deletingIn(ctx, &l, root, targets); err != nil {
			return l, err
		}
	}
	slices.Sort(l.Files)
	l.Files = slices.Compact(l.Files)
	return l, nil
}

func isRepository(dir string) bool {
	return fspath.RealParent(dir+"/.git") == dir+"/.git" && fspath.Exists(dir+"/.git")
}

// deletingIn adds the loss of targets in one checkout, or in none if root is "".
func (a *Assessor) deletingIn(ctx context.Context, l *Loss, root string, targets []string) error {
	repo, inGit := a.ws.Repo(root)
	var changes []git.Change
	var err error
	if inGit {
		survey := git.Survey{Ignored: true, Submodules: true}
		if len(targets) <= 100 { // past that, git is faster without pathspecs
			for _, target := range targets {
				rel, _ := fspath.Rel(root, target)
				survey.Pathspecs = append(survey.Pathspecs, git.Literal(rel))
			}
		}
		changes, err = repo.Survey(ctx, survey)
	}
	if !inGit || errors.Is(err, proc.ErrNotInstalled) {
		l.Unstashable = true
		return a.addUntracked(ctx, l, targets...)
	} else if err != nil {
		return err
	}
	isTarget, isUntracked := map[string]bool{}, map[string]bool{}
	for _, target := range targets {
		isTarget[target] = true
	}
	var untracked []string
	for _, change := range changes {
		p := fspath.Abs(root, change.Path)
		isUntracked[p] = !change.Tracked()
		switch {
		case !under(isTarget, p):
		case !change.Tracked() || isRepository(p):
			untracked = append(untracked, p)
			l.Unstashable = l.Unstashable || change.Tree != '?' && !a.Disposable(ctx, p)
		case fspath.Exists(p):
			l.Files = append(l.Files, p)
		}
	}
	for _, target := range targets {
		if under(isUntracked, fspath.Dir(target)) {
			untracked, l.Unstashable = append(untracked, target), true
		}
	}
	return a.addUntracked(ctx, l, untracked...)
}

// under reports whether p or an ancestor of it is in the set.
func under(set map[string]bool, p string) bool {
	for dir := range fspath.Upward(p) {
		if set[dir] {
			return true
		}
	}
	return false
}

// addUntracked adds what lies at paths that no enclosing checkout has saved.
func (a *Assessor) addUntracked(ctx context.Context, l *Loss, paths ...string) error {
	for _, root := range paths {
		err := a.Walk(ctx, root, func(p string, entry fs.DirEntry) error {
			switch {
			case len(l.Files) > MaxFiles:
				return fs.SkipAll
			case entry.IsDir() && fspath.Exists(p+"/.git"):
				err := a.addRepository(ctx, l, p)
				if err == nil { // if git cannot tell, all its files count as uncommitted
					return fs.SkipDir
				}
			case entry.IsDir(), IsLitter(p):
			default:
				l.Files = append(l.Files, p)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *Assessor) addRepository(ctx context.Context, l *Loss, root string) error {
	repo, _ := a.ws.Repo(root)
	unpushed, err := repo.HasUnpushed(ctx)
	if err != nil {
		return err
	}
	// A submodule or linked worktree keeps its commits elsewhere.
	if unpushed && fspath.IsDir(root+"/.git") {
		l.Repositories = append(l.Repositories, root)
	}
	return a.deletingIn(ctx, l, root, []string{root})
}
