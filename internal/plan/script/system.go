package script

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// builtIn follows printing, imports, the environment and the starting of commands.
func (r *runner) builtIn(c *call) (value, bool) {
	isEval := c.isBare() && text.Words("exec eval").Has(c.name)
	switch {
	case c.prints():
		r.print(c)
	case text.Words("require import __import__ import_module").Has(c.name) && c.first().isLiteral():
		module := strings.TrimSuffix(strings.TrimPrefix(c.first().text, "node:"), "/promises")
		return named(strings.TrimSuffix(path.Base(module), ".js")), true
	case c.name == "promisify":
		return c.first(), true
	case c.name == "getenv", isEnvironment(c.receiver.trail) && text.Words("get fetch").Has(c.name):
		return withDefault(environment(c.first().text), c.argument(1, "default")), true
	case text.Words("exit die abort").Has(c.name) && (c.isBare() || text.Words("sys process").Has(c.owner())):
		r.frame.left = c.name
	case c.name == "chdir" && !slices.ContainsFunc(c.arguments, func(v value) bool { return v.function != nil }):
		r.unknownDir = r.wholeFile && !isResolved(c.first().path())
		if !r.unknownDir {
			r.emit("cd", c.first().path())
		}
	case r.startsCommand(c):
		r.start(c)
	case isEval && c.first().isLiteral() && !r.isOverBudget():
		r.steps += len(c.first().text)
		body, _ := parse(r.language, c.first().text)
		r.evaluate(body)
	default:
		return value{}, false
	}
	return value{}, true
}

func (c *call) prints() bool {
	switch c.name {
	case "print", "pprint", "puts", "say", "p", "pp", "printf":
		_, isDiverted := c.keywords["file"]
		return (c.isBare() || c.owner() == "pprint") && !isDiverted
	case "log", "error", "info", "warn", "dir":
		return c.owner() == "console"
	}
	return c.name == "write" && text.Words("stdout stderr STDOUT $stdout").Has(c.owner())
}

// print shows the files and the variables of the environment that a call prints.
func (r *runner) print(c *call) {
	var variables []string
	for _, argument := range flatten(c.arguments) {
		for _, read := range argument.reads {
			read.command = readFile
		}
		if isEnvironment(argument.trail) {
			r.emit("printenv")
		}
		for i, piece := range strings.Split(argument.text, fence) {
			if part := fence + piece + fence; i%2 == 1 && isVariable(part) {
				variables = append(variables, part)
			}
		}
	}
	if variables != nil {
		r.emit("echo", variables...)
	}
}

func (r *runner) startsCommand(c *call) bool {
	const (
		anywhere text.Words = `system popen Popen execSync execFile execFileSync spawn spawnSync check_call check_output
			getoutput getstatusoutput shell_exec passthru create_subprocess_shell create_subprocess_exec execa
			execaSync execaCommand execaCommandSync capture2 capture2e capture3 popen3 execv execvp`
		modules text.Words = "subprocess sp child_process cp Kernel shelljs os"
	)
	switch {
	case anywhere.Has(c.name), c.name == "$" && c.isTagged:
		return true
	case modules.Has(c.owner()):
		return text.Words("run call exec execute").Has(c.name)
	}
	return c.name == "exec" && c.isBare() && r.language != Python
}

// start follows a call that runs a command: a string for a shell, or a list of words.
func (r *runner) start(c *call) {
	arguments := slices.DeleteFunc(slices.Clone(c.arguments), value.isOptionsOrCallback)
	switch {
	case strings.HasPrefix(c.name, "execv"):
		arguments = arguments[min(1, len(arguments)):]
	case len(arguments) == 0:
		arguments = []value{c.option("args cmd")}
	case c.name == "popen" || text.Words("exec execSync").Has(c.name) && r.language == JavaScript:
		arguments = arguments[:1]
	}
	words := texts(flatten(arguments))
	if len(words) == 0 || strings.HasPrefix(words[0], unknown) {
		return
	}
	folder := c.option("cwd chdir")
	hasFolder := folder.kind == stringValue || folder.trail != ""
	whole := strings.Join(words, " ")
	inUnknownDir := r.unknownDir || hasFolder && !isResolved(folder.String())
	if r.wholeFile && r.changesFiles(whole) && (inUnknownDir || !isResolved(whole)) {
		return
	}
	command := "command"
	if len(words) == 1 || c.option("shell").isTrue() {
		command, words = "sh -c", []string{whole}
	}
	if hasFolder {
		r.emit("(cd "+shellWord(folder.String())+" && "+command, words...).arguments += ")"
	} else {
		r.emit(command, words...)
	}
}

// isVariable reports whether a part of a text is a variable of the environment that may hold anything.
func isVariable(part string) bool {
	return strings.HasPrefix(part, fence+"${") || part != unknown && !isResolved(part)
}
