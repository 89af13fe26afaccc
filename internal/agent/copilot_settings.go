package agent

import (
	"encoding/json"
	"maps"
	"slices"

	"grapnel/internal/workspace"
)

func copilotObstacles(s setup) (obstacles []string) {
	project := s.ws.Project + "/.github/copilot"
	for _, file := range []string{
		s.file, s.dir + "/settings.json", project + "/settings.json", project + "/settings.local.json",
	} {
		if readSettings[struct{ DisableAllHooks bool }](s.read, file).DisableAllHooks {
			obstacles = append(obstacles, "disableAllHooks in "+s.ws.Show(file)+" turns them off")
		}
	}
	return obstacles
}

// copilotServers returns the names of the MCP servers that are built in or configured.
func copilotServers(ws *workspace.Workspace) []string {
	type config struct{ MCPServers map[string]json.RawMessage }
	names := []string{"github-mcp-server"}
	for _, file := range []string{
		copilotAgent().Dir(ws) + "/mcp-config.json", ws.Project + "/.mcp.json", ws.Project + "/.github/mcp.json",
	} {
		names = slices.AppendSeq(names, maps.Keys(readSettings[config](readPlain, file).MCPServers))
	}
	return names
}
