package shell

import (
	"cmp"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// An expansion is the environment in which one word is expanded.
type expansion struct {
	w         *walker
	f         frame
	s         scope
	outputs   map[syntax.Node]string // of the word's substitutions
	defaulted []string               // variables for which the word gives a default
	clipped   []string               // variables of which it takes only a few characters
	globbed   bool
}

// substitutions analyses the commands that are substituted anywhere in a node.
func (w *walker) substitutions(f frame, s scope, node syntax.Node) *expansion {
	x := &expansion{w: w, f: f, s: s, outputs: map[syntax.Node]string{}}
	depth := 0
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
			return true
		case *syntax.CmdSubst:
			x.outputs[node] = w.capture(f, s, node.Stmts)
			return false
		case *syntax.ProcSubst:
			pipe := "/dev/fd/" + strconv.Itoa(100+w.steps)
			w.line.Written[pipe] = w.capture(f, s, node.Stmts)
			x.outputs[node] = pipe
			return false
		case *syntax.ExtGlob: // its pattern is not parsed, and may hold code
			w.line.Approximate = true
		case *syntax.ParamExp:
			if isClip(node) {
				x.clipped = append(x.clipped, node.Param.Value)
			}
			if node.Exp != nil && node.Param != nil && text.Words("- :- = :=").Has(node.Exp.Op.String()) {
				x.defaulted = append(x.defaulted, node.Param.Value)
			}
		}
		depth++
		if depth > maxDepth {
			panic(tooDeep())
		}
		return true
	})
	return x
}

// isClip reports whether an expansion takes too little of a value to give a secret away, as ${KEY:0:8} does.
func isClip(param *syntax.ParamExp) bool {
	const most = 12
	if param.Slice == nil || param.Param == nil || param.Index != nil {
		return false
	}
	word, isWord := param.Slice.Length.(*syntax.Word)
	if !isWord {
		return false
	}
	length, err := strconv.Atoi(word.Lit())
	return err == nil && 0 <= length && length <= most
}

// capture returns what statements in a subshell print.
func (w *walker) capture(f frame, s scope, stmts []*syntax.Stmt) string {
	f.stdout, f.left, f.Diverted = new(strings.Builder), nil, false
	f.captures++
	f.CapturedBy = cmp.Or(f.CapturedBy, "=")
	w.list(f, []scope{s}, stmts)
	return f.stdout.String()
}

func (x *expansion) config() *expand.Config {
	return &expand.Config{
		Env: x,
		CmdSubst: func(out io.Writer, node *syntax.CmdSubst) error {
			_, err := io.WriteString(out, x.outputs[node])
			return err
		},
		ProcSubst: func(node *syntax.ProcSubst) (string, error) { return x.outputs[node], nil },
		ReadDir2:  x.readDir,
		GlobStar:  true,
		ExtGlob:   true,
	}
}

func (x *expansion) readDir(dir string) ([]fs.DirEntry, error) {
	x.globbed = true
	if x.f.Remote { // with no match, the pattern stands for itself
		return nil, nil
	}
	if !Known(dir) {
		return nil, fs.ErrNotExist
	}
	entries, err := x.w.Files.ReadDir(dir)
	spend(&x.w.listed, len(entries)+1, maxListed, "globbed file")
	if err != nil && fspath.Clean(dir) == x.s.dir { // the line may make its folder first
		return nil, nil
	}
	return entries, err
}

func (w *walker) variable(f frame, s scope, name string) expand.Variable {
	return (&expansion{w: w, f: f, s: s}).Get(name)
}

// Get implements expand.Environ.
func (x *expansion) Get(name string) expand.Variable {
	value := x.lookup(name)
	if StartsUnknown(value.Str) && slices.Contains(x.clipped, name) {
		value.Str = Unknown("…")
	}
	x.w.spendBytes(len(value.Str) + len(value.List))
	return value
}

// Each implements expand.Environ. The names of all variables are not known.
func (x *expansion) Each(func(string, expand.Variable) bool) {}

// Set implements expand.WriteEnviron. What an expansion assigns lasts for its word.
func (x *expansion) Set(name string, value expand.Variable) error {
	x.w.assigned(name)
	x.s = x.s.bind(name, value)
	return nil
}

func (x *expansion) lookup(name string) expand.Variable {
	if value, ok := x.s.get(name); ok {
		return value
	}
	if value, ok := x.parameter(name); ok {
		return value
	}
	switch {
	case name == "PWD":
		return stringVar(x.s.dir)
	case name == "IFS":
		return stringVar(" \t\n")
	case strings.HasPrefix(name, "HOME "): // "HOME user" is ~user
		return expand.Variable{}
	case name == "HOME" && x.f.Remote:
		return stringVar("/home/remote")
	case name == "HOME":
		return stringVar(x.w.Home)
	}
	if value, ok := x.w.Lookup(name); ok && (!x.f.Remote || !Known(value)) {
		return stringVar(value)
	}
	switch {
	case slices.Contains(x.defaulted, name):
		return expand.Variable{}
	case name == "TMPDIR":
		return stringVar("/tmp")
	}
	return stringVar(Unknown(name))
}

func (x *expansion) parameter(name string) (expand.Variable, bool) {
	if x.s.params == nil {
		return listVar([]string{Unknown(name)}), name == "@" || name == "*"
	}
	params := *x.s.params
	switch n, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		return listVar(params[1:]), true
	case name == ownPath:
		return stringVar(params[0]), true
	case err != nil || n < 0:
		return expand.Variable{}, false
	case n < len(params):
		return stringVar(params[n]), true
	}
	return expand.Variable{}, true
}

// fields expands words into arguments. It also returns the frame's globbed words, with those among the arguments.
func (w *walker) fields(f frame, s scope, words []*syntax.Word) ([]string, []map[string]bool) {
	var fields []string
	globbed := map[string]bool{}
	for _, word := range words {
		if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\*?[{~`) {
			fields = append(fields, plain)
			continue
		}
		x := w.substitutions(f, s, word)
		if list := x.bareArray(word); list != nil {
			fields = append(fields, list...)
			continue
		}
		config := x.config()
		word, config.DotGlob = globbable(word, s.dotglob)
		expanded, err := safely(func() ([]string, error) { return x.fields(config, word) })
		if err != nil && strings.Contains(err.Error(), "brace expansion") {
			panic(LimitError{"16,384 words in a brace expansion"})
		} else if err != nil {
			expanded = []string{Unknown("…")}
		}
		for i, field := range expanded {
			startsAtHome := field == "~" || strings.HasPrefix(field, "~/")
			if startsAtHome && strings.HasPrefix(word.Lit(), "{") { // which package expand leaves, as in {~,a}
				expanded[i] = x.Get("HOME").Str + field[1:]
			}
			const overhead = 64
			w.spendBytes(len(field) + overhead)
			if x.globbed {
				globbed[field] = true
			}
		}
		fields = append(fields, expanded...)
	}
	if len(globbed) == 0 {
		return fields, f.globbed
	}
	return fields, append(slices.Clip(f.globbed), globbed)
}

// bareArray returns the items of an array if the word is just $name. Bash means the first by that, but zsh all.
func (x *expansion) bareArray(word *syntax.Word) []string {
	param, ok := word.Parts[0].(*syntax.ParamExp)
	if !ok || len(word.Parts) > 1 || !param.Short || param.Param == nil || param.Index != nil {
		return nil
	}
	if value, _ := x.s.get(param.Param.Value); len(value.List) > 1 {
		return x.Get(param.Param.Value).List
	}
	return nil
}

type expander func(*expand.Config, *syntax.Word) (string, error)

// single expands a word that is not split, with literal or expand.Document.
func (w *walker) single(f frame, s scope, word *syntax.Word, how expander) string {
	if word == nil {
		return ""
	}
	x := w.substitutions(f, s, word)
	value, err := safely(func() (string, error) { return how(x.config(), word) })
	if err != nil {
		return Unknown("…")
	}
	w.spendBytes(len(value))
	return value
}

// literal is expand.Literal, which by itself leaves unquoted backslashes in place.
func literal(config *expand.Config, word *syntax.Word) (string, error) {
	var parts []syntax.WordPart
	for _, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			parts = append(parts, part)
			continue
		}
		rest := lit.Value
		for i := strings.IndexByte(rest, '\\'); 0 <= i && i+1 < len(rest); i = strings.IndexByte(rest, '\\') {
			parts = append(parts, &syntax.Lit{Value: rest[:i]}, &syntax.SglQuoted{Value: rest[i+1 : i+2]})
			rest = rest[i+2:]
		}
		parts = append(parts, &syntax.Lit{Value: rest})
	}
	return expand.Literal(config, &syntax.Word{Parts: parts})
}

// safely turns the panics of package expand, which lacks much of zsh, into errors.
func safely[T any](expandWord func() (T, error)) (value T, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case LimitError:
			panic(cause)
		default:
			err = fs.ErrInvalid
		}
	}()
	return expandWord()
}
