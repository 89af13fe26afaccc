package program

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// A link is a name that the line gives to something that has another path now.
type link struct {
	target string
	moved  bool // the thing itself is there, so removing the name removes it
}

// affect records an effect on each path that the words stand for.
func (c *Call) affect(e effect.Effect, words ...string) {
	for _, word := range words {
		one := e
		one.Named, one.Bulk = c.Abs(word), e.Bulk || c.Globbed(word)
		knownInPart := !shell.Known(one.Named) && !shell.StartsUnknown(one.Named)
		switch lister := c.lister(word); {
		case word == "" || word == "-" || isStream(word):
		case isRegistryKey(word):
			c.affectRegistry(e, word)
		case lister != nil:
			c.affectListed(e, lister)
		case e.Kind == effect.Delete && !c.Remote && knownInPart:
			c.deleteGuessed(one)
		default:
			c.affectNamed(one, strings.HasSuffix(word, "/") || strings.HasSuffix(word, "/."))
		}
	}
}

func isStream(word string) bool {
	name, isDevice := strings.CutPrefix(word, "/dev/")
	isDescriptor := strings.HasPrefix(name, "std") || strings.HasPrefix(name, "fd/")
	return isDevice && (name == "null" || name == "tty" || isDescriptor)
}

// affectNamed records an effect on e.Named. Removing a link leaves its target
// alone, unless the word ended in a slash.
func (c *Call) affectNamed(e effect.Effect, slash bool) {
	e.Path, e.Remote = e.Named, c.Remote
	if !e.Local() {
		c.emit(e)
		return
	}
	takesLinkItself := e.Kind.Removes() && !slash
	for dir := range fspath.Upward(e.Named) {
		if l, linked := c.links[dir]; linked && (dir != e.Named || l.moved || !takesLinkItself) {
			e.Path = l.target + e.Named[len(dir):]
			break
		}
	}
	if takesLinkItself {
		e.Path = fspath.RealParent(e.Path)
	} else {
		e.Path = fspath.Real(e.Path)
	}
	c.emit(e)
}

// deleteGuessed records a delete whose path is known in part. The rest may be anything, or empty.
func (c *Call) deleteGuessed(e effect.Effect) {
	const anything = "\x00"
	pattern, ifEmpty := shell.Fill(e.Named, anything), fspath.Clean(shell.Fill(e.Named, ""))
	fixed, _, _ := strings.Cut(pattern, anything)
	if base := fspath.Dir(fixed + "x"); base != c.Project && len(base) <= len("C:/") { // so short a root says nothing
		c.affectNamed(e, false)
		return
	}
	e.Bulk = true
	matches, _ := doublestar.FilepathGlob(strings.ReplaceAll(pattern, anything, "*")) // a bad pattern matches nothing
	for _, match := range append(matches, ifEmpty) {
		e.Named = fspath.Clean(match)
		c.affectNamed(e, false)
	}
}

// readFiles records files that the call takes in and shows, copies or packs.
func (c *Call) readFiles(words ...string) {
	c.affect(effect.Effect{Kind: effect.Read, Tree: true}, words...)
}

// sendFiles records files that the call sends off the machine.
func (c *Call) sendFiles(words ...string) {
	c.affect(effect.Effect{Kind: effect.Read, Tree: true, Sent: true}, words...)
}

// moveFiles records files and folders that the call takes away.
func (c *Call) moveFiles(words ...string) {
	c.affect(effect.Effect{Kind: effect.Move, Tree: true}, words...)
}

// writeFiles records files that the call fills with its own output.
func (c *Call) writeFiles(words ...string) { c.affect(effect.Effect{Kind: effect.Replace}, words...) }

func (c *Call) redirections() {
	for _, r := range c.Redirects {
		if r.Mode == shell.Input {
			c.affect(c.inputEffect(), r.Path)
			continue
		}
		e := effect.Effect{Kind: effect.Replace, Text: c.givenText(), Source: c.outputSource()}
		if r.Mode == shell.Append {
			e.Kind = effect.Append
		}
		if c.isVerbatim() && len(c.Operands) == 1 {
			e.From = c.Abs(c.Operand(0))
		}
		c.affect(e, r.Path)
	}
}

// givenText returns the text that the call was given to print.
func (c *Call) givenText() string { return strings.Join(c.Args, " ") + c.Stdin }

// outputSource says where what the call prints comes from.
func (c *Call) outputSource() effect.Source {
	switch {
	case c.Name == "echo", c.Name == "printf", c.Name == ":" && c.Inline: // the last stands for any write
		return c.ownText()
	case c.Name == ":", c.Name == "true":
		return effect.Nothing
	case c.isVerbatim() && len(c.Operands) == 0: // it passes its input on
		return c.inputSource()
	case c.top.Origin == effect.Downloaded:
		return effect.Fetched
	}
	return effect.Computed
}

// inputSource says where the call's standard input comes from.
func (c *Call) inputSource() effect.Source {
	if c.Inline || c.Stdin != "" && !shell.StartsUnknown(c.Stdin) {
		return c.ownText()
	}
	return effect.Computed
}

// ownText returns the source of text that stands in the command itself.
func (c *Call) ownText() effect.Source {
	if c.Script != "" {
		return effect.Computed
	}
	return effect.Typed
}

// useFile records what a tool does to a file.
func (c *Call) useFile(file call.File) {
	kinds := [...]effect.Kind{
		call.Read: effect.Read, call.Scan: effect.Use, call.Write: effect.Replace, call.Edit: effect.Edit,
		call.Delete: effect.Delete, call.Move: effect.Move,
	}
	e := effect.Effect{Kind: kinds[file.Op], Named: c.toolPath(file.Path), Text: file.Text, Source: effect.Typed}
	e.Tree = e.Kind.Removes() && fspath.IsDir(e.Named)
	c.affectNamed(e, false)
	switch {
	case file.Op == call.Move && file.To != "":
		e.Kind, e.From, e.Named = effect.Replace, e.Named, c.toolPath(file.To)
		c.affectNamed(e, false)
	case file.Glob != "" && file.Glob[0] != '!':
		e.Named += "/" + path.Base(file.Glob)
		c.affectNamed(e, false)
	}
}

func (c *Call) toolPath(p string) string {
	if rest, ok := strings.CutPrefix(p, "~"); ok && (rest == "" || rest[0] == '/') {
		p = c.Home + rest
	}
	return fspath.Abs(c.Dir, p)
}
