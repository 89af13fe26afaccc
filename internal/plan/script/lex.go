package script

import (
	"strings"

	"grapnel/internal/base/text"
)

type tokenKind int

const (
	endToken tokenKind = iota
	wordToken
	markToken  // an operator or punctuation
	valueToken // a number, string or the like, which the lexer has made a node of
)

type token struct {
	kind   tokenKind
	text   string // of a word or mark
	value  *node
	spaced bool // white space comes before it
	first  bool // it starts a line, and in Python a statement
	indent int  // of its line
	mate   int  // for an opening bracket, the index of the closing one; 0 if there is none
}

type lexer struct {
	language Language
	rest     string
	depth    int // how many strings the source is inside of
	tokens   []token
	open     []int     // the brackets that are not closed yet
	heredocs []heredoc // whose bodies start on the next line
}

// scan splits source into tokens. Inside a string it stops after the brace that closes the interpolation.
func (l *lexer) scan() {
	for first, indent := true, 0; ; first = false {
		before := l.rest
		newLine := l.skipSpace()
		if newLine && (l.language != Python || len(l.open) == 0) {
			skipped := before[:len(before)-len(l.rest)]
			first, indent = true, len(skipped)-strings.LastIndexByte(skipped, '\n')-1
		}
		mayClose := l.depth > 0 && len(l.open) == 0
		if l.rest == "" || mayClose && l.skip("}") {
			return
		}
		spaced := len(before) != len(l.rest)
		t := l.token(first, spaced)
		t.spaced, t.first, t.indent = spaced, first, indent
		l.add(t)
	}
}

// add appends a token, and pairs the brackets.
func (l *lexer) add(t token) {
	switch t.text {
	case "(", "[", "{":
		l.open = append(l.open, len(l.tokens))
	case ")", "]", "}":
		if last := len(l.open) - 1; last >= 0 {
			l.tokens[l.open[last]].mate, l.open = len(l.tokens), l.open[:last]
		}
	}
	l.tokens = append(l.tokens, t)
}

func (l *lexer) skip(prefix string) (ok bool) {
	l.rest, ok = strings.CutPrefix(l.rest, prefix)
	return ok
}

func (l *lexer) at(characters string) bool {
	return l.rest != "" && strings.IndexByte(characters, l.rest[0]) >= 0
}

// thenAt reports whether one of the characters comes after the next.
func (l *lexer) thenAt(characters string) bool {
	return len(l.rest) > 1 && strings.ContainsAny(l.rest[1:2], characters)
}

func (l *lexer) thenAtName() bool { return len(l.rest) > 1 && isNameByte(l.rest[1]) }

func (l *lexer) take(n int) (taken string) {
	n = min(n, len(l.rest))
	taken, l.rest = l.rest[:n], l.rest[n:]
	return taken
}

func (l *lexer) takeLine() string {
	line, _, _ := strings.Cut(l.rest, "\n")
	return l.take(len(line))
}

func (l *lexer) takeName() string {
	n := 0
	for n < len(l.rest) && (isNameByte(l.rest[n]) || l.rest[n] == '$' && l.language == JavaScript) {
		n++
	}
	return l.take(n)
}

// isNameByte takes any character beyond ASCII for a letter.
func isNameByte(c byte) bool { return text.IsNameByte(c) || c >= 0x80 }

// skipSpace skips white space and comments, and reports whether a line ended.
func (l *lexer) skipSpace() (newLine bool) {
	isJavaScript := l.language == JavaScript
	for {
		switch {
		case l.skip(" ") || l.skip("\t") || l.skip("\\\n"):
		case l.skip("\n"):
			newLine = true
			l.readHeredocs()
			l.skipDocumentation()
		case isJavaScript && l.skip("/*"):
			_, l.rest, _ = strings.Cut(l.rest, "*/")
		case isJavaScript && (l.skip("//") || l.skip("#!")), !isJavaScript && l.at("#"):
			l.takeLine()
		default:
			return newLine
		}
	}
}

func (l *lexer) skipDocumentation() {
	switch {
	case !l.language.isRubyOrPerl():
	case l.skip("__END__") || l.skip("__DATA__"):
		l.rest = ""
	case l.at("=") && len(l.rest) > 1 && text.IsLetter(l.rest[1]):
		end := "\n=cut"
		if l.language == Ruby {
			end = "\n=end"
		}
		_, l.rest, _ = strings.Cut(l.rest, end)
	}
}

func (l *lexer) token(first, spaced bool) token {
	if value := l.literal(l.expectsValue(first, spaced)); value != nil {
		return token{kind: valueToken, value: value}
	}
	if name := l.word(); name != "" {
		return token{kind: wordToken, text: name}
	}
	const operators = `=== !== ... ||= &&= ??= <=> == != <= >= => -> && || ?? ?. &. :: //
		:= += -= .= *= ++ -- =~ !~ ** .. << >>`
	if l.thenAt("=.|&?>:+-~*</") {
		for operator := range strings.FieldsSeq(operators) {
			if l.skip(operator) {
				return token{kind: markToken, text: operator}
			}
		}
	}
	return token{kind: markToken, text: l.take(1)}
}

func (l *lexer) last() token {
	if len(l.tokens) == 0 {
		return token{}
	}
	return l.tokens[len(l.tokens)-1]
}

// expectsValue reports whether a slash or percent sign here starts a literal, and is not an operator.
func (l *lexer) expectsValue(first, spaced bool) bool {
	switch last := l.last(); {
	case first && l.language != JavaScript || last.kind == endToken:
		return true
	case last.kind == wordToken:
		hugsNext := spaced && !l.thenAt(" =")
		isArgument := l.language.isRubyOrPerl() && hugsNext && last.text[0] != '$'
		return isArgument || text.Words("return case when if unless and or not split typeof in").Has(last.text)
	default:
		return last.kind == markToken && !text.Words(") ] } < ++ --").Has(last.text)
	}
}

// word takes a name. Whatever its sigil, a variable of Perl starts with $.
func (l *lexer) word() string {
	switch {
	case l.language == Perl && l.at("$@%") && l.thenAtName():
		l.take(1)
		name := l.takeName()
		for l.skip("::") {
			name += "." + l.takeName()
		}
		return "$" + name
	case l.language.isRubyOrPerl() && l.at("$") && l.thenAt("#'\"`/,.&!@?"):
		return l.take(2)
	case l.language == Ruby && l.at("$@") && l.thenAtName(), l.language == Awk && l.at("$"),
		l.language == JavaScript && l.at("#"):
		return l.take(1) + l.takeName()
	}
	name := l.takeName()
	isSuffix := l.at("?!") && !l.thenAt("=")
	if l.language == Ruby && name != "" && isSuffix {
		name += l.take(1)
	}
	return name
}
