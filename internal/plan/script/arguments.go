package script

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
)

// argumentsTrail marks a list that is, or is the end of, the program's arguments.
const argumentsTrail = "argv"

// predefined returns the value of a name that the program does not set.
func (r *runner) predefined(name string) value {
	arguments := func(before ...value) value {
		list := newList(slices.Concat(before, r.options.all)...)
		list.trail = argumentsTrail
		return list
	}
	switch name {
	case "True", "true", "False", "false":
		return newBool(strings.EqualFold(name, "true"))
	case "None", "null", "nil", "undefined", "undef":
		return null()
	case "__name__":
		return newText("__main__")
	case "__file__", "__filename", "__FILE__", "$PROGRAM_NAME", "import.meta.url", "import.meta.filename":
		return newText(scriptFile)
	case "__dirname", "__dir__", "import.meta.dirname", "import.meta.dir", "$FindBin.Bin", "$Bin":
		return newText(scriptFolder)
	case "sys.argv":
		return arguments(newText("script"))
	case "process.argv", "Bun.argv":
		if r.wholeFile {
			return arguments(newText("node"), newText("script"))
		}
		return arguments(newText("node"))
	case "ARGV", "$ARGV", "Deno.args":
		return arguments()
	}
	return named(name)
}

func isEnvironment(trail string) bool {
	return text.Words("os.environ process.env ENV $ENV Deno.env Bun.env").Has(trail)
}

func environment(variable string) value {
	if !syntax.ValidName(variable) {
		return value{}
	}
	if variable == "USERPROFILE" {
		variable = "HOME"
	}
	return newText(fence + `"$` + variable + `"` + fence)
}

// withDefault returns a value, or for a variable of the environment its default where it is not set.
func withDefault(v, fallback value) value {
	name, isVariable := strings.CutPrefix(v.text, fence+`"$`)
	name, isAlone := strings.CutSuffix(name, `"`+fence)
	if !isVariable || !isAlone || !syntax.ValidName(name) {
		return v
	}
	if v.text == home || v.text == unknown || fallback.kind != stringValue {
		return v
	}
	return newText(fence + `${` + name + ":-" + shellWord(fallback.text) + `}` + fence)
}

// options are a program's arguments, and what Python's argparse has made of them so far.
type options struct {
	all      []value
	parsed   value
	operands []declared
	taken    []int // the arguments that are the values of options
}

// A declared operand is bound only when all options are known.
type declared struct {
	name     string
	several  bool
	fallback value
}

func newOptions(args []string) options {
	return options{all: text.Map(args, newLiteral), parsed: newTable()}
}

func (o *options) has(argument string) bool { return slices.Contains(texts(o.all), argument) }

// selects reports whether a decorator makes a function a command that the arguments name.
func (o *options) selects(decorator value, name string) bool {
	isCommand := strings.Contains(decorator.trail, ".command")
	return isCommand && (o.has(strings.ReplaceAll(name, "_", "-")) || o.has(decorator.subject))
}

// follow handles a call of argparse. It reports false for any other.
func (o *options) follow(c *call) (value, bool) {
	isOtherCommand := strings.Contains(c.receiver.trail, "add_parser") && !o.has(c.receiver.subject)
	switch {
	case c.name == "parse_args":
		return o.parse(), true
	case c.name == "add_subparsers":
		o.operands = append(o.operands, declared{name: c.keywords["dest"].text, fallback: null()})
		return named("subparsers"), true
	case c.name != "add_argument" && c.name != "set_defaults":
		return value{}, false
	case isOtherCommand:
	case c.name == "set_defaults":
		maps.Copy(o.parsed.fields, c.keywords)
	case len(c.arguments) > 0:
		o.add(texts(c.arguments), c.keywords)
	}
	return value{}, true
}

func (o *options) add(spellings []string, settings map[string]value) {
	longest := slices.MaxFunc(spellings, func(a, b string) int { return len(a) - len(b) })
	name := cmp.Or(settings["dest"].text, strings.ReplaceAll(strings.TrimLeft(longest, "-"), "-", "_"))
	result, hasDefault := settings["default"]
	if !hasDefault {
		result = null()
	}
	if !strings.HasPrefix(longest, "-") {
		o.operands = append(o.operands, declared{name, text.Words("+ *").Has(settings["nargs"].text), result})
		return
	}
	action, hasAction := settings["action"]
	if action.text == "store_false" {
		result = newBool(true)
	}
	for i, argument := range o.all {
		spelling, attached, hasValue := strings.Cut(argument.text, "=")
		switch {
		case !slices.Contains(spellings, spelling):
		case hasValue:
			result = newText(attached)
		case hasAction && action.text != "append":
			result = newBool(action.text != "store_false")
		case i+1 < len(o.all):
			result, o.taken = o.all[i+1], append(o.taken, i+1)
		}
	}
	o.parsed.fields[name] = result
}

func (o *options) parse() value {
	var rest []value
	for i, argument := range o.all {
		if !strings.HasPrefix(argument.text, "-") && !slices.Contains(o.taken, i) {
			rest = append(rest, argument)
		}
	}
	for _, operand := range o.operands {
		switch {
		case len(rest) == 0:
			o.parsed.fields[operand.name] = operand.fallback
		case operand.several:
			o.parsed.fields[operand.name], rest = newList(rest...), nil
		default:
			o.parsed.fields[operand.name], rest = rest[0], rest[1:]
		}
	}
	return o.parsed
}
