package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
	"grapnel/internal/workspace"
)

// Exception is a [[guard.allow]]: the part of a call that one rule lets through.
type Exception struct {
	Rule    string `toml:"rule" json:"rule"`
	Command string `toml:"command,omitempty" json:"command,omitempty"`
	Path    string `toml:"path,omitempty" json:"path,omitempty"`
	Tool    string `toml:"tool,omitempty" json:"tool,omitempty"`
}

// Trigger returns what the exception selects.
func (x Exception) Trigger() rule.Trigger {
	return rule.Trigger{Command: x.Command, Path: x.Path, Tool: x.Tool}.Plain()
}

func (x Exception) String() string {
	return fmt.Sprintf("%q under rule %s", x.Command+x.Path+x.Tool, x.Rule)
}

// Allow adds exceptions to the end of the project's file, and returns the configuration then in force.
// They are trusted, since the user has asked for just these.
func (c *Config) Allow(ws *workspace.Workspace, exceptions []Exception) (*Config, error) {
	file := fspath.Real(ProjectFile(ws))
	old, err := fspath.Read(file, maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var added strings.Builder
	var granted []grant
	for _, x := range exceptions {
		granted = append(granted, x.grant())
		if !slices.Contains(c.Guard.Exceptions, x) {
			table, _ := toml.Marshal(x) // it holds only strings
			added.WriteString("\n[[guard.allow]]\n" + string(table))
		}
	}
	if err := appendTables(file, string(old), added.String()); err != nil {
		return nil, fmt.Errorf("add to %s: %w", ws.Show(file), err)
	}
	if err := recordGrants(ws, granted); err != nil {
		return nil, fmt.Errorf("record trust: %w", err)
	}
	return c.At(ws), nil
}

// appendTables keeps the file's line endings, and leaves it alone if the result would not parse.
func appendTables(file, old, tables string) error {
	switch {
	case old == "":
		tables = "version = 1\n" + tables
	case !strings.HasSuffix(old, "\n"):
		tables = "\n" + tables
	}
	if strings.Contains(old, "\r\n") {
		tables = strings.ReplaceAll(tables, "\n", "\r\n")
	}
	if err := toml.Unmarshal([]byte(text.Normalize([]byte(old+tables))), new(table)); err != nil {
		return fmt.Errorf("it would not parse (%s), so it is left alone", plainly(err))
	}
	return fspath.Rewrite(file, old+tables)
}
