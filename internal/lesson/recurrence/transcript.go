package recurrence

import (
	"bytes"
	"context"
	"errors"

	"grapnel/internal/agent"
	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/state"
	"grapnel/internal/lesson/failure"
)

// ReadInvalidCalls records the calls that the agent itself found invalid since it was last called. No hook fires
// for those, so only the session's transcript has them.
func (s Session) ReadInvalidCalls(ctx context.Context, name string) error {
	const offsetFile, mostRead = "transcript-offset.json", 4 << 20
	offset, _ := state.Read[int64](s.State, offsetFile) // it has not been read yet
	size := agent.TranscriptSize(name)
	lines, end := agent.LinesAfter(name, min(max(offset, size-mostRead), size), nil)
	err := state.Write(s.State, offsetFile, end)
	added := bytes.Join(lines, nil)
	if !transcript.HasInvalidCall(added) {
		return err
	}
	return errors.Join(err, new(transcript.Reader).Read(bytes.NewReader(added), func(step transcript.Step) {
		// A resumed or forked session's transcript starts with the records of another.
		if step.Result == nil || !step.Result.Invalid || step.Call.IsShell() || step.Session != s.ID {
			return
		}
		if f := failure.Of(*step.Call, step.Result.Result, s.Redact); f != nil && f.Cause == failure.Misuse {
			_, _ = s.Failed(ctx, s.ID, f) // which costs a hint, and no more
		}
	}))
}
