package guard

import (
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git/loss"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// lossRules protect the work that git could not give back.
var lossRules = []Rule{
	{Rule: rule.Rule{
		ID: "delete-unsaved", Verdict: rule.Ask,
		Reason: "Deletes, in bulk, work that git cannot give back.",
		Safer:  "commit, copy or stash it first (`git stash push -u`), or remove files by name",
		Stops:  []string{"rm -rf src", "rm src/*.go", "find . -name '*.go' -delete", "rm -rf data", "robocopy docs src /MIR"},
		Passes: []string{"rm -rf docs", "rm -rf build", "rm src/main.go", "find . -name '*.pyc' -delete"},
	}, Undoable: true, Costly: true, run: deleteUncommitted},
	{Rule: rule.Rule{
		ID: "scaffold-overwrite", Verdict: rule.Ask,
		Reason: "Tells a scaffolder to overwrite a folder that holds work which git cannot give back.",
		Safer:  "scaffold into a new folder, as in `npm create vite@latest web`",
		Stops:  []string{"npm create vite@latest . -- --overwrite", "npx degit acme/starter src --force"},
		Passes: []string{"npx nuxi init web --force"},
	}, Undoable: true, Costly: true, run: scaffoldOverWork},
	{Rule: rule.Rule{
		ID: "git-history", Verdict: rule.Ask,
		Reason: "Drops a stash or an unmerged branch, rewrites all history, or expires what git keeps for recovery.",
		Safer:  "use `git stash pop` or `git branch -d topic`, which lose nothing",
		Stops: []string{
			"git stash drop", "git branch -D topic", "git reflog expire --expire=now --all", "git push origin --delete topic",
		},
		Passes: []string{"git branch -D merged", "git stash drop 'stash@{7}'", "git gc"},
	}, Costly: true, run: dropHistory},
	{Rule: rule.Rule{
		ID: "git-discard", Verdict: rule.Ask,
		Reason: "Has git throw away uncommitted work.",
		Safer:  "set the work aside with `git stash push -u`",
		Stops:  []string{"git reset --hard", "git restore src", "git clean -fdx", "git show HEAD:src/main.go > src/main.go"},
		Passes: []string{"git restore docs", "git restore --staged .", "git clean -n", "git stash && git reset --hard"},
	}, Undoable: true, Costly: true, run: discardWork},
}

// mostByName is how many uncommitted files one call may delete by name, leaving them to undo.
const mostByName = 10

// deleteUncommitted judges the deletes of each script together, and those of the call itself.
func deleteUncommitted(p *pass) {
	var scripts []string
	inBulk, byName := map[string][]effect.Effect{}, map[string][]effect.Effect{}
	for e := range p.deletes {
		if !p.isInside(e) || p.isExempt(e) {
			continue
		}
		script := ""
		if e.Command != nil {
			script = e.Command.Script
		}
		scripts = text.AppendNew(scripts, script)
		switch isFolder := fspath.IsDir(e.Path) && !fspath.IsLink(e.Path); {
		case isFolder && !e.Tree: // it fails, or removes only an empty folder
		case isFolder || e.Bulk:
			inBulk[script] = append(inBulk[script], e)
		default:
			byName[script] = append(byName[script], e)
		}
	}
	for _, script := range scripts {
		if len(byName[script]) > mostByName {
			inBulk[script] = append(inBulk[script], byName[script]...)
		}
		p.reportLoss(inBulk[script], "this would delete ")
	}
}

func scaffoldOverWork(p *pass) {
	for e := range p.effects(effect.Scaffold) {
		if e.Local() {
			p.reportLoss([]effect.Effect{e}, "this may overwrite ")
		}
	}
}

// reportLoss reports the work that would be lost with the paths of some effects.
func (p *pass) reportLoss(causes []effect.Effect, lead string) {
	if len(causes) == 0 {
		return
	}
	var paths []string
	for _, e := range causes {
		paths = append(paths, e.Path)
	}
	lost, err := p.assessor.Deleting(p.ctx, paths)
	if err != nil {
		p.fail(causes[0].Command, err)
		return
	}
	if causes[0].Kind == effect.Scaffold { // it leaves the repository alone
		lost.Repositories = nil
	}
	d, isLoss := p.describeLoss(lost, lead)
	if !isLoss {
		return
	}
	if len(paths) == 1 && lost.Stashable() {
		named, _ := fspath.Rel(p.ws.Cwd, paths[0]) // it stays absolute if it lies elsewhere
		d.safer = "set the work aside first, with `git stash -u -- " + shell.Join([]string{named}) + "`"
	}
	const mostCauses = 100 // each may need an exception of its own
	for _, e := range causes[:min(len(causes), mostCauses)] {
		isUnder := func(file string) bool { return fspath.Within(e.Path, file) }
		if len(causes) > mostCauses || slices.ContainsFunc(d.subjects, isUnder) {
			p.report(e, d)
		}
	}
}

// describeLoss returns the diagnostic of a loss, and whether any of it counts. It notes the paths in the report.
func (p *pass) describeLoss(lost loss.Loss, lead string) (diagnostic, bool) {
	var secrets, others, parts []string
	for _, file := range lost.Files {
		switch {
		case p.isExemptFile(file):
		case p.secrets.IsFile(file):
			secrets = append(secrets, file)
		default:
			others = append(others, file)
		}
	}
	if n := len(others); n > 0 {
		count := text.Count(min(n, loss.MaxFiles), "file")
		if n > loss.MaxFiles {
			count = "over " + count
		}
		parts = append(parts, "uncommitted work in "+count+" ("+p.list(others)+")")
	}
	if len(secrets) > 0 {
		parts = append(parts, text.Count(len(secrets), "secret file")+" ("+p.list(secrets)+")")
	}
	subjects := slices.Concat(others, secrets)
	if len(lost.Repositories) > 0 {
		parts = append(parts, "unpushed commits in "+p.list(lost.Repositories))
	}
	for _, root := range lost.Repositories {
		subjects = append(subjects, root+"/.git")
	}
	p.Unsaved = append(p.Unsaved, subjects...)
	return diagnostic{lead: lead + strings.Join(parts, " and ") + ".", subjects: subjects}, len(parts) > 0
}

// isExemptFile reports whether a file holds only the agent's own work, or the user has agreed to its loss.
func (p *pass) isExemptFile(file string) bool {
	for _, x := range p.Config.Exceptions {
		if p.rule.Answers(x.Rule) && plan.Selects(p.ws, x.Trigger(), effect.Effect{Path: file, Named: file}) {
			return true
		}
	}
	return p.isOwnWork(file) || p.isApproved(file)
}

// list names paths for a message.
func (p *pass) list(paths []string) string {
	const most = 4
	shown := slices.Clone(paths)
	for i := range min(most, len(paths)) {
		shown[i] = p.ws.Show(paths[i])
	}
	return text.List(shown, most)
}

// A discard is an effect, and what git says that it would throw away.
type discard struct {
	effect.Effect
	loss.Loss
}

// assessDiscards asks git about the discards that can be looked at.
func (p *pass) assessDiscards() (discards []discard) {
	for e := range p.effects(effect.Discard) {
		isAtHand := !e.Remote && !isUnresolved(e) && fspath.IsDir(e.Git.Dir)
		if !isAtHand || e.Git.Merged {
			continue
		}
		lost, err := p.assessor.Discarding(p.ctx, *e.Git)
		if err != nil {
			p.fail(e.Command, err)
			continue
		}
		discards = append(discards, discard{e, lost})
	}
	return discards
}

func discardWork(p *pass) {
	for e := range p.effects(effect.Discard) {
		if e.Remote && !e.Git.Merged {
			p.report(e, diagnostic{target: p.actor(e), tail: " may discard work on another machine."})
		}
	}
	for _, lost := range p.discards() {
		d, isLoss := p.describeLoss(lost.Loss, p.actor(lost.Effect)+" would discard ")
		if !isLoss {
			continue
		}
		if lost.Stashable() && lost.Git.Dir == p.ws.Cwd && lost.Git.Stash == "" {
			d.safer = "set the work aside with `git stash -u`"
		}
		p.report(lost.Effect, d)
	}
}

func dropHistory(p *pass) {
	p.reportDestroyed(effect.History)
	for _, lost := range p.discards() {
		for _, ref := range lost.Refs {
			d := diagnostic{lead: "this would drop ", tail: ".", subjects: []string{ref.Commit}}
			if branch, isBranch := strings.CutPrefix(ref.Name, "refs/heads/"); isBranch {
				d.target = "branch " + branch + " with " + text.Count(ref.Unmerged, "unmerged commit")
				d.safer = "keep them under a tag first, with `" + shell.Join([]string{"git", "tag", "old/" + branch, branch}) + "`"
			} else {
				d.target = `the stash "` + text.Line(ref.Subject, 50) + `"`
			}
			p.report(lost.Effect, d)
		}
	}
	for e := range p.effects(effect.Push) {
		g := e.Git
		e.Safer = ""
		if g.Prunes {
			p.report(e, diagnostic{target: p.actor(e), tail: " deletes the remote branches that have no local twin."})
		}
		if g.Deletes && (e.Remote || !p.assessor.MergedRemotely(p.ctx, g.Dir, g.Remote, g.Target)) {
			p.report(e, diagnostic{
				lead: "this would delete ", target: g.Target, tail: " on the remote, and it is not known to be merged.",
			})
		}
	}
}
