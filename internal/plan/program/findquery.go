package program

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/shell"
)

type foundFile struct {
	path          string // as find prints it
	entry         fs.DirEntry
	depth         int
	pruned, acted bool
}

// A query is find's expression. A test that is not understood is taken to hold.
type query struct {
	args               []string // that are yet to be read
	test               test
	names              []string // that it looks for
	written            []string // the files that it prints into
	minDepth, maxDepth int
	filters            bool // it may pass over some files
	acts               bool // it has an action, so that only the files which reach one match
	deletes, onlyEmpty bool
	extended           bool // its regular expressions are POSIX's extended ones
	hasAlternatives    bool
	followsLinks       bool
	negations, nesting int // around the test that is being read
}

type test func(*foundFile) bool

// parseQuery reads an expression, given the options that stood before the roots.
func parseQuery(options, args []string) *query {
	q := &query{args: args, maxDepth: 1 << 20, extended: slices.Contains(options, "-E")}
	q.followsLinks = slices.Contains(options, "-L") || slices.Contains(args, "-follow")
	q.test = q.or()
	q.hasAlternatives = text.Words("-o -or").HasAny(args)
	q.onlyEmpty = slices.Contains(args, "-empty") && !q.hasAlternatives && !text.Words("! -not").HasAny(args)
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
	var all []test
	for len(q.args) > 0 && !q.at(")") {
		if q.at("-o -or") {
			q.next()
			alternatives, all = append(alternatives, all), nil
		} else {
			all = append(all, q.primary())
		}
	}
	alternatives = append(alternatives, all)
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
	case text.Words("-name -iname -path -ipath -wholename -iwholename").Has(arg):
		return q.pattern(arg, q.next())
	case arg == "-regextype":
		q.extended = text.Words("extended egrep awk").HasAny(text.Parts(q.next()))
	case arg == "-regex" || arg == "-iregex":
		q.filters = true
		if pattern, err := q.compile(q.next(), arg == "-iregex"); err == nil {
			return func(f *foundFile) bool { return pattern.MatchString(f.path) }
		}
	case arg == "-type":
		kinds := q.next()
		q.filters = q.filters || kinds != "f"
		return func(f *foundFile) bool {
			letters := map[fs.FileMode]string{0: "f", os.ModeDir: "d", os.ModeSymlink: "l"}
			return strings.Contains(kinds, letters[f.entry.Type()])
		}
	case arg == "-maxdepth":
		q.filters = true
		q.maxDepth, _ = strconv.Atoi(q.next())
	case arg == "-mindepth":
		q.filters = true
		q.minDepth, _ = strconv.Atoi(q.next())
	case arg == "-prune":
		return func(f *foundFile) bool { f.pruned = true; return true }
	case fileActions.Has(arg):
		q.written = append(q.written, q.next())
	case findCommands.Has(arg), text.Words("-delete -print -print0").Has(arg):
		for inCommand := findCommands.Has(arg); inCommand && len(q.args) > 0; {
			inCommand = !text.Words("; +").Has(q.next())
		}
		q.acts, q.deletes = true, q.deletes || arg == "-delete"
		return func(f *foundFile) bool { f.acted = true; return true }
	case !text.Words("-depth -xdev -a -and -mount").Has(arg):
		q.filters = true
		const bare text.Words = "-empty -readable -writable -executable -nouser -nogroup -true -false -ls -follow -daystart"
		if !bare.Has(arg) {
			q.next() // its value
		}
	}
	holds := q.negations%2 == 0
	return func(*foundFile) bool { return holds }
}

// compile reads a regular expression, which must match the whole path.
func (q *query) compile(pattern string, folded bool) (*regexp.Regexp, error) {
	if !q.extended { // Emacs's dialect
		pattern = swapEscapes(pattern, "()|{}")
	}
	if folded {
		pattern = "(?i)" + pattern
	}
	return regexp.Compile("(?s)^(?:" + shell.Fill(pattern, ".*") + ")$")
}

func (q *query) pattern(kind, glob string) test {
	q.filters = true
	byName, folded := kind == "-name" || kind == "-iname", kind[1] == 'i'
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
