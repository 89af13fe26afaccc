package script

import (
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// A runner follows a program without running it, and collects the commands that would do the same.
type runner struct {
	language  Language
	wholeFile bool
	options   options // the program's arguments
	// changesFiles is set for a whole file: see TranslateFile.
	changesFiles func(command string) bool

	scope      *scope
	frame      *frame
	unsure     int         // how many undecided conditions and loops are around the statement
	loops      int         // how many of those are loops
	filtered   bool        // a condition that is not followed picks among the loop's items
	unknownDir bool        // the program has changed to an unknown folder
	commands   []*function // those that the arguments ask a command-line library to run
	ran        map[*node]bool

	steps, depth int
	lines        []*line
	size         int
	err          error
}

type scope struct {
	variables map[string]value
	outer     *scope
}

// A frame is the state of one call of a function.
type frame struct {
	function *node
	caller   *frame
	result   *value // of the first return
	left     string // the keyword that has ended the block, if any
}

type function struct {
	*node
	scope *scope
}

// run follows a whole program, and reports whether some of it was skipped for its nesting.
func (r *runner) run(program string, args []string) (tooDeep bool) {
	r.options, r.frame, r.ran = newOptions(args), new(frame), map[*node]bool{}
	r.enter(nil)
	body, tooDeep := parse(r.language, text.Normalize([]byte(program)))
	r.evaluate(body)
	for _, command := range r.commands {
		r.invoke(command, nil, nil)
	}
	return tooDeep
}

// enter starts a scope, which lasts until the returned function is called.
func (r *runner) enter(outer *scope) (leave func()) {
	previous := r.scope
	r.scope = &scope{map[string]value{}, outer}
	return func() { r.scope = previous }
}

// owner returns the scope that holds a variable, or nil.
func (r *runner) owner(name string) *scope {
	for s := r.scope; s != nil; s = s.outer {
		if _, ok := s.variables[name]; ok {
			return s
		}
	}
	return nil
}

func (r *runner) lookup(name string) value {
	if s := r.owner(name); s != nil {
		return s.variables[name]
	}
	return r.predefined(name)
}

func (r *runner) isOverBudget() bool { return r.steps > stepBudget }

func (r *runner) evaluate(n *node) value {
	const deepest = 10 * maxDepth // a chain of operators or members nests too
	r.steps++
	if r.depth > deepest || r.err != nil {
		return value{}
	}
	r.depth++
	defer func() { r.depth-- }()
	switch n.kind {
	case nameNode:
		v := r.lookup(n.text)
		isFunction := v.kind == functionValue && n.text[0] != '$' || text.Words("shift unlink").Has(n.text)
		if isFunction && r.language.isRubyOrPerl() {
			return r.call(newCall(n))
		}
		return v
	case numberNode:
		return value{kind: numberValue, text: n.text}
	case stringNode:
		return newLiteral(n.text)
	case templateNode:
		pieces, _ := r.items(n.kids)
		return join(pieces, "")
	case listNode, tableNode:
		return r.collection(n)
	case memberNode:
		if r.language.isRubyOrPerl() {
			return r.call(newCall(n))
		}
		return r.member(r.evaluate(n.kids[0]), n.text)
	case indexNode:
		return r.index(n)
	case callNode:
		return r.call(n)
	case unaryNode:
		return r.unary(n)
	case binaryNode:
		return r.binary(n)
	case assignNode:
		return r.assignment(n)
	case functionNode:
		return r.define(n)
	case classNode:
		r.scope.variables[n.text] = r.class(n)
	case blockNode:
		return r.block(n)
	case ifNode:
		return r.conditional(n)
	case forNode:
		return r.loop(r.evaluate(n.kids[1]), func(item value) value {
			r.bind(n.kids[0], item, true)
			return r.evaluate(n.kids[2])
		})
	case leaveNode:
		result := r.evaluate(n.kids[0])
		r.frame.left = n.text
		if n.text == "return" {
			r.frame.returns(result)
		}
	default:
		r.items(n.kids)
	}
	return value{}
}

// returns notes a result. Of several, the first that is not null stands for all.
func (f *frame) returns(result value) {
	isFirst := f.result == nil
	if isFirst || f.result.kind == constantValue {
		f.result = &result
	}
	f.result.unsure = f.result.unsure || !isFirst
}

func (r *runner) block(n *node) (last value) {
	for _, statement := range n.kids { // a function may be called above its definition
		if statement.kind == functionNode && statement.text != "" {
			r.scope.variables[statement.text] = value{kind: functionValue, function: &function{statement, r.scope}}
		}
	}
	for _, statement := range n.kids {
		if r.frame.left != "" {
			break
		}
		last = r.evaluate(statement)
	}
	return last
}

// maybe runs code that the program might not reach.
func (r *runner) maybe(run func() value) value {
	left := r.frame.left
	r.unsure++
	result := run()
	r.unsure--
	r.frame.left, result.unsure = left, true
	return result
}

func (r *runner) conditional(n *node) value {
	test := r.evaluate(n.kids[0])
	switch holds, certain := test.truth(); {
	case certain && holds:
		return r.evaluate(n.kids[1])
	case certain:
		return r.evaluate(n.kids[2])
	}
	restore, narrowed := r.narrow(n.kids[0])
	isPlain := narrowed || isFileTest(test.trail) || n.kids[0].kind == otherNode
	r.filtered = r.filtered || r.loops > 0 && !isPlain
	then := r.maybe(func() value { return r.evaluate(n.kids[1]) })
	restore()
	otherwise := r.maybe(func() value { return r.evaluate(n.kids[2]) })
	if then.kind == unknownValue && otherwise.kind == stringValue {
		return otherwise
	}
	return then
}

// loop runs a body for each item of a list, or once for an unknown item, and returns the results.
func (r *runner) loop(over value, body func(item value) value) value {
	outer := r.filtered
	r.loops++
	defer func() { r.filtered, r.loops = outer, r.loops-1 }()
	items := over.items
	switch {
	case over.kind == stringValue && (strings.Contains(over.text, anyName) || r.language == Perl):
		items = []value{over}
	case len(items) == 0:
		items = []value{{reads: over.reads}}
	}
	results := newList()
	for i, item := range items {
		if i > 0 && r.isOverBudget() {
			break
		}
		r.filtered = outer && !strings.Contains(item.text, anyName)
		r.unsure++
		result := body(item)
		r.unsure--
		r.frame.left = ""
		if result.unsure && r.filtered && strings.Contains(result.text, anyName) {
			result = value{}
		}
		results.items = append(results.items, result)
	}
	return results
}

func (r *runner) define(n *node) value {
	v := value{kind: functionValue, function: &function{n, r.scope}}
	if n.text == "" {
		return v
	}
	r.scope.variables[n.text] = v
	for _, decorator := range n.kids[2:] {
		if r.options.selects(r.evaluate(decorator), n.text) {
			r.commands = append(r.commands, v.function)
		}
	}
	return v
}

// class returns a table of a class's members, which all its objects share.
func (r *runner) class(n *node) value {
	defer r.enter(r.scope)()
	members := r.scope.variables
	class := value{kind: tableValue, fields: members, origin: origin{trail: n.text}}
	members["self"], members["this"] = class, class
	r.evaluate(n.kids[0])
	return class
}

// invoke follows a call of one of the program's own functions.
func (r *runner) invoke(f *function, arguments []value, keywords map[string]value) value {
	for caller := r.frame; caller != nil; caller = caller.caller {
		if caller.function == f.node {
			return value{}
		}
	}
	if r.ran[f.node] && r.isOverBudget() {
		return value{}
	}
	r.ran[f.node] = true
	defer r.enter(f.scope)()
	r.frame = &frame{function: f.node, caller: r.frame}
	defer func() { r.frame = r.frame.caller }()
	r.bindParameters(f.kids[0].kids, arguments, keywords)
	last := r.evaluate(f.kids[1])
	switch {
	case r.frame.result != nil:
		return *r.frame.result
	case f.kids[1].kind != blockNode || r.language.isRubyOrPerl():
		return last
	}
	return value{}
}

// items evaluates the arguments of a call or the items of a collection.
func (r *runner) items(nodes []*node) (positional []value, keyed map[string]value) {
	for _, n := range nodes {
		switch {
		case n.kind == pairNode:
			if keyed == nil {
				keyed = map[string]value{}
			}
			keyed[r.evaluate(n.kids[0]).String()] = r.evaluate(n.kids[1])
		case n.kind == unaryNode && n.text == "..." && len(positional) < maxItems:
			positional = append(positional, r.evaluate(n.kids[0]).elements()...)
		default:
			positional = append(positional, r.evaluate(n))
		}
	}
	return positional, keyed
}

func (r *runner) collection(n *node) value {
	if n.kind == tableNode && r.language == JavaScript {
		table := newTable()
		defer r.enter(r.scope)()
		r.scope.variables["this"] = table
		for _, item := range n.kids {
			positional, keyed := r.items([]*node{item})
			maps.Copy(table.fields, keyed)
			if len(positional) > 0 { // a variable, a method, or a spread table
				table.fields[item.text] = positional[0]
			}
		}
		return table
	}
	positional, keyed := r.items(n.kids)
	if keyed == nil && (n.kind == listNode || positional != nil) {
		return newList(slices.Clip(positional)...)
	}
	table := newTable()
	maps.Copy(table.fields, keyed)
	return table
}
