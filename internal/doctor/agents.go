package doctor

import (
	"context"

	"grapnel/internal/agent"
	"grapnel/internal/agent/install"
	"grapnel/internal/agent/link"
	"grapnel/internal/base/fspath"
)

// agents checks each further agent that has Grapnel's hooks, and names those in use that have none.
func (e *exam) agents(ctx context.Context, root string) {
	for _, product := range agent.Agents() {
		user := install.Target{Workspace: e.ws, Agent: product, Scope: agent.User}
		project := install.Target{Workspace: e.ws, Agent: product, Scope: agent.Project}
		installed := e.agentHooks(ctx, user, root)
		if project.File() != user.File() {
			installed = e.agentHooks(ctx, project, root) || installed
		}
		if installed {
			e.add(product.ID, Note, "under %s, %s", product.Name, product.Limits)
		} else if fspath.Exists(product.Dir(e.ws)) {
			e.add(product.ID, Note, "%s is not protected: run `%s`", product.Name, product.InstallCommand(agent.User))
		}
	}
}

// agentHooks checks the hooks in one settings file, and reports whether it has any.
// It runs none, since a project's file is the repository's code.
func (e *exam) agentHooks(ctx context.Context, target install.Target, root string) bool {
	product, file := target.Agent, e.ws.Show(target.File())
	status, err := target.Status()
	if err != nil {
		e.add(product.ID, Problem, "%s cannot read %s: %v", product.Name, file, err)
		return true
	}
	if len(status.Commands) == 0 {
		return false
	}
	problems := status.Obstacles
	if fault := e.hookFault(ctx, target, status, root); fault != "" {
		problems = append(problems, fault+": run `"+product.InstallCommand(target.Scope)+"`")
	}
	for _, problem := range problems {
		e.add(product.ID, Problem, "%s: %s", file, problem)
	}
	if problems == nil {
		e.add(product.ID, OK, "%s has Grapnel's hooks in %s", product.Name, file)
	}
	return true
}

// hookFault says why the installed commands would not reach Grapnel, or returns "".
func (e *exam) hookFault(ctx context.Context, target install.Target, status agent.Status, root string) string {
	program := link.HookPath(e.ws, root)
	if link.Native(root, link.Hook) == "" {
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
