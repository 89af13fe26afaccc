package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/git/loss"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
	"grapnel/internal/secret"
	"grapnel/internal/workspace"
)

// A pass is one rule's view of a call, and the report so far.
type pass struct {
	*Report
	*Guard
	rule     *Rule
	ctx      context.Context
	ws       *workspace.Workspace
	secrets  secret.Files
	assessor *loss.Assessor

	// These do their work when first called: reading the env files, and asking git.
	masker   func() *secret.Masker
	discards func() []discard
}

// effects yields the call's effects of some kinds, or of all.
func (p *pass) effects(kinds ...effect.Kind) iter.Seq[effect.Effect] {
	return func(yield func(effect.Effect) bool) {
		for i := range p.Effects {
			wanted := len(kinds) == 0 || slices.Contains(kinds, p.Effects[i].Kind)
			if wanted && !yield(p.Effects[i]) {
				return
			}
		}
	}
}

// verdict returns the current rule's verdict, as configured.
func (p *pass) verdict() rule.Verdict { return p.Config.Verdict(&p.rule.Rule) }

func (p *pass) zone(file string) workspace.Zone {
	zone, _ := p.ws.Locate(file)
	return zone
}

// A diagnostic is what a rule says about an effect. It reads as its lead, its target and its tail.
// Those of one rule that differ only in the target are said in one sentence.
type diagnostic struct {
	lead, target, tail string
	safer              string // a way that fits this very call, or ""
	// subjects are what the user's approval would cover. If nil, that is the cause's path, or else its command.
	// If empty, no approval is remembered.
	subjects []string
}

// report adds a finding about an effect, unless that is approved or exempt.
func (p *pass) report(cause effect.Effect, d diagnostic) {
	if d.subjects == nil {
		d.subjects = []string{p.subject(cause)}
	}
	isNew := func(subject string) bool { return !p.isApproved(subject) }
	isApproved := len(d.subjects) > 0 && !slices.ContainsFunc(d.subjects, isNew)
	if isApproved || p.isExempt(cause) {
		return
	}
	f := Finding{Rule: p.rule.ID, Verdict: p.verdict(), Safer: cmp.Or(d.safer, p.rule.advice), lead: d.lead, tail: d.tail}
	if f.Verdict == rule.Deny && p.isComputedPath(cause) {
		f.Verdict = rule.Ask
	}
	if f.Safer == "" && cause.Safer != "" {
		f.Safer = "`" + cause.Safer + "`"
	}
	if c := cause.Command; c != nil && c.Script != "" {
		f.Script, f.lead = c.Script, "in "+p.ws.Show(c.Script)+", "+f.lead
	}
	for _, subject := range d.subjects {
		f.Approvals = append(f.Approvals, p.approval(subject))
	}
	f.targets, f.Exceptions = []string{d.target}, p.exceptionFor(cause)
	p.add(f)
}

// reportPath reports an effect in a sentence that names the effect's path.
func (p *pass) reportPath(e effect.Effect, lead, tail string) {
	p.report(e, diagnostic{lead: lead, target: p.show(e.Path), tail: tail})
}

// reportAction reports an effect in the effect's own words, or else in the rule's.
func (p *pass) reportAction(e effect.Effect) {
	d := diagnostic{lead: "this " + e.Detail, tail: "."}
	if e.Detail == "" {
		d.lead, d.target = "", p.actor(e)
		d.tail = " " + strings.ToLower(p.rule.Reason[:1]) + p.rule.Reason[1:]
	}
	if isOnHost := e.Remote && e.Place.Remote; e.Realm == effect.Database || isOnHost {
		d.tail = strings.TrimSuffix(d.tail, ".") + p.where(e) + "."
	}
	p.report(e, d)
}

// reportEach reports every effect of a kind.
func (p *pass) reportEach(kind effect.Kind) {
	for e := range p.effects(kind) {
		p.reportAction(e)
	}
}

// reportDestroyed reports every loss in some realms.
func (p *pass) reportDestroyed(realms ...effect.Realm) {
	for e := range p.effects(effect.Destroy) {
		if slices.Contains(realms, e.Realm) && !p.isThrowaway(e) {
			p.reportAction(e)
		}
	}
}

// isThrowaway reports whether what is destroyed is a file or a test database that nobody would miss.
func (p *pass) isThrowaway(e effect.Effect) bool {
	if e.Place.Test && p.production(e) == "" {
		return true
	}
	if !e.Local() {
		return false
	}
	zone := p.zone(e.Path)
	isOutput := e.Realm == effect.Tool && zone == workspace.Inside && p.assessor.Disposable(p.ctx, e.Path)
	return zone == workspace.Temp || isOutput || p.isOwnWork(e.Path)
}

// fail adds the finding that a part of the call could not be judged. The command may be nil.
func (p *pass) fail(c *shell.Command, cause error) {
	if errors.Is(cause, context.DeadlineExceeded) {
		cause = fmt.Errorf("looking at what is at risk went over the time limit of %v", gitTime)
	}
	failing := *p // the current rule goes on afterwards
	failing.rule = &uncheckedRule
	failing.report(effect.Effect{Command: c}, diagnostic{
		lead: "this call could not be checked: " + text.Line(cause.Error(), 200) + ".", subjects: []string{p.Call.Subject()},
	})
}

// subject returns what an effect is aimed at.
func (p *pass) subject(e effect.Effect) string {
	switch {
	case e.Local() && e.Kind != effect.Destroy:
		return e.Path
	case e.Command == nil:
		return p.Call.Tool + " " + p.Call.Subject()
	}
	outermost := e.Command
	for outermost.Parent != nil {
		outermost = outermost.Parent
	}
	return outermost.String() + " " + e.Command.String() + " " + shell.Show(e.Command.Dir) + e.Detail
}

func (p *pass) approval(subject string) string { return p.rule.ID + " " + subject }

func (p *pass) isApproved(subject string) bool {
	return p.IsApproved != nil && p.verdict() == rule.Ask && p.IsApproved(p.approval(subject))
}

func (p *pass) isOwnWork(file string) bool { return p.IsOwnWork != nil && p.IsOwnWork(file) }

// isExempt reports whether an exception covers an effect, or the script that it comes from is exempt.
func (p *pass) isExempt(e effect.Effect) bool {
	covers := func(x config.Exception) bool { return p.rule.Answers(x.Rule) && p.covers(x.Trigger(), e) }
	return slices.ContainsFunc(p.Config.Exceptions, covers) || p.isExemptScript(e)
}

// show returns a path for a message.
func (p *pass) show(file string) string {
	return text.Line(shell.Show(strings.TrimPrefix(p.ws.Show(file), shell.Unknown("PWD")+"/")), 120)
}

// actor returns, for a message, what causes an effect.
func (p *pass) actor(e effect.Effect) string {
	switch {
	case e.Command == nil:
		return "the tool " + text.Line(p.Call.Tool, 80)
	case e.Command.Inline: // its words are a translation
		return "this"
	}
	return "`" + text.Line(strings.ReplaceAll(p.masker().Redact(e.Command.String()), "`", "'"), 100) + "`"
}
