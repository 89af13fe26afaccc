// Package text holds word lists, and shapes outside text for messages.
package text

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Words is a set of words separated by white space. Unlike a map, a table of
// them costs nothing at start-up.
type Words string

// Has reports whether word is in the set.
func (w Words) Has(word string) bool {
	if word == "" || len(word) > len(w) || strings.ContainsAny(word, " \t\n") {
		return false
	}
	for from := 0; ; {
		i := strings.Index(string(w[from:]), word)
		if i < 0 {
			return false
		}
		start, end := from+i, from+i+len(word)
		startsWord := start == 0 || w[start-1] <= ' '
		endsWord := end == len(w) || w[end] <= ' '
		if startsWord && endsWord {
			return true
		}
		from = start + 1
	}
}

// HasAny reports whether any of words is in the set.
func (w Words) HasAny(words []string) bool { return slices.ContainsFunc(words, w.Has) }

// All yields the words in order.
func (w Words) All() iter.Seq[string] { return strings.FieldsSeq(string(w)) }

// Parts splits a name into lower-case words at punctuation and at camelCase humps.
func Parts(name string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// BOM is the byte order mark that some editors put first in a UTF-8 file.
const BOM = "\ufeff"

// Normalize returns a file's text without a BOM and with LF line endings.
func Normalize(data []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.TrimPrefix(string(data), BOM), "\r\n", "\n"), "\r", "\n")
}

// Printable drops colour codes, and the characters that could steer a terminal. Newlines and tabs stay.
func Printable(s string) string {
	if pieces := strings.Split(s, "\x1b["); len(pieces) > 1 {
		for i, piece := range pieces[1:] {
			pieces[i+1] = strings.TrimPrefix(strings.TrimLeft(piece, "0123456789;"), "m")
		}
		s = strings.Join(pieces, "")
	}
	return strings.Map(func(r rune) rune {
		isLayout := r == '\n' || r == '\t'
		steers := unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		if steers && !isLayout {
			return -1
		}
		return r
	}, s)
}

// Line returns s as one printable line of at most limit characters.
func Line(s string, limit int) string {
	return Clip(strings.Join(strings.Fields(Printable(s)), " "), limit)
}

// Clip cuts s to at most limit characters, and marks the cut.
func Clip(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	return string([]rune(s[:min(len(s), limit*utf8.UTFMax)])[:limit-1]) + "…"
}

const widestLine = 240

// Head returns the first n lines of s, printable, and says how many follow.
func Head(s string, n int) string {
	lines := splitLines(s)
	if len(lines) > n {
		lines = append(lines[:n], "… and "+Count(len(lines)-n, "more line"))
	}
	return joinLines(lines)
}

// Tail returns the last n lines of s, printable, and says how many came before.
func Tail(s string, n int) string {
	lines := splitLines(s)
	if cut := len(lines) - n; cut > 0 {
		lines = append([]string{"… " + Count(cut, "earlier line")}, lines[cut:]...)
	}
	return joinLines(lines)
}

func splitLines(s string) []string { return strings.Split(strings.Trim(s, "\r\n"), "\n") }

func joinLines(lines []string) string {
	for i, line := range lines {
		lines[i] = Clip(Printable(line), widestLine)
	}
	return strings.Join(lines, "\n")
}

// Number returns "1,200".
func Number(n int) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count returns "1 file" or "1,200 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "sh"), strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// AppendNew appends the items that a list does not yet hold.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Map returns what each item turns into, or nil if there are none.
func Map[From, To any](items []From, turn func(From) To) []To {
	results := slices.Grow([]To(nil), len(items))
	for _, item := range items {
		results = append(results, turn(item))
	}
	return results
}

// List names the first n items and counts the rest.
func List(items []string, n int) string {
	shown := make([]string, min(n, len(items)))
	for i := range shown {
		shown[i] = Line(items[i], 80)
	}
	if len(items) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(items)-n)
	}
	return strings.Join(shown, ", ")
}

// Fit is List for as many items as fit in about limit bytes.
func Fit(items []string, limit int) string {
	n := 1
	for n < len(items) && len(List(items[:n+1], n+1)) <= limit {
		n++
	}
	return List(items, n)
}

// Quote returns s as one word of a POSIX shell.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
