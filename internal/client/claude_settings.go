package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/text"
)

// ClaudeSettings is the part of a settings file or hooks.json that concerns hooks.
type ClaudeSettings struct {
	Hooks           map[string][]ClaudeGroup   `json:"hooks"`
	DisableAllHooks bool                       `json:"disableAllHooks"`
	EnabledPlugins  map[string]json.RawMessage `json:"enabledPlugins"`
}

// ClaudeGroup is the handlers that share a matcher.
type ClaudeGroup struct {
	Matcher string          `json:"matcher"`
	Hooks   []ClaudeHandler `json:"hooks"`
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
}

// ReadClaudeSettings reads a settings file or hooks.json.
func ReadClaudeSettings(file string) (ClaudeSettings, error) {
	var settings ClaudeSettings
	data, err := fspath.Read(file, 8<<20)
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
		err = fmt.Errorf("line %d: %s cannot be a JSON %s", lineAt(e.Offset), e.Field, e.Value)
	}
	return settings, err
}
