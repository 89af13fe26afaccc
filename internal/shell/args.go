package shell

import (
	"strings"

	"grapnel/internal/text"
)

// Args is an argument list, split the way most programs split theirs.
type Args struct {
	Operands []string
	Dash     int // how many operands stand before "--"; -1 without one
	flags    []flag
}

type flag struct{ name, value string }

// ParseArgs splits args. The flags in valued take a value. A cluster such as
// -rf counts both as itself and as its letters.
func ParseArgs(args []string, valued text.Words) Args { return parseArgs(args, valued, false) }

// ParseLeading is ParseArgs for a program whose flags end at its first operand.
func ParseLeading(args []string, valued text.Words) Args { return parseArgs(args, valued, true) }

func parseArgs(args []string, valued text.Words, leading bool) Args {
	a := Args{Dash: -1}
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			a.Dash = len(a.Operands)
			a.Operands = append(a.Operands, args[i+1:]...)
			return a
		case len(arg) > 1 && arg[0] == '-':
			if a.addFlag(arg, valued) && i+1 < len(args) {
				i++
				a.flags[len(a.flags)-1].value = args[i]
			}
		case leading:
			a.Operands = args[i:]
			return a
		default:
			a.Operands = append(a.Operands, arg)
		}
	}
	return a
}

// addFlag records one argument, and reports whether the next is its value.
func (a *Args) addFlag(arg string, valued text.Words) bool {
	name, value, attached := strings.Cut(arg, "=")
	if len(arg) == len("-d=") && attached {
		value = "=" // as in cut -d=
	}
	a.flags = append(a.flags, flag{unabbreviated(name), value})
	if arg[1] == '-' || valued.Has(name) {
		return !attached && valued.Has(name)
	}
	for i := 1; i < len(name) && len(arg) > 2; i++ {
		letter := "-" + arg[i:i+1]
		if valued.Has(letter) {
			a.flags = append(a.flags, flag{letter, strings.TrimPrefix(arg[i+1:], "=")})
			return i+1 == len(arg)
		}
		a.flags = append(a.flags, flag{name: letter})
	}
	return false
}

// unabbreviated completes the dangerous long flags, since git and the GNU tools accept prefixes.
func unabbreviated(name string) string {
	const dangerous text.Words = "--hard --force --recursive --delete --mirror --discard-changes --in-place"
	for full := range dangerous.All() {
		if len(name) >= 4 && strings.HasPrefix(full, name) {
			return full
		}
	}
	return name
}

// Has reports whether any of the flags was given.
func (a Args) Has(names text.Words) bool { return len(a.Values(names)) > 0 }

// Values returns the value of each use of the flags.
func (a Args) Values(names text.Words) (values []string) {
	for _, f := range a.flags {
		if names.Has(f.name) {
			values = append(values, f.value)
		}
	}
	return values
}

// Value returns the last value given to any of the flags, or "".
func (a Args) Value(names text.Words) string {
	if values := a.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand returns the operand at i, or "".
func (a Args) Operand(i int) string {
	if i < len(a.Operands) {
		return a.Operands[i]
	}
	return ""
}

// From returns the operands from i on.
func (a Args) From(i int) []string { return a.Operands[min(i, len(a.Operands)):] }
