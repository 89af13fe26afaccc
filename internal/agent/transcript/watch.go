package transcript

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/agent/call"
)

// A Watch follows one call in a transcript. No hook runs when the user refuses or interrupts a call,
// so only the transcript tells. The zero value learns nothing.
type Watch struct {
	File   string `json:"file"`
	Offset int64  `json:"offset"` // how far it has been read
	Call   string `json:"call"`   // the client's id

	Started bool      `json:"started,omitempty"` // the tool began to run; older clients never say so
	Stopped time.Time `json:"stopped,omitzero"`  // when the user refused or interrupted it
	Refused bool      `json:"refused,omitempty"` // the client says that it never ran
}

// WatchCall begins to watch the call that an event announces.
func WatchCall(event *call.Event) Watch {
	if event.Transcript == "" || event.Call.ID == "" {
		return Watch{}
	}
	w := Watch{File: event.Transcript, Call: event.Call.ID}
	if event.Subagent != "" {
		w.File = strings.TrimSuffix(w.File, ".jsonl") + "/subagents/agent-" + event.Subagent + ".jsonl"
	}
	w.Offset = agent.TranscriptSize(w.File)
	return w
}

// ReadOn takes in what the transcript has gained.
func (w *Watch) ReadOn(now time.Time) {
	if !w.Stopped.IsZero() {
		return
	}
	lines, end := agent.LinesAfter(w.File, w.Offset, []byte(`"`+w.Call+`"`))
	w.Offset = end
	for _, line := range lines {
		w.take(line, now)
	}
}

func (w *Watch) take(line []byte, now time.Time) {
	var record struct {
		Type      string    `json:"type"`
		Time      time.Time `json:"timestamp"`
		Denial    string    `json:"toolDenialKind"`
		BeforeRun bool      `json:"toolDenialBeforeRun"`
	}
	switch err := json.Unmarshal(line, &record); {
	case err != nil:
	case record.Type == "call-started":
		w.Started = true
	case record.Type == "user" && record.Denial != "":
		w.Stopped, w.Refused = cmp.Or(record.Time, now), record.BeforeRun && !w.Started
	}
}
