package install

import (
	"bytes"
	"encoding/json"
	"fmt"

	"grapnel/internal/agent"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// statusLine is Claude Code's setting of that name.
type statusLine struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	// RefreshInterval, in seconds, lets the line follow what happens between messages, such as `grapnel allow`.
	RefreshInterval int `json:"refreshInterval"`
}

// StatusLineFile returns a settings file of Claude Code's that sets a status line, or "".
func StatusLineFile(ws *workspace.Workspace) string {
	for _, file := range agent.ClaudeSettingsFiles(ws) {
		data, _ := fspath.Read(file, agent.MaxSettings) // the client takes nothing from it either
		doc, err := parseDocument(bytes.TrimPrefix(data, []byte(text.BOM)))
		if err == nil && member(&doc.Value, "statusLine") != nil {
			return file
		}
	}
	return ""
}

// AddStatusLine plans to give Claude Code a status line in the user's settings. It never replaces one.
func AddStatusLine(ws *workspace.Workspace, command string) (Edit, error) {
	if file := StatusLineFile(ws); file != "" {
		const remedy = "have its script run `grapnel status --line`"
		return Edit{}, fmt.Errorf("%s already sets a status line, which stays: %s", ws.Show(file), remedy)
	}
	claude := Target{Workspace: ws, Agent: agent.Agent{Name: agent.ClaudeName, EmptySettings: "{}\n"}}
	return claude.edit(ws.ClaudeDir()+"/settings.json", func(doc *document) error {
		setting, err := json.Marshal(statusLine{Type: "command", Command: command, RefreshInterval: 5})
		doc.add(doc.root(), "statusLine", setting)
		return err
	})
}
