package agent

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

// The events of Claude Code that Grapnel handles.
const (
	SessionStart       = "SessionStart"
	SubagentStart      = "SubagentStart"
	UserPromptSubmit   = "UserPromptSubmit"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	Notification       = "Notification"
	Stop               = "Stop"
	StopFailure        = "StopFailure"
	SessionEnd         = "SessionEnd"
)

// ClaudeName is the Client of Claude Code's events.
const ClaudeName = "Claude Code"

// ClaudeEvent is a hook's input as Claude Code sends it. Fields that its kind of event lacks are zero.
type ClaudeEvent struct {
	Name       string `json:"hook_event_name"`
	SessionID  string `json:"session_id"`
	AgentID    string `json:"agent_id,omitempty"`
	Cwd        string `json:"cwd"`
	Transcript string `json:"transcript_path,omitempty"`

	Tool        string          `json:"tool_name,omitempty"`
	ToolUseID   string          `json:"tool_use_id,omitempty"`
	Input       ClaudeInput     `json:"tool_input,omitzero"`
	Response    json.RawMessage `json:"tool_response,omitempty"`
	Error       string          `json:"error,omitempty"`
	IsInterrupt bool            `json:"is_interrupt,omitempty"`
	DurationMS  float64         `json:"duration_ms,omitempty"`

	Source           string       `json:"source,omitempty"`
	Prompt           string       `json:"prompt,omitempty"`
	NotificationType string       `json:"notification_type,omitempty"`
	BackgroundTasks  []ClaudeTask `json:"background_tasks,omitempty"`
	LastMessage      string       `json:"last_assistant_message,omitempty"`
}

// ClaudeTask is a background task that is still in flight at Stop.
type ClaudeTask struct {
	Type string `json:"type"`
}

// willReport reports whether the task ends by itself. A shell, a monitor or a teammate may last as long as the session.
func (t ClaudeTask) willReport() bool {
	return slices.Contains([]string{"subagent", "workflow", "cloud session", "MCP task"}, t.Type)
}

// crashCause puts the error of a StopFailure into plain words.
func crashCause(code string) string {
	switch code {
	case "rate_limit":
		return "a rate limit"
	case "overloaded", "server_error":
		return "a server error"
	case "authentication_failed", "oauth_org_not_allowed", "cloud_credential_error":
		return "a failed login"
	case "billing_error", "account_on_hold":
		return "a billing problem"
	case "max_output_tokens":
		return "the output limit"
	}
	return "an API error"
}

// claude is the adapter for Claude Code.
type claude struct{ event string }

func (c *claude) Moment() call.Moment {
	return findHook([]Hook{
		{SessionStart, call.SessionStart},
		{SubagentStart, call.SubagentStart},
		{UserPromptSubmit, call.Prompt},
		{PreToolUse, call.Before},
		{PostToolUse, call.After},
		{PostToolUseFailure, call.After},
		{Notification, call.Waiting},
		{Stop, call.Stop},
		{StopFailure, call.Crash},
		{SessionEnd, call.SessionEnd},
	}, c.event).moment
}

func (c *claude) Decode(input []byte, env proc.Env) (*call.Event, error) {
	in, err := decodeEvent[ClaudeEvent](input)
	if err != nil {
		return nil, err
	}
	if in.Name == "" {
		return nil, errors.New("the hook's input names no event")
	}
	c.event = in.Name
	event := &call.Event{
		Moment: c.Moment(), Client: ClaudeName,
		Session: in.SessionID, Subagent: in.AgentID, Transcript: in.Transcript,
		Cwd: in.Cwd, Start: env.Get("CLAUDE_PROJECT_DIR"),
		Unattended: env.Get("CLAUDE_CODE_SESSION_ATTENDED") == "0", HasTerminal: true, HasSkills: true,
		Resumed: in.Source == "resume",
		Prompt:  in.Prompt, Automatic: strings.HasPrefix(strings.TrimSpace(in.Prompt), "<task-notification>"),
	}
	switch event.Moment {
	case call.Before, call.After:
		event.Call = in.Input.Call(in.Tool)
		event.Call.ID = in.ToolUseID
		if event.Moment == call.After {
			event.Result = in.result(event.Call)
			event.Result.Took = time.Duration(in.DurationMS * float64(time.Millisecond))
		}
	case call.Crash:
		event.Cause, event.Message = crashCause(in.Error), in.LastMessage
	case call.Stop:
		event.Message = in.LastMessage
		event.Working = slices.ContainsFunc(in.BackgroundTasks, ClaudeTask.willReport)
		event.Watching = len(in.BackgroundTasks) > 0 && !event.Working
	case call.Waiting:
		if in.NotificationType != "permission_prompt" { // idle_prompt follows Stop, which has spoken
			event.Moment = ""
		}
	}
	return event, nil
}

// claudeOutput is an answer as Claude Code reads it.
type claudeOutput struct {
	Specific         specificOutput `json:"hookSpecificOutput,omitzero"`
	Decision         string         `json:"decision,omitempty"`
	Reason           string         `json:"reason,omitempty"`
	SystemMessage    string         `json:"systemMessage,omitempty"`
	TerminalSequence string         `json:"terminalSequence,omitempty"`
}

// Past this many characters Claude Code replaces context with a file's path.
const claudeMaxContext = 10_000

func (c *claude) Encode(w io.Writer, a *call.Answer) error {
	out := claudeOutput{SystemMessage: a.Notice(), TerminalSequence: a.Terminal}
	if a.SendBack != "" {
		out.Decision, out.Reason = "block", a.SendBack
	}
	context := text.Clip(a.Context(), claudeMaxContext)
	out.Specific = specificOutput{Decision: a.Decision, Reason: a.Reason, Context: context}
	if a.Output != nil {
		out.Specific.ToolOutput = &a.Output
	}
	if out.Specific != (specificOutput{}) {
		out.Specific.Event = c.event
	}
	return writeAnswer(w, out)
}
