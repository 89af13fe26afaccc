// Package guard judges a plan. Each of its rules is a value, in the file of its
// family, that looks at the plan's effects and reports some. It knows no
// program's flags.
//
// Start with [Guard.Judge]. To add a rule, add a [Rule] to a family.
package guard

import (
	"context"
	"slices"
	"sync"
	"time"

	"grapnel/internal/base/proc"
	"grapnel/internal/config"
	"grapnel/internal/git/loss"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
	"grapnel/internal/secret"
	"grapnel/internal/workspace"
)

// Git gets less time than the whole, so that a slow repository still leaves the findings that did not need it.
const gitTime = 1500 * time.Millisecond

// Rule is a rule with the function that applies it.
type Rule struct {
	rule.Rule
	// Undoable is set if undo takes back what the rule is about, so that a committed script may do it unasked.
	Undoable bool
	// Costly is set if it asks git, and so runs after the rules that do not.
	Costly bool
	// advice is a safer way that fits every call that the rule stops, or "". A diagnostic may give its own.
	advice string
	// run is nil for a rule that a later step of the hook decides.
	run func(*pass)
}

// builtin lists the rules in place, since copying them would cost more than judging most calls.
func builtin() (rules []*Rule) {
	for _, family := range [][]Rule{
		systemRules, secretRules,
		{leakRule, envRule},
		branchRules, ownRules, fileRules, lossRules, serviceRules, placeRules,
		{folderRule, uncheckedRule},
		optionalRules,
	} {
		for i := range family {
			rules = append(rules, &family[i])
		}
	}
	return rules
}

// Builtin returns the built-in rules, strictest first. The guard's messages,
// `grapnel rules` and docs/rules.md all come from it, and a test runs every example.
func Builtin() []rule.Rule {
	all := builtin()
	rules := make([]rule.Rule, 0, len(all))
	for _, verdict := range []rule.Verdict{rule.Deny, rule.Ask, rule.Off} {
		for _, r := range all {
			if r.Verdict == verdict {
				rules = append(rules, r.Rule)
			}
		}
	}
	return rules
}

// Guard judges calls in one workspace. Its functions are called only when needed, and may be nil.
type Guard struct {
	Workspace *workspace.Workspace
	Config    *config.Guard
	// Lessons are the enforced ones. One with no trigger has been matched already.
	Lessons []rule.Rule
	// IsAdvice reports whether a lesson is in force, but stops no call.
	IsAdvice func(lesson string) bool
	// AgentFiles lists the agents' own settings.
	AgentFiles func(*workspace.Workspace) []string
	// IsOwnWork reports whether a file holds no uncommitted work but what the agent did in this turn.
	IsOwnWork func(file string) bool
	// IsApproved reports whether the user has said yes, in this turn, to one of a finding's Approvals.
	IsApproved func(approval string) bool
	// Stopped returns the call that `grapnel allow` would let through with a number, which is 0 for the latest.
	Stopped func(number int) string
}

// Judge returns the report on a call. What it cannot judge, for whatever
// cause, is a finding of rule.Unchecked.
func (g *Guard) Judge(ctx context.Context, p *plan.Plan) *Report {
	report, err := proc.Watch(p.Budget, func() *Report { return g.judge(ctx, p) })
	if err != nil {
		last := g.newPass(ctx, p)
		last.fail(nil, err)
		return last.Report
	}
	return report
}

func (g *Guard) newPass(ctx context.Context, planned *plan.Plan) *pass {
	p := &pass{
		Report: &Report{Plan: planned, config: g.Config}, Guard: g, ctx: ctx, ws: g.Workspace,
		secrets: secret.Files{Workspace: g.Workspace, Config: g.Config}, assessor: loss.NewAssessor(g.Workspace),
	}
	p.masker = sync.OnceValue(func() *secret.Masker { return secret.NewMasker(p.secrets, "") })
	p.discards = sync.OnceValue(p.assessDiscards)
	return p
}

func (g *Guard) judge(ctx context.Context, planned *plan.Plan) *Report {
	ctx, cancel := context.WithTimeout(ctx, gitTime)
	defer cancel()
	p := g.newPass(ctx, planned)
	p.reportProblems()
	rules := builtin()
	for _, custom := range slices.Concat(g.Config.Custom(), g.Lessons) {
		rules = append(rules, &Rule{Rule: custom, Undoable: custom.Path != "", run: applyTrigger})
	}
	for _, costly := range []bool{false, true} {
		for _, p.rule = range rules {
			if p.rule.Costly == costly && p.rule.run != nil && p.verdict() != rule.Off {
				p.rule.run(p)
			}
		}
	}
	return p.Report
}
