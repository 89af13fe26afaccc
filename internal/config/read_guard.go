package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
)

// reservedIDs may not be those of custom rules. The list is closed, so that a new built-in rule never
// voids a custom one that has its id: both then apply.
const reservedIDs text.Words = `delete-protected disk sudo world-writable protected-branch secret-file secret-variable
	masked-value commit-check delete-unsaved git-discard git-history force-push delete-outside unresolved-target
	system-config halt-machine database container cluster infrastructure cloud registry http-delete download-to-shell
	own-config no-undo unchecked commit-on-protected-branch rm-recursive write-outside-project`

// checkGuard drops what is not valid from the [guard] table.
func (r reader) checkGuard(g *Guard) {
	g.Asks = strings.ToLower(g.Asks)
	if g.Asks != AsksPrompt && g.Asks != AsksQueue {
		r.reportAt("asks", fmt.Errorf(`asks is %q, not "prompt" or "queue"`, g.Asks))
		g.Asks = r.below.Guard.Asks
	}
	g.Production = r.validGlobs("production", g.Production)
	for i, glob := range g.Production {
		g.Production[i] = strings.ToLower(glob)
	}
	g.SecretPaths = r.validGlobs("secret_paths", g.SecretPaths)
	g.PublicPaths = r.validGlobs("public_paths", g.PublicPaths)
	g.Rules = keepValid(r, "[[guard.rule]]", g.Rules, r.checkRule)
	g.Exceptions = keepValid(r, "[[guard.allow]]", g.Exceptions, func(x *Exception) (err error) {
		if !strings.HasPrefix(x.Rule, rule.LessonPrefix) {
			x.Rule, err = r.knownRule(g, x.Rule)
		}
		return cmp.Or(err, checkTrigger("the exception", x.Command, x.Path, x.Tool))
	})
	for _, id := range slices.Sorted(maps.Keys(g.Verdicts)) {
		verdict, badVerdict := rule.ParseVerdict(string(g.Verdicts[id]))
		known, badID := r.knownRule(g, id)
		delete(g.Verdicts, id)
		if err := cmp.Or(badID, badVerdict); err != nil {
			r.reportAt(id, err)
		} else {
			g.Verdicts[known] = verdict
		}
	}
}

func (r reader) checkRule(custom *Rule) (err error) {
	switch {
	case custom.ID == "":
		return errors.New("the rule has no id")
	case strings.HasPrefix(custom.ID, rule.LessonPrefix):
		return fmt.Errorf("ids that start with %q belong to lessons", rule.LessonPrefix)
	case reservedIDs.Has(custom.ID):
		return fmt.Errorf("%q is a built-in rule: set its verdict under [guard.verdicts]", custom.ID)
	}
	custom.Verdict, err = rule.ParseVerdict(string(cmp.Or(custom.Verdict, rule.Ask)))
	if custom.Verdict == rule.Off {
		return fmt.Errorf(`rule %q is "off", which lets nothing through: for an exception, use [[guard.allow]]`, custom.ID)
	}
	return cmp.Or(checkTrigger(fmt.Sprintf("rule %q", custom.ID), custom.Command, custom.Path, custom.Tool), err)
}

func checkTrigger(owner, command, path, tool string) error {
	if len(slices.DeleteFunc([]string{command, path, tool}, func(s string) bool { return s == "" })) != 1 {
		return fmt.Errorf("%s needs one of command, path and tool", owner)
	}
	return rule.Trigger{Command: command, Path: path, Tool: tool}.Plain().Check()
}

// knownRule returns the id of a custom or built-in rule as it is spelt there.
func (r reader) knownRule(g *Guard, id string) (string, error) {
	hasID := func(custom Rule) bool { return custom.ID == id }
	if slices.ContainsFunc(slices.Concat(g.Rules, r.below.Guard.Rules), hasID) {
		return id, nil
	}
	if rule.Find(r.below.builtin(), strings.ToLower(id)) == nil {
		return "", fmt.Errorf("unknown rule id %q (`grapnel rules` lists them)", id)
	}
	return strings.ToLower(id), nil
}
