package inline

import "strings"

type kind int

const (
	end kind = iota
	name
	literal
	command // a string in backticks that the language hands to a shell
	mark    // one character of punctuation, or a newline
)

type token struct {
	kind         kind
	text         string
	interpolates bool
}

type lexer struct {
	language Language
	rest     string
	last     token
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

func (l *lexer) next() token {
	l.last = l.scan()
	return l.last
}

func (l *lexer) scan() token {
	for {
		l.rest = strings.TrimLeft(l.rest, " \t\r")
		js := l.language == JavaScript
		switch {
		case l.rest == "":
			return token{}
		case js && strings.HasPrefix(l.rest, "/*"):
			_, l.rest, _ = strings.Cut(l.rest, "*/")
		case js && strings.HasPrefix(l.rest, "//") || !js && l.rest[0] == '#':
			comment, _, _ := strings.Cut(l.rest, "\n")
			l.rest = l.rest[len(comment):]
		case l.rest[0] == '/' && l.language != Python && (l.last.kind == end || l.last.kind == mark && !strings.ContainsAny(l.last.text, ")]")):
			l.quoted("/", true) // a regular expression
		case strings.IndexByte("'\"`", l.rest[0]) >= 0:
			return l.stringLiteral("")
		case len(l.rest) > 2 && strings.IndexByte("({[/", l.rest[2]) >= 0 &&
			(l.language == Ruby && l.rest[:2] == "%x" || l.language == Perl && l.rest[:2] == "qx"):
			t := token{kind: command, interpolates: true}
			t.text, l.rest, _ = strings.Cut(l.rest[3:], string(")}]/"[strings.IndexByte("({[/", l.rest[2])]))
			return t
		case isNameByte(l.rest[0]):
			return l.word()
		default:
			t := token{kind: mark, text: l.rest[:1]}
			l.rest = l.rest[1:]
			return t
		}
	}
}

func (l *lexer) word() token {
	n := 0
	for n < len(l.rest) && isNameByte(l.rest[n]) {
		n++
	}
	word := l.rest[:n]
	l.rest = l.rest[n:]
	if l.language == Python && n <= 2 && strings.Trim(word, "rbfuRBFU") == "" && l.rest != "" && strings.IndexByte(`'"`, l.rest[0]) >= 0 {
		return l.stringLiteral(strings.ToLower(word))
	}
	return token{kind: name, text: word}
}

func (l *lexer) stringLiteral(prefix string) token {
	quote := l.rest[:1]
	if triple := strings.Repeat(quote, 3); l.language == Python && strings.HasPrefix(l.rest, triple) {
		quote = triple
	}
	t := token{kind: literal, text: l.quoted(quote, strings.Contains(prefix, "r"))}
	switch l.language {
	case Python:
		t.interpolates = strings.Contains(prefix, "f")
	case JavaScript:
		t.interpolates = quote == "`"
	case Ruby, Perl:
		t.interpolates = quote != "'"
		if quote == "`" {
			t.kind = command
		}
	case Awk:
	}
	return t
}

// quoted consumes text between two quotes. A one-line string ends with its
// line, so a stray quote cannot turn the rest of the program inside out.
func (l *lexer) quoted(quote string, raw bool) string {
	var out strings.Builder
	s := l.rest[len(quote):]
	for s != "" && !strings.HasPrefix(s, quote) && (s[0] != '\n' || len(quote) == 3 || quote == "`") {
		c := s[0]
		if s = s[1:]; c == '\\' && s != "" {
			if c, s = s[0], s[1:]; raw {
				out.WriteByte('\\')
			} else if i := strings.IndexByte("nt", c); i >= 0 {
				c = "\n\t"[i]
			}
		}
		out.WriteByte(c)
	}
	l.rest = strings.TrimPrefix(s, quote)
	return out.String()
}
