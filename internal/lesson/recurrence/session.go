package recurrence

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/state"
	"grapnel/internal/lesson/failure"
)

// Session feeds the log with the calls of one session, or of one of its subagents, and says what to tell the model.
// What it says is worded as history, and not as an order.
type Session struct {
	Log
	ID, Agent string    // Agent is "" but for a subagent
	State     state.Dir // the session's own
	Redact    func(string) string
}

// Opening returns a line on each failure that keeps coming, for a context that begins.
func (s Session) Opening(ctx context.Context) string {
	var lines []string
	for _, r := range s.Told() {
		lines = append(lines, fmt.Sprintf("Grapnel's record: in %d earlier sessions here, %s", r.Sessions, r.summary()))
	}
	if lines == nil {
		return ""
	}
	if isFirst := s.State.First("recurrences told"); isFirst {
		_ = s.update(ctx, func(records []Record) []Record { // at worst, a line is told once more
			for i, r := range records {
				if r.isTellable() {
					records[i].Quiet++
				}
			}
			return records
		})
	}
	return strings.Join(lines, "\n")
}

// trackerFile exists only while a failure awaits its fix, so that any other call costs one look.
func (s Session) trackerFile() string { return "failures-" + state.Key(s.Agent) + ".json" }

// Ended takes a call that has ended, with its failure or nil. It returns that failure's known fix, once in a context.
func (s Session) Ended(ctx context.Context, c call.Call, r call.Result, failed *failure.Failure) (string, error) {
	isMistake := failed != nil && failed.Cause != failure.Routine
	if !isMistake && s.State.Modified(s.trackerFile()).IsZero() {
		return "", nil
	}
	err := s.track(ctx, c, r, failed)
	if !isMistake || failed.Vague {
		return "", err
	}
	record, logErr := s.Failed(ctx, s.ID, failed)
	err = errors.Join(err, logErr)
	if !record.hasSureFix() {
		return "", err
	}
	if isFirst := s.State.First(s.Agent + " " + record.Signature + "/hint"); !isFirst {
		return "", err
	}
	return "Grapnel's record: this failure has come before here. Then, " + record.summary(), err
}

// track gives the call to the session's tracker, and records the fixes that it shows.
func (s Session) track(ctx context.Context, c call.Call, r call.Result, failed *failure.Failure) error {
	var settled []failure.Outcome
	err := state.Update(ctx, s.State, s.trackerFile(), func(tracker *failure.Tracker) bool {
		settled = tracker.Take(c, r, failed, s.Redact)
		if len(tracker.Open) == 0 {
			s.State.Remove(s.trackerFile())
		}
		return len(tracker.Open) > 0
	})
	for _, outcome := range settled {
		if outcome.Change != "" && !outcome.Vague {
			err = errors.Join(err, s.Fixed(ctx, s.ID, outcome))
		}
	}
	return err
}
