package script

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

func (r *runner) unary(n *node) value {
	if n.text == "global" { // the function may set these, where the rest of the program does not see it
		for _, name := range append([]*node{n.kids[0]}, n.kids[0].kids...) {
			if s := r.owner(name.text); s != nil {
				v := s.variables[name.text]
				v.unsure = true
				s.variables[name.text] = v
			}
		}
		return value{}
	}
	operand := r.evaluate(n.kids[0])
	switch holds, certain := operand.truth(); {
	case n.text == "...":
		return operand
	case n.text == "!" && certain:
		return newBool(!holds)
	case n.text == "!":
		return named(operand.trail)
	}
	return value{}
}

func (r *runner) binary(n *node) value {
	if r.language == Awk {
		r.getline(n)
	}
	left := r.evaluate(n.kids[0])
	isDefinedOr := n.text == "//" && r.language == Perl
	if isDefinedOr || text.Words("and && or || ??").Has(n.text) {
		return r.logical(n.text, left, n.kids[1])
	}
	right := r.evaluate(n.kids[1])
	switch n.text {
	case "+", ".":
		if left.kind == listValue && len(left.items) < maxItems {
			return newList(slices.Concat(left.items, right.elements())...)
		}
		if left.kind == stringValue || right.kind == stringValue {
			return join([]value{left, right}, "")
		}
	case "/":
		if left.kind == stringValue || right.kind == stringValue {
			return joinPath([]value{left, right}, true)
		}
	case "%":
		if left.kind == stringValue {
			return format(left, "%", right.elements(), nil)
		}
	case "in":
		return contains(right, left)
	case "==", "===", "eq", "is", "!=", "!==", "ne":
		if left.isSure() && right.isSure() {
			return newBool((left.text == right.text) != text.Words("!= !== ne").Has(n.text))
		}
	case "<", "<=", ">", ">=":
		a, isA := left.number()
		if b, isB := right.number(); isA && isB {
			return newBool(strings.Contains(n.text, [...]string{"<", "=", ">"}[cmp.Compare(a, b)+1]))
		}
	}
	return value{}
}

// getline follows awk's "command" | getline and getline < "file".
func (r *runner) getline(n *node) {
	isGetline := func(n *node) bool { return n.text == "getline" || len(n.kids) > 0 && n.kids[0].text == "getline" }
	switch {
	case n.text == "|" && isGetline(n.kids[1]):
		r.evaluate(callNamed("system", n.kids[0]))
	case n.text == "<" && isGetline(n.kids[0]):
		r.evaluate(callNamed("open", n.kids[1]))
	}
}

func (r *runner) logical(operator string, left value, rightNode *node) value {
	isAnd := operator == "and" || operator == "&&"
	if holds, certain := left.truth(); certain && holds != isAnd {
		return left
	} else if certain {
		return r.evaluate(rightNode)
	}
	var right value // as it is if it runs, which maybe would mark as unsure
	r.maybe(func() value {
		right = r.evaluate(rightNode)
		return right
	})
	switch holds, certain := right.truth(); {
	case isAnd && certain && !holds:
		return right
	case isAnd:
		return value{}
	case left.kind == constantValue:
		right.unsure = true
		return right
	}
	return withDefault(left, right)
}

func contains(collection, item value) value {
	found, certain := false, len(collection.items) > 0 || collection.trail == argumentsTrail
	for _, element := range collection.items {
		found = found || element.text == item.text
		certain = certain && element.isSure()
	}
	if !certain || collection.unsure || !item.isSure() {
		return value{}
	}
	return newBool(found)
}

// format fills a pattern in the style of % or {}.
func format(pattern value, opener string, arguments []value, keywords map[string]value) value {
	var pieces []value
	for rest := pattern.text; ; {
		before, after, found := strings.Cut(rest, opener)
		pieces = append(pieces, newText(before))
		if !found || after == "" {
			return join(pieces, "")
		}
		name := ""
		rest = after[1:]
		if opener == "{" {
			name, rest, _ = strings.Cut(after, "}")
		}
		if strings.Count(before, fence)%2 == 1 || after[:1] == fence { // it is in the shell's part
			return value{}
		}
		argument, isNamed := keywords[name]
		if !isNamed && len(arguments) > 0 {
			argument, arguments = arguments[0], arguments[1:]
		}
		pieces = append(pieces, argument)
	}
}

func (r *runner) index(n *node) value {
	owner, key := r.evaluate(n.kids[0]), n.kids[1]
	switch {
	case key.kind == pairNode: // a slice
		if from, ok := r.evaluate(key.kids[0]).number(); ok && key.kids[1].kind == otherNode {
			return sliceFrom(owner, from)
		}
		return value{}
	case n.text == "{" && key.kind == nameNode && key.text[0] != '$':
		return r.item(owner, newText(key.text))
	}
	return r.item(owner, r.evaluate(key))
}

func sliceFrom(list value, from int) value {
	if list.kind != listValue {
		return value{}
	}
	list.items = list.items[min(from, len(list.items)):]
	return list
}

func (r *runner) item(owner, key value) value {
	n, isNumber := key.number()
	switch {
	case owner.trail == "parents" && isNumber && n < maxDepth:
		return newText(owner.text + strings.Repeat("/..", n))
	case owner.trail == "Dir":
		return glob(key.String())
	case owner.kind == listValue && isNumber && n < len(owner.items):
		item := owner.items[n]
		item.unsure = item.unsure || owner.unsure
		return item
	case owner.trail == argumentsTrail && isNumber:
		return null()
	case key.kind == stringValue && key.isLiteral():
		return r.member(owner, key.text)
	}
	return value{}
}

const longestTrail = 200

// member returns a property of a value.
func (r *runner) member(owner value, name string) value {
	if field, ok := owner.fields[name]; ok {
		return field
	}
	switch {
	case isEnvironment(owner.trail):
		return environment(name)
	case owner.kind == listValue && name == "length":
		return length(owner)
	case owner.kind == stringValue:
		return pathProperty(owner, name)
	}
	trail := owner.trail + "." + name
	if known := r.predefined(trail); known.kind != unknownValue {
		return known
	}
	owner.trail = trail[max(0, len(trail)-longestTrail):]
	return value{origin: owner.origin}
}

func length(list value) value {
	if list.trail != argumentsTrail { // any other may have grown
		return value{}
	}
	return newNumber(len(list.items))
}
