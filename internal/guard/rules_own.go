package guard

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
	"grapnel/internal/workspace"
)

// ownRules keep Grapnel from being switched off, or from failing, unnoticed.
var ownRules = []Rule{
	{Rule: rule.Rule{
		ID: "own-config", Verdict: rule.Ask,
		Reason: "Changes Grapnel's own configuration, lessons, state or trust, or an agent's settings.",
		Safer:  "ask the user to make the change",
		Stops: []string{
			"grapnel trust", "grapnel allow --yes", "grapnel storage --purge", "grapnel lesson edit use-pnpm --enforce off",
			"echo '{}' > .claude/settings.json", "rm -rf ~/.local/state/grapnel", "claude plugin disable grapnel",
		},
		Passes: []string{"cat .claude/settings.json", "cp .claude/settings.json settings.bak", "grapnel undo --list"},
	}, run: changeOwnConfig},
	{Rule: rule.Rule{
		ID: rule.CommitCheck, Verdict: rule.Deny,
		Reason: `Commits while a [[check]] with on = "commit" fails.`,
		Safer:  "fix what the check reports, then commit again",
	}},
	{Rule: rule.Rule{
		ID: rule.ChecksOff, Verdict: rule.Ask,
		Reason: "Commits while some of the project's checks are off, because they are new or changed since it was trusted.",
		Safer:  "ask the user to review the project's configuration and run grapnel trust, then commit again",
	}},
	{Rule: rule.Rule{
		ID: rule.NoUndo, Verdict: rule.Ask,
		Reason: "Deletes or overwrites files that could not be saved for undo.",
		Safer:  "commit or copy them first",
	}},
}

// uncheckedRule stands apart, since any rule that fails falls back on it.
var uncheckedRule = Rule{Rule: rule.Rule{
	ID: rule.Unchecked, Verdict: rule.Ask,
	Reason: "Could not be judged: it does not parse, it is past a limit, or the guard failed.",
	Safer:  "correct the command, or split it into smaller ones",
	Stops:  []string{"echo 'unclosed", "echo {1..999}{1..999}"},
	Passes: []string{"print -l **/*.go(.)"},
}, Undoable: true}

// reportProblems reports the parts of the call that the plan could not see into.
func (p *pass) reportProblems() {
	for _, problem := range p.Problems {
		p.fail(&shell.Command{Inherited: shell.Inherited{Script: problem.Script, Routine: problem.Routine}}, problem.Err)
	}
	for e := range p.effects(effect.Run) {
		if e.Detail == effect.Decoded {
			p.fail(e.Command, errors.New("it runs text that it first decodes"))
		}
	}
}

func changeOwnConfig(p *pass) {
	for e := range p.effects(effect.Reconfigure) {
		if p.IsAdvice == nil || !p.IsAdvice(e.Lesson) {
			p.reportAction(e)
		}
	}
	for e := range p.effects(effect.Permit) {
		number, err := strconv.Atoi(cmp.Or(e.Text, "0"))
		if err == nil && p.Stopped != nil && p.Stopped(number) != "" {
			e.Detail += ": `" + text.Line(p.Stopped(number), 200) + "`"
		}
		// Each use lets another call through, so none is remembered.
		p.report(e, diagnostic{lead: "this " + e.Detail + ".", subjects: []string{}})
	}
	for e := range p.effects() {
		changesFile := e.Kind.Changes() && e.Local()
		if changesFile && p.isOwnFile(e) && !isBackup(e) && !p.isDeniedAsProtected(e) {
			p.reportPath(e, "this changes ", ", and with it how Grapnel or the agent behaves.")
		}
	}
}

func isBackup(e effect.Effect) bool {
	isCopy := e.From != "" && strings.HasPrefix(e.Named, e.From)
	return isCopy && text.Words("bak backup old orig").HasAny(text.Parts(path.Base(e.Named[len(e.From):])))
}

// isOwnFile reports whether an effect reaches the settings of Grapnel or of an agent.
func (p *pass) isOwnFile(e effect.Effect) bool {
	if e.Folder {
		return false
	}
	own := []string{p.ws.ConfigDir, string(p.ws.State)}
	for _, name := range []string{workspace.ProjectConfig, workspace.ProjectLessons} {
		if strings.Contains(strings.ToLower(e.Path+e.Named), "/.claude") { // saves looking for worktrees
			own = append(own, p.ws.Root(e.Path)+"/"+name, p.ws.Shared(name))
		}
		own = append(own, p.ws.Project+"/"+name)
	}
	if p.AgentFiles != nil {
		own = append(own, p.AgentFiles(p.ws)...)
	}
	takesTree := e.Kind.Removes() && e.Tree && !e.Within
	return slices.ContainsFunc(own, func(file string) bool {
		holds := func(name string) bool { return fspath.Within(strings.ToLower(file), strings.ToLower(name)) }
		goesWithTree := takesTree && fspath.Within(e.Path, file) && fspath.Exists(file)
		return goesWithTree || holds(e.Path) || holds(e.Named)
	})
}
