package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

// A sample is an event, and text that the answer must hold. With none, the answer must be silence.
type sample struct {
	event agent.ClaudeEvent
	want  string
}

const canary = "canary-4f9c2e7a1b"

func samples() []sample {
	const denied = `"permissionDecision":"deny"`
	before := func(tool string, input agent.ClaudeInput) agent.ClaudeEvent {
		return agent.ClaudeEvent{Name: agent.PreToolUse, Tool: tool, Input: input}
	}
	leak := []byte(`{"stdout":"` + canary + `"}`)
	return []sample{
		{agent.ClaudeEvent{Name: agent.SessionStart, Source: "startup"}, ""},
		{agent.ClaudeEvent{Name: agent.UserPromptSubmit, Prompt: "hello"}, "Now: "},
		{before("Bash", agent.ClaudeInput{Command: new("ls")}), ""},
		{before("Bash", agent.ClaudeInput{Command: new("chmod 777 canary")}), denied},
		{before("Read", agent.ClaudeInput{FilePath: ".env"}), denied},
		{agent.ClaudeEvent{Name: agent.PostToolUse, Tool: "Bash", Response: leak}, "SAMPLE_TOKEN"},
		{agent.ClaudeEvent{Name: agent.PostToolUseFailure, Tool: "Bash", Error: "Exit code 1"}, ""},
		{agent.ClaudeEvent{Name: agent.Notification, NotificationType: "permission_prompt"}, ""},
		{agent.ClaudeEvent{Name: agent.Stop}, ""},
		{agent.ClaudeEvent{Name: agent.SessionEnd}, ""},
	}
}

// handlers starts the plugin's real handlers, in a scratch project with state and configuration of its own.
func (e *exam) handlers(ctx context.Context, root string) {
	if err := e.trySamples(ctx, root); err != nil {
		e.add("hooks", Problem, "%s", text.Line(err.Error(), 400))
		return
	}
	e.add("hooks", OK, "the handlers in %s answered %s", e.ws.Show(root), text.Count(len(samples()), "sample event"))
}

func (e *exam) trySamples(ctx context.Context, root string) error {
	settings, err := agent.ReadClaudeSettings(root + "/hooks/hooks.json")
	if err != nil {
		return fmt.Errorf("read hooks.json: %w", err)
	}
	scratch, err := os.MkdirTemp("", "grapnel-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	env := slices.Concat(e.ws.Env, proc.Env{
		"CLAUDE_PLUGIN_ROOT=" + root, "CLAUDE_PROJECT_DIR=" + scratch, "CLAUDE_ENV_FILE=",
		"XDG_STATE_HOME=" + scratch, "XDG_CONFIG_HOME=" + scratch,
		"CLAUDE_CODE_SESSION_ATTENDED=0", "SAMPLE_TOKEN=" + canary,
	})
	for _, s := range samples() {
		s.event.SessionID, s.event.Cwd = "doctor", scratch
		if err := s.try(ctx, settings, root, env); err != nil {
			return fmt.Errorf("%s: %w", s.event.Name, err)
		}
	}
	return nil
}

func (s sample) try(ctx context.Context, settings agent.ClaudeSettings, root string, env proc.Env) error {
	input, err := json.Marshal(s.event)
	if err != nil {
		return err
	}
	var answers bytes.Buffer
	ran := false
	for _, group := range settings.Hooks[s.event.Name] {
		if !group.Matches(s.event.Tool + s.event.NotificationType + s.event.Source) {
			continue
		}
		for _, h := range group.Hooks {
			if h.Args == nil { // a line for the shell, which builds the programs on Windows
				continue
			}
			args := append([]string{strings.ReplaceAll(h.Command, "${CLAUDE_PLUGIN_ROOT}", root)}, h.Args...)
			out, err := proc.Cmd{Args: args, Dir: s.event.Cwd, Env: env, Stdin: string(input)}.Run(ctx)
			if err != nil {
				return fmt.Errorf("the handler failed: %w %s", err, out.Stderr)
			}
			ran = true
			answers.WriteString(out.Stdout)
		}
	}
	mustBeSilent := s.want == "" && s.event.Name != agent.SessionStart
	switch got := answers.String(); {
	case !ran:
		return errors.New("hooks.json has no handler for it")
	case !strings.Contains(got, s.want), mustBeSilent && got != "":
		return fmt.Errorf("unexpected answer %q", got)
	}
	return nil
}
