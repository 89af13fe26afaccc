// Package protocol owns what Claude Code sends to a hook and what it takes back.
package protocol

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"grapnel/internal/text"
	"io"
)

// The events that Grapnel handles.
const (
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
	PreToolUse         = "PreToolUse"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	Notification       = "Notification"
	Stop               = "Stop"
	SessionEnd         = "SessionEnd"
)

// MaxEvent is the size of the largest event that is read.
const MaxEvent = 32 << 20

// Event is a hook's input. Fields that its kind of event lacks are zero.
type Event struct {
	Name      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	AgentID   string `json:"agent_id,omitempty"` // set in a subagent, which has a context of its own
	Cwd       string `json:"cwd"`

	Tool      string          `json:"tool_name,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Input     Input           `json:"tool_input,omitzero"`
	Response  json.RawMessage `json:"tool_response,omitempty"`
	Error     string          `json:"error,omitempty"`

	Source           string            `json:"source,omitempty"`
	Prompt           string            `json:"prompt,omitempty"`
	NotificationType string            `json:"notification_type,omitempty"`
	BackgroundTasks  []json.RawMessage `json:"background_tasks,omitempty"`
}

// Input is the union of the guarded tools' parameters.
type Input struct {
	Command      *string `json:"command,omitempty"`
	Background   bool    `json:"run_in_background,omitempty"`
	Description  string  `json:"description,omitempty"`
	FilePath     string  `json:"file_path,omitempty"`
	NotebookPath string  `json:"notebook_path,omitempty"`
	Content      string  `json:"content,omitempty"`
	NewString    string  `json:"new_string,omitempty"`
	NewSource    string  `json:"new_source,omitempty"`
	Path         string  `json:"path,omitempty"`
	Glob         string  `json:"glob,omitempty"`
	OutputMode   string  `json:"output_mode,omitempty"`
}

// File returns the file that a file tool was given.
func (in Input) File() string { return cmp.Or(in.FilePath, in.NotebookPath) }

// Subject returns what a call is about: its command or its path.
func (in Input) Subject() string {
	if in.Command != nil {
		return *in.Command
	}
	return cmp.Or(in.File(), in.Path, in.Glob)
}

// EditTools are the tools that change a file.
const EditTools text.Words = "Edit Write NotebookEdit"

// Written returns the text that a file tool puts into its file.
func (in Input) Written() string { return cmp.Or(in.Content, in.NewString, in.NewSource) }

// Original returns the text that a file had before an Edit or Write, which is "" for a new file.
func (e *Event) Original() string {
	var response struct {
		OriginalFile string `json:"originalFile"`
	}
	_ = json.Unmarshal(e.Response, &response) // without it, the file counts as new
	return response.OriginalFile
}

// Read decodes the event on a hook's standard input.
func Read(r io.Reader) (*Event, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxEvent+1))
	if err != nil {
		return nil, fmt.Errorf("read the hook's input: %w", err)
	}
	if len(data) > MaxEvent {
		return nil, fmt.Errorf("the call is over the size limit of %d MiB", MaxEvent>>20)
	}
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return nil, fmt.Errorf("the hook's input is not a valid event: %w", err)
	}
	if event.Name == "" {
		return nil, errors.New("the hook's input names no event")
	}
	return &event, nil
}
