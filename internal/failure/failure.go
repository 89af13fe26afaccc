// Package failure says why a shell command failed, and what then fixed it. The
// hook and the review of transcripts share it, so both see the same mistakes.
// It reads only the text of commands and their output, and runs nothing.
//
// [Of] judges one command, and a [Tracker] follows the commands of a session.
package failure

import (
	"slices"
	"strings"
	"unicode"

	"grapnel/internal/text"
)

// Cause is what a failure is put down to.
type Cause string

// The causes.
const (
	Misuse Cause = "misuse" // the command's own words: an unknown program, flag or target
	Setup  Cause = "setup"  // something that it needs is missing, or is elsewhere
	Source Cause = "source" // a compiler or linter blamed a place in a file
	Merits Cause = "merits" // a test failed or a merge had conflicts, which is no mistake
	Other  Cause = "other"
)

// OfCommand reports whether the command was at fault, and not the work that it checked.
func (c Cause) OfCommand() bool { return c != Source && c != Merits }

// isPlain reports whether the error says plainly what is wrong with the command.
func (c Cause) isPlain() bool { return c == Misuse || c == Setup }

// Run is a command line that has ended.
type Run struct {
	Command string
	Output  string
	Failed  bool // by its exit status
}

// Failure is a run that went wrong.
type Failure struct {
	Command string `json:"command"` // the line, or the guilty part of a long one
	Error   string `json:"error"`   // the line of the output that says why
	Cause   Cause  `json:"cause"`
	// Signature is the program and the error without its particulars. It is the same when the failure comes again.
	Signature string `json:"signature"`
	Rule      string `json:"rule,omitempty"`   // of the linter, if it names one
	Hidden    bool   `json:"hidden,omitempty"` // the line's exit status was 0, as after "| tail"
}

// Of returns the failure of a run, or nil. A search without a match and an interruption are none.
// All its text has passed through redact, which is called only if there is a failure.
func Of(run Run, redact func(string) string) *Failure {
	if diagnose(run) == nil {
		return nil
	}
	// A secret that is cut or split into words first can no longer be recognised.
	return diagnose(Run{redact(run.Command), redact(run.Output), run.Failed})
}

func diagnose(run Run) *Failure {
	if !run.Failed && !mayHide(run) {
		return nil
	}
	l := parse(run.Command)
	if len(l.commands) == 0 {
		return nil
	}
	find := l.hiddenError
	if run.Failed {
		find = l.openError
	}
	lines := ends(run.Output)
	message, r := find(lines)
	if message == "" {
		return nil
	}
	culprit := l.culprit(message)
	f := &Failure{Command: l.show(culprit), Error: message, Cause: causeOf(r), Hidden: !run.Failed}
	globMissed := strings.Contains(message, "no matches found") && culprit.program == "ls"
	if globMissed || culprit.looks() && culprit.program != "cd" && isAboutAbsence(message) {
		return nil // looking for a file is how one learns that it is not there
	}
	if f.Cause == Other && slices.ContainsFunc(lines, isPass) { // tests ran, and they print errors of their own
		if !run.Failed {
			return nil
		}
		f.Cause = Merits
	}
	f.sign(culprit)
	return f
}

// mayHide is the quick test that spares most successful runs from being parsed.
func mayHide(run Run) bool { return run.Output != "" && strings.ContainsAny(run.Command, "|;\n") }

func causeOf(r rank) Cause {
	switch r {
	case rankMisuse, rankUsage:
		return Misuse
	case rankSetup:
		return Setup
	case rankDiagnostic:
		return Source
	case rankMerits:
		return Merits
	}
	return Other
}

func isAboutAbsence(message string) bool {
	const absent text.Phrases = `no such file|does not exist|unknown revision|bad revision|invalid object|
no matches found: /|[setup failed]`
	return absent.In(strings.ToLower(message))
}

// openError explains a run whose exit status said that it failed.
func (l *line) openError(lines []string) (string, rank) {
	status := "it failed without a word"
	if len(lines) > 0 && strings.HasPrefix(lines[0], "Exit code ") {
		status, lines = lines[0], lines[1:]
	}
	interrupted := slices.ContainsFunc(lines, func(s string) bool { return strings.HasPrefix(s, Interruption) })
	if interrupted || status == "Exit code 130" {
		return "", rankNone
	}
	// A command that only looks says "no" by its status, and its output is what it was asked to show.
	saysNo := status == "Exit code 1"
	answers := l.onlyLooks() || saysNo && l.commands[len(l.commands)-1].looks()
	message, r := explain(lines, func(lower string, r rank) bool {
		misused := r == rankUsage && !saysNo
		earlierFailed := r >= rankSetup && !l.onlyLooks()
		return !answers || misused || earlierFailed || l.reports(lower, r)
	})
	switch {
	case message != "" || answers:
		return message, r
	case len(lines) > 0:
		return lines[len(lines)-1], rankNone
	}
	return status, rankNone
}

// Interruption starts the client's marker for a call that the user stopped, in every language.
const Interruption = "[Request interrupted by user"

// hiddenError explains a run that ended with status 0, if it failed all the same.
func (l *line) hiddenError(lines []string) (string, rank) {
	if !l.masks {
		return "", rankNone
	}
	if l.showsText() && len(lines) > 20 { // a program that was misused stops at once
		lines = lines[:2]
	}
	return explain(lines, l.reports)
}

func (l *line) onlyLooks() bool {
	return !slices.ContainsFunc(l.commands, func(c command) bool { return !c.looks() })
}

// showsText reports whether the line may print a file or a log, and with it errors that are not its own.
func (l *line) showsText() bool {
	const quiet text.Words = "cd echo export source . set sleep pwd true"
	return slices.ContainsFunc(l.commands, func(c command) bool { return !c.filter && c.looks() && !quiet.Has(c.program) })
}

// reports tells a line in which a command reports its own failure from one that only mentions an error.
func (l *line) reports(lower string, r rank) bool {
	const openings text.Phrases = `error:|error |error[|fatal:|unknown |npm err|err_|make: ***|e: |! [rejected]|
failed to `
	byName := withoutShell(lower) != lower || slices.ContainsFunc(l.commands, func(c command) bool {
		name, _, _ := strings.Cut(strings.ReplaceAll(lower, " error ", ":"), ":")
		return name == c.program || strings.HasSuffix(name, "/"+c.program)
	})
	switch {
	case r == rankTrailer || r == rankUsage:
		return false
	case byName:
		return true
	case l.showsText():
		return r == rankMisuse && openings.Start(lower)
	case r == rankDiagnostic: // a test's log has lines, but no columns
		place, _, _ := strings.Cut(lower, " ")
		return strings.Count(place, ":") > 2 || strings.Contains(lower, " error")
	}
	return r == rankMerits || openings.Start(lower) || isException(lower)
}

// sign sets the signature.
func (f *Failure) sign(culprit *command) {
	program, message := culprit.program, withoutShell(strings.ToLower(text.Clip(f.Error, widest)))
	if f.Cause == Source {
		f.Rule = ruleOf(diagnosticOf(f.Error))
		message = diagnosticOf(message)
	}
	if !f.Cause.isPlain() { // an error this vague may come of any verb
		program = strings.TrimSpace(program + " " + generalize(culprit.verb(), false))
	}
	if f.Rule != "" {
		f.Signature = culprit.program + ": " + f.Rule
		return
	}
	f.Signature = text.Clip(program+": "+generalize(message, f.Cause != Source), maxSignature)
}

const maxSignature = 160

// Signature returns what stays the same when a tool other than the shell fails again with an error.
func Signature(tool, message string) string {
	return text.Clip(tool+": "+generalize(strings.ToLower(message), true), maxSignature)
}

// generalize drops what differs between two occurrences of an error: numbers, ids, folders, and perhaps file names.
func generalize(message string, keepNames bool) string {
	var words []string
	for _, word := range strings.FieldsFunc(message, isSeparator) {
		folder := strings.LastIndexAny(strings.TrimRight(word, `/\`), `/\`)
		word = strings.TrimRight(word[folder+1:], "./")
		isStatus := len(words) > 0 && text.Words("http code").Has(words[len(words)-1])
		switch {
		case !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
			continue
		case folder >= 0 && !keepNames, isSerial(word) && !isStatus:
			word = "_"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// isSerial recognises a number, a time or an id, but not a name with a digit such as python3.
func isSerial(word string) bool {
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits > 2 || digits > 0 && unicode.IsDigit(rune(word[0]))
}

// ruleOf returns the name of the rule in a linter's message, in the places where linters put it.
func ruleOf(message string) string {
	words := strings.Fields(message)
	if len(words) < 2 {
		return ""
	}
	first, last := words[0], words[len(words)-1]
	name := strings.Trim(last, "()[]")
	isName := func(s string) bool { return len(s) > 3 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz-/@_") == "" }
	number := strings.TrimLeft(first, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	isCode := number != first && len(number) > 2 && strings.Trim(number, "0123456789") == ""
	switch {
	case len(name) == len(last)-2 && isName(name) && name != "typecheck": // "… (errcheck)", "… [arg-type]"
		return name
	case isName(last) && strings.ContainsAny(last, "-/"): // "… no-unused-vars"
		return last
	case text.Phrases("lint/|assist/").Start(first), isCode:
		return first // "lint/style/useConst …", "F401 …"
	}
	return ""
}
