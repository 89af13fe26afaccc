package agent

import (
	"encoding/json"
	"regexp"
	"strings"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// projectFlag ends the command of a project's hook, which gives way to the user's own.
const projectFlag = "--project"

// hookEntry is an element of an event's list in a settings file: a handler, or a group of them.
type hookEntry struct {
	Hooks []hookEntry `json:"hooks,omitempty"`

	Name       string  `json:"name,omitempty"`
	Type       string  `json:"type,omitempty"`
	Command    string  `json:"command,omitempty"`
	Timeout    float64 `json:"timeout,omitempty"`
	TimeoutSec float64 `json:"timeoutSec,omitempty"`
}

// Entry returns the JSON to add to an event's list, so that the agent runs a command.
func (a Agent) Entry(hook Hook, command string) json.RawMessage {
	return toJSON(a.entry(command, hook.timeout()))
}

// Command returns the shell command that starts the grapnel-hook at program.
// Codex wants its approval renewed when this text changes, so keep it as it is.
func (a Agent) Command(ws *workspace.Workspace, program string, hook Hook, scope Scope) string {
	args := " " + a.ID + " " + hook.Event
	if scope == Project && !a.mergesDuplicates {
		args += " " + projectFlag
	}
	if strings.HasSuffix(program, ".exe") { // the agents run hooks in PowerShell
		return "& '" + strings.ReplaceAll(program, "'", "''") + "'" + args
	}
	// From ~, the command also holds for whoever shares the file.
	if rest, inHome := fspath.Rel(ws.Home, program); inHome {
		return "~/" + shellWord(rest) + args + " || " + a.fallback(hook)
	}
	return shellWord(program) + args + " || " + a.fallback(hook)
}

// fallback returns the command that answers for a program that is gone or cannot be
// built. Without it Codex would say nothing, and the others would refuse every call.
func (a Agent) fallback(hook Hook) string {
	const off = "Grapnel is off: its hook did not run. See grapnel doctor."
	var answer call.Answer
	switch hook.moment {
	case call.Prompt:
		answer.Warn(off)
		answer.Tell("Tell the user: " + off) // a headless agent may show no notice
	case call.Before:
		answer.Warn(off)
	default:
		return "true"
	}
	var output strings.Builder
	_ = a.adapter(hookRun{a.Name, hook}).Encode(&output, &answer) // a Builder takes everything
	command := `printf '%s\n'`
	for line := range strings.Lines(output.String()) {
		command += " " + text.Quote(strings.TrimSpace(line))
	}
	return command
}

func shellWord(word string) string {
	if regexp.MustCompile(`^[\w./-]+$`).MatchString(word) {
		return word
	}
	return text.Quote(word)
}

// Owns reports whether a command in the agent's settings is one of Grapnel's.
func (a Agent) Owns(command string) bool {
	return regexp.MustCompile(`\bgrapnel-hook(\.exe)?['"]? ` + a.ID + ` \w`).MatchString(command)
}
