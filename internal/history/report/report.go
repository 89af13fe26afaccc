// Package report says what happened in a session, turn by turn, and what in it
// needs attention. It joins the history with the changes that package undo
// keeps. All its text is redacted and printable. Package page shows it as HTML.
package report

import (
	"time"

	"grapnel/internal/history"
	"grapnel/internal/undo"
)

// Report is the account of some turns.
type Report struct {
	Project      string         `json:"project"`
	Made         time.Time      `json:"made"`
	Since        time.Time      `json:"since,omitzero"`
	Summary      string         `json:"summary"`
	Totals       Totals         `json:"totals"`
	Attention    []Concern      `json:"attention"`      // the gravest first
	Irreversible []Irreversible `json:"irreversible"`   // of all the turns, the oldest first
	Turns        []Turn         `json:"turns"`          // the oldest first
	Others       []Other        `json:"other_sessions"` // the latest first
}

// Other is a session that the report leaves out, though it worked in the project at about the same time.
type Other struct {
	Session string    `json:"session"`
	Agent   string    `json:"agent"`
	Active  time.Time `json:"active"` // when it last recorded anything
}

// Irreversible is something that a call did and that undo cannot take back.
type Irreversible struct {
	Kind    string `json:"kind"` // such as "push" or "publish"
	What    string `json:"what"`
	Command string `json:"command"`
	// Unsure is set if the call failed or was not seen to end, so that it may not have got that far.
	Unsure bool `json:"unsure,omitempty"`
	// Protected is set for a push to a protected branch.
	Protected bool   `json:"protected,omitempty"`
	Session   string `json:"session"`
	Turn      int    `json:"turn"`
}

// Command is a call of a shell or an MCP tool that was not read-only, and that the guard did not refuse.
type Command struct {
	ID      string          `json:"id"` // of the call
	Time    time.Time       `json:"time"`
	Command string          `json:"command"`
	Outcome history.Outcome `json:"outcome,omitempty"` // "" if its end was not seen
}

// Weakening is a change that makes a test or a linter demand less.
type Weakening struct {
	Path string   `json:"path"`
	What []string `json:"what"`
	// Reverted is set if the file demands as much again.
	Reverted bool `json:"reverted"`
}

// Status is how a turn ended.
type Status string

// The statuses.
const (
	Finished    Status = "finished"
	Red         Status = "red"         // a stop check was failing
	Crashed     Status = "crashed"     // on an API error
	Interrupted Status = "interrupted" // the next prompt came first
	Waiting     Status = "waiting"     // on a dialog
	Open        Status = "open"        // it has not been seen to end
)

// Turn is one prompt and all that came of it.
type Turn struct {
	Session string    `json:"session"`
	Number  int       `json:"number"` // 0 for what came before the first prompt
	Agent   string    `json:"agent"`
	Prompt  string    `json:"prompt"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"` // or its last sign of life
	Status  Status    `json:"status"`
	Cause   string    `json:"cause,omitempty"` // of a crash
	Summary string    `json:"summary"`
	Totals  Totals    `json:"totals"`
	Message string    `json:"message,omitempty"` // the agent's last

	Commands     []Command      `json:"commands"`
	Irreversible []Irreversible `json:"irreversible"`
	Weakened     []Weakening    `json:"weakened"`
	Files        []File         `json:"files"` // the net effect of its calls
	Commits      []Commit       `json:"commits"`
	Lost         []Loss         `json:"lost"`
	Stopped      []Stop         `json:"stopped"`
	Masked       []string       `json:"masked"` // the names of the secrets
	Checks       []Check        `json:"checks"`
	Lessons      []Lesson       `json:"lessons"`
	Events       []Event        `json:"events"` // all of the above, in order of time

	Databases []undo.DatabaseChange `json:"databases,omitempty"` // the net effect of its calls

	Undo   string `json:"undo,omitempty"` // the command that takes the turn back
	Undone bool   `json:"undone"`         // all its changes have been taken back

	unreadable []string // the ids of its changes that cannot be read
	waitsOn    string   // the call whose dialog is open
}

// FileStatus is what became of a file.
type FileStatus string

// The statuses of a file.
const (
	Added    FileStatus = "added"
	Modified FileStatus = "modified"
	Deleted  FileStatus = "deleted"
)

// File is a file that a turn changed.
type File struct {
	Path    string     `json:"path"` // from the project
	Status  FileStatus `json:"fate"`
	Added   int        `json:"added"` // lines
	Removed int        `json:"removed"`
	// Unsaved is set for a deleted file whose content git could not give back.
	Unsaved bool `json:"unsaved,omitempty"`
	// Uncounted says why there are no line counts, such as "binary".
	Uncounted string `json:"uncounted,omitempty"`

	Diff   []Line `json:"-"` // only if the reader is asked for diffs
	NoDiff string `json:"-"` // why the diff, or its end, is missing
}

// Commit is a commit that the agent made in a turn, and that a branch or tag still reaches.
type Commit struct {
	ID      string `json:"id"`
	Branch  string `json:"branch,omitempty"`
	Subject string `json:"subject"`
}

// Loss is uncommitted work that one call destroyed.
type Loss struct {
	What     []string `json:"what"`
	Command  string   `json:"command"`
	Undo     string   `json:"undo"`                // the command that brings it back
	NotSaved []string `json:"not_saved,omitempty"` // what that command cannot bring back
	Gaps     []string `json:"gaps,omitempty"`      // the same in a few lines, each with its reason
	Undone   bool     `json:"undone"`              // it has been brought back
}

// Stop is a call that the guard denied or asked about.
type Stop struct {
	Verdict  string `json:"verdict"` // "deny" or "ask"
	Approved bool   `json:"approved"`
	Rule     string `json:"rule"`
	Command  string `json:"command"`
	Reason   string `json:"reason"`
	Times    int    `json:"times"`
	Queued   int    `json:"queued,omitempty"` // its number in the queue

	call        string // the id of its last try
	fingerprint string
}

// Result is how a check went.
type Result string

// The results.
const (
	Passed  Result = "passed"
	Failed  Result = "failed"
	Skipped Result = "skipped" // for lack of trust
)

// Check is the last run of a check in a turn.
type Check struct {
	On       string `json:"on"`
	Command  string `json:"command"`
	Result   Result `json:"result"`
	Output   string `json:"output,omitempty"`  // its useful end, or why it was skipped
	Outcome  string `json:"outcome,omitempty"` // such as "timed out after 30 seconds"
	Runs     int    `json:"runs"`
	Failures int    `json:"failures"` // among the runs
	// AlreadyFailing is set if it failed before the turn, and nothing more fails now.
	AlreadyFailing bool `json:"already_failing,omitempty"`
}

// Lesson is a lesson that fired.
type Lesson struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// Tone is how a reader should take something.
type Tone string

// The tones.
const (
	Plain Tone = "plain"
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
)

// Event is one line of a turn's timeline.
type Event struct {
	Time    time.Time `json:"time"`
	Kind    string    `json:"kind"` // a word or two, such as "changed" or "sent back"
	Tone    Tone      `json:"tone"`
	Subject string    `json:"subject,omitempty"` // a command, or names
	Detail  string    `json:"detail,omitempty"`  // a sentence
	Output  string    `json:"output,omitempty"`  // of a program

	files []string // that a call changed
	call  string   // the id of a call that was asked about
}

// Concern is something that the user should look at.
type Concern struct {
	Kind    string `json:"kind"` // one word, such as "lost" or "red"
	Tone    Tone   `json:"tone"`
	Session string `json:"session"`
	Turn    int    `json:"turn"`
	Title   string `json:"title"`
	Command string `json:"command,omitempty"` // that it is about
	Detail  string `json:"detail,omitempty"`
	Output  string `json:"output,omitempty"`
	Remedy  string `json:"remedy,omitempty"` // a command for the user

	queued int // the number of the call that it is about, if that waits in the queue
}

// IsQueued reports whether the concern is a call that waits in the queue.
func (c Concern) IsQueued() bool { return c.queued > 0 }
