// Package plan says what a call would do: the commands that it runs, their
// effects, and whether it provably changes nothing. It is computed once a call,
// and the guard, undo, lessons and checks all read the same one. It gives no verdicts.
package plan

import (
	"context"
	"slices"
	"strings"
	"time"

	"grapnel/internal/call"
	"grapnel/internal/effect"
	"grapnel/internal/proc"
	"grapnel/internal/rule"
	"grapnel/internal/secret"
	"grapnel/internal/shell"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// Plan is what a call would do. Nothing changes it once it is made.
type Plan struct {
	Call       call.Call
	shell.Line // empty for a file tool
	effect.Set
	// ReadOnly is set only if the call provably changes no file.
	ReadOnly bool
	// Budget is shared by making the plan and judging it.
	Budget proc.Budget
}

// Make plans a call. It runs no part of it. What cannot be planned is among the Problems.
func Make(ctx context.Context, ws *workspace.Workspace, c call.Call) *Plan {
	budget := proc.Budget{Began: time.Now(), Time: 1800 * time.Millisecond, Memory: 96 << 20}
	p, err := (*Plan)(nil), c.Fault
	if err == nil {
		p, err = proc.Watch(budget, func() *Plan { return analyze(ctx, ws, c) })
	}
	if err != nil {
		p = &Plan{Line: shell.Line{Problems: []shell.Problem{{Err: err}}}}
	}
	p.Call, p.Budget = c, budget
	return p
}

// Line finds the commands of shell text, through wrappers and scripts, in a setting of the caller's own.
func Line(source string, options shell.Options) *shell.Line { return shell.Analyze(source, options) }

func analyze(ctx context.Context, ws *workspace.Workspace, c call.Call) *Plan {
	p := &Plan{ReadOnly: c.Kind != call.External}
	if c.IsShell() {
		line := Line(c.Command, shell.Options{
			Dir: ws.Cwd, Home: ws.Home, PowerShell: c.Kind == call.PowerShell,
			Lookup: func(name string) (string, bool) {
				value, set := ws.Env.Lookup(name)
				if secret.IsVariable(name, value) { // its value must never reach a message
					return shell.Unknown(name), true
				}
				return value, set
			},
			GitAlias: func(dir, name string) string {
				repo, _ := ws.Repo(dir)
				alias, _ := repo.Run(ctx, "config", "--get", "alias."+name) // fails if there is none
				return strings.TrimSpace(alias)
			},
		})
		p.Line, p.Set = *line, effect.OfLine(line)
	}
	for _, file := range c.Files {
		p.Effects = append(p.Effects, effect.OfFile(file, ws.Cwd, ws.Home)...)
	}
	const inert text.Words = "ls cat pwd echo grep head tail wc true"
	p.ReadOnly = p.ReadOnly && len(p.Problems) == 0 &&
		!slices.ContainsFunc(p.Commands, func(c *shell.Command) bool { return !inert.Has(c.Program) }) &&
		!slices.ContainsFunc(p.Effects, func(e effect.Effect) bool { return e.Kind.Changes() })
	return p
}

// Matches reports whether a trigger selects the call. A path is selected by
// changes to it, and with reads also by reading it.
func (p *Plan) Matches(ws *workspace.Workspace, t rule.Trigger, reads bool) (*shell.Command, bool) {
	if t.Tool != "" {
		return nil, t.MatchTool(p.Call.Tool)
	}
	if i := slices.IndexFunc(p.Commands, t.MatchCommand); i >= 0 {
		return p.Commands[i], true
	}
	for _, e := range p.Effects {
		if t.Path != "" && e.Local() && (reads || e.Kind.Changes()) &&
			(rule.MatchPath(ws, t.Path, e.Path) || e.Named != e.Path && rule.MatchPath(ws, t.Path, e.Named)) {
			return e.Command, true
		}
	}
	return nil, false
}

// Commit is a commit that a call makes on this machine.
type Commit struct {
	Dir string // where git runs; may be unknown
	// AfterChanges is set if an earlier part of the same call may change files.
	AfterChanges bool
}

// Commits returns the commits that the call makes, in order.
func (p *Plan) Commits() (commits []Commit) {
	changed := false
	for _, c := range p.Commands {
		g := c.Git()
		if g.Verb == "commit" && !c.Remote && !shell.ParseArgs(g.Args, "-m --message -F").Has("--dry-run") {
			commits = append(commits, Commit{g.Dir, changed})
		}
		changed = changed || !text.Words("git cd cat echo").Has(c.Name) || len(c.Redirects) > 0
	}
	return commits
}
