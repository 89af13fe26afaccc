package guard

import (
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
	"grapnel/internal/plan/effect"
)

// branchRules protect what a team shares through git and its host.
var branchRules = []Rule{
	{Rule: rule.Rule{
		ID: "protected-branch", Verdict: rule.Deny,
		Reason: "Force-pushes to or deletes a protected branch.",
		Safer:  "add a commit that reverses the mistake, with `git revert HEAD`",
		Stops: []string{
			"git push --force origin main", "git push origin +HEAD:master", "git push origin :main", "git branch -D main",
		},
		Passes: []string{"git push origin main", "git push --force --dry-run origin main"},
	}, run: changeProtectedBranch},
	{Rule: rule.Rule{
		ID: "force-push", Verdict: rule.Ask,
		Reason: "Force-pushes without a lease, which overwrites commits that others pushed.",
		Safer:  "use `git push --force-with-lease origin topic`",
		Stops:  []string{"git push -f origin topic", "git push origin +topic"},
		Passes: []string{"git push -u origin topic"},
	}, run: forcePush},
	{Rule: rule.Rule{
		ID: "force-merge", Verdict: rule.Ask,
		Reason: "Merges past the reviews and checks that protect a branch.",
		Safer:  "merge once they pass, with `gh pr merge 12 --auto`",
		Stops:  []string{"gh pr merge 12 --admin"},
		Passes: []string{"gh pr merge 12 --squash"},
	}, run: func(p *pass) { p.reportEach(effect.ForceMerge) }},
	{Rule: rule.Rule{
		ID: "repository-visibility", Verdict: rule.Ask,
		Reason: "Changes who may see a repository.",
		Safer:  "ask the user to make the change",
		Stops:  []string{"gh repo edit --visibility public", "gh api -X PATCH repos/acme/shop -F private=false"},
		Passes: []string{"gh repo view --json visibility", "gh repo create shop --private"},
	}, run: func(p *pass) { p.reportEach(effect.Expose) }},
}

func (p *pass) branchOf(e effect.Effect) string { return plan.Branch(p.ctx, p.ws, e) }

func changeProtectedBranch(p *pass) {
	const reverting = "push to another branch, or add a commit that reverses the mistake"
	for e := range p.effects(effect.Push) {
		if g := e.Git; !g.Forced && !g.Leased && !g.Deletes {
			continue
		}
		e.Safer = "" // a lease does not make it safe here
		switch branch := p.branchOf(e); {
		case branch == effect.AllBranches:
			p.report(e, diagnostic{target: p.actor(e), tail: " overwrites every remote branch, the protected ones too."})
		case !p.Config.Protects(branch):
		case e.Git.Deletes:
			p.report(e, diagnostic{lead: "this would delete the protected branch ", target: branch, tail: " on the remote."})
		default:
			p.report(e, diagnostic{
				lead: "this would force-push to the protected branch ", target: branch, tail: ".", safer: reverting,
			})
		}
	}
	for e := range p.effects(effect.Discard) {
		for _, branch := range e.Git.Branches {
			if e.Git.Kept == "" && p.Config.Protects(branch) {
				p.report(e, diagnostic{lead: "this would delete the protected branch ", target: branch, tail: "."})
			}
		}
	}
}

func forcePush(p *pass) {
	for e := range p.effects(effect.Push) {
		if !e.Git.Forced || e.Git.Deletes {
			continue
		}
		branch := p.branchOf(e)
		if p.Config.Protects(branch) {
			e.Safer = ""
		}
		p.report(e, diagnostic{
			target: p.actor(e), tail: " overwrites whatever others have pushed there.",
			subjects: []string{e.Git.Dir + " " + e.Git.Remote + " " + branch},
		})
	}
}
