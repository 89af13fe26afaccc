package agent

import (
	"encoding/json"
	"io"
	"strings"

	"grapnel/internal/agent/call"
)

// hookOutput is the form of answer that Codex and Gemini CLI share. Codex discards one with any other key,
// and the order of the keys is part of the commands that it has approved.
type hookOutput struct {
	Decision      string         `json:"decision,omitempty"`
	Reason        string         `json:"reason,omitempty"`
	SystemMessage string         `json:"systemMessage,omitempty"`
	Specific      specificOutput `json:"hookSpecificOutput,omitzero"`
}

// specificOutput is the part of an answer that depends on the event.
type specificOutput struct {
	Event      string           `json:"hookEventName"`
	Decision   call.Decision    `json:"permissionDecision,omitempty"`
	Reason     string           `json:"permissionDecisionReason,omitempty"`
	Context    string           `json:"additionalContext,omitempty"`
	ToolOutput *json.RawMessage `json:"updatedToolOutput,omitempty"` // only Claude Code's
}

// output starts an answer with the notice, and with the context if the moment can take any.
func (r hookRun) output(notice, context string) hookOutput {
	out := hookOutput{SystemMessage: notice}
	switch r.Moment() {
	case call.SessionStart, call.SubagentStart, call.Prompt, call.Before, call.After:
		if context != "" {
			out.Specific = specificOutput{Event: r.hook.Event, Context: context}
		}
	}
	return out
}

// maskedOutput words replaced output for an agent that can only pass it off as an error.
func maskedOutput(a *call.Answer) string {
	return "Grapnel: the call was not blocked. It ran, and this is its output with secrets masked:\n" + textOf(a.Output)
}

// refusal returns the reason for stopping a call where nobody can be asked.
func (r hookRun) refusal(a *call.Answer) string {
	if a.Decision != call.Ask {
		return a.Reason
	}
	return a.Reason + "\nThis needs the user's approval, and " + r.agent + " cannot ask for it. " +
		"If the user agrees, they run `grapnel allow` in their own terminal, and you repeat the call."
}

// ownPrompt starts the reason for sending an agent back, which some replay as if the user had typed it.
const ownPrompt = "Grapnel: "

func sendBack(a *call.Answer) string { return ownPrompt + strings.TrimPrefix(a.SendBack, ownPrompt) }

// writeAnswer writes nothing for the zero value.
func writeAnswer[T comparable](w io.Writer, answer T) error {
	if answer == *new(T) {
		return nil
	}
	return writeJSON(w, answer)
}
