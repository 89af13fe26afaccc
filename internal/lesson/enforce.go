package lesson

import (
	"strings"

	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
	"grapnel/internal/workspace"
)

// RuleID returns the id under which the guard knows the lesson.
func (l *Lesson) RuleID() string { return rule.LessonPrefix + l.ID }

func (l *Lesson) isEnforced() bool { return l.Enforce != "" }

// rule returns the lesson as a rule. Without a trigger, the guard takes it as matched.
func (l *Lesson) rule(t rule.Trigger) rule.Rule {
	r := rule.Rule{ID: l.RuleID(), Verdict: rule.Verdict(l.Enforce), Reason: l.Line(), Trigger: t}
	if l.Enforce == Once {
		r.Verdict = rule.Deny
		r.Reason += " This stops only the first attempt: if the call is right as it is, repeat it."
	}
	return r
}

// Rules describes the enforced lessons, a rule for each. Only [Active.RulesFor] gives rules to judge by.
func (a Active) Rules() (rules []rule.Rule) {
	for _, l := range a.Where((*Lesson).isEnforced) {
		rules = append(rules, l.rule(rule.Trigger{Command: strings.Join(l.Commands, " or "), Path: l.Path, Tool: l.Tool}))
	}
	return rules
}

// RulesFor returns the rules that the guard applies to one call. For each Once
// lesson that matches, firstAttempt is asked whether it stops the call.
func (a Active) RulesFor(ws *workspace.Workspace, p *plan.Plan, firstAttempt func(*Lesson) bool) (rules []rule.Rule) {
	for _, l := range a.Where((*Lesson).isEnforced) {
		switch {
		case l.Enforce != Once && l.Content == "":
			for _, selector := range l.selectors() {
				rules = append(rules, l.rule(selector))
			}
		case !l.MatchesCall(ws, p, false):
		case l.Enforce != Once || firstAttempt(l):
			rules = append(rules, l.rule(rule.Trigger{}))
		}
	}
	return rules
}
