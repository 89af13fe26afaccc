package script

import (
	"strings"

	"grapnel/internal/base/text"
)

// function reads what follows def, function or sub.
func (p *parser) function(keyword token) *node {
	name := ""
	p.accept("*")
	for p.peek(0).kind == wordToken && name == "" {
		name = p.next().text
		if p.accept(".") { // as in def self.run
			name = ""
		}
	}
	parameters := &node{kind: listNode}
	p.skipTypeArguments()
	switch {
	case p.at("(") && !p.peek(0).first:
		parameters = p.parameters()
	case p.language == Ruby:
		for !p.peek(0).first && !p.at("; =") {
			parameters.kids = append(parameters.kids, p.parameter())
		}
	}
	switch {
	case p.language == Ruby && p.acceptOnLine("="):
		return newNode(functionNode, name, parameters, p.expression())
	case p.language == JavaScript:
		p.skipReturnType()
		if !p.at("{") { // an overload, or an abstract method
			return nothing()
		}
	}
	return newNode(functionNode, name, parameters, p.closedBody(keyword))
}

func (p *parser) skipReturnType() {
	for p.accept(": < | &") {
		p.position = max(p.position, p.peek(0).mate)
		p.next()
		p.skipTo("{ => < | &")
	}
}

func (p *parser) parameters() *node {
	list := &node{kind: listNode}
	defer p.open()()
	for !p.atEnd() {
		list.kids = append(list.kids, p.parameter())
	}
	return list
}

// plainParameters reads the names up to and with a closer, as in a lambda of Python or a block of Ruby.
func (p *parser) plainParameters(closer text.Words) *node {
	list := &node{kind: listNode}
	for !p.peek(0).first && !p.accept(closer) {
		if t := p.next(); t.kind == wordToken {
			list.kids = append(list.kids, newName(t.text))
		}
	}
	return list
}

// parameter reads a parameter with its type, default and comma. It always advances.
func (p *parser) parameter() *node {
	start := p.position
	p.accept("private public protected readonly")
	isRest := p.accept("* ** ... &")
	target := p.primary()
	p.accept("?")
	if p.accept(":") && p.language != Ruby {
		p.skipTo(", =")
	}
	if isRest {
		target = newNode(unaryNode, "...", target)
	} else if !p.at(", ) | ;") && !p.peek(0).first {
		p.accept("=")
		target = declare(target, p.expression())
	}
	if !p.accept(",") && p.position == start {
		p.next()
	}
	return target
}

func (p *parser) class(keyword token) *node {
	name := p.peek(0).text
	switch p.language {
	case JavaScript:
		p.skipTo("{")
		if !p.at("{") {
			return nothing()
		}
		return newNode(classNode, name, p.braces(true))
	case Ruby:
		p.skipTo("")
	}
	return newNode(classNode, name, p.closedBody(keyword))
}

// imports reads an import statement as declarations.
func (p *parser) imports(keyword token) *node {
	module := nothing()
	if keyword.text == "from" {
		var name strings.Builder
		for !p.peek(0).first && !p.at("import") {
			name.WriteString(p.next().text)
		}
		p.accept("import")
		module = callNamed("require", newString(name.String()))
	}
	block := &node{kind: blockNode}
	for inBraces := false; !p.atEnd() && !p.at("; ="); {
		switch {
		case p.peek(0).first && !inBraces:
			return block
		case p.accept("{ ("):
			inBraces = true
		case p.accept("} )"):
			inBraces = false
		case p.peek(0).kind == valueToken:
			*module = *callNamed("require", p.next().value)
			return block
		case p.at("from type") || p.peek(0).kind != wordToken && !p.at("*"):
			p.next()
		default:
			block.kids = append(block.kids, p.imported(module, inBraces))
		}
	}
	return block
}

// imported reads one name of an import statement, with its alias.
func (p *parser) imported(module *node, inBraces bool) *node {
	name, value := p.next().text, module
	for p.accept(".") {
		name += "." + p.next().text
	}
	if inBraces || module.kind == callNode {
		value = newNode(memberNode, name, module)
	} else if p.language == Python {
		value = callNamed("require", newString(name))
	}
	if p.accept("as") {
		name = p.next().text
	}
	return declare(newName(name), value)
}
