package hooklint

import (
	"path"
	"regexp"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
)

const (
	placeholders text.Words = "CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA"
	scriptTypes  text.Words = ".sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .pl .php .ps1"
)

// gitRoot matches the other common way to name the project.
const gitRoot = `\$\(git rev-parse --show-toplevel[^()]*\)`

// Stand-ins for the analysis of a handler's command.
const (
	// currentFolder is wherever Claude has gone, so a path within it is a relative one.
	currentFolder = "/\u2423current"
	// space keeps a placeholder's value one word, so that an unquoted one is one finding and not two.
	space = "\u2423"
)

// command lints a command handler, and the scripts that it starts.
func (l *linter) command(at spot) {
	h := l.handler
	line := h.Command
	switch {
	case h.Args != nil:
		line = asShellLine(h.Command, h.Args)
		l.variables(source{spot: at, code: h.Command + " " + strings.Join(h.Args, " ")})
	case h.Shell == "powershell":
		l.source(source{spot: at, code: line})
	default:
		l.source(source{spot: at, code: line, shell: "sh"}) // even with "shell": "bash"
	}
	tested := strings.Contains(line, "[[ -") // whether the command first looks if a file is there
	wrapper := ""
	for _, c := range l.commands(line) {
		tested = tested || c.Name == "test" || c.Name == "["
		if program.IsInterpreter(c.Name) && !tested {
			l.interpreter(at, c)
		}
		if start, ok := startedBy(c, wrapper); ok {
			start.optional = tested
			l.script(at, start)
		} else if c.Code != "" {
			l.source(source{spot: at, code: c.Code, shell: shellNamed(c.Name)})
		}
		wrapper = ""
		if c.Wraps {
			wrapper = c.Name
		}
	}
}

// interpreter reports one that is named by a full path, and is not there.
func (l *linter) interpreter(at spot, c *shell.Command) {
	file := strings.ReplaceAll(c.Program, space, " ")
	checkable := fspath.IsAbs(file) && shell.Known(file) && !l.windows // Git Bash has a root of its own
	if checkable && !fspath.Exists(file) {
		l.report(missingScript, at, l.ws.Show(file))
	}
}

// asShellLine returns a line that does what a handler with "args" does.
func asShellLine(command string, args []string) string {
	words := append([]string{command}, args...)
	for i, word := range words {
		words[i] = text.Quote(word)
		for name := range placeholders.All() {
			words[i] = strings.ReplaceAll(words[i], "${"+name+"}", `'"$`+name+`"'`)
		}
	}
	return strings.Join(words, " ")
}

// commands returns the commands that stand in the line itself.
func (l *linter) commands(line string) (own []*shell.Command) {
	line = regexp.MustCompile(gitRoot).ReplaceAllLiteralString(line, "${CLAUDE_PROJECT_DIR}")
	values := map[string]string{"CLAUDE_PROJECT_DIR": l.ws.Project, "CLAUDE_PLUGIN_ROOT": l.pluginRoot}
	analysed := plan.Line(line, shell.Options{
		Dir: currentFolder, Home: l.ws.Home, PowerShell: l.handler.Shell == "powershell",
		Lookup: func(name string) (string, bool) {
			return strings.ReplaceAll(values[name], " ", space), values[name] != ""
		},
	})
	for _, c := range analysed.Commands {
		if c.Script == "" && !c.Inline && !c.Remote {
			own = append(own, c)
		}
	}
	return own
}

// startedBy returns the script that a command starts, if any. The wrapper is the program that starts the command.
func startedBy(c *shell.Command, wrapper string) (start, bool) {
	name, s := c.Program, start{direct: wrapper == "" || program.StartsAsIs(wrapper)}
	if program.IsInterpreter(c.Name) {
		name, s = scriptOperand(c.Args), start{shell: shellNamed(c.Name)}
	}
	isScript := scriptTypes.Has(path.Ext(name))
	if s.direct {
		isScript = strings.Contains(name, "/") // a bare name is looked for on PATH
	}
	if !isScript || c.Code != "" && program.IsInterpreter(c.Name) {
		return s, false
	}
	s.file = c.Abs(name)
	s.relative = fspath.Within(currentFolder, s.file) && !fspath.IsAbs(name)
	return s, shell.Known(s.file)
}

// scriptOperand returns an interpreter's first argument that is named like a script, or "".
func scriptOperand(args []string) string {
	for _, arg := range args {
		switch {
		case arg == "-m", arg == "x": // a module or a package gets the rest
			return ""
		case scriptTypes.Has(path.Ext(arg)) && !strings.HasPrefix(arg, "-"):
			return arg
		}
	}
	return ""
}

func shellNamed(name string) string {
	if program.IsShell(name) {
		return name
	}
	return ""
}
