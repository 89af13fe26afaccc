package format

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// maxTrials is how many more times the formatter may run to prove parts of one edit.
const maxTrials = 8

func isTidy(source string, format formatFunc) bool {
	formatted, err := format(source)
	return err == nil && formatted == source
}

// onlyEdit returns current with those of the formatter's changes that lie within
// the edit from before to current. whole is current, formatted. No other line changes.
func onlyEdit(before, current, whole string, format formatFunc) string {
	lines := text.Lines(current)
	kept := keptLines(text.Map(text.Lines(before), chomp), text.Map(lines, chomp))
	changes := smallestChanges(lines, text.Lines(withEndingsOf(current, whole)))
	changes = slices.DeleteFunc(changes, func(c change) bool { return !c.within(kept) })
	s := search{lines: lines, whole: whole, format: format, had: countWords(current), has: countWords(whole)}
	s.accept(changes)
	return apply(lines, s.accepted)
}

// keptLines says of each line of after whether the edit left it as it was.
// A line that was only moved is kept, since a diff cannot tell which of two lines moved past the other.
func keptLines(before, after []string) []bool {
	hunks, removed := text.Hunks(before, after), map[string]bool{}
	for _, h := range hunks {
		for _, line := range before[h.From:h.To] {
			removed[line] = true
		}
	}
	kept := slices.Repeat([]bool{true}, len(after))
	for _, h := range hunks {
		for i := h.NewFrom; i < h.NewTo; i++ {
			kept[i] = removed[after[i]]
		}
	}
	return kept
}

// within reports whether a change replaces only edited lines. An insertion has none, and must border one.
func (c change) within(kept []bool) bool {
	if c.from == c.to {
		return slices.Contains(kept[max(0, c.from-1):min(len(kept), c.to+1)], false)
	}
	return !slices.Contains(kept[c.from:c.to], true)
}

// A search finds changes that can be made without the others.
type search struct {
	lines    []string
	whole    string
	format   formatFunc
	had, has map[string]int // the words of lines and of whole
	accepted []change
	trials   int
}

// accept takes all the changes if it can, and otherwise tries each half.
func (s *search) accept(changes []change) {
	if len(changes) == 0 || s.trials == maxTrials {
		return
	}
	taken := s.try(changes)
	// Where indentation has meaning, a line must stay in step with its untidy neighbours.
	if inStep, differs := s.keepingIndent(changes); differs && !taken {
		taken = s.try(inStep)
	}
	if half := len(changes) / 2; half > 0 && !taken {
		s.accept(changes[:half])
		s.accept(changes[half:])
	}
}

// try accepts changes if formatting their result gives the whole, so that it can mean nothing else.
func (s *search) try(changes []change) bool {
	all := slices.Concat(s.accepted, changes)
	part := apply(s.lines, all)
	if part != s.whole && part != apply(s.lines, s.accepted) {
		if s.trials == maxTrials || s.isHalfAMove(part) {
			return false
		}
		s.trials++
		if again, err := s.format(part); err != nil || again != s.whole {
			return false
		}
	}
	s.accepted = all
	return true
}

// isHalfAMove reports whether a part has a word more often than both texts do, or less often. A
// formatter that sorts imports and drops repeated ones would pass such a part, but a compiler would not.
func (s *search) isHalfAMove(part string) bool {
	counts := countWords(part)
	for word, had := range s.had {
		if n := counts[word]; n < min(had, s.has[word]) || n > max(had, s.has[word]) {
			return true
		}
	}
	return false
}

// keepingIndent returns the changes, each shifted to the indentation of the line that it replaces.
func (s *search) keepingIndent(changes []change) (shifted []change, differs bool) {
	for _, c := range changes {
		if c.from < c.to && len(c.lines) > 0 {
			was, is := indentOf(s.lines[c.from]), indentOf(c.lines[0])
			differs = differs || was != is
			c.lines = text.Map(c.lines, func(line string) string {
				if rest, ok := strings.CutPrefix(line, is); ok && chomp(line) != "" {
					return was + rest
				}
				return line
			})
		}
		shifted = append(shifted, c)
	}
	return shifted, differs
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

// withEndingsOf keeps a file that is formatted in part from getting mixed line endings.
func withEndingsOf(model, s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	if 2*strings.Count(model, "\r\n") > strings.Count(model, "\n") {
		return strings.ReplaceAll(s, "\n", "\r\n")
	}
	return s
}
