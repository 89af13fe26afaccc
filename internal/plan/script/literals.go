package script

import (
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// A quoting is how to read the inside of a string.
type quoting int

const (
	plain        quoting = iota
	raw                  // a backslash stays
	interpolated         // it holds code
)

type heredoc struct {
	terminator string
	quoting    quoting
	value      *node // to be filled in
}

// literal takes a number, string, pattern or list of words. It returns nil if none comes next.
func (l *lexer) literal(expectsValue bool) *node {
	switch {
	case text.IsDigit(l.Rest[0]):
		return &node{kind: numberNode, text: l.takeName()}
	case l.At("'\"`"):
		return l.stringLiteral("")
	case l.language == Python:
		prefix := l.Rest[:min(len(l.Rest), 3)]
		if n := strings.IndexAny(prefix, `'"`); n > 0 && strings.Trim(prefix[:n], "rbfuRBFU") == "" {
			return l.stringLiteral(strings.ToLower(l.Take(n)))
		}
	case l.At("/") && expectsValue:
		return l.pattern()
	case l.language.isRubyOrPerl() && strings.HasPrefix(l.Rest, "<<"):
		return l.heredocStart()
	case l.language == Ruby:
		return l.rubyLiteral(expectsValue)
	case l.language == Perl:
		return l.perlLiteral(expectsValue)
	}
	return nil
}

func (l *lexer) stringLiteral(prefix string) *node {
	quote := l.Take(1)
	if l.language == Python && l.Skip(quote+quote) {
		quote += quote + quote
	}
	how := plain
	switch {
	case strings.Contains(prefix, "f"), quote == "`", quote == `"` && l.language.isRubyOrPerl():
		how = interpolated
	case strings.Contains(prefix, "r"):
		how = raw
	}
	// A one-line string ends with its line, so a stray quote cannot turn the rest of the program inside out.
	oneLine := len(quote) == 1 && quote != "`" && !l.language.isRubyOrPerl()
	s := l.inside("", quote, how, oneLine)
	if quote == "`" && l.language != JavaScript {
		return callNamed("system", s)
	}
	return s
}

// inside takes a string up to and with its closer. An opener, if there is one, nests.
func (l *lexer) inside(opener, closer string, how quoting, oneLine bool) *node {
	s := &node{kind: templateNode}
	var piece strings.Builder
	for open := 0; l.Rest != "" && (!oneLine || !l.At("\n")); {
		if closer != "" && strings.HasPrefix(l.Rest, closer) {
			if open == 0 {
				l.Skip(closer)
				break
			}
			open--
		} else if opener != "" && l.At(opener) {
			open++
		}
		if how == interpolated {
			if code := l.interpolation(); code != nil {
				s.kids = append(s.kids, newString(piece.String()), code)
				piece.Reset()
				continue
			}
		}
		piece.WriteString(l.character(how))
	}
	if s.kids == nil {
		return newString(piece.String())
	}
	s.kids = append(s.kids, newString(piece.String()))
	return s
}

func (l *lexer) character(how quoting) string {
	isDoubledBrace := strings.HasPrefix(l.Rest, "{{") || strings.HasPrefix(l.Rest, "}}")
	switch {
	case how == raw && l.At(`\`):
		return l.Take(2)
	case how == interpolated && l.language == Python && isDoubledBrace:
		return l.Take(2)[1:]
	case l.Skip(`\n`):
		return "\n"
	case l.Skip(`\t`):
		return "\t"
	case l.Skip("\\\n"):
		return ""
	}
	l.Skip(`\`)
	return l.Take(1)
}

// interpolation takes code within a string. It returns nil if none comes next.
func (l *lexer) interpolation() *node {
	if !l.At("{$#@") || l.depth > 8 || strings.HasPrefix(l.Rest, "{{") {
		return nil
	}
	inner := &lexer{language: l.language, depth: l.depth + 1}
	switch {
	case l.language == Perl && (strings.HasPrefix(l.Rest, "${") || l.At("$") && l.thenAtName()):
		inner.Rest = l.perlVariable()
		inner.scan()
	case l.language == Python && l.Skip("{"): // what follows the expression is a format, not code
		inner.Rest, l.Rest, _ = strings.Cut(l.Rest, "}")
		inner.scan()
	case l.language == JavaScript && l.Skip("${"), l.language == Ruby && l.Skip("#{"):
		inner.Rest = l.Rest
		inner.scan()
		l.Rest = inner.Rest
	default:
		return nil
	}
	return (&parser{language: l.language, tokens: inner.tokens}).expression()
}

// perlVariable takes a variable within a string, with its subscript.
func (l *lexer) perlVariable() string {
	start := l.Rest
	if l.Skip("${") {
		name := l.takeName()
		l.Skip("}")
		return "$" + name
	}
	l.word()
	if end := strings.IndexAny(l.Rest[:min(len(l.Rest), 80)], "}]"); l.At("{[") && end > 0 {
		l.Take(end + 1)
	}
	return start[:len(start)-len(l.Rest)]
}

// pattern takes a regular expression between slashes.
func (l *lexer) pattern() *node {
	l.Take(1)
	for inClass := false; l.Rest != "" && (!l.At("\n") || l.language.isRubyOrPerl()); {
		switch l.character(raw) {
		case "[":
			inClass = l.language == JavaScript
		case "]":
			inClass = false
		case "/":
			if !inClass {
				return l.patternEnd()
			}
		}
	}
	return l.patternEnd()
}

// patternEnd takes the flags after a regular expression, and returns a node that stands for it.
func (l *lexer) patternEnd() *node {
	l.takeName()
	return newName("RegExp")
}

// delimited takes a string between any character and its twin.
func (l *lexer) delimited(how quoting) *node {
	opener := l.Take(1)
	if i := strings.Index("([{<", opener); i >= 0 {
		return l.inside(opener, ")]}>"[i:i+1], how, false)
	}
	return l.inside("", opener, how, false)
}

// quoteLike takes the string of an operator such as Perl's qw or Ruby's %w, given its letters.
func (l *lexer) quoteLike(operator string) *node {
	switch operator {
	case "q":
		return l.delimited(plain)
	case "x", "qx":
		return callNamed("system", l.delimited(interpolated))
	case "w", "W", "i", "qw":
		words := strings.Fields(l.delimited(plain).text)
		return newNode(listNode, "", text.Map(words, newString)...)
	case "r", "qr", "m":
		l.delimited(raw)
		return l.patternEnd()
	case "s", "tr", "y":
		delimiter, isBracket := l.Rest[:1], l.At("([{<")
		l.delimited(raw)
		if isBracket { // as in s{a} {b}
			l.Rest = strings.TrimLeft(l.Rest, " \t\n")
			return l.quoteLike("m")
		}
		l.inside("", delimiter, raw, false)
		return l.patternEnd()
	}
	return l.delimited(interpolated)
}

func (l *lexer) rubyLiteral(expectsValue bool) *node {
	const delimiters = "([{<|/!%"
	maybeSymbol := expectsValue || l.last().kind == markToken
	switch {
	case len(l.Rest) < 3:
	case l.At(":") && text.IsLetter(l.Rest[1]) && maybeSymbol:
		l.Take(1)
		return newString(l.word())
	case l.At("?") && expectsValue && l.ThenAt(`/'"#(`): // one character
		return newString(l.Take(2)[1:])
	case !l.At("%") || !expectsValue:
	case l.ThenAt(delimiters):
		l.Take(1)
		return l.quoteLike("Q")
	case l.ThenAt("qQwWixr") && strings.Contains(delimiters, l.Rest[2:3]):
		return l.quoteLike(l.Take(2)[1:])
	}
	return nil
}

func (l *lexer) perlLiteral(expectsValue bool) *node {
	start := l.Rest
	if l.At("<") && expectsValue {
		l.Take(1)
		inside := l.inside("", ">", interpolated, true)
		if strings.Contains(start[:len(start)-len(l.Rest)], "*") {
			return callNamed("glob", inside)
		}
		return callNamed("readline", inside)
	}
	operator := l.takeName()
	if operator != "y" && operator != "s" {
		l.Rest = strings.TrimLeft(l.Rest, " ")
	}
	if !text.Words("q qq qw qx qr m s tr y").Has(operator) || !l.At("([{</|!#'\"~,:%") || l.last().text == "->" {
		l.Rest = start
		return nil
	}
	return l.quoteLike(operator)
}

func (l *lexer) heredocStart() *node {
	start := l.Rest
	l.Rest = strings.TrimLeft(l.Rest[2:], "~-")
	h := heredoc{quoting: interpolated, value: new(node)}
	if l.At("'") {
		h.quoting = raw
	}
	switch {
	case l.At(`'"`):
		h.terminator = l.delimited(plain).text
	case isCapitalized(l.Rest):
		h.terminator = l.takeName()
	default: // a shift
		l.Rest = start
		return nil
	}
	l.heredocs = append(l.heredocs, h)
	return h.value
}

func isCapitalized(s string) bool { return s != "" && 'A' <= s[0] && s[0] <= 'Z' }

func (l *lexer) readHeredocs() {
	for _, h := range l.heredocs {
		var body strings.Builder
		for l.Rest != "" {
			line := l.Until("\n")
			l.Skip("\n")
			if strings.TrimSpace(line) == h.terminator {
				break
			}
			body.WriteString(line + "\n")
		}
		inner := &lexer{Cursor: lex.Cursor{Rest: body.String()}, language: l.language, depth: l.depth}
		*h.value = *inner.inside("", "", h.quoting, false)
	}
	l.heredocs = nil
}
