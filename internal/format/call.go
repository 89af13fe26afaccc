package format

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
)

const (
	// mostFormatted is how many files the model, and how many its programs, may write in one call and have
	// formatted. More are a mass rewrite, which is left as it is.
	mostFormatted = 20
	// mostReports is how many diffs or errors the model is shown for one call.
	mostReports = 4
	// callTime is for all files of one call.
	callTime = time.Minute
)

// A Call formats the files that one tool call wrote, and reports on it. Every field is required.
type Call struct {
	Formatter
	// Session remembers what is said only once.
	Session state.Dir
	// IsSecret reports whether a file is secret, so that an error must not quote it.
	IsSecret func(file string) bool
	// Tell gives the model a sentence, and the first lines of a program's output.
	Tell func(lead, output string, lines int)
	// Warn gives the user notices.
	Warn func(notices ...string)
}

// Run returns the files that it changed. It calls the edits' Before functions one at a time.
func (c Call) Run(ctx context.Context, edits []Edit) (rewritten []string) {
	ctx, cancel := context.WithTimeout(ctx, callTime)
	defer cancel()
	var authored, generated []Edit
	for _, edit := range readingInTurn(edits) {
		if edit.ByProgram {
			generated = append(generated, edit)
		} else {
			authored = append(authored, edit)
		}
	}
	generated = slices.DeleteFunc(c.unlessMassRewrite(generated), func(e Edit) bool { return c.IsSecret(e.File) })
	edits = slices.Concat(c.unlessMassRewrite(authored), generated)
	results := c.Files(ctx, edits, nil)
	for i, result := range results {
		if result.Rewritten {
			rewritten = append(rewritten, edits[i].File)
		}
		if edits[i].ByProgram { // the model has not seen the text, so a diff would tell it nothing
			results[i].Diff = ""
		}
	}
	c.report(results)
	return rewritten
}

// readingInTurn returns the edits with Before functions that share one lock.
func readingInTurn(edits []Edit) (locked []Edit) {
	var reading sync.Mutex
	for _, edit := range edits {
		if before := edit.Before; before != nil {
			edit.Before = func() (string, error) {
				reading.Lock()
				defer reading.Unlock()
				return before()
			}
		}
		locked = append(locked, edit)
	}
	return locked
}

// unlessMassRewrite returns the edits that may have a formatter, or none if they are too many.
func (c Call) unlessMassRewrite(edits []Edit) (wanted []Edit) {
	if len(edits) <= mostFormatted {
		return edits
	}
	const mostLookedAt = 50 * mostFormatted // finding a file's formatter takes dozens of system calls
	if len(edits) > mostLookedAt {
		return nil
	}
	for _, edit := range edits {
		if c.Wants(edit.File) {
			wanted = append(wanted, edit)
		}
		if len(wanted) > mostFormatted {
			c.tellOnce("mass rewrite", fmt.Sprintf("a call that writes over %d files is not formatted. "+
				"`grapnel format --changed` formats the lines that differ from HEAD.", mostFormatted))
			return nil
		}
	}
	return wanted
}

func (c Call) tellOnce(subject, sentence string) {
	isNews := c.Session.First(subject)
	if isNews {
		c.Tell(sentence, "", 0)
	}
}

// report shows the model what failed and what changed, and only names the files past the first few.
func (c Call) report(results []Result) {
	const errorLines, diffLines = 15, 40
	shown := 0
	var failed, formatted []string
	for _, r := range results {
		switch {
		case r.Outcome == Missing:
			c.tellOnce("missing "+r.Formatter.Name, fmt.Sprintf("%s is not formatted: %s is %s, but is not installed.",
				r.File, r.Formatter.Name, r.Formatter.Why))
		case r.Outcome != Failed:
		case shown >= mostReports:
			failed = append(failed, r.File)
		default:
			if lead := c.announceFailure(r); lead != "" {
				c.Tell(lead, r.Detail, errorLines)
				shown++
			}
		}
	}
	for _, r := range results {
		switch {
		case r.Outcome != Formatted:
		case shown >= mostReports, r.Diff == "":
			formatted = append(formatted, r.File)
		default:
			c.Tell(fmt.Sprintf("%s reformatted %s:", r.Formatter.Name, r.File), r.Diff, diffLines)
			shown++
		}
	}
	if failed != nil {
		c.Tell("nor could these be formatted: "+text.List(failed, mostFormatted)+".", "", 0)
	}
	if formatted != nil {
		c.Tell("reformatted "+text.List(formatted, mostFormatted)+".", "", 0)
	}
}

// announceFailure returns the sentence that leads a formatter's error, and warns the user of a formatter that
// misbehaves. What the edit did not cause is said once a session, and after that the sentence is "".
func (c Call) announceFailure(r Result) string {
	lead := fmt.Sprintf("%s could not format %s", r.Formatter.Name, r.File)
	if r.FormatterFault {
		if isNews := c.Session.First("misbehaved " + r.Formatter.Name); !isNews {
			return ""
		}
		c.Warn(fmt.Sprintf("%s, which is %s, is not working as a formatter. `grapnel format --check %s` says why.",
			r.Formatter.Name, r.Formatter.Why, text.Quote(r.File)))
	}
	if r.FailedBefore {
		if isNews := c.Session.First("broken " + r.File); !isNews {
			return ""
		}
		lead += ", and failed before this edit too"
	}
	return lead + ":"
}
