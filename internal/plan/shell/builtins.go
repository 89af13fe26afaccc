package shell

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
)

// stateChangers are the builtins that change variables or the folder.
const stateChangers text.Words = "cd pushd popd read mapfile readarray set shift unset printf"

// The grammars of builtins.
var (
	plain      = argv.Grammar{Leading: true}
	setFlags   = argv.Grammar{Leading: true, Valued: "-o"}
	readFlags  = argv.Grammar{Valued: "-d -n -N -p -t -u"}
	linesFlags = argv.Grammar{Valued: "-d -n -O -s -u -C -c"}
	printFlags = argv.Grammar{Leading: true, Valued: "-v"}
)

// builtin follows the commands that the shell carries out itself, and reports whether c is one.
func (w *walker) builtin(f frame, s scope, c *Command) (outcome, bool) {
	// Beyond what is followed here, these change how later commands are read or run.
	const unsettling text.Words = "eval source . trap alias shopt setopt mapfile readarray"
	w.line.Approximate = w.line.Approximate || unsettling.Has(c.Program)
	switch c.Program {
	case "cd", "pushd", "popd":
		return w.changeDir(f, s, c), true
	case "test", "[":
		return w.test(f, s, slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "]" })), true
	case "exit":
		w.exited = s
		return outcome{}, true
	case "return", "break", "continue":
		if f.left != nil {
			*f.left = union(*f.left, []scope{s})
		}
		return outcome{}, true
	case "builtin", "command":
		return w.bypassFunctions(f, s, c), true
	case "eval":
		c.Code = strings.Join(c.Args, " ")
		return w.source(f, []scope{s}, c.Code), true
	case "source", ".":
		return w.sourceFile(Process{c, w, f, s}), true
	case "read", "mapfile", "readarray":
		return either(w.read(s, c)...), true
	case "echo":
		w.print(f, echo(c.Args))
	case "printf":
		s = w.printf(f, s, c)
	case "pwd":
		w.print(f, c.Dir+"\n")
	case "trap":
		if a := plain.Parse(c.Args); len(a.Operands) > 1 && f.traps != nil {
			*f.traps = append(*f.traps, a.Operand(0))
		}
	case "alias":
		for _, arg := range c.Args {
			if name, value, ok := strings.Cut(arg, "="); ok {
				w.aliases[name] = value
			}
		}
	case "set":
		s = w.setOptions(s, c.Args)
	case "shopt", "setopt":
		const dotglob text.Words = "dotglob globdots glob_dots GLOB_DOTS"
		if a := plain.Parse(c.Args); dotglob.HasAny(a.Operands) {
			s.dotglob = a.Has("-s") || c.Program == "setopt"
		}
	case "shift":
		s = shift(s, c.Args)
	case "unset":
		for _, name := range plain.Parse(c.Args).Operands {
			w.assigned(name)
			s = s.bind(name, expand.Variable{})
		}
	case "true", "false", ":":
	default:
		return outcome{}, false
	}
	return either(s), true
}

func (w *walker) bypassFunctions(f frame, s scope, c *Command) outcome {
	a := plain.Parse(c.Args)
	if a.Has("-v -V") {
		w.print(f, a.Operand(0)+"\n")
		return either(s)
	}
	c.Wraps = true
	f.calling = append(slices.Clip(f.calling), a.Operand(0))
	return w.run(f, s, a.Operands, nil)
}

// ownPath is the variable that holds the path of the script, or of the sourced file, that is being run.
const ownPath = "BASH_SOURCE"

// sourceFile analyses a file that is run in the current shell.
func (w *walker) sourceFile(p Process) outcome {
	out := either(p.s)
	if len(p.Args) == 0 {
		return out
	}
	if p.Args[0] == "/dev/stdin" {
		p.Code = p.Stdin
		return out.plus(w.source(p.f, []scope{p.s}, p.Stdin))
	}
	file := p.Abs(p.Args[0])
	// Environments are only loaded, and must not be shown by way of their parse errors.
	isEnvironment := strings.Contains(path.Base(file), ".env") || path.Base(file) == "activate"
	p, fresh := p.Enter(file)
	if !fresh || isEnvironment || p.IsInstalled(file) {
		return out
	}
	p.RunFile(file, p.Args[1:], func(p Process, code string) {
		var returned []scope
		p.f.left = &returned
		callers := w.variable(p.f, p.s, ownPath)
		ended := w.source(p.f, []scope{p.s.set(ownPath, file)}, code).all()
		after := text.Map(union(ended, returned), func(s scope) scope { return s.bind(ownPath, callers) })
		if after != nil {
			out = either(after...)
		}
	})
	return out
}

func (w *walker) printf(f frame, s scope, c *Command) scope {
	a := printFlags.Parse(c.Args)
	printed, known := printf(a.Operands)
	if name := a.Value("-v"); name != "" {
		w.line.Approximate = true
		return s.set(name, cmp.Or(printed, Unknown(name)))
	}
	if !known {
		printed = c.Output() + "\n"
	}
	w.print(f, printed)
	return s
}

func (w *walker) setOptions(s scope, args []string) scope {
	a := setFlags.Parse(args)
	if a.Has("-e") || a.Value("-o") == "errexit" {
		s.errexit = true
	}
	if a.Has("-a -k") || a.Value("-o") == "allexport" { // assignments reach other programs
		w.line.Approximate = true
	}
	switch {
	case slices.Contains(args, "+e"):
		s.errexit = false
	case a.Dash >= 0:
		s.params = new(append([]string{"sh"}, a.Operands...))
	}
	return s
}

func shift(s scope, args []string) scope {
	n, _ := strconv.Atoi(cmp.Or(strings.Join(args, ""), "1")) // one that is not known shifts nothing
	if s.params != nil && 0 < n && n < len(*s.params) {
		s.params = new(slices.Delete(slices.Clone(*s.params), 1, 1+n))
	}
	return s
}

// read binds its variable to each line of the input in turn.
func (w *walker) read(s scope, c *Command) []scope {
	grammar := linesFlags
	if c.Name == "read" {
		grammar = readFlags
	}
	names := grammar.Parse(c.Args).Operands
	for _, name := range names {
		w.assigned(name)
		s = s.set(name, Unknown(name))
	}
	input := c.Stdin
	if input == "" && c.Inputs != nil {
		input = c.Output()
	}
	const mostLines = 100
	lines := strings.Split(strings.TrimSpace(input), "\n")
	if len(names) != 1 || input == "" || len(lines) > mostLines {
		return []scope{s}
	}
	if c.Name != "read" {
		return []scope{s.bind(names[0], listVar(lines))}
	}
	return union(text.Map(lines, func(line string) scope { return s.set(names[0], line) }))
}

func (w *walker) changeDir(f frame, s scope, c *Command) outcome {
	target := plain.Parse(c.Args).Operand(0)
	switch {
	case c.Name == "popd" || target == "-":
		target = w.variable(f, s, "OLDPWD").Str
	case len(c.Args) == 0:
		target = w.variable(f, s, "HOME").Str
	}
	moved := s.set("OLDPWD", s.dir)
	moved.dir = Resolve(s.dir, target)
	if _, isDir := w.stat(f, moved.dir); isDir || w.made[moved.dir] {
		return outcome{ok: []scope{moved}}
	}
	return outcome{ok: []scope{moved}, failed: []scope{s}}
}

// stat reports whether a path is known to be there now, and to be a folder.
func (w *walker) stat(f frame, file string) (exists, isDir bool) {
	if f.Remote || !Known(file) {
		return false, false
	}
	info, err := w.Files.Stat(file)
	return err == nil, err == nil && info.IsDir()
}

// test decides a check for a file that is there, as in [ -f x ] || cp y x.
// Any other test may go either way.
func (w *walker) test(f frame, s scope, args []string) outcome {
	if len(args) == 3 && args[0] == "!" {
		out := w.test(f, s, args[1:])
		return outcome{out.failed, out.ok}
	}
	if len(args) != 2 || args[1] == "" || w.removed {
		return either(s)
	}
	exists, isDir := w.stat(f, Resolve(s.dir, args[1]))
	holds := map[string]bool{"-e": exists, "-f": exists && !isDir, "-d": isDir}
	if holds[args[0]] {
		return outcome{ok: []scope{s}}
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
