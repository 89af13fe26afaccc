// Package script finds what a Python, JavaScript, Ruby, Perl or awk program does to files, databases and
// services, and which commands it starts, and says so as shell text. It follows strings, lists, variables, path
// helpers and the program's own functions. It skips syntax that it does not know, and follows no import.
package script

import (
	"errors"
	"strings"

	"grapnel/internal/plan/shell"
)

// Language is the language of a program.
type Language int

// The languages. JavaScript includes TypeScript.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	Awk
)

const (
	maxDepth  = 200      // constructs nested in one another
	maxValue  = 64 << 10 // bytes in a string; a longer one is unknown
	maxItems  = 1000     // in a list that the program builds
	maxOutput = 1 << 20  // bytes of shell text
	// After this many steps a loop runs only once, and a function only if it has not yet run.
	stepBudget = 200_000
)

var (
	errTooDeep = errors.New("the inline program is over the limit of 200 levels of nesting")
	errTooLong = errors.New("the program's commands are over the limit of 1 MB")
)

// hasBraces reports whether blocks stand in braces, and a statement may go on past the end of its line.
func (l Language) hasBraces() bool { return l != Python && l != Ruby }

func (l Language) isRubyOrPerl() bool { return l == Ruby || l == Perl }

// Translate returns shell text with the same effects as a program that is written into a command.
// The args are the program's own. What only a run can tell is "$UNKNOWN", and a file that is read counts as shown.
func Translate(language Language, program string, args ...string) (string, error) {
	r := &runner{language: language}
	if tooDeep := r.run(program, args); tooDeep {
		return r.script(), errTooDeep
	}
	return r.script(), r.err
}

// TranslateFile is Translate for a whole file, whose path the text expects in $0. Since much in a real program
// cannot be followed, it leaves out deletes whose target is unknown, and a file that is read but not plainly
// printed is given to sha256sum, which uses it without showing it.
// It also leaves out a command with unknown words or in an unknown folder, if changesFiles holds for it.
func TranslateFile(language Language, program string, changesFiles func(string) bool, args ...string) (string, error) {
	r := &runner{language: language, wholeFile: true, changesFiles: changesFiles}
	r.run(program, args)
	return r.script(), r.err
}

// A line is one command of the translation. What the program does later may change it, or blank it.
type line struct{ command, arguments string }

// emit adds a command whose arguments are strings, in the form of a value's text.
func (r *runner) emit(command string, arguments ...string) *line {
	l := &line{command: command}
	for _, argument := range arguments {
		l.arguments += " " + shellWord(argument)
	}
	r.size += len(l.command) + len(l.arguments)
	if r.size > maxOutput {
		r.err = errTooLong
	} else {
		r.lines = append(r.lines, l)
	}
	return l
}

// script returns the commands, without those that repeat in the same folder.
func (r *runner) script() string {
	var out strings.Builder
	seen := map[line]bool{}
	for _, l := range r.lines {
		if l.command == "cd" {
			clear(seen)
		}
		if l.command != "" && !seen[*l] {
			out.WriteString(l.command + l.arguments + "\n")
		}
		seen[*l] = true
	}
	return shell.WithScriptFolder(out.String())
}
