// Package plan says what a call would do: the commands that it runs, their
// effects, and whether it provably changes nothing. It is computed once a call,
// and the guard, undo, lessons and checks all read the same one. It gives no verdicts.
package plan

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/place"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
	"grapnel/internal/secret"
	"grapnel/internal/undo/datasource"
	"grapnel/internal/workspace"
)

// Plan is what a call would do. Nothing changes it once it is made.
type Plan struct {
	Call call.Call // that it was made for
	program.Result
	// Databases are those that the call is seen to connect to from this machine, wherever they are.
	// They hold passwords. One whose name says that it is production is left out.
	Databases []datasource.Source
	// Budget is shared by making the plan and judging it.
	Budget proc.Budget
}

// Make plans a call. It runs no part of it. What cannot be planned is among the Problems.
func Make(ctx context.Context, ws *workspace.Workspace, c call.Call) *Plan {
	p := &Plan{Call: c, Budget: proc.Budget{Began: time.Now(), Time: 1800 * time.Millisecond, Memory: 96 << 20}}
	err := c.Fault
	if err == nil {
		var made Plan
		made, err = proc.Watch(p.Budget, func() Plan {
			result := analyze(c, settingOf(ctx, ws))
			return Plan{Result: result, Databases: place.FindDatabases(ws, result.Effects)}
		})
		p.Result, p.Databases = made.Result, made.Databases
	}
	if err != nil {
		p.Problems = []shell.Problem{{Err: err}}
	}
	return p
}

// Line finds the commands of shell text, through wrappers and scripts, in a setting of the caller's own.
func Line(source string, options shell.Options) *shell.Line {
	return new(program.Analyze(source, program.Setting{Options: options}).Line)
}

func analyze(c call.Call, setting program.Setting) program.Result {
	switch c.Kind {
	case call.Shell, call.PowerShell:
		setting.PowerShell = c.Kind == call.PowerShell
		return program.Analyze(c.Command, setting)
	case call.External:
		return program.AnalyzeTool(c, setting)
	}
	return program.AnalyzeFiles(c.Files, setting)
}

func settingOf(ctx context.Context, ws *workspace.Workspace) program.Setting {
	lookup := func(name string) (string, bool) {
		value, set := ws.Env.Lookup(name)
		if secret.IsVariable(name, value) { // its value must never reach a message
			return shell.Unknown(name), true
		}
		return value, set
	}
	return program.Setting{
		Options: shell.Options{Dir: ws.Cwd, Home: ws.Home, Lookup: lookup},
		Project: ws.Project,
		GitAlias: func(dir, name string) string {
			repo, _ := ws.Repo(dir)
			return repo.Alias(ctx, name)
		},
		GitBranch: func(dir string) string { return branchIn(ctx, ws, dir) },
		Shadowed:  func(name string) bool { return isShadowed(ws, name) },
	}
}

// branchIn returns the branch that is checked out in a folder, or "".
func branchIn(ctx context.Context, ws *workspace.Workspace, dir string) string {
	if repo, ok := ws.Repo(dir); ok {
		return repo.Branch(ctx)
	}
	return ""
}

// isShadowed reports whether PATH may lead to a program of the project's under this name.
func isShadowed(ws *workspace.Workspace, name string) bool {
	return slices.ContainsFunc(filepath.SplitList(ws.Env.Get("PATH")), func(dir string) bool {
		dir = fspath.Abs(ws.Cwd, dir)
		return fspath.Within(ws.Project, dir) && fspath.Exists(dir+"/"+name)
	})
}

// Selects reports whether a trigger's path selects an effect, under either of its names.
func Selects(ws *workspace.Workspace, t rule.Trigger, e effect.Effect) bool {
	if t.Path == "" || !e.Local() {
		return false
	}
	return rule.MatchPath(ws, t.Path, e.Path) || e.Named != e.Path && rule.MatchPath(ws, t.Path, e.Named)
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
		if (reads || e.Kind.Changes()) && Selects(ws, t, e) {
			return e.Command, true
		}
	}
	return nil, false
}

// OutlivesResult reports whether the call may go on after its result is reported: it runs in the
// background, or leaves something running with & and does not wait for it.
func (p *Plan) OutlivesResult() bool {
	c := p.Call
	if c.Background || c.Kind != call.Shell || !strings.Contains(c.Command, "&") || strings.HasSuffix(c.Command, "wait") {
		return c.Background
	}
	file, err := shell.Parse(c.Command)
	if err != nil {
		return false
	}
	for node := range syntax.Preorder(file) {
		if statement, ok := node.(*syntax.Stmt); ok && statement.Background {
			return true
		}
	}
	return false
}
