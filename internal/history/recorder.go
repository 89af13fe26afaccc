package history

import (
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// Recorder adds to the record of one session. What it cannot record costs a line of a view and no more, so it
// returns no errors. It is not safe for concurrent use.
type Recorder struct {
	Workspace *workspace.Workspace
	Session   string
	Client    string
	Secrets   Redactor

	turn *Turn // read when first needed
}

// A Redactor removes secrets from text.
type Redactor interface {
	Redact(s string) string
	// Excerpt returns the redacted start of s, as one line of at most limit characters.
	Excerpt(s string, limit int) string
}

// Turn is one prompt and the work on it. Number 0 stands for what came before any prompt.
type Turn struct {
	Number int       `json:"number"`
	Began  time.Time `json:"began"`
	Prompt string    `json:"prompt"` // redacted
}

// In a session's short-lived state, these spare hooks a search of the record.
const (
	currentFile = "turn.json"
	callsFolder = "calls" // each call that has not returned, by its key
)

// How many characters of an entry's text are kept.
const (
	longestName    = 64
	longestSubject = 500
	longestDetail  = 4000
)

func (r *Recorder) state() state.Dir { return r.Workspace.State.Session(r.Session) }

// Name returns the session's id as its entries have it.
func (r *Recorder) Name() string { return text.Line(r.Session, longestName) }

// Record returns the session's record.
func (r *Recorder) Record() Session { return Of(r.Workspace).Session(r.Session) }

// Current returns the latest turn of the session that has this short-lived state.
func Current(session state.Dir) Turn {
	t, _ := state.Read[Turn](session, currentFile) // before any prompt there is none
	return t
}

// Turn returns the session's latest turn.
func (r *Recorder) Turn() Turn {
	if r.turn == nil {
		r.turn = new(Current(r.state()))
	}
	return *r.turn
}

// BeginTurn starts the session's next turn.
func (r *Recorder) BeginTurn(prompt string, now time.Time) {
	last := r.Turn().Number
	if last == 0 { // a session may be resumed after its short-lived state has expired
		for _, e := range r.Record().Ends() {
			last = max(last, e.Turn)
		}
	}
	r.turn = &Turn{Number: last + 1, Began: now, Prompt: r.excerpt(prompt)}
	_ = state.Write(r.state(), currentFile, r.turn)
	r.Add(Entry{Time: now, Kind: Prompted, Subject: r.turn.Prompt})
}

// Add redacts an entry, and adds it to the current turn. Without a Time, it is of this moment.
func (r *Recorder) Add(e Entry) {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Session, e.Client, e.Turn = r.Name(), r.Client, r.Turn().Number
	e.Tool, e.Subject = text.Line(e.Tool, longestName), r.excerpt(e.Subject)
	if e.Detail != "" {
		e.Detail = text.Clip(r.Secrets.Redact(text.Printable(e.Detail)), longestDetail)
	}
	for i := range e.Effects {
		e.Effects[i].Target = r.excerpt(e.Effects[i].Target)
	}
	_ = r.Record().Append(e)
}

// An openCall is what the end of a call needs to know of its beginning.
type openCall struct {
	ID          string   `json:"id"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	Objections  []string `json:"objections,omitempty"`
}

// BeginCall adds the entry with which a call begins. Key is the same before and after the call.
func (r *Recorder) BeginCall(key string, e Entry) {
	if e.Kind == Called && e.Fingerprint != "" && !Of(r.Workspace).wasStopped(e.Fingerprint) {
		e.Fingerprint = ""
	}
	r.Add(e)
	calls, open := r.state().Sub(callsFolder), openCall{ID: e.Call}
	if e.Kind == Denied || e.Kind == Queued {
		calls.Remove(key) // some agents give the same call the same key again
		return
	}
	if e.Stop != nil {
		open.Fingerprint, open.Objections = e.Fingerprint, e.Stop.Objections
	}
	_ = state.Write(calls, key, open)
}

// EndCall records how the call with a key ended, if its beginning is on record.
// It returns the objections that the user overruled by letting it run.
func (r *Recorder) EndCall(key string, outcome Outcome, now time.Time) (approved []string) {
	calls := r.state().Sub(callsFolder)
	open, err := state.Read[openCall](calls, key)
	if err != nil {
		return nil
	}
	calls.Remove(key)
	if outcome == Interrupted { // it may have been refused
		open = openCall{ID: open.ID}
	}
	r.Add(Entry{Time: now, Kind: Returned, Call: open.ID, Outcome: outcome, Fingerprint: open.Fingerprint})
	return open.Objections
}

func (r *Recorder) excerpt(s string) string {
	if s == "" { // which spares loading the secrets
		return ""
	}
	return r.Secrets.Excerpt(s, longestSubject)
}
