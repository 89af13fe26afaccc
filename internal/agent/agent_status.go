package agent

import (
	"encoding/json"
	"fmt"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/workspace"
)

// A Reader returns a settings file as standard JSON.
type Reader func(file string) ([]byte, error)

// Status is how Grapnel's hooks stand in one settings file.
type Status struct {
	// Commands holds the command of each event that has one of Grapnel's hooks. It is empty if none has.
	Commands map[string]string
	// Obstacles says what keeps hooks from running, each with its remedy.
	Obstacles []string
}

// Works reports whether the hooks are installed, and nothing is known to keep them from running.
func (s Status) Works() bool { return len(s.Commands) > 0 && len(s.Obstacles) == 0 }

// A setup is what an agent's search for obstacles is given.
type setup struct {
	ws        *workspace.Workspace
	dir, file string // the agent's folder, and the file that holds the hooks
	hooks     []installedHook
	read      Reader
}

type installedHook struct {
	hookEntry
	event        string
	group, index int // its place in the event's list, and in that group
}

// readSettings reads a settings file. One that is missing or broken sets nothing, and what has
// another shape is passed over.
func readSettings[T any](read Reader, file string) (settings T) {
	if data, err := read(file); err == nil {
		_ = json.Unmarshal(data, &settings)
	}
	return settings
}

// Inspect finds Grapnel's hooks in the agent's settings.
func (a Agent) Inspect(ws *workspace.Workspace, scope Scope, read Reader) Status {
	s := setup{ws: ws, dir: a.Dir(ws), file: a.File(ws, scope), read: read}
	s.hooks = a.installedIn(readSettings[struct{ Hooks map[string][]hookEntry }](read, s.file).Hooks)
	if len(s.hooks) == 0 {
		return Status{}
	}
	status := Status{Commands: map[string]string{}, Obstacles: a.obstacles(s)}
	for _, hook := range s.hooks {
		status.Commands[hook.event] = hook.Command
	}
	if i := slices.IndexFunc(a.Hooks, func(h Hook) bool { return status.Commands[h.Event] == "" }); i >= 0 {
		missing := fmt.Sprintf("the hook for %s is missing: run `%s`", a.Hooks[i].Event, a.InstallCommand(scope))
		status.Obstacles = append(status.Obstacles, missing)
	}
	return status
}

// InstallCommand returns what the user types to install the hooks.
func (a Agent) InstallCommand(scope Scope) string {
	if scope == Project {
		return "grapnel install " + a.ID + " " + projectFlag
	}
	return "grapnel install " + a.ID
}

func (a Agent) installedIn(events map[string][]hookEntry) (found []installedHook) {
	for _, hook := range a.Hooks {
		for group, entry := range events[hook.Event] {
			handlers := entry.Hooks
			if handlers == nil {
				handlers = []hookEntry{entry}
			}
			for index, handler := range handlers {
				if a.Owns(handler.Command) {
					found = append(found, installedHook{handler, hook.Event, group, index})
				}
			}
		}
	}
	return found
}

// works reports, from within a hook, whether the hooks of a scope run.
func (a Agent) works(ws *workspace.Workspace, scope Scope) bool {
	return a.Inspect(ws, scope, readPlain).Works()
}

func readPlain(file string) ([]byte, error) { return fspath.Read(file, MaxSettings) }

// MaxSettings is the size of the largest settings file that is read.
const MaxSettings = 8 << 20
