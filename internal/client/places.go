package client

import (
	"grapnel/internal/fspath"
	"grapnel/internal/workspace"
)

// OwnFiles returns the files and folders that decide how an agent behaves, and whether Grapnel runs in it.
func OwnFiles(ws *workspace.Workspace) []string {
	own := []string{ws.Home + "/.claude.json", ws.ClaudeDir() + "/plugins", "/etc/claude-code", "/Library/Application Support/ClaudeCode"}
	for _, dir := range []string{ws.ClaudeDir(), ws.Project + "/.claude", ws.Start + "/.claude"} {
		own = append(own, dir+"/settings.json", dir+"/settings.local.json")
	}
	// A checkout of Grapnel that runs in place can still be worked on.
	root := fspath.Clean(ws.Env.Get("CLAUDE_PLUGIN_ROOT"))
	if root != "" && !fspath.Within(root, ws.Project) && !fspath.Within(ws.Project, root) {
		own = append(own, root)
	}
	return own
}
