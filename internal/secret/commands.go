package secret

import (
	"slices"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/plan/program"
)

// Command lines turn up in process lists, histories and logs as well as in calls, so they are read as text.

// A passwordOption finds the password among a command's words.
type passwordOption program.PasswordOption

// A word is a piece of a command line, without its quotes.
type word struct {
	text  string
	start int
	glued bool // it is quoted, and no space stands before the quote
}

// wordsAt returns the words of the command that goes on at i, and the text after it.
func (s *scanner) wordsAt(i int) (words []word, rest string) {
	const longest = 2000
	line := s.text[:min(len(s.text), i+longest)]
	for i < len(line) && strings.IndexByte("\n;|&", line[i]) < 0 {
		switch quote := quoteAt(line[i:]); {
		case strings.HasPrefix(line[i:], "\\\n"):
			i += 2
		case line[i] <= ' ':
			i++
		case quote != "":
			glued := line[i-1] > ' '
			i += len(quote)
			n := lex.Unescaped(line[i:], quote, "\n")
			words = append(words, word{line[i : i+n], i, glued})
			i = min(len(line), i+n+len(quote))
		default:
			n := max(1, lex.Span(line[i:], func(c byte) bool { return c > ' ' && strings.IndexByte("\"'`;|\\", c) < 0 }))
			words = append(words, word{text: line[i : i+n], start: i})
			i += n
		}
	}
	return words, line[i:]
}

// command reads the password among a program's arguments, which start at i.
func (s *scanner) command(p *passwordOption, i int) {
	if i < s.commandsFrom {
		return
	}
	words, rest := s.wordsAt(i)
	const mostWords = 100 // more are data, in which every word may be a program's name
	if len(words) > mostWords {
		s.commandsFrom = words[len(words)-mostWords].start
	}
	if p.After != "" {
		at := slices.IndexFunc(words, func(w word) bool { return w.text == p.After })
		if at < 0 {
			return
		}
		words = words[at+1:]
	}
	w := p.divide(p.password(words, rest))
	// Prose names programs too, and there the next word is only a word.
	isNoWord := hasDigit(w.text) || isRandom(w.text)
	if s.isPassword(w.text) && (s.eager || isNoWord) {
		s.add("password", w.start, w.text)
	}
}

// password returns the word that holds the password, or the zero word. Rest is the text after the command.
func (p *passwordOption) password(words []word, rest string) word {
	if p.Flags != "" || p.Attached != "" {
		for i := range words {
			if value, ok := p.flagValue(words[i:]); ok {
				return value // a later flag belongs to the program that this one runs
			}
		}
		return word{}
	}
	operands := slices.DeleteFunc(words, func(w word) bool { return strings.HasPrefix(w.text, "-") })
	switch {
	case p.Operand == 0 && len(operands) > 0 && pipesToPasswordReader(rest):
		return operands[len(operands)-1]
	case p.Operand > 0 && len(operands) >= p.Operand:
		return operands[p.Operand-1]
	}
	return word{}
}

// divide returns the password in a word such as user:password.
func (p *passwordOption) divide(w word) word {
	if p.Divider == "" {
		return w
	}
	user, password, divided := strings.Cut(w.text, p.Divider)
	if divided && password == "" { // an API key stands in place of the user
		return word{text: user, start: w.start}
	}
	return word{text: password, start: w.start + len(user) + len(p.Divider)}
}

// flagValue returns the password, if the first word is a flag that gives one.
func (p *passwordOption) flagValue(words []word) (word, bool) {
	w := words[0]
	if len(w.text) < 2 || w.text[0] != '-' {
		return word{}, false
	}
	if len(words) > 1 {
		next := words[1]
		if p.Flags.Has(strings.TrimSuffix(w.text, "=")) || w.text == p.Attached && next.glued {
			return next, !strings.HasPrefix(next.text, "-")
		}
	}
	if flag, value, ok := strings.Cut(w.text, "="); ok && len(flag) > 2 && p.Flags.Has(flag) {
		return word{text: value, start: w.start + len(flag) + 1}, true
	}
	short := w.text[:2]
	isLongFlag := lex.Span(w.text[1:], isLower) == len(w.text)-1 // as -keyout is, beside -k
	isAttached := short == p.Attached || p.Flags.Has(short) && !isLongFlag
	return word{text: w.text[2:], start: w.start + 2}, isAttached && len(w.text) > 2
}

// pipesToPasswordReader reports whether the text after a command pipes it to a program that reads a password.
func pipesToPasswordReader(rest string) bool {
	next, ok := strings.CutPrefix(rest, "|")
	if end := strings.IndexAny(next, "\n;|&"); end >= 0 {
		next = next[:end]
	}
	return ok && program.PasswordReaders.In(next)
}
