package program

import (
	"slices"
	"strings"
	"unicode"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

var appleScriptFlags = argv.Grammar{Leading: true, Valued: "-e -l -s"}

// A sentence is a line of AppleScript, or of JavaScript for Automation, cut at its strings.
// It has one more stretch of code than it has strings.
type sentence struct {
	code    []string // in lower case
	strings []string
}

// appleScript returns the program that osascript is given: in flags, as a file, or on its input.
func (c *Call) appleScript() (sentences []sentence) {
	source := c.Stdin
	switch {
	case c.Has("-e"):
		source = strings.Join(c.Values("-e"), "\n")
	case c.Operand(0) != "" && c.Operand(0) != "-":
		source, _ = c.ReadFile(c.Abs(c.Operand(0)))
	}
	quotes, comments := `"`, []string{"--", "#"}
	if strings.EqualFold(c.Value("-l"), "JavaScript") {
		quotes, comments = "\"'`", []string{"//"}
	}
	for line := range strings.Lines(strings.ReplaceAll(source, "¬\n", " ")) {
		sentences = append(sentences, cutSentence(line, quotes, comments))
	}
	return sentences
}

func cutSentence(line, quotes string, comments []string) (s sentence) {
	unescape := strings.NewReplacer(`\\`, `\`, `\`, "").Replace
	for c := (lex.Cursor{Rest: line}); ; {
		code := c.Until(quotes)
		for _, comment := range comments {
			if before, _, found := strings.Cut(code, comment); found {
				code, c.Rest = before, ""
			}
		}
		s.code = append(s.code, strings.ToLower(strings.TrimSpace(code)))
		if c.Rest == "" {
			return s
		}
		quote := c.Take(1)
		s.strings = append(s.strings, unescape(c.Take(lex.Unescaped(c.Rest, quote))))
		c.Skip(quote)
	}
}

// says reports whether the code holds one of some phrases, each with a space at both ends.
func (s sentence) says(phrases text.Phrases) bool {
	words := strings.FieldsFunc(strings.Join(s.code, " "), func(r rune) bool { return !unicode.IsLetter(r) })
	return phrases.In(" " + strings.Join(words, " ") + " ")
}

// after returns the strings that follow one of some stretches of code. What is joined to one is unknown.
func (s sentence) after(leads ...string) (values []string) {
	for i, value := range s.strings {
		isLead := func(lead string) bool { return strings.HasSuffix(strings.TrimRight(s.code[i], "( "), lead) }
		if !slices.ContainsFunc(leads, isLead) {
			continue
		}
		if next := s.code[i+1]; strings.HasPrefix(next, "&") || strings.HasPrefix(next, "+") {
			value += shell.Unknown("…")
		}
		values = append(values, value)
	}
	return values
}

func runAppleScript(c *Call) {
	for _, s := range c.appleScript() {
		for _, command := range s.after("do shell script", "do script", "doshellscript", "doscript", "write text") {
			if _, err := shell.Parse(command); err == nil { // else it is only a part of one
				c.Shell(command)
			}
		}
	}
}

func controlApplications(c *Call) {
	for _, s := range c.appleScript() {
		files := s.after("posix file", "path")
		switch deletes := s.says(" delete | to trash | to the trash "); {
		case s.says(" with administrator privileges | administratorprivileges true "):
			c.act(effect.Elevate)
		case s.says(" empty trash | empty the trash "):
			c.destroy(effect.Account, emptiesTrash)
		case deletes && files != nil:
			c.affect(effect.Effect{Kind: effect.Delete, Tree: true}, files...)
		case deletes:
			c.destroy(effect.Account, "tells an app to delete what it keeps")
		case s.says(" shut down | restart | log out "):
			c.destroy(effect.Machine, "")
		}
	}
}
