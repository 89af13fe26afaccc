package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/fspath"
	"grapnel/internal/text"
)

// builtin follows the commands that change the shell's own state.
func (w *walker) builtin(f frame, s scope, c *Command) (outcome, bool) {
	args := c.Args
	switch c.Program {
	case "cd", "pushd", "popd":
		return w.changeDir(f, s, c), true
	case "test", "[":
		return w.test(f, s, slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "]" })), true
	case "exit":
		w.exited = s
		return outcome{}, true
	case "return", "break", "continue":
		if f.left != nil {
			*f.left = union(*f.left, []scope{s})
		}
		return outcome{}, true
	case "builtin", "command":
		if a := ParseLeading(args, ""); !a.Has("-v -V") {
			c.Wraps = true
			f.calling = append(slices.Clip(f.calling), a.Operand(0)) // functions do not apply
			return w.run(f, s, a.Operands, nil), true
		}
		return outcome{}, false
	case "eval":
		c.Code = strings.Join(args, " ")
		return w.source(f, []scope{s}, c.Code), true
	case "source", ".":
		if len(args) > 0 {
			return w.scriptFile(f, s, c, args[0]), true
		}
	case "trap":
		if a := ParseLeading(args, ""); len(a.Operands) > 1 {
			*f.traps = append(*f.traps, a.Operand(0))
		}
	case "alias":
		for _, arg := range args {
			if name, value, ok := strings.Cut(arg, "="); ok {
				put(&w.aliases, name, value)
			}
		}
	case "set":
		s = setOptions(s, args)
	case "shopt", "setopt":
		if a := ParseArgs(args, ""); text.Words("dotglob globdots glob_dots GLOB_DOTS").HasAny(a.Operands) {
			s.dotglob = a.Has("-s") || c.Program == "setopt"
		}
	case "shift":
		if n, err := strconv.Atoi(cmp.Or(strings.Join(args, ""), "1")); err == nil && s.params != nil && 0 < n && n < len(*s.params) {
			s.params = new(slices.Delete(slices.Clone(*s.params), 1, 1+n))
		}
	case "unset":
		for _, name := range ParseArgs(args, "").Operands {
			s = s.bind(name, expand.Variable{})
		}
	case "read", "mapfile", "readarray":
		return either(read(s, c)...), true
	case "true", "false", ":":
	default:
		return outcome{}, false
	}
	return either(s), true
}

func setOptions(s scope, args []string) scope {
	a := ParseLeading(args, "-o")
	if a.Has("-e") || a.Value("-o") == "errexit" {
		s.errexit = true
	}
	switch {
	case slices.Contains(args, "+e"):
		s.errexit = false
	case a.Dash >= 0:
		s.params = new(append([]string{"sh"}, a.Operands...))
	}
	return s
}

// read binds its variable to each line of the input in turn.
func read(s scope, c *Command) []scope {
	valued := text.Words("-d -n -O -s -u -C -c")
	if c.Name == "read" {
		valued = "-d -n -N -p -t -u"
	}
	names := ParseArgs(c.Args, valued).Operands
	for _, name := range names {
		s = s.set(name, Unknown(name))
	}
	input := c.Stdin
	if input == "" && c.Inputs() != nil {
		input = c.output()
	}
	lines := strings.Split(strings.TrimSpace(input), "\n")
	if len(names) != 1 || input == "" || len(lines) > 100 {
		return []scope{s}
	}
	if c.Name != "read" {
		return []scope{s.bind(names[0], expand.Variable{Set: true, Kind: expand.Indexed, List: lines})}
	}
	var scopes []scope
	for _, line := range lines {
		scopes = append(scopes, s.set(names[0], line))
	}
	return union(scopes)
}

func (w *walker) changeDir(f frame, s scope, c *Command) outcome {
	x := &expansion{w: w, f: f, s: s}
	target := ParseArgs(c.Args, "").Operand(0)
	switch {
	case c.Name == "popd" || target == "-":
		target = x.Get("OLDPWD").Str
	case len(c.Args) == 0:
		target = x.Get("HOME").Str
	}
	moved := s.set("OLDPWD", s.dir)
	moved.dir = resolve(s.dir, target)
	if w.made[moved.dir] || !f.remote && Known(moved.dir) && fspath.IsDir(moved.dir) {
		return outcome{ok: []scope{moved}}
	}
	return outcome{ok: []scope{moved}, failed: []scope{s}}
}

// test decides a check for a file that is there, as in [ -f x ] || cp y x.
// Any other test may go either way.
func (w *walker) test(f frame, s scope, args []string) outcome {
	if len(args) == 3 && args[0] == "!" {
		out := w.test(f, s, args[1:])
		return outcome{out.failed, out.ok}
	}
	if len(args) == 2 && text.Words("-e -f -d").Has(args[0]) && !f.remote && !w.removed {
		file := fspath.Real(resolve(s.dir, args[1]))
		if args[1] != "" && fspath.Exists(file) && (args[0] == "-e" || fspath.IsDir(file) == (args[0] == "-d")) {
			return outcome{ok: []scope{s}}
		}
	}
	return either(s)
}

func (w *walker) testClause(f frame, s scope, clause *syntax.TestClause) outcome {
	var args []string
	expr := clause.X
	for unary, ok := expr.(*syntax.UnaryTest); ok; unary, ok = expr.(*syntax.UnaryTest) {
		args, expr = append(args, unary.Op.String()), unary.X
	}
	if word, ok := expr.(*syntax.Word); ok {
		return w.test(f, s, append(args, w.single(f, s, word, literal)))
	}
	w.substitutions(f, s, clause)
	return either(s)
}
