package script

import (
	"slices"

	"grapnel/internal/base/text"
)

func (p *parser) statements(isOver func() bool) *node {
	block := &node{kind: blockNode}
	for !p.atEnd() && !isOver() {
		start := p.position
		statement := p.statement()
		if p.position == start {
			p.next()
		} else {
			block.kids = append(block.kids, statement)
		}
	}
	return block
}

const rubyClauses text.Words = "end else elsif when rescue ensure }"

// body reads the block of a construct whose first token is given. In Ruby it stops before the closing word.
func (p *parser) body(header token) *node {
	switch p.language {
	case Python:
		p.skipTo(":")
		p.accept(":")
		return p.statements(func() bool { return p.peek(0).first && p.peek(0).indent <= header.indent })
	case Ruby:
		p.accept("then do")
		return p.statements(func() bool { return p.at(rubyClauses) })
	}
	if p.at("{") {
		return p.braces(false)
	}
	defer p.accept(";")
	return p.statement()
}

// closedBody is body, with Ruby's further clauses and its "end".
func (p *parser) closedBody(header token) *node {
	body := p.body(header)
	for p.language == Ruby && !p.atEnd() && !p.accept("end }") {
		p.next()
		body.kids = append(body.kids, perhaps(p.body(header)))
	}
	return body
}

func (p *parser) braces(inClass bool) *node {
	outer := p.inClass
	p.inClass = inClass
	defer p.open()()
	block := p.statements(p.atEnd)
	p.inClass = outer
	return block
}

func (p *parser) statement() *node {
	defer p.nest()()
	if p.at("{") && p.inClass { // the body of a method whose name is computed
		p.braces(false)
		return nothing()
	}
	if p.at("{") && p.language.hasBraces() {
		return p.braces(false)
	}
	if construct := p.construct(); construct != nil {
		return construct
	}
	statement := p.simpleStatement()
	for p.language.isRubyOrPerl() {
		switch keyword := p.peek(0); {
		case p.acceptOnLine("if unless while until"):
			statement = newIf(p.condition(keyword), statement, nothing())
		case p.acceptOnLine("for foreach"):
			statement = newNode(forNode, "", newName("$_"), p.expressions(), statement)
		default:
			return statement
		}
	}
	return statement
}

// keywords are the words that start a construct.
var keywords = [...]text.Words{
	Python:     "if for while with def class try except finally else import from async @ global",
	JavaScript: "if for while switch class try catch finally else do case import export interface",
	Ruby:       "if unless for while until def class module begin case",
	Perl:       "if unless for foreach while until use",
	Awk:        "if for while",
}

// construct reads a statement that starts with a keyword. It returns nil if none comes next.
func (p *parser) construct() *node {
	if !p.at(keywords[p.language]) || p.at("import") && text.Words("( .").Has(p.peek(1).text) {
		return nil
	}
	switch keyword := p.next(); keyword.text {
	case "if", "unless":
		return p.conditional(keyword)
	case "for", "foreach":
		return p.loop(keyword)
	case "while", "until", "switch", "except", "catch", "case":
		if keyword.text == "case" && p.language == JavaScript {
			return p.switchCase()
		}
		head := nothing()
		if !p.at("{ :") {
			head = p.condition(keyword)
		}
		if keyword.text == "switch" {
			head = declare(newName(switchSubject), head)
		}
		return newNode(blockNode, "", head, newNode(forNode, "", nothing(), nothing(), p.closedBody(keyword)))
	case "with":
		return p.with(keyword)
	case "def":
		return p.function(keyword)
	case "class", "module":
		return p.class(keyword)
	case "@":
		decorator := p.expression()
		decorated := p.statement()
		if decorated.kind == functionNode {
			decorated.kids = append(decorated.kids, decorator)
		}
		return decorated
	case "import", "from":
		return p.imports(keyword)
	case "global":
		return newNode(unaryNode, "global", p.expressions())
	case "use", "interface":
		p.skipTo("")
		return nothing()
	case "async", "export":
		p.accept("default")
		return p.statement()
	case "else", "do":
		return perhaps(p.closedBody(keyword))
	default:
		return p.closedBody(keyword)
	}
}

func (p *parser) condition(keyword token) *node {
	var test *node
	goesOn := p.language == Perl && p.afterBrackets(0).text != "{" // as in die if ($a) or $b
	if p.at("(") && p.language.hasBraces() && !goesOn {
		test = p.primary()
	} else {
		p.inHeader = true
		test = p.expression()
		p.inHeader = false
	}
	if keyword.text == "unless" {
		return newNode(unaryNode, "!", test)
	}
	return test
}

func (p *parser) conditional(keyword token) *node {
	first := newIf(p.condition(keyword), p.body(keyword), nothing())
	for last := first; p.language != Python || p.peek(0).indent == keyword.indent; last = last.kids[2] {
		if p.at("else") && p.peek(1).text == "if" && p.language != Ruby {
			p.next()
		} else if !p.at("elif elsif") {
			if p.accept("else") {
				last.kids[2] = p.body(keyword)
			}
			break
		}
		last.kids[2] = newIf(p.condition(p.next()), p.body(keyword), nothing())
	}
	if p.language == Ruby {
		p.accept("end")
	}
	return first
}

// switchCase reads one case of a JavaScript switch, which compares its value with switchSubject.
func (p *parser) switchCase() *node {
	test := newNode(binaryNode, "==", newName(switchSubject), p.expression())
	for p.accept(":") && p.accept("case") {
		test = newNode(binaryNode, "||", test, newNode(binaryNode, "==", newName(switchSubject), p.expression()))
	}
	return newIf(test, p.statements(func() bool { return p.at("case default }") }), nothing())
}

// switchSubject names the variable that holds the value of a switch. No program can use the name.
const switchSubject = "switch"

func (p *parser) loop(keyword token) *node {
	variable, over := newName("$_"), nothing()
	p.accept("await")
	switch {
	case p.language == Perl:
		p.accept("my our")
		if !p.at("(") {
			variable = newName(p.next().text)
		}
		over = p.primary()
	case p.language == Python || p.language == Ruby:
		variable, over = p.loopVariables(), p.condition(keyword)
	case p.at("(") && p.peek(0).mate > 0:
		end := p.next().mate
		p.accept("const let var")
		variable = p.primary()
		if p.accept("of") {
			over = p.expression()
		}
		p.position = max(p.position, end+1)
	}
	return newNode(forNode, "", variable, over, p.closedBody(keyword))
}

// loopVariables reads up to and with "in".
func (p *parser) loopVariables() *node {
	variables := []*node{p.primary()}
	for p.accept(",") {
		variables = append(variables, p.primary())
	}
	p.accept("in")
	return group(variables)
}

func (p *parser) with(keyword token) *node {
	block := &node{kind: blockNode}
	if p.at("(") && p.afterBrackets(0).text == ":" {
		p.next()
	}
	for more := true; more; more = p.accept(",") {
		item := p.expression()
		if p.accept("as") {
			item = declare(p.primary(), item)
		}
		block.kids = append(block.kids, item)
	}
	p.accept(")")
	block.kids = append(block.kids, p.body(keyword))
	return block
}

func (p *parser) simpleStatement() *node {
	switch keyword := p.peek(0).text; {
	case p.accept("return raise throw break continue"), p.language.isRubyOrPerl() && p.accept("next last"):
		if p.peek(0).first || p.at("; } if unless") {
			return newNode(leaveNode, keyword, nothing())
		}
		return newNode(leaveNode, keyword, p.expressions())
	case p.language == JavaScript && p.accept("const let var"), p.language == Perl && p.accept("my our local"):
		return p.declarations()
	}
	target := p.expressions()
	isTyped := p.language == Python || p.inClass
	if isTyped && target.kind != otherNode && p.acceptOnLine(":") {
		p.skipTo("=")
		if p.accept("=") {
			return declare(target, p.expressions())
		}
	}
	return target
}

func (p *parser) declarations() *node {
	block := &node{kind: blockNode}
	for more := true; more; more = p.language == JavaScript && p.accept(",") {
		target, value := p.primary(), nothing()
		if p.accept(":") {
			p.skipTo("=")
		}
		if p.accept("=") {
			value = p.expression()
		}
		block.kids = append(block.kids, declare(target, value))
	}
	return block
}

// expressions reads an expression, or a list or assignment with commas and no brackets.
func (p *parser) expressions() *node {
	first := p.expression()
	if !p.at(",") {
		return first
	}
	list := newNode(listNode, "", first)
	for p.accept(",") && !p.peek(0).first {
		list.kids = append(list.kids, p.expression())
	}
	for i, item := range list.kids { // a, b = c, d was read as a, (b = c), d
		if item.kind == assignNode && p.language != JavaScript {
			targets := slices.Concat(list.kids[:i], item.kids[:1])
			values := slices.Concat(item.kids[1:], list.kids[i+1:])
			return newNode(assignNode, "=", group(targets), group(values))
		}
	}
	return list
}

// group returns the only node, or else a list.
func group(nodes []*node) *node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	return newNode(listNode, "", nodes...)
}
