package loss

import (
	"context"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/effect"
	"grapnel/internal/fspath"
	"grapnel/internal/git"
	"grapnel/internal/rule"
)

// ErrNoRepository means that a git command's folder is not there to look at.
var ErrNoRepository = errors.New("no such repository")

// Discarded is the result of a git command that throws work away.
type Discarded struct {
	Loss
	// Paths are all that it rewrites, brings back or removes, folders among them.
	Paths []string
}

// Discarding returns what a git command would throw away.
func (a *Assessor) Discarding(ctx context.Context, d effect.Discard) (out Discarded, err error) {
	if !fspath.IsDir(d.Dir) {
		return out, ErrNoRepository
	}
	repo, ok := a.ws.Repo(fspath.Real(d.Dir))
	if !ok {
		return out, nil // git will refuse
	}
	if d.Unstaged || d.Untracked || d.Ignored {
		err = a.changes(ctx, &out, repo, d)
	}
	if err == nil && d.Stash != "" {
		out.Refs, err = stashes(ctx, repo, d.Stash)
	}
	if err == nil && d.Branches != nil {
		out.Refs, err = branches(ctx, repo, d.Branches, d.Kept)
	}
	return out, err
}

func (a *Assessor) changes(ctx context.Context, out *Discarded, repo git.Repo, d effect.Discard) error {
	args := []string{"--untracked-files=no", "--ignore-submodules=untracked"}
	if d.Untracked || d.Ignored {
		args = []string{"--untracked-files=normal"}
	}
	if d.Ignored {
		args = append(args, "--ignored=matching")
	}
	status, err := repo.Status(ctx, slices.Concat(args, []string{"--"}, d.Pathspecs)...)
	if err != nil {
		return err
	}
	for _, change := range status.Changes {
		p := fspath.Abs(repo.Root, change.Path)
		switch {
		case change.Tracked():
			// Taking one side of a conflict is how conflicts are resolved.
			changed := d.Unstaged && change.Tree != '.' && (!change.Conflict || d.Staged) || d.Staged && change.Index != '.'
			if !changed || fspath.IsDir(p) && d.Command.Git().Verb != "submodule" {
				continue
			}
			if out.Paths = append(out.Paths, p); fspath.Exists(p) {
				out.Files = append(out.Files, p)
			}
		case change.Tree == '?' && !d.Untracked, strings.HasSuffix(change.Path, "/") && !d.Folders, isRepository(p) && !d.Nested,
			slices.ContainsFunc(d.Excludes, func(glob string) bool { return rule.MatchPath(a.ws, glob, p) }):
		default:
			out.Paths = append(out.Paths, p)
			if err := a.addCleaned(ctx, &out.Loss, repo, p, change.Tree == '?' && !d.Ignored); err != nil {
				return err
			}
		}
	}
	return nil
}

// addCleaned adds what git clean removes at p. It may spare the ignored files in an untracked folder.
func (a *Assessor) addCleaned(ctx context.Context, l *Loss, repo git.Repo, p string, sparesIgnored bool) error {
	before := len(l.Files)
	if err := a.addUntracked(ctx, l, p); err != nil || !sparesIgnored || len(l.Files)-before < 2 {
		return err
	}
	repo.Dir = p
	ignored, err := repo.Lines(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	spared := map[string]bool{}
	for _, rel := range ignored {
		spared[path.Join(p, rel)] = true
	}
	l.Files = slices.DeleteFunc(l.Files, func(file string) bool { return under(spared, file) })
	return err
}

func stashes(ctx context.Context, repo git.Repo, which string) (refs []Ref, err error) {
	lines, err := repo.Lines(ctx, "stash", "list", "--format=%H %gs")
	index, notIndex := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(which, "refs/"), "stash@{"), "}"))
	for i, line := range lines {
		if notIndex != nil || i == index {
			commit, subject, _ := strings.Cut(line, " ")
			refs = append(refs, Ref{Name: StashRef, Commit: commit, Subject: subject, Repo: repo.Root, Unmerged: 1})
		}
	}
	return refs, err
}

func branches(ctx context.Context, repo git.Repo, names []string, kept string) (refs []Ref, err error) {
	var others []string
	for _, name := range names {
		others = append(others, "--exclude="+name)
	}
	others = append(others, "--branches", "--remotes", "--tags")
	if kept != "" {
		others = append(others, "--ignore-missing", "--end-of-options", kept)
	}
	for _, name := range names {
		ref := Ref{Name: "refs/heads/" + name, Repo: repo.Root}
		if ref.Commit, err = repo.Commit(ctx, ref.Name); err != nil {
			return nil, err
		} else if ref.Commit == "" {
			continue
		}
		if ref.Unmerged, err = countOnly(ctx, repo, ref.Commit, others); err != nil {
			return nil, err
		}
		if kept == "" || ref.Unmerged > 0 {
			refs = append(refs, ref)
		}
	}
	return refs, nil
}

// countOnly counts the commits that a commit reaches and the others do not.
func countOnly(ctx context.Context, repo git.Repo, commit string, others []string) (int, error) {
	out, err := repo.Run(ctx, slices.Concat([]string{"rev-list", "--count", commit, "--not"}, others, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}

// MergedRemotely reports whether a remote's branch, as last fetched, holds nothing that its other branches lack.
func MergedRemotely(ctx context.Context, repo git.Repo, remote, branch string) bool {
	commit, _ := repo.Commit(ctx, "refs/remotes/"+remote+"/"+branch)
	if commit == "" {
		return false
	}
	n, err := countOnly(ctx, repo, commit, []string{"--exclude=" + remote + "/" + branch, "--remotes"})
	return err == nil && n == 0
}
