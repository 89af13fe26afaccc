package doctor

import (
	"context"
	"os"

	"grapnel/internal/client"
	"grapnel/internal/fspath"
	"grapnel/internal/install"
	"grapnel/internal/link"
)

// agents checks each further agent that has Grapnel's hooks, and names those in use that have none.
func (e *exam) agents(ctx context.Context) {
	for _, agent := range client.Agents() {
		user := install.Target{Workspace: e.ws, Agent: agent, Scope: client.User}
		project := install.Target{Workspace: e.ws, Agent: agent, Scope: client.Project}
		installed := e.agentHooks(ctx, user)
		if project.File() != user.File() {
			installed = e.agentHooks(ctx, project) || installed
		}
		if installed {
			e.add(agent.ID, Note, "under %s, %s", agent.Name, agent.Limits)
		} else if fspath.Exists(agent.Dir(e.ws)) {
			e.add(agent.ID, Note, "%s is not protected: run `%s`", agent.Name, agent.InstallCommand(client.User))
		}
	}
}

// agentHooks checks the hooks in one settings file, and reports whether it has any.
// It runs none, since a project's file is the repository's code.
func (e *exam) agentHooks(ctx context.Context, target install.Target) bool {
	agent, file := target.Agent, e.ws.Show(target.File())
	status, err := target.Status()
	if err != nil {
		e.add(agent.ID, Problem, "%s cannot read %s: %v", agent.Name, file, err)
		return true
	}
	if len(status.Commands) == 0 {
		return false
	}
	problems := status.Obstacles
	if fault := e.hookFault(ctx, target, status); fault != "" {
		problems = append(problems, fault+": run `"+agent.InstallCommand(target.Scope)+"`")
	}
	for _, problem := range problems {
		e.add(agent.ID, Problem, "%s: %s", file, problem)
	}
	if problems == nil {
		e.add(agent.ID, OK, "%s has Grapnel's hooks in %s", agent.Name, file)
	}
	return true
}

// hookFault says why the installed commands would not reach Grapnel, or returns "".
func (e *exam) hookFault(ctx context.Context, target install.Target, status client.Status) string {
	self, _ := os.Executable()
	root, _ := link.Root(self) // another check reports a program that is outside its plugin
	program := link.Native(root, link.Hook)
	if program == "" {
		program = link.HookFile(e.ws)
		if _, err := link.Target(ctx, e.ws.Env, program); err != nil {
			return "the hooks start " + e.ws.Show(program) + ", which no longer leads to Grapnel"
		}
	}
	for _, hook := range target.Agent.Hooks {
		command, found := status.Commands[hook.Event]
		if found && command != target.Agent.Command(e.ws, program, hook, target.Scope) {
			return "the command for " + hook.Event + " is not the one that this Grapnel installs"
		}
	}
	return ""
}
