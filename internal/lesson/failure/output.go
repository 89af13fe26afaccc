package failure

import (
	"strings"
	"unicode"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/program"
)

// Phrases, in lower case, by what they say of a failure. Those of particular programs are in package program.
const (
	// The command's own words are wrong here.
	misusePhrases = program.MisuseMessages + `
command not found|is not recognized as|unknown flag|unknown option|unknown command|
unknown shorthand|unknown switch|unknown argument|unknown subcommand|unknown json field|unrecognized option|
unrecognized argument|unrecognized subcommand|unrecognized command|unrecognised|illegal option|invalid option|
invalid choice|invalid command|unexpected argument|no such option|no such command|no such subcommand|bad option|
flag provided but not|unsupported option|missing script|script not found|no rule to make target|no task |
does not contain recipe|don't know how to build|no matches found|bad substitution|parse error near|
syntax error near|unexpected eof while|extra characters at the end|
requires an argument|accepts at most|missing required|the following arguments are required`

	// Something that the command needs is not set up, or is elsewhere.
	setupPhrases = program.SetupMessages + `
no module named|cannot find module|cannot find package|cannot load such file|externally-managed|not trusted|
address already in use|eaddrinuse|cannot connect to the|cannot find main module|is not set|must be set|
no configuration file|no required module|not a tty|no_tty|unsupported version|unsupported engine`

	// These mean as much only where no line blames a test or the source.
	weakPhrases text.Phrases = `no such file|not found|does not exist|permission denied|not permitted|access denied|
connection refused|timed out|unauthorized|forbidden|[rejected]|(http 4|
could not|cannot |can't |unable to|invalid|failed to|
not allowed|not supported|unsupported|refus|must |required|instead|deprecated`

	errorWords text.Words = "error errors err fatal failed failure exception panic abort aborted"

	// A runner's own last words, which say only that something failed.
	trailerPhrases = program.Trailers + `
task failed|exited with|exited (|exit code|exit status|] error |command failed|script failed|a complete log|
for more information|build failed|could not compile|aborting due to|most recent call last|
failed on line|found 1 error|errors found|errors were emitted`

	// Failing tests and merge conflicts, as at the start of a line and anywhere in one.
	routinePrefixes text.Phrases = `--- fail|failed |fail |(fail)|not ok |✗ |✕ |● |failures:|failure:|assertionerror|
e   assert|conflict (`
	routinePhrases text.Phrases = `assertionerror|assertion failed|assertionfailed|test result: failed|
there were failing tests|there are test failures|tests failed|... failed|... fail|expect(received)|[fail]`
)

// A rank orders the lines of an output by how well they explain a failure.
type rank int

const (
	rankNone rank = iota
	rankTrailer
	rankUsage
	rankWeak
	rankError
	rankDiagnostic
	rankSetup
	rankMisuse
	rankRoutine
)

// How many lines are read at each end of an output, and how much of each.
const (
	linesRead = 200
	widest    = 400
)

// ends returns the first and last lines of an output, trimmed, without the empty ones.
func ends(output string) (lines []string) {
	const bytesRead = 32 << 10
	if len(output) > 2*bytesRead {
		output = output[:bytesRead] + "\n" + output[len(output)-bytesRead:]
	}
	for line := range strings.Lines(text.Printable(output)) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) > 2*linesRead {
		lines = append(lines[:linesRead], lines[len(lines)-linesRead:]...)
	}
	return lines
}

// folded returns as much of a line as is read, in lower case.
func folded(line string) string { return strings.ToLower(line[:min(len(line), widest)]) }

// explain returns the line that best explains a failure. Only lines that pass admit count.
func explain(lines []string, admit func(lower string, r rank) bool) (best string, top rank) {
	for i, line := range lines {
		line = withoutTask(line)
		if strings.HasSuffix(line, ":") && i+1 < len(lines) && !strings.ContainsAny(lines[i+1], " \t") {
			line += " " + lines[i+1] // what it is about
		}
		lower := folded(line)
		r := rankOf(lower)
		// A traceback ends with its cause, and other output starts with it.
		better := r > top || r == top && isException(line)
		if better && r > rankNone && admit(lower, r) {
			best, top = line, r
		}
	}
	return best, top
}

func isAboutAbsence(message string) bool {
	const absent text.Phrases = `no such file|does not exist|unknown revision|bad revision|invalid object|
did not match any file|[setup failed]`
	return absent.In(strings.ToLower(message))
}

// rankOf ranks a line, which is given in lower case.
func rankOf(lower string) rank {
	words := strings.FieldsFunc(lower, func(r rune) bool { return isSeparator(r) || r == '!' })
	early := words[:min(4, len(words))]
	startsWithCode := strings.HasPrefix(lower, "err_") || len(words) > 0 && strings.HasSuffix(words[0], "error")
	saysError := errorWords.HasAny(early) || startsWithCode
	switch {
	case text.Words("warning warn hint note info debug").HasAny(early) && !saysError:
		return rankNone
	case isRoutine(lower, words):
		return rankRoutine
	case misusePhrases.In(lower) || strings.HasSuffix(lower, ": not found") && withoutShell(lower) != lower,
		strings.Contains(lower, `command "`) && strings.HasSuffix(lower, " not found"):
		return rankMisuse
	case setupPhrases.In(lower) && !program.ErrorCodes.Start(lower):
		return rankSetup
	case diagnosticOf(lower) != "":
		return rankDiagnostic
	case trailerPhrases.In(lower) || len(words) < 2 && saysError:
		return rankTrailer
	case saysError || isException(lower):
		return rankError
	case weakPhrases.In(lower):
		return rankWeak
	case strings.HasPrefix(lower, "usage:"):
		return rankUsage
	}
	return rankNone
}

// isRoutine reports whether a line tells of a failing test or a merge conflict.
func isRoutine(lower string, words []string) bool {
	if strings.HasPrefix(lower, "failed to") || strings.HasSuffix(lower, " failed]") { // the tests never ran
		return false
	}
	if routinePrefixes.Start(strings.Replace(lower, "\t", " ", 1)) || routinePhrases.In(lower) {
		return !strings.Contains(lower, "0 tests failed")
	}
	return isTally(lower, words)
}

// isTally reports whether a line counts failed tests, as "2 failed, 10 passed" does.
func isTally(lower string, words []string) bool {
	for i := 1; i < len(words); i++ {
		count := strings.Trim(words[i-1], "0123456789") == "" && words[i-1] != "0" && len(words[i-1]) < 5
		tally := i == 1 || text.Phrases("pass|example").In(lower) || lower[0] == '='
		if count && tally && text.Words("failed failing fail failure failures").Has(words[i]) {
			return true
		}
	}
	return false
}

// isPass reports whether a line tells of tests that passed.
func isPass(line string) bool {
	const marks text.Phrases = "--- PASS|(pass)|PASS |ok  \t|test result: ok|✓ "
	words := strings.FieldsFunc(line[:min(len(line), widest)], isSeparator)
	for i := 1; i < len(words); i++ { // as in "Tests  120 passed"
		if strings.Trim(words[i-1], "0123456789") == "" && text.Words("pass passed passing examples").Has(words[i]) {
			return true
		}
	}
	return marks.Start(line)
}

// isException reports whether a line starts with the name of one, as in "KeyError: 'x'".
func isException(line string) bool {
	name, _, found := strings.Cut(folded(line), ": ")
	named := strings.HasSuffix(name, "error") || strings.HasSuffix(name, "exception")
	oneWord := len(name) > len("error") && !strings.Contains(name, " ")
	return found && named && oneWord
}

// diagnosticOf returns the message of a line that blames a place in a source file, or else "".
func diagnosticOf(line string) string {
	words := strings.Fields(line)
	if len(words) > 1 && strings.HasPrefix(words[0], "error[") { // the place follows on the next line
		return line
	}
	if len(words) > 2 && words[1] == "error" && strings.Trim(words[0], "0123456789") == ":" { // it came before
		return strings.Join(words[1:], " ")
	}
	for i, word := range words[:min(2, len(words))] {
		message := strings.Join(words[i+1:], " ")
		inTraceback := strings.HasPrefix(message, "in ")
		if isPlace(word) && message != "" && !inTraceback {
			return message
		}
	}
	return ""
}

// isPlace recognises "file.ext:12", "file.ext:12:3:" and "file.ext(12,3):".
func isPlace(word string) bool {
	file := strings.TrimRight(word, "0123456789:,()[]")
	position := word[len(file):]
	dot := strings.LastIndexByte(file, '.')
	if dot < 1 || strings.IndexAny(position, ":(") != 0 || strings.Contains(file, "://") {
		return false
	}
	extension := file[dot+1:]
	isSource := len(extension) <= len("svelte") && !text.Words("sh bash zsh com org io net").Has(extension)
	return isSource && strings.ContainsFunc(position, unicode.IsDigit)
}

// withoutTask drops the label that a task runner puts before each line, as in "[lint] ".
func withoutTask(line string) string {
	label, rest, found := strings.Cut(line, "] ")
	isLabel := found && strings.HasPrefix(label, "[") && !strings.Contains(label, " ")
	if isLabel && label == strings.ToLower(label) {
		return strings.TrimSpace(rest)
	}
	return line
}

// withoutShell drops the shell's own name and line number from the start of its message.
func withoutShell(lower string) string {
	name, rest, _ := strings.Cut(lower, ":")
	name = name[strings.LastIndexByte(name, '/')+1:]
	name = strings.TrimPrefix(name, "-") // as a login shell calls itself
	if !program.IsAnyShell(name) && name != "(eval)" {
		return lower
	}
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, " eval:"), " -c:")
	return strings.TrimLeft(strings.TrimPrefix(rest, " line"), " 0123456789:")
}
