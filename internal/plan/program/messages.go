package program

import "grapnel/internal/base/text"

// What particular programs print when they fail, in lower case. Output does not tell which
// program wrote a line, so these stand apart from the entries.
const (
	// MisuseMessages say that the command's own words are wrong.
	MisuseMessages text.Phrases = "is not a git command|is not a docker command|none of the selected packages has a"
	// SetupMessages say that something which it needs is not set up.
	SetupMessages text.Phrases = "not a git repository|no upstream branch|ignored by one of your .gitignore files|" +
		"could not find `cargo.toml`|could not read package.json|eresolve|outdated_lockfile"
	// ErrorOpenings start a line in which a program reports its own failure.
	ErrorOpenings text.Phrases = "npm err|make: ***|! [rejected]"
	// TaskFailures say that a task has failed.
	TaskFailures text.Phrases = "make: ***|elifecycle|error: script |error: recipe "
	// RunnerPrefixes start the lines of a task runner itself, in their own letter case.
	RunnerPrefixes text.Phrases = "make: |make[|makefile:|npm |error: Recipe|task: "
	// Trailers follow the real error, and add nothing to it.
	Trailers = ErrorCodes + "|elifecycle|npm error code|npm err! path|npm error path|npm err! errno|" +
		"failed to push some refs"
	// ErrorCodes start a line that holds only the code of an error, which another line explains.
	ErrorCodes text.Phrases = "npm err! code"
)
