package review

import (
	"strings"

	"grapnel/internal/agent/call"
	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/text"
	"grapnel/internal/lesson/failure"
)

// ended takes the result of a call that the user let run.
func (f *finder) ended(step transcript.Step) {
	c, r := *step.Call, step.Result.Result
	if c.IsShell() && (step.Result.Blocked || step.Result.Invalid) { // it never ran, so its output is not a command's
		c.Kind = call.Other
	}
	failed := failure.Of(c, r, f.secrets.Redact)
	f.settle(f.tracker.Take(c, r, failed, f.secrets.Redact))
	if failed == nil {
		return
	}
	if earlier := f.open[failed.Signature]; earlier != nil { // this attempt takes its place
		f.found(*earlier)
	}
	e := f.evidence(Failed, step, step.Call)
	e.key, e.Detail, e.minSessions = failed.Family, errorLine(failed), minSessions(failed)
	if failed.Program != "" {
		e.Subject = failed.Command
	}
	if failed.Cause.IsPlain() {
		e.weight++
	}
	if failed.Cause == failure.Routine { // nothing is its fix
		e.weight--
		f.found(*e)
	} else {
		f.open[failed.Signature] = e
	}
}

func (f *finder) settle(outcomes []failure.Outcome) {
	for _, o := range outcomes {
		e := f.open[o.Signature]
		delete(f.open, o.Signature)
		e.Worked, e.Edited, e.change = o.Worked, f.secrets.Excerpt(o.Edited, 160), o.Change
		if o.Worked != "" {
			e.Kind, e.minSessions = Retried, min(e.minSessions, 2)
			e.weight++
		}
		if isSlip := strings.HasPrefix(o.Worked, "cd "); o.Change != "" && !isSlip {
			e.minSessions = 1
		}
		f.found(*e)
	}
}

// errorLine shortens an error, but keeps the name of its rule, which may come last.
func errorLine(f *failure.Failure) string {
	line := text.Line(f.Error, 200)
	if !strings.Contains(line, f.Rule) {
		return line + " (" + f.Rule + ")"
	}
	return line
}

// minSessions returns in how many sessions a failure without a fix must come to be worth a look.
func minSessions(f *failure.Failure) int {
	// The rules that say only that the work was not finished.
	const unfinished text.Phrases = "unused|fmt|format|import|dupl|ineffassign|f401|f841"
	isConvention := f.Rule != "" && !strings.HasPrefix(f.Rule, "TS") && !unfinished.In(strings.ToLower(f.Rule))
	switch {
	case f.Cause == failure.Misuse, isConvention:
		return 1
	case f.Cause == failure.Setup:
		return 2
	}
	return 3
}
