package failure

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// maxShown is the longest command that is quoted whole.
const maxShown = 100

// show returns the line if it is short, and otherwise the given commands of it, shortened around an error.
func (l *line) show(commands []*command, message string) string {
	if source := oneLine(l.source); len(source) <= maxShown {
		return source
	}
	parts := text.Map(commands, func(c *command) string { return c.show(message) })
	return strings.Join(parts, " && ")
}

// show returns the command. Of a long one it keeps the first words, the flags, and the words that a text names.
func (c *command) show(named string) string {
	const leading, longestWord = 3, 60
	if whole := oneLine(strings.Join(c.typed, " ")); len(whole) <= maxShown {
		return whole
	}
	var shown []string
	for i, word := range c.typed {
		kept := i < leading || isFlag(word) || names(named, word)
		if !kept || strings.Contains(word, "\n") {
			word = "…"
		}
		shown = append(shown, text.Line(word, longestWord))
	}
	return text.Clip(strings.Join(slices.Compact(shown), " "), 2*maxShown)
}

func oneLine(command string) string {
	return text.Line(strings.NewReplacer("\\\n", " ", "\n", " ⏎ ").Replace(strings.TrimSpace(command)), maxLine)
}

// reasonIn returns the phrase that a message has, with the one name that it is about, or "".
func reasonIn(message string, phrases text.Phrases) string {
	const longestWord, mostAfter = 60, 3
	words := strings.Fields(withoutShell(message))
	has := func(words []string) bool { return phrases.In(strings.ToLower(strings.Join(words, " "))) }
	start, end := 0, 0
	for ; !has(words[:end]); end++ {
		if end == len(words) {
			return ""
		}
	}
	for has(words[start+1 : end]) {
		start++
	}
	isPlain := func(word string) bool { return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" }
	ended := func() bool { return end == len(words) || strings.TrimRight(words[end-1], ".;,!") != words[end-1] }
	if ended() || text.Words("is must").Has(words[start]) { // its subject comes first
		start = max(0, start-1)
	} else {
		for limit := end + mostAfter; end < limit && !ended(); {
			end++
			if word := words[end-1]; !isPlain(strings.TrimSuffix(word, ":")) && word != "--" {
				break
			}
		}
	}
	for i, word := range words {
		words[i] = text.Clip(word, longestWord)
	}
	return strings.TrimRight(strings.Join(words[start:end], " "), ".;,!:")
}
