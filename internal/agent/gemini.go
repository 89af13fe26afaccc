package agent

import (
	"encoding/json"
	"io"
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

func geminiAgent() Agent {
	return Agent{
		ID: "gemini", Name: "Gemini CLI",
		Hooks: []Hook{
			{"SessionStart", call.SessionStart},
			{"BeforeAgent", call.Prompt},
			{"BeforeTool", call.Before},
			{"Notification", call.Waiting},
			{"AfterTool", call.After},
			{"AfterAgent", call.Stop},
			{"SessionEnd", call.SessionEnd},
		},
		EmptySettings: "{}\n", Comments: true,
		NextStep:    "Start Gemini CLI anew. It runs hooks only in folders that you trust.",
		Limits:      "asks become refusals",
		dirVariable: "GEMINI_CLI_HOME", dirName: ".gemini", dirInVariable: true,
		userFile: "settings.json", projectFile: ".gemini/settings.json", mergesDuplicates: true,
		own:          "settings.json trustedFolders.json trusted_hooks.json policies extensions",
		ownInProject: ".gemini/settings.json .gemini/policies",
		ownInSystem:  "/etc/gemini-cli",
		adapter:      func(run hookRun) Adapter { return &gemini{hookRun: run} },
		entry: func(command string, timeout time.Duration) hookEntry {
			milliseconds := float64(timeout.Milliseconds())
			return hookEntry{Hooks: []hookEntry{{Name: "grapnel", Type: "command", Command: command, Timeout: milliseconds}}}
		},
		obstacles: geminiObstacles,
	}
}

// gemini is the adapter for Gemini CLI.
type gemini struct {
	hookRun
	// Gemini CLI drops context that is given before a call, so it is held in this file until after it.
	heldDir  state.Dir
	heldName string
	// truncates is set if Gemini CLI would cut the call's output short, which it does not do with a hook's.
	truncates bool
}

type geminiEvent struct {
	Session    string `json:"session_id"`
	Cwd        string `json:"cwd"` // where the session began
	Transcript string `json:"transcript_path"`
	Source     string `json:"source"`
	Prompt     string `json:"prompt"`
	Message    string `json:"prompt_response"`

	Tool  string          `json:"tool_name"`
	Input json.RawMessage `json:"tool_input"`
	MCP   *struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
	Response struct {
		Content json.RawMessage           `json:"llmContent"`
		Error   *struct{ Message string } `json:"error"`
	} `json:"tool_response"`
}

func (g *gemini) Decode(input []byte, env proc.Env) (*call.Event, error) {
	in, err := decodeEvent[geminiEvent](input)
	if err != nil {
		return nil, err
	}
	event := &call.Event{
		Moment: g.Moment(), Client: g.agent, CannotAsk: true,
		Session: in.Session, Transcript: in.Transcript, Cwd: in.Cwd, Start: in.Cwd, Resumed: in.Source == "resume",
	}
	switch event.Moment {
	case call.Prompt:
		event.Prompt, event.Automatic = typedPrompt(in.Prompt), strings.HasPrefix(in.Prompt, ownPrompt)
	case call.Stop:
		event.Message = in.Message
	case call.Before, call.After:
		var dir string
		event.Call, dir = geminiCall(in.Tool, in.Input)
		if in.MCP != nil {
			event.Call = MCPCall(in.MCP.Server, in.MCP.Tool, in.Input)
		} else if dir != "" {
			event.Cwd = fspath.Abs(fspath.Clean(in.Cwd), dir)
		}
		event.Call.ID = derivedID(event)
		g.heldDir = workspace.New(env, in.Cwd).State.Session(in.Session).Sub("held")
		g.heldName = event.Call.ID + ".json"
	}
	if event.Moment == call.After {
		event.Result = in.result(event.Call)
		g.truncates = event.Call.Kind != call.Files
	}
	return event, nil
}

// typedPrompt drops what hooks said at the session's start, which a headless run puts before the prompt.
func typedPrompt(prompt string) string {
	if _, typed, found := strings.Cut(prompt, "</hook_context>"); found && strings.HasPrefix(prompt, "<hook_context>") {
		return strings.TrimSpace(typed)
	}
	return prompt
}

func (e geminiEvent) result(c call.Call) call.Result {
	if e.Response.Error != nil { // the model is then shown this alone
		return textResult(e.Response.Error.Message, true)
	}
	result := textResult(textOf(e.Response.Content), false)
	if c.IsShell() {
		result.Text, result.Failed = GeminiOutput(result.Text)
	}
	return result
}

func (g *gemini) Encode(w io.Writer, a *call.Answer) error {
	context := a.Context()
	if g.Moment() == call.After {
		context = joinLines(g.takeHeld(), context)
	}
	// Gemini CLI drops the context of an answer that blocks, so there it follows the reason.
	out := g.output(a.Notice(), "")
	switch {
	case a.Decision != "": // a headless run hangs on an ask, and a hook cannot tell that it is in one
		out.Decision, out.Reason = "deny", joinLines(g.refusal(a), context)
	case a.Output != nil:
		output := maskedOutput(a)
		if g.truncates {
			output = withoutMiddle(output)
		}
		out.Decision, out.Reason = "deny", joinLines(output, context)
	case a.SendBack != "":
		out.Decision, out.Reason = "deny", sendBack(a)
	case g.Moment() != call.Before:
		out = g.output(a.Notice(), context)
	case context != "":
		_ = state.Write(g.heldDir, g.heldName, context) // advice is no reason to stop a call
	}
	return writeAnswer(w, out)
}

// joinLines joins the parts that are not empty.
func joinLines(first, second string) string { return strings.Trim(first+"\n"+second, "\n") }

// withoutMiddle cuts a long output as Gemini CLI does by default.
func withoutMiddle(output string) string {
	const head, tail = 8_000, 32_000
	characters := []rune(output)
	omitted := len(characters) - head - tail
	if omitted <= 0 {
		return output
	}
	return string(characters[:head]) + "\n\n... [" + text.Count(omitted, "character") + " omitted] ...\n\n" +
		string(characters[head+omitted:])
}

func (g *gemini) takeHeld() string {
	held, err := state.Read[string](g.heldDir, g.heldName)
	if err == nil {
		g.heldDir.Remove(g.heldName)
	}
	return held
}
