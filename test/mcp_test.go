//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"grapnel/internal/sandbox"
)

// An mcpTool answers a call with text. It runs in the test's own process.
type mcpTool func(arguments map[string]string) string

// An mcpServer offers tools, by name, over MCP's HTTP transport.
type mcpServer map[string]mcpTool

func (s mcpServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		ID     json.RawMessage
		Method string
		Params struct {
			ProtocolVersion, Name string
			Arguments             map[string]string
		}
	}
	if r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&request) != nil {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	if request.ID == nil { // a notification
		w.WriteHeader(http.StatusAccepted)
		return
	}
	answer := `"error":{"code":-32601,"message":"no such method"}`
	switch params := request.Params; request.Method {
	case "initialize":
		answer = fmt.Sprintf(`"result":{"protocolVersion":%q,"capabilities":{"tools":{}},"serverInfo":{"name":"mock","version":"1"}}`, params.ProtocolVersion)
	case "tools/list":
		var tools []string
		for name := range s {
			tools = append(tools, fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"}}`, name))
		}
		answer = `"result":{"tools":[` + strings.Join(tools, ",") + `]}`
	case "tools/call":
		answer = `"result":{"content":[{"type":"text","text":` + encode(s[params.Name](params.Arguments)) + `}]}`
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, answer)
}

// withMCP returns the same client with an MCP server, all of whose tools are allowed.
// The model calls one as call{"mcp__SERVER__TOOL", arguments}.
func (c *claudeCode) withMCP(name string, server mcpServer) *claudeCode {
	return c.plus(
		"--mcp-config", fmt.Sprintf(`{"mcpServers":{%q:{"type":"http","url":%q}}}`, name, serve(c.t, server)),
		"--allowedTools", "mcp__"+name)
}

func TestMCPOutputIsMasked(t *testing.T) {
	c := withPlugin(t)
	c.Populate()
	var calls atomic.Int32
	search := func(arguments map[string]string) string {
		calls.Add(1)
		return arguments["for"] + " is " + sandbox.Secret
	}
	s := c.withMCP("files", mcpServer{"search": search}).run("", call{"mcp__files__search", map[string]string{"for": "the key"}})
	sandbox.Contains(t, s.messages, "the key is [grapnel:masked API_KEY]")
	sandbox.Contains(t, strings.Join(s.requests, ""), "!"+sandbox.Secret)
	if calls.Load() != 1 {
		t.Errorf("the tool ran %d times", calls.Load())
	}
}
