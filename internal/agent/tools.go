package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/agent/call"
)

var errIncomplete = errors.New("the call names no tool, command or file")

// checked finishes the call of a shell or file tool. It is faulty if its input could not be decoded,
// or lacks the command or a file's path.
func checked(c call.Call, decodeErr error) call.Call {
	if decodeErr != nil {
		return call.Call{Tool: c.Tool, Fault: invalidInput(decodeErr)}
	}
	if len(c.Files) > 0 {
		c.Kind = call.Files
	}
	lacksPath := slices.ContainsFunc(c.Files, func(file call.File) bool { return file.Path == "" })
	if lacksPath || c.Command == "" && len(c.Files) == 0 {
		c.Fault = errIncomplete
	}
	return c
}

func invalidInput(err error) error { return fmt.Errorf("the call's input is not valid: %w", err) }

// otherCall returns the call of a tool that is neither a shell nor a file tool.
func otherCall(tool string, input json.RawMessage) call.Call {
	c := call.Call{Tool: tool, Arguments: arguments(input)}
	if tool == "" {
		c.Fault = errIncomplete
	} else if strings.HasPrefix(tool, "mcp__") {
		c.Kind = call.External
	}
	return c
}

// MCPCall names an MCP tool as Claude Code does, so that one rule matches it under every agent.
func MCPCall(server, tool string, input json.RawMessage) call.Call {
	return otherCall("mcp__"+server+"__"+tool, input)
}

// systemShell returns the dialect of a shell tool that has one name on every system.
func systemShell() call.Kind {
	if runtime.GOOS == "windows" {
		return call.PowerShell
	}
	return call.Shell
}

// search returns the operation of a search tool, which shows matching lines or else only names.
func search(path, glob string, showsLines bool) call.File {
	file := call.File{Op: call.Scan, Path: cmp.Or(path, "."), Glob: glob}
	if showsLines {
		file.Op = call.Read
	}
	return file
}

// derivedID pairs the events before and after a call that has no id. The same call, made again, gets the same.
func derivedID(e *call.Event) string {
	hash := fnv.New64a()
	c := e.Call
	fmt.Fprintf(hash, "%q %q %q %q %#v %#v", e.Subagent, e.Cwd, c.Tool, c.Command, c.Files, c.Arguments)
	return strconv.FormatUint(hash.Sum64(), 16)
}

// textResult returns the result of a call whose output is one replaceable text.
func textResult(output string, failed bool) call.Result {
	return call.Result{Failed: failed, Text: output, Output: toJSON(output)}
}
