// Package rule holds what is said of a rule, and the one matcher that custom
// rules, exceptions and lessons share.
package rule

import (
	"fmt"
	"slices"
	"strings"
)

// Verdict is what a rule does to a call.
type Verdict string

// The verdicts.
const (
	Off  Verdict = "off"
	Ask  Verdict = "ask"
	Deny Verdict = "deny"
)

// ParseVerdict reads a verdict in any letter case.
func ParseVerdict(s string) (Verdict, error) {
	v := Verdict(strings.ToLower(strings.TrimSpace(s)))
	if v != Off && v != Ask && v != Deny {
		return "", fmt.Errorf(`the verdict is %q, not "deny", "ask" or "off"`, s)
	}
	return v, nil
}

// Stricter reports whether v stops more than other does.
func (v Verdict) Stricter(other Verdict) bool {
	order := []Verdict{Off, Ask, Deny}
	return slices.Index(order, v) > slices.Index(order, other)
}

// Rule is a rule of the guard.
type Rule struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	Safer   string  `json:"safer,omitempty"` // each `command` in it is one that the guard passes
	// Under names a wider rule whose verdict and exceptions, if the user set any, hold for this one too.
	Under   string `json:"under,omitempty"`
	Trigger        // of a custom rule or lesson; built-in rules are decided in code

	// Examples, for a project with uncommitted work in src/.
	Stops  []string  `json:"stops,omitempty"`
	Passes []string  `json:"passes,omitempty"`
	Tools  *Examples `json:"tools,omitempty"` // by the names of MCP tools
}

// Examples are calls that a rule stops, and look-alikes that it passes.
type Examples struct {
	Stops  []string `json:"stops"`
	Passes []string `json:"passes"`
}

// Answers reports whether what a configuration says under an id holds for the rule.
func (r *Rule) Answers(id string) bool { return id == r.ID || id == r.Under }

// The ids of the rules that are decided outside the guard. Like all ids they are public: never rename one.
const (
	CommitCheck = "commit-check"
	ChecksOff   = "checks-off"
	NoUndo      = "no-undo"
	Unchecked   = "unchecked"
)

// LessonPrefix starts the id of the rule that an enforced lesson is.
const LessonPrefix = "lesson:"

// Find returns the rule with an id, or nil.
func Find(rules []Rule, id string) *Rule {
	for i := range rules {
		if rules[i].ID == id {
			return &rules[i]
		}
	}
	return nil
}
