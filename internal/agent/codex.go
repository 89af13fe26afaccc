package agent

import (
	"encoding/json"
	"io"
	"os"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
)

func codexAgent() Agent {
	return Agent{
		ID: "codex", Name: "Codex",
		Hooks: []Hook{
			{"SessionStart", call.SessionStart},
			{"SubagentStart", call.SubagentStart},
			{"UserPromptSubmit", call.Prompt},
			{"PreToolUse", call.Before},
			{"PermissionRequest", call.Waiting},
			{"PostToolUse", call.After},
			{"Stop", call.Stop},
			{"SessionEnd", call.SessionEnd},
		},
		EmptySettings: "{}\n", ByPosition: true,
		NextStep: "Start Codex anew. It reads a project's hooks only in folders that you trust.",
		Limits: "asks become refusals, and masking is off for the early output of a long command " +
			"and for failed MCP calls",
		dirVariable: "CODEX_HOME", dirName: ".codex",
		userFile: "hooks.json", projectFile: ".codex/hooks.json",
		own:          "hooks.json config.toml managed_config.toml rules plugins",
		ownInProject: ".codex/hooks.json .codex/config.toml .codex/rules",
		ownInSystem:  "/etc/codex",
		adapter:      func(run hookRun) Adapter { return codex{run} },
		entry: func(command string, timeout time.Duration) hookEntry {
			return hookEntry{Hooks: []hookEntry{{Type: "command", Command: command, Timeout: timeout.Seconds()}}}
		},
		obstacles: codexObstacles,
	}
}

// codex is the adapter for Codex. Its events have Claude Code's form, but their Cwd is the one that the model chose.
type codex struct{ hookRun }

func (c codex) Decode(input []byte, _ proc.Env) (*call.Event, error) {
	in, err := decodeEvent[ClaudeEvent](input)
	if err != nil {
		return nil, err
	}
	start, _ := os.Getwd() // hooks run where the session began, and nothing else tells it
	event := &call.Event{
		Moment: c.Moment(), Client: c.agent, CannotAsk: true,
		Session: in.SessionID, Subagent: in.AgentID, Transcript: in.Transcript, Cwd: in.Cwd, Start: start,
		Resumed: in.Source == "resume", Prompt: in.Prompt, Message: in.LastMessage, Automatic: in.AgentID != "",
	}
	if event.Moment == call.Before || event.Moment == call.After {
		event.Call = codexCall(in.Tool, in.Input.Raw)
		event.Call.ID = in.ToolUseID
	}
	if event.Moment == call.After {
		failed := event.Call.IsShell() && codexExitCode(in.Transcript, in.ToolUseID) != 0
		event.Result = textResult(textOf(in.Response), failed)
	}
	return event, nil
}

func codexCall(tool string, input json.RawMessage) call.Call {
	var in struct{ Command, Path string }
	err := json.Unmarshal(input, &in)
	c := call.Call{Tool: tool}
	switch tool {
	case "Bash":
		c.Kind, c.Command = systemShell(), in.Command
	case "apply_patch":
		c.Files = patchFiles(in.Command)
	case "view_image":
		c.Files = []call.File{{Op: call.Read, Path: in.Path}}
	default:
		return otherCall(tool, input)
	}
	return checked(c, err)
}

// codexExitCode returns the exit code of a command that has just ended, or 0 if it is unknown.
// Codex tells hooks none, but notes it in the transcript before it starts them.
func codexExitCode(transcript, callID string) int {
	const tail = 2 << 20 // the note also holds the command's output
	lines, _ := LinesAfter(transcript, max(0, TranscriptSize(transcript)-tail), toJSON(callID))
	for _, line := range lines {
		var note struct {
			Payload struct {
				Item struct {
					ID       string
					ExitCode *int `json:"exit_code"`
				}
			}
		}
		err := json.Unmarshal(line, &note)
		if item := note.Payload.Item; err == nil && item.ID == callID && item.ExitCode != nil {
			return *item.ExitCode
		}
	}
	return 0
}

func (c codex) Encode(w io.Writer, a *call.Answer) error {
	out := c.output(a.Notice(), a.Context())
	switch {
	case a.Decision != "": // Codex runs a call that a hook asks about
		out.Specific.Event, out.Specific.Decision, out.Specific.Reason = c.hook.Event, call.Deny, c.refusal(a)
	case a.Output != nil:
		out.Decision, out.Reason = "block", maskedOutput(a)
	case a.SendBack != "":
		out.Decision, out.Reason = "block", sendBack(a)
	}
	return writeAnswer(w, out)
}
