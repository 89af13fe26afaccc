package cli

import (
	"fmt"
	"strings"

	"grapnel/internal/agent"
	"grapnel/internal/agent/install"
	"grapnel/internal/agent/link"
	"grapnel/internal/base/text"
)

// agentArgs is what install and uninstall share.
type agentArgs struct {
	Agent   string `arg:"" enum:"${agents}" help:"One of ${agents}."`
	Project bool   `help:"Change the project's settings, and not your own."`
	DryRun  bool   `help:"Show the change, and do not make it."`
}

// Help ends the command's help.
func (agentArgs) Help() string {
	return "Claude Code needs none of this: it takes Grapnel as a plugin."
}

// agentIDs is the value of ${agents} in the grammar.
func agentIDs() string {
	var ids []string
	for _, product := range agent.Agents() {
		ids = append(ids, product.ID)
	}
	return strings.Join(ids, ", ")
}

func (c agentArgs) target(a *app) install.Target {
	product, _ := agent.FindAgent(c.Agent) // the grammar has checked it
	if c.Project {
		return install.Target{Workspace: a.ws, Agent: product, Scope: agent.Project}
	}
	return install.Target{Workspace: a.ws, Agent: product, Scope: agent.User}
}

type settingsReport struct {
	Agent   string   `json:"agent"`
	File    string   `json:"file"`
	Changed bool     `json:"changed"` // or would be, in a dry run
	DryRun  bool     `json:"dry_run"`
	Diff    string   `json:"diff"`
	Notes   []string `json:"notes"`
}

// finish makes the edit, unless this is a dry run, and reports it in one of two sentences about its file.
func (c agentArgs) finish(a *app, edit install.Edit, changed, unchanged string, notes func() []string) error {
	r := settingsReport{
		Agent: c.Agent, File: edit.File, Changed: edit.Changes(), DryRun: c.DryRun,
		Diff: a.secrets().Redact(text.Diff(edit.Before, edit.After)), Notes: []string{},
	}
	if !c.DryRun {
		if err := edit.Apply(); err != nil {
			return fmt.Errorf("write %s: %w", a.ws.Show(edit.File), err)
		}
		r.Notes = append(r.Notes, notes()...)
	}
	return report(a, r, func() {
		switch file := a.ws.Show(edit.File); {
		case !r.Changed:
			a.say(unchanged, file)
		case c.DryRun:
			a.say("Would change %s:\n%s", file, strings.TrimSuffix(r.Diff, "\n"))
		default:
			a.say(changed, file)
		}
		for _, note := range r.Notes {
			a.say("%s", note)
		}
	})
}

type installCmd struct{ agentArgs }

func (c *installCmd) Run(a *app) error {
	root, err := link.Root()
	if err != nil {
		return err
	}
	target := c.target(a)
	edit, err := target.Add(link.HookPath(a.ws, root))
	if err != nil {
		return err
	}
	if !c.DryRun {
		if err := link.WriteHook(a.ws, root); err != nil {
			return err
		}
	}
	return c.finish(a, edit, "Added Grapnel's hooks to %s.", "Grapnel's hooks are already in %s.", func() []string {
		var notes []string
		status, _ := target.Status() // it has just been parsed
		for _, obstacle := range status.Obstacles {
			notes = append(notes, "They are not in force yet. "+obstacle+".")
		}
		if edit.Changes() {
			notes = append(notes, target.Agent.NextStep)
		}
		if _, onPath := link.Find(a.ws.Env); !onPath {
			notes = append(notes, "Grapnel's messages name commands such as `grapnel undo`. To put them on your PATH, run: "+
				text.Quote(root+"/bin/grapnel")+" link")
		}
		return append(notes, "Under "+target.Agent.Name+", "+target.Agent.Limits+".")
	})
}

type uninstallCmd struct{ agentArgs }

// Run leaves the link to the hook, which the settings of any project may still name.
func (c *uninstallCmd) Run(a *app) error {
	target := c.target(a)
	edit, err := target.Remove()
	if err != nil {
		return err
	}
	return c.finish(a, edit, "Took Grapnel's hooks out of %s.", "Grapnel has no hooks in %s.", func() (notes []string) {
		for _, target.Scope = range []agent.Scope{agent.User, agent.Project} {
			if status, _ := target.Status(); len(status.Commands) > 0 { // the doctor reports a broken file
				notes = append(notes, "It still has hooks in "+a.ws.Show(target.File())+".")
			}
		}
		return notes
	})
}
