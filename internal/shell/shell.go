// Package shell turns a command line into the simple commands that it would
// run, with variables, globs and folders resolved. It looks through wrappers,
// nested shells, scripts and inline programs. It never runs anything, and it
// knows no policy.
//
// Start with [Analyze]. Text that only running the line would tell stands in
// its words as a placeholder: see [Known].
package shell

import (
	"fmt"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/text"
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

// Command is one program call.
type Command struct {
	Name      string   // the program's base name, in lower case; "" for a bare redirection
	Program   string   // the program as written
	Args      []string // without the program
	Dir       string   // may be unknown
	Stdin     string   // what is piped or here-documented in
	Redirects []Redirect

	Remote     bool       // runs on another machine or in a container, so its paths are not ours
	Script     string     // the file on disk that holds it, if any
	Code       string     // the program text that it interprets, if any
	Wraps      bool       // only starts the commands that follow it
	Inline     bool       // stands for a call in another language
	ForkBomb   bool       // is a function that pipes into itself
	CapturedBy string     // the program whose $(…) takes its output; "=" for an assignment
	Diverted   bool       // its output goes to a file
	PipedTo    []*Command // the next stage of its pipeline
	Given      []*Command // commands that have succeeded if it runs

	globbed []map[string]bool
	id      int
}

// Redirect connects a command to a file.
type Redirect struct {
	Mode Mode
	Path string
}

// Mode is how a redirection opens its file.
type Mode int

// The modes.
const (
	Input Mode = iota
	Truncate
	Append
)

// Globbed reports whether a glob produced the argument. A glob that matched
// nothing stands as its pattern.
func (c *Command) Globbed(arg string) bool {
	for _, set := range c.globbed {
		if set[arg] {
			return true
		}
	}
	return false
}

// Inputs returns the files that are redirected into the command, as written.
func (c *Command) Inputs() (files []string) {
	for _, r := range c.Redirects {
		if r.Mode == Input {
			files = append(files, r.Path)
		}
	}
	return files
}

// DownloadFlags returns the flags with which an HTTP client names the file that it writes.
func (c *Command) DownloadFlags() text.Words {
	if c.Name == "wget" {
		return "-O --output-document"
	}
	return "-o --output"
}

// Abs resolves a path from the command's folder.
func (c *Command) Abs(p string) string { return resolve(c.Dir, p) }

func resolve(dir, p string) string {
	if StartsUnknown(p) {
		return p
	}
	if !Known(dir) && !fspath.IsAbs(p) {
		return dir + "/" + p // cleaning would let ".." swallow the placeholder
	}
	return fspath.Abs(dir, p)
}

// String returns the command for people to read.
func (c *Command) String() string {
	var words []string
	for _, word := range append([]string{c.Program}, c.Args...) {
		if strings.ContainsAny(word, " \t\n'\"|&;<>") {
			word = text.Quote(word)
		}
		words = append(words, word)
	}
	for _, r := range c.Redirects {
		words = append(words, [...]string{"<", ">", ">>"}[r.Mode], r.Path)
	}
	return Show(strings.TrimSpace(strings.Join(words, " ")))
}

// Options describe the shell that would run the line.
type Options struct {
	Dir  string
	Home string
	// Lookup returns the value of an inherited variable. Others are unknown.
	Lookup func(name string) (string, bool)
	// GitAlias returns the expansion of a git alias in a folder, or "". It may be nil.
	GitAlias   func(dir, name string) string
	PowerShell bool
}

// Line is the result of an analysis.
type Line struct {
	Commands []*Command
	Problems []Problem
	Written  map[string]string // the text that it puts into files, as far as known
}

// A Problem is a part of the line that could not be analysed.
type Problem struct {
	Err    error
	Script string // as in Command
}

// Analyze finds the commands of a line. Those found before a problem are kept.
func Analyze(source string, options Options) *Line {
	w := &walker{Options: options, line: &Line{}}
	w.limited("", func() {
		start := scope{dir: options.Dir}
		if options.PowerShell {
			w.windows(frame{}, start, "powershell", source)
		} else {
			w.process(frame{}, start, source)
		}
	})
	w.line.Written = w.written
	return w.line
}

// limited runs a part of the analysis, and records the limit that ends it early.
func (w *walker) limited(script string, analyze func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case LimitError:
			w.line.Problems = append(w.line.Problems, Problem{cause, script})
		default:
			panic(cause)
		}
	}()
	analyze()
}

// spend counts n against a limit, and abandons the analysis past it.
func spend(used *int, n, limit int, what string) {
	if *used += n; *used > limit {
		panic(LimitError{text.Count(limit, what)})
	}
}

func tooDeep() LimitError { return LimitError{fmt.Sprint(maxDepth, " levels of nesting")} }
