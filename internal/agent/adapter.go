// Package agent holds each agent's wire format: its events in, our answer out.
// No other package knows an agent's field names, and this one knows no policy.
package agent

import (
	"fmt"
	"io"
	"slices"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
)

// MaxEvent is the size of the largest event that is read.
const MaxEvent = 32 << 20

// An Adapter speaks to one agent about one event.
type Adapter interface {
	// Moment returns the moment of the event. It is known even if Decode fails.
	Moment() call.Moment
	// Decode translates the hook's input.
	Decode(input []byte, env proc.Env) (*call.Event, error)
	// Encode writes the answer, or nothing if there is nothing to say.
	Encode(w io.Writer, answer *call.Answer) error
}

// For returns the adapter that a hook's arguments select. They are EVENT for
// Claude Code, and AGENT EVENT [--project] for one of the [Agents].
func For(args []string) Adapter {
	switch len(args) {
	case 0:
		return &unnamed{Adapter: &claude{event: PreToolUse}}
	case 1:
		if args[0] == ModuleMessage {
			return claudeModule{}
		}
		return &claude{event: args[0]}
	}
	agent, known := FindAgent(args[0])
	if !known {
		return &claude{event: args[0]}
	}
	run := hookRun{agent.Name, findHook(agent.Hooks, args[1])}
	if slices.Contains(args, projectFlag) {
		return projectHook{agent.adapter(run), agent}
	}
	return agent.adapter(run)
}

// Read decodes the event on a hook's standard input.
func Read(adapter Adapter, stdin io.Reader, env proc.Env) (*call.Event, error) {
	input, err := io.ReadAll(io.LimitReader(stdin, MaxEvent+1))
	if err != nil {
		return nil, fmt.Errorf("read the hook's input: %w", err)
	}
	if len(input) > MaxEvent {
		return nil, fmt.Errorf("the call is over the size limit of %d MiB", MaxEvent>>20)
	}
	return adapter.Decode(input, env)
}

// A hookRun is what the adapters of the [Agents] share: the agent and event that the arguments name.
type hookRun struct {
	agent string
	hook  Hook
}

func (r hookRun) Moment() call.Moment { return r.hook.moment }
