package cli

import (
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/guard"
	"grapnel/internal/guard/rule"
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
	rows = append(rows, []string{"tool", r.Tool})
	stops, passes := examples(*r)
	for _, example := range stops {
		rows = append(rows, []string{"stops", example})
	}
	for _, example := range passes {
		rows = append(rows, []string{"passes", example})
	}
	return report(a, r, func() { a.table(withValues(rows)) })
}

func examples(r rule.Rule) (stops, passes []string) {
	if r.Tools != nil {
		return r.Tools.Stops, r.Tools.Passes
	}
	return r.Stops, r.Passes
}

// withValues drops the rows whose second cell is empty.
func withValues(rows [][]string) [][]string {
	return slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })
}

const referenceHead = "# Rules\n\n" +
	"This page is the output of `grapnel rules --markdown`. " +
	"To change a verdict, see [Configuration](configuration.md).\n" +
	"The examples assume a project on branch `main` with uncommitted work in `src/`, committed `docs/`,\n" +
	"ignored `data/` and `build/`, a `.env`, one stash, an unmerged branch `topic` and a merged branch `merged`.\n"

// reference returns docs/rules.md.
func reference() string {
	var page strings.Builder
	page.WriteString(referenceHead)
	for _, r := range guard.Builtin() {
		fmt.Fprintf(&page, "\n## %s\n\nDefault: **%s**. %s\n\n- Safer: %s.\n", r.ID, r.Verdict, r.Reason, r.Safer)
		if r.Under != "" {
			fmt.Fprintf(&page, "- A verdict or exception that you set for `%s` holds here too.\n", r.Under)
		}
		if stops, passes := examples(r); stops != nil {
			fmt.Fprintf(&page, "- Stops: `%s`\n- Passes: `%s`\n", strings.Join(stops, "`, `"), strings.Join(passes, "`, `"))
		}
	}
	return strings.TrimSuffix(page.String(), "\n")
}
