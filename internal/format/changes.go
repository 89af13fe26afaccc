package format

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// A change replaces the lines [from, to) of a text.
type change struct {
	from, to int
	lines    []string
}

// apply returns the text with the changes, which are in order.
func apply(lines []string, changes []change) string {
	var out []string
	next := 0
	for _, c := range changes {
		out = append(append(out, lines[next:c.from]...), c.lines...)
		next = c.to
	}
	return strings.Join(append(out, lines[next:]...), "")
}

// smallestChanges finds the formatter's changes. A plain diff would make one
// change of a whole untidy block, so lines are paired by their substance.
func smallestChanges(lines, formatted []string) (changes []change) {
	a, b := text.Map(lines, substance), text.Map(formatted, substance)
	for i, j := 0, 0; i < len(a) || j < len(b); {
		n, m, ok := sameSubstance(a[i:], b[j:])
		if !ok {
			n, m, ok = sameCharacters(a[i:], b[j:])
		}
		if ok {
			n, m = closeParentheses(lines[i:], formatted[j:], n, m)
		} else {
			n, m = nextCommonLine(a[i:], b[j:])
		}
		if !slices.Equal(lines[i:i+n], formatted[j:j+m]) {
			changes = append(changes, change{i, i + n, formatted[j : j+m]})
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
		x, y = x[common:], y[common:]
		if x == "" && y == "" {
			return n, m, true
		}
	}
}

// sameCharacters returns the fewest first lines of a and of b that say the same in
// another order, as sorted names do. Neither may start with an empty line.
func sameCharacters(a, b []string) (n, m int, ok bool) {
	const farthest = 60
	var surplus [256]int
	length := 0 // by which a's lines are longer
	count := func(line string, sign int) {
		for i := range len(line) {
			surplus[line[i]] += sign
		}
		length += sign * len(line)
	}
	for n+m < farthest {
		switch {
		case length <= 0 && n < len(a):
			count(a[n], 1)
			n++
		case length > 0 && m < len(b):
			count(b[m], -1)
			m++
		default:
			return 0, 0, false
		}
		if surplus == [256]int{} {
			return n, m, true
		}
	}
	return 0, 0, false
}

// closeParentheses extends a pairing of n and m lines over a line such as ");". It has
// no substance, and belongs with the lines that the other text has joined it to.
func closeParentheses(a, b []string, n, m int) (int, int) {
	depth := func(lines []string) int {
		joined := strings.Join(lines, "")
		return strings.Count(joined, "(") - strings.Count(joined, ")")
	}
	closes := func(rest []string) bool {
		return len(rest) > 0 && substance(rest[0]) == "" && depth(rest[:1]) < 0
	}
	for {
		switch deeper := depth(a[:n]) - depth(b[:m]); {
		case deeper > 0 && closes(a[n:]):
			n++
		case deeper < 0 && closes(b[m:]):
			m++
		default:
			return n, m
		}
	}
}

// nextCommonLine passes lines whose substance changed, as in sorted imports.
func nextCommonLine(a, b []string) (n, m int) {
	const (
		farthest = 400
		telling  = 3 // a shorter line may match by chance
	)
	for distance := 1; distance < farthest; distance++ {
		for n := max(0, distance-len(b)+1); n <= min(distance, len(a)-1); n++ {
			if m := distance - n; len(a[n]) >= telling && a[n] == b[m] {
				for n > 1 && m > 1 && a[n-1] == b[m-1] { // the short lines before it match too
					n, m = n-1, m-1
				}
				return n, m
			}
		}
	}
	return len(a), len(b)
}
