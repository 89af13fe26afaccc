package script

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// A call is a call of a function that is not the program's own.
type call struct {
	name      string // the function's real name, whatever it was imported as
	receiver  value  // what it is a member of; for an imported function, its module
	arguments []value
	keywords  map[string]value
	isTagged  bool // its argument is a template in backticks
}

// splitTrail returns the last name in a trail, and the trail before it.
func splitTrail(trail string) (owner, name string) {
	dot := strings.LastIndex(trail, ".")
	return trail[:max(dot, 0)], trail[dot+1:]
}

// lastName returns the last name in a trail, without a call's parentheses.
func lastName(trail string) string {
	_, name := splitTrail(trail)
	return strings.TrimRight(name, "(…)")
}

// argument returns the argument at a position or with one of the keywords. A missing one is unknown.
func (c *call) argument(position int, keywords text.Words) value {
	if position < len(c.arguments) {
		return c.arguments[position]
	}
	return c.option(keywords)
}

func (c *call) first() value { return c.argument(0, "") }

// option returns a keyword argument, or the field of an argument that is a table.
func (c *call) option(names text.Words) value {
	for name := range names.All() {
		if v, ok := c.keywords[name]; ok {
			return v
		}
		for _, argument := range c.arguments {
			if v, ok := argument.fields[name]; ok {
				return v
			}
		}
	}
	return value{}
}

func (c *call) hasArguments() bool { return len(c.arguments)+len(c.keywords) > 0 }

// isBare reports whether the function is a member of nothing.
func (c *call) isBare() bool { return c.receiver.trail == "" && c.receiver.kind == unknownValue }

// owner returns the name of what the function is a member of.
func (c *call) owner() string { return lastName(c.receiver.trail) }

// comesFrom reports whether one of the words is in the receiver's trail, as a part of a name and in any case.
func (c *call) comesFrom(words text.Words) bool { return words.HasAny(text.Parts(c.receiver.trail)) }

func (r *runner) call(n *node) value {
	c, target := &call{isTagged: n.text == tagged}, n.kids[0]
	var callee value
	if target.kind == memberNode {
		c.receiver, c.name = r.evaluate(target.kids[0]), target.text
		callee = c.receiver.fields[c.name]
		if c.name == "new" && c.receiver.kind == tableValue {
			callee = c.receiver
		}
		if c.isBare() {
			c.receiver.trail = "result"
		}
	} else {
		callee = r.lookup(target.text) // evaluating a name would call it, in Ruby or Perl
		if target.kind != nameNode {
			callee = r.evaluate(target)
		}
		c.receiver.origin = callee.origin
		c.receiver.trail, c.name = splitTrail(callee.trail)
		if strings.HasSuffix(c.name, ")") { // what a call returned goes by the name of its variable
			c.name = cmp.Or(target.text, c.name)
		}
	}
	c.arguments, c.keywords = r.items(n.kids[1:])
	switch {
	case callee.kind == functionValue:
		return r.invoke(callee.function, c.arguments, c.keywords)
	case callee.kind == tableValue:
		for name := range text.Words("__init__ constructor initialize").All() {
			if f := callee.fields[name].function; f != nil {
				r.invoke(f, c.arguments, c.keywords)
			}
		}
		return callee
	case c.receiver.kind == listValue && text.Words("append push extend").Has(c.name):
		if len(c.receiver.items) < maxItems {
			r.bind(target.kids[0], newList(slices.Concat(c.receiver.items, flatten(c.arguments))...), false)
		}
		return value{}
	case c.name == "shift":
		return r.shift(c, target)
	}
	return r.library(c)
}

// shift takes the first item off a list. In Perl that is by default the arguments.
func (r *runner) shift(c *call, target *node) value {
	variable := newName("$_")
	switch {
	case target.kind == memberNode:
		variable = target.kids[0]
	case r.frame.caller == nil || c.first().trail == argumentsTrail:
		variable = newName("$ARGV")
	}
	if variable.kind != nameNode {
		return value{}
	}
	list := r.lookup(variable.text)
	r.bind(variable, sliceFrom(list, 1), false)
	return r.item(list, newNumber(0))
}

// library follows a call into a library, and the functions that it is given.
func (r *runner) library(c *call) value {
	if result, ok := r.options.follow(c); ok {
		return result
	}
	if result, ok := r.listMethod(c); ok {
		return result
	}
	result := c.result()
	followers := [...]func(*call) (value, bool){r.builtIn, r.database, r.service, r.file, pathFunction, stringFunction}
	for _, follow := range followers {
		if v, ok := follow(c); ok {
			result = v
			break
		}
	}
	if r.isHandler(c) {
		return result
	}
	given := []value{result}
	if r.language == JavaScript && c.name == "then" {
		given = []value{c.receiver}
	} else if r.language == JavaScript {
		given = []value{{origin: result.origin}, result} // an error comes before the data
	}
	for _, argument := range append(slices.Clip(c.arguments), c.keywords["target"]) {
		if argument.kind == functionValue {
			r.maybe(func() value { return r.invoke(argument.function, given, nil) })
		}
	}
	return result
}

// isHandler reports whether the functions that a call is given run only on a request, in a test or for another command.
func (r *runner) isHandler(c *call) bool {
	const registrars text.Words = `get post put patch delete all use route handle createServer serve tool registerTool
		it test describe before after beforeEach afterEach beforeAll afterAll task`
	if c.name == "action" {
		return strings.Contains(c.receiver.trail, "command(") && !r.options.has(c.receiver.subject)
	}
	return registrars.Has(c.name)
}

// result returns the value of a call that is not followed.
func (c *call) result() value {
	o := c.receiver.origin
	if o.trail != "" {
		o.trail = o.trail[max(0, len(o.trail)-longestTrail):] + "."
	}
	if c.hasArguments() {
		o.trail += c.name + "(…)"
	} else {
		o.trail += c.name + "()"
	}
	switch first := c.first(); {
	case text.Words("option description argument each find_each").Has(c.name):
	case first.kind == stringValue:
		o.subject, _, _ = strings.Cut(first.text, " ")
		if strings.Count(o.subject, fence)%2 == 1 {
			o.subject = unknown
		}
	case c.name == "query" || c.name == "getRepository":
		_, o.subject = splitTrail(first.trail)
	}
	o.database = cmp.Or(databaseFile(c), o.database, c.first().database, c.option("bind").database)
	return value{origin: o}
}

// listMethod follows the methods that run a function over a list.
func (r *runner) listMethod(c *call) (value, bool) {
	isList := c.receiver.kind == listValue || strings.Contains(c.receiver.text, anyName)
	switch f := c.first().function; {
	case !isList && c.receiver.reads == nil:
	case text.Words("forEach each each_line each_with_index map flatMap").Has(c.name) && f != nil:
		return r.loop(c.receiver, func(item value) value { return r.invoke(f, []value{item}, nil) }), true
	case text.Words("forEach each map").Has(c.name) && c.first().trail != "":
		owner, name := splitTrail(c.first().trail)
		return r.loop(c.receiver, func(item value) value {
			return r.library(&call{name: name, receiver: named(owner), arguments: []value{item}})
		}), true
	case text.Words("filter select").Has(c.name) && f != nil:
		if narrowed, ok := r.narrowed(c.receiver, f.kids[1]); ok {
			return narrowed, true
		}
		var kept []value
		r.loop(c.receiver, func(item value) value {
			if holds, certain := r.invoke(f, []value{item}, nil).truth(); !certain && !item.isLiteral() {
				kept = append(kept, value{})
			} else if holds || !certain {
				kept = append(kept, item)
			}
			return item
		})
		return newList(kept...), true
	}
	return value{}, false
}
