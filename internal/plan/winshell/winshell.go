// Package winshell translates PowerShell and cmd into POSIX shell text with
// the same effects, so that one analysis serves all three. It covers calls,
// pipelines, variables, functions and blocks, not the whole of either language.
package winshell

import (
	"errors"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/shell"
)

// Translate returns POSIX shell text for source in a language: "cmd", or else PowerShell.
// The args are those of a script file, whose path the text expects in $0.
// Backslashes become slashes, and what is known only at run time is "$UNKNOWN".
func Translate(language, source string, args ...string) (string, error) {
	s := &scanner{Cursor: lex.Cursor{Rest: text.Normalize([]byte(source))}}
	given := text.Map(args, func(arg string) word { return literal(strings.ReplaceAll(arg, `\`, "/")) })
	var code string
	if language == "cmd" {
		code = translateBatch(s, given)
	} else {
		code = translatePowerShell(s, given)
	}
	return shell.WithScriptFolder(code), s.err
}

const (
	maxDepth    = 100
	maxRepeated = 1 << 20 // bytes of functions that are read again for their calls
	leastCost   = 200     // what the shortest call counts for
)

// A scanner reads source, within the limits.
type scanner struct {
	lex.Cursor
	depth    int
	repeated int
	err      error
}

// name takes letters, digits and underscores.
func (s *scanner) name() string { return s.While(text.IsNameByte) }

// peekName is name, but takes nothing.
func (s *scanner) peekName() string { return s.Rest[:lex.Span(s.Rest, text.IsNameByte)] }

// keyword takes the next word if, in lower case, it is one of the words. Otherwise it returns "".
func (s *scanner) keyword(words text.Words) string {
	start := s.Rest
	name := strings.ToLower(s.name())
	if words.Has(name) && (s.Rest == "" || s.At(" \t\n;({})")) {
		return name
	}
	s.Rest = start
	return ""
}

// nest counts a level of nesting until the returned function is called. Past the limit it ends the source.
func (s *scanner) nest() (leave func()) {
	s.depth++
	if s.depth > maxDepth {
		s.err, s.Rest = errors.New("the command is over the limit of 100 levels of nesting"), ""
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
	after := s.Rest
	s.Rest = body
	code := translate()
	s.repeated += max(len(body)-len(s.Rest), leastCost)
	s.Rest = after
	return code
}
