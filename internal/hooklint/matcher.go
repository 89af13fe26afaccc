package hooklint

import (
	"regexp"
	"slices"
	"strings"

	"grapnel/internal/text"
)

const (
	toolEvents      text.Words = "PreToolUse PostToolUse PostToolUseFailure PermissionRequest PermissionDenied"
	unmatchedEvents text.Words = "UserPromptSubmit PostToolBatch Stop TeammateIdle TaskCreated TaskCompleted WorktreeCreate WorktreeRemove CwdChanged"
	sourceEvents    text.Words = "SessionStart SessionEnd PreCompact PostCompact Notification"
	tools           text.Words = "Bash PowerShell Monitor Read Edit Write NotebookEdit Grep Glob Agent Skill WebFetch WebSearch"
)

func (l *linter) matcher(at spot, matcher string) {
	names := strings.FieldsFunc(matcher, func(r rune) bool { return strings.ContainsRune("|, ", r) })
	isList := regexp.MustCompile(`^[\w\-, |]+$`).MatchString(matcher)
	pattern, err := regexp.Compile(matcher)
	switch tool, _, _ := strings.Cut(matcher, "("); {
	case matcher == "" || matcher == "*" || matcher == ".*":
	case unmatchedEvents.Has(l.event):
		l.report(ignoredMatch, at, matcher)
	case sourceEvents.Has(l.event) && isList && tools.HasAny(names):
		l.report(deadMatch, at, matcher)
	case !toolEvents.Has(l.event) || strings.Contains(matcher, "(?"): // the client's dialect has more than Go's
	case isList:
		for _, name := range names {
			if server, ok := strings.CutPrefix(name, "mcp__"); ok && !strings.Contains(strings.TrimSuffix(server, "__"), "__") {
				l.report(serverMatch, at, name)
			} else if !tools.Has(name) && text.Words(strings.ToLower(string(tools))).Has(strings.ToLower(name)) {
				l.report(deadMatch, at, name)
			}
		}
	case tools.Has(tool[strings.LastIndexByte(tool, '|')+1:]) && tool != matcher &&
		(err != nil || tools.HasAny(names) || !slices.ContainsFunc(slices.Collect(tools.All()), pattern.MatchString)):
		l.report(ruleMatch, at, matcher)
	case err != nil:
		l.report(deadMatch, at, matcher)
	}
}
