// Package install adds Grapnel's hooks to an agent's settings and takes them
// out again, leaving every other byte as it is. Package agent says what goes where.
package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"grapnel/internal/agent"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// Target is one settings file of one agent.
type Target struct {
	Workspace *workspace.Workspace
	Agent     agent.Agent
	Scope     agent.Scope
}

// File returns the path of the settings file.
func (t Target) File() string { return t.Agent.File(t.Workspace, t.Scope) }

// Edit is a change to a settings file that has not been made yet. A file that is absent has the text "".
type Edit struct{ File, Before, After string }

// Add plans to add the hooks that start the grapnel-hook at program. One that
// is there keeps its place and the user's changes to it, other than to its command.
func (t Target) Add(program string) (Edit, error) {
	return t.edit(t.File(), func(doc *document) error {
		events, err := doc.child(doc.root(), "hooks", '{')
		if err != nil {
			return err
		}
		for _, hook := range t.Agent.Hooks {
			list, err := doc.child(events, hook.Event, '[')
			if err != nil {
				return err
			}
			command := t.Agent.Command(t.Workspace, program, hook, t.Scope)
			if found := t.renew(list.Value, command); !found {
				doc.add(list, "", t.Agent.Entry(hook, command))
			}
		}
		return nil
	})
}

// renew sets the command of Grapnel's handlers in a list, and reports whether there are any.
func (t Target) renew(list *hujson.Value, command string) (found bool) {
	for value := range list.All() {
		if old := t.ownCommand(value); old != nil {
			found = true
			if old.Value.(hujson.Literal).String() != command {
				old.Value = hujson.String(command)
			}
		}
	}
	return found
}

// ownCommand returns the command of a value that is one of Grapnel's handlers, or nil.
func (t Target) ownCommand(value *hujson.Value) *hujson.Value {
	command := member(value, "command")
	if command == nil || command.Value.Kind() != '"' || !t.Agent.Owns(command.Value.(hujson.Literal).String()) {
		return nil
	}
	return command
}

// Remove plans to take out Grapnel's hooks, with the lists and the file that held nothing else.
func (t Target) Remove() (Edit, error) {
	edit, err := t.edit(t.File(), func(doc *document) error {
		events := member(&doc.Value, "hooks")
		if events == nil {
			return nil
		}
		isEmptied := doc.prune(events, func(list *hujson.Value) bool { return t.removeFrom(doc, list) })
		if isEmptied {
			doc.prune(&doc.Value, func(value *hujson.Value) bool { return value == events })
		}
		return nil
	})
	isBare := slices.Equal(strings.Fields(edit.After), strings.Fields(t.Agent.EmptySettings))
	if isBare && edit.After != edit.Before {
		edit.After = ""
	}
	return edit, err
}

// removeFrom takes Grapnel's handlers out of an event's list, and reports whether that emptied it.
func (t Target) removeFrom(doc *document, list *hujson.Value) bool {
	isOurs := func(value *hujson.Value) bool { return t.ownCommand(value) != nil }
	othersFollow := false
	return doc.prune(list, func(entry *hujson.Value) bool {
		group := member(entry, "hooks")
		isSpent := isOurs(entry) || group != nil && doc.prune(group, isOurs)
		othersFollow = othersFollow || !isSpent
		// An empty group keeps those after it in their places.
		holdsPlace := t.Agent.ByPosition && othersFollow && group != nil
		return isSpent && !holdsPlace
	})
}

func (t Target) edit(file string, change func(*document) error) (Edit, error) {
	edit := Edit{File: file}
	data, err := fspath.Read(file, agent.MaxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return edit, fmt.Errorf("read %s: %w", t.Workspace.Show(file), err)
	}
	edit.Before = string(data)
	doc, err := t.parse(data)
	if err == nil {
		err = change(doc)
	}
	if err != nil {
		return edit, fmt.Errorf("%s is left as it is: %w", t.Workspace.Show(file), err)
	}
	edit.After = doc.String()
	if isBlank(data) && edit.After == t.Agent.EmptySettings {
		edit.After = edit.Before
	}
	return edit, nil
}

func isBlank(data []byte) bool { return len(bytes.TrimSpace(data)) == 0 }

// parse refuses what the agent itself cannot read, since hooks in such a file would never run.
func (t Target) parse(data []byte) (*document, error) {
	if isBlank(data) {
		data = []byte(t.Agent.EmptySettings)
	}
	if bytes.HasPrefix(data, []byte(text.BOM)) {
		return nil, errors.New("it starts with a byte order mark, which JSON does not allow: save it without one")
	}
	doc, err := parseDocument(data)
	switch {
	case err != nil:
		return nil, err
	case doc.Value.Value.Kind() != '{':
		return nil, errors.New("it is not a JSON object")
	case doc.trailingComma() > 0:
		return nil, fmt.Errorf("line %d has a trailing comma, which %s does not take", doc.trailingComma(), t.Agent.Name)
	case !t.Agent.Comments && !doc.IsStandard():
		return nil, fmt.Errorf("it has comments, which %s does not take in this file", t.Agent.Name)
	}
	return doc, nil
}

// Changes reports whether the edit would alter the file.
func (e Edit) Changes() bool { return e.Before != e.After }

// Apply writes the file in one step, or removes it.
func (e Edit) Apply() error {
	switch {
	case !e.Changes():
		return nil
	case e.After == "" && !fspath.IsLink(e.File):
		return os.Remove(e.File)
	}
	return fspath.Rewrite(e.File, cmp.Or(e.After, "{}\n")) // a link is the user's, and stays
}

// Status says how the hooks stand. A missing file has none. One that the agent cannot read is an
// error only if it mentions Grapnel's hook, since otherwise it is no concern of ours.
func (t Target) Status() (agent.Status, error) {
	data, _ := fspath.Read(t.File(), agent.MaxSettings) // what cannot be read holds no hooks
	if !t.Agent.Owns(string(data)) {
		return agent.Status{}, nil
	}
	if _, err := t.parse(data); err != nil {
		return agent.Status{}, err
	}
	return t.Agent.Inspect(t.Workspace, t.Scope, readWithoutComments), nil
}

func readWithoutComments(file string) ([]byte, error) {
	data, err := fspath.Read(file, agent.MaxSettings)
	if err != nil {
		return nil, err
	}
	return hujson.Standardize(append(data, '\n'))
}
