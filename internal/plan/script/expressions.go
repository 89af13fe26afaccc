package script

import "grapnel/internal/base/text"

func (p *parser) expression() *node {
	defer p.nest()()
	left := p.binary(1)
	switch operator := p.peek(0).text; {
	case p.acceptOnLine("= := += -= .= *= ||= &&= ??="):
		return newNode(assignNode, operator, left, p.expression())
	case p.language != Python && p.accept("?"):
		then := p.expression()
		p.accept(":")
		return newIf(left, then, p.expression())
	case p.language == Python && p.acceptOnLine("if"):
		test, otherwise := p.binary(1), nothing()
		if p.accept("else") {
			otherwise = p.expression()
		}
		return newIf(test, left, otherwise)
	}
	return left
}

// Two levels of precedence.
const (
	logical    = 3
	comparison = 4
)

// precedence returns how tightly the next token binds as a binary operator, or 0 if it is none.
func (p *parser) precedence() int {
	switch {
	case p.peek(0).first && !p.language.hasBraces():
		return 0
	case p.language == Python && p.at("is not"), p.language == Perl && p.at("eq ne"):
		return comparison
	}
	switch p.peek(0).text {
	case "or":
		return 1
	case "and":
		return 2
	case "||", "??", "&&", "//":
		return logical
	case "==", "!=", "===", "!==", "<", ">", "<=", ">=", "=~", "!~", "<=>", "in", "instanceof":
		return comparison
	case "|", "&", "^", "<<", ">>", "..":
		return 5
	case "+", "-", ".":
		return 6
	case "*", "/", "%", "**":
		return 7
	}
	return 0
}

func (p *parser) binary(least int) *node {
	left := p.unary()
	for p.language == Awk && p.atValue() { // it joins what stands side by side
		left = newNode(templateNode, "", left, p.unary())
	}
	for level := p.precedence(); level >= least; level = p.precedence() {
		operator := p.next().text
		negated := operator == "is" && p.accept("not")
		if operator == "not" {
			operator, negated = "in", p.accept("in")
		}
		left = newNode(binaryNode, operator, left, p.binary(level+1))
		if negated {
			left = newNode(unaryNode, "!", left)
		}
	}
	return left
}

func (p *parser) unary() *node {
	defer p.nest()()
	switch t := p.peek(0); t.text {
	case "not":
		p.next()
		return newNode(unaryNode, "!", p.binary(comparison))
	case "*", "**", "...":
		p.next()
		return newNode(unaryNode, "...", p.unary())
	case "!", "-", "+", "~", "++", "--", "typeof":
		p.next()
		return newNode(unaryNode, t.text, p.unary())
	case "await", "new", "void", "async", "&", `\`, "my", "static", "private", "public":
		if following := p.peek(1); following.kind != markToken && !following.first || following.text == "(" {
			p.next()
			return p.unary()
		}
	}
	return p.postfix(p.primary())
}

// atValue reports whether the next token, on the same line, starts an argument of a call without parentheses.
func (p *parser) atValue() bool {
	const others text.Words = "if unless while until for foreach do then end else and or in eq ne x rescue"
	t := p.peek(0)
	startsList := t.text == "[" && t.spaced && p.language == Ruby
	startsValue := t.kind == wordToken || t.kind == valueToken || startsList
	return startsValue && !t.first && !p.at(others)
}

func (p *parser) postfix(n *node) *node {
	dots := text.Words(". ?. &. ::")
	if p.language == Perl {
		dots = "-> ::"
	}
	for {
		t := p.peek(0)
		isCallable := n.kind == memberNode || n.kind == nameNode && n.text[0] != '$'
		isPerlKey := p.language == Perl && t.text == "{" && !t.spaced
		opensBlock := t.text == "{" || t.text == "do" && !p.inHeader
		switch {
		case p.accept(dots):
			if p.peek(0).kind == wordToken {
				n = newNode(memberNode, p.next().text, n)
			}
		case t.first:
			return n
		case p.language.isRubyOrPerl() && isCallable && p.atValue():
			n = newCall(n, p.bareArguments()...)
		case t.text == "(":
			n = newCall(n, p.items()...)
		case t.text == "[", isPerlKey && n.kind != otherNode:
			n = newNode(indexNode, t.text, n, group(p.items()))
		case p.accept("++ --"):
			n = newNode(assignNode, t.text, n, nothing())
		case p.language == Ruby && opensBlock:
			n = p.withBlock(n)
		case p.language != JavaScript:
			return n
		case t.kind == valueToken && !t.spaced: // a tagged template
			n = newNode(callNode, tagged, n, p.next().value)
		case p.accept("as satisfies"):
			p.primary()
		case !t.spaced && p.accept("!") || p.skipTypeArguments():
		default:
			return n
		}
	}
}

func (p *parser) bareArguments() (arguments []*node) {
	defer p.nest()()
	for more := true; more; more = p.accept(",") {
		argument := p.binary(logical) // "or die" is not a part of it
		if p.at(": =>") && !p.peek(0).spaced || p.at("=>") {
			argument = p.pair(argument)
		}
		arguments = append(arguments, argument)
	}
	return arguments
}

// withBlock reads a block of Ruby, and adds it to a call as the last argument.
func (p *parser) withBlock(call *node) *node {
	opener := p.next()
	parameters := &node{kind: listNode}
	if !p.accept("||") && p.accept("|") {
		parameters = p.plainParameters("|")
	}
	if call.kind != callNode {
		call = newCall(call)
	}
	return newNode(callNode, "", append(call.kids, newNode(functionNode, "", parameters, p.closedBody(opener)))...)
}

// skipTypeArguments skips the <…> of TypeScript before a call's arguments, and reports whether there was one.
func (p *parser) skipTypeArguments() bool {
	const longest = 40
	if !p.at("<") || p.peek(0).spaced {
		return false
	}
	for ahead := 1; ahead < longest; ahead++ {
		following := p.peek(ahead + 1)
		if text.Words("> >>").Has(p.peek(ahead).text) && (following.text == "(" || following.kind == valueToken) {
			p.position += ahead + 1
			return true
		}
	}
	return false
}

func (p *parser) primary() *node {
	defer p.nest()()
	if function := p.anonymousFunction(); function != nil {
		return function
	}
	switch t := p.peek(0); {
	case t.kind == valueToken:
		s := p.next().value
		for p.language == Python && p.peek(0).kind == valueToken && !p.peek(0).first {
			s = newNode(templateNode, "", s, p.next().value)
		}
		return s
	case p.language == Ruby && p.at(rubyClauses):
	case p.language == Ruby && p.at("if unless case begin def"):
		return p.construct()
	case p.language == Perl && p.at("eval do map grep sort") && p.peek(1).text == "{":
		p.next()
		return perhaps(p.braces(false))
	case t.kind == wordToken:
		return newName(p.next().text)
	case t.text == "(":
		return group(p.items())
	case t.text == "[":
		return newNode(listNode, "", p.items()...)
	case t.text == "{":
		return newNode(tableNode, "", p.items()...)
	}
	return nothing()
}

// anonymousFunction reads a function that stands where a value can. It returns nil if none comes next.
func (p *parser) anonymousFunction() *node {
	t := p.peek(0)
	switch {
	case p.language == Python && p.accept("lambda"):
		return newNode(functionNode, "", p.plainParameters(":"), p.expression())
	case p.language == Perl && p.accept("sub"), p.language.hasBraces() && p.accept("function"):
		return p.function(t)
	case p.language != JavaScript:
	case t.kind == wordToken && p.peek(1).text == "=>":
		return p.arrow(newNode(listNode, "", newName(p.next().text)))
	case t.text == "(" && p.isArrow():
		return p.arrow(p.parameters())
	case t.kind == wordToken && p.peek(1).text == "(": // a method, if a body follows
		after := p.afterBrackets(1)
		hasType := after.text == ":" && p.inClass
		hasBody := after.text == "{" && !after.first
		if hasType || hasBody {
			return p.function(t)
		}
	}
	return nil
}

// isArrow reports whether the parentheses that come next hold the parameters of an arrow function.
func (p *parser) isArrow() bool {
	if after := p.afterBrackets(0).text; after != ":" {
		return after == "=>"
	}
	start := p.position
	defer func() { p.position = start }()
	p.position = p.peek(0).mate + 1
	p.skipReturnType()
	return p.at("=>")
}

func (p *parser) arrow(parameters *node) *node {
	p.skipReturnType()
	p.accept("=>")
	if p.at("{") {
		return newNode(functionNode, "", parameters, p.braces(false))
	}
	return newNode(functionNode, "", parameters, p.expression())
}

// items reads what stands between brackets. An item that is not one whole expression is an otherNode.
func (p *parser) items() (items []*node) {
	inHeader, inClass := p.inHeader, p.inClass
	p.inHeader, p.inClass = false, false
	defer p.open()()
	for fresh := true; !p.atEnd(); {
		if p.accept(",") {
			fresh = true
			continue
		}
		start := p.position
		item := p.item()
		if p.position == start {
			p.next()
		}
		switch last := len(items) - 1; {
		case fresh:
			items, fresh = append(items, item), false
		case items[last].kind == otherNode:
			items[last].kids = append(items[last].kids, item)
		default:
			items[last] = newNode(otherNode, "", items[last], item)
		}
	}
	p.inHeader, p.inClass = inHeader, inClass
	return items
}

func (p *parser) item() *node {
	item := p.expression()
	switch {
	case p.at(": =>"):
		item = p.pair(item)
	case p.language == Python && item.kind == assignNode && item.text == "=":
		item = newNode(pairNode, "", newString(item.kids[0].text), item.kids[1])
	}
	if p.language == Python && p.accept("for") {
		variable, over := p.loopVariables(), p.binary(1)
		if p.accept("if") {
			item = newIf(p.binary(1), item, nothing())
		}
		return newNode(unaryNode, "...", newNode(forNode, "", variable, over, item))
	}
	return item
}

// pair reads what follows a key.
func (p *parser) pair(key *node) *node {
	p.next()
	if key.kind == nameNode && p.language != Python {
		key = newString(key.text)
	}
	return newNode(pairNode, "", key, p.expression())
}
