package doctor

import (
	"fmt"
	"testing"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/agent/link"
	"grapnel/internal/sandbox"
)

// checks returns what one part of the exam reports.
func checks(box *sandbox.Box, part func(*exam)) string {
	e := &exam{ws: box.Workspace()}
	part(e)
	return fmt.Sprint(e.Checks)
}

func TestEnabled(t *testing.T) {
	const off, on = `{"enabledPlugins": {"grapnel@grapnel": false}}`, `{"enabledPlugins": {"grapnel@grapnel": true}}`
	for _, c := range []struct{ user, local, want string }{
		{on, `{}`, "[]"},
		{off, `{}`, "problem the plugin is disabled in ~/.claude/settings.json"},
		{off, on, "[]"},
		{on, off, "disabled in .claude/settings.local.json"},
		{`{"enabledPlugins": {"other@grapnel": false}}`, `{}`, "[]"},
		{`{"disableAllHooks": true}`, `{"disableAllHooks": false}`, "[]"},
		{`{"disableAllHooks": true}`, `{}`, "problem disableAllHooks in ~/.claude/settings.json"},
		{`{}`, `{"disableAllHooks": true}`, "problem disableAllHooks in .claude/settings.local.json"},
	} {
		box := sandbox.New(t).Write("~/.claude/settings.json", c.user, ".claude/settings.local.json", c.local)
		sandbox.Contains(t, checks(box, func(e *exam) { e.enabled(agent.ClaudeSettingsFiles(e.ws)) }), c.want)
	}
}

func TestOldClient(t *testing.T) {
	for version, want := range map[string]bool{
		"2.1.59 (Claude Code)": true, "1.9.999": true, "2.1.259 (Claude Code)": false, "10.0.0": false, "nightly": false,
	} {
		if isOlder(version, firstReliable) != want {
			t.Errorf("%s is old: %v", version, !want)
		}
	}
}

func TestLastRun(t *testing.T) {
	box, now := sandbox.New(t), time.Now()
	lastRun := func(e *exam) { e.lastRun(now) }
	sandbox.Contains(t, checks(box, lastRun), "note none has run yet")
	box.At("~/blog").Workspace().Visit(now.Add(-time.Minute))
	sandbox.Contains(t, checks(box, lastRun), "note none in this project yet; one ran elsewhere 1m0s ago")
	box.Workspace().Visit(now.Add(-time.Hour))
	sandbox.Contains(t, checks(box, lastRun), "ok ran in this project 1h0m0s ago")
}

func TestCommand(t *testing.T) {
	sandbox.NeedUnix(t, "shell scripts")
	box := sandbox.New(t).With("PATH=/usr/bin:/bin")
	onPath := box.With("PATH=/usr/bin:/bin:" + box.Path("~/.local/bin"))
	command := func(e *exam) { e.command(t.Context()) }
	sandbox.Contains(t, checks(box, command), "note grapnel is not on your own PATH: run /grapnel:link")
	box.Must(link.Write(link.CLIFile(box.Workspace()), box.Path("~/plugin"), link.CLI))
	sandbox.Contains(t, checks(box, command), "note linked, but ~/.local/bin is not on your PATH")
	sandbox.Contains(t, checks(onPath, command), "note ", "uninstalled or moved")
	box.Write("~/plugin/bin/grapnel", "#!/bin/sh\n")
	sandbox.Contains(t, checks(onPath, command), "ok ~/.local/bin/grapnel")
}

func TestBrokenHandlersAreProblems(t *testing.T) {
	sandbox.NeedUnix(t, "shell scripts")
	const handler = `[{"hooks": [{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/hook", "args": []}]}]`
	const hooks = `{"hooks": {"SessionStart": ` + handler + `, "UserPromptSubmit": ` + handler + `}}`
	for script, want := range map[string]string{
		"echo broken >&2; exit 1": "problem SessionStart: the handler failed: exit status 1 broken",
		"true":                    `problem UserPromptSubmit: unexpected answer ""`,
		"echo 'Now: '":            "problem PreToolUse: hooks.json has no handler for it",
	} {
		box := sandbox.New(t).Write(".claude-plugin/plugin.json", "{}", "hooks/hooks.json", hooks, "hook", "#!/bin/sh\n"+script)
		sandbox.Contains(t, checks(box, func(e *exam) { e.handlers(t.Context(), box.Project) }), want)
	}
}
