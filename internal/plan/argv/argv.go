// Package argv splits an argument list into flags and operands. It is the one
// flag parser: a [Grammar] says how a particular program differs from the usual.
package argv

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// Grammar is how a program reads its flags. The zero value takes each flag for
// a switch, reads -abc as -a -b -c, and accepts flags anywhere before "--".
type Grammar struct {
	Valued   text.Words // take a value, attached or in the next word
	Attached text.Words // take a value only if it is attached, as in -i.bak
	Paired   text.Words // take the next two words
	// Abbreviated lists long switches that may be cut short, as git and the GNU
	// tools allow. If it is set, the long flags in Valued may be too.
	Abbreviated text.Words

	Leading bool // flags end at the first operand
	Whole   bool // -abc is one flag

	// Flags on Windows are never clusters, and are reported in lower case.
	Slashed bool // they are written /x or /x:value
	Cmdlet  bool // they are written -Name or -Name:value, and those in Valued may be cut short
}

// Flag is one use of a flag.
type Flag struct{ Name, Value string }

// Parsed is an argument list, split.
type Parsed struct {
	Flags    []Flag   // in order
	Operands []string // in order, with those after "--"
	Dash     int      // how many operands stand before "--"; -1 without one

	afterSwitch []int // the indexes of the operands that follow a flag without a value
}

// Parse splits args. A cluster such as -rf counts both as itself and as its letters.
func (g Grammar) Parse(args []string) Parsed {
	p := Parsed{Dash: -1}
	afterSwitch := false
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			p.Dash, p.Operands = len(p.Operands), append(p.Operands, args[i+1:]...)
			return p
		case g.isFlag(arg):
			wanted := g.addFlag(&p, arg)
			if wanted > 0 && i+wanted < len(args) {
				p.Flags[len(p.Flags)-1].Value = args[i+wanted]
			}
			i += wanted
			afterSwitch = wanted == 0 && p.Flags[len(p.Flags)-1].Value == ""
		case g.Leading:
			p.Operands = args[i:]
			return p
		default:
			if afterSwitch {
				p.afterSwitch = append(p.afterSwitch, len(p.Operands))
			}
			p.Operands, afterSwitch = append(p.Operands, arg), false
		}
	}
	return p
}

func (g Grammar) isFlag(arg string) bool {
	if g.Slashed && strings.HasPrefix(arg, "/") {
		name, _, _ := strings.Cut(strings.TrimLeft(arg, "/"), ":")
		return name != "" && !strings.Contains(name, "/")
	}
	return len(arg) > 1 && arg[0] == '-'
}

// addFlag records one word, and returns how many of the following words belong to it.
func (g Grammar) addFlag(p *Parsed, arg string) int {
	name, value, attached := strings.Cut(arg, "=")
	takesValue := g.Valued.Has(name) || g.Attached.Has(name)
	isCluster := !g.Whole && arg[1] != '-' && (!takesValue || len(name) == len("-d"))
	switch {
	case g.Slashed: // Git Bash doubles the slash
		name, value, attached = strings.Cut("/"+strings.TrimLeft(arg, "/-"), ":")
		name = strings.ToLower(name)
	case g.Cmdlet:
		name, value, attached = strings.Cut(arg, ":")
		name = strings.ToLower(name)
		name = cmp.Or(Complete(name, g.Valued), name)
	case isCluster:
		return g.addCluster(p, arg)
	case g.Abbreviated != "" && !takesValue && len(name) >= len("--x"):
		name = cmp.Or(Complete(name, g.Abbreviated), Complete(name, g.Valued), name)
	}
	p.Flags = append(p.Flags, Flag{name, value})
	switch {
	case g.Paired.Has(name):
		return 2
	case !attached && g.Valued.Has(name):
		return 1
	}
	return 0
}

func (g Grammar) addCluster(p *Parsed, arg string) int {
	name, value, _ := strings.Cut(arg, "=")
	if len(name) > len("-a") {
		p.Flags = append(p.Flags, Flag{name, value})
	}
	for i := 1; i < len(name); i++ {
		letter, rest := "-"+arg[i:i+1], arg[i+1:]
		if !g.Valued.Has(letter) && !g.Attached.Has(letter) {
			p.Flags = append(p.Flags, Flag{letter, value})
			continue
		}
		if rest != "=" { // as in cut -d=
			rest = strings.TrimPrefix(rest, "=")
		}
		p.Flags = append(p.Flags, Flag{letter, rest})
		if rest == "" && g.Valued.Has(letter) {
			return 1
		}
		return 0
	}
	if len(name) == 1 {
		p.Flags = append(p.Flags, Flag{Name: arg})
	}
	return 0
}

// Complete returns the one of the names that short is, or else the first that it starts, or "".
func Complete(short string, names text.Words) string {
	if names.Has(short) {
		return short
	}
	for name := range names.All() {
		if strings.HasPrefix(name, short) {
			return name
		}
	}
	return ""
}

// Has reports whether any of the flags was given.
// Like Values and Value, it has hundreds of callers: inlined, the three add 85 KB to the hook.
//
//go:noinline
func (p Parsed) Has(names text.Words) bool {
	return slices.ContainsFunc(p.Flags, func(f Flag) bool { return names.Has(f.Name) })
}

// MayHave is Has for a caller that must never miss a flag: any abbreviation of one counts.
func (p Parsed) MayHave(names text.Words) bool {
	for name := range names.All() {
		for _, f := range p.Flags {
			abbreviates := strings.HasPrefix(f.Name, "--") && strings.HasPrefix(name, f.Name)
			if f.Name == name || abbreviates {
				return true
			}
		}
	}
	return false
}

// Values returns the value of each use of the flags.
//
//go:noinline
func (p Parsed) Values(names text.Words) (values []string) {
	for _, f := range p.Flags {
		if names.Has(f.Name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Value returns the last value given to any of the flags, or "".
//
//go:noinline
func (p Parsed) Value(names text.Words) string {
	for _, f := range slices.Backward(p.Flags) {
		if names.Has(f.Name) {
			return f.Value
		}
	}
	return ""
}

// Operand returns the operand at i, or "".
func (p Parsed) Operand(i int) string {
	if 0 <= i && i < len(p.Operands) {
		return p.Operands[i]
	}
	return ""
}

// First returns the first n operands, or all if there are fewer.
func (p Parsed) First(n int) []string { return p.Operands[:min(n, len(p.Operands))] }

// From returns the operands from i on.
func (p Parsed) From(i int) []string { return p.Operands[min(i, len(p.Operands)):] }

// AfterSwitch reports whether the operand at i follows a flag without a value.
// Where a grammar is not complete, it may be that flag's value.
func (p Parsed) AfterSwitch(i int) bool {
	_, found := slices.BinarySearch(p.afterSwitch, i)
	return found
}
