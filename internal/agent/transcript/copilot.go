package transcript

import (
	"encoding/json"
	"strings"

	"grapnel/internal/agent"
)

type copilotRecord struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	Timestamp string `json:"timestamp"`
	Data      struct {
		Content content `json:"content"`

		CallID    string          `json:"toolCallId"`
		Tool      string          `json:"toolName"`
		Server    string          `json:"mcpServerName"`
		Arguments json.RawMessage `json:"arguments"`

		Success        bool                           `json:"success"`
		ShellExecution struct{ ExitCode int }         `json:"shellExecution"`
		Result         struct{ Content string }       `json:"result"`
		Error          struct{ Message, Code string } `json:"error"`
	} `json:"data"`
}

func (r *Reader) decodeCopilot(line []byte) {
	var rec copilotRecord
	if !r.unmarshal(line, &rec) {
		return
	}
	switch step, data := r.stepAt(rec.Timestamp), rec.Data; rec.Type {
	case "user.message":
		r.said(step, rec.ID, data.Content.text())
	case "abort":
		r.interrupted(step, rec.ID)
	case "tool.execution_start":
		servers := func() []string { return []string{data.Server} }
		r.called(step, data.CallID, agent.CopilotCall(data.Tool, data.Arguments, servers))
	case "tool.execution_complete":
		output, _, _ := strings.Cut(data.Result.Content, "\n<shellId: ")
		failed := !data.Success || data.ShellExecution.ExitCode != 0
		r.ended(step, data.CallID, newResult(output+data.Error.Message, failed, data.Error.Code == "rejected"))
	}
}
