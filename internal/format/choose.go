package format

import (
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
)

// Choice is the formatter that a file gets.
type Choice struct {
	Name    string `json:"name"`
	Why     string `json:"why"`
	Program string `json:"program,omitempty"` // "" if it is not installed

	tool    tool
	custom  bool     // the command is from a [[format.formatter]]
	command []string // with placeholders
	dir     string   // where it runs
	config  string   // the file that showed that the project uses it, if any
}

// Choose picks a file's formatter as its project would. It returns nil if there is none.
func (f Formatter) Choose(file string) *Choice {
	ws := f.Workspace
	for _, row := range f.Config.Formatters {
		if rule.MatchAny(ws, row.Files, file) {
			const why = "named in [[format.formatter]]"
			return f.locate(&Choice{Name: row.Name, Why: why, custom: true, command: row.Command, dir: ws.Root(file)}, file)
		}
	}
	language := LanguageOf(file)
	if language == nil {
		return nil
	}
	for _, dir := range ws.Above(fspath.Dir(file)) {
		for name := range language.Tools.All() {
			config := findConfig(dir, toolNamed(name).configs)
			if config == "" {
				continue
			}
			c := f.builtin(&Choice{Name: name, Why: "configured in " + ws.Show(config), dir: dir, config: config}, file)
			if c.Program != "" || !c.tool.optional {
				return c
			}
		}
	}
	for name := range language.Standard.All() {
		c := f.builtin(&Choice{Name: name, Why: "the standard for " + language.Name, dir: fspath.Dir(file)}, file)
		if c.Program != "" {
			return c
		}
	}
	return nil
}

// findConfig returns the first of a tool's configs that is in dir, or "".
func findConfig(dir string, configs text.Words) string {
	for config := range configs.All() {
		name, needle, _ := strings.Cut(config, "#")
		content, err := fspath.Read(dir+"/"+name, maxSize)
		if err == nil && strings.Contains(string(content), needle) {
			return dir + "/" + name
		}
	}
	return ""
}

// builtin completes a choice from its row of the table, or from the [[format.formatter]] that replaces that.
func (f Formatter) builtin(c *Choice, file string) *Choice {
	t := toolNamed(c.Name)
	for _, row := range f.Config.Formatters {
		if strings.EqualFold(row.Name, c.Name) {
			c.Why += ", as replaced in [[format.formatter]]"
			c.custom, c.command, c.dir = true, row.Command, f.Workspace.Root(file)
			// The rest of the row assumes the tool's own program.
			c.tool = tool{skips: t.skips, ignoreFile: t.ignoreFile, excludes: t.excludes}
			return f.locate(c, file)
		}
	}
	c.tool = t
	c.command = slices.Concat([]string{t.name}, t.optionsIn(c.config), slices.Collect(t.args.All()))
	if home := f.nearest(file, t.home); home != "" {
		c.dir = fspath.Dir(home)
	}
	return f.locate(c, file)
}

// optionsIn returns the options that a configuration asks for.
func (t tool) optionsIn(config string) (flags []string) {
	if t.options == "" {
		return nil
	}
	settings := strings.Join(strings.Fields(strings.ToLower(fspath.ReadSettings(config))), "")
	for option := range t.options.All() {
		if flag, needle, _ := strings.Cut(option, "#"); strings.Contains(settings, needle) {
			flags = append(flags, flag)
		}
	}
	return flags
}

func (f Formatter) locate(c *Choice, file string) *Choice {
	ws := f.Workspace
	command := proc.Cmd{Args: c.command, Dir: c.dir, Env: ws.Env, Prefer: ws.LocalBins(fspath.Dir(file))}
	c.Program, _ = command.Program() // "" says that it is missing
	return c
}

// nearest returns the closest of the named files in the folders above a file, or "".
func (f Formatter) nearest(file string, names text.Words) string {
	if names == "" {
		return ""
	}
	for _, dir := range f.Workspace.Above(fspath.Dir(file)) {
		if found := findConfig(dir, names); found != "" {
			return found
		}
	}
	return ""
}
