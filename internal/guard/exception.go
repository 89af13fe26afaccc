package guard

import (
	"cmp"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/config"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// covers reports whether the trigger of an exception selects an effect.
func (p *pass) covers(t rule.Trigger, e effect.Effect) bool {
	if t.Command == "" {
		return t.MatchTool(p.Call.Tool) || plan.Selects(p.ws, t, e)
	}
	for c := e.Command; c != nil; c = c.Parent {
		if t.BeginsCommand(c) {
			return true
		}
	}
	return e.Command != nil && e.Command.Wraps && p.coversAllWithin(t, e.Command)
}

// coversAllWithin reports whether a trigger selects each command that a wrapper starts.
func (p *pass) coversAllWithin(t rule.Trigger, wrapper *shell.Command) bool {
	found := false
	for _, c := range p.Commands[wrapper.Index+1:] {
		if c.Parent != wrapper {
			continue
		}
		found = t.BeginsCommand(c) || c.Wraps && p.coversAllWithin(t, c)
		if !found {
			return false
		}
	}
	return found
}

// exceptionFor returns the narrowest exception that covers an effect, or nothing if none can.
func (p *pass) exceptionFor(e effect.Effect) []config.Exception {
	x := config.Exception{Rule: p.rule.ID}
	switch c := e.Command; {
	case e.Local() && e.Kind != effect.Destroy:
		x.Path = p.globOf(e.Path)
	case c != nil && c.Program != "":
		for c.Parent != nil && !isCallersOwn(c) {
			c = c.Parent
		}
		x.Command = rule.Exactly(c)
	case c == nil && !p.Call.IsShell():
		x.Tool = p.Call.Tool
	}
	if x.Trigger().Check() != nil || !p.covers(x.Trigger(), e) {
		return nil
	}
	return []config.Exception{x}
}

// isCallersOwn reports whether a command runs here, just as the call spells it.
func isCallersOwn(c *shell.Command) bool { return c.Script == "" && !c.Inline && !c.Remote }

// globOf returns the glob that matches just a path, and what lies under it.
func (p *pass) globOf(file string) string {
	if rel, inside := fspath.Rel(p.ws.Root(file), file); inside && rel != "." {
		file = "./" + rel
	} else {
		file = p.ws.Show(file)
	}
	return strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(file)
}

// applyTrigger applies a custom rule or an enforced lesson.
func applyTrigger(p *pass) {
	t, d := p.rule.Trigger, diagnostic{lead: cmp.Or(p.rule.Reason, "a custom rule stops this call.")}
	if t == (rule.Trigger{}) || t.MatchTool(p.Call.Tool) {
		p.report(effect.Effect{}, d)
	}
	for _, c := range p.Commands {
		if t.MatchCommand(c) {
			p.report(effect.Effect{Command: c}, d)
		}
	}
	for e := range p.effects() {
		if e.Kind.Changes() && plan.Selects(p.ws, t, e) {
			p.report(e, d)
		}
	}
}
