// Package git is the one place that runs git, and it does so in a way that runs
// none of a repository's code: see safety.go. It takes no optional locks, and
// reads the repository's layout from disk where a process would cost more.
package git

import (
	"context"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
)

// Repo is a checkout, seen from a folder inside it. Commands in the zero value fail.
type Repo struct {
	Root string // "" outside any repository
	Dir  string // where commands run, and so what their relative paths start from
	env  proc.Env
	bare bool // Dir is a repository without a checkout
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

// Bare returns a bare repository that Grapnel has made, and whose settings are therefore not checked.
func Bare(env proc.Env, dir string) Repo { return Repo{Dir: dir, env: env, bare: true} }

// outside returns a place for commands that need no repository, such as
// merge-file. They run in dir, and ignore any repository that holds it.
func outside(env proc.Env, dir string) Repo { return Repo{Dir: dir, env: env} }

// Top returns the same checkout, seen from its root.
func (r Repo) Top() Repo {
	r.Dir = r.Root
	return r
}

// GitDir returns the folder that holds this checkout's HEAD and index.
func (r Repo) GitDir() string {
	if dir, ok := strings.CutPrefix(readLine(r.Root+"/.git"), "gitdir: "); ok {
		return fspath.Abs(r.Root, dir)
	}
	return r.Root + "/.git"
}

// CommonDir returns the folder that holds the objects, refs and settings, which linked worktrees share.
func (r Repo) CommonDir() string { return commonDir(r.GitDir()) }

func commonDir(gitDir string) string {
	if common := readLine(gitDir + "/commondir"); common != "" {
		return fspath.Real(fspath.Abs(gitDir, common))
	}
	return gitDir
}

// Main returns the root of the main checkout, which linked worktrees share.
// For the worktrees of a bare repository, it is that repository.
func (r Repo) Main() string {
	gitDir := r.GitDir()
	if gitDir == r.Root+"/.git" {
		return r.Root
	}
	common := commonDir(gitDir)
	if common == gitDir {
		return r.Root
	}
	// Any folder can claim to be a worktree, as the copy of one does. The repository must agree.
	listed := fspath.Same(fspath.Dir(fspath.Real(gitDir)), common+"/worktrees")
	registered := fspath.Real(fspath.Abs(gitDir, readLine(gitDir+"/gitdir")))
	if !listed || !fspath.Same(registered, fspath.Real(r.Root)+"/.git") {
		return r.Root
	}
	return strings.TrimSuffix(common, "/.git")
}

// Commit returns the id of the commit that rev names, or "" if there is none.
func (r Repo) Commit(ctx context.Context, rev string) (string, error) {
	// Unlike rev-parse, this tells a missing name from a failure of git.
	return r.line(ctx, "rev-list", "--ignore-missing", "--max-count=1", "--end-of-options", rev, "--")
}

// Branch returns the current branch, or "" on a detached HEAD.
func (r Repo) Branch(ctx context.Context) string {
	branch, attached := strings.CutPrefix(readLine(r.GitDir()+"/HEAD"), "ref: refs/heads/")
	if !attached {
		return ""
	}
	if branch == ".invalid" { // a reftable repository keeps only a stub in HEAD
		branch, _ = r.line(ctx, "branch", "--show-current")
	}
	return branch
}

// Operation names the merge, rebase or the like that is in progress, if any.
func (r Repo) Operation(ctx context.Context) string {
	gitDir := r.GitDir()
	hasFile := func(name string) bool { return fspath.Exists(gitDir + "/" + name) }
	hasRef := func(name string) bool {
		if !hasFile("reftable") {
			return hasFile(name)
		}
		commit, _ := r.Commit(ctx, name)
		return commit != ""
	}
	// Between two commits of a series, only the list of those to come is left.
	nextStep, _, _ := strings.Cut(readLine(gitDir+"/sequencer/todo"), " ")
	switch {
	case hasFile("rebase-apply/applying"):
		return "am"
	case hasFile("rebase-merge") || hasFile("rebase-apply"):
		return "rebase"
	case hasFile("MERGE_HEAD"):
		return "merge"
	case nextStep == "pick" || hasRef("CHERRY_PICK_HEAD"):
		return "cherry-pick"
	case nextStep == "revert" || hasRef("REVERT_HEAD"):
		return "revert"
	case hasFile("BISECT_LOG"):
		return "bisect"
	}
	return ""
}

// readLine returns a small file without its last line ending. A missing file reads as empty.
func readLine(file string) string {
	data, _ := fspath.Read(file, 64<<10)
	return strings.TrimRight(string(data), "\r\n")
}
