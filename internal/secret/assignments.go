package secret

import (
	"strings"

	"grapnel/internal/text"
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
	escapes := span(s[:min(len(s), 4)], func(c byte) bool { return c == '\\' })
	if escapes < len(s) && strings.IndexByte("\"'`", s[escapes]) >= 0 {
		return s[:escapes+1]
	}
	return ""
}

// valueAfter returns the value that follows a gap.
func (s *scanner) valueAfter(g gap) string {
	rest := s.text[g.end:]
	if g.quote != "" {
		return rest[:quotedLength(rest, g.quote)]
	}
	return strings.TrimRight(rest[:bareLength(rest)], ".,;:)]}&")
}

func quotedLength(s, quote string) int {
	for i := 0; i < len(s); i++ {
		switch {
		case s[i] == '\n', strings.HasPrefix(s[i:], quote):
			return i
		case s[i] == '\\':
			i++
		}
	}
	return len(s)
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
	case lower == "key" && (s.follows(start, "api ") || s.follows(start, "secret ") || s.follows(start, "access ")):
		name = "api-key"
	}
	if claim := claimOf(name); claim != noClaim {
		s.assigned(name, claim, s.skipToValue(g, end), s.follows(start, "-"))
	}
}

// follows reports whether the text before i ends in suffix, in any letter case.
func (s *scanner) follows(i int, suffix string) bool { return hasSuffixFold(s.text[:i], suffix) }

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
	if len(value) > longestRetry {
		s.valuesFrom = g.end + len(value)
	}
	if value == "" || isPointer(value) || g.quote == "" && isCode(value) {
		return
	}
	isStated := g.sign != 0 || isFlag || claim == isPassword && g.quote != ""
	if !isStated && strings.Contains(strings.TrimRight(value, "="), "=") { // the next field, and not a value
		return
	}
	isVariable := g.sign == '=' && g.tight && name == strings.ToUpper(name)
	isChosen := claim == isPassword && isVariable && isChosenPassword(value)
	if isChosen || looksSecret(value, claim, isStated) || s.eager && isPlaced(name, value, claim, g, isFlag) {
		s.add(name, g.end, g.end+len(value))
	}
}

// isChosenPassword reports whether a value is what a person makes up under the usual rules for passwords.
func isChosenPassword(value string) bool {
	isMixed := hasDigit(value) && value != strings.ToLower(value) && value != strings.ToUpper(value)
	return len(value) >= shortest && isMixed && !strings.Contains(value, " ") && !isStockPassword(value)
}

// isPointer reports whether a value only says where a secret is.
func isPointer(value string) bool {
	return isReference(value) || isPath(value) || strings.Contains(value, "://")
}

// looksSecret reports whether a value is as long and as random as a secret of its kind.
func looksSecret(value string, claim claim, isStated bool) bool {
	least := 16
	switch {
	case !isStated:
		least = 20
	case claim == isPassword:
		least = shortest
	case claim == isToken:
		least = 12
	}
	if len(value) < least || !isRandom(value) {
		return false
	}
	isPublishable := strings.HasPrefix(value, "pk_")
	return !isPublishable && !isPattern(value) && !isStockPassword(value)
}

// isPattern reports whether a value is a regular expression, or bytes that code spells out.
func isPattern(value string) bool {
	hasRange := strings.Contains(value, "a-z") || strings.Contains(value, "A-Z") || strings.Contains(value, "0-9")
	return hasRange && strings.Contains(value, "[") || strings.Count(value, `\x`) > 1
}

// isPlaced reports whether the syntax alone says that a value is the secret, and not prose about it.
func isPlaced(name, value string, claim claim, g gap, isFlag bool) bool {
	switch {
	case len(value) < 3 || value[0] == ' ' || value[0] == '-':
		return false
	case claim == maybeSecret && name != strings.ToUpper(name):
		return isRandom(value)
	case isFlag, g.sign == '=' && g.tight:
		return true
	case g.sign != 0:
		return g.quote != "" || hasDigit(value)
	}
	isSetting := strings.Contains(name, "_") || strings.EqualFold(name, "password") // as in `config set db_pass x`
	return isSetting && (g.quote == "'" || hasDigit(value) && len(value) >= 6)
}

// isCode reports whether a bare value is a call, an index or a field, such as b64(jwt) or cfg.s3Key.
func isCode(value string) bool {
	value = strings.TrimLeft(value, "&*!([{")
	name := value[:runOf(value, "_.:")]
	if len(name) < len(value) && strings.IndexByte("([{<", value[len(name)]) >= 0 {
		return len(name) < 4 || wordShare(name) > 30 || span(name, isLower) == len(name)
	}
	first, _, isField := strings.Cut(name, ".")
	isName := span(first, isLetter) == len(first) || wordShare(first) == 100
	return isField && name == value && isName && longestPiece(value) < 20
}

// authorization reads the credential of an Authorization header, or the one after the word Bearer.
func (s *scanner) authorization(g gap, isBearer bool) {
	const schemes text.Words = "basic bearer token bot apikey api-key key oauth negotiate ntlm"
	rest := s.text[g.end:]
	scheme := rest[:span(rest, func(c byte) bool { return isLetter(c) || c == '-' })]
	hasScheme := schemes.Has(strings.ToLower(scheme)) && strings.HasPrefix(rest[len(scheme):], " ")
	if hasScheme {
		g.end += len(scheme) + 1
	}
	if !isBearer && g.sign == 0 && !hasScheme {
		return
	}
	value := strings.TrimRight(s.text[g.end:g.end+runOf(s.text[g.end:], "_.~+/=|:-")], ".:")
	if len(value) > longestRetry {
		s.valuesFrom = g.end + len(value)
	}
	isHeader := hasScheme && g.sign != 0
	if !isHeader && isCode(value) {
		return
	}
	isStated := len(value) >= 4 && (isHeader || hasDigit(value))
	if looksSecret(value, isToken, true) || s.eager && isStated {
		s.add("authorization", g.end, g.end+len(value))
	}
}

// cookies reads the random values of a Cookie or Set-Cookie header.
func (s *scanner) cookies(g gap) {
	if g.sign != ':' {
		return
	}
	rest := s.text[g.end:]
	header := rest[:span(rest, func(c byte) bool { return c >= ' ' && strings.IndexByte(`"'\`, c) < 0 })]
	if len(header) > longestRetry {
		s.valuesFrom = g.end + len(header)
	}
	at := g.end
	for cookie := range strings.SplitSeq(header, ";") {
		name, value, _ := strings.Cut(cookie, "=")
		if value, _, _ = strings.Cut(value, " "); looksSecret(value, maybeSecret, true) {
			s.add("cookie", at+len(name)+1, at+len(name)+1+len(value))
		}
		at += len(cookie) + 1
	}
}
