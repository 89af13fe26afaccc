package agent

import (
	"os"
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// OpenWorkspace returns the workspace of an event, and records that a hook ran there.
func OpenWorkspace(event *call.Event, env proc.Env, now time.Time) *workspace.Workspace {
	ws := workspace.Open(env, event.Cwd, event.Start)
	ws.Visit(now)
	if event.Client == ClaudeName {
		ws.SetAdded(func() []string { return addedFolders(ws, event) })
	}
	return ws
}

// ExposeCLI puts bin/ on the Bash tool's PATH. The client does that itself,
// but not where the plugin's path holds a quote or the like.
func ExposeCLI(env proc.Env) {
	root := env.Get("CLAUDE_PLUGIN_ROOT")
	if !strings.ContainsAny(root, "'\"$`") || strings.Contains(root, ":") {
		return
	}
	file, err := os.OpenFile(env.Get("CLAUDE_ENV_FILE"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return // the agent offers no such file
	}
	defer file.Close()
	_, _ = file.WriteString(`export PATH="$PATH":` + text.Quote(root+"/bin") + "\n")
}

// LinkOffer returns what should follow a notice that names a command which the user's own terminal
// would not find, or "".
func LinkOffer(env proc.Env, notice string) string {
	if !strings.Contains(notice, "`grapnel ") || env.Get("CLAUDE_PLUGIN_ROOT") == "" {
		return ""
	}
	if _, err := env.Find("grapnel"); err == nil {
		return ""
	}
	return "here, type such a command after `!`. /grapnel:link puts it on your terminal's PATH."
}
