package program

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/shell"
)

// This file follows the scripts that a manifest such as package.json names.

const packageJSON = "package.json"

type manifest struct {
	Name           string
	Scripts, Tasks map[string]json.RawMessage
	Prisma         struct{ Seed string }
}

func (c *Call) readManifest(file string) (m manifest, ok bool) {
	content, ok := c.ReadFile(file)
	_ = json.Unmarshal([]byte(strings.TrimPrefix(content, text.BOM)), &m) // a broken manifest runs nothing
	if m.Scripts == nil {
		m.Scripts = m.Tasks
	}
	return m, ok
}

// code returns a script as shell text. Composer's may be a list, and may call others by @name.
func (m manifest) code(name string) string {
	var lines []string
	if json.Unmarshal(m.Scripts[name], &lines) != nil {
		lines = make([]string, 1)
		_ = json.Unmarshal(m.Scripts[name], &lines[0]) // one of another shape is not followed
	}
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, "@php "); ok {
			lines[i] = "php " + rest
		} else if rest, ok := strings.CutPrefix(line, "@"); ok {
			lines[i] = "composer run " + rest
		}
	}
	return strings.Join(lines, "\n")
}

// runScript follows the script that the first word names in the nearest manifest, and reports whether there is one.
// The other words are its arguments.
func (c *Call) runScript(p shell.Process, manifestName string, words []string) bool {
	if len(words) == 0 {
		return false
	}
	for dir := range fspath.Upward(p.Folder()) {
		file := dir + "/" + manifestName
		if m, ok := c.readManifest(file); ok {
			return m.run(p.In(dir), file, words[0], withoutDashes(words[1:]))
		}
	}
	return false
}

func (m manifest) run(p shell.Process, file, name string, arguments []string) bool {
	if m.Scripts[name] == nil {
		return false
	}
	runTarget(p, file, name, arguments, func(p shell.Process) {
		p.Shell(m.code("pre" + name))
		p.Shell(m.code(name) + " " + shell.Quote(arguments))
		p.Shell(m.code("post" + name))
	})
	return true
}

// runTarget analyses a target in a task runner's file, unless it is already being run.
func runTarget(p shell.Process, file, name string, arguments []string, run func(shell.Process)) {
	p, fresh := p.Enter(file + " " + name)
	if !fresh {
		return
	}
	if IsRoutine(name) {
		p = p.AsRoutine()
	}
	p.WithoutInput().RunFile(file, arguments, func(p shell.Process, _ string) { run(p) })
}

// IsRoutine reports whether the name of a target or script says that it tests, builds or lints.
func IsRoutine(name string) bool {
	const (
		routines text.Words = `test tests spec e2e unit integration coverage cover bench build compile all lint check
			typecheck vet verify ci format fmt`
		drastic = destructiveVerbs + " reset clean fresh down deploy publish release push prod production"
	)
	parts := text.Parts(name)
	return routines.HasAny(parts) && !drastic.HasAny(parts)
}

// runPackageScript is runScript for npm and its kin, which take a folder or workspaces in flags.
func (c *Call) runPackageScript(words []string) bool {
	flags := argv.Grammar{Valued: c.top.Flags.Valued}.Parse(c.Args)
	p := c.In(cmp.Or(flags.Value(packageDirFlags), "."))
	selectors := flags.Values(workspaceFlags)
	if c.Name == "npm" {
		selectors = append(selectors, flags.Values("-w")...)
	}
	if flags.Has("-r --recursive --workspaces -ws") && selectors == nil {
		selectors = []string{"*"}
	}
	if selectors == nil {
		return c.runScript(p, packageJSON, words)
	}
	return c.runInWorkspaces(p, selectors, words)
}

func runInWorkspace(c *Call) {
	words := c.From(1)
	if len(words) > 0 && words[0] == "run" {
		words = words[1:]
	}
	if isScript := c.runInWorkspaces(c.Process, c.First(1), words); !isScript {
		c.startTool(words)
	}
}

func runInEveryWorkspace(c *Call) {
	selectors := c.Values(workspaceFlags)
	if selectors == nil {
		selectors = []string{"*"}
	}
	for _, name := range c.Operands {
		c.runInWorkspaces(c.Process, selectors, []string{name})
	}
}

func runEachScript(c *Call) {
	for _, name := range c.Operands {
		c.runScript(c.Process, packageJSON, []string{name})
	}
}

// runInWorkspaces follows a script in the packages that the selectors choose, by name or by folder.
func (c *Call) runInWorkspaces(p shell.Process, selectors, words []string) (found bool) {
	if len(words) == 0 {
		return false
	}
	for _, dir := range c.subfolders(p.Folder(), 2) {
		m, ok := c.readManifest(dir + "/" + packageJSON)
		isChosen := func(selector string) bool {
			byName, _ := path.Match(path.Base(selector), path.Base(m.Name)) // a bad pattern chooses nothing
			return byName || path.Base(selector) == path.Base(dir)
		}
		if ok && slices.ContainsFunc(selectors, isChosen) {
			found = m.run(p.In(dir), dir+"/"+packageJSON, words[0], withoutDashes(words[1:])) || found
		}
	}
	return found
}

// subfolders returns the folders, to a depth, in which a project's packages may lie.
func (c *Call) subfolders(dir string, depth int) (found []string) {
	const most = 200
	if depth == 0 || c.Remote || !shell.Known(dir) {
		return nil
	}
	entries, _ := c.Files.ReadDir(dir) // one that cannot be read holds none
	for _, entry := range entries[:min(most, len(entries))] {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && name != "node_modules" {
			found = slices.Concat(found, []string{dir + "/" + name}, c.subfolders(dir+"/"+name, depth-1))
		}
	}
	return found
}
