// Package winshell translates PowerShell and cmd into POSIX shell text with
// the same effects, so that one analysis serves all three. It covers calls,
// pipelines, variables, functions and blocks, not the whole of either language.
package winshell

import (
	"errors"
	"strings"

	"grapnel/internal/base/text"
)

// Translate returns POSIX shell text for source in a language: "cmd", or else PowerShell.
// The args are those of a script file, whose path the text expects in $0.
// Backslashes become slashes, and what is known only at run time is "$UNKNOWN".
func Translate(language, source string, args ...string) (string, error) {
	s := &scanner{rest: text.Normalize([]byte(source))}
	given := make([]word, len(args))
	for i, arg := range args {
		given[i] = literal(strings.ReplaceAll(arg, `\`, "/"))
	}
	var code string
	if language == "cmd" {
		code = translateBatch(s, given)
	} else {
		code = translatePowerShell(s, given)
	}
	if strings.Contains(code, scriptFolder) { // taken first, since the script may change folder
		code = `SCRIPT_FOLDER="$(cd "$(dirname "$0")" && pwd)"` + "\n" + code
	}
	return code, s.err
}

const (
	maxDepth    = 100
	maxRepeated = 1 << 20 // bytes of functions that are read again for their calls
	leastCost   = 200     // what the shortest call counts for
)

// A scanner holds the source that is still to be read.
type scanner struct {
	rest     string
	depth    int
	repeated int
	err      error
}

func (s *scanner) skip(prefix string) (ok bool) {
	s.rest, ok = strings.CutPrefix(s.rest, prefix)
	return ok
}

// at reports whether one of the characters comes next.
func (s *scanner) at(characters string) bool {
	return s.rest != "" && strings.IndexByte(characters, s.rest[0]) >= 0
}

// thenAt reports whether one of the characters comes after the next.
func (s *scanner) thenAt(characters string) bool {
	return len(s.rest) > 1 && strings.ContainsAny(s.rest[1:2], characters)
}

func (s *scanner) take(n int) (taken string) {
	n = min(n, len(s.rest))
	taken, s.rest = s.rest[:n], s.rest[n:]
	return taken
}

// until takes the text before the first of the characters.
func (s *scanner) until(characters string) string {
	if n := strings.IndexAny(s.rest, characters); n >= 0 {
		return s.take(n)
	}
	return s.take(len(s.rest))
}

// name takes letters, digits and underscores.
func (s *scanner) name() string {
	n := 0
	for n < len(s.rest) && text.IsNameByte(s.rest[n]) {
		n++
	}
	return s.take(n)
}

// peek returns a scanner for looking ahead.
func (s *scanner) peek() *scanner { return &scanner{rest: s.rest} }

// keyword takes the next word if, in lower case, it is one of the words. Otherwise it returns "".
func (s *scanner) keyword(words text.Words) string {
	start := s.rest
	name := strings.ToLower(s.name())
	if words.Has(name) && (s.rest == "" || s.at(" \t\n;({})")) {
		return name
	}
	s.rest = start
	return ""
}

// nest counts a level of nesting until the returned function is called. Past the limit it ends the source.
func (s *scanner) nest() (leave func()) {
	s.depth++
	if s.depth > maxDepth {
		s.err, s.rest = errors.New("the command is over the limit of 100 levels of nesting"), ""
	}
	return func() { s.depth-- }
}

// reread translates a function's body, which starts at the given place, and then comes back.
func (s *scanner) reread(body string, translate func() string) string {
	if s.repeated > maxRepeated {
		s.err = errors.New("the script is over the limit of 1 MB of function calls")
	}
	if s.err != nil {
		return ":"
	}
	after := s.rest
	s.rest = body
	code := translate()
	s.repeated += max(len(body)-len(s.rest), leastCost)
	s.rest = after
	return code
}
