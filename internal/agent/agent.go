package agent

import (
	"cmp"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// Agent describes an agent that takes Grapnel's hooks from its settings, where
// Claude Code takes them from the plugin.
type Agent struct {
	ID    string // as on the command line
	Name  string // for people to read
	Hooks []Hook

	// EmptySettings is the text of a settings file with nothing in it.
	EmptySettings string
	// Comments is set if its settings may hold comments.
	Comments bool
	// ByPosition is set if it knows an approved hook by its place in the list, so that none may move.
	ByPosition bool
	// NextStep is what the user must know or do before installed hooks run.
	NextStep string
	// Limits says where Grapnel is weaker than under Claude Code.
	Limits string

	dirVariable, dirName  string // its folder is named by the variable, or else lies in the home
	dirInVariable         bool   // the variable stands for the home, and not for the folder
	userFile, projectFile string
	mergesDuplicates      bool // it runs a command once if both the user and the project list it

	// The files that decide how it behaves: in its folder, in a project, and for the whole system.
	own, ownInProject, ownInSystem text.Words

	adapter   func(hookRun) Adapter
	entry     func(command string, timeout time.Duration) hookEntry
	obstacles func(setup) []string
}

// Hook is an event of an agent's that Grapnel handles.
type Hook struct {
	Event  string
	moment call.Moment
}

// findHook returns the hook of an event. One that Grapnel does not handle has no moment.
func findHook(hooks []Hook, event string) Hook {
	for _, hook := range hooks {
		if hook.Event == event {
			return hook
		}
	}
	return Hook{Event: event}
}

// Agents returns the agents that `grapnel install` knows.
func Agents() []Agent { return []Agent{codexAgent(), geminiAgent(), copilotAgent()} }

// FindAgent returns the agent with an id.
func FindAgent(id string) (Agent, bool) {
	for _, agent := range Agents() {
		if agent.ID == id {
			return agent, true
		}
	}
	return Agent{}, false
}

// Scope says whose settings hold the hooks.
type Scope int

// The scopes.
const (
	User Scope = iota
	Project
)

// Dir returns the agent's folder of user settings.
func (a Agent) Dir(ws *workspace.Workspace) string {
	named := fspath.Clean(ws.Env.Get(a.dirVariable))
	if named != "" && !a.dirInVariable {
		return fspath.Abs(ws.Cwd, named)
	}
	return fspath.Abs(ws.Cwd, cmp.Or(named, ws.Home)+"/"+a.dirName)
}

// File returns the settings file that takes Grapnel's hooks.
func (a Agent) File(ws *workspace.Workspace, scope Scope) string {
	if scope == Project {
		return ws.Project + "/" + a.projectFile
	}
	return a.Dir(ws) + "/" + a.userFile
}

// timeout is how long the agent waits for the hook. Every agent runs a call whose hook times out, so it is
// long enough for a first build and the project's checks. Grapnel keeps shorter deadlines itself.
func (h Hook) timeout() time.Duration {
	switch h.moment {
	case call.SessionEnd:
		return 3 * time.Second // the most that Codex takes without a warning
	case call.Before, call.After, call.Stop:
		return time.Hour + time.Minute
	}
	return 10 * time.Minute
}
