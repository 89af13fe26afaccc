package report

import (
	"cmp"
	"strings"

	"znkr.io/diff"

	"grapnel/internal/base/text"
)

// Line is a line of a diff. One without numbers stands for unchanged lines that are left out.
type Line struct {
	Old, New int // its number before and after; 0 on the side that lacks it
	Text     string
}

// IsGap reports whether the line stands for lines that are left out.
func (l Line) IsGap() bool { return l.Old == 0 && l.New == 0 }

// IsAdded reports whether the line is new.
func (l Line) IsAdded() bool { return l.Old == 0 && l.New != 0 }

// IsRemoved reports whether the line is gone.
func (l Line) IsRemoved() bool { return l.Old != 0 && l.New == 0 }

// diffLines returns the changed lines and three around them, cut to a width that can be shown.
func diffLines(before, after string) (lines []Line) {
	const context, widest = 3, 400
	for _, hunk := range diff.Hunks(text.Lines(before), text.Lines(after), diff.Context(context)) {
		if lines != nil {
			lines = append(lines, Line{})
		}
		for _, e := range hunk.Edits {
			lines = append(lines, Line{e.PosX + 1, e.PosY + 1, text.Clip(strings.TrimSuffix(cmp.Or(e.X, e.Y), "\n"), widest)})
		}
	}
	return lines
}
