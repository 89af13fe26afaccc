package transcript

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"grapnel/internal/agent"
	"grapnel/internal/agent/call"
	"grapnel/internal/base/text"
)

// The client's own words, which are the same in every language.
const (
	interruption = "[Request interrupted by user"
	rejection    = "The user doesn't want"
	invalidCall  = "<tool_use_error>"
)

// HasInvalidCall is a quick test of whether a part of a transcript may hold a [Result] that is Invalid.
func HasInvalidCall(part []byte) bool { return bytes.Contains(part, []byte(invalidCall)) }

type claudeMessage struct {
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	Message   struct {
		Content content `json:"content"`
	} `json:"message"`
}

type claudeRecord struct {
	claudeMessage
	UUID             string `json:"uuid"`
	Session          string `json:"sessionId"`
	Subagent         string `json:"agentId"`
	Cwd              string `json:"cwd"`
	IsMeta           bool   `json:"isMeta"`
	IsSidechain      bool   `json:"isSidechain"` // a subagent's, whose prompts the model wrote
	IsCompactSummary bool   `json:"isCompactSummary"`
	ToolDenialKind   string `json:"toolDenialKind"`

	// A message typed during a turn is in one of these or both, by the client's version.
	Operation  string  `json:"operation"`
	Content    content `json:"content"`
	Attachment struct {
		Type   string  `json:"type"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`

	// Some versions copy a subagent's messages into the session's own transcript.
	Progress struct {
		Subagent string        `json:"agentId"`
		Message  claudeMessage `json:"message"`
	} `json:"data"`
}

// content is a list of blocks, or a string that stands for one block of text.
type content []block

type block struct {
	Type      string            `json:"type"`
	Text      string            `json:"text"`
	ID        string            `json:"id"`
	Name      string            `json:"name"`
	Input     agent.ClaudeInput `json:"input"`
	ToolUseID string            `json:"tool_use_id"`
	IsError   bool              `json:"is_error"`
	Content   json.RawMessage   `json:"content"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Text != "" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

func (r *Reader) decodeClaude(line []byte) {
	var rec claudeRecord
	if json.Unmarshal(line, &rec) != nil {
		if slices.Contains([]string{"", "user", "assistant"}, rec.Type) { // other types have other shapes
			r.Skipped++
		}
		return
	}
	if inner := rec.Progress; rec.Type == "progress" && inner.Subagent != "" {
		inner.Message.Timestamp = cmp.Or(inner.Message.Timestamp, rec.Timestamp)
		rec.claudeMessage, rec.Subagent, rec.IsSidechain = inner.Message, inner.Subagent, true
	}
	step := Step{Session: rec.Session, Subagent: rec.Subagent, Cwd: rec.Cwd, Time: parseTime(rec.Timestamp)}
	said := func(prompt string, queued bool) {
		switch step := step; {
		case rec.IsSidechain:
		case strings.HasPrefix(prompt, interruption):
			r.interrupted(step, rec.UUID)
		default:
			step.Queued = queued
			r.said(step, rec.UUID, prompt)
		}
	}
	switch {
	case rec.Type == "queue-operation" && rec.Operation == "enqueue":
		said(rec.Content.text(), true)
	case rec.Type == "attachment" && rec.Attachment.Type == "queued_command":
		said(rec.Attachment.Prompt.text(), true)
	case rec.IsMeta || rec.IsCompactSummary:
	case rec.Type == "user" || rec.Type == "assistant":
		for _, b := range rec.Message.Content {
			switch {
			case b.Type == "tool_use":
				r.called(step, b.ID, b.Input.Call(b.Name))
			case b.Type == "tool_result":
				r.claudeResult(step, b, rec.ToolDenialKind != "")
			case b.Type == "text" && rec.Type == "user":
				said(b.Text, false)
			}
		}
	}
}

func (r *Reader) claudeResult(step Step, b block, denied bool) {
	var result Result
	isItsCommand := func(c *call.Call) bool { return c.ID == b.ToolUseID && c.IsShell() }
	if b.IsError {
		result = claudeFailure(b.output(), denied)
	} else if slices.ContainsFunc(r.open, isItsCommand) { // other output is long, and of no use
		result.Text = b.output()
	}
	if result.Invalid && text.Phrases("Sibling tool call|Cancelled: parallel").Start(result.Text) {
		return // it was dropped because another call failed
	}
	if _, said, spoke := strings.Cut(result.Text, "the user said:\n"); spoke && result.Rejected {
		step.Prompt = strings.TrimSpace(said)
	}
	r.ended(step, b.ToolUseID, result)
}

// output returns the text of a tool's result.
func (b block) output() string {
	var output content
	_ = json.Unmarshal(b.Content, &output) // it need not say anything
	return output.text()
}

func claudeFailure(message string, denied bool) Result {
	r := Result{Result: call.Result{Failed: true, Text: message}}
	switch ran := strings.HasPrefix(message, "Exit code"); {
	case !ran && text.Phrases("PreToolUse:|Grapnel: ").In(message):
		r.Blocked = true
	case !ran && (denied || strings.HasPrefix(message, rejection)):
		r.Rejected = true
	case strings.Contains(message, interruption):
		r.Interrupted = true
	case strings.HasPrefix(message, invalidCall):
		r.Invalid, r.Text = true, strings.TrimSuffix(message[len(invalidCall):], "</tool_use_error>")
	}
	return r
}
