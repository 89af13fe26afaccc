package hooklint

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"grapnel/internal/agent"
	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

func (l *linter) matcher(at spot, matcher string) {
	values := matcherValues(l.event)
	switch {
	case slices.Contains([]string{"", "*", ".*", ".+"}, matcher):
	case eventsWithoutMatcher.Has(l.event):
		l.report(ignoredMatcher, at, matcher)
	case matches(`\(\?<?[=!]|\\[1-9]`, matcher): // JavaScript's dialect has more than Go's
	case toolEvents.Has(l.event):
		l.toolMatcher(at, matcher)
	case values != "" && !matchesAny(matcher, values):
		l.report(deadMatcher, at, matcher)
	}
}

func matchesAny(matcher string, values text.Words) bool {
	return slices.ContainsFunc(slices.Collect(values.All()), agent.ClaudeGroup{Matcher: matcher}.Matches)
}

func (l *linter) toolMatcher(at spot, matcher string) {
	if names, ok := (agent.ClaudeGroup{Matcher: matcher}).Names(); ok {
		l.toolNames(at, names)
		return
	}
	_, err := regexp.Compile(matcher)
	switch {
	case matches(`[=!]=|&&|\btool_(name|input)\b`, matcher):
		l.report(expressionMatcher, at, matcher)
	case slices.ContainsFunc(lex.SplitOutside(matcher, "|"), looksAtInput):
		l.report(inputMatcher, at, matcher)
	case err != nil, strings.HasPrefix(matcher, "(?i)"): // JavaScript has no such flag
		l.report(deadMatcher, at, matcher)
	}
}

// toolNames lints a list of exact names. A name that only another agent or an older client has is harmless in a list.
func (l *linter) toolNames(at spot, names []string) {
	for _, name := range names {
		server, isMCP := strings.CutPrefix(name, "mcp__")
		meant := spelling(tools, name)
		isMisspelt := meant != "" && !slices.Contains(names, meant)
		isNoTool := !tools.HasAny(names) && !matches(`^([A-Z]|mcp__)\S*$`, name)
		switch {
		case isMCP && !strings.Contains(strings.TrimSuffix(server, "__"), "__"):
			l.report(serverMatcher, at, name)
		case isMisspelt, isNoTool:
			l.report(deadMatcher, at, name)
		}
	}
}

// looksAtInput reports whether a pattern wants more than a tool's name holds, as Bash(git *) and \.py$ do.
func looksAtInput(pattern string) bool {
	first := regexp.MustCompile(`^\w*`).FindString(strings.TrimPrefix(pattern, "^"))
	if tools.Has(first) {
		return !matchesAny(pattern, tools)
	}
	tree, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && !fitsAName(tree)
}

// fitsAName reports whether an expression can match text made of the characters of a tool's name.
func fitsAName(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral:
		return matches(`^[\w-]*$`, string(tree.Rune))
	case syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, fitsAName)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(tree.Sub, func(part *syntax.Regexp) bool { return !fitsAName(part) })
	}
	return true
}
