// Package guard judges a tool call: it turns the call into effects, the
// effects into findings, and the findings into one verdict.
package guard

import (
	"context"
	"slices"
	"time"

	"grapnel/internal/config"
	"grapnel/internal/loss"
	"grapnel/internal/plan"
	"grapnel/internal/proc"
	"grapnel/internal/rule"
	"grapnel/internal/secret"
	"grapnel/internal/shell"
	"grapnel/internal/workspace"
)

// Git gets less time than the whole, so that a slow repository still leaves the findings that did not need it.
const gitTime = 1500 * time.Millisecond

// Guard judges calls in one workspace.
type Guard struct {
	Workspace *workspace.Workspace
	Config    *config.Guard
	Lessons   []rule.Rule // the enforced ones
	// AgentFiles lists the agents' own settings.
	AgentFiles func(*workspace.Workspace) []string
}

// Builtin returns the built-in rules.
func Builtin() []rule.Rule { return rule.Builtin }

// Judge returns the report on a call. What it cannot judge, for whatever
// cause, is a finding of rule.Unchecked.
func (g *Guard) Judge(ctx context.Context, p *plan.Plan) *Report {
	report, err := proc.Watch(p.Budget, func() *Report { return g.judge(ctx, p) })
	if err != nil {
		report = g.unchecked(err)
		report.Plan = p
	}
	return report
}

func (g *Guard) unchecked(cause error) *Report {
	r := g.newReport()
	r.Fail(nil, cause)
	return r
}

// A judgement is a report in the making.
type judgement struct {
	*Report
	ws         *workspace.Workspace
	secrets    secret.Files
	agentFiles func(*workspace.Workspace) []string
}

func (g *Guard) judge(ctx context.Context, p *plan.Plan) *Report {
	ctx, cancel := context.WithTimeout(ctx, gitTime)
	defer cancel()
	j := &judgement{g.newReport(), g.Workspace, secret.Files{Workspace: g.Workspace, Config: g.Config}, g.AgentFiles}
	j.Plan = p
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
		if c, ok := j.Matches(j.ws, r.Trigger, false); ok || r.Trigger == (rule.Trigger{}) {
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
