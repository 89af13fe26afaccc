package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/config"
	"grapnel/internal/loss"
	"grapnel/internal/plan"
	"grapnel/internal/rule"
	"grapnel/internal/shell"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// A Finding is one rule's objection to a call.
type Finding struct {
	Rule    string       `json:"rule"`
	Verdict rule.Verdict `json:"verdict"`
	Reason  string       `json:"reason"` // about this call, with names and counts
	Safer   string       `json:"safer,omitempty"`
	Script  string       `json:"script,omitempty"` // the file on disk that holds the cause
}

// Report is the guard's judgement of a call.
type Report struct {
	*plan.Plan
	Findings []Finding
	// What the call would destroy. Nothing is looked at for a call that is denied anyway.
	Unsaved   []string // paths that git could not give back
	Discarded []string // paths that git itself would change
	Refs      []loss.Ref
	Assessor  *loss.Assessor

	config *config.Guard
	ws     *workspace.Workspace
}

// Deciding returns the first of the strictest findings, or nil for a silent call.
func (r *Report) Deciding() *Finding {
	var deciding *Finding
	for i := range r.Findings {
		if deciding == nil || r.Findings[i].Verdict.Stricter(deciding.Verdict) {
			deciding = &r.Findings[i]
		}
	}
	return deciding
}

// Has reports whether a rule has a finding.
func (r *Report) Has(id string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Rule == id })
}

// Verdict returns the call's verdict. Off means silence.
func (r *Report) Verdict() rule.Verdict {
	if f := r.Deciding(); f != nil {
		return f.Verdict
	}
	return rule.Off
}

// Message returns the refusal: what would be lost, the rule, and a safer way.
// It is "" for a silent call.
func (r *Report) Message() string {
	f := r.Deciding()
	if f == nil {
		return ""
	}
	message := "Grapnel: " + f.Reason
	// Whoever approves the first objection must hear of the next too.
	if i := slices.IndexFunc(r.Findings, func(other Finding) bool { return other.Verdict == f.Verdict && other.Rule != f.Rule }); i >= 0 {
		if j := slices.IndexFunc(r.Findings, func(other Finding) bool { return other.Rule == rule.NoUndo }); j > i {
			i = j
		}
		message += "\nAlso: " + r.Findings[i].Reason
	}
	message += "\nRule: " + f.Rule + "."
	if f.Safer != "" {
		message += " Safer: " + f.Safer + "."
	}
	return text.Printable(message)
}

// Object adds a finding of a built-in rule, unless the rule is off. The command may be nil.
func (r *Report) Object(id string, c *shell.Command, format string, args ...any) {
	r.add(rule.Find(rule.Builtin, id), c, fmt.Sprintf(format, args...))
}

// Fail adds the finding that the call could not be judged.
func (r *Report) Fail(c *shell.Command, cause error) {
	if errors.Is(cause, context.DeadlineExceeded) {
		cause = fmt.Errorf("looking at what is at risk went over the time limit of %v", gitTime)
	}
	r.Object(rule.Unchecked, c, "this call could not be checked: %s.", text.Line(cause.Error(), 200))
}

// Applies reports whether a built-in rule is on.
func (r *Report) Applies(id string) bool {
	return r.config.Verdict(rule.Find(rule.Builtin, id)) != rule.Off
}

func (r *Report) add(objecting *rule.Rule, c *shell.Command, reason string) {
	f := Finding{Rule: objecting.ID, Verdict: r.config.Verdict(objecting), Safer: objecting.Safer}
	f.Reason = shell.Show(cmp.Or(reason, "a custom rule stops this call."))
	if c != nil && c.Script != "" {
		f.Script = c.Script
		f.Reason = "in " + r.ws.Show(c.Script) + ", " + f.Reason
	}
	if f.Verdict != rule.Off && !slices.ContainsFunc(r.Findings, func(old Finding) bool { return old.Rule == f.Rule && old.Script == f.Script }) {
		r.Findings = append(r.Findings, f)
	}
}

// SpareCommittedScripts drops the asks that come from a committed, unchanged
// script: the project's people have already reviewed it.
func (r *Report) SpareCommittedScripts(ctx context.Context) {
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		return f.Verdict == rule.Ask && f.Script != "" && r.Assessor.Committed(ctx, f.Script)
	})
}

// names lists paths for a message.
func (r *Report) names(paths []string) string {
	shown := make([]string, len(paths))
	for i, p := range paths {
		shown[i] = r.ws.Show(p)
	}
	return text.List(shown, 4)
}

// quoted returns a command for a message.
func quoted(c *shell.Command) string {
	return "`" + text.Line(strings.ReplaceAll(c.String(), "`", "'"), 100) + "`"
}
