package shell

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// A Process is a command at the moment when the analysis reaches it. Through it,
// whoever knows the program says what it starts and what it leaves for later
// commands. It is a value: the methods that return one leave the receiver as it is.
type Process struct {
	*Command
	w *walker
	f frame
	s scope
}

// In returns the process with another working folder for what it starts.
func (p Process) In(dir string) Process {
	p.s.dir = Resolve(p.s.dir, dir)
	return p
}

// Folder returns the working folder of what the process starts.
func (p Process) Folder() string { return p.s.dir }

// Elsewhere returns the process for starting commands on another machine or in a container.
func (p Process) Elsewhere() Process {
	p.f.Remote, p.s = true, scope{dir: Unknown("PWD")}
	return p
}

// With returns the process with a variable set for what it starts.
func (p Process) With(name, value string) Process {
	p.w.line.Exported = append(p.w.line.Exported, name)
	p.s = p.s.set(name, value)
	return p
}

// Assign is With for a variable that the process itself has too, as make and rake have those among their operands.
func (p Process) Assign(name, value string) Process {
	p.scope = p.scope.set(name, value)
	return p.With(name, value)
}

// IsInstalled reports whether a file belongs to the system or to a tool, and is no script of the user's.
// Those are too large to follow, and tidy up after themselves in ways that would read as losses.
func (p Process) IsInstalled(file string) bool {
	const (
		systemFolders text.Words = "bin etc lib nix opt sbin snap usr Applications Library System"
		toolFolders   text.Words = "bin shims libexec node_modules"
		startUpWords  text.Words = "env init nvm rvm asdf conda mamba profile completion completions"
	)
	if _, written := p.w.line.Written[file]; written || fspath.Within(p.w.Dir, file) {
		return false
	}
	inHome, isUsers := fspath.Rel(p.w.Home, file)
	if !isUsers {
		top, _, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/")
		return systemFolders.Has(top)
	}
	name := path.Base(file)
	isStartUp := strings.HasPrefix(name, ".") || startUpWords.HasAny(text.Parts(name))
	return strings.HasPrefix(inHome, ".") && (isStartUp || toolFolders.Has(path.Base(path.Dir(file))))
}

// WithParameters returns the process with $0 and the positional parameters of the shell that it starts.
func (p Process) WithParameters(params ...string) Process {
	p.s.params = &params
	return p
}

// Parameters returns the positional parameters that [Process.WithParameters] gave it, without $0.
func (p Process) Parameters() []string {
	if p.s.params == nil || len(*p.s.params) == 0 {
		return nil
	}
	return (*p.s.params)[1:]
}

// WithoutInput returns the process once it has used up its standard input.
func (p Process) WithoutInput() Process {
	p.f.Stdin, p.f.Inputs = "", nil
	return p
}

// Translating returns the process for running shell text that stands for a program in another language.
func (p Process) Translating() Process {
	p.f.Inline, p.f.StandIn, p.f.stdout = true, true, nil
	return p.WithoutInput()
}

// AsRoutine returns the process for running a test, build or lint target.
func (p Process) AsRoutine() Process {
	p.f.Routine = true
	return p
}

// Enter returns the process inside something that must not call itself, such as
// an alias or a recipe. It reports false if that is already being run.
func (p Process) Enter(name string) (Process, bool) {
	if slices.Contains(p.f.calling, name) {
		return p, false
	}
	p.f.calling = append(slices.Clip(p.f.calling), name)
	return p, true
}

// Start analyses a command that the process runs.
func (p Process) Start(words ...string) {
	p.w.spendStep()
	p.w.run(p.f, p.s, words, nil)
}

// Shell analyses text that the process hands to a new shell.
func (p Process) Shell(code string) { p.w.process(p.f, p.s, code) }

// Fail records that a part of what the process does cannot be analysed.
func (p Process) Fail(err error) { p.w.fail(p.f, err) }

// maxScripts is how many files deep scripts that start scripts are followed.
const maxScripts = 4

// RunFile analyses a file of code that the process runs with some arguments, if the file can be read.
// Analyze gets a process inside the file, and its text.
func (p Process) RunFile(file string, arguments []string, analyze func(Process, string)) {
	content, onDisk, ok := p.w.content(p.f, file)
	if !ok {
		return
	}
	switch {
	case !onDisk:
		p.Code = content
	case p.f.Script == file:
	case p.f.scripts == maxScripts:
		return
	default:
		if p.f.Script == "" {
			p.f.arguments = arguments
		}
		p.f.Script, p.f.scripts = file, p.f.scripts+1
	}
	p.w.limited(p.f, func() { analyze(p, strings.TrimPrefix(content, text.BOM)) })
}

// ReadFile returns the text of a file as the line so far would leave it.
func (p Process) ReadFile(file string) (string, bool) {
	content, _, ok := p.w.content(p.f, file)
	return content, ok
}

// Written returns the text that the line has put into a file so far.
func (p Process) Written(file string) (string, bool) {
	content, ok := p.w.line.Written[file]
	return content, ok
}

// WriteFile notes text that the process puts into a file.
func (p Process) WriteFile(file, content string, appended bool) { p.w.write(file, content, appended) }

// MakeDir notes a folder that the process makes, with those above it.
func (p Process) MakeDir(dir string) {
	for made := range fspath.Upward(dir) {
		p.w.made[made] = true
	}
}

// MayRemove notes that files which are on disk now may be gone after the process.
func (p Process) MayRemove() { p.w.removed = true }

// Heard reports whether anything in the line reads what the process prints.
func (p Process) Heard() bool { return p.f.stdout != nil }

// Print notes text that the process prints.
func (p Process) Print(printed string) { p.w.print(p.f, printed) }

// PrintUnknown notes that the process prints something that only running it would tell.
func (p Process) PrintUnknown() { p.Print(p.Output() + "\n") }

// Line returns what has been found so far.
func (p Process) Line() *Line { return p.w.line }
