// Package recipe says which shell text a call of make or just would run.
// It reads their files and runs nothing: what only a run can tell is "$UNKNOWN".
package recipe

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
)

// A Step is shell text that one target runs in a shell of its own.
type Step struct {
	Target string
	Script string
}

// ErrTooLarge is returned, with the steps found so far, for a file that takes too much work to follow.
var ErrTooLarge = errors.New("the recipes are over the limit of 8 MB when expanded, or of 100 levels of nesting")

const (
	maxWork  = 8 << 20 // bytes read or produced
	maxDepth = 100
)

// unknown stands for a value that only a run can tell. It is one word in the shell, in or out of double quotes.
const unknown = "${UNKNOWN}"

// A budget bounds the work on one file. Its methods must be called within [limited].
type budget struct{ work, depth int }

// limited runs work until it ends or has used up its budget.
func limited(work func()) (err error) {
	defer func() {
		cause := recover()
		err, _ = cause.(error)
		if cause != nil && !errors.Is(err, ErrTooLarge) {
			panic(cause)
		}
	}()
	work()
	return nil
}

// spend counts work, and abandons it past a limit.
func (b *budget) spend(bytes int) {
	const overhead = 16
	b.work += bytes + overhead
	if b.work > maxWork || b.depth > maxDepth {
		panic(ErrTooLarge)
	}
}

// nest counts a level of nesting until the returned function is called.
func (b *budget) nest() (leave func()) {
	b.depth++
	b.spend(0)
	return func() { b.depth-- }
}

// isKnown reports whether a value holds neither an unknown part nor one that the shell fills in.
func isKnown(value string) bool { return !strings.Contains(value, "$") }

// inherited returns shell text for a variable of the environment, with a value for when it is not set.
func inherited(name, fallback string) string {
	if !syntax.ValidName(name) {
		return fallback
	}
	return "${" + name + ":-" + fallback + "}"
}

// outputOf returns shell text for what a command prints.
func outputOf(command string) string {
	if command == "pwd" {
		return "${PWD}"
	}
	return "$( " + command + " )"
}

// quoted returns a value as one word of the shell, which still fills in the unknown parts.
func quoted(value string) string {
	if isKnown(value) {
		return text.Quote(value)
	}
	return `"` + value + `"`
}

// usesVariable reports whether a script may expand a variable of the environment.
func usesVariable(script, name string) bool {
	return syntax.ValidName(name) && (strings.Contains(script, "$"+name) || strings.Contains(script, "${"+name))
}

// continues reports whether a line ends in a backslash that joins it to the next.
func continues(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

// logicalLines splits a file into lines. A continued line keeps its backslashes and line ends.
func logicalLines(file string) (lines []string) {
	start, end := 0, 0
	for line := range strings.Lines(file) {
		end += len(line)
		if !continues(strings.TrimSuffix(line, "\n")) || end == len(file) {
			lines, start = append(lines, strings.TrimSuffix(file[start:end], "\n")), end
		}
	}
	return lines
}
