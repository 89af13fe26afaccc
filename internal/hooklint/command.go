package hooklint

import (
	"os"
	"path"
	"runtime"
	"strings"
	"unicode/utf8"

	"grapnel/internal/client"
	"grapnel/internal/fspath"
	"grapnel/internal/plan"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

const (
	placeholders text.Words = "CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA"
	shells       text.Words = "sh bash zsh dash"
	interpreters            = shells + " python python3 node bun ruby perl php pwsh"
	scriptTypes  text.Words = ".sh .bash .zsh .py .js .mjs .cjs .ts .rb .pl .php .ps1"
)

// command lints a command handler, and the scripts that it starts.
func (l *linter) command(at spot, h client.ClaudeHandler) {
	values := map[string]string{"CLAUDE_PROJECT_DIR": l.ws.Project, "CLAUDE_PLUGIN_ROOT": l.pluginRoot}
	line := h.Command
	if h.Args == nil {
		l.source(source{spot: at, code: line, isShell: h.Shell != "powershell"})
	} else {
		words := append([]string{h.Command}, h.Args...)
		l.variables(source{spot: at, code: strings.Join(words, " ")})
		for i, word := range words {
			words[i] = text.Quote(word)
			for name := range placeholders.All() {
				words[i] = strings.ReplaceAll(words[i], "${"+name+"}", `'"$`+name+`"'`)
			}
		}
		line = strings.Join(words, " ")
	}
	// The values are whole words here, so that an unquoted one is one finding and not two.
	const space = "\u2423"
	analysed := plan.Line(line, shell.Options{
		Dir: l.ws.Project, Home: l.ws.Home, PowerShell: h.Shell == "powershell",
		Lookup: func(name string) (string, bool) {
			value, ok := values[name]
			return strings.ReplaceAll(value, " ", space), ok
		},
	})
	tested := false // whether the command first looks if the script is there
	for _, c := range analysed.Commands {
		tested = tested || c.Name == "test" || c.Name == "["
		if c.Script != "" || c.Inline || c.Remote {
			continue
		}
		name, started := c.Program, strings.Contains(c.Program, "/") || scriptTypes.Has(path.Ext(c.Name))
		if operand := firstOperand(c.Args); interpreters.Has(c.Name) && c.Code == "" && scriptTypes.Has(path.Ext(operand)) {
			name, started = operand, false
		} else if c.Code != "" {
			l.source(source{spot: at, code: c.Code, isShell: shells.Has(c.Name)})
			continue
		} else if !started || !strings.Contains(name, "/") && c.Name == strings.ToLower(h.Command) {
			continue
		}
		if file := strings.ReplaceAll(c.Abs(name), space, " "); shell.Known(file) && (!tested || fspath.Exists(file)) {
			l.script(at, file, started)
		}
	}
}

func (l *linter) script(at spot, file string, started bool) {
	info, err := os.Stat(file)
	if err != nil {
		l.report(missingScript, at, l.ws.Show(file))
		return
	}
	if started && info.Mode()&0o111 == 0 && runtime.GOOS != "windows" {
		l.report(notExecutable, at, l.ws.Show(file))
	}
	if data, err := fspath.Read(file, 1<<20); err == nil && utf8.Valid(data) { // otherwise it is a compiled program
		code := text.Normalize(data)
		first, _, _ := strings.Cut(code, "\n")
		isShell := shells.Has(strings.TrimPrefix(path.Ext(file), ".")) || strings.HasPrefix(first, "#!") && shells.HasAny(text.Parts(first))
		l.source(source{spot: spot{file: file}, code: code, isShell: isShell})
	}
}

func firstOperand(args []string) string {
	for _, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			return arg
		}
	}
	return ""
}
