package failure

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/program"
)

// ofLine returns the failure of a command line, or nil. One that ended with status 0 may have failed before a pipe.
func ofLine(source, output string, failed bool) *Failure {
	if !failed && (output == "" || !strings.ContainsAny(source, "|;\n")) {
		return nil
	}
	l := parse(source)
	if len(l.commands) == 0 || !failed && !l.masks {
		return nil
	}
	find, lines := l.hiddenError, ends(output)
	if failed {
		find = l.reportedError
	}
	message, r := find(lines)
	if message == "" {
		return nil
	}
	if lower := strings.ToLower(message); r == rankRoutine && isTally(lower, strings.FieldsFunc(lower, isSeparator)) {
		cause, _ := explain(lines, func(_ string, r rank) bool { return r >= rankError && r < rankRoutine })
		message = cmp.Or(cause, message) // a count says nothing of why
	}
	suspects := l.suspects(message)
	culprit := suspects[len(suspects)-1] // the earlier ones may have passed
	f := &Failure{
		Command: l.show(suspects, message), Program: culprit.program,
		Error: text.Clip(message, widest), Cause: causeOf(r), Vague: r == rankTrailer || r == rankNone && len(lines) < 2,
	}
	// Tests print errors of their own, also when they pass.
	testsRan := slices.ContainsFunc(lines, isPass) || r == rankTrailer && culprit.tests()
	switch {
	case testsRan && !failed && r < rankRoutine && withoutShell(message) == message:
		return nil
	case testsRan && f.Cause == Other, culprit.onlyFoundNothing(message):
		f.Cause = Routine
	case f.Cause == Source:
		f.Rule = ruleOf(diagnosticOf(message))
	case f.Cause.IsPlain():
		f.Reason = reasonIn(message, misusePhrases+"|"+setupPhrases+"|: not found")
	}
	f.blameHook(suspects, lines)
	f.sign(culprit, lines)
	return f
}

// blameHook notes a commit or push that a git hook refused for a linter's rule.
func (f *Failure) blameHook(suspects []*command, lines []string) {
	hook := slices.IndexFunc(suspects, (*command).runsHooks)
	if hook < 0 || f.Cause != Source && f.Cause != Other {
		return
	}
	mayBeLinter := func(c *command) bool { return c.program != suspects[hook].program }
	if slices.ContainsFunc(suspects[:hook], mayBeLinter) {
		return
	}
	// A linter of commit messages names no file.
	if i := slices.IndexFunc(lines, func(s string) bool { return markedRule(s) != "" }); f.Rule == "" && i >= 0 {
		f.Error, f.Rule, f.Cause, f.Vague = text.Clip(lines[i], widest), markedRule(lines[i]), Source, false
	}
	if f.Rule != "" {
		f.Hooked, f.Command = true, suspects[hook].show("")
	}
}

// onlyFoundNothing reports whether the command looked for a file, which is how one learns that it is not there.
func (c *command) onlyFoundNothing(message string) bool {
	_, glob, unmatched := strings.Cut(message, "no matches found: ")
	unmatched = unmatched && !strings.ContainsAny(glob, "=?") // or it was never meant as a glob
	absent := unmatched || isAboutAbsence(message)
	return absent && c.onlyShows() && !c.setsUp()
}

func causeOf(r rank) Cause {
	switch r {
	case rankMisuse, rankUsage:
		return Misuse
	case rankSetup:
		return Setup
	case rankDiagnostic:
		return Source
	case rankRoutine:
		return Routine
	}
	return Other
}

// reportedError explains a line whose exit status said that it failed.
func (l *line) reportedError(lines []string) (string, rank) {
	status := "it failed without a word"
	if len(lines) > 0 && strings.HasPrefix(lines[0], "Exit code ") {
		status, lines = lines[0], lines[1:]
	}
	if status == "Exit code 130" || slices.ContainsFunc(lines, text.Phrases("[Request interrupted").Start) {
		return "", rankNone
	}
	// A command that only shows something says "no" by its status, and its output is what it was asked to show.
	saysNo, onlyShows := status == "Exit code 1", l.onlyShows()
	answers := onlyShows || saysNo && l.commands[len(l.commands)-1].onlyShows()
	message, r := explain(lines, func(lower string, r rank) bool {
		misused := r == rankUsage && !saysNo
		earlierFailed := r >= rankSetup && !onlyShows
		return !answers || misused || earlierFailed || l.reports(lower, r)
	})
	switch {
	case message != "" || answers:
		return message, r
	case len(lines) > 0:
		return lines[len(lines)-1], rankNone
	}
	return status, rankTrailer
}

// hiddenError explains a line that ended with status 0, if it failed all the same.
func (l *line) hiddenError(lines []string) (string, rank) {
	if len(lines) > 20 && l.showsText() { // a program that was misused stops at once
		rest := slices.DeleteFunc(slices.Clone(lines[2:]), func(s string) bool { return !l.isShellsComplaint(s) })
		lines = slices.Concat(lines[:2], rest)
	}
	return explain(likelyErrors(lines), l.reports)
}

// likelyErrors returns the lines that are worth a closer look. Most output has few, and it comes after every command.
func likelyErrors(lines []string) (found []string) {
	const signs, most = text.Phrases(": |err|fail|no |not |unknown|rejected|lint/|✗|✕|●"), 50
	for _, line := range lines {
		if signs.In(folded(line)) {
			found = append(found, line)
		}
	}
	if len(found) > 2*most {
		return append(found[:most], found[len(found)-most:]...)
	}
	return found
}

// isShellsComplaint reports whether a line is the shell's own message about one of the commands.
func (l *line) isShellsComplaint(s string) bool {
	message := withoutShell(s)
	return message != s && slices.ContainsFunc(l.commands, func(c *command) bool {
		return slices.Contains(strings.FieldsFunc(message, isSeparator), c.words[0])
	})
}

// reports tells a line in which a command reports its own failure from one that only mentions an error.
func (l *line) reports(lower string, r rank) bool {
	const (
		openings = program.ErrorOpenings + "|error:|error |error[|fatal:|unknown |err_|e: |failed to |the following "
		verdicts = program.TaskFailures + "|task failed|error command failed"
	)
	byName := withoutShell(lower) != lower || slices.ContainsFunc(l.commands, func(c *command) bool {
		name, _, _ := strings.Cut(strings.ReplaceAll(lower, " error ", ":"), ":")
		return name == c.program || strings.HasSuffix(name, "/"+c.program)
	})
	switch {
	case r == rankUsage:
		return false
	case r == rankTrailer:
		return !l.showsText() && verdicts.In(lower)
	case byName:
		return true
	case l.showsText():
		return r == rankMisuse && openings.Start(lower)
	case r == rankDiagnostic: // a test's log has lines, but no columns
		place, _, _ := strings.Cut(lower, " ")
		return strings.Count(place, ":") > 2 || strings.Contains(" "+lower, " error") || strings.Contains(lower, " lint/")
	}
	return r == rankRoutine || openings.Start(lower) || isException(strings.TrimPrefix(lower, "e   "))
}
