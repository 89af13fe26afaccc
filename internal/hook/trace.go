package hook

import (
	"os"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/state"
)

// The debug log is two files of at most about debugBytes each.
const (
	debugFile      = "debug.jsonl"
	olderDebugFile = "debug.1.jsonl"
	debugBytes     = 2 << 20
)

// A trace times the steps of one event for GRAPNEL_DEBUG. A nil trace does nothing.
type trace struct {
	Time     time.Time     `json:"time"`
	Client   string        `json:"client"`
	Moment   call.Moment   `json:"moment"`
	Tool     string        `json:"tool,omitempty"`
	Subject  string        `json:"subject,omitempty"`
	ReadOnly bool          `json:"read_only,omitempty"`
	Decision call.Decision `json:"decision,omitempty"`
	Steps    []timedStep   `json:"steps"`

	h    *handler
	last time.Time
}

type timedStep struct {
	Name         string `json:"name"`
	Microseconds int64  `json:"microseconds"`
	Error        string `json:"error,omitempty"`
}

func newTrace(h *handler) *trace {
	if h.ws.Env.Get("GRAPNEL_DEBUG") != "1" {
		return nil
	}
	return &trace{Time: h.now, Client: h.Client, Moment: h.Moment, h: h, last: h.now}
}

// step notes that a step has just ended.
func (t *trace) step(name string, err error) {
	if t == nil {
		return
	}
	s := timedStep{Name: name, Microseconds: time.Since(t.last).Microseconds()}
	if err != nil {
		s.Error = t.h.secrets.Excerpt(err.Error(), 300)
	}
	t.Steps, t.last = append(t.Steps, s), time.Now()
}

func (t *trace) write() {
	if t == nil {
		return
	}
	h := t.h
	t.Tool, t.Subject, t.Decision = h.Call.Tool, h.secrets.Excerpt(h.Call.Subject(), 500), h.answer.Decision
	t.ReadOnly = h.plan != nil && h.plan.ReadOnly
	// The debug log never changes an answer.
	dir := h.ws.State
	if dir.Length(debugFile) > debugBytes {
		_ = os.Rename(dir.Path(debugFile), dir.Path(olderDebugFile))
	}
	_ = state.Append(dir, debugFile, t)
}
