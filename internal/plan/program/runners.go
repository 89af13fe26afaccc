package program

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/recipe"
	"grapnel/internal/plan/shell"
)

var taskRunners = []Program{
	{
		Names: "make gmake", Follow: runMake, Tasks: true, Assigns: true,
		Flags: argv.Grammar{
			Valued:   "-C --directory -f --file --makefile -I --include-dir -o --old-file -W --what-if -E",
			Attached: "-j -l -O",
		},
	},
	{
		Names: "just", Follow: runJust, Tasks: true,
		Flags: argv.Grammar{
			Leading: true, Paired: "--set",
			Valued: "-f --justfile -d --working-directory --shell --color -E --dotenv-path",
		},
	},
}

// firstFile returns the first of some files in a folder that can be read, and its text.
func (c *Call) firstFile(dir string, names text.Words) (file, content string) {
	for name := range names.All() {
		if content, ok := c.ReadFile(dir + "/" + name); ok {
			return dir + "/" + name, content
		}
	}
	return "", ""
}

func runMake(c *Call) {
	if c.Has("-n --dry-run --just-print --recon -q --question -t --touch -v --version -h --help") {
		return
	}
	p := c.Process
	for _, dir := range c.Values("-C --directory") {
		p = p.In(dir)
	}
	file, makefile := c.firstFile(p.Folder(), "GNUmakefile makefile Makefile")
	if named := c.Value("-f --file --makefile"); named != "" {
		file = shell.Resolve(p.Folder(), named)
		makefile, _ = c.ReadFile(file)
	}
	goals, variables := splitGoals(c.Operands)
	include := func(name string) (string, bool) { return c.ReadFile(shell.Resolve(p.Folder(), name)) }
	follow := func(goals ...string) {
		steps, err := recipe.Make(makefile, goals, variables, include)
		runSteps(p, file, strings.Join(goals, ""), slices.Sorted(maps.Values(variables)), steps, err)
	}
	if len(goals) == 0 {
		follow()
	}
	for _, goal := range goals { // one by one, since only some may be routine
		follow(goal)
	}
}

func splitGoals(operands []string) (goals []string, variables map[string]string) {
	variables = map[string]string{}
	for _, operand := range operands {
		if name, value, assigns := strings.Cut(operand, "="); assigns {
			variables[name] = value
		} else if strings.Trim(operand, "0123456789") != "" { // a number belongs to -j
			goals = append(goals, operand)
		}
	}
	return goals, variables
}

func runJust(c *Call) {
	if c.Has("-n --dry-run -l --list -s --show --summary --dump --evaluate --variables --fmt --init -V --version --help") {
		return
	}
	var file, justfile string
	if named := c.Value("-f --justfile"); named != "" {
		file = c.Abs(named)
		justfile, _ = c.ReadFile(file)
	}
	for dir := range fspath.Upward(c.Dir) {
		if file == "" {
			file, justfile = c.firstFile(dir, "justfile Justfile .justfile")
		}
	}
	if file == "" {
		return
	}
	words := append(overrides(c.Args), c.Operands...)
	steps, err := recipe.Just(justfile, words, shells)
	// The words that name no recipe are the caller's arguments.
	var goals, arguments []string
	for _, word := range words {
		if slices.ContainsFunc(steps, func(s recipe.Step) bool { return s.Target == word }) {
			goals = append(goals, word)
		} else {
			arguments = append(arguments, word[strings.IndexByte(word, '=')+1:])
		}
	}
	goal := strings.Join(goals, " ")
	if i := slices.IndexFunc(goals, func(goal string) bool { return !IsRoutine(goal) }); i >= 0 {
		goal = goals[i]
	}
	runSteps(c.In(cmp.Or(c.Value("-d --working-directory"), fspath.Dir(file))), file, goal, arguments, steps, err)
}

// overrides returns each --set name value of just as name=value.
func overrides(args []string) (all []string) {
	for i, arg := range args {
		if arg == "--set" && i+2 < len(args) {
			all = append(all, args[i+1]+"="+args[i+2])
		}
	}
	return all
}

// runSteps follows the recipes that lead to a goal, which is "" for the file's default.
func runSteps(p shell.Process, file, goal string, arguments []string, steps []recipe.Step, err error) {
	if goal == "" && len(steps) > 0 {
		goal = steps[len(steps)-1].Target
	}
	runTarget(p, file, goal, arguments, func(p shell.Process) {
		if err != nil {
			p.Fail(err)
		}
		for _, step := range steps {
			p.Shell(step.Script)
		}
	})
}
