package format

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"grapnel/internal/text"
)

// A hunk replaces the lines [from, to) of one text with the lines [newFrom, newTo) of another.
type hunk struct{ from, to, newFrom, newTo int }

// onlyEdit returns current with those of the formatter's changes that touch the
// edit from before to current. whole is current, formatted. A part is accepted
// only if formatting it gives whole, so it can mean nothing else.
func onlyEdit(before, current, whole string, format func(string) (string, error)) string {
	if tidy, err := format(before); err == nil && tidy == before {
		return whole
	}
	lines, formatted := text.Lines(current), text.Lines(withEndingsOf(current, whole))
	edits := diff(mapLines(text.Lines(before), chomp), mapLines(lines, chomp))
	changes := smallestChanges(lines, formatted)
	const wider = 3
	for _, margin := range []int{0, wider} {
		part := apply(lines, formatted, touching(changes, edits, margin))
		if part == current {
			break
		}
		if again, err := format(part); err == nil && again == whole {
			return part
		}
	}
	return current
}

func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

func mapLines(lines []string, change func(string) string) []string {
	changed := make([]string, len(lines))
	for i, line := range lines {
		changed[i] = change(line)
	}
	return changed
}

// withEndingsOf keeps a file that is formatted in part from getting mixed line endings.
func withEndingsOf(model, s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	if 2*strings.Count(model, "\r\n") > strings.Count(model, "\n") {
		return strings.ReplaceAll(s, "\n", "\r\n")
	}
	return s
}

func diff(a, b []string) (hunks []hunk) {
	for _, d := range lcs.DiffLines(a, b) {
		hunks = append(hunks, hunk{d.Start, d.End, d.ReplStart, d.ReplEnd})
	}
	return hunks
}

// substance is a line without what formatters add and remove.
func substance(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`;,'"()`, r) {
			return -1
		}
		return r
	}, line)
}

// smallestChanges finds the formatter's changes. A plain diff would make one
// change of a whole untidy block, so lines are paired by their substance.
func smallestChanges(lines, formatted []string) (changes []hunk) {
	a, b := mapLines(lines, substance), mapLines(formatted, substance)
	for i, j := 0, 0; i < len(a) || j < len(b); {
		n, m, ok := sameSubstance(a[i:], b[j:])
		if !ok {
			n, m = nextCommonLine(a[i:], b[j:])
		}
		if !slices.Equal(lines[i:i+n], formatted[j:j+m]) {
			changes = append(changes, hunk{i, i + n, j, j + m})
		}
		i, j = i+n, j+m
	}
	return changes
}

// sameSubstance returns the fewest first lines of a and of b that say the same.
func sameSubstance(a, b []string) (n, m int, ok bool) {
	switch {
	case len(a) == 0 || len(b) == 0:
		return len(a), len(b), true
	case a[0] == b[0]:
		return 1, 1, true
	case a[0] == "":
		return 1, 0, true
	case b[0] == "":
		return 0, 1, true
	}
	for x, y := "", ""; ; {
		switch {
		case x == "" && n < len(a):
			x, n = a[n], n+1
		case y == "" && m < len(b):
			y, m = b[m], m+1
		default:
			return 0, 0, false
		}
		common := min(len(x), len(y))
		if x[:common] != y[:common] {
			return 0, 0, false
		}
		if x, y = x[common:], y[common:]; x == "" && y == "" {
			return n, m, true
		}
	}
}

// nextCommonLine passes lines whose substance changed, as in sorted imports.
func nextCommonLine(a, b []string) (n, m int) {
	const farthest, telling = 400, 3
	for distance := 1; distance < farthest; distance++ {
		for n := max(0, distance-len(b)+1); n <= min(distance, len(a)-1); n++ {
			if len(a[n]) >= telling && a[n] == b[distance-n] {
				return n, distance - n
			}
		}
	}
	return len(a), len(b)
}

// touching selects the changes within margin lines of an edit, but none that
// reaches far beyond it. An insertion has no lines of its own, so it touches what it borders.
func touching(changes, edits []hunk, margin int) []hunk {
	const far = 20
	return slices.DeleteFunc(slices.Clone(changes), func(c hunk) bool {
		return !slices.ContainsFunc(edits, func(e hunk) bool {
			from, to := e.newFrom-margin, e.newTo+margin
			if c.from == c.to {
				return from <= c.from && c.from <= to
			}
			return c.from < to && from < c.to && from-far <= c.from && c.to <= to+far
		})
	})
}

func apply(lines, formatted []string, changes []hunk) string {
	var out []string
	next := 0
	for _, c := range changes {
		out = append(append(out, lines[next:c.from]...), formatted[c.newFrom:c.newTo]...)
		next = c.to
	}
	return strings.Join(append(out, lines[next:]...), "")
}
