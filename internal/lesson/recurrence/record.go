package recurrence

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/lesson/failure"
)

// Record is one kind of failure. All its text is redacted.
type Record struct {
	Signature string        `json:"signature"` // see [failure.Failure]
	Command   string        `json:"command"`   // the shortest call that failed so
	Error     string        `json:"error"`     // the latest
	Cause     failure.Cause `json:"cause"`
	Reason    string        `json:"reason,omitempty"`     // see [failure.Failure]
	Rule      string        `json:"rule,omitempty"`       // of a linter
	HookRules []string      `json:"hook_rules,omitempty"` // those for which a git hook refused Command
	// Worked is the fix that was seen in most sessions; "" if there is none. Command is then the call that it fixed.
	Worked    string    `json:"worked,omitempty"`
	Fixes     []Fix     `json:"fixes,omitempty"`    // the most frequent first
	Sessions  int       `json:"sessions"`           // in how many it came
	Last      time.Time `json:"last"`               // when it last came
	SeenIn    []string  `json:"seen_in,omitempty"`  // the keys of the latest of those sessions
	Quiet     int       `json:"quiet,omitempty"`    // how many sessions were told of it since it last came
	Announced time.Time `json:"announced,omitzero"` // to the user
}

// Fix is one way in which a failure was put right.
type Fix struct {
	Change  string   `json:"change"` // see [failure.Fix]
	Command string   `json:"command"`
	Worked  string   `json:"worked"`
	Evident bool     `json:"evident,omitempty"`
	SeenIn  []string `json:"seen_in"`
}

const (
	maxSessions = 20 // remembered by id, so that sessions side by side count once each
	maxFixes    = 4
	maxRules    = 6
)

// withLatest adds an item to a bounded set, and reports whether it is new.
func withLatest(set []string, item string, most int) ([]string, bool) {
	if slices.Contains(set, item) {
		return set, false
	}
	return append(set[max(0, len(set)-most+1):], item), true
}

func (r *Record) failed(session string, f *failure.Failure) {
	var isNew bool
	r.SeenIn, isNew = withLatest(r.SeenIn, state.Key(session), maxSessions)
	if isNew {
		r.Sessions++
	}
	if f.Hooked {
		r.HookRules, _ = withLatest(r.HookRules, f.Rule, maxRules)
	}
	r.Fixes = slices.DeleteFunc(r.Fixes, func(fix Fix) bool { return fix.Worked == f.Command }) // it works no longer
	hasExample := r.Command != "" && r.Worked == ""
	if !hasExample || len(f.Command) < len(r.Command) { // the plainest one stands
		r.Command = f.Command
	}
	r.Worked, r.Quiet = "", 0
	r.Error, r.Cause, r.Reason, r.Rule = f.Error, f.Cause, f.Reason, f.Rule
	r.showBestFix()
}

func (r *Record) fixed(session string, o failure.Outcome) {
	i := slices.IndexFunc(r.Fixes, func(fix Fix) bool { return fix.Change == o.Change })
	if i < 0 {
		i = min(len(r.Fixes), maxFixes-1)
		r.Fixes = append(r.Fixes[:i], Fix{Change: o.Change})
	}
	fix := &r.Fixes[i]
	if fix.Worked == "" || len(o.Command+o.Worked) <= len(fix.Command+fix.Worked) {
		fix.Command, fix.Worked, fix.Evident = o.Command, o.Worked, o.Evident
	}
	fix.SeenIn, _ = withLatest(fix.SeenIn, state.Key(session), maxSessions)
	slices.SortStableFunc(r.Fixes, func(a, b Fix) int { return cmp.Compare(len(b.SeenIn), len(a.SeenIn)) })
	r.showBestFix()
}

func (r *Record) showBestFix() {
	if len(r.Fixes) > 0 {
		r.Command, r.Worked = r.Fixes[0].Command, r.Fixes[0].Worked
	}
}

// hasSureFix reports whether Worked is more than a guess: the error points to it, or a second session has confirmed it.
func (r *Record) hasSureFix() bool {
	return len(r.Fixes) > 0 && (r.Fixes[0].Evident || len(r.Fixes[0].SeenIn) > 1)
}

// Useful reports whether a lesson could be made of the record.
func (r *Record) Useful() bool { return r.Worked != "" || r.Cause.IsPlain() || r.Rule != "" }

// summary gives the failure's fix or else its cause, or is "" if neither is known. What a tool printed could be
// anybody's words, so no more of it is quoted than a reason or a rule's name.
func (r *Record) summary() string {
	switch {
	case r.hasSureFix():
		return fmt.Sprintf("%s failed, and %s worked.", code(r.Command), code(r.Worked))
	case r.HookRules != nil:
		rules := strings.Join(r.HookRules, ", ")
		return fmt.Sprintf("a git hook stopped %s for lint errors: %s.", code(r.Command), rules)
	case r.Reason != "":
		return fmt.Sprintf("%s failed with %s.", code(r.Command), code(r.Reason))
	}
	return ""
}

func code(s string) string {
	if strings.Contains(s, "`") {
		return "`` " + s + " ``"
	}
	return "`" + s + "`"
}
