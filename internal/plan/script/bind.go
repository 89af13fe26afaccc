package script

import (
	"cmp"
	"strings"

	"grapnel/internal/base/text"
)

func (r *runner) bindParameters(parameters []*node, arguments []value, keywords map[string]value) {
	if r.language == Perl {
		r.scope.variables["$_"] = newList(flatten(arguments)...)
	}
	if len(parameters) > 0 && text.Words("self cls").Has(parameters[0].text) {
		parameters = parameters[1:]
	}
	for i, parameter := range parameters {
		name := parameter.text
		if parameter.kind == assignNode {
			name = parameter.kids[0].text
		}
		switch keyword, isNamed := keywords[name]; {
		case isNamed:
			r.bind(parameter, keyword, true)
		case parameter.kind == unaryNode:
			r.bind(parameter.kids[0], newList(arguments[min(i, len(arguments)):]...), true)
		case i < len(arguments):
			r.bind(parameter, arguments[i], true)
		default:
			r.bind(parameter, value{kind: constantValue, text: "null", unsure: true}, true)
		}
	}
}

func (r *runner) assignment(n *node) value {
	var v value
	switch n.text {
	case "=", ":=":
		v = r.evaluate(n.kids[1])
	case "+=", ".=", "||=", "??=":
		v = r.evaluate(newNode(binaryNode, strings.TrimSuffix(n.text, "="), n.kids...))
	default:
		r.evaluate(n.kids[1])
	}
	r.bind(n.kids[0], v, n.text == ":=" || r.language == Python)
	return v
}

// bind gives a value to a name, a member, or the parts of a pattern.
func (r *runner) bind(target *node, v value, isLocal bool) {
	switch target.kind {
	case nameNode:
		s := r.owner(target.text)
		replaces := s != nil && (s == r.scope || !isLocal)
		v.unsure = v.unsure || replaces && r.unsure > 0
		if v.trail == "" && v.kind == unknownValue {
			v.trail = target.text
		}
		if isLocal || s == nil && target.text[0] != '@' {
			s = r.scope
		}
		cmp.Or(s, r.scope.outer, r.scope).variables[target.text] = v
	case assignNode: // a default
		if v.kind == constantValue && v.text == "null" {
			v = r.evaluate(target.kids[1])
		}
		r.bind(target.kids[0], v, isLocal)
	case listNode:
		for i, part := range target.kids {
			if part.kind == unaryNode && v.kind == listValue {
				r.bind(part.kids[0], newList(v.items[min(i, len(v.items)):]...), isLocal)
			} else {
				r.bind(part, r.item(v, newNumber(i)), isLocal)
			}
		}
	case tableNode:
		for _, part := range target.kids {
			switch part.kind {
			case pairNode:
				r.bind(part.kids[1], r.member(v, part.kids[0].text), isLocal)
			case assignNode:
				r.bind(part, r.member(v, part.kids[0].text), isLocal)
			default:
				r.bind(part, r.member(v, part.text), isLocal)
			}
		}
	case memberNode, indexNode:
		owner, key := r.evaluate(target.kids[0]), target.text
		if target.kind == indexNode {
			key = r.evaluate(target.kids[1]).String()
		}
		v.unsure = v.unsure || r.unsure > 0
		if owner.kind == tableValue {
			owner.fields[key] = v
		}
	}
}
