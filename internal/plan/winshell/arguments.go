package winshell

import (
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
)

// An argument is what stands between spaces in a PowerShell command.
type argument struct {
	values    []word // several for a list
	parameter string // the name, in lower case, if it is written as -Name
	block     string // the translation, if it is a script block
}

func newArgument(w word) argument {
	a := argument{values: []word{w}}
	if len(w.text) > 1 && w.text[0] == '-' && text.IsLetter(w.text[1]) {
		a.parameter = strings.ToLower(w.text[1:])
	}
	return a
}

func flatten(arguments []argument) (words []word) {
	for _, a := range arguments {
		words = append(words, a.values...)
	}
	return words
}

// arguments reads a command's name and arguments.
func (p *powerShell) arguments() (all []argument) {
	for p.space(); !p.atEnd(); p.space() {
		switch {
		case p.At("{"):
			p.bind(currentItem, nil, maybe)
			code := p.block(maybe)
			all = append(all, argument{values: []word{output(code)}, block: code})
		case p.Skip("--%"):
		case p.At("-"):
			all = append(all, newArgument(p.bareWord()))
		default:
			list := p.argument()
			for p.space(); p.Skip(","); p.space() {
				p.blank()
				list = append(list, p.argument()...)
			}
			all = append(all, argument{values: list})
		}
	}
	return all
}

// argument reads one argument, which may stand for several values.
func (p *powerShell) argument() []word {
	isExpression := p.At(`($'"`) || p.At("@") && p.ThenAt(`({'"`)
	switch {
	case p.skipFold("@args"):
		return flatten(p.given)
	case !isExpression:
		return []word{p.bareWord()}
	case !p.At("$"): // it ends with its closing quote or bracket, whatever follows
		list := p.operand().values()
		if len(list) == 1 && strings.HasPrefix(list[0].text, "~/") && !list[0].dynamic {
			list[0] = concat(environment("HOME"), literal(list[0].text[1:]))
		}
		return list
	}
	list := p.operand().values()
	if more := p.bareWord(); more.posix != "" {
		return []word{concat(append(list, more)...)}
	}
	return list
}

func (p *powerShell) bareWord() word {
	var pieces []word
	if p.Skip("~") {
		pieces = append(pieces, environment("HOME"))
	}
	for p.Rest != "" && !p.At(" \t\n,;|&(){}>") {
		if p.At(`'"`) {
			pieces = append(pieces, p.quoted())
		} else {
			pieces = append(pieces, p.piece())
		}
	}
	return concat(pieces...)
}

// bound holds the arguments of a call by the full name of their parameter.
type bound map[string][]word

func (b bound) has(name string) bool {
	_, ok := b[name]
	return ok
}

// isOn says whether a switch is set. One that is written as -Name:$value may be either.
func (b bound) isOn(name string) truth {
	if concat(b[name]...).dynamic {
		return maybe
	}
	return truthOf(b.has(name))
}

// bindArguments gives each argument to a parameter: one of the valued ones or switches if it is named, and else the
// next positional one that is free. The last of those takes all that are left.
func bindArguments(arguments []argument, positional, valued, switches text.Words) bound {
	b := bound{}
	var unnamed []argument
	for i := 0; i < len(arguments); i++ {
		short, attached, hasAttached := strings.Cut(arguments[i].parameter, ":")
		switch name := argv.Complete(short, switches+" "+valued); {
		case short == "":
			unnamed = append(unnamed, arguments[i])
		case switches.Has(name) && attached != "false" && attached != "0":
			b[name] = arguments[i].values
		case !valued.Has(name):
		case hasAttached:
			w := arguments[i].values[0]
			w.text, w.posix = w.text[len(short)+2:], w.posix[strings.Index(w.posix, ":")+1:]
			b[name] = []word{w}
		case i+1 < len(arguments):
			i++
			b[name] = arguments[i].values
		}
	}
	last := ""
	for name := range positional.All() {
		last = name
		if !b.has(name) && len(unnamed) > 0 {
			b[name], unnamed = unnamed[0].values, unnamed[1:]
		}
	}
	if len(unnamed) > 0 {
		b[last] = append(b[last], flatten(unnamed)...)
	}
	return b
}
