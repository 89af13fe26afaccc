package text

import (
	"fmt"
	"slices"
	"strings"

	"znkr.io/diff"
)

// Lines splits s after each newline.
func Lines(s string) []string { return slices.Collect(strings.Lines(s)) }

// A Hunk replaces the lines [From, To) of the old text with the lines [NewFrom, NewTo) of the new one.
// Lines count from 0.
type Hunk struct{ From, To, NewFrom, NewTo int }

// Hunks returns a diff of two texts, in order and without context.
// Like git's, it is the shortest unless that is costly to find.
func Hunks(before, after []string) (hunks []Hunk) {
	for _, h := range diff.Hunks(before, after, diff.Context(0)) {
		hunks = append(hunks, Hunk{h.PosX, h.EndX, h.PosY, h.EndY})
	}
	return hunks
}

// CountChanges returns how many lines a diff adds and removes.
func CountChanges(hunks []Hunk) (added, removed int) {
	for _, h := range hunks {
		added, removed = added+h.NewTo-h.NewFrom, removed+h.To-h.From
	}
	return added, removed
}

// Diff returns the hunks of a unified diff, without context.
func Diff(before, after string) string {
	a, b := Lines(before), Lines(after)
	var out strings.Builder
	list := func(sign string, lines []string) {
		for _, line := range lines {
			out.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	for _, h := range Hunks(a, b) {
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(h.From, h.To), lineRange(h.NewFrom, h.NewTo))
		list("-", a[h.From:h.To])
		list("+", b[h.NewFrom:h.NewTo])
	}
	return out.String()
}

// lineRange writes one side of a hunk's header. An empty side names the line before it.
func lineRange(from, to int) string { return fmt.Sprintf("%d,%d", min(from+1, to), to-from) }
