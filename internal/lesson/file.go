package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
)

const (
	version  = 1
	whyLabel = "Why:"
)

// A slot ties a name in the front matter to a field of a lesson: to text, or else to a list.
type slot struct {
	name string
	text *string
	list *[]string
}

func (l *Lesson) slots() []slot {
	return []slot{
		{name: "command", list: (*[]string)(&l.Commands)},
		{name: "path", text: &l.Path},
		{name: "tool", text: &l.Tool},
		{name: "content", text: &l.Content},
		{name: "prompt", text: &l.Prompt},
		{name: "error", text: &l.Error},
		{name: "enforce", text: (*string)(&l.Enforce)},
		{name: "hit", text: &l.Hit},
		{name: "miss", text: &l.Miss},
		{name: "also", list: &l.Also},
	}
}

// encode returns a lesson's file: front matter, the rule, and why.
func (l *Lesson) encode() (string, error) {
	fields := []*yaml.Node{scalar("version"), {Kind: yaml.ScalarNode, Value: strconv.Itoa(version)}}
	for _, s := range l.slots() {
		switch {
		case s.list != nil && len(*s.list) == 1:
			fields = append(fields, scalar(s.name), scalar((*s.list)[0]))
		case s.list != nil && len(*s.list) > 1:
			fields = append(fields, scalar(s.name), sequence(*s.list))
		case s.text != nil && *s.text != "":
			fields = append(fields, scalar(s.name), scalar(*s.text))
		}
	}
	content := formatFrontMatter(fields...) + l.Text + "\n"
	if l.Why != "" {
		content += "\n" + whyLabel + " " + l.Why + "\n"
	}
	if len(content) > maxFile {
		return "", fmt.Errorf("the lesson is over the limit of %d KiB", maxFile>>10)
	}
	return content, nil
}

// decode reads a lesson's file. The id and scope come from its path, and are left empty.
func decode(data []byte) (Lesson, error) {
	if !utf8.Valid(data) {
		return Lesson{}, errors.New("it is not saved as UTF-8")
	}
	fields, body, err := parseFrontMatter(text.Normalize(data))
	if err != nil {
		return Lesson{}, err
	}
	var l Lesson
	for field := range slices.Chunk(fields, 2) {
		name, value := field[0], field[1]
		if strings.EqualFold(name.Value, "version") {
			if n, _ := strconv.ParseFloat(value.Value, 64); n > version { // which would explain any error
				return Lesson{}, errors.New("it is for a newer version of Grapnel")
			}
		} else if fault := l.set(name.Value, value); fault != nil && err == nil {
			err = fmt.Errorf("line %d: %w", name.Line, fault)
		}
	}
	l.Text, l.Why = splitBody(body)
	l.tidy()
	return l, cmp.Or(err, l.Check())
}

func (l *Lesson) set(name string, value *yaml.Node) error {
	slots := l.slots()
	i := slices.IndexFunc(slots, func(s slot) bool { return strings.EqualFold(s.name, name) })
	if i < 0 {
		return fmt.Errorf("field %s is unknown", name)
	}
	var one string
	switch s, isText := slots[i], value.Decode(&one) == nil; {
	case s.list != nil && *s.list != nil, s.text != nil && *s.text != "":
		return fmt.Errorf("%s is given twice", name)
	case isText && one == "":
	case isText && s.text != nil:
		*s.text = one
	case isText:
		*s.list = []string{one}
	case s.list == nil || value.Decode(s.list) != nil:
		return fmt.Errorf("%s takes text; %s", name, quotingHint)
	}
	return nil
}

// tidy gives a lesson's trigger and enforcement their plain spelling.
func (l *Lesson) tidy() {
	var commands Commands
	for _, command := range l.Commands {
		if trimmed := strings.TrimSpace(command); trimmed != "" {
			commands = append(commands, trimmed)
		}
	}
	l.Commands, l.Path, l.Tool = commands, strings.TrimSpace(l.Path), strings.TrimSpace(l.Tool)
	if all := l.selectors(); len(all) == 1 && all[0] != (rule.Trigger{}) { // a permission may be in the wrong field
		l.Commands, l.Path, l.Tool = nil, all[0].Path, all[0].Tool
		if all[0].Command != "" {
			l.Commands = Commands{all[0].Command}
		}
	}
	for _, pattern := range []*string{&l.Content, &l.Prompt, &l.Error} {
		*pattern = strings.TrimRight(*pattern, "\n") // as a block leaves it
	}
	l.Enforce = Enforcement(strings.ToLower(strings.TrimSpace(string(l.Enforce))))
}

// splitBody returns the first paragraph, which an editor may have wrapped, and the rest.
func splitBody(body string) (first, why string) {
	lines := strings.Split(strings.TrimSpace(body), "\n")
	n := 1
	for n < len(lines) && strings.TrimSpace(lines[n]) != "" && !hasWhyLabel(lines[n]) {
		n++
	}
	why = strings.TrimSpace(text.Printable(strings.Join(lines[n:], "\n")))
	if hasWhyLabel(why) {
		why = strings.TrimSpace(why[len(whyLabel):])
	}
	return text.Line(strings.Join(lines[:n], " "), maxFile), why
}

func hasWhyLabel(s string) bool { return strings.EqualFold(s[:min(len(s), len(whyLabel))], whyLabel) }
