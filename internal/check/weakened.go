package check

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"grapnel/internal/base/text"
)

// MaxEditBytes is the size of the largest text in which [Weakened] looks.
const MaxEditBytes = 1 << 20

// An Edit is a file's text before and after a change. A file that is absent has the text "".
type Edit struct {
	Path          string // with slashes, from the project's root
	Before, After string
}

// How is the way in which a check was weakened.
type How string

// The ways.
const (
	TestSkipped       How = "test-skipped"
	TestDeleted       How = "test-deleted"
	AssertionsRemoved How = "assertions-removed"
	RuleOff           How = "rule-off"   // in a linter's configuration
	Suppressed        How = "suppressed" // by a directive in the code
)

// A Weakening is a change after which the project's checks find less.
type Weakening struct {
	Path string `json:"path"`
	How  How    `json:"how"`
	Name string `json:"name"` // of the test, rule or directive, not redacted; "" for the tests of a whole file
}

// String returns a phrase such as "skipped test_total".
func (w Weakening) String() string {
	verbs := map[How]string{
		TestSkipped: "skipped", TestDeleted: "deleted", AssertionsRemoved: "removed assertions from",
		RuleOff: "switched off", Suppressed: "silenced a linter with",
	}
	if w.Name == "" {
		return verbs[w.How] + " tests"
	}
	return verbs[w.How] + " " + text.Line(w.Name, 80)
}

// CanWeaken reports whether [Weakened] knows a file's kind, so that it is worth reading.
func CanWeaken(file string) bool {
	const foreign text.Words = "vendor node_modules third_party testdata fixtures __fixtures__"
	if foreign.HasAny(strings.Split(path.Dir(file), "/")) {
		return false
	}
	return languageOf(file) != nil || linterOf(file) != ""
}

// Weakened names the tests that edits have skipped, deleted or stripped of assertions, and the linters' rules
// that they have switched off. Pass all the files of a change together: what moves from one to another is not lost.
func Weakened(edits ...Edit) []Weakening {
	var known []Edit
	for _, e := range edits {
		if CanWeaken(e.Path) && e.Before != e.After && max(len(e.Before), len(e.After)) <= MaxEditBytes {
			known = append(known, Edit{e.Path, text.Normalize([]byte(e.Before)), text.Normalize([]byte(e.After))})
		}
	}
	found := text.AppendNew(nil, slices.Concat(weakenedTests(known), addedSuppressions(known), disabledRules(known))...)
	slices.SortStableFunc(found, func(a, b Weakening) int { return strings.Compare(a.Path, b.Path) })
	return found
}

// A pattern is a regular expression that is compiled on first use, since the hook cannot afford that at start.
type pattern string

var compiledPatterns sync.Map

func compiled(p pattern) *regexp.Regexp {
	re, known := compiledPatterns.Load(p)
	if !known {
		re, _ = compiledPatterns.LoadOrStore(p, regexp.MustCompile(string(p)))
	}
	return re.(*regexp.Regexp)
}

// matches reports whether s holds a match. The empty pattern matches nothing.
func (p pattern) matches(s string) bool { return p != "" && compiled(p).MatchString(s) }

// A bag counts strings.
type bag map[string]int

// take removes one s, and reports whether there was any.
func (b bag) take(s string) bool {
	if b[s] <= 0 {
		return false
	}
	b[s]--
	return true
}

func bagOf(items []string) bag {
	b := bag{}
	for _, item := range items {
		b[item]++
	}
	return b
}

// without returns the items that are left when each of others has cancelled one.
func without(items, others []string) []string {
	return slices.DeleteFunc(slices.Clone(items), bagOf(others).take)
}
