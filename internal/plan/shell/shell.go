// Package shell turns a command line into the simple commands that it would
// run, with variables, globs and folders resolved. It never runs anything. It
// knows the shell's own builtins, and hands every other command to its caller as
// a [Process], through which wrappers and scripts are followed.
//
// Start with [Analyze]. Text that only running the line would tell stands in
// its words as a placeholder: see [Known].
package shell

import (
	"fmt"
	"io/fs"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
)

// Limits of the analysis, all far above real use.
const (
	MaxSize     = 2 << 20  // bytes in a command line or script
	maxDepth    = 200      // constructs nested in one another
	maxSteps    = 50_000   // commands, with loops unrolled
	maxExpanded = 32 << 20 // bytes that expansions produce
	maxListed   = 200_000  // folder entries that globs read
)

// LimitError means that the line is past a limit of the analysis.
type LimitError struct{ Limit string }

func (e LimitError) Error() string { return "the command is over the limit of " + e.Limit }

// Files is the file system that a line would run on. Its paths are absolute.
type Files interface {
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	// ReadFile fails on anything but a regular file of at most MaxSize bytes.
	ReadFile(name string) ([]byte, error)
}

// Options describe the shell that would run the line.
type Options struct {
	Dir   string
	Home  string
	Files Files
	// Lookup returns the value of an inherited variable. Others are unknown.
	Lookup func(name string) (string, bool)
	// Follow is called on each command that is no builtin, function or alias.
	// It must print through the Process, if only with PrintUnknown.
	Follow func(Process)
	// PowerShell says that the line is written in that language. The caller must translate it.
	PowerShell bool
}

// Line is the result of an analysis.
type Line struct {
	Commands []*Command
	Problems []Problem
	Written  map[string]string // the text that it puts into files, as far as known
	Exported []string          // the variables that it sets for other programs
	// Approximate is set if the line may run more than Commands shows, as a
	// loop may in its later rounds.
	Approximate bool
}

// A Problem is a part of the line that could not be analysed.
type Problem struct {
	Err     error
	Script  string // as in Command
	Routine bool   // as in Command
}

// Analyze finds the commands that start runs through the process that it is
// given, as with [Process.Shell]. Those found before a problem are kept.
func Analyze(options Options, start func(Process)) *Line {
	w := &walker{
		Options: options, line: &Line{Written: map[string]string{}},
		functions: map[string]*syntax.Stmt{}, aliases: map[string]string{}, made: map[string]bool{},
	}
	w.limited(frame{}, func() {
		start(Process{Command: &Command{Dir: options.Dir}, w: w, s: scope{dir: options.Dir}})
	})
	return w.line
}

func (w *walker) fail(f frame, err error) {
	w.line.Problems = append(w.line.Problems, Problem{err, f.Script, f.Routine})
}

// limited runs a part of the analysis, and records the limit that ends it early.
func (w *walker) limited(f frame, analyze func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case LimitError:
			w.fail(f, cause)
		default:
			panic(cause)
		}
	}()
	analyze()
}

// spend counts n against a limit, and abandons the analysis past it.
func spend(used *int, n, limit int, what string) {
	*used += n
	if *used > limit {
		panic(LimitError{text.Count(limit, what)})
	}
}

func (w *walker) spendStep()       { spend(&w.steps, 1, maxSteps, "command") }
func (w *walker) spendBytes(n int) { spend(&w.expanded, n, maxExpanded, "expanded byte") }

func tooDeep() LimitError { return LimitError{fmt.Sprint(maxDepth, " levels of nesting")} }
