package hooklint

import (
	"fmt"
	"regexp"
	"strings"

	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// A source is a hook's code: a handler's own, or with an empty place, a script's.
type source struct {
	spot
	code    string
	isShell bool
}

func (s source) at(line int) spot {
	if s.place == "" {
		return spot{s.file, fmt.Sprint("line ", line)}
	}
	return s.spot
}

// A step is a line or a simple command, as far as exits and their reasons go.
type step struct {
	line           int
	text           string
	exit           string // its status, if it exits
	prints, stderr bool
}

// lines returns the lines that are neither blank nor comments.
func (s source) lines() (steps []step) {
	exits := regexp.MustCompile(`\bexit[ (]+(\d+)`)
	prints := regexp.MustCompile(`\b(print|puts|console\.(log|error)|std(out|err)\.write)\b`)
	for i, line := range strings.Split(s.code, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || strings.HasPrefix(line, "//") {
			continue
		}
		st := step{line: i + 1, text: line, prints: prints.MatchString(line)}
		st.stderr = strings.Contains(strings.ToLower(line), "stderr") || strings.Contains(line, "console.error")
		if match := exits.FindStringSubmatch(line); match != nil {
			st.exit = match[1]
		}
		steps = append(steps, st)
	}
	return steps
}

// each reports a mistake on each line that matches.
func (l *linter) each(s source, pattern string, m mistake) {
	re := regexp.MustCompile(pattern)
	for _, line := range s.lines() {
		if re.MatchString(line.text) {
			l.report(m, s.at(line.line), line.text)
		}
	}
}

func (l *linter) variables(s source) {
	for _, name := range regexp.MustCompile(`\bCLAUDE_(FILE_PATH|BASH_COMMAND|TOOL_(INPUT|NAME|OUTPUT|RESULT))\w*`).FindAllString(s.code, -1) {
		if !regexp.MustCompile(`\b` + name + `\s*=[^=~]`).MatchString(s.code) { // the hook may set it itself
			l.each(s, `\b`+name+`\b`, noVariable)
		}
	}
}

func (l *linter) source(s source) {
	l.variables(s)
	var code strings.Builder
	steps := s.lines()
	for _, line := range steps {
		code.WriteString(line.text + "\n")
	}
	has := func(word string) bool { return strings.Contains(code.String(), word) }
	if l.event == "PreToolUse" && !has("permissionDecision") {
		l.each(s, `\bdecision\\?["']?\s*:`, oldDecision)
	}
	if !has("hookEventName") {
		l.each(s, `hookSpecificOutput|\bpermissionDecision\\?["']?\s*:`, noEventName)
	}
	if s.isShell {
		if file, err := shell.Parse(s.code); err == nil {
			steps = l.shellSteps(s, file)
		}
	}
	l.exits(s, steps, has("permissionDecision"))
}

func (l *linter) exits(s source, steps []step, canBlock bool) {
	const blockable text.Words = "PreToolUse UserPromptSubmit Stop SubagentStop PermissionRequest"
	refuses := regexp.MustCompile(`(?i)block|den(y|ied)|forbid|refus|not allowed|dangerous|protected`)
	breaks := regexp.MustCompile(`(?i)command -v|\bwhich\b|install|not found|missing|required|invalid|except|catch|^cd `)
	for _, st := range steps {
		canBlock = canBlock || st.exit == "2"
	}
	for i, st := range steps {
		// What it printed last is its reason.
		from, toStderr := i, st.stderr
		for from > 0 && (steps[from-1].prints || steps[from-1].stderr) && steps[from-1].exit == "" {
			from, toStderr = from-1, toStderr || steps[from-1].stderr
		}
		var lead strings.Builder
		for _, before := range steps[max(0, from-1) : i+1] {
			lead.WriteString(before.text + "\n")
		}
		switch {
		case st.exit == "1" && blockable.Has(l.event) && !breaks.MatchString(lead.String()) && (!canBlock || refuses.MatchString(lead.String())):
			l.report(exitOne, s.at(st.line), st.text)
		case st.exit == "2" && steps[from].prints && !toStderr:
			l.report(reasonLost, s.at(steps[from].line), steps[from].text)
		}
	}
}
