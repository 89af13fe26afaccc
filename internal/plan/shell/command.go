package shell

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// Command is one program call.
type Command struct {
	Name      string   // the program's base name, in lower case; "" for a bare redirection
	Program   string   // the program as written
	Args      []string // without the program
	Dir       string   // may be unknown
	Redirects []Redirect
	Index     int // its place in Line.Commands
	Inherited

	Builtin bool   // the shell itself carries it out
	Wraps   bool   // it only starts the commands whose Parent it is
	Code    string // the program text that it interprets, if the call itself holds that
	Source  string // the text of the program in another language that it runs, be it from a file

	ForkBomb   bool       // it is a function that pipes into itself
	FromCaller bool       // it is given an argument of whoever started its script
	PipedTo    []*Command // the next stage of its pipeline

	scope scope
}

// Inherited is what a command takes from the constructs around it.
type Inherited struct {
	Stdin string // what is piped or here-documented in, as far as known
	// Inputs are the files redirected into it, or into a wrapper or block around it. They are absolute.
	Inputs []string

	Remote  bool   // it runs on another machine or in a container, so its paths are not ours
	Inline  bool   // it stands for a call in another language
	StandIn bool   // it is Inline and never runs, unlike a command that such a call starts
	Script  string // the file on disk that holds it, if any
	Routine bool   // it is part of a test, build or lint target

	CapturedBy string     // the program whose $(…) takes its output; "=" for an assignment
	Diverted   bool       // its output goes to a file
	Parent     *Command   // the command that started it; nil at the top
	Given      []*Command // commands that have succeeded if it runs

	// Emptied lists the variables that its own text sets, but that an outer shell has already expanded to nothing.
	Emptied []string

	globbed  []map[string]bool // the words that came from globs
	captures int               // how many substitutions deep it is
}

// Redirect connects a command to a file.
type Redirect struct {
	Mode Mode
	Path string // as written
}

// Mode is how a redirection opens its file.
type Mode int

// The modes.
const (
	Input Mode = iota
	Truncate
	Append
)

// Globbed reports whether a glob produced the argument. A glob that matched
// nothing stands as its pattern.
func (c *Command) Globbed(arg string) bool {
	return slices.ContainsFunc(c.globbed, func(set map[string]bool) bool { return set[arg] })
}

// Variable returns the value that the line has given a variable by the time the command runs, if it has.
func (c *Command) Variable(name string) (string, bool) {
	value, set := c.scope.get(name)
	return value.Str, set
}

// Variables returns all those variables.
func (c *Command) Variables() map[string]string {
	all := map[string]string{}
	for _, name := range c.scope.changedSince(scope{}) {
		all[name], _ = c.Variable(name)
	}
	return all
}

// Abs resolves a path from the command's folder.
func (c *Command) Abs(p string) string { return Resolve(c.Dir, p) }

// Resolve is fspath.Abs for paths that may hold placeholders.
func Resolve(dir, p string) string {
	if StartsUnknown(p) {
		return p
	}
	if !Known(dir) && !fspath.IsAbs(p) {
		return dir + "/" + p // cleaning would let ".." swallow the placeholder
	}
	return fspath.Abs(dir, p)
}

// String returns the command for people to read.
func (c *Command) String() string {
	line := Join(append([]string{c.Program}, c.Args...))
	for _, r := range c.Redirects {
		line += [...]string{Input: " < ", Truncate: " > ", Append: " >> "}[r.Mode] + r.Path
	}
	return Show(strings.TrimSpace(line))
}

// Join writes words for people to read, with quotes only where they are needed.
func Join(words []string) string {
	shown := slices.Clone(words)
	for i, word := range shown {
		if strings.ContainsAny(word, " \t\n'\"|&;<>") {
			shown[i] = text.Quote(word)
		}
	}
	return strings.Join(shown, " ")
}

// Quote writes words so that a shell reads them back unchanged.
func Quote(words []string) string { return strings.Join(text.Map(words, text.Quote), " ") }

// ScriptFolder is the word for a script's own folder, in shell text that passes through [WithScriptFolder].
const ScriptFolder = `"$SCRIPT_FOLDER"`

// WithScriptFolder returns the translation of a script, after a line that notes its folder before any cd.
func WithScriptFolder(code string) string {
	if !strings.Contains(code, ScriptFolder) {
		return code
	}
	return `SCRIPT_FOLDER="$(cd "$(dirname "$0")" && pwd)"` + "\n" + code
}

// ProgramName returns the name under which a program is known to the tables.
func ProgramName(program string) string {
	if program == "" {
		return ""
	}
	program = strings.TrimPrefix(program, "=") // zsh puts the path of rm for =rm
	name := strings.ToLower(path.Base(strings.ReplaceAll(program, `\`, "/")))
	if version := strings.IndexAny(name, "@=~<>"); version > 0 { // as in tool@2 and tool==2
		name = name[:version]
	}
	if name == "cli" && program[0] == '@' { // the package @tool/cli
		name = strings.ToLower(path.Dir(program[1:]))
	}
	if ext := path.Ext(name); ext == ".exe" || ext == ".cmd" || ext == ".com" {
		return strings.TrimSuffix(name, ext)
	}
	return name
}
