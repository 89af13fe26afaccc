package cli

import (
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/guard"
	"grapnel/internal/rule"
)

type rulesCmd struct {
	ID       string `arg:"" optional:"" help:"A rule to show in full."`
	Markdown bool   `help:"Print the reference of the built-in rules."`
}

func (c *rulesCmd) Run(a *app) error {
	if c.Markdown {
		a.say("%s", reference())
		return nil
	}
	a.warn(a.config.Notices()...)
	rules := slices.Concat(guard.Builtin(), a.config.Guard.Custom(), a.enforcedLessons())
	var rows [][]string
	for i := range rules {
		rules[i].Verdict = a.config.Guard.Verdict(&rules[i])
		rows = append(rows, []string{string(rules[i].Verdict), rules[i].ID, rules[i].Reason})
	}
	if c.ID == "" {
		return report(a, rules, func() { a.table(rows) })
	}
	r := rule.Find(rules, c.ID)
	if r == nil {
		return fmt.Errorf("there is no rule %q (`grapnel rules` lists them)", c.ID)
	}
	rows = [][]string{{string(r.Verdict), r.Reason}, {"safer", r.Safer}, {"command", r.Command}, {"path", r.Path}}
	for _, example := range r.Stops {
		rows = append(rows, []string{"stops", example})
	}
	for _, example := range r.Passes {
		rows = append(rows, []string{"passes", example})
	}
	return report(a, r, func() { a.table(withValues(rows)) })
}

// withValues drops the rows whose second cell is empty.
func withValues(rows [][]string) [][]string {
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

// reference returns docs/rules.md.
func reference() string {
	var page strings.Builder
	page.WriteString("# Rules\n\nThis page is the output of `grapnel rules --markdown`. To change a verdict, see " +
		"[Configuration](configuration.md).\nThe examples assume a project on branch `main` with unsaved work in `src/`, " +
		"committed `docs/`, ignored `data/` and `build/`,\na `.env`, one stash, an unmerged branch `topic` and a merged branch `merged`.\n")
	for _, r := range guard.Builtin() {
		fmt.Fprintf(&page, "\n## %s\n\nDefault: **%s**. %s\n\n- Safer: %s.\n", r.ID, r.Verdict, r.Reason, r.Safer)
		if r.Stops != nil {
			fmt.Fprintf(&page, "- Stops: `%s`\n- Passes: `%s`\n", strings.Join(r.Stops, "`, `"), strings.Join(r.Passes, "`, `"))
		}
	}
	return strings.TrimSuffix(page.String(), "\n")
}
