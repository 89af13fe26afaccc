package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"grapnel/internal/fspath"
	"grapnel/internal/proc"
	"grapnel/internal/protocol"
	"grapnel/internal/text"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A sample is an event, and text that the answer must hold. With none, the answer must be silence.
type sample struct {
	event protocol.Event
	want  string
}

const canary = "canary-4f9c2e7a1b"

func samples() []sample {
	return []sample{
		{protocol.Event{Name: protocol.SessionStart, Source: "startup"}, ""},
		{protocol.Event{Name: protocol.UserPromptSubmit, Prompt: "hello"}, "Now: "},
		{protocol.Event{Name: protocol.PreToolUse, Tool: "Bash", Input: protocol.Input{Command: new("ls")}}, ""},
		{protocol.Event{Name: protocol.PreToolUse, Tool: "Bash", Input: protocol.Input{Command: new("chmod 777 canary")}}, `"permissionDecision":"deny"`},
		{protocol.Event{Name: protocol.PreToolUse, Tool: "Read", Input: protocol.Input{FilePath: ".env"}}, `"permissionDecision":"deny"`},
		{protocol.Event{Name: protocol.PostToolUse, Tool: "Bash", Response: []byte(`{"stdout":"` + canary + `"}`)}, "SAMPLE_TOKEN"},
		{protocol.Event{Name: protocol.PostToolUseFailure, Tool: "Bash", Error: "Exit code 1"}, ""},
		{protocol.Event{Name: protocol.Notification, NotificationType: "permission_prompt"}, ""},
		{protocol.Event{Name: protocol.Stop}, ""},
		{protocol.Event{Name: protocol.SessionEnd}, ""},
	}
}

// handlers starts the plugin's real handlers, in a scratch project with state and configuration of its own.
func (e *exam) handlers(ctx context.Context, self string) {
	var root string
	for dir := range fspath.Upward(fspath.Real(fspath.Clean(self))) {
		if root == "" && fspath.Exists(dir+"/.claude-plugin/plugin.json") {
			root = dir
		}
	}
	if root == "" {
		e.add("hooks", Problem, "%s is not inside the plugin's folder: run the grapnel in its bin/", self)
		return
	}
	if err := e.trySamples(ctx, root); err != nil {
		e.add("hooks", Problem, "%s", text.Line(err.Error(), 400))
		return
	}
	e.add("hooks", OK, "the handlers in %s answered %s", e.ws.Show(root), text.Count(len(samples()), "sample event"))
}

func (e *exam) trySamples(ctx context.Context, root string) error {
	settings, err := protocol.ReadSettings(root + "/hooks/hooks.json")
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
		"CLAUDE_PLUGIN_ROOT=" + root, "CLAUDE_PROJECT_DIR=" + scratch, "XDG_STATE_HOME=" + scratch, "XDG_CONFIG_HOME=" + scratch,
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

func (s sample) try(ctx context.Context, settings protocol.Settings, root string, env proc.Env) error {
	input, err := json.Marshal(s.event)
	if err != nil {
		return err
	}
	var answers bytes.Buffer
	ran := false
	for _, group := range settings.Hooks[s.event.Name] {
		if matches, _ := regexp.MatchString("^("+group.Matcher+")$", s.event.Tool+s.event.NotificationType); !matches && group.Matcher != "" {
			continue
		}
		for _, h := range group.Hooks {
			args := append([]string{strings.ReplaceAll(h.Command, "${CLAUDE_PLUGIN_ROOT}", root)}, h.Args...)
			out, err := proc.Cmd{Args: args, Dir: s.event.Cwd, Env: env, Stdin: string(input)}.Run(ctx)
			if ran = true; err != nil {
				return fmt.Errorf("the handler failed: %w %s", err, out.Stderr)
			}
			answers.WriteString(out.Stdout)
		}
	}
	switch got := answers.String(); {
	case !ran:
		return errors.New("hooks.json has no handler for it")
	case !strings.Contains(got, s.want), s.want == "" && s.event.Name != protocol.SessionStart && got != "":
		return fmt.Errorf("unexpected answer %q", got)
	}
	return nil
}
