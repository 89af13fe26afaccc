package format

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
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
	lines, formatted := splitLines(current), splitLines(withEndingsOf(current, whole))
	edits := diff(mapLines(splitLines(before), chomp), mapLines(lines, chomp))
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

func splitLines(s string) []string { return slices.Collect(strings.Lines(s)) }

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
	i, j := 0, 0
	for _, h := range append(diff(a, b), hunk{len(a), len(a), len(b), len(b)}) {
		for ; i < h.from; i, j = i+1, j+1 {
			if lines[i] != formatted[j] {
				changes = append(changes, hunk{i, i + 1, j, j + 1})
			}
		}
		changes = append(changes, split(h, a, b)...)
		i, j = h.to, h.newTo
	}
	return changes
}

// split cuts a hunk wherever both sides have had the same amount of substance.
func split(h hunk, a, b []string) (parts []hunk) {
	for i, j := h.from, h.newFrom; i < h.to || j < h.newTo; {
		part, lead := hunk{from: i, newFrom: j}, 0
		for first := true; (first || lead != 0) && (i < h.to || j < h.newTo); first = false {
			blankAhead := lead == 0 && j < h.newTo && b[j] == ""
			if j == h.newTo || i < h.to && lead <= 0 && !blankAhead {
				i, lead = i+1, lead+len(a[i])
			} else {
				j, lead = j+1, lead-len(b[j])
			}
		}
		for ; j < h.newTo && b[j] == "" && strings.Join(b[part.newFrom:j], "") != ""; j++ {
			// A line that only closes a bracket belongs to what it closes.
		}
		part.to, part.newTo = i, j
		parts = append(parts, part)
	}
	return parts
}

// touching selects the changes within margin lines of an edit. An insertion or
// deletion has no lines of its own, so it touches what it borders.
func touching(changes, edits []hunk, margin int) []hunk {
	return slices.DeleteFunc(slices.Clone(changes), func(c hunk) bool {
		return !slices.ContainsFunc(edits, func(e hunk) bool {
			from, to := e.newFrom-margin, e.newTo+margin
			if c.from == c.to {
				return from <= c.from && c.from <= to
			}
			return c.from < to && from < c.to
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
