package lesson

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"grapnel/internal/agent/call"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
	"grapnel/internal/workspace"
)

// Trigger says when a lesson matters. The zero value means always. Content may
// stand alone, or narrow Commands, Path or Tool; the others exclude one another.
type Trigger struct {
	Commands Commands `json:"command,omitempty"`
	Path     string   `json:"path,omitempty"`    // a glob
	Tool     string   `json:"tool,omitempty"`    // a name, in which * matches anything
	Content  string   `json:"content,omitempty"` // a regular expression for the text being written
	Prompt   string   `json:"prompt,omitempty"`  // one for the user's prompt, without case
	Error    string   `json:"error,omitempty"`   // one for a failed call's output
}

// Commands are alternatives, each a program and then words in order.
type Commands []string

// MarshalJSON gives a single command as a string, as the lesson's file does.
func (c Commands) MarshalJSON() ([]byte, error) {
	if len(c) == 1 {
		return json.Marshal(c[0])
	}
	return json.Marshal([]string(c))
}

// Always reports whether there is no trigger, so that the lesson loads in every session.
func (t *Trigger) Always() bool { return !t.OnCalls() && t.Prompt+t.Error == "" }

// OnCalls reports whether the trigger is known before a call runs, and so can stop it.
func (t *Trigger) OnCalls() bool { return len(t.Commands) > 0 || t.Path+t.Tool+t.Content != "" }

// parts returns what is set, each as "name: value".
func (t *Trigger) parts() (parts []string) {
	for _, part := range [...][2]string{
		{"command", strings.Join(t.Commands, " or ")},
		{"path", t.Path},
		{"tool", t.Tool},
		{"prompt", t.Prompt},
		{"error", t.Error},
		{"content", t.Content},
	} {
		if part[1] != "" {
			parts = append(parts, part[0]+": "+part[1])
		}
	}
	return parts
}

// When describes the trigger.
func (t *Trigger) When() string {
	if t.Always() {
		return "always"
	}
	return strings.Join(t.parts(), ", ")
}

// Check reports a trigger that is malformed. [Lesson.Verify] finds one that does not do what it should.
func (t *Trigger) Check() error {
	most := 1
	if t.Content != "" && len(t.selectors()) > 0 {
		most = 2
	}
	if len(t.parts()) > most {
		return errors.New("a lesson has one trigger at most, though content may narrow a command, path or tool")
	}
	if strings.ContainsFunc(t.When(), unicode.IsControl) {
		return errors.New("the trigger must be one line without control characters")
	}
	for _, pattern := range []string{t.Content, t.Prompt, t.Error} {
		if _, err := regexp.Compile(pattern); err != nil {
			return fmt.Errorf("the trigger is not valid: %w", err)
		}
	}
	return nil
}

// selectors returns the alternatives that the guard's own matcher understands.
func (t *Trigger) selectors() (all []rule.Trigger) {
	for _, command := range t.Commands {
		all = append(all, rule.Trigger{Command: command}.Plain())
	}
	if t.Path+t.Tool != "" {
		all = append(all, rule.Trigger{Path: t.Path, Tool: t.Tool}.Plain())
	}
	return all
}

// MatchesCall reports whether the trigger selects a call. A path is selected
// by changes to it, and with reads also by reading it.
func (t *Trigger) MatchesCall(ws *workspace.Workspace, p *plan.Plan, reads bool) bool {
	selected := slices.ContainsFunc(t.selectors(), func(selector rule.Trigger) bool {
		_, matched := p.Matches(ws, selector, reads)
		return matched
	})
	switch {
	case t.Content == "":
		return selected
	case len(t.Commands) > 0:
		return selected && t.MatchesContent(p.Call.Command)
	case t.Path+t.Tool != "" && !selected:
		return false
	}
	return t.matchesWritten(ws, p) || t.matchesArguments(p.Call)
}

func (t *Trigger) matchesWritten(ws *workspace.Workspace, p *plan.Plan) bool {
	var replaced string
	for _, file := range p.Call.Files {
		replaced += file.Old + "\n"
	}
	for _, e := range p.Effects {
		if e.Text == "" || !e.Kind.Writes() {
			continue
		}
		if t.Path != "" && !rule.MatchPath(ws, t.Path, e.Path) && !rule.MatchPath(ws, t.Path, e.Named) {
			continue
		}
		// An edit repeats the lines around its change, and must not answer for those.
		if occurrences(t.Content, e.Text) > occurrences(t.Content, strings.TrimSuffix(replaced, "\n")) {
			return true
		}
	}
	return false
}

// matchesArguments leaves out the agent's own tools unless the trigger names one: a search writes nothing.
func (t *Trigger) matchesArguments(c call.Call) bool {
	if c.Kind != call.External && t.Tool == "" {
		return false
	}
	if c.IsShell() {
		return t.MatchesContent(c.Command)
	}
	return slices.ContainsFunc(c.Arguments, func(a call.Argument) bool { return t.MatchesContent(a.Value) })
}

// MatchesContent reports whether the trigger's content is in a text.
func (t *Trigger) MatchesContent(s string) bool { return t.Content != "" && matches(t.Content, s) }

// MatchesError reports whether the trigger matches a failed call's output.
func (t *Trigger) MatchesError(output string) bool { return t.Error != "" && matches(t.Error, output) }

// MatchesPrompt reports whether the trigger matches the user's words.
func (t *Trigger) MatchesPrompt(prompt string) bool {
	return t.Prompt != "" && matches("(?i)"+t.Prompt, prompt)
}

func matches(pattern, s string) bool {
	matched, _ := regexp.MatchString("(?m)"+pattern, s) // Check has compiled it
	return matched
}

func occurrences(pattern, s string) int {
	compiled, err := regexp.Compile("(?m)" + pattern)
	if err != nil || s == "" {
		return 0
	}
	return len(compiled.FindAllStringIndex(s, -1))
}
