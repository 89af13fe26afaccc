package format

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"grapnel/internal/fspath"
	"grapnel/internal/proc"
	"grapnel/internal/rule"
	"grapnel/internal/text"
)

// Choice is the formatter that a file gets.
type Choice struct {
	Name    string `json:"name"`
	Why     string `json:"why"`
	Program string `json:"program,omitempty"` // "" if it is not installed

	tool    tool
	command []string
	dir     string
}

// LanguageOf returns the row for a file, or nil.
func LanguageOf(file string) *Language {
	for i := range Languages {
		if l := &Languages[i]; l.Files.Has(strings.ToLower(path.Ext(file))) || l.Files.Has(path.Base(file)) {
			return l
		}
	}
	return nil
}

// Choose picks a file's formatter as its project would. It returns nil if there is none.
func (f Formatter) Choose(file string) *Choice {
	ws := f.Workspace
	for _, custom := range f.Config.Formatters {
		if rule.MatchAny(ws, custom.Files, file) {
			return f.locate(&Choice{Name: custom.Name, Why: "named in [[format.formatter]]", command: custom.Command, dir: ws.Project}, file)
		}
	}
	language := LanguageOf(file)
	if language == nil {
		return nil
	}
	for _, dir := range ws.Above(fspath.Dir(file)) {
		for name := range language.Tools.All() {
			if config := findConfig(dir, toolNamed(name).configs); config != "" {
				if choice := f.builtin(name, "configured in "+ws.Show(config), dir, file); choice.Program != "" || !choice.tool.optional {
					return choice
				}
			}
		}
	}
	for name := range language.Standard.All() {
		if choice := f.builtin(name, "the standard for "+language.Name, fspath.Dir(file), file); choice.Program != "" {
			return choice
		}
	}
	return nil
}

func toolNamed(name string) tool {
	return tools[slices.IndexFunc(tools, func(t tool) bool { return t.name == name })]
}

func findConfig(dir string, configs text.Words) string {
	for config := range configs.All() {
		name, needle, _ := strings.Cut(config, "#")
		if content, err := fspath.Read(dir+"/"+name, maxSize); err == nil && strings.Contains(string(content), needle) {
			return dir + "/" + name
		}
	}
	return ""
}

// builtin returns a row of the table, or the [[format.formatter]] that replaces it.
func (f Formatter) builtin(name, why, dir, file string) *Choice {
	c := &Choice{Name: name, Why: why, tool: toolNamed(name), dir: dir}
	c.command = slices.AppendSeq([]string{name}, c.tool.args.All())
	for _, custom := range f.Config.Formatters {
		if strings.EqualFold(custom.Name, name) {
			c.Why, c.tool, c.command, c.dir = why+", as replaced in [[format.formatter]]", tool{}, custom.Command, f.Workspace.Project
			break
		}
	}
	return f.locate(c, file)
}

func (f Formatter) locate(c *Choice, file string) *Choice {
	ws := f.Workspace
	c.Program, _ = proc.Cmd{Args: c.command, Dir: c.dir, Env: ws.Env, Prefer: ws.LocalBins(fspath.Dir(file))}.Program()
	return c
}

// arguments fills in the placeholders, but for {copy}.
func (f Formatter) arguments(words []string, file string) (args []string) {
	dirs := f.Workspace.Above(fspath.Dir(file))
	for _, word := range words {
		if word == "{ignores}" { // prettier itself looks only in its working folder
			for _, dir := range slices.Backward(dirs) {
				if fspath.Exists(dir + "/.prettierignore") {
					args = append(args, "--ignore-path", dir+"/.prettierignore")
				}
			}
			continue
		}
		if strings.Contains(word, "{edition}") {
			word = strings.ReplaceAll(word, "{edition}", rustEdition(dirs))
		}
		args = append(args, strings.NewReplacer("{file}", file, "{ext}", strings.TrimPrefix(path.Ext(file), ".")).Replace(word))
	}
	return args
}

// rustEdition returns the edition of the nearest crate, which may take it from its workspace.
func rustEdition(dirs []string) string {
	type manifest struct {
		Package   *struct{ Edition any } // a string, or {workspace = true}
		Workspace struct{ Package struct{ Edition string } }
	}
	inherits := false
	for _, dir := range dirs {
		data, _ := fspath.Read(dir+"/Cargo.toml", maxSize)
		var m manifest
		_ = toml.Unmarshal([]byte(text.Normalize(data)), &m) // a missing or broken manifest says nothing
		if m.Package != nil && !inherits {
			edition, named := m.Package.Edition.(string)
			if inherits = !named && m.Package.Edition != nil; !inherits {
				return cmp.Or(edition, "2015")
			}
		}
		if m.Workspace.Package.Edition != "" {
			return m.Workspace.Package.Edition
		}
	}
	return "2021"
}
