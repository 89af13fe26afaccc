package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// ClaudeSettings is the part of a settings file or hooks.json that concerns Grapnel.
type ClaudeSettings struct {
	Hooks           map[string][]ClaudeGroup   `json:"hooks"`
	DisableAllHooks *bool                      `json:"disableAllHooks"` // nil leaves it to weaker files
	EnabledPlugins  map[string]json.RawMessage `json:"enabledPlugins"`
	Env             map[string]json.RawMessage `json:"env,omitempty"`
	Permissions     struct {
		AdditionalDirectories []string `json:"additionalDirectories"`
	} `json:"permissions,omitzero"`
}

// ClaudeGroup is the handlers that share a matcher.
type ClaudeGroup struct {
	Matcher string          `json:"matcher"`
	Hooks   []ClaudeHandler `json:"hooks"`

	// A handler's fields, which the client ignores here.
	StrayIf      json.RawMessage `json:"if,omitempty"`
	StrayTimeout json.RawMessage `json:"timeout,omitempty"`
}

// Names returns the exact names that the matcher lists, or false if the client takes it for a regular expression.
func (g ClaudeGroup) Names() ([]string, bool) {
	if !regexp.MustCompile(`^[\w\-, |]+$`).MatchString(g.Matcher) {
		return nil, false
	}
	names := regexp.MustCompile(` *[|,] *`).Split(strings.TrimSpace(g.Matcher), -1)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" }), true
}

// Matches reports whether the matcher selects a value, such as a tool's name. An invalid one selects nothing.
func (g ClaudeGroup) Matches(value string) bool {
	if names, ok := g.Names(); ok {
		return slices.Contains(names, value)
	}
	matched, _ := regexp.MatchString(g.Matcher, value)
	return matched || g.Matcher == "*"
}

// ClaudeHandler is one hook, of any of the five types.
type ClaudeHandler struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"` // if present, even empty, no shell is involved
	Shell   string   `json:"shell"`
	URL     string   `json:"url"`
	Server  string   `json:"server"`
	Tool    string   `json:"tool"`
	Prompt  string   `json:"prompt"`
	If      string   `json:"if"`
	Timeout float64  `json:"timeout"`

	Async       bool `json:"async,omitempty"`
	AsyncRewake bool `json:"asyncRewake,omitempty"`

	StrayMatcher json.RawMessage `json:"matcher,omitempty"` // a group's field, which the client ignores here
}

// Complete reports whether the handler has a known type, and the fields that this type needs.
func (h ClaudeHandler) Complete() bool {
	switch h.Type {
	case "command":
		return h.Command != ""
	case "http":
		return h.URL != ""
	case "mcp_tool":
		return h.Server != "" && h.Tool != ""
	case "prompt", "agent":
		return h.Prompt != ""
	}
	return false
}

// ReadClaudeSettings reads a settings file or hooks.json. An error in its text names the line.
func ReadClaudeSettings(file string) (ClaudeSettings, error) {
	var settings ClaudeSettings
	data, err := fspath.Read(file, MaxSettings)
	if err != nil {
		return settings, err
	}
	source := text.Normalize(data)
	lineAt := func(offset int64) int { return 1 + strings.Count(source[:min(int(offset), len(source))], "\n") }
	if strings.TrimSpace(source) == "" {
		return settings, nil
	}
	err = json.Unmarshal([]byte(source), &settings)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d is not valid JSON: %w", lineAt(e.Offset), err)
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("line %d: %s has a JSON %s where %s belongs",
			lineAt(e.Offset), cmp.Or(e.Field, "the file"), e.Value, jsonKind(e.Type.Kind()))
	}
	return settings, err
}

func jsonKind(kind reflect.Kind) string {
	switch kind {
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Float64:
		return "a number"
	}
	return "a " + kind.String()
}
