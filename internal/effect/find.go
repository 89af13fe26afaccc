package effect

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/fspath"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// listed records an effect on the paths that another command prints, and
// reports whether those can be told. A filter is taken to pass them all.
func (c *collector) listed(e Effect, source *shell.Command) bool {
	for text.Words("sort head tail uniq tr grep egrep").Has(source.Name) {
		if source = c.line.Source(source.Stdin); source == nil {
			return false
		}
	}
	e.Bulk = true
	switch source.Name {
	case "find":
		c.found(e, source)
	case "ls":
		a := shell.ParseArgs(source.Args, "")
		if len(a.Operands) == 0 || !a.Has("-d") && slices.ContainsFunc(a.Operands, func(p string) bool { return fspath.IsDir(source.Abs(p)) }) {
			return false
		}
		for _, word := range a.Operands {
			e.Named = source.Abs(word)
			c.resolved(e, false)
		}
	default:
		return false
	}
	return true
}

// globs records an effect on the words of a program that expands patterns itself.
func (c *collector) globs(e Effect, words []string) {
	for _, word := range words {
		root, pattern := doublestar.SplitPattern(word)
		if !strings.ContainsAny(pattern, "*?") || !shell.Known(word) {
			c.add(e, word)
			continue
		}
		find := *c.command
		find.Args = []string{root, "-mindepth", "1", "-path", strings.TrimSuffix(root, "/") + "/" + strings.ReplaceAll(pattern, "**/", "*")}
		if !strings.Contains(pattern, "**") {
			find.Args = append(find.Args, "-maxdepth", strconv.Itoa(strings.Count(pattern, "/")+1))
		}
		c.found(e, &find)
	}
}

// found records an effect on what a call of find matches. Only for a local
// change does it search; otherwise the names in the call stand for the matches.
func (c *collector) found(e Effect, find *shell.Command) {
	roots, q := parseFind(find.Args)
	if q.onlyEmpty && e.Kind == Delete {
		return
	}
	for _, root := range roots {
		whole := e
		whole.Named, whole.Tree, whole.Within, whole.Bulk = find.Abs(root), true, q.filters, true
		switch {
		case e.Kind == Read || e.Kind == Use:
			if len(q.names) == 0 {
				c.resolved(whole, true)
			}
			for _, name := range q.names {
				whole.Named = find.Abs(root + "/" + name)
				c.resolved(whole, true)
			}
		case e.Kind == Own || find.Remote || !shell.Known(whole.Named) || e.Kind == Delete && !q.filters:
			c.resolved(whole, true)
		default:
			c.searched(e, whole, root, q)
		}
	}
}

func parseFind(args []string) (roots []string, q *query) {
	for len(args) > 0 && text.Words("-H -L -P -E -x").Has(args[0]) {
		args = args[1:]
	}
	n := slices.IndexFunc(append(slices.Clip(args), "-"), func(arg string) bool { return arg == "(" || arg == "!" || strings.HasPrefix(arg, "-") })
	if n == 0 {
		return []string{"."}, parseQuery(args)
	}
	return args[:n], parseQuery(args[n:])
}

// searched records the matches under one root. A search too large to repeat stands for its root.
func (c *collector) searched(e, whole Effect, root string, q *query) {
	const most = 200_000
	top := fspath.Real(whole.Named)
	var matches []string
	seen, complete := 0, true
	if strings.Count(top, "/") > 1 { // never search / or a folder straight under it
		_ = filepath.WalkDir(top, func(file string, entry fs.DirEntry, err error) error {
			if seen++; seen > most {
				complete = false
				return fs.SkipAll
			}
			if err != nil {
				return nil // find reports it and goes on
			}
			rel, _ := fspath.Rel(top, filepath.ToSlash(file))
			f := &foundFile{path: root, entry: entry}
			if rel != "." {
				f.path, f.depth = strings.TrimSuffix(root, "/")+"/"+rel, strings.Count(rel, "/")+1
			}
			if f.depth >= q.minDepth && q.matches(f) {
				matches = append(matches, filepath.ToSlash(file))
				f.pruned = f.pruned || e.Tree
			}
			if entry.IsDir() && (f.pruned || f.depth >= q.maxDepth) {
				return fs.SkipDir
			}
			return nil
		})
	}
	if len(matches) == 0 || !complete {
		// The root still says where the command is aimed.
		whole.Tree = !complete || seen == 0
		if e.Kind == Delete {
			c.resolved(whole, true)
		}
		return
	}
	e.Bulk = true
	for _, match := range matches {
		e.Named, e.Path = match, match
		c.Effects = append(c.Effects, e)
	}
}

type foundFile struct {
	path          string // as find prints it
	entry         fs.DirEntry
	depth         int
	pruned, acted bool
}

// A query is find's expression. A test that is not understood is taken to hold.
type query struct {
	args               []string
	test               test
	names              []string // that it looks for
	minDepth, maxDepth int
	filters, acts      bool
	deletes, onlyEmpty bool
	negations, nesting int
}

type test func(*foundFile) bool

func parseQuery(args []string) *query {
	q := &query{args: args, maxDepth: 1 << 20}
	q.test = q.or()
	q.onlyEmpty = slices.Contains(args, "-empty") && !text.Words("-o -or ! -not").HasAny(args)
	return q
}

func (q *query) matches(f *foundFile) bool {
	held := q.test(f)
	return f.acted || held && !q.acts
}

func (q *query) next() string {
	if len(q.args) == 0 {
		return ""
	}
	arg := q.args[0]
	q.args = q.args[1:]
	return arg
}

func (q *query) at(words text.Words) bool { return len(q.args) > 0 && words.Has(q.args[0]) }

func (q *query) or() test {
	var alternatives [][]test
	for more := true; more; more = q.at("-o -or") && q.next() != "" {
		var all []test
		for len(q.args) > 0 && !q.at("-o -or )") {
			all = append(all, q.primary())
		}
		alternatives = append(alternatives, all)
	}
	return func(f *foundFile) bool {
		return slices.ContainsFunc(alternatives, func(all []test) bool {
			return !slices.ContainsFunc(all, func(t test) bool { return !t(f) })
		})
	}
}

func (q *query) primary() test {
	const deepest = 100
	q.nesting++
	defer func() { q.nesting-- }()
	switch arg := q.next(); {
	case q.nesting > deepest:
	case arg == "(":
		defer q.next()
		return q.or()
	case arg == "!" || arg == "-not":
		q.negations++
		inner := q.primary()
		q.negations--
		return func(f *foundFile) bool { return !inner(f) }
	case text.Words("-name -iname -path -ipath -wholename").Has(arg):
		return q.pattern(arg, q.next())
	case arg == "-type":
		kinds := q.next()
		q.filters = q.filters || kinds != "f"
		return func(f *foundFile) bool {
			return strings.Contains(kinds, map[fs.FileMode]string{0: "f", os.ModeDir: "d", os.ModeSymlink: "l"}[f.entry.Type()])
		}
	case arg == "-maxdepth":
		q.filters = true
		q.maxDepth, _ = strconv.Atoi(q.next())
	case arg == "-mindepth":
		q.filters = true
		q.minDepth, _ = strconv.Atoi(q.next())
	case arg == "-prune":
		return func(f *foundFile) bool { f.pruned = true; return true }
	case text.Words("-delete -print -print0 -exec -execdir -ok -okdir").Has(arg):
		for takesCommand := strings.Contains(arg, "exec") || strings.Contains(arg, "ok"); takesCommand && len(q.args) > 0; {
			takesCommand = !text.Words("; +").Has(q.next())
		}
		q.acts, q.deletes = true, q.deletes || arg == "-delete"
		return func(f *foundFile) bool { f.acted = true; return true }
	case !text.Words("-depth -xdev -a -and -mount").Has(arg):
		q.filters = true
		if !text.Words("-empty -readable -writable -executable -nouser -nogroup -true -false -ls -follow -daystart").Has(arg) {
			q.next() // its value
		}
	}
	holds := q.negations%2 == 0
	return func(*foundFile) bool { return holds }
}

func (q *query) pattern(kind, glob string) test {
	q.filters = true
	byName, folded := strings.HasSuffix(kind, "name") && kind != "-wholename", kind[1] == 'i'
	if byName && q.negations == 0 && !q.at("-prune") {
		q.names = append(q.names, glob)
	}
	// In find's patterns a star also matches slashes.
	plain := func(s string) string {
		if folded {
			s = strings.ToLower(s)
		}
		return strings.ReplaceAll(s, "/", "\x01")
	}
	glob = plain(strings.ReplaceAll(shell.Fill(glob, "*"), "[!", "[^"))
	return func(f *foundFile) bool {
		subject := f.path
		if byName {
			subject = path.Base(subject)
		}
		matched, _ := path.Match(glob, plain(subject))
		return matched
	}
}
