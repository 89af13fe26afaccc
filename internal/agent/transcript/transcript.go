// Package transcript finds the transcripts of Claude Code, Codex, Gemini CLI and Copilot CLI, and streams
// what happened in them.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"hash/maphash"
	"io"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/text"
)

// These keep memory flat.
const (
	maxRecord = 8 << 20 // a longer one is skipped
	maxOpen   = 64      // calls that await their results, which follow closely unless they were lost
	maxSeen   = 500_000 // steps that are remembered, so that their copies can be skipped
)

// Step is a prompt of the user's, an interruption, a tool call, or a call's result.
type Step struct {
	Session  string    // "" if unknown
	Subagent string    // "" for the session's own
	Time     time.Time // zero if unknown
	Cwd      string    // "" if unknown

	Prompt string // with a rejected Result, what the user said instead
	// Queued marks a prompt at the time when it was typed. If it had to wait for the turn to end, it comes again.
	Queued      bool
	Interrupted bool       // the user stopped the turn
	Call        *call.Call // set with a Result too
	Result      *Result
}

// Result is how a call ended. Its Text is set for a failure or a shell command.
type Result struct {
	call.Result
	// A call that failed in one of these ways never ran.
	Rejected bool // by the user
	Blocked  bool // by a hook
	Invalid  bool // the agent refused its input
}

// A Reader streams transcripts, one at a time. What a forked or copied transcript repeats of an earlier one is
// skipped. The zero value is ready for use.
type Reader struct {
	Skipped int // records that were damaged or too long

	lines *bufio.Reader
	seed  maphash.Seed
	seen  map[uint64]bool

	// Of the transcript being read.
	header
	visit func(Step)
	open  []*call.Call
}

// Read calls visit for each step of a transcript.
func (r *Reader) Read(transcript io.Reader, visit func(Step)) error {
	if r.lines == nil {
		r.lines, r.seed, r.seen = bufio.NewReaderSize(nil, maxRecord), maphash.MakeSeed(), map[uint64]bool{}
	}
	r.lines.Reset(transcript)
	r.header, r.visit, r.open = header{}, visit, nil
	for {
		line, err := r.lines.ReadSlice('\n')
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = r.lines.ReadSlice('\n')
			line = []byte("too long")
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(text.BOM)))
		if len(line) > 0 {
			r.record(line)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *Reader) record(line []byte) {
	if r.decode == nil {
		r.header = headerOf(line)
	}
	r.decode(r, line)
}

// unmarshal reports whether a line is a record of the expected shape. One of another shape is of no interest.
func (r *Reader) unmarshal(line []byte, record any) bool {
	err := json.Unmarshal(line, record)
	if _, damaged := errors.AsType[*json.SyntaxError](err); damaged {
		r.Skipped++
	}
	return err == nil
}

// stepAt returns an empty step of a transcript that has a header.
func (r *Reader) stepAt(timestamp string) Step {
	return Step{Session: r.session, Cwd: r.cwd, Time: parseTime(timestamp)}
}

// interrupted emits that the user stopped the turn.
func (r *Reader) interrupted(step Step, id string) {
	step.Interrupted = true
	r.emit(step, id)
}

// said emits a prompt, if it is the user's.
func (r *Reader) said(step Step, id, prompt string) {
	step.Prompt = strings.TrimSpace(prompt)
	if isUsers(step.Prompt) && !r.isSubagent {
		r.emit(step, id+step.Prompt)
	}
}

// isUsers tells the user's words from the messages that an agent sends in their name.
func isUsers(prompt string) bool {
	const tags text.Phrases = `<command-|<local-command-|<task-notification|<system-reminder|<bash-|<ide_|<teammate-|
{"task_id"|<session_context|<hook_|Grapnel: `
	return prompt != "" && !tags.Start(prompt)
}

// newResult returns the result of a call of any agent but Claude Code.
func newResult(output string, failed, rejected bool) Result {
	blocked := failed && strings.Contains(output, "Grapnel: ") && strings.Contains(output, "Rule: ")
	return Result{Result: call.Result{Failed: failed, Text: output}, Rejected: rejected && !blocked, Blocked: blocked}
}

// emit passes a step on, unless one with the same id and time has been seen.
func (r *Reader) emit(step Step, id string) {
	if id != "" && !step.Time.IsZero() {
		key := maphash.String(r.seed, id) ^ uint64(step.Time.UnixNano())
		if r.seen[key] {
			return
		}
		if len(r.seen) < maxSeen {
			r.seen[key] = true
		}
	}
	r.visit(step)
}

// called emits a call, and keeps it for its result.
func (r *Reader) called(step Step, id string, c call.Call) {
	c.ID, step.Call = id, &c
	r.open = append(r.open[max(0, len(r.open)-maxOpen+1):], &c)
	r.emit(step, id)
}

// ended emits the result of a call, unless the call is unknown.
func (r *Reader) ended(step Step, id string, result Result) {
	i := slices.IndexFunc(r.open, func(c *call.Call) bool { return c.ID == id })
	if i < 0 {
		return
	}
	step.Call, step.Result = r.open[i], &result
	r.open = slices.Delete(r.open, i, i+1)
	r.emit(step, id+" result")
}

func parseTime(s string) time.Time {
	t, _ := time.Parse(time.RFC3339, s) // a record need not have one
	return t
}
