// Package history keeps the one record of what happened in a project: its sessions, their turns,
// and every call that may have changed something. A turn runs from one prompt of the user to the next.
//
// Hooks add to it through a [Recorder], and nothing is ever rewritten. The log, the report, the journal, undo's
// list and the queue of `grapnel allow` are views of it. Package undo keeps the edits of each change.
package history

import (
	"slices"
	"strconv"
	"time"
)

// Kind is what an entry is about.
type Kind string

// The kinds of entry that begin a call. Subject holds its command, or a tool's paths or arguments.
// Rule and Detail say why the guard stopped it.
const (
	Called  Kind = "called"  // the guard was silent
	Asked   Kind = "asked"   // it runs only if the user approves; a Returned entry then follows
	Queued  Kind = "queued"  // it does not run for now, since nobody can be asked
	Denied  Kind = "denied"  // it does not run
	Allowed Kind = "allowed" // the guard objected, but the user had let it through
)

// The other kinds of entry, each with what its Subject and Detail hold.
const (
	Prompted     Kind = "prompted"      // the prompt that begins a turn
	Returned     Kind = "returned"      // nothing: Outcome says how the call ended
	Changed      Kind = "changed"       // the call: Change says what it changed
	Masked       Kind = "masked"        // the call, and the names of what was masked
	Lesson       Kind = "lesson"        // the lesson's id, and its text
	CheckPassed  Kind = "check-passed"  // the check's command
	CheckFailed  Kind = "check-failed"  // the check's command, and the end of its output
	CheckSkipped Kind = "check-skipped" // the check's command, and why it did not run
	SentBack     Kind = "sent-back"     // nothing: failed checks made the agent go on
	Waiting      Kind = "waiting"       // nothing: the client shows a dialog that nobody has answered
	Ended        Kind = "ended"         // the branch, and the agent's last message; a background task may resume it
	Crashed      Kind = "crashed"       // the cause, and the agent's own message
	Closed       Kind = "closed"        // nothing: the session is over
)

// The kinds of entry in which the user answers a stopped call. Subject holds its command.
const (
	Permitted Kind = "permitted" // it may run once
	Excepted  Kind = "excepted"  // an exception lets it through for good
	Dismissed Kind = "dismissed" // it waits no longer
)

// Entry is one thing that happened. Its text is redacted. Fields that its kind lacks are zero.
type Entry struct {
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Session string    `json:"session"`
	Client  string    `json:"client,omitempty"` // the agent's name, for people to read
	Turn    int       `json:"turn,omitempty"`   // 0 before the first prompt

	Call     string   `json:"call,omitempty"` // the id of the call that it is about
	Tool     string   `json:"tool,omitempty"`
	ToolKind ToolKind `json:"tool_kind,omitempty"`
	Rule     string   `json:"rule,omitempty"`
	Subject  string   `json:"subject,omitempty"`
	Detail   string   `json:"detail,omitempty"`

	// Fingerprint is the same for all tries of a call that was stopped, and for the user's answers to it.
	Fingerprint string `json:"fingerprint,omitempty"`
	Stop        *Stop  `json:"stop,omitempty"` // nil unless `grapnel allow` can let the call through

	Effects []Effect `json:"effects,omitempty"` // those that the call's plan showed
	Outcome Outcome  `json:"outcome,omitempty"`
	Change  Change   `json:"change,omitzero"`
	// OffJournal is set at the end of a turn if the journal was switched off.
	OffJournal bool     `json:"off_journal,omitempty"`
	Run        CheckRun `json:"run,omitzero"`
}

// BeginsCall reports whether the entry is the first of a call.
func (e Entry) BeginsCall() bool {
	return slices.Contains([]Kind{Called, Asked, Queued, Denied, Allowed}, e.Kind)
}

// TurnID names a turn among all those of a project.
type TurnID struct {
	Session string
	Number  int
}

// TurnID returns the turn that the entry belongs to.
func (e Entry) TurnID() TurnID { return TurnID{e.Session, e.Turn} }

// Prompts returns the prompt of each turn that begins among some entries.
func Prompts(entries []Entry) map[TurnID]string {
	prompts := map[TurnID]string{}
	for _, e := range entries {
		if e.Kind == Prompted && e.Turn > 0 { // an earlier format's journal knew no turns
			prompts[e.TurnID()] = e.Subject
		}
	}
	return prompts
}

// NewCallID returns the id of a call that begins at a moment.
func NewCallID(began time.Time) string { return strconv.FormatInt(began.UnixNano(), 36) }

// ToolKind is what sort of tool a call used. It is "" for a shell.
type ToolKind string

// The other kinds of tool.
const (
	FileTool ToolKind = "file"
	MCPTool  ToolKind = "mcp"
)

// Effect is something that a call was expected to do, judging by its plan.
type Effect struct {
	Kind   string `json:"kind"`             // such as "delete" or "push"
	Target string `json:"target,omitempty"` // a path, or a few words
	// Irreversible is set if undo cannot take it back.
	Irreversible bool `json:"irreversible,omitempty"`
	// Protected is set for a push to a protected branch.
	Protected bool `json:"protected,omitempty"`
}

// Outcome is how a call ended.
type Outcome string

// The outcomes.
const (
	Succeeded    Outcome = "succeeded"
	Failed       Outcome = "failed"
	Interrupted  Outcome = "interrupted" // by the user
	Refused      Outcome = "refused"     // at a dialog, so it never ran
	InBackground Outcome = "background"  // it goes on, and its end is not reported
)

// CheckRun holds the details of one run of a check.
type CheckRun struct {
	On      string        `json:"on"`                // "edit", "commit" or "stop"
	Outcome string        `json:"outcome,omitempty"` // such as "failed (exit status 1)"
	Took    time.Duration `json:"took,omitempty"`
	// AlreadyFailing is set if it failed before the turn, and nothing more fails now.
	AlreadyFailing bool `json:"already_failing,omitempty"`
}
