package hooklint

import (
	"regexp"
	"slices"
	"strings"
)

// Variables that hooks expect of the client, which passes all of this on stdin.
const (
	inventedNames = `\b(CLAUDE_(?:FILE\w*|BASH_COMMAND|COMMAND|TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS|PARAM)\w*|` +
		`USER_PROMPT|PROMPT|SESSION_ID|TRANSCRIPT_PATH|NOTIFICATION\w*|HOOK_(?:INPUT|EVENT|TYPE)\w*))\b`
	// A script may get these from a file that it loads, so they count only in a handler's own command.
	inventedShortNames = `\$\{?(TOOL_\w+|FILE(?:_PATHS?)?|(?:USER_)?PROMPT|SESSION_ID)\b`
)

// variables reports the first use of each variable that nothing sets.
func (l *linter) variables(s source) {
	steps, pattern := s.lines(), inventedNames
	if s.inline() && l.handler.Type == "command" {
		pattern += "|" + inventedShortNames
		if l.pluginRoot == "" && matches(`\$CLAUDE_PLUGIN_(ROOT|DATA)\b|\$\{CLAUDE_PLUGIN_(ROOT|DATA)\}`, s.code) {
			l.report(notAPlugin, s.spot, s.code)
		}
	}
	code, m := joined(steps), unsetVariable
	// A script that reads its input gets most of what it needs from there.
	m.note = !s.inline() && matches(`(?i)stdin|\$\((cat|jq)\b|\bread -r|readFileSync\(0`, code)
	names := regexp.MustCompile(pattern)
	var seen []string
	for _, st := range steps {
		for _, match := range names.FindAllStringSubmatch(st.text, -1) {
			name := slices.Max(match[1:]) // the group that matched
			// A script that reads the same field from its input only falls back on the variable.
			fallback := m.note && matches(`["'.]`+strings.ToLower(strings.TrimPrefix(name, "CLAUDE_"))+`\b`, code)
			known := fallback || slices.Contains(seen, name)
			if !known && !l.isSet(name, code) {
				l.report(m, s.at(st.line), st.text)
			}
			seen = append(seen, name)
		}
	}
}

// isSet reports whether the settings, the handler's command or the code itself give the variable a value.
func (l *linter) isSet(name, code string) bool {
	if _, ok := l.settings.Env[name]; ok {
		return true
	}
	// NAME="${NAME:-}" only passes on what is there.
	code = regexp.MustCompile(name+`="?\$\{?`+name+`\b`).ReplaceAllString(code, "")
	assigns := `\b` + name + `["']?\]?\s*=[^=~]|\b` + name + `["']?: |\b(read|for)\b[^;|\n$]*\b` + name + `\b`
	return matches(assigns, code) || matches(`\b`+name+`=`, l.handler.Command)
}
