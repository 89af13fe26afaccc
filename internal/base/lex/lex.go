// Package lex holds the steps that the readers of scripts, recipes, settings and output have in common.
package lex

import "strings"

// Span returns the length of the longest start of s that has only bytes of a class.
func Span(s string, class func(byte) bool) int {
	for i := range len(s) {
		if !class(s[i]) {
			return i
		}
	}
	return len(s)
}

// Unescaped returns the index of the first of the ends that no backslash escapes, or len(s).
// No end may be empty. One may start with a backslash, as the quote of a string within a string does.
func Unescaped(s string, ends ...string) int {
	for i := 0; i < len(s); i++ {
		for _, end := range ends {
			if s[i] == end[0] && strings.HasPrefix(s[i:], end) {
				return i
			}
		}
		if s[i] == '\\' {
			i++
		}
	}
	return len(s)
}

// Closing returns the index of the bracket that closes the one with which s starts, or -1.
// Brackets of other kinds do not count.
func Closing(s string) int {
	kind := strings.IndexAny("([{", s[:min(1, len(s))])
	for i, open := 0, 0; kind >= 0 && i < len(s); i++ {
		switch s[i] {
		case s[0]:
			open++
		case ")]}"[kind]:
			open--
		}
		if open == 0 {
			return i
		}
	}
	return -1
}

// CutOutside is strings.Cut at the first of the characters that is in no parentheses or braces.
func CutOutside(s, characters string) (before, after string, found bool) {
	open := 0
	for i := range len(s) {
		switch c := s[i]; {
		case c == '(' || c == '{':
			open++
		case c == ')' || c == '}':
			open--
		case open <= 0 && strings.IndexByte(characters, c) >= 0:
			return s[:i], s[i+1:], true
		}
	}
	return s, "", false
}

// SplitOutside is strings.Split at each place at which [CutOutside] would cut.
func SplitOutside(s, characters string) (parts []string) {
	for more := true; more; {
		var part string
		part, s, more = CutOutside(s, characters)
		parts = append(parts, part)
	}
	return parts
}
