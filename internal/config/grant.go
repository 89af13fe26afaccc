package config

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
)

// A grant is one thing in a project's file that needs trust.
type grant struct {
	id   string // stored when it is trusted, so what it is made of must never change
	text string // ends the sentence "the file may …"
	// withhold takes it out of the layer that asked for it.
	withhold func()
}

// newGrant identifies a grant by its key in the file and the values that decide what it can do.
func newGrant(description, key string, values ...string) grant {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q", key, values))
	return grant{id: fmt.Sprintf("%x", sum), text: text.Printable(description)}
}

func (x Exception) grant() grant {
	return newGrant("allow "+x.String(), "guard.allow", x.Rule, x.Command, x.Path, x.Tool)
}

type grants []grant

func (all *grants) add(g grant, withhold func()) {
	g.withhold = withhold
	*all = append(*all, g)
}

// askedBy returns each thing in a project's layer that relaxes c or runs a command.
func (c *Config) askedBy(layer *Config) grants {
	asked := c.askedByGuard(&layer.Guard)
	if days := fmt.Sprint(layer.Undo.KeepDays); layer.Undo.KeepDays < c.Undo.KeepDays {
		asked.add(newGrant("keep changes for only "+days+" days", "undo.keep_days", days),
			func() { layer.Undo.KeepDays = c.Undo.KeepDays })
	}
	if size := fmt.Sprint(layer.Undo.MaxMegabytes); layer.Undo.MaxMegabytes < c.Undo.MaxMegabytes {
		asked.add(newGrant("keep only "+size+" MB of changes", "undo.max_megabytes", size),
			func() { layer.Undo.MaxMegabytes = c.Undo.MaxMegabytes })
	}
	// Either way needs trust: off loses data, and on connects to servers against the user's wish.
	if undo := fmt.Sprint(layer.Database.Undo); layer.Database.Undo != c.Database.Undo {
		asked.add(newGrant("set database.undo to "+undo, "database.undo", undo),
			func() { layer.Database.Undo = c.Database.Undo })
	}
	if urls := layer.Database.URLs; len(urls) > 0 { // they are not quoted, since they may hold passwords
		asked.add(newGrant("connect to the databases in database.urls", "database.urls", urls...),
			func() { layer.Database.URLs = nil })
	}
	if c.Secrets.MaskFailures && !layer.Secrets.MaskFailures {
		asked.add(newGrant("stop masking the output of failed commands", "secrets.mask_failures"),
			func() { layer.Secrets.MaskFailures = true })
	}
	for _, f := range layer.Format.Formatters {
		asked.add(newGrant(fmt.Sprintf("run %q as formatter %s", f.Command, f.Name), "format.formatter", f.Command...),
			func() { remove(&layer.Format.Formatters, f) })
	}
	for _, check := range layer.Checks {
		asked.add(newGrant(fmt.Sprintf("run %q on %s", check.Command, check.On), "check "+check.On, check.Command...),
			func() {
				remove(&layer.Checks, check)
				c.WithheldChecks = append(c.WithheldChecks, check)
			})
	}
	return asked
}

func (c *Config) askedByGuard(g *Guard) (asked grants) {
	for _, id := range slices.Sorted(maps.Keys(g.Verdicts)) {
		verdict := g.Verdicts[id]
		isRelaxed := func(r rule.Rule) bool { return r.Answers(id) && c.Guard.Verdict(&r).Stricter(verdict) }
		if slices.ContainsFunc(c.builtin(), isRelaxed) || slices.ContainsFunc(c.Guard.Custom(), isRelaxed) {
			asked.add(newGrant(fmt.Sprintf("set rule %s to %q", id, verdict), "guard.verdicts", id, string(verdict)),
				func() { delete(g.Verdicts, id) })
		}
	}
	for _, branch := range c.Guard.ProtectedBranches {
		if !slices.Contains(g.ProtectedBranches, branch) {
			asked.add(newGrant("stop protecting branch "+branch, "guard.protected_branches", branch),
				func() { g.ProtectedBranches = append(g.ProtectedBranches, branch) })
		}
	}
	if c.Guard.Asks == AsksQueue && g.Asks != AsksQueue {
		asked.add(newGrant("prompt for asks, which you queue", "guard.asks"), func() { g.Asks = AsksQueue })
	}
	for _, x := range g.Exceptions {
		asked.add(x.grant(), func() { remove(&g.Exceptions, x) })
	}
	for _, glob := range g.PublicPaths {
		asked.add(newGrant("treat "+glob+" as public", "guard.public_paths", glob), func() { remove(&g.PublicPaths, glob) })
	}
	return asked
}

func remove[T any](list *[]T, item T) {
	*list = slices.DeleteFunc(*list, func(other T) bool { return reflect.DeepEqual(other, item) })
}
