// Package effect says what a call would do to files. File tools and shell
// commands become the same few effects, which the guard, undo and the
// formatter all use. It knows no policy.
package effect

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/call"
	"grapnel/internal/fspath"
	"grapnel/internal/shell"
)

// Kind is what happens to a path.
type Kind string

// The kinds of effect.
const (
	Read    Kind = "read"    // its content is shown, copied or sent
	Use     Kind = "use"     // it is read, but its content goes nowhere
	Replace Kind = "replace" // it is written from scratch
	Edit    Kind = "edit"    // it is rewritten in place
	Append  Kind = "append"  // it is added to, or made if missing
	Delete  Kind = "delete"
	Move    Kind = "move" // it is renamed away
	Own     Kind = "own"  // its owner or mode changes
)

// Writes reports whether the effect puts content at the path.
func (k Kind) Writes() bool { return k == Replace || k == Edit || k == Append }

// Removes reports whether the path is gone afterwards.
func (k Kind) Removes() bool { return k == Delete || k == Move }

// Changes reports whether the effect writes or removes the path.
func (k Kind) Changes() bool { return k.Writes() || k.Removes() }

// Effect is one thing that happens to one path.
type Effect struct {
	Kind Kind
	// Path is absolute, with links resolved as the program would resolve them.
	// It holds placeholders if it is not known.
	Path    string
	Named   string         // the path before links were resolved
	Tree    bool           // all that lies under it is affected
	Bulk    bool           // a glob or a search chose it
	Within  bool           // only some of what lies under it is affected
	From    string         // what is copied or moved to it
	Text    string         // what is written to it, as far as known
	Command *shell.Command // nil for a file tool
}

// Remote reports whether the path is on another machine.
func (e Effect) Remote() bool {
	return e.Command != nil && e.Command.Remote || strings.HasPrefix(e.Named, remoteMark)
}

// Local reports whether Path is a known path on this machine.
func (e Effect) Local() bool { return !e.Remote() && shell.Known(e.Path) }

// Authored reports whether a shell command writes the caller's own text, and not a copy or a program's output.
func (e Effect) Authored() bool {
	c := e.Command
	return e.Kind.Writes() && e.From == "" && c.Script == "" && (e.Kind == Edit || c.Inline || c.Name == "echo" || c.Name == "printf" ||
		(c.Name == "tee" || c.Name == "cat" && len(c.Args) == 0) && c.Stdin != "" && !shell.StartsUnknown(c.Stdin))
}

const remoteMark = "remote:"

// Set is all that a call would do.
type Set struct {
	Effects  []Effect
	Discards []Discard
}

// OfFile returns the effects of a file tool's operation.
func OfFile(file call.File, cwd, home string) []Effect {
	on := func(kind Kind, name string) Effect {
		if rest, ok := strings.CutPrefix(name, "~"); ok && (rest == "" || rest[0] == '/') {
			name = home + rest
		}
		e := Effect{Kind: kind, Named: fspath.Abs(cwd, name), Text: file.Text}
		if e.Path = fspath.Real(e.Named); kind.Removes() {
			e.Path = fspath.RealParent(e.Named)
		}
		return e
	}
	kinds := [...]Kind{call.Read: Read, call.Scan: Use, call.Write: Replace, call.Edit: Edit, call.Delete: Delete, call.Move: Move}
	e := on(kinds[file.Op], file.Path)
	effects := []Effect{e}
	if file.Op == call.Move {
		to := on(Replace, file.To)
		to.From = e.Named
		effects = append(effects, to)
	}
	if file.Glob != "" && file.Glob[0] != '!' {
		e.Path = e.Path + "/" + path.Base(file.Glob)
		effects = append(effects, e)
	}
	return effects
}

// A collector gathers the effects of a line, one command at a time.
type collector struct {
	Set
	line    *shell.Line
	command *shell.Command
	aliases map[string]string       // links and renames that the line made, to what they stand for
	echoed  map[*shell.Command]bool // whose output the line prints; made when first needed
}

// OfLine returns the effects of a shell line, in order.
func OfLine(line *shell.Line) Set {
	c := &collector{line: line}
	for _, c.command = range line.Commands {
		c.redirects()
		if !c.command.Wraps {
			c.program()
		}
	}
	return c.Set
}

func (c *collector) redirects() {
	for _, r := range c.command.Redirects {
		switch r.Mode {
		case shell.Input:
			c.add(Effect{Kind: c.inputKind()}, r.Path)
		case shell.Truncate:
			c.add(Effect{Kind: Replace, Text: c.written()}, r.Path)
		case shell.Append:
			c.add(Effect{Kind: Append, Text: c.written()}, r.Path)
		}
	}
}

// written returns the text that a command was given to print.
func (c *collector) written() string { return strings.Join(c.command.Args, " ") + c.command.Stdin }

// add records an effect on each path that the words stand for.
func (c *collector) add(e Effect, words ...string) {
	e.Command = c.command
	for _, word := range words {
		if word == "" || word == "-" || isStream(word) {
			continue
		}
		one := e
		one.Bulk = e.Bulk || c.command.Globbed(word)
		if source := c.line.Source(word); source != nil && c.listed(one, source) {
			continue
		}
		one.Named = c.command.Abs(word)
		if e.Kind == Delete && !one.Remote() && !shell.Known(one.Named) && !shell.StartsUnknown(one.Named) {
			c.guessed(one)
			continue
		}
		c.resolved(one, strings.HasSuffix(word, "/") || strings.HasSuffix(word, "/."))
	}
}

func isStream(word string) bool {
	name, isDevice := strings.CutPrefix(word, "/dev/")
	return isDevice && (name == "null" || name == "tty" || strings.HasPrefix(name, "std") || strings.HasPrefix(name, "fd/"))
}

// resolved records an effect on e.Named. Removing a link leaves its target
// alone, unless the word ended in a slash.
func (c *collector) resolved(e Effect, slash bool) {
	e.Path = e.Named
	if e.Local() {
		for dir := range fspath.Upward(e.Named) {
			if target, ok := c.aliases[dir]; ok && (dir != e.Named || !e.Kind.Removes() || c.aliases[dir+"/"] != "" || slash) {
				e.Path = target + e.Named[len(dir):]
				break
			}
		}
		if e.Kind.Removes() && !slash {
			e.Path = fspath.RealParent(e.Path)
		} else {
			e.Path = fspath.Real(e.Path)
		}
	}
	c.Effects = append(c.Effects, e)
}

// guessed records a delete whose path is known in part. The rest may be anything, or empty.
func (c *collector) guessed(e Effect) {
	const anything = "\x00"
	pattern, empty := shell.Fill(e.Named, anything), fspath.Clean(shell.Fill(e.Named, ""))
	fixed, _, _ := strings.Cut(pattern, anything)
	base := fspath.Dir(fixed + "x")
	if len(base) <= len("C:/") { // a name straight under the root says nothing
		c.resolved(e, false)
		return
	}
	e.Bulk = true
	matches, _ := doublestar.FilepathGlob(strings.ReplaceAll(pattern, anything, "*")) // a malformed pattern matches nothing
	for _, e.Named = range append(matches, empty) {
		e.Named = fspath.Clean(e.Named)
		c.resolved(e, false)
	}
}

// alias makes later commands see target where the line put a link, or the thing itself if moved.
func (c *collector) alias(name, target string, moved bool) {
	if c.aliases == nil {
		c.aliases = map[string]string{}
	}
	c.aliases[name] = target
	if moved {
		c.aliases[name+"/"] = target
	}
}
