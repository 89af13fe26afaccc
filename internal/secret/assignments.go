package secret

import (
	"slices"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// A gap is what stands between a name and its value.
type gap struct {
	end   int    // where the value starts
	sign  byte   // '=' or ':', or 0 if the two only stand side by side
	tight bool   // it has no space
	quote string // that opens the value
}

// readGap reads the punctuation at i, of any of these: A=x, "a": "x", a => 'x', <a>x, ("A", "x"), A | x, --a x.
func (s *scanner) readGap(i int) gap {
	const widest = 80 // tables pad their columns
	g := gap{tight: true}
	for g.end = i; g.end < min(len(s.text), i+widest); {
		rest, closesName := s.text[g.end:], g.sign == 0 && g.tight
		step := 1
		switch quote := quoteAt(rest); {
		case quote != "" && !closesName:
			g.end, g.quote = g.end+len(quote), quote
			return g
		case quote != "":
			step = len(quote)
		case rest[0] == '=', rest[0] == ':' && g.sign == 0:
			g.sign = rest[0]
		case rest[0] == '>':
			g.sign = '='
		case rest[0] == ' ', rest[0] == '\t', rest[0] == ',' && closesName, rest[0] == '|':
			g.tight = false
		case strings.HasPrefix(rest, "│"):
			step = len("│")
		case rest[0] == '\x1b':
			step = escapeLength(rest)
		case !closesName || rest[0] != ']' && rest[0] != '*':
			return g
		}
		g.end += step
	}
	return g
}

// quoteAt returns the quote that starts s, with the backslashes that escape it.
func quoteAt(s string) string {
	escapes := lex.Span(s[:min(len(s), 4)], func(c byte) bool { return c == '\\' })
	if escapes < len(s) && strings.IndexByte("\"'`", s[escapes]) >= 0 {
		return s[:escapes+1]
	}
	return ""
}

// valueAfter returns the value that follows a gap.
func (s *scanner) valueAfter(g gap) string {
	rest := s.text[g.end:]
	if g.quote != "" {
		return rest[:lex.Unescaped(rest, g.quote, "\n")]
	}
	return strings.TrimRight(rest[:bareLength(rest)], ".,;:)]}&")
}

func bareLength(s string) int {
	for i := range len(s) {
		switch c := s[i]; c {
		case '"', '\'', '`', '\\':
			return i
		case '<':
			if strings.HasPrefix(s[i:], "</") {
				return i
			}
		case '&', ';', ',': // it ends the value if another field follows
			if startsField(s[i+1:]) {
				return i
			}
		default:
			if c <= ' ' || c > '~' {
				return i
			}
		}
	}
	return len(s)
}

func startsField(s string) bool {
	name := runOf(s, "_-")
	return strings.HasPrefix(s[name:], "=") || strings.HasPrefix(s[name:], ":") || s[:name] == "User" // User Id=
}

// named reads the value of the name that stands between start and end.
func (s *scanner) named(start, end int) {
	const longestName = 100
	g := s.readGap(end)
	hasGap := g.end > end || strings.HasPrefix(s.text[end:], "\n") || strings.HasPrefix(s.text[end:], "</key>")
	if !hasGap || end-start > longestName || start < s.valuesFrom {
		return
	}
	name := s.text[start:end]
	switch lower := strings.ToLower(name); {
	case s.follows(start, "://"): // a user such as x-access-token, whose password ends at the @
		return
	case strings.HasSuffix(lower, "authorization"), lower == "bearer":
		s.authorization(g, lower == "bearer")
		return
	case lower == "cookie", lower == "set-cookie":
		s.cookies(g)
		return
	case lower == "by" && s.follows(start, "identified ") && g.quote != "":
		name = "password"
	case lower == "key" && s.follows(start, "api ", "secret ", "access "):
		name = "api-key"
	}
	if claim := claimOf(name); claim != noClaim {
		s.assigned(name, claim, s.skipToValue(g, end), s.follows(start, "-"))
	}
}

// follows reports whether the text before i ends in one of the suffixes, in any letter case.
func (s *scanner) follows(i int, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return hasSuffixFold(s.text[:i], suffix) })
}

// skipIfLong keeps the search for names out of a long value that starts at i.
func (s *scanner) skipIfLong(value string, i int) {
	if len(value) > longestRetry {
		s.valuesFrom = i + len(value)
	}
}

// skipToValue passes what stands between the gap after a name and its value: a type, as in `token: str = x`,
// the field of a pair, as in `name: TOKEN, value: x`, or a line break.
func (s *scanner) skipToValue(g gap, nameEnd int) gap {
	const types, fields text.Words = "str &str string String", "value default string"
	stated := func(g gap) gap {
		g.sign, g.tight = ':', false
		return g
	}
	rest := s.text[g.end:]
	switch word := rest[:runOf(rest[:min(len(rest), 8)], "&")]; {
	case g.quote == "" && word == "is":
		return stated(s.readGap(g.end + len(word)))
	case g.quote == "" && types.Has(word) && strings.HasPrefix(rest[len(word):], " "):
		return s.readGap(g.end + len(word))
	}
	afterName := strings.TrimPrefix(s.text[nameEnd:], "</key>")
	field := strings.TrimLeft(afterName, " \t\r\n\"',\\{<")
	if word := field[:runOf(field[:min(len(field), 8)], "")]; fields.Has(strings.ToLower(word)) {
		if next := s.readGap(len(s.text) - len(field) + len(word)); next.sign != 0 {
			return stated(next)
		}
	}
	if at := loneWordBelow(rest); at > 0 && g.sign != 0 && g.quote == "" {
		return stated(s.readGap(g.end + at))
	}
	return g
}

// loneWordBelow returns the place of a word that has the next line to itself, as YAML and wrapped code allow, or 0.
func loneWordBelow(s string) int {
	below, ok := strings.CutPrefix(strings.TrimLeft(s, "-+\r"), "\n ")
	word := strings.TrimLeft(below, " ")
	after := strings.TrimLeft(word[runOf(word, `+/=_-"'`):], ";,\r")
	if !ok || after != "" && after[0] != '\n' {
		return 0
	}
	return len(s) - len(word) - 1 // from the space, so that a quote opens the value
}

// assigned judges the value after a gap, by what its name claims.
func (s *scanner) assigned(name string, claim claim, g gap, isFlag bool) {
	value := s.valueAfter(g)
	s.skipIfLong(value, g.end)
	isBareCode := g.quote == "" && isCode(value)
	if value == "" || isPointer(value) || isBareCode {
		return
	}
	isQuotedPassword := claim == isPassword && g.quote != ""
	isStated := g.sign != 0 || isFlag || isQuotedPassword
	if !isStated && strings.Contains(strings.TrimRight(value, "="), "=") { // the next field, and not a value
		return
	}
	isVariable := g.sign == '=' && g.tight && name == strings.ToUpper(name)
	isChosen := claim == isPassword && isVariable && isChosenPassword(value)
	isRedacted := s.eager && isPlaced(name, value, claim, g, isFlag)
	if isChosen || isRedacted || looksSecret(value, claim, isStated) {
		s.add(name, g.end, value)
	}
}
