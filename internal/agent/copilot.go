package agent

import (
	"cmp"
	"encoding/json"
	"io"
	"regexp"
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
	"grapnel/internal/workspace"
)

func copilotAgent() Agent {
	return Agent{
		ID: "copilot", Name: "Copilot CLI",
		Hooks: []Hook{
			{"sessionStart", call.SessionStart},
			{"subagentStart", call.SubagentStart},
			{"userPromptSubmitted", call.Prompt},
			{"preToolUse", call.Before},
			{"notification", call.Waiting},
			{"postToolUse", call.After},
			{"postToolUseFailure", call.After},
			{"agentStop", call.Stop},
			{"sessionEnd", call.SessionEnd},
		},
		EmptySettings: "{\n  \"version\": 1\n}\n",
		NextStep:      "Start Copilot CLI anew. It runs a project's hooks only in folders that you trust.",
		Limits:        "masking is off for the errors of tools other than the shell",
		dirVariable:   "COPILOT_HOME", dirName: ".copilot",
		userFile: "hooks/grapnel.json", projectFile: ".github/hooks/grapnel.json",
		own:          "hooks settings.json config.json mcp-config.json permissions-config.json installed-plugins",
		ownInProject: ".github/hooks .github/copilot/settings.json .github/copilot/settings.local.json",
		adapter:      func(run hookRun) Adapter { return copilot{run} },
		entry: func(command string, timeout time.Duration) hookEntry {
			return hookEntry{Type: "command", Command: command, TimeoutSec: timeout.Seconds()}
		},
		obstacles: copilotObstacles,
	}
}

// copilot is the adapter for Copilot CLI.
type copilot struct{ hookRun }

type copilotEvent struct {
	Session      string `json:"sessionId"` // in a subagent, its own id
	Subagent     string `json:"agentId"`
	Parent       string `json:"parentAgentId"`
	Cwd          string `json:"cwd"`
	Transcript   string `json:"transcriptPath"`
	Source       string `json:"source"`
	Prompt       string `json:"prompt"`
	Notification string `json:"notification_type"`

	Tool   string          `json:"toolName"`
	Input  json.RawMessage `json:"toolArgs"`
	Result *copilotResult  `json:"toolResult"`
	Error  string          `json:"error"` // in place of a result
}

type copilotResult struct {
	Type string `json:"resultType"`
	Text string `json:"textResultForLlm"`
}

func (c copilot) Decode(input []byte, env proc.Env) (*call.Event, error) {
	in, err := decodeEvent[copilotEvent](input)
	if err != nil {
		return nil, err
	}
	event := &call.Event{
		Moment: c.Moment(), Client: c.agent,
		Session: cmp.Or(in.Parent, in.Session), Transcript: in.Transcript,
		Cwd: in.Cwd, Start: cmp.Or(env.Get("COPILOT_PROJECT_DIR"), in.Cwd),
		Resumed: in.Source == "resume", Prompt: in.Prompt,
	}
	if in.Parent != "" {
		event.Subagent = in.Subagent
	}
	switch event.Moment {
	case call.Prompt:
		event.Automatic = event.Subagent != "" || strings.HasPrefix(in.Prompt, ownPrompt)
	case call.Before, call.After:
		event.Call = CopilotCall(in.Tool, in.Input, func() []string { return copilotServers(workspace.New(env, in.Cwd)) })
		event.Call.ID = derivedID(event)
	case call.Waiting:
		if in.Notification != "permission_prompt" {
			event.Moment = ""
		}
	case call.Stop:
		if event.Subagent != "" { // the turn goes on
			event.Moment = ""
		}
	}
	if event.Moment == call.After {
		event.Result = in.result()
	}
	return event, nil
}

func (e copilotEvent) result() call.Result {
	if e.Result == nil {
		return call.Result{Failed: true, Text: e.Error}
	}
	failure := regexp.MustCompile(`^<shellId: .* exit code [1-9]\d*>$`)
	lastLine := e.Result.Text[strings.LastIndexByte(e.Result.Text, '\n')+1:]
	return textResult(e.Result.Text, failure.MatchString(lastLine))
}

type copilotAnswer struct {
	Permission       call.Decision `json:"permissionDecision,omitempty"`
	PermissionReason string        `json:"permissionDecisionReason,omitempty"`
	Result           copilotResult `json:"modifiedResult,omitzero"`
	Decision         string        `json:"decision,omitempty"`
	Reason           string        `json:"reason,omitempty"`
	Context          string        `json:"additionalContext,omitempty"`
}

// copilotProgress, on a line before the answer, is the one way to tell the user something.
type copilotProgress struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (c copilot) Encode(w io.Writer, a *call.Answer) error {
	if notice := a.Notice(); notice != "" {
		if err := writeJSON(w, copilotProgress{"progress", notice}); err != nil {
			return err
		}
	}
	out := copilotAnswer{Permission: a.Decision, PermissionReason: a.Reason, Context: a.Context()}
	switch {
	case a.Decision == call.Ask: // a headless run turns it into a refusal
		out.PermissionReason += "\nWithout a prompt this is a refusal, which the user can lift with " +
			"`grapnel allow` in their own terminal."
	case a.Output != nil:
		out.Result = copilotResult{"success", textOf(a.Output)}
	case a.SendBack != "":
		out.Decision, out.Reason = "block", sendBack(a)
	}
	return writeAnswer(w, out)
}
