package program

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/script"
	"grapnel/internal/plan/shell"
)

const shells text.Words = "sh bash zsh dash ash ksh mksh fish csh tcsh"

var shellFlags = argv.Grammar{Leading: true, Valued: "-o -O --rcfile --init-file"}

const nodeValued text.Words = `-e --eval -p --print -pe -r --require --import --loader --experimental-loader
	--input-type --env-file --env-file-if-exists -C --conditions --tsconfig -P --project`

var interpreters = []Program{
	{Names: shells, Flags: shellFlags, Follow: runShell},
	{Names: "cmd", Follow: runCmd},
	{Names: "powershell pwsh", Follow: runPowerShell},
	{Names: "python pypy py ipython", Flags: argv.Grammar{Leading: true, Valued: "-c -m -W -X"}, Follow: runPython},
	{
		Names: "node nodejs tsx ts-node ts-node-esm vite-node esno jiti zx", Follow: runJavaScript,
		Phrases: []Phrase{{When: "--test", Does: effect.Test}},
		Flags:   argv.Grammar{Leading: true, Valued: nodeValued},
	},
	{
		Names: "ruby", Flags: argv.Grammar{Leading: true, Valued: "-e -r -I -C", Attached: "-i -F -W -x"},
		Follow: func(c *Call) { c.interpret(script.Ruby, "-e") }, Effects: useRuby,
	},
	{
		Names: "perl", Flags: argv.Grammar{Leading: true, Valued: "-e -E -I", Attached: "-i -M -m -F -x -C"},
		Follow: func(c *Call) { c.interpret(script.Perl, "-e -E") }, Effects: filterLines,
	},
	{
		Names: "lua luajit", Flags: argv.Grammar{Leading: true, Valued: "-e -l"},
		Follow: func(c *Call) { c.interpret(script.JavaScript, "-e") },
	},
	{Names: "php", Flags: argv.Grammar{Leading: true, Valued: "-r -d -c -f -S -t"}, Follow: runPHP, Effects: servePHP},
}

func runShell(c *Call) {
	args := c.Args
	for len(args) > 0 && strings.HasPrefix(args[0], "+") { // options being turned off
		args = args[1:]
	}
	a := shellFlags.Parse(args)
	readsInput := len(a.Operands) == 0 || a.Has("-s") || text.Words("- /dev/stdin").Has(a.Operand(0))
	switch {
	case a.Has("-n --version --help"):
	case a.Has("-c --command"):
		c.Code, c.Wraps = a.Operand(0), true
		readsNoProfile := len(a.Flags) == 1 && (c.Name == "sh" || c.Name == "bash")
		if readsNoProfile && shell.Known(c.Code) {
			c.nature = Looking
		}
		params := a.From(1)
		if len(params) == 0 {
			params = []string{c.Program}
		}
		c.WithParameters(params...).Shell(c.Code)
	case !readsInput:
		runFile(c.Process, c.Abs(a.Operand(0)), a.Operands, shell.Process.Shell)
	default:
		c.Code, c.printed = c.Stdin, true
		params := append([]string{c.Program}, a.Operands...)
		if files := c.inputFiles(); len(files) == 1 {
			runFile(c.WithoutInput(), files[0], params, shell.Process.Shell)
		} else {
			c.WithoutInput().WithParameters(params...).Shell(c.Code)
		}
	}
}

// inputFiles returns the files whose content is the call's input, as far as that is known.
func (c *Call) inputFiles() []string {
	source := c.previousStage()
	if source == nil || !source.isVerbatim() {
		return c.Inputs
	}
	return append(text.Map(source.Operands, source.Abs), source.Inputs...)
}

// runFile analyses a file of code, unless it is already being run. The first of params is $0.
func runFile(p shell.Process, file string, params []string, run func(shell.Process, string)) {
	if p, fresh := p.Enter(file); fresh {
		p.WithParameters(params...).RunFile(file, params[1:], run)
	}
}

// followOwnScript follows a program that is given by its path, unless it is an installed one.
func (c *Call) followOwnScript() {
	ending := strings.TrimPrefix(strings.ToLower(path.Ext(c.Program)), ".")
	isBatch := ending == "bat" || ending == "cmd" // cmd looks in the working folder
	if !strings.Contains(c.Program, "/") && !isBatch {
		return
	}
	file := c.Abs(c.Program)
	if ending == "" && c.IsInstalled(file) {
		return
	}
	if run := runnerFor(ending); run != nil {
		runFile(c.Process, file, append([]string{c.Program}, c.Args...), run)
		return
	}
	content, _ := c.ReadFile(file)
	shebang, _, _ := strings.Cut(content, "\n")
	if !shell.Known(shebang) {
		shebang = "#!/bin/sh"
	}
	for _, word := range text.Parts(shebang) {
		if run := runnerFor(strings.TrimRight(word, "0123456789")); run != nil && strings.HasPrefix(shebang, "#!") {
			runFile(c.Process, file, append([]string{c.Program}, c.Args...), run)
			return
		}
	}
}

// runnerFor returns how to analyse the code of a file, by its ending or by the program in its first line.
func runnerFor(name string) func(shell.Process, string) {
	switch {
	case shells.Has(name):
		return shell.Process.Shell
	case text.Words("py python uv").Has(name):
		return translator(script.Python)
	case text.Words("js mjs cjs ts mts cts node tsx bun deno zx").Has(name):
		return translator(script.JavaScript)
	case text.Words("rb ruby").Has(name):
		return translator(script.Ruby)
	case text.Words("pl perl").Has(name):
		return translator(script.Perl)
	case text.Words("ps1 pwsh").Has(name):
		return func(p shell.Process, code string) { runWindows(p, "powershell", code, p.Parameters()...) }
	case text.Words("bat cmd").Has(name):
		return func(p shell.Process, code string) { runWindows(p, "cmd", code, p.Parameters()...) }
	}
	return nil
}

// translator returns how to analyse a file of code in another language.
func translator(language script.Language) func(shell.Process, string) {
	return func(p shell.Process, program string) {
		p.Source = program
		code, err := script.TranslateFile(language, program, changesFiles, p.Parameters()...)
		runTranslated(p.Translating(), code, err)
	}
}

// changesFiles reports whether a command is one whose harm depends on which local files it is given.
func changesFiles(command string) bool {
	program, rest, _ := strings.Cut(strings.TrimSpace(command), " ")
	return text.Words("rm rmdir mv cp find").Has(program) || program == "git" && !strings.HasPrefix(rest, "push")
}

func runTranslated(p shell.Process, code string, err error) {
	if err != nil {
		p.Fail(err)
	}
	if code != "" {
		p.Shell(code)
	}
}

// interpret follows the program that an interpreter is given: in a flag, on its input, or as a file.
func (c *Call) interpret(language script.Language, codeFlags text.Words) {
	switch script := c.Operand(0); {
	case c.Has(codeFlags):
		c.runCode(language, strings.Join(c.Values(codeFlags), "\n"), c.Operands...)
	case script != "" && script != "-":
		runFile(c.Process, c.Abs(script), c.Operands, translator(language))
	default:
		c.runInput(language, c.From(1)...)
	}
}

func (c *Call) runCode(language script.Language, code string, arguments ...string) {
	c.Code, c.Source = code, code
	if code != "" {
		translated, err := script.Translate(language, code, arguments...)
		runTranslated(c.WithParameters(append([]string{c.Program}, arguments...)...).Translating(), translated, err)
	}
}

// runInput follows the program that the call reads from its input.
func (c *Call) runInput(language script.Language, arguments ...string) {
	if files := c.inputFiles(); len(files) == 1 {
		runFile(c.Process, files[0], append([]string{c.Program}, arguments...), translator(language))
	} else {
		c.runCode(language, c.Stdin, arguments...)
	}
}

func runPython(c *Call) {
	module := slices.Index(c.Args, "-m")
	moduleFile := c.Abs(strings.ReplaceAll(c.Value("-m"), ".", "/") + ".py")
	switch {
	case c.Has("-c"):
		c.interpret(script.Python, "-c")
	case c.Has("-m") && fspath.Exists(moduleFile):
		runFile(c.Process, moduleFile, append([]string{moduleFile}, c.Operands...), translator(script.Python))
	case c.Has("-m") && module >= 0:
		c.wrap(c.Args[module+1:]...)
	case c.hasEntry(c.Operand(0)) && path.Ext(c.Operand(0)) == ".py": // such as manage.py
		c.wrap(c.Operands...)
	default:
		c.interpret(script.Python, "")
	}
}

func (c *Call) hasEntry(program string) bool { return c.table.find(shell.ProgramName(program)) != nil }

func runJavaScript(c *Call) {
	const codeFlags text.Words = "-e --eval -p --print -pe"
	switch file := c.Abs(c.Operand(0)); {
	case c.Has("--test --check -c"):
	case c.Has(codeFlags) || len(c.Operands) == 0:
		c.interpret(script.JavaScript, codeFlags)
	case c.Operand(0) == "ace": // AdonisJS's console
		c.wrap(c.Operands...)
	case !fspath.Exists(file) && fspath.Exists(file+".js"):
		runFile(c.Process, file+".js", c.Operands, translator(script.JavaScript))
	default:
		c.interpret(script.JavaScript, codeFlags)
	}
}

func runPHP(c *Call) {
	if !c.Has("-r") && c.hasEntry(c.Operand(0)) { // such as artisan
		c.wrap(c.Operands...)
	} else {
		c.interpret(script.Perl, "-r")
	}
}

func useRuby(c *Call) {
	if c.Value("-r") != "un" || c.Value("-e") != "httpd" {
		filterLines(c)
		return
	}
	server := argv.Grammar{Valued: "-p --port --bind-address"}.Parse(c.Operands)
	c.serve(server.Operand(0), server.Value("--bind-address"), "")
}

// filterLines records the files that perl or ruby runs a one-liner over.
func filterLines(c *Call) {
	files := c.Operands
	if !c.Has("-e -E") {
		files = c.From(1)
	}
	switch {
	case c.Has("-i"):
		c.editInPlace(files, c.Value("-i"))
	case c.Has("-n -p"):
		c.showFiles(files...)
	}
}
