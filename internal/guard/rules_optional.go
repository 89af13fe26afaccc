package guard

import (
	"strings"

	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/workspace"
)

// optionalRules are house rules that some teams keep. They are off until a configuration gives them a verdict.
var optionalRules = []Rule{
	{Rule: rule.Rule{
		ID: "commit-on-protected-branch", Verdict: rule.Off,
		Reason: "Commits on a protected branch.",
		Safer:  "start a branch with `git switch -c topic-2`",
		Stops:  []string{"git commit -m fix"},
		Passes: []string{"git switch -c fix && git commit -m fix"},
	}, Undoable: true, run: commitOnProtected},
	{Rule: rule.Rule{
		ID: "rm-recursive", Verdict: rule.Off,
		Reason: "Deletes recursively, whatever the target.",
		Safer:  "remove files by name, as in `rm build/app.js`",
		Stops:  []string{"rm -r build"},
		Passes: []string{"rmdir empty"},
	}, Undoable: true, run: deleteRecursively},
	{Rule: rule.Rule{
		ID: "write-outside-project", Verdict: rule.Off,
		Reason: "Writes outside the project and the temp folders.",
		Safer:  "write inside the project or a temp folder",
		Stops:  []string{"echo hi > ~/hi.txt"},
		Passes: []string{"echo hi > /tmp/hi.txt", "echo hi > /dev/null"},
	}, run: writeOutside},
}

func commitOnProtected(p *pass) {
	for e := range p.effects(effect.Commit) {
		if branch := p.branchOf(e); p.Config.Protects(branch) {
			p.report(e, diagnostic{
				lead: "this commits on the protected branch ", target: branch, tail: ".",
				safer: "start a branch first", subjects: []string{branch},
			})
		}
	}
}

func deleteRecursively(p *pass) {
	for e := range p.effects(effect.Delete) {
		if e.Tree && !e.Within {
			p.reportPath(e, "this deletes ", " recursively.")
		}
	}
}

func writeOutside(p *pass) {
	for e := range p.effects() {
		writesFile := e.Kind.Writes() && e.Local() && !strings.HasPrefix(e.Path, "/dev/")
		if writesFile && p.zone(e.Path) == workspace.Outside {
			p.reportPath(e, "this writes ", ", outside the project.")
		}
	}
}
