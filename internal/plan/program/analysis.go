package program

import (
	"io/fs"
	"os"
	"slices"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// Setting is the world in which a call would run.
type Setting struct {
	shell.Options // Follow is set here, and Files if it is nil
	// Project is the project's root, or "".
	Project string
	// GitAlias returns the expansion of a git alias in a folder, or "". It may be nil.
	GitAlias func(dir, name string) string
	// GitBranch returns the branch that is checked out in a folder, or "". It may be nil.
	GitBranch func(dir string) string
	// Shadowed reports whether a name on PATH may be a program of the project's own. It may be nil.
	Shadowed func(name string) bool
}

// Result is what a call would do.
type Result struct {
	shell.Line
	Effects []effect.Effect // in order
	// ReadOnly is set only if the call provably changes nothing.
	ReadOnly bool
}

// An analysis is the work on one line.
type analysis struct {
	Setting
	table   table
	line    *shell.Line
	calls   []*Call // by the index of their command; nil until first needed
	effects []effect.Effect

	outer   effect.Place // where the call as a whole lands
	decoded []string     // the texts that the line decodes

	links  map[string]link         // that the line makes, by their path
	echoed map[*shell.Command]bool // whose output the line prints; made when first needed
}

// Analyze returns what a command line would do.
func Analyze(source string, setting Setting) Result {
	a := analyze(setting, func(_ *analysis, p shell.Process) {
		if setting.PowerShell {
			runWindows(p, "powershell", source)
		} else {
			p.Shell(source)
		}
	})
	return Result{*a.line, a.effects, a.isReadOnly()}
}

// AnalyzeFiles returns what a call of a file tool would do.
func AnalyzeFiles(files []call.File, setting Setting) Result {
	a := &analysis{Setting: setting, line: &shell.Line{}}
	a.asTool(func(c *Call) {
		for _, file := range files {
			c.useFile(file)
		}
	})
	return Result{Effects: a.effects, ReadOnly: a.isReadOnly()}
}

// asTool records effects that belong to no command.
func (a *analysis) asTool(record func(*Call)) {
	first := len(a.effects)
	record(&Call{Process: shell.Process{Command: &shell.Command{Dir: a.Dir}}, analysis: a, top: &unknown, entry: &unknown})
	for i := first; i < len(a.effects); i++ {
		a.effects[i].Command = nil
	}
}

func analyze(setting Setting, start func(*analysis, shell.Process)) *analysis {
	a := &analysis{Setting: setting, table: allFamilies(), links: map[string]link{}}
	a.Follow = a.follow
	if a.Files == nil {
		a.Files = disk{}
	}
	a.line = shell.Analyze(a.Options, func(p shell.Process) { start(a, p) })
	for _, command := range a.line.Commands {
		a.call(command).collect()
	}
	a.sendArchives()
	return a
}

// follow takes the analysis through a command that is no builtin.
func (a *analysis) follow(p shell.Process) {
	a.line = p.Line()
	c := a.call(p.Command)
	c.Process = p
	if c.top.Assigns {
		c.assignOperands()
	}
	if c.startsWithUnknown() {
		c.followUnknownPrefix()
		return
	}
	if c.entry.Wrapper != nil {
		c.entry.Wrapper.follow(c)
	}
	if c.entry.Follow != nil && !c.Wraps {
		c.entry.Follow(c)
	}
	if c.entry == &unknown {
		c.followOwnScript()
	}
	if !c.Wraps && !c.printed && c.Heard() {
		c.PrintUnknown()
	}
}

func (a *analysis) isReadOnly() bool {
	const harmless text.Words = "LANG LC_ALL LC_COLLATE LC_CTYPE LC_TIME TZ NO_COLOR FORCE_COLOR CLICOLOR TERM COLUMNS IFS"
	steersPrograms := slices.ContainsFunc(a.line.Exported, func(name string) bool { return !harmless.Has(name) })
	if a.line.Approximate || len(a.line.Problems) > 0 || steersPrograms {
		return false
	}
	for _, e := range a.effects {
		if e.Kind != effect.Read && e.Kind != effect.Use && e.Kind != effect.Print {
			return false
		}
	}
	return !slices.ContainsFunc(a.calls, func(c *Call) bool { return !c.onlyLooks() })
}

// disk is the real file system.
type disk struct{}

func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (disk) ReadFile(name string) ([]byte, error)       { return fspath.Read(name, shell.MaxSize) }
