package text

import "strings"

// Phrases is a list with | or a line break between its items. Unlike a slice or a regexp, it costs nothing at start-up.
type Phrases string

// In reports whether s holds any of the phrases.
func (p Phrases) In(s string) bool { return p.any(s, strings.Contains) }

// Start reports whether s starts with any of them.
func (p Phrases) Start(s string) bool { return p.any(s, strings.HasPrefix) }

func (p Phrases) any(s string, test func(s, phrase string) bool) bool {
	for line := range strings.SplitSeq(string(p), "\n") {
		for phrase := range strings.SplitSeq(strings.TrimLeft(line, "\t"), "|") {
			if phrase != "" && test(s, phrase) {
				return true
			}
		}
	}
	return false
}
