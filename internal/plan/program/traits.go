package program

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// This file answers what other packages ask about a program, so that they need know none by name.

// bringsFiles reports whether a command copies, unpacks, downloads or restores files.
func bringsFiles(c *shell.Command) bool {
	const (
		carriers text.Words = `cp mv ln install rsync scp ditto tar unzip gunzip 7z curl wget patch grapnel
			gh hg jj svn copy-item move-item expand-archive xcopy robocopy`
		gitWrites text.Words = `am apply checkout cherry-pick clone merge mv pull rebase reset restore revert stash
			submodule subtree switch worktree`
	)
	return carriers.Has(c.Name) || c.Name == "git" && gitWrites.HasAny(c.Args)
}

// SwapsFiles reports whether a command's subcommand puts another version of files in their place, as git stash does.
func SwapsFiles(c *shell.Command) bool {
	return len(c.Args) > 0 && text.Words("stash restore revert apply checkout switch").Has(c.Args[0])
}

// AttachesFolder reports whether a command may make a folder's files appear at another path.
func AttachesFolder(c *shell.Command) bool { return text.Words("mount sshfs ln").Has(c.Name) }

// IsShell reports whether a program is a shell of the Bourne family.
func IsShell(name string) bool { return text.Words("sh bash zsh dash").Has(name) }

// IsAnyShell reports whether a program is a shell of any family.
func IsAnyShell(name string) bool { return (shells + " pwsh").Has(name) }

// IsInterpreter reports whether a program runs the script that it is given.
func IsInterpreter(name string) bool {
	isVersioned := named(interpreters, strings.TrimRight(name, "0123456789.")) != nil
	return isVersioned || text.Words("bun deno").Has(name)
}

// StartsAsIs reports whether a wrapper starts a file as it is. Others, such as uv run, supply its interpreter.
func StartsAsIs(name string) bool {
	return IsShell(name) || text.Words("env exec command nice nohup time timeout xargs sudo").Has(name)
}

// OnlyRestores reports whether nothing runs but git, whose losses are known beforehand, or undo itself.
func (r Result) OnlyRestores() bool {
	const known text.Words = "git grapnel cd echo head tail true"
	return len(r.Commands) > 0 && !slices.ContainsFunc(r.Commands, func(c *shell.Command) bool {
		return !known.Has(c.Program) || c.Script != ""
	})
}

// Copies says which files may get text that was only brought from elsewhere.
type Copies struct {
	Any   bool     `json:"any,omitempty"`
	Names []string `json:"names,omitempty"` // without folders, since the call may change folder
}

// Has reports whether a file may be a copy.
func (c Copies) Has(file string) bool { return c.Any || slices.Contains(c.Names, path.Base(file)) }

// Copies returns the files into which the call may copy.
func (r Result) Copies() Copies {
	const printers text.Words = "cat head tail more"
	copies := Copies{Any: slices.ContainsFunc(r.Commands, bringsFiles)}
	for _, e := range r.Effects {
		if e.Kind.Writes() && e.Command != nil && printers.Has(e.Command.Name) {
			copies.Names = append(copies.Names, path.Base(e.Path))
		}
	}
	return copies
}

// Commit is a commit that a call makes on this machine.
type Commit struct {
	Dir string // where git runs; may be unknown
	// AfterChanges is set if an earlier part of the same call may change files.
	AfterChanges bool
}

// Commits returns the commits that the call makes, in order.
func (r Result) Commits() (commits []Commit) {
	changed := false
	for _, e := range r.Effects {
		if e.Kind == effect.Commit && !e.Remote {
			commits = append(commits, Commit{e.Git.Dir, changed})
		}
		runsProgram := e.Kind == effect.Opaque && e.Command != nil && e.Command.Name != "git"
		changesFiles := e.Kind.Changes() || e.Kind == effect.Discard
		changed = changed || runsProgram || changesFiles
	}
	return commits
}

// IsChecker reports whether a word names a formatter, linter or test runner, or a script that is named for one.
func IsChecker(word string) bool {
	const (
		programs = `prettier|biome|ruff|black|isort|mypy|pyright|tsc|rubocop|clippy|pytest|jest|vitest`
		jobs     = `typecheck|(\w[\w-]*)?(lint|fmt|format)`
	)
	return regexp.MustCompile(`(^|/)(` + programs + `|` + jobs + `)([:-][\w-]+)?$`).MatchString(word)
}
