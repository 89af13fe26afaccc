package transcript

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/agent"
	"grapnel/internal/agent/call"
)

type codexRecord struct {
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	Payload   struct {
		Type string     `json:"type"`
		Item *codexItem `json:"item"`
	} `json:"payload"`
}

// A codexItem is a prompt, or a call that has ended. It is the same whether or not the model made the call from code.
type codexItem struct {
	Type    string  `json:"type"`
	ID      string  `json:"id"`
	Status  string  `json:"status"`
	Content content `json:"content"`

	Command []string `json:"command"` // a shell, its flags, and the line
	Output  string   `json:"aggregated_output"`

	Changes map[string]struct {
		Content string `json:"content"` // of a new file
		Diff    string `json:"unified_diff"`
	} `json:"changes"`

	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Result    struct {
		Content content `json:"content"`
	} `json:"result"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

func (r *Reader) decodeCodex(line []byte) {
	var rec codexRecord
	if !r.unmarshal(line, &rec) {
		return
	}
	step, item := r.stepAt(rec.Timestamp), rec.Payload.Item
	if rec.Payload.Type == "turn_aborted" {
		r.interrupted(step, "")
	}
	if rec.Payload.Type != "item_completed" || item == nil {
		return
	}
	if item.Type == "UserMessage" {
		r.said(step, item.ID, item.Content.text())
	} else if c, found := item.call(); found {
		r.called(step, item.ID, c)
		output := item.Output + item.Result.Content.text() + item.Error.Message
		r.ended(step, item.ID, newResult(output, item.Status != "completed", item.Status == "declined"))
	}
}

func (item *codexItem) call() (c call.Call, found bool) {
	switch {
	case item.Type == "CommandExecution" && len(item.Command) > 0:
		return call.Call{Tool: "Bash", Kind: call.Shell, Command: item.Command[len(item.Command)-1]}, true
	case item.Type == "McpToolCall":
		return agent.MCPCall(item.Server, item.Tool, item.Arguments), true
	case item.Type == "FileChange" && len(item.Changes) > 0:
		c = call.Call{Tool: "apply_patch", Kind: call.Files}
		for _, path := range slices.Sorted(maps.Keys(item.Changes)) {
			change := item.Changes[path]
			added, removed := change.Content+linesAfter("+", change.Diff), linesAfter("-", change.Diff)
			c.Files = append(c.Files, call.File{Op: call.Edit, Path: path, Text: added, Old: removed})
		}
		return c, true
	}
	return c, false
}

// linesAfter returns the lines of a diff that have a mark, without it.
func linesAfter(mark, diff string) string {
	var marked strings.Builder
	for line := range strings.Lines(diff) {
		if rest, found := strings.CutPrefix(line, mark); found {
			marked.WriteString(rest)
		}
	}
	return marked.String()
}
