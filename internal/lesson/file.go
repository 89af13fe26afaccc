package lesson

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"grapnel/internal/rule"
	"grapnel/internal/text"
)

const version = 1

type frontMatter struct {
	Version int      `yaml:"version"`
	Command string   `yaml:"command,omitempty"`
	Path    string   `yaml:"path,omitempty"`
	Error   string   `yaml:"error,omitempty"`
	Enforce string   `yaml:"enforce,omitempty"`
	Hit     string   `yaml:"hit,omitempty"`
	Miss    string   `yaml:"miss,omitempty"`
	Also    []string `yaml:"also,omitempty"`
}

const (
	fence    = "---"
	whyLabel = "Why:"
)

// encode returns a lesson's file: front matter, the rule, and why.
func (l *Lesson) encode() (string, error) {
	front, err := yaml.Marshal(frontMatter{version, l.Command, l.Path, l.Error, string(l.Enforce), l.Hit, l.Miss, l.Also})
	content := fence + "\n" + string(front) + fence + "\n" + l.Text + "\n"
	if l.Why != "" {
		content += "\n" + whyLabel + " " + l.Why + "\n"
	}
	if len(content) > maxFile {
		return "", fmt.Errorf("the lesson is over the limit of %d KiB", maxFile>>10)
	}
	return content, err
}

// decode reads a lesson's file. The id and scope come from its path, and are left empty.
func decode(data []byte) (Lesson, error) {
	if !utf8.Valid(data) {
		return Lesson{}, errors.New("it is not saved as UTF-8")
	}
	front, body, err := cutFrontMatter(text.Normalize(data))
	if err != nil {
		return Lesson{}, err
	}
	var f frontMatter
	decoder := yaml.NewDecoder(strings.NewReader(front))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); f.Version > version {
		return Lesson{}, errors.New("it is for a newer version of Grapnel")
	} else if err != nil && !errors.Is(err, io.EOF) {
		return Lesson{}, errors.New(strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "", "not found in type lesson.frontMatter", "is unknown").Replace(err.Error()))
	}
	l := Lesson{
		Trigger: rule.Trigger{Command: strings.TrimSpace(f.Command), Path: strings.TrimSpace(f.Path)}, Error: f.Error,
		Enforce: rule.Verdict(strings.ToLower(f.Enforce)), Hit: f.Hit, Miss: f.Miss, Also: f.Also,
	}
	// The rule is the first paragraph, which an editor may have wrapped.
	lines := strings.Split(strings.TrimSpace(body), "\n")
	n := 1
	for n < len(lines) && strings.TrimSpace(lines[n]) != "" && !hasWhyLabel(lines[n]) {
		n++
	}
	l.Text = text.Line(strings.Join(lines[:n], " "), maxFile)
	if l.Why = strings.TrimSpace(text.Printable(strings.Join(lines[n:], "\n"))); hasWhyLabel(l.Why) {
		l.Why = strings.TrimSpace(l.Why[len(whyLabel):])
	}
	return l, l.Check()
}

func hasWhyLabel(s string) bool { return strings.EqualFold(s[:min(len(s), len(whyLabel))], whyLabel) }

// cutFrontMatter keeps the lines above the front matter as blank ones, so that errors have the file's line numbers.
func cutFrontMatter(content string) (front, body string, err error) {
	lines := strings.Split(content, "\n")
	open := -1
	for i, line := range lines {
		switch line = strings.TrimRight(line, " \t"); {
		case open < 0 && line == fence:
			open = i
		case open < 0 && line != "":
			return "", "", errors.New(`it does not start with front matter between "---" lines`)
		case line == fence:
			return strings.Repeat("\n", open+1) + strings.Join(lines[open+1:i], "\n"), strings.Join(lines[i+1:], "\n"), nil
		}
	}
	return "", "", errors.New(`its front matter has no closing "---" line`)
}
