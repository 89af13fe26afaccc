package program

import (
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

const (
	findCommands text.Words = "-exec -execdir -ok -okdir"
	fileActions  text.Words = "-fprint -fprint0 -fprintf -fls"
	fdCommands   text.Words = "-x -X --exec --exec-batch"
)

var searchers = []Program{
	{
		// Its arguments are an expression, which findquery.go reads.
		Names: "find gfind", Flags: argv.Grammar{Whole: true},
		Nature: Looking, Unsafe: "-delete -execdir -okdir " + fileActions, Effects: actOnFound,
		Follow: func(c *Call) { c.runOnFound(findCommands, false) },
	},
	{
		Names: "fd fdfind", Nature: Looking, Unsafe: fdCommands + " -l --list-details",
		Flags:  argv.Grammar{Valued: "-e -t -d -E -S -j -c -o --extension --type --max-depth --exclude --size"},
		Follow: func(c *Call) { c.runOnFound(fdCommands, true) },
	},
}

// runOnFound follows the commands that a search runs on what it finds.
func (c *Call) runOnFound(starts text.Words, appends bool) {
	if c.Has("-delete") {
		c.MayRemove()
	}
	for args := c.Args; ; {
		start := slices.IndexFunc(args, starts.Has)
		if start < 0 {
			return
		}
		args = args[start+1:]
		end := slices.IndexFunc(args, text.Words("; +").Has)
		if end < 0 {
			end = len(args)
		}
		words, used := substitute(args[:end], "{}", c.Output())
		if !used && appends {
			words = append(words, c.Output())
		}
		c.Start(words...)
		args = args[end:]
	}
}

func actOnFound(c *Call) {
	_, q := parseFind(c.Args)
	c.writeFiles(q.written...)
	if q.deletes {
		c.affectFound(effect.Effect{Kind: effect.Delete}, c.Command, c.Args)
	}
}

// lister returns the call of find or ls whose output a word is, or nil. A filter is taken to pass every path.
func (c *Call) lister(word string) *Call {
	const filters text.Words = "sort head tail uniq tr grep egrep findstr"
	source := c.printer(word)
	for source != nil && filters.Has(source.Name) {
		source = source.previousStage()
	}
	if source == nil || source.Name != "find" && !source.listsOperands() {
		return nil
	}
	return source
}

// listsOperands reports whether the call is one of ls that prints its operands, and not what is in them.
func (c *Call) listsOperands() bool {
	isFolder := func(word string) bool { return fspath.IsDir(c.Abs(word)) }
	return c.Name == "ls" && len(c.Operands) > 0 && (c.Has("-d") || !slices.ContainsFunc(c.Operands, isFolder))
}

// affectListed records an effect on the paths that a lister prints.
func (c *Call) affectListed(e effect.Effect, lister *Call) {
	e.Bulk = true
	if lister.Name == "find" {
		c.affectFound(e, lister.Command, lister.Args)
		return
	}
	for _, word := range lister.Operands {
		e.Named = lister.Abs(word)
		c.affectNamed(e, false)
	}
}

// affectGlobs records an effect on the words of a program that expands patterns itself.
func (c *Call) affectGlobs(e effect.Effect, words []string) {
	for _, word := range words {
		root, pattern := doublestar.SplitPattern(word)
		if !strings.ContainsAny(pattern, "*?") || !shell.Known(word) {
			c.affect(e, word)
			continue
		}
		whole := strings.TrimSuffix(root, "/") + "/" + strings.ReplaceAll(pattern, "**/", "*")
		search := []string{root, "-mindepth", "1", "-path", whole}
		if !strings.Contains(pattern, "**") {
			search = append(search, "-maxdepth", strconv.Itoa(strings.Count(pattern, "/")+1))
		}
		c.affectFound(e, c.Command, search)
	}
}

// affectFound records an effect on what find, given the arguments, matches. Only for
// a local change does it search; otherwise the names in the call stand for the matches.
func (c *Call) affectFound(e effect.Effect, find *shell.Command, args []string) {
	roots, q := parseFind(args)
	deletes := e.Kind == effect.Delete
	if deletes && q.onlyEmpty {
		return
	}
	for _, root := range roots {
		whole := e
		whole.Named, whole.Tree, whole.Within, whole.Bulk = find.Abs(root), true, q.filters, true
		cannotSearch := find.Remote || !shell.Known(whole.Named)
		switch {
		case (e.Kind == effect.Read || e.Kind == effect.Use) && len(q.names) > 0:
			for _, name := range q.names {
				whole.Named = find.Abs(root + "/" + name)
				c.affectNamed(whole, true)
			}
		case !e.Kind.Changes(), cannotSearch, deletes && !q.filters && !q.followsLinks:
			c.affectNamed(whole, true)
		default:
			c.affectMatches(e, whole, root, q)
		}
	}
}

func parseFind(args []string) (roots []string, q *query) {
	var options []string
	for len(args) > 0 && text.Words("-H -L -P -E -x").Has(args[0]) {
		options, args = append(options, args[0]), args[1:]
	}
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && !text.Words("( !").Has(args[0]) {
		roots, args = append(roots, args[0]), args[1:]
	}
	if roots == nil {
		roots = []string{"."}
	}
	return roots, parseQuery(options, args)
}

// affectMatches records the matches under one root. A search too large to repeat stands for its root.
func (c *Call) affectMatches(e, whole effect.Effect, root string, q *query) {
	top := fspath.Real(whole.Named)
	s := search{query: q, skipsMatches: e.Tree, entered: map[string]bool{}}
	isSystemFolder := strings.Count(top, "/") <= 1 && top != c.Project
	if info, err := os.Stat(top); err == nil && !isSystemFolder {
		s.visit(top, &foundFile{path: root, entry: fs.FileInfoToDirEntry(info)})
	}
	if isComplete := s.seen <= mostSearched; len(s.found) == 0 || !isComplete {
		// The root still says where the command is aimed.
		whole.Tree = !isComplete || s.seen == 0
		if len(q.names) == 1 && !q.hasAlternatives && !fspath.Within(c.Project, top) { // and the name, at what
			whole.Named, whole.Tree, whole.Within = fspath.Abs(whole.Named, q.names[0]), e.Tree, false
		}
		if e.Kind == effect.Delete {
			c.affectNamed(whole, true)
		}
		return
	}
	e.Bulk = true
	for _, match := range s.found {
		e.Named, e.Path = match, match
		c.emit(e)
	}
}

const mostSearched = 200_000

// A search does what find would.
type search struct {
	*query
	skipsMatches bool            // it does not enter a folder that matches
	entered      map[string]bool // the folders that links have led to
	found        []string
	seen         int
}

func (s *search) visit(file string, f *foundFile) {
	s.seen++
	if s.seen > mostSearched {
		return
	}
	inside := file
	if s.followsLinks && f.entry.Type() == fs.ModeSymlink {
		info, err := os.Stat(file)
		inside = fspath.Real(file)
		if err == nil && !s.entered[inside] {
			s.entered[inside], f.entry = true, fs.FileInfoToDirEntry(info)
		}
	}
	if f.depth >= s.minDepth && s.matches(f) {
		s.found = append(s.found, file)
		f.pruned = f.pruned || s.skipsMatches
	}
	if !f.entry.IsDir() || f.pruned || f.depth >= s.maxDepth {
		return
	}
	entries, _ := os.ReadDir(inside) // find reports a folder that it cannot read, and goes on
	for _, entry := range entries {
		printed := strings.TrimSuffix(f.path, "/") + "/" + entry.Name()
		s.visit(inside+"/"+entry.Name(), &foundFile{path: printed, entry: entry, depth: f.depth + 1})
	}
}
