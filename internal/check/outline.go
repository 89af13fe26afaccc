package check

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// A block is a test, a suite or another function, without the blocks inside it.
// Indentation tells where it ends, which is enough for formatted code in every language.
type block struct {
	file, name string // the name is "" for what lies outside all others
	isTest     bool
	skips      int
	focuses    int
	lines      []string // of code, without white space at their ends or the declaration
	assertions []string // among them

	indent int
}

// A sourceLine is a line that is neither blank nor a comment.
type sourceLine struct {
	text   string // without white space at its ends
	code   string // that, with its strings emptied; "" inside a string of several lines
	indent int
}

// sourceLines leaves out comments, so that what is commented out counts as removed.
func (l *language) sourceLines(source string) (lines []sourceLine) {
	const quoted = `"(?:[^"\\]|\\.)+"|'(?:[^'\\]|\\.)+'`
	closer := "" // of the comment or string that is open
	for raw := range strings.Lines(source) {
		line := sourceLine{text: strings.TrimSpace(raw), indent: len(raw) - len(strings.TrimLeft(raw, " \t"))}
		isComment := strings.HasPrefix(line.text, l.comment) && !strings.HasPrefix(line.text, "//go:build")
		if closer == "" && strings.HasPrefix(line.text, "/*") {
			closer = "*/"
		}
		switch {
		case closer != "":
			if closer != "*/" {
				lines = append(lines, line)
			}
			if strings.Count(line.text, closer)%2 == 1 {
				closer = ""
			}
		case line.text != "" && !isComment:
			line.code = line.text
			if strings.ContainsAny(line.text, `"'`) {
				line.code = compiled("`[^`]*`|\"\"\"|'''|"+quoted).ReplaceAllStringFunc(line.text, emptied)
			}
			line.code, _, _ = strings.Cut(line.code, " "+l.comment+" ")
			lines, closer = append(lines, line), openQuote(line.code)
		}
	}
	return lines
}

var longQuotes = []string{`"""`, `'''`, "`"}

func emptied(literal string) string {
	if slices.Contains(longQuotes, literal) {
		return literal
	}
	return "_"
}

// openQuote returns the quote of a string that goes on past a line of code, or "".
func openQuote(code string) string {
	for _, quote := range longQuotes {
		if strings.Count(code, quote)%2 == 1 {
			return quote
		}
	}
	return ""
}

// outline returns the blocks of a file, in order.
func (l *language) outline(file, source string) []*block {
	blocks := []*block{{file: file, indent: -1}}
	open := slices.Clone(blocks)
	var annotations []sourceLine
	lines := l.sourceLines(source)
	for i, line := range lines {
		const closers text.Phrases = ")|}|]|{|#if|#e"
		isStatement := line.code != "" && !closers.Start(line.code) && line.code != "end"
		for isStatement && line.indent <= open[len(open)-1].indent {
			open = open[:len(open)-1]
		}
		name, declares := l.declared(lines[i:])
		continuesAnnotation := len(annotations) > 0 && (line.indent > annotations[0].indent || !isStatement)
		switch {
		case declares:
			b := l.newBlock(append(annotations, line))
			b.file, b.name, annotations = file, name, nil
			blocks, open = append(blocks, b), append(open, b)
		case continuesAnnotation || l.annotation.matches(line.code):
			annotations = append(annotations, line)
		default:
			l.addLine(open[len(open)-1], line)
			annotations = nil
		}
	}
	return blocks
}

// declared returns the name that the first of the lines declares. A formatter may have moved it to the second.
func (l *language) declared(lines []sourceLine) (name string, declares bool) {
	if lines[0].code == "" {
		return "", false
	}
	at := compiled(l.declaration).FindStringSubmatchIndex(lines[0].text)
	if at == nil || strings.Contains(lines[0].text[:at[0]], `"`) && !l.annotation.matches(lines[0].code) {
		return "", false
	}
	for i := 2; i < len(at); i += 2 {
		if at[i] >= 0 {
			name = lines[0].text[at[i]:at[i+1]]
		}
	}
	return cmp.Or(name, strings.Trim(lines[min(1, len(lines)-1)].text, "'\"`,")), true
}

// newBlock starts a block from its annotations and its declaration.
func (l *language) newBlock(header []sourceLine) *block {
	declaration := header[len(header)-1]
	b := &block{indent: declaration.indent}
	var codes []string
	for _, line := range header {
		l.countMarks(b, line)
		codes = append(codes, line.code)
	}
	b.isTest = l.test.matches(strings.Join(codes, "\n"))
	// A whole test may stand on one line.
	if body := compiled(`(?:\{|=>|\): ).*`).FindString(declaration.code); l.asserts(body) {
		b.lines, b.assertions = []string{body}, []string{body}
	}
	return b
}

func (l *language) countMarks(b *block, line sourceLine) {
	if l.skip.matches(line.code) {
		b.skips++
	}
	if l.focus.matches(line.code) {
		b.focuses++
	}
}

func (l *language) addLine(b *block, line sourceLine) {
	l.countMarks(b, line)
	returnsAtOnce := len(b.lines) == 0 && strings.TrimSuffix(line.code, ";") == "return"
	if returnsAtOnce && b.isTest {
		b.skips++
	}
	b.lines = append(b.lines, line.text)
	if l.asserts(line.code) {
		b.assertions = append(b.assertions, line.text)
	}
}

func (l *language) asserts(code string) bool {
	return (usualAssertion.matches(code) || l.assertion.matches(code)) && !emptyAssertion.matches(code)
}
