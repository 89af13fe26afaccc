package failure

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/shell"
)

// A line is a command line as it was typed. Nothing in it is resolved, so that it reads the same months later.
type line struct {
	source   string
	commands []*command
	masks    bool // its exit status may be that of a later command
}

// maxLine bounds the work on a line. What is longer is a file being written, and not worth a record.
const maxLine = 16 << 10

func parse(source string) line {
	l := line{source: source}
	if len(source) > maxLine {
		return l
	}
	file, err := shell.Parse(source)
	if err != nil { // which may be why it failed
		if words := strings.Fields(source); len(words) > 0 {
			l.commands = []*command{{program: shell.ProgramName(words[0]), words: words, typed: words}}
		}
		return l
	}
	if plain := withoutProse(source, file); plain != source {
		return parse(plain)
	}
	l.masks = len(file.Stmts) > 1
	filters := map[syntax.Node]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.BinaryCmd:
			l.masks = l.masks || n.Op != syntax.AndStmt
			filters[n.Y.Cmd] = n.Op == syntax.Pipe || n.Op == syntax.PipeAll
		case *syntax.Redirect:
			return false
		case *syntax.CallExpr:
			l.add(n, filters[n])
			return false
		}
		return true
	})
	return l
}

// withoutProse elides commit messages and the like, which differ each time and are not why a command fails.
func withoutProse(source string, file *syntax.File) string {
	const flags text.Words = "-m -am --message --body --title --notes"
	var plain strings.Builder
	done := 0
	syntax.Walk(file, func(node syntax.Node) bool {
		call, isCall := node.(*syntax.CallExpr)
		for i := 1; isCall && i < len(call.Args); i++ {
			start, end := int(call.Args[i].Pos().Offset()), min(int(call.Args[i].End().Offset()), len(source))
			if flags.Has(call.Args[i-1].Lit()) && start >= done && strings.ContainsAny(source[start:end], " \n") {
				plain.WriteString(source[done:start] + `"…"`)
				done = end
			}
		}
		return !isCall
	})
	return plain.String() + source[done:]
}

func (l *line) add(call *syntax.CallExpr, filter bool) {
	if len(call.Args) == 0 {
		return
	}
	variables := text.Map(call.Assigns, func(a *syntax.Assign) string { return shell.Text(l.source, a) })
	typed := text.Map(call.Args, func(word *syntax.Word) string { return shell.Text(l.source, word) })
	words := text.Map(typed, func(word string) string { return strings.Trim(word, `"'`) })
	l.commands = append(l.commands, &command{
		program: shell.ProgramName(words[0]), words: words, variables: variables,
		typed: slices.Concat(variables, typed), filter: filter,
	})
}

func (l *line) has(c *command) bool {
	return slices.ContainsFunc(l.commands, func(other *command) bool { return slices.Equal(other.all(), c.all()) })
}

func (l *line) onlyShows() bool {
	return !slices.ContainsFunc(l.commands, func(c *command) bool { return !c.onlyShows() })
}

// showsText reports whether the line may print a file or a log, and with it errors that are not its own.
func (l *line) showsText() bool {
	const silent text.Words = "echo set pwd true" // of the shell's own commands
	return slices.ContainsFunc(l.commands, func(c *command) bool {
		return !c.filter && !c.setsUp() && !silent.Has(c.program) && c.onlyShows()
	})
}

// suspects returns the commands that an error most likely came from, in order. The line must have one.
func (l *line) suspects(message string) (best []*command) {
	top, blamesSource := -1, diagnosticOf(message) != "" // which any command may have been given
	for _, c := range l.commands {
		score := 0
		if !c.filter && !c.onlyShows() {
			score += 2
		} else if !c.filter {
			score++
		}
		said := withoutShell(strings.ToLower(message))
		if strings.HasPrefix(said, c.program+":") || strings.HasSuffix(said, "not found: "+c.program) {
			score += 4
		}
		isNamed := func(word string) bool { return names(message, word) }
		if !blamesSource && slices.ContainsFunc(append(c.all(), c.program), isNamed) {
			score += 2
		}
		if score > top {
			best, top = nil, score
		}
		if score == top {
			best = append(best, c)
		}
	}
	return best
}

func isSeparator(r rune) bool { return strings.ContainsRune(" \t:,;'\"`‘’“”()[]", r) }
