package agent

import (
	"bytes"
	"cmp"
	"encoding/json"

	"grapnel/internal/agent/call"
)

// ClaudeInput is the union of the parameters of Claude Code's own tools.
type ClaudeInput struct {
	Command      *string `json:"command,omitempty"`
	Background   bool    `json:"run_in_background,omitempty"`
	Description  string  `json:"description,omitempty"`
	FilePath     string  `json:"file_path,omitempty"`
	NotebookPath string  `json:"notebook_path,omitempty"`
	Content      string  `json:"content,omitempty"`
	OldString    string  `json:"old_string,omitempty"`
	NewString    string  `json:"new_string,omitempty"`
	NewSource    string  `json:"new_source,omitempty"`
	Path         string  `json:"path,omitempty"`
	Glob         string  `json:"glob,omitempty"`
	OutputMode   string  `json:"output_mode,omitempty"`

	// Raw is the input as it was sent. If set, it is also what is encoded.
	Raw json.RawMessage `json:"-"`

	mismatch error // a parameter had another type
}

// UnmarshalJSON never fails, since another tool may use the same names for other types.
func (in *ClaudeInput) UnmarshalJSON(data []byte) error {
	in.mismatch = decodeObject(data, in)
	in.Raw = bytes.Clone(data)
	return nil
}

// MarshalJSON implements json.Marshaler.
func (in ClaudeInput) MarshalJSON() ([]byte, error) {
	if in.Raw != nil {
		return in.Raw, nil
	}
	type fields ClaudeInput // without this method
	return json.Marshal(fields(in))
}

// Call returns the call of a tool with this input.
func (in ClaudeInput) Call(tool string) call.Call {
	c := call.Call{Tool: tool}
	complete := true
	switch tool {
	case "Bash", "PowerShell", "Monitor":
		if in.Command == nil {
			complete = tool == "Monitor" // which may watch something other than a command
			break
		}
		c.Kind, c.Command, c.Background = call.Shell, *in.Command, in.Background || tool == "Monitor"
		if tool == "PowerShell" {
			c.Kind = call.PowerShell
		}
	case "Read", "Grep", "Write", "Edit", "NotebookEdit":
		c.Kind, c.Files = call.Files, []call.File{in.file(tool)}
		complete = c.Files[0].Path != ""
	default:
		if known, ok := asKnownCall(tool, in.Raw); ok {
			return known
		}
		return otherCall(tool, in.Raw)
	}
	if in.mismatch != nil {
		c.Fault = invalidInput(in.mismatch)
	} else if !complete {
		c.Fault = errIncomplete
	}
	return c
}

func (in ClaudeInput) file(tool string) call.File {
	path := cmp.Or(in.FilePath, in.NotebookPath)
	switch tool {
	case "Read":
		return call.File{Op: call.Read, Path: path}
	case "Write":
		return call.File{Op: call.Write, Path: path, Text: in.Content}
	case "Grep":
		return search(in.Path, in.Glob, in.OutputMode != "files_with_matches" && in.OutputMode != "count")
	}
	return call.File{Op: call.Edit, Path: path, Text: cmp.Or(in.NewString, in.NewSource), Old: in.OldString}
}

func (e *ClaudeEvent) result(c call.Call) call.Result {
	if e.Name == PostToolUseFailure {
		return call.Result{Failed: true, Interrupted: e.IsInterrupt, Text: e.Error}
	}
	result := call.Result{Output: e.Response}
	edits := c.Kind == call.Files && c.Files[0].Op >= call.Write
	if !edits && !c.IsShell() {
		return result
	}
	// A struct would cost each call 0.1 ms, and decodeObject would scan a long output twice.
	var response map[string]any
	_ = json.Unmarshal(e.Response, &response) // a response of another shape says nothing
	field := func(name string) string {
		value, _ := response[name].(string)
		return value
	}
	result.Text = field("stdout") + field("stderr")
	result.Interrupted = response["interrupted"] == true
	result.Detached = field("backgroundTaskId") != ""
	if edits {
		result.Original = new(field("originalFile")) // null for a new file
	}
	return result
}
