package format

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// A formatFunc returns a text formatted whole.
type formatFunc func(source string) (string, error)

var errImplausible = errors.New("its output is not the same program, so the file was left as it is")

// checkResemblance fails unless two texts differ mostly in layout. Formatters do change
// some words: they drop a repeated import, respell a number, or name what a brace closes.
func checkResemblance(source, output string) error {
	const (
		share = 20 // one character in so many may be lost, and as many gained
		slack = 40 // or this many in a short text
	)
	had, has := countWords(source), countWords(output)
	size, lost, gained := 0, 0, 0
	for word, n := range had {
		size += n * len(word)
		lost += max(0, n-has[word]) * len(word)
	}
	for word, n := range has {
		if had[word] == 0 {
			gained += n * len(word)
		}
	}
	tooMuchLost := lost > max(size/share, min(slack, size/2))
	tooMuchGained := gained > max(size/share, min(slack, size))
	if tooMuchLost || tooMuchGained {
		return fmt.Errorf("%w. It began: %s", errImplausible, firstLine(output))
	}
	return nil
}

func hasNewWords(source, output string) bool {
	had := countWords(source)
	for word := range countWords(output) {
		if had[word] == 0 {
			return true
		}
	}
	return false
}

// checkSettled fails unless formatting an output again comes to change no more than its layout.
// A sound formatter may need a second pass, but whatever else a formatter prints piles up with each.
func checkSettled(output string, format formatFunc) error {
	const passes = 2
	last := output
	for range passes {
		again, err := format(last)
		if err != nil {
			break
		}
		if substance(again) == substance(last) {
			return nil
		}
		last = again
	}
	return fmt.Errorf("%w. It does not survive being formatted again, and began: %s", errImplausible, firstLine(output))
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return line
}

// countWords counts the runs of letters, in lower case, and the digits but 0.
func countWords(s string) map[string]int {
	s = strings.ToLower(s)
	counts := map[string]int{}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		counts[word]++
	}
	for _, r := range s { // one by one, since formatters regroup and pad numbers
		if '1' <= r && r <= '9' {
			counts[string(r)]++
		}
	}
	return counts
}

// substance is a text without what formatters add and remove.
func substance(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`;,'"()\`, r) {
			return -1
		}
		return r
	}, s)
}
