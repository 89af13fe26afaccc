// Package lesson stores, recalls and reviews lessons: small Markdown files with
// a one-line rule, its reason, and perhaps a trigger. A lesson is only ever text
// and a trigger, so it can neither run anything nor relax the guard.
package lesson

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"grapnel/internal/rule"
	"grapnel/internal/text"
)

// Scope says whom a lesson is for.
type Scope string

// The scopes.
const (
	Project Scope = "project"
	User    Scope = "user"
)

// Limits of one lesson.
const (
	maxID   = 64
	maxText = 500
	maxFile = 64 << 10
)

// Lesson is one lesson.
type Lesson struct {
	ID    string `json:"id"`
	Scope Scope  `json:"scope"`
	Text  string `json:"text"`
	Why   string `json:"why,omitempty"`
	rule.Trigger
	Error   string       `json:"error,omitempty"` // a regular expression for a failed call's output
	Enforce rule.Verdict `json:"enforce,omitempty"`
	Hit     string       `json:"hit,omitempty"`
	Miss    string       `json:"miss,omitempty"`
	// Also lists other wordings, in projects, that this promoted lesson stands for.
	Also     []string `json:"also,omitempty"`
	Archived bool     `json:"archived,omitempty"`
}

// Always reports whether the lesson has no trigger, and so loads in every session.
func (l *Lesson) Always() bool { return l.Command == "" && l.Path == "" && l.Error == "" }

// When describes the trigger.
func (l *Lesson) When() string {
	switch {
	case l.Command != "":
		return "command: " + l.Command
	case l.Path != "":
		return "path: " + l.Path
	case l.Error != "":
		return "error: " + l.Error
	}
	return "always"
}

// Line returns the lesson as Claude is told it.
func (l *Lesson) Line() string {
	if l.Why == "" || l.Always() {
		return l.Text
	}
	return l.Text + " (Why: " + text.Line(l.Why, 300) + ")"
}

// Rule returns the guard's rule for an enforced lesson.
func (l *Lesson) Rule() rule.Rule {
	return rule.Rule{ID: rule.LessonPrefix + l.ID, Verdict: l.Enforce, Reason: l.Line(), Trigger: l.Trigger}
}

// Check reports what is wrong with a lesson.
func (l *Lesson) Check() error {
	triggers := slices.DeleteFunc([]string{l.Command, l.Path, l.Error}, func(s string) bool { return s == "" })
	switch {
	case l.Text == "":
		return errors.New("the lesson has no text")
	case utf8.RuneCountInString(l.Text) > maxText:
		return fmt.Errorf("the lesson's text is over the limit of %d characters", maxText)
	case len(triggers) > 1:
		return errors.New("a lesson has one trigger at most: command, path or error")
	case len(triggers) == 1 && strings.ContainsFunc(triggers[0], unicode.IsControl):
		return errors.New("the trigger must be one line without control characters")
	case l.Enforce != "" && l.Enforce != rule.Ask && l.Enforce != rule.Deny:
		return fmt.Errorf(`enforce is %q, not "ask" or "deny"`, l.Enforce)
	case l.Enforce != "" && l.Command == "" && l.Path == "":
		return errors.New("only a lesson with a command or path can be enforced")
	case l.Error != "":
		_, err := regexp.Compile(l.Error)
		return err
	case l.Always():
		return nil
	}
	return l.Trigger.Check()
}

// CheckID refuses an id that is not a plain file name on every system.
func CheckID(id string) error {
	const reserved text.Words = "con prn aux nul readme"
	if id == "" || utf8.RuneCountInString(id) > maxID || id[0] == '-' || id[0] == '.' || reserved.Has(strings.ToLower(id)) ||
		strings.ContainsFunc(id, func(r rune) bool {
			return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_.", r)
		}) {
		return fmt.Errorf("%q is not a valid id: use up to %d letters, digits and hyphens", text.Line(id, 80), maxID)
	}
	return nil
}

// Slug makes an id of a lesson's first words.
func Slug(rule string) string {
	words := text.Parts(strings.ReplaceAll(strings.ToLower(rule), "'", ""))
	id := []rune(strings.Join(words[:min(5, len(words))], "-"))
	if id := strings.TrimSuffix(string(id[:min(40, len(id))]), "-"); CheckID(id) == nil {
		return id
	}
	return "lesson"
}

// wording reduces a rule to its words.
func wording(rule string) string { return strings.Join(text.Parts(strings.ToLower(rule)), " ") }

// Covers reports whether l says all that other does, at least as strictly.
func (l *Lesson) Covers(other *Lesson) bool {
	if l.Trigger != other.Trigger || l.Error != other.Error || other.Enforce.Stricter(l.Enforce) {
		return false
	}
	words := wording(other.Text)
	return wording(l.Text) == words || slices.ContainsFunc(l.Also, func(also string) bool { return wording(also) == words })
}
