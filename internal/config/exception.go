package config

import (
	"cmp"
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
	var added strings.Builder
	var granted []grant
	for _, x := range exceptions {
		granted = append(granted, x.grant())
		if !slices.Contains(c.Guard.Exceptions, x) {
			table, _ := toml.Marshal(x) // it holds only strings
			added.WriteString("\n[[guard.allow]]\n" + string(table))
		}
	}
	err := Edit(ProjectFile(ws), "version = 1\n", func(content, newline string) string {
		return content + strings.ReplaceAll(added.String(), "\n", newline)
	})
	if err != nil {
		return nil, fmt.Errorf("add to %s: %w", ws.Show(ProjectFile(ws)), err)
	}
	if err := recordGrants(ws, granted); err != nil {
		return nil, fmt.Errorf("record trust: %w", err)
	}
	return c.At(ws), nil
}

// Edit rewrites a configuration file, unless the result would not parse. A missing or empty file starts
// as template. Change is given the content, which ends a line, and the line ending that the file uses.
func Edit(file, template string, change func(content, newline string) string) error {
	data, err := fspath.Read(file, maxFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	content, newline := cmp.Or(string(data), template), "\n"
	if strings.Contains(content, "\r\n") {
		newline = "\r\n"
	}
	if !strings.HasSuffix(content, "\n") {
		content += newline
	}
	content = change(content, newline)
	if err := toml.Unmarshal([]byte(text.Normalize([]byte(content))), new(table)); err != nil {
		return fmt.Errorf("it would not parse (%s), so it was left as it is", plainly(err))
	}
	return fspath.Rewrite(file, content)
}
