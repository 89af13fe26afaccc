package check

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// mostComparisons bounds the search for renamed tests. Past it, only their names are matched.
const mostComparisons = 200_000

// weakenedTests follows each test and suite through the edits, and compares it with what it has become.
func weakenedTests(edits []Edit) (found []Weakening) {
	var before, after []*block
	for _, e := range edits {
		if l := languageOf(e.Path); l != nil && l.testFile.matches(e.Path) {
			before, after = append(before, l.outline(e.Path, e.Before)...), append(after, l.outline(e.Path, e.After)...)
		}
	}
	successors := follow(before, after)
	gainers := gainedAssertions(successors, after)
	isMoved := func(assertion string) bool { return len(gainers[assertion]) > 0 }
	isInOtherTest := func(assertion string) bool {
		return slices.ContainsFunc(gainers[assertion], func(b *block) bool { return b.isTest })
	}
	for _, old := range before {
		b := successors[old]
		isTestOfFile := func(other *block) bool { return other.file == old.file && other.isTest }
		switch {
		case old.skips > 0 && old.isTest && b == nil: // it was not running anyway
		case b == nil:
			lost := slices.DeleteFunc(slices.Clone(old.assertions), isInOtherTest)
			if isMerged := len(old.assertions) > 0 && len(lost) == 0; old.isTest && !isMerged {
				found = append(found, Weakening{old.file, TestDeleted, old.name})
			}
		case b.skips > old.skips && (old.name != "" || len(old.lines) > 0 || slices.ContainsFunc(before, isTestOfFile)):
			found = append(found, Weakening{b.file, TestSkipped, b.name})
		case old.isTest && isStripped(old, b, isMoved):
			found = append(found, Weakening{b.file, AssertionsRemoved, b.name})
		}
	}
	return append(found, addedFocus(before, after)...)
}

// gainedAssertions returns, for each assertion, the blocks in which it is new.
func gainedAssertions(successors map[*block]*block, after []*block) map[string][]*block {
	had, gainers := map[*block][]string{}, map[string][]*block{}
	for old, b := range successors {
		had[b] = old.assertions
	}
	for _, b := range after {
		for _, assertion := range without(b.assertions, had[b]) {
			gainers[assertion] = append(gainers[assertion], b)
		}
	}
	return gainers
}

// addedFocus finds a new `it.only` or the like, which skips every other test.
func addedFocus(before, after []*block) (found []Weakening) {
	focused := bag{}
	for _, b := range before {
		focused[b.name] += b.focuses
	}
	for _, b := range after {
		if b.focuses > focused[b.name] {
			found = append(found, Weakening{b.file, TestSkipped, "all but " + b.name})
		}
	}
	return found
}

// isStripped reports whether a test has lost assertions, and gained nothing that could stand for them.
func isStripped(old, b *block, isMoved func(string) bool) bool {
	lost := slices.DeleteFunc(without(old.assertions, b.assertions), isMoved)
	if len(lost) == 0 || len(b.assertions) >= len(old.assertions) {
		return false
	}
	const doesNothing pattern = `^(?:pass|\W*|_ = \w+)$`
	added := slices.DeleteFunc(without(b.lines, old.lines), func(line string) bool {
		return emptyAssertion.matches(line) || doesNothing.matches(line)
	})
	return len(b.assertions) == 0 || len(added) == 0
}

// follow pairs each block with what it has become: one of the same name, in its own file
// or else in another, or failing that a new test with much the same words.
func follow(before, after []*block) map[*block]*block {
	successors, taken := map[*block]*block{}, map[*block]bool{}
	words := map[*block]bag{}
	for _, b := range slices.Concat(before, after) {
		words[b] = bagOf(text.Parts(b.name + " " + strings.Join(b.lines, " ")))
	}
	comparisons := 0
	pair := func(key func(*block) string, least float64) {
		candidates := map[string][]*block{}
		for _, b := range after {
			if !taken[b] {
				candidates[key(b)] = append(candidates[key(b)], b)
			}
		}
		delete(candidates, "")
		for _, old := range before {
			if successors[old] != nil {
				continue
			}
			best := least
			for _, b := range candidates[key(old)] {
				isCostly := least > 0 && comparisons > mostComparisons
				if taken[b] || b.isTest != old.isTest || isCostly {
					continue
				}
				comparisons++
				if score := similarity(words[old], words[b]); score > best {
					best, successors[old] = score, b
				}
			}
			taken[successors[old]] = true
		}
	}
	const anyBody, halfAlike = -1, 0.5
	pair(func(b *block) string { return b.file + "\n" + b.name + "\n" + strings.Join(b.lines, "\n") }, anyBody)
	pair(func(b *block) string { return b.file + "\n" + b.name }, anyBody)
	pair(func(b *block) string { return b.name }, anyBody)
	pair(func(b *block) string { return map[bool]string{true: "test"}[b.isTest] }, halfAlike)
	return successors
}

// similarity returns the share of their distinct words that two bags have in common, from 0 to 1.
func similarity(a, b bag) float64 {
	common := 0
	for word := range a {
		if b[word] > 0 {
			common++
		}
	}
	return 2 * float64(common) / float64(max(1, len(a)+len(b)))
}
