package hook

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/config"
	"grapnel/internal/sandbox"
)

type panicking struct{}

func (panicking) Read([]byte) (int, error) { panic("boom") }

func TestPanicIsContained(t *testing.T) {
	for event, want := range map[string]string{agent.PreToolUse: `"ask","permissionDecisionReason":"Grapnel: this call could not be checked: internal error: boom`, agent.Stop: "!{"} {
		var out strings.Builder
		Main([]string{event}, panicking{}, &out, sandbox.New(t).Env)
		sandbox.Contains(t, out.String(), want)
	}
}

func TestOversizedCallIsAskedAbout(t *testing.T) {
	var out strings.Builder
	Main(nil, strings.NewReader(strings.Repeat(" ", agent.MaxEvent+1)), &out, sandbox.New(t).Env)
	sandbox.Contains(t, out.String(), `"ask"`, "limit of 32 MiB")
}

func TestHostDoesNotTimeOutBeforeTheChecks(t *testing.T) {
	settings, err := agent.ReadClaudeSettings("../../hooks/hooks.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, event := range []string{agent.PreToolUse, agent.PostToolUse, agent.PostToolUseFailure} {
		if timeout := settings.Hooks[event][0].Hooks[0].Timeout; timeout < (config.MaxCheckTime + time.Minute).Seconds() {
			t.Errorf("%s times out after %v seconds", event, timeout)
		}
	}
}

func TestTheDebugLogIsRedactedAndBounded(t *testing.T) {
	const value = "tok_9f3b7c21d84e46a0b5c1"
	box := sandbox.New(t).With("GRAPNEL_DEBUG=1").Write(".env", "API_KEY="+value)
	state := box.Workspace().State
	box.Write(state.Path(debugFile), strings.Repeat("old\n", debugBytes))
	event := fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":"Bash","tool_input":{"command":"echo %s"}}`,
		box.Project, value)
	Main([]string{agent.PreToolUse}, strings.NewReader(event), io.Discard, box.Env)
	sandbox.Contains(t, box.Read(state.Path(debugFile)), `"subject":"echo `, `"name":"guard"`, "!"+value, "!old")
	if !box.Exists(state.Path(olderDebugFile)) {
		t.Error("the full log was not kept")
	}
}
