package agent

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/agent/call"
)

// geminiInput is the union of the parameters of Gemini CLI's shell and file tools.
type geminiInput struct {
	Command    string   `json:"command"`
	Background bool     `json:"is_background"`
	Dir        string   `json:"dir_path"`
	File       string   `json:"file_path"`
	Content    string   `json:"content"`
	Old        string   `json:"old_string"`
	New        string   `json:"new_string"`
	Include    []string `json:"include"`
	Glob       string   `json:"include_pattern"`
	NamesOnly  bool     `json:"names_only"`
}

// GeminiCall returns the call of a tool as Gemini CLI's transcripts name it.
func GeminiCall(tool string, input json.RawMessage) call.Call {
	if name, isMCP := strings.CutPrefix(tool, "mcp_"); isMCP {
		server, name, _ := strings.Cut(name, "_")
		return MCPCall(server, name, input)
	}
	c, _ := geminiCall(tool, input)
	return c
}

// geminiCall returns the call of a built-in tool, and the folder in which a command runs if the model names one.
func geminiCall(tool string, input json.RawMessage) (c call.Call, dir string) {
	var in geminiInput
	err := json.Unmarshal(input, &in)
	c.Tool = tool
	switch tool {
	case "run_shell_command":
		c.Kind, c.Command, c.Background, dir = systemShell(), in.Command, in.Background, in.Dir
	case "read_file":
		c.Files = []call.File{{Op: call.Read, Path: in.File}}
	case "read_many_files":
		for _, pattern := range in.Include {
			c.Files = append(c.Files, readMatching(pattern))
		}
	case "grep_search", "search_file_content":
		c.Files = []call.File{search(in.Dir, in.Glob, !in.NamesOnly)}
	case "write_file":
		c.Files = []call.File{{Op: call.Write, Path: in.File, Text: in.Content}}
	case "replace":
		c.Files = []call.File{{Op: call.Edit, Path: in.File, Text: in.New, Old: in.Old}}
		if in.Old == "" { // which makes a new file
			c.Files[0].Op = call.Write
		}
	default:
		return otherCall(tool, input), ""
	}
	return checked(c, err), dir
}

// readMatching returns the reading of a path that may be a pattern.
func readMatching(pattern string) call.File {
	dir, glob := doublestar.SplitPattern(pattern)
	if !strings.ContainsAny(glob, "*?[{") {
		return call.File{Op: call.Read, Path: pattern}
	}
	return search(dir, glob, true)
}

// GeminiOutput takes what a command printed out of Gemini CLI's frame, and reports whether the command failed.
func GeminiOutput(framed string) (output string, failed bool) {
	_, output, isFramed := strings.Cut(framed, ">\nOutput: ")
	if !isFramed {
		return framed, false
	}
	end := regexp.MustCompile(`(\nExit Code: [1-9]\d*)?(\n(Signal|Background PIDs|Process Group PGID): .*)*\n</\w+>$`)
	footer := end.FindString(output[max(0, len(output)-1000):])
	return strings.TrimSuffix(output, footer), strings.HasPrefix(footer, "\nExit Code")
}
