package protocol

import (
	"encoding/json"
	"grapnel/internal/text"
	"io"
	"slices"
	"strings"
)

// Past this many characters the client replaces context with a file's path.
const maxContext = 10_000

// Answer is all that a hook has to say. The zero value is silence.
type Answer struct {
	// Decision is "ask" or "deny". Grapnel never answers "allow", which would
	// skip the user's own permission prompt.
	Decision string
	Reason   string
	Output   json.RawMessage // replaces the tool's response
	Terminal string          // an escape sequence for the user's terminal

	context, notices []string
}

// Tell adds to what Claude is told. Empty text is dropped.
func (a *Answer) Tell(parts ...string) { a.context = appendText(a.context, parts) }

// Warn adds to what the user alone is told. Empty text is dropped.
func (a *Answer) Warn(parts ...string) { a.notices = appendText(a.notices, parts) }

func appendText(list, parts []string) []string {
	return slices.DeleteFunc(append(list, parts...), func(s string) bool { return s == "" })
}

// Output is an answer as the client reads it.
type Output struct {
	Specific         Specific `json:"hookSpecificOutput,omitzero"`
	SystemMessage    string   `json:"systemMessage,omitempty"`
	TerminalSequence string   `json:"terminalSequence,omitempty"`
}

// Specific is the part of Output that depends on the event.
type Specific struct {
	Event      string          `json:"hookEventName"`
	Decision   string          `json:"permissionDecision,omitempty"`
	Reason     string          `json:"permissionDecisionReason,omitempty"`
	Context    string          `json:"additionalContext,omitempty"`
	ToolOutput json.RawMessage `json:"updatedToolOutput,omitempty"`
}

// Write sends the answer to an event, or nothing if there is nothing to say.
func (a *Answer) Write(w io.Writer, event string) error {
	out := Output{SystemMessage: strings.Join(a.notices, "\n"), TerminalSequence: a.Terminal}
	if a.Decision != "" || a.Output != nil || len(a.context) > 0 {
		out.Specific = Specific{event, a.Decision, a.Reason, text.Clip(strings.Join(a.context, "\n"), maxContext), a.Output}
	} else if out.SystemMessage == "" && out.TerminalSequence == "" {
		return nil
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}
