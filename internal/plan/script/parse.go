package script

import (
	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// A parser makes nodes of tokens. It never fails: what it does not know, it skips or takes for an otherNode.
type parser struct {
	language Language
	tokens   []token
	position int
	depth    int
	tooDeep  bool
	inClass  bool // among the members of a JavaScript class
	inHeader bool // in the head of a Ruby loop, where "do" starts no block
}

func parse(language Language, source string) (body *node, tooDeep bool) {
	l := &lexer{Cursor: lex.Cursor{Rest: source}, language: language}
	l.scan()
	p := &parser{language: language, tokens: l.tokens}
	return p.statements(p.atEnd), p.tooDeep
}

// peek returns the token that many places ahead.
func (p *parser) peek(ahead int) token {
	if p.position+ahead >= len(p.tokens) {
		return token{first: true}
	}
	return p.tokens[p.position+ahead]
}

func (p *parser) next() token {
	t := p.peek(0)
	p.position = min(p.position+1, len(p.tokens))
	return t
}

func (p *parser) atEnd() bool { return p.position >= len(p.tokens) }

func (p *parser) at(words text.Words) bool { return words.Has(p.peek(0).text) }

func (p *parser) accept(words text.Words) bool {
	ok := p.at(words)
	if ok {
		p.next()
	}
	return ok
}

// acceptOnLine is accept for a token that must not start a line.
func (p *parser) acceptOnLine(words text.Words) bool { return !p.peek(0).first && p.accept(words) }

// skipTo skips, with whole brackets, to one of the words or the end of the statement.
func (p *parser) skipTo(words text.Words) {
	for !p.peek(0).first && !p.at(words) && !p.at("; ) ] }") {
		p.position = max(p.position, p.peek(0).mate) + 1
	}
}

// open takes an opening bracket, and hides what follows its mate until the returned function is called.
// So syntax that is misread spoils nothing outside its brackets.
func (p *parser) open() (closeBracket func()) {
	all, mate := p.tokens, p.next().mate
	if mate == 0 || mate >= len(all) {
		return func() {}
	}
	p.tokens = all[:mate]
	return func() { p.tokens, p.position = all, mate+1 }
}

// nest counts a level of nesting until the returned function is called. Past the limit it skips the rest of the source.
func (p *parser) nest() (leave func()) {
	p.depth++
	if p.depth > maxDepth {
		p.tooDeep, p.position = true, len(p.tokens)
	}
	return func() { p.depth-- }
}

// afterBrackets returns the token after the brackets that open that many places ahead.
func (p *parser) afterBrackets(ahead int) token {
	if mate := p.peek(ahead).mate; mate > 0 {
		return p.peek(mate + 1 - p.position)
	}
	return token{}
}
