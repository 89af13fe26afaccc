// Package guard judges a tool call: it turns the call into effects, the
// effects into findings, and the findings into one verdict.
package guard

import (
	"context"
	"errors"
	"fmt"
	"grapnel/internal/config"
	"grapnel/internal/effect"
	"grapnel/internal/loss"
	"grapnel/internal/proc"
	"grapnel/internal/protocol"
	"grapnel/internal/rule"
	"grapnel/internal/secret"
	"grapnel/internal/shell"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Limits of one judgement. Git gets less time than the whole, so that a slow
// repository still leaves the findings that did not need it.
const (
	gitTime   = 1500 * time.Millisecond
	judgeTime = 1800 * time.Millisecond
	maxMemory = 96 << 20
)

// The tools that the guard judges.
const (
	ShellTools text.Words = "Bash Monitor PowerShell"
	FileTools  text.Words = "Read Grep " + protocol.EditTools
)

// Guard judges calls in one workspace.
type Guard struct {
	Workspace *workspace.Workspace
	Config    *config.Guard
	Lessons   []rule.Rule // the enforced ones
}

// Call is what a tool call would do.
type Call struct {
	shell.Line // empty for a file tool
	effect.Set
}

// Matches reports whether a trigger selects the call. A path is selected by
// changes to it, and with reads also by reading it.
func (c *Call) Matches(ws *workspace.Workspace, t rule.Trigger, reads bool) (*shell.Command, bool) {
	if i := slices.IndexFunc(c.Commands, t.MatchCommand); i >= 0 {
		return c.Commands[i], true
	}
	for _, e := range c.Effects {
		if t.Path != "" && e.Local() && (reads || e.Kind.Changes()) &&
			(rule.MatchPath(ws, t.Path, e.Path) || e.Named != e.Path && rule.MatchPath(ws, t.Path, e.Named)) {
			return e.Command, true
		}
	}
	return nil, false
}

// Commits reports whether the call runs git commit.
func (c *Call) Commits() bool {
	return slices.ContainsFunc(c.Commands, func(command *shell.Command) bool { return command.Git().Verb == "commit" })
}

// Analyze finds what a call would do, without judging it.
func Analyze(ctx context.Context, ws *workspace.Workspace, tool string, in protocol.Input) (Call, error) {
	switch {
	case ShellTools.Has(tool) && in.Command != nil:
		line := shell.Analyze(*in.Command, shell.Options{
			Dir: ws.Cwd, Home: ws.Home, PowerShell: tool == "PowerShell",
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
		return Call{*line, effect.OfLine(line)}, nil
	case tool == "Grep" || FileTools.Has(tool) && in.File() != "":
		return Call{Set: effect.OfTool(tool, ws.Cwd, ws.Home, in)}, nil
	case tool == "" || FileTools.Has(tool) || ShellTools.Has(tool) && tool != "Monitor":
		return Call{}, errors.New("the call names no tool, command or file")
	}
	return Call{}, nil
}

// Judge returns the report on a call. What it cannot judge, for whatever
// cause, is a finding of rule.Unchecked.
func (g *Guard) Judge(ctx context.Context, tool string, in protocol.Input) *Report {
	done := make(chan *Report, 1)
	go func() {
		if err := proc.Contain(func() error { done <- g.judge(ctx, tool, in); return nil }); err != nil {
			done <- g.unchecked(err)
		}
	}()
	// The analysis has limits of its own. This is for whatever they did not foresee.
	ticker := time.NewTicker(10 * time.Millisecond)
	defer ticker.Stop()
	for start := time.Now(); ; {
		select {
		case report := <-done:
			return report
		case <-ticker.C:
		}
		var memory runtime.MemStats
		switch runtime.ReadMemStats(&memory); {
		case memory.HeapAlloc+memory.StackInuse > maxMemory:
			return g.unchecked(fmt.Errorf("the call is over the memory limit of %d MiB", maxMemory>>20))
		case time.Since(start) > judgeTime:
			return g.unchecked(fmt.Errorf("the call is over the time limit of %v", judgeTime))
		}
	}
}

func (g *Guard) unchecked(cause error) *Report {
	r := g.newReport()
	r.Fail(nil, cause)
	return r
}

// A judgement is a report in the making.
type judgement struct {
	*Report
	ws      *workspace.Workspace
	secrets secret.Files
}

func (g *Guard) judge(ctx context.Context, tool string, in protocol.Input) *Report {
	ctx, cancel := context.WithTimeout(ctx, gitTime)
	defer cancel()
	j := &judgement{g.newReport(), g.Workspace, secret.Files{Workspace: g.Workspace, Config: g.Config}}
	var err error
	if j.Call, err = Analyze(ctx, j.ws, tool, in); err != nil {
		return g.unchecked(err)
	}
	for _, problem := range j.Problems {
		j.Fail(&shell.Command{Script: problem.Script}, problem.Err)
	}
	for _, c := range j.Commands {
		j.checkSystem(c)
		j.checkService(c)
		j.checkGit(ctx, c)
	}
	for _, e := range j.Effects {
		j.checkFile(e)
	}
	j.checkMarkers()
	for _, r := range slices.Concat(g.Config.Custom(), g.Lessons) {
		if c, ok := j.Matches(j.ws, r.Trigger, false); ok {
			j.add(&r, c, r.Reason)
		}
	}
	if j.Verdict() != rule.Deny {
		j.checkDeletes(ctx)
		j.checkDiscards(ctx)
	}
	j.SpareCommittedScripts(ctx)
	return j.Report
}

func (g *Guard) newReport() *Report {
	return &Report{config: g.Config, Assessor: loss.NewAssessor(g.Workspace), ws: g.Workspace}
}
