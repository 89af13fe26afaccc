package failure

import (
	"slices"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/text"
)

// A Tracker pairs the failures of one session with what fixed them. The zero
// value is ready for use, and it can be stored as JSON between calls.
type Tracker struct {
	Open []Open `json:"open"` // oldest first
}

// Open is a failure that awaits its fix.
type Open struct {
	Failure
	Line  string `json:"line"`               // the whole command line, or a tool's arguments
	Age   int    `json:"age"`                // in calls of the same sort
	Steps []step `json:"prepared,omitempty"` // what has run since
}

// Outcome is what became of a failure. With neither a fix nor an edit, it was let go.
type Outcome struct {
	Failure
	Fix
	Edited string // the file whose edit came first, after which no command gets the credit
}

// patience is how many calls after a failure may be its fix.
const patience = 6

// Take takes the next call that has ended, with its failure or nil, and returns the earlier failures that it settles.
func (t *Tracker) Take(c call.Call, r call.Result, failed *Failure, redact func(string) string) (settled []Outcome) {
	switch {
	case len(t.Open) == 0, c.Background, r.Interrupted, r.Failed && failed == nil:
	case c.IsShell():
		next := parse(redact(c.Command))
		settled = t.settle(func(o *Open) (Outcome, bool) {
			var fix Fix
			var done bool
			if o.Program != "" {
				fix, done = o.after(&next, failed)
			}
			o.Age++
			return Outcome{Failure: o.Failure, Fix: fix}, done || o.Age >= patience
		})
	case r.Failed:
	case editedFile(c) != "":
		settled = t.settle(func(o *Open) (Outcome, bool) { return Outcome{Failure: o.Failure, Edited: editedFile(c)}, true })
	default:
		settled = t.settle(func(o *Open) (Outcome, bool) {
			outcome, sameTool := Outcome{Failure: o.Failure}, o.Program == "" && o.Command == c.Tool
			if sameTool && c.Kind == call.External && subjectOf(c, redact) != o.Line {
				outcome.Worked = subjectOf(c, redact)
			}
			return outcome, sameTool
		})
	}
	if failed != nil && failed.Cause != Routine {
		// When a failure comes again, the latest attempt is the one that the fix will resemble.
		t.Open = slices.DeleteFunc(t.Open, func(o Open) bool { return o.Signature == failed.Signature })
		t.Open = append(t.Open[max(0, len(t.Open)-patience):], Open{Failure: *failed, Line: subjectOf(c, redact)})
	}
	return settled
}

func subjectOf(c call.Call, redact func(string) string) string {
	if c.IsShell() {
		return redact(c.Command)
	}
	return text.Line(redact(c.Subject()), 2*maxShown)
}

// editedFile returns the file that a call of a file tool changes, or "".
func editedFile(c call.Call) string {
	for _, file := range c.Files {
		if file.Op != call.Read && file.Op != call.Scan {
			return file.Path
		}
	}
	return ""
}

// Close lets the open failures go.
func (t *Tracker) Close() []Outcome {
	return t.settle(func(o *Open) (Outcome, bool) { return Outcome{Failure: o.Failure}, true })
}

func (t *Tracker) settle(judge func(*Open) (Outcome, bool)) (settled []Outcome) {
	var open []Open
	for _, o := range t.Open {
		if outcome, done := judge(&o); done {
			settled = append(settled, outcome)
		} else {
			open = append(open, o)
		}
	}
	t.Open = open
	return settled
}
