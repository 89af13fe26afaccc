package check

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/program"
)

// How many lines of a failed check are kept.
const (
	tailLines  = 30
	firstLines = 12 // from the first sign of failure, if that comes before the tail
)

// UsefulEnd shortens what a failed check printed. It keeps the end and the first
// failure, and drops the lines about tests that passed if room is short.
func UsefulEnd(output string) string {
	lines := screenLines(output)
	if len(lines) > tailLines {
		lines = slices.DeleteFunc(lines, reportsSuccess)
	}
	first := slices.IndexFunc(lines, reportsFailure)
	if first < 0 || first >= len(lines)-tailLines {
		return text.Tail(strings.Join(lines, "\n"), tailLines)
	}
	rest := first + firstLines
	failure := text.Tail(strings.Join(lines[:rest], "\n"), firstLines)
	return failure + "\n" + text.Tail(strings.Join(lines[rest:], "\n"), tailLines)
}

// screenLines returns the lines that are not blank, as a terminal would leave them.
func screenLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, " \t\r\n")
		line = text.Printable(line[strings.LastIndexByte(line, '\r')+1:]) // a progress bar redraws its line
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// reportsSuccess knows go test, TAP, Jest, Vitest, Mocha, pytest, unittest and cargo.
func reportsSuccess(line string) bool {
	const prefixes text.Phrases = "ok |PASS |--- PASS|=== RUN|=== PAUSE|=== CONT|✓|✔|Compiling "
	const marks text.Phrases = "[no test files]| ... ok| PASSED "
	line = strings.TrimSpace(line)
	return prefixes.Start(line) || marks.In(line)
}

func reportsFailure(line string) bool {
	const marks text.Phrases = "FAIL|panic:|panicked at|error:|error[|Error:|error TS|Traceback|not ok |" +
		"ERROR|Failure:|✕|✗|✖|×|●"
	return marks.In(line)
}

// failuresOf counts the lines of a failed check that say what failed, so that two runs can be compared.
// These are the lines that report a failure or point into a file, or else all. They are kept as hashes.
func failuresOf(r Result) map[string]int {
	const position pattern = `\w:\d+|\(\d+,\d+\)`
	// What differs from run to run, or with an edit further up: positions, durations, counts, addresses and temp files.
	noise := compiled(`\d*:\d+|\(\d+,\d+\)|line \d+|0x[0-9a-f]+|\S*(?i:/tmp/|/T/|\\Temp\\)\S*|` +
		`[\d.]+ ?(?:[mµn]?s|sec\w*|fail\w*|pass\w*|error\w*|warning\w*|problem\w*|test\w*|skipped|total)\b|` +
		`^\s*(?:not ok )?\d+[) ]|\s+`)
	all := slices.DeleteFunc(screenLines(r.Output), reportsSuccess)
	lines := slices.DeleteFunc(slices.Clone(all), func(line string) bool {
		isRunners := program.RunnerPrefixes.Start(line) // it says only that its command failed
		return isRunners || !reportsFailure(line) && !position.matches(line)
	})
	if len(lines) == 0 {
		lines = all
	}
	failures := map[string]int{digest(r.Err.Error()): 1}
	for _, line := range lines {
		failures[digest(noise.ReplaceAllString(line, ""))]++
	}
	return failures
}

func digest(line string) string {
	sum := sha256.Sum256([]byte(line))
	return hex.EncodeToString(sum[:8])
}
