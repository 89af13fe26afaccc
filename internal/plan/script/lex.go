package script

import (
	"strings"

	"grapnel/internal/base/lex"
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
	lex.Cursor
	language Language
	depth    int // how many strings the source is inside of
	tokens   []token
	open     []int     // the brackets that are not closed yet
	heredocs []heredoc // whose bodies start on the next line
}

// scan splits source into tokens. Inside a string it stops after the brace that closes the interpolation.
func (l *lexer) scan() {
	for first, indent := true, 0; ; first = false {
		before := l.Rest
		newLine := l.skipSpace()
		if newLine && (l.language != Python || len(l.open) == 0) {
			skipped := before[:len(before)-len(l.Rest)]
			first, indent = true, len(skipped)-strings.LastIndexByte(skipped, '\n')-1
		}
		mayClose := l.depth > 0 && len(l.open) == 0
		if l.Rest == "" || mayClose && l.Skip("}") {
			return
		}
		spaced := len(before) != len(l.Rest)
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

func (l *lexer) thenAtName() bool { return len(l.Rest) > 1 && isNameByte(l.Rest[1]) }

func (l *lexer) takeName() string {
	return l.While(func(c byte) bool { return isNameByte(c) || c == '$' && l.language == JavaScript })
}

// isNameByte takes any character beyond ASCII for a letter.
func isNameByte(c byte) bool { return text.IsNameByte(c) || c >= 0x80 }

// skipSpace skips white space and comments, and reports whether a line ended.
func (l *lexer) skipSpace() (newLine bool) {
	isJavaScript := l.language == JavaScript
	for {
		switch {
		case l.Skip(" ") || l.Skip("\t") || l.Skip("\\\n"):
		case l.Skip("\n"):
			newLine = true
			l.readHeredocs()
			l.skipDocumentation()
		case isJavaScript && l.Skip("/*"):
			_, l.Rest, _ = strings.Cut(l.Rest, "*/")
		case isJavaScript && (l.Skip("//") || l.Skip("#!")), !isJavaScript && l.At("#"):
			l.Until("\n")
		default:
			return newLine
		}
	}
}

func (l *lexer) skipDocumentation() {
	switch {
	case !l.language.isRubyOrPerl():
	case l.Skip("__END__") || l.Skip("__DATA__"):
		l.Rest = ""
	case l.At("=") && len(l.Rest) > 1 && text.IsLetter(l.Rest[1]):
		end := "\n=cut"
		if l.language == Ruby {
			end = "\n=end"
		}
		_, l.Rest, _ = strings.Cut(l.Rest, end)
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
	if l.ThenAt("=.|&?>:+-~*</") {
		for operator := range strings.FieldsSeq(operators) {
			if l.Skip(operator) {
				return token{kind: markToken, text: operator}
			}
		}
	}
	return token{kind: markToken, text: l.Take(1)}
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
		hugsNext := spaced && !l.ThenAt(" =")
		isArgument := l.language.isRubyOrPerl() && hugsNext && last.text[0] != '$'
		return isArgument || text.Words("return case when if unless and or not split typeof in").Has(last.text)
	default:
		return last.kind == markToken && !text.Words(") ] } < ++ --").Has(last.text)
	}
}

// word takes a name. Whatever its sigil, a variable of Perl starts with $.
func (l *lexer) word() string {
	switch {
	case l.language == Perl && l.At("$@%") && l.thenAtName():
		l.Take(1)
		name := l.takeName()
		for l.Skip("::") {
			name += "." + l.takeName()
		}
		return "$" + name
	case l.language.isRubyOrPerl() && l.At("$") && l.ThenAt("#'\"`/,.&!@?"):
		return l.Take(2)
	case l.language == Ruby && l.At("$@") && l.thenAtName(), l.language == Awk && l.At("$"),
		l.language == JavaScript && l.At("#"):
		return l.Take(1) + l.takeName()
	}
	name := l.takeName()
	isSuffix := l.At("?!") && !l.ThenAt("=")
	if l.language == Ruby && name != "" && isSuffix {
		name += l.Take(1)
	}
	return name
}
