package hooklint

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/program"
)

// A start is the way in which a handler starts a script.
type start struct {
	file     string
	direct   bool   // without naming an interpreter
	shell    string // the interpreter, if that is a shell
	relative bool   // by a path that depends on the current folder
	optional bool   // only if it is there
}

// script lints how a script is started, and then its code.
func (l *linter) script(at spot, s start) {
	if rest, ok := fspath.Rel(currentFolder, s.file); ok {
		s.file = fspath.Abs(l.ws.Project, rest)
	}
	s.file = strings.ReplaceAll(s.file, space, " ")
	shown := l.ws.Show(s.file)
	info, err := os.Stat(s.file)
	if err != nil {
		if !s.optional {
			l.report(missingScript, at, shown)
		}
		return
	}
	if s.relative && !startEvents.Has(l.event) {
		l.report(relativeScript, at, shown)
	}
	needsMode := s.direct && !l.windows
	if needsMode && info.Mode()&0o111 == 0 {
		l.report(notExecutable, at, shown)
	}
	data, err := fspath.Read(s.file, 1<<20)
	if err != nil || !utf8.Valid(data) { // a compiled program
		return
	}
	code := source{spot: spot{file: s.file}, code: text.Normalize(data)}
	code.shell = cmp.Or(s.shell, shellOf(s.file, code.code))
	if !l.windows {
		l.firstLine(code, string(data), s.direct)
	}
	l.source(code)
}

// shellOf returns the shell that runs a script which is started directly, or "" if it is in another language.
func shellOf(file, code string) string {
	if match := regexp.MustCompile(`^#!.*\b(sh|bash|zsh|dash)\b`).FindStringSubmatch(code); match != nil {
		return match[1]
	}
	if !strings.HasPrefix(code, "#!") && program.IsShell(strings.TrimPrefix(path.Ext(file), ".")) {
		return "sh"
	}
	return ""
}

// firstLine looks at the bytes that the system reads to start a script.
func (l *linter) firstLine(s source, raw string, direct bool) {
	line, _, _ := strings.Cut(raw, "\n")
	hasShebang := strings.HasPrefix(line, "#!")
	needsShebang := direct && s.shell == ""
	switch {
	case strings.HasSuffix(line, "\r") && (direct || s.shell != ""):
		l.report(carriageReturns, s.at(1), line)
	case needsShebang && !hasShebang && scriptTypes.Has(path.Ext(s.file)):
		l.report(noShebang, s.at(1), cmp.Or(line, l.ws.Show(s.file)))
	}
}
