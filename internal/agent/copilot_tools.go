package agent

import (
	"cmp"
	"encoding/json"
	"strings"

	"grapnel/internal/agent/call"
)

// copilotInput is the union of the parameters of Copilot CLI's shell and file tools.
type copilotInput struct {
	Command    string    `json:"command"`
	Mode       string    `json:"mode"`
	Path       string    `json:"path"`
	Content    string    `json:"file_text"`
	Old        string    `json:"old_str"`
	New        string    `json:"new_str"`
	Paths      oneOrMany `json:"paths"`
	Glob       string    `json:"glob"`
	OutputMode string    `json:"output_mode"`
}

// oneOrMany is a list of strings that may be given as a single one.
type oneOrMany []string

func (o *oneOrMany) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*o = oneOrMany{textOf(data)}
		return nil
	}
	return json.Unmarshal(data, (*[]string)(o))
}

// CopilotCall returns the call of one of Copilot CLI's tools, which differ from model to model.
// Servers lists the MCP servers that the tool may belong to.
func CopilotCall(tool string, input json.RawMessage, servers func() []string) call.Call {
	var in copilotInput
	err := json.Unmarshal(input, &in)
	c := call.Call{Tool: tool}
	switch tool {
	case "bash":
		c.Kind, c.Command, c.Background = call.Shell, in.Command, in.Mode == "async"
	case "powershell":
		c.Kind, c.Command, c.Background = call.PowerShell, in.Command, in.Mode == "async"
	case "view", "create", "edit", "str_replace", "grep", "rg":
		c.Files = in.files(tool)
	case "str_replace_editor":
		c.Files = in.files(in.Command)
	case "apply_patch":
		for _, argument := range arguments(input) { // a bare string, or an object that holds one
			c.Files = append(c.Files, patchFiles(argument.Value)...)
		}
		return checked(c, nil)
	default:
		return copilotOtherCall(tool, input, servers)
	}
	return checked(c, err)
}

func copilotOtherCall(tool string, input json.RawMessage, servers func() []string) call.Call {
	// An MCP tool is named SERVER-TOOL, and no built-in one has a hyphen. Either part may have more.
	server, _, isMCP := strings.Cut(tool, "-")
	if !isMCP {
		return otherCall(tool, input)
	}
	for _, name := range servers() {
		if len(name) > len(server) && strings.HasPrefix(tool, name+"-") {
			server = name
		}
	}
	return MCPCall(server, tool[len(server)+1:], input)
}

func (in copilotInput) files(tool string) (files []call.File) {
	switch tool {
	case "view":
		return []call.File{{Op: call.Read, Path: in.Path}}
	case "create":
		return []call.File{{Op: call.Write, Path: in.Path, Text: in.Content}}
	case "grep", "rg":
		if len(in.Paths) == 0 {
			in.Paths = oneOrMany{cmp.Or(in.Path, ".")}
		}
		for _, path := range in.Paths {
			files = append(files, search(path, in.Glob, in.OutputMode == "content"))
		}
		return files
	}
	return []call.File{{Op: call.Edit, Path: in.Path, Text: in.New, Old: in.Old}}
}
