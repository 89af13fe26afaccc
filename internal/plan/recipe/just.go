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
	j := &justRunner{
		shells: shells, recipes: map[string]*justRecipe{}, aliases: map[string]string{}, settings: map[string]string{},
		assignments: map[string][]string{}, exported: map[string]bool{}, values: map[string]string{},
		ran: map[string]bool{},
	}
	err := limited(func() {
		j.read(text.Normalize([]byte(justfile)))
		j.runCommandLine(args)
	})
	return j.steps, err
}

func (j *justRunner) runCommandLine(args []string) {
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
}

// find returns the recipe with a name or alias, or nil.
func (j *justRunner) find(name string) *justRecipe { return j.recipes[cmp.Or(j.aliases[name], name)] }

// run adds the steps of a recipe, once for the same arguments.
func (j *justRunner) run(r *justRecipe, arguments []string) {
	defer j.nest()()
	call := r.name + "\x00" + strings.Join(arguments, "\x00")
	if j.ran[call] {
		return
	}
	j.spend(len(call))
	j.ran[call] = true
	scope := map[string]string{}
	for i, p := range r.parameters {
		switch {
		case i >= len(arguments):
			scope[p.name] = j.evaluate(p.tokens, scope)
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

func (j *justRunner) runAll(dependencies []headerItem, scope map[string]string) {
	for _, d := range dependencies {
		var arguments []string
		for e := (&evaluator{j, d.tokens, scope}); len(e.tokens) > 0; {
			arguments = append(arguments, e.expression())
		}
		if r := j.find(d.name); r != nil {
			j.run(r, arguments)
		}
	}
}

// scripts returns a recipe's body as the shell text of each process that it starts.
func (j *justRunner) scripts(r *justRecipe, scope map[string]string) (scripts []string) {
	body := j.interpolate(strings.Join(r.body, "\n"), scope)
	interpreter, isScript := r.attributes["script"]
	if shebang, ok := strings.CutPrefix(body, "#!"); ok {
		interpreter, _, _ = strings.Cut(shebang, "\n")
		isScript = true
	}
	switch {
	case isScript && j.isShell(interpreter):
		return []string{body}
	case isScript:
		words := slices.DeleteFunc(strings.Fields(interpreter), text.Words("/usr/bin/env -S --script").Has)
		return []string{"printf '%s\\n' " + text.Quote(body) + " | " + strings.Join(words, " ") + " -"}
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

// isShell reports whether an interpreter's command line starts a shell, as the empty one does.
func (j *justRunner) isShell(command string) bool {
	isShell := func(word string) bool { return j.shells.Has(path.Base(word)) }
	return strings.TrimSpace(command) == "" || slices.ContainsFunc(strings.Fields(command), isShell)
}

// preamble returns shell text that gives a script its folder, its arguments and the exported variables that it names.
func (j *justRunner) preamble(r *justRecipe, script string, scope map[string]string, arguments []string) (code string) {
	j.spend(len(script) + len(j.assignments))
	names := slices.AppendSeq(slices.Collect(maps.Keys(scope)), maps.Keys(j.assignments))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		isExported := j.settings["export"] == "true" || j.exported[name]
		if isExported && usesVariable(script, name) {
			code += "export " + name + "=" + quoted(j.variable(name, scope)) + "\n"
		}
	}
	if r.has("positional-arguments") || j.settings["positional-arguments"] == "true" {
		code += "set --"
		for _, argument := range arguments {
			code += " " + quoted(argument)
		}
		code += "\n"
	}
	if folder := cmp.Or(r.attributes["working-directory"], j.settings["working-directory"]); folder != "" {
		code += "cd " + text.Quote(folder) + " || exit\n"
	}
	return code
}

// interpolate replaces each {{expression}} in a body.
func (j *justRunner) interpolate(body string, scope map[string]string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(body, "{{")
		out.WriteString(before)
		j.spend(len(before))
		if !found {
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
