package secret

import (
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// authorization reads the credential of an Authorization header, or the one after the word Bearer.
func (s *scanner) authorization(g gap, isBearer bool) {
	const schemes text.Words = "basic bearer token bot apikey api-key key oauth negotiate ntlm"
	rest := s.text[g.end:]
	scheme := rest[:lex.Span(rest, func(c byte) bool { return text.IsLetter(c) || c == '-' })]
	hasScheme := schemes.Has(strings.ToLower(scheme)) && strings.HasPrefix(rest[len(scheme):], " ")
	if hasScheme {
		g.end += len(scheme) + 1
	}
	if !isBearer && g.sign == 0 && !hasScheme {
		return
	}
	value := strings.TrimRight(s.text[g.end:g.end+runOf(s.text[g.end:], "_.~+/=|:-")], ".:")
	s.skipIfLong(value, g.end)
	isHeader := hasScheme && g.sign != 0
	if !isHeader && isCode(value) {
		return
	}
	isStated := len(value) >= 4 && (isHeader || hasDigit(value))
	if looksSecret(value, isToken, true) || s.eager && isStated {
		s.add("authorization", g.end, value)
	}
}

// cookies reads the random values of a Cookie or Set-Cookie header.
func (s *scanner) cookies(g gap) {
	if g.sign != ':' {
		return
	}
	rest := s.text[g.end:]
	header := rest[:lex.Span(rest, func(c byte) bool { return c >= ' ' && strings.IndexByte(`"'\`, c) < 0 })]
	s.skipIfLong(header, g.end)
	at := g.end
	for cookie := range strings.SplitSeq(header, ";") {
		name, value, _ := strings.Cut(cookie, "=")
		value, _, _ = strings.Cut(value, " ")
		if looksSecret(value, maybeSecret, true) {
			s.add("cookie", at+len(name)+1, value)
		}
		at += len(cookie) + 1
	}
}
