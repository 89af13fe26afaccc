//go:build unix

package hooklint

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"grapnel/internal/fspath"
	"grapnel/internal/sandbox"
	"grapnel/internal/text"
)

func command(code string) string { return fmt.Sprintf(`{"type": "command", "command": %q}`, code) }

func TestFindings(t *testing.T) {
	box := sandbox.New(t).At("~/my shop").Write(
		"hooks/good.sh", "#!/bin/sh\n# not $CLAUDE_FILE_PATH\ncommand -v jq >/dev/null || { echo 'jq is missing' >&2; exit 1; }\nin=$(cat)\n"+
			"if echo \"$in\" | grep -q x; then\n  echo 'blocked' >&2\n  exit 2\nfi\n",
		"hooks/good.py", "import json, sys\ntry:\n    d = json.load(sys.stdin)\nexcept ValueError:\n    sys.exit(1)\nprint(\n  'no', file=sys.stderr\n)\nsys.exit(2)\n",
		"hooks/bad.sh", "#!/bin/bash\r\nif grep -q rm; then\r\n  echo 'Blocked' >&2\r\n  exit 1\r\nfi\r\ntouch canary\r\n",
		"hooks/bad.py", "import os, sys\nprint(os.environ['CLAUDE_TOOL_NAME'])\nsys.exit(2)\n")
	ok := command("true")
	for _, c := range []struct{ event, matcher, handler, want string }{
		{"PostToolUse", "", command(`prettier --write "$CLAUDE_FILE_PATH"`), "unknown-variable"},
		{"PreToolUse", "", command(`echo "${CLAUDE_BASH_COMMAND}" >> log`), "unknown-variable"},
		{"PreToolUse", "", `{"type": "prompt", "prompt": "Is $CLAUDE_TOOL_INPUT safe?"}`, "unknown-variable"},
		{"PreToolUse", "", command(`grep -q sudo && exit 1`), "exit-1"},
		{"PreToolUse", "", command(`"$CLAUDE_PROJECT_DIR"/hooks/bad.sh`), "exit-1 line 4"},
		{"PreToolUse", "", `{"type": "command", "command": "python3", "args": ["${CLAUDE_PROJECT_DIR}/hooks/bad.py"]}`, "unknown-variable line 2 reason-on-stdout line 2"},
		{"PreToolUse", "", command(`bash -c 'grep -q x && { echo no; exit 2; }'`), "reason-on-stdout"},
		{"PostToolUse", "", command(`command -v ruff >/dev/null && ruff format .`), "absent-tool"},
		{"PostToolUse", "", command(`case $f in *.rs) which rustfmt && rustfmt "$f";; esac`), "absent-tool"},
		{"PostToolUse", "", command(`ruff format . 2>/dev/null || true`), "hidden-failure"},
		{"Stop", "", `{"type": "http", "url": "https://example.com", "timeout": 5000}`, "timeout-unit"},
		{"PreToolUse", "", command(`echo '{"decision": "block"}'`), "top-level-decision"},
		{"PreToolUse", "", command(`grep -q x && { echo "no"; exit 2; }; exit 0`), "reason-on-stdout"},
		{"PreToolUse", "", command(`jq -n '{hookSpecificOutput: {permissionDecision: "deny"}}'`), "missing-event-name"},
		{"PreToolUse", "mcp__memory", ok, "dead-matcher"},
		{"PreToolUse", "Bash(git commit:*)", ok, "dead-matcher"},
		{"PreToolUse", "Edit|write", ok, "dead-matcher"},
		{"PostToolUse", "*.py", ok, "dead-matcher"},
		{"SessionStart", "Bash", ok, "dead-matcher"},
		{"Stop", "Bash", ok, "ignored-matcher"},
		{"PreToolUse", "", `{"type": "command", "command": "true", "if": "Bash(git *) || Bash(gh *)"}`, "compound-if"},
		{"Stop", "", command(`${CLAUDE_PROJECT_DIR}/hooks/good.sh`), "unquoted-path"},
		{"Stop", "", command(`node "$CLAUDE_PROJECT_DIR/hooks/gone.js"`), "missing-script"},
		{"Stop", "", command(`hooks/good.py`), "not-executable"},
		{"Stop", "", `{"type": "mcp_tool", "server": "s"}`, "bad-handler"},
		{"OnLunch", "", ok, "unknown-event"},

		{"PreToolUse", "Edit|MultiEdit|Write", command(`"$CLAUDE_PROJECT_DIR/hooks/good.sh"`), ""},
		{"PreToolUse", "mcp__memory__.*", command(`python3 hooks/good.py`), ""},
		{"PreToolUse", "mcp__memory__read", `{"type": "mcp_tool", "server": "s", "tool": "t", "if": "Bash(git *)"}`, ""},
		{"PreToolUse", "Notebook(Edit|Read)", `{"type": "command", "command": "${CLAUDE_PROJECT_DIR}/hooks/good.sh", "args": [], "timeout": 1800}`, ""},
		{"PreToolUse", "^(?!Read)", command(`jq -n '{hookSpecificOutput: {hookEventName: "PreToolUse", permissionDecision: "ask"}}'`), ""},
		{"PostToolUse", "*", command(`CLAUDE_FILE_PATH=$(jq -r .tool_input.file_path); if command -v x; then x "$CLAUDE_FILE_PATH"; fi`), ""},
		{"PostToolUse", "", command(`n=$(grep -c x || true); command -v x && x; exit 0`), ""},
		{"SessionStart", "startup|resume", command(`[ -x ./optional.sh ] && ./optional.sh; cd /nowhere || exit 1`), ""},
		{"Stop", "", command(`echo '{"decision": "block", "reason": "go on"}'`), ""},
		{"Stop", "", `{"type": "agent", "prompt": "Check $ARGUMENTS; exit 1 || true"}`, ""},
	} {
		box.Write(".claude/settings.json", text.BOM+fmt.Sprintf(`{"hooks": {%q: [{"matcher": %q, "hooks": [%s]}]}}`, c.event, c.matcher, c.handler))
		var got []string
		for _, f := range File(box.Workspace(), box.Path(".claude/settings.json")) {
			if got = append(got, f.Check); strings.HasPrefix(f.Place, "line") {
				got = append(got, f.Place)
			}
			if f.Quote == "" || f.Note != (f.Check == "unknown-event") {
				t.Errorf("%+v", f)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s %s %s: got %q, want %q", c.event, c.matcher, c.handler, got, c.want)
		}
	}
	if box.Exists("canary") {
		t.Error("a hook was run")
	}
}

func TestUnreadableFile(t *testing.T) {
	box := sandbox.New(t)
	for content, want := range map[string]string{"{\n\"hooks\": {,}}": "line 2 is not valid JSON", "{\n\n\"hooks\": []}": "line 3: hooks cannot be a JSON array"} {
		sandbox.Contains(t, fmt.Sprint(File(box.Write("h.json", content).Workspace(), box.Path("h.json"))), want)
	}
}

func TestOurOwnHooksAreClean(t *testing.T) {
	cwd, _ := os.Getwd()
	if found := File(sandbox.New(t).Workspace(), fspath.Abs(cwd, "../../hooks/hooks.json")); found != nil {
		t.Errorf("%+v", found)
	}
}
