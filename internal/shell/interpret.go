package shell

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/inline"
	"grapnel/internal/text"
	"grapnel/internal/winshell"
)

const shells text.Words = "sh bash zsh dash ash ksh mksh fish csh tcsh"

// An interpreter is a program that takes another language's text.
type interpreter struct {
	programs text.Words
	language inline.Language
	code     text.Words // flags whose value is the program
	valued   text.Words
}

var interpreters = []interpreter{
	{"python pypy py ipython", inline.Python, "-c", "-m -W -X"},
	{"node nodejs bun deno tsx ts-node", inline.JavaScript, "-e --eval -p --print -pe", "-r --require --import --input-type --env-file"},
	{"ruby", inline.Ruby, "-e", "-r -I"},
	{"perl", inline.Perl, "-e -E", "-I"},
	{"lua luajit", inline.JavaScript, "-e", "-l"},
	{"php", inline.Perl, "-r", "-d"},
	{"awk gawk mawk nawk", inline.Awk, "-e --source", "-F -v -f -i"},
}

// interpret follows a command into the program text that it is given.
func (w *walker) interpret(f frame, s scope, c *Command) bool {
	switch {
	case shells.Has(c.Name):
		w.nestedShell(f, s, c)
		return true
	case text.Words("cmd powershell pwsh").Has(c.Name):
		c.Code = cmp.Or(winshell.Payload(c.Name, c.Args), c.Stdin)
		w.windows(f, s, c.Name, c.Code)
		return true
	}
	for i := range interpreters {
		if interpreters[i].programs.Has(strings.TrimRight(c.Name, "0123456789.")) {
			return w.inlineProgram(f, s, c, &interpreters[i])
		}
	}
	if strings.Contains(c.Program, "/") && w.isShellScript(f, c) {
		s.params = new(append([]string{c.Program}, c.Args...))
		w.scriptFile(f, s, c, c.Program)
	}
	return false
}

func (w *walker) isShellScript(f frame, c *Command) bool {
	if ext := path.Ext(c.Name); ext != "" {
		return shells.Has(ext[1:])
	}
	file := c.Abs(c.Program)
	if _, written := w.written[file]; !written && fspath.IsAbs(c.Program) && !fspath.Within(w.Dir, file) {
		return false // an installed program
	}
	content, _, _ := w.content(f, file)
	shebang, _, _ := strings.Cut(content, "\n")
	return !Known(shebang) || strings.HasPrefix(shebang, "#!") && shells.HasAny(text.Parts(shebang))
}

func (w *walker) nestedShell(f frame, s scope, c *Command) {
	args := c.Args
	for len(args) > 0 && strings.HasPrefix(args[0], "+") { // options being turned off
		args = args[1:]
	}
	a := ParseLeading(args, "-o -O --rcfile --init-file")
	switch {
	case a.Has("-n --version --help"):
	case a.Has("-c --command"):
		c.Code, c.Wraps = a.Operand(0), true
		if s.params = new(a.From(1)); len(*s.params) == 0 {
			s.params = &[]string{c.Program}
		}
		w.process(f, s, c.Code)
	case len(a.Operands) > 0 && !a.Has("-s") && !text.Words("- /dev/stdin").Has(a.Operand(0)):
		s.params = &a.Operands
		w.scriptFile(f, s, c, a.Operand(0))
		f.print(c.output())
	default:
		c.Code, f.stdin = c.Stdin, ""
		s.params = new(append([]string{c.Program}, a.Operands...))
		if source := w.line.Source(c.Code); source != nil && source.Name == "cat" && len(source.Args) == 1 {
			w.scriptFile(f, s, c, source.Abs(source.Args[0]))
		} else if inputs := c.Inputs(); inputs != nil {
			w.scriptFile(f, s, c, inputs[0])
		} else {
			w.process(f, s, c.Code)
		}
	}
}

// scriptFile analyses a script. One on disk is followed a single level deep.
func (w *walker) scriptFile(f frame, s scope, c *Command, name string) outcome {
	file := c.Abs(name)
	sourced := c.Name == "source" || c.Name == "."
	// Environments are only loaded, and must not be shown by way of their parse errors.
	if base := path.Base(file); slices.Contains(f.calling, file) || sourced && (strings.Contains(base, ".env") || base == "activate") {
		return either(s)
	}
	content, onDisk, ok := w.content(f, file)
	if name == "/dev/stdin" {
		content, onDisk, ok = c.Stdin, false, true
	}
	if !ok || onDisk && (f.script != "" || sourced && !fspath.Within(w.Dir, file)) {
		return either(s)
	}
	if f.calling = append(slices.Clip(f.calling), file); onDisk {
		f.script = file
	} else {
		c.Code = content
	}
	out := either(s)
	w.limited(f.script, func() {
		if content = strings.TrimPrefix(content, text.BOM); sourced {
			out = out.plus(w.source(f, []scope{s}, content))
		} else {
			w.process(f, s, content)
		}
	})
	return out
}

func (w *walker) inlineProgram(f frame, s scope, c *Command, in *interpreter) bool {
	a := ParseLeading(c.Args, in.code+" "+in.valued)
	switch first := a.Operand(0); {
	case a.Has(in.code):
		c.Code = strings.Join(a.Values(in.code), "\n")
	case in.language == inline.Python && a.Has("-m"):
		c.Wraps = true
		w.run(f, s, c.Args[min(slices.Index(c.Args, "-m")+1, len(c.Args)):], nil)
		return true
	case in.language == inline.Awk && !a.Has("-f"):
		c.Code = first
	case c.Name == "deno" && first == "eval":
		c.Code = a.Operand(1)
	case first == "" || first == "-":
		c.Code = c.Stdin
	default:
		c.Code = w.written[c.Abs(first)]
	}
	if c.Code != "" {
		f.inline, f.stdout, f.stdin = true, nil, ""
		code, err := inline.Translate(in.language, c.Code)
		w.translated(f, s, code, err)
	}
	return false
}

func (w *walker) windows(f frame, s scope, program, source string) {
	if len(source) > MaxSize {
		w.process(f, s, source) // reports the limit
		return
	}
	code, err := winshell.Translate(program, source)
	w.translated(f, s, code, err)
}

func (w *walker) translated(f frame, s scope, code string, err error) {
	if err != nil {
		w.line.Problems = append(w.line.Problems, Problem{err, f.script})
	}
	if code != "" {
		w.process(f, s, code)
	}
}

// A runner is a program that runs the named scripts of a JSON manifest.
type runner struct {
	programs text.Words
	manifest string
	verbs    text.Words
	bare     bool // runs a script or a local program without a verb, too
}

var runners = []runner{
	{"npm", "package.json", "run run-script", false},
	{"pnpm yarn bun", "package.json", "run run-script", true},
	{"composer", "composer.json", "run run-script", false},
	{"deno", "deno.json", "task", false},
}

const packageVerbs text.Words = `add audit cache config create i info init install link list ls outdated pack publish remove rm
	store uninstall unlink unpublish up update upgrade why workspace workspaces`

// packageScript follows npm run and its kin into the manifest.
func (w *walker) packageScript(f frame, s scope, c *Command) bool {
	i := slices.IndexFunc(runners, func(r runner) bool { return r.programs.Has(c.Name) })
	if i < 0 {
		return false
	}
	const dirFlags text.Words = "--prefix -C --dir --cwd"
	r, a := runners[i], ParseLeading(c.Args, dirFlags+" --filter -F -w --workspace -e -p")
	if r.verbs.Has(a.Operand(0)) {
		a.Operands = ParseLeading(a.From(1), dirFlags).Operands
	} else if !text.Words("test start stop restart").Has(a.Operand(0)) && (!r.bare || packageVerbs.Has(a.Operand(0))) {
		return false
	}
	name := a.Operand(0)
	if name == "" || a.Has("--filter -F -w --workspace -e -p") {
		return false
	}
	dir, scripts := w.manifestScripts(f, c.Abs(cmp.Or(ParseArgs(c.Args, dirFlags).Value(dirFlags), ".")), r.manifest)
	file := dir + "/" + r.manifest
	if scripts[name] == nil {
		if c.Wraps = r.bare; r.bare {
			w.run(f, s, a.Operands, nil)
		}
		return r.bare
	}
	if f.script != "" && f.script != file || slices.Contains(f.calling, file+" "+name) {
		return false
	}
	if _, rewritten := w.written[file]; !rewritten {
		f.script = file
	}
	f.calling, f.stdout, s.dir = append(slices.Clip(f.calling), file+" "+name), nil, dir
	extra := " " + quoteAll(slices.DeleteFunc(slices.Clone(a.From(1)), text.Words("--").Has))
	for _, step := range [][2]string{{"pre" + name, ""}, {name, extra}, {"post" + name, ""}} {
		var code string
		if json.Unmarshal(scripts[step[0]], &code) == nil {
			w.process(f, s, code+step[1])
		}
	}
	return false
}

func (w *walker) manifestScripts(f frame, start, name string) (string, map[string]json.RawMessage) {
	for dir := range fspath.Upward(start) {
		if content, _, ok := w.content(f, dir+"/"+name); ok {
			var manifest struct{ Scripts, Tasks map[string]json.RawMessage }
			_ = json.Unmarshal([]byte(text.Normalize([]byte(content))), &manifest) // a broken manifest runs nothing
			if manifest.Scripts == nil {
				return dir, manifest.Tasks
			}
			return dir, manifest.Scripts
		}
	}
	return "", nil
}
