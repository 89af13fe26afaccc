// Package git is the one place that runs git. It takes no optional locks, and
// reads the repository's layout from disk where a process would cost more.
package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/proc"
	"grapnel/internal/text"
)

// Repo is a checkout, seen from a folder inside it.
type Repo struct {
	Root string
	Dir  string
	env  proc.Env
}

// Find returns the innermost checkout that holds dir, without running git.
func Find(env proc.Env, dir string) (Repo, bool) {
	for root := range fspath.Upward(dir) {
		if fspath.Exists(root + "/.git") {
			return Repo{Root: root, Dir: dir, env: env}, true
		}
	}
	return Repo{}, false
}

// Top returns the same checkout, seen from its root.
func (r Repo) Top() Repo {
	r.Dir = r.Root
	return r
}

// Run returns what a git command prints. A repository's fsmonitor setting
// names a program to run, so it is switched off.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := proc.Cmd{
		Args: append([]string{"git", "--no-optional-locks", "-c", "core.fsmonitor=false"}, args...),
		Dir:  r.Dir,
		Env:  slices.Concat(r.env, proc.Env{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1"}),
	}.Run(ctx)
	if err != nil && out.Stderr != "" {
		return "", fmt.Errorf("git: %s (%w)", text.Line(out.Stderr, 160), err)
	}
	return out.Stdout, err
}

// Lines is Run for a command that prints one result a line.
func (r Repo) Lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' || r == 0 }), err
}

// Commit returns the id of the commit that rev names, or "" if there is none.
func (r Repo) Commit(ctx context.Context, rev string) (string, error) {
	// Unlike rev-parse, this tells a missing name from a failure of git.
	out, err := r.Run(ctx, "rev-list", "--ignore-missing", "--max-count=1", "--end-of-options", rev, "--")
	return strings.TrimSpace(out), err
}

// GitDir returns the folder that holds this checkout's HEAD and index.
func (r Repo) GitDir() string {
	if dir, ok := strings.CutPrefix(readLine(r.Root+"/.git"), "gitdir: "); ok {
		return fspath.Abs(r.Root, dir)
	}
	return r.Root + "/.git"
}

// Main returns the root of the main checkout, which linked worktrees share.
func (r Repo) Main() string {
	gitDir := r.GitDir()
	common := readLine(gitDir + "/commondir")
	if common == "" {
		return r.Root
	}
	return strings.TrimSuffix(fspath.Real(fspath.Abs(gitDir, common)), "/.git")
}

// Branch returns the current branch, or "" on a detached HEAD.
func (r Repo) Branch(ctx context.Context) string {
	branch, attached := strings.CutPrefix(readLine(r.GitDir()+"/HEAD"), "ref: refs/heads/")
	if !attached {
		return ""
	}
	if branch == ".invalid" { // a reftable repository keeps only a stub in HEAD
		out, _ := r.Run(ctx, "branch", "--show-current")
		return strings.TrimSpace(out)
	}
	return branch
}

// Operation names the merge, rebase or the like that is in progress, if any.
func (r Repo) Operation() string {
	gitDir := r.GitDir()
	for _, op := range [][2]string{
		{"rebase-apply/applying", "am"},
		{"rebase-merge", "rebase"},
		{"rebase-apply", "rebase"},
		{"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
		{"REVERT_HEAD", "revert"},
		{"BISECT_LOG", "bisect"},
	} {
		if fspath.Exists(gitDir + "/" + op[0]) {
			return op[1]
		}
	}
	return ""
}

func readLine(file string) string {
	data, _ := fspath.Read(file, 8<<10) // a missing file reads as empty
	return strings.TrimSpace(string(data))
}
