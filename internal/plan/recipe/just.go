package recipe

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// Just returns what just would run, with dependencies in their order. The args are those after its flags:
// overrides such as name=value, and then recipes, each with its arguments. Without a recipe it runs the default one.
// A recipe of an imported file or a module is not followed. Shells names the interpreters that read shell text.
func Just(justfile string, args []string, shells text.Words) ([]Step, error) {
	j := readJustfile(text.Normalize([]byte(justfile)))
	j.shells = shells
	for ; len(args) > 0 && strings.Contains(args[0], "="); args = args[1:] {
		name, value, _ := strings.Cut(args[0], "=")
		j.values[name] = value
	}
	if len(args) == 0 {
		args = []string{j.first}
	}
	for len(args) > 0 && j.find(args[0]) != nil {
		r := j.find(args[0])
		n := min(len(r.parameters), len(args)-1)
		if r.variadic {
			n = len(args) - 1
		}
		j.run(r, args[1:1+n])
		args = args[1+n:]
	}
	return j.steps, j.err
}

// find returns the recipe with a name or alias, or nil.
func (j *justfile) find(name string) *justRecipe { return j.recipes[cmp.Or(j.aliases[name], name)] }

// run adds the steps of a recipe, once for the same arguments.
func (j *justfile) run(r *justRecipe, arguments []string) {
	defer j.nest()()
	call := r.name + "\x00" + strings.Join(arguments, "\x00")
	if j.ran[call] || !j.spend(len(call)) {
		return
	}
	j.ran[call] = true
	scope := map[string]string{}
	for i, p := range r.parameters {
		switch {
		case i >= len(arguments):
			scope[p.name] = j.evaluate(p.fallback, scope)
		case i == len(r.parameters)-1:
			scope[p.name] = strings.Join(arguments[i:], " ")
		default:
			scope[p.name] = arguments[i]
		}
	}
	j.runAll(r.before, scope)
	for _, script := range j.scripts(r, scope) {
		j.steps = append(j.steps, Step{r.name, j.preamble(r, script, scope, arguments) + script})
	}
	j.runAll(r.after, scope)
}

func (j *justfile) runAll(dependencies []dependency, scope map[string]string) {
	for _, d := range dependencies {
		var arguments []string
		for e := j.evaluator(d.arguments, scope); len(e.tokens) > 0; {
			arguments = append(arguments, e.expression())
		}
		if r := j.find(d.name); r != nil {
			j.run(r, arguments)
		}
	}
}

// scripts returns a recipe's body as the shell text of each process that it starts.
func (j *justfile) scripts(r *justRecipe, scope map[string]string) (scripts []string) {
	body := j.interpolate(strings.Join(r.body, "\n"), scope)
	interpreter, isScript := r.attributes["script"]
	if shebang, ok := strings.CutPrefix(body, "#!"); ok {
		interpreter, _, _ = strings.Cut(shebang, "\n")
		isScript = true
	}
	if isScript {
		return []string{j.runWith(interpreter, body)}
	}
	for _, line := range logicalLines(body) {
		line = strings.TrimLeft(line, "@- \t")
		if line == "" || line[0] == '#' {
			continue
		}
		if shell := j.settings["shell"]; !j.isShell(shell) {
			line = shell + " " + text.Quote(line)
		}
		scripts = append(scripts, line)
	}
	return scripts
}

// runWith returns shell text that gives a script to its interpreter.
func (j *justfile) runWith(interpreter, script string) string {
	if j.isShell(interpreter) {
		return script
	}
	words := slices.DeleteFunc(strings.Fields(interpreter), text.Words("/usr/bin/env -S --script").Has)
	return "printf '%s\\n' " + text.Quote(script) + " | " + strings.Join(words, " ") + " -"
}

func (j *justfile) isShell(command string) bool {
	isShell := func(word string) bool { return j.shells.Has(path.Base(word)) }
	return strings.TrimSpace(command) == "" || slices.ContainsFunc(strings.Fields(command), isShell)
}

// preamble returns shell text that gives a script its folder, its arguments and the exported variables that it names.
func (j *justfile) preamble(r *justRecipe, script string, scope map[string]string, arguments []string) (code string) {
	if !j.spend(len(script) + len(j.assignments)) {
		return ""
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(scope)), maps.Keys(j.assignments))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		isExported := j.settings["export"] == "true" || j.exported[name]
		isNamed := strings.Contains(script, "$"+name) || strings.Contains(script, "${"+name)
		if isExported && isNamed && inherited(name, "") != "" {
			code += "export " + name + "=" + doubleQuoted(j.variable(name, scope)) + "\n"
		}
	}
	if _, ok := r.attributes["positional-arguments"]; ok || j.settings["positional-arguments"] == "true" {
		code += "set --"
		for _, argument := range arguments {
			code += " " + doubleQuoted(argument)
		}
		code += "\n"
	}
	if folder := cmp.Or(r.attributes["working-directory"], j.settings["working-directory"]); folder != "" {
		code += "cd " + text.Quote(folder) + " || exit\n"
	}
	return code
}

// interpolate replaces each {{expression}} in a body.
func (j *justfile) interpolate(body string, scope map[string]string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(body, "{{")
		out.WriteString(before)
		if !found || !j.spend(len(before)) {
			return out.String()
		}
		body, found = strings.CutPrefix(rest, "{{")
		if found {
			out.WriteString("{{")
			continue
		}
		var expression string
		expression, body, _ = strings.Cut(rest, "}}")
		tokens, _ := scanLine(strings.ReplaceAll(expression, "\n", " "))
		out.WriteString(j.evaluate(tokens, scope))
	}
}
