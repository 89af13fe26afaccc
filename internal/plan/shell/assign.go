package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) assign(f frame, s scope, a *syntax.Assign) scope {
	if a.Name == nil { // as in export $(…)
		w.single(f, s, a.Value, literal)
		w.line.Approximate = true
		return s
	}
	w.assigned(a.Name.Value)
	switch {
	case a.Naked:
		return s
	case a.Index != nil:
		w.substitutions(f, s, a)
		return s.set(a.Name.Value, Unknown(a.Name.Value))
	}
	var old expand.Variable
	if a.Append {
		old = w.variable(f, s, a.Name.Value)
	}
	f.CapturedBy = "="
	if a.Array == nil {
		return s.set(a.Name.Value, old.Str+w.single(f, s, a.Value, literal))
	}
	var words []*syntax.Word
	for _, element := range a.Array.Elems {
		if element.Value != nil {
			words = append(words, element.Value)
		}
	}
	items, _ := w.fields(f, s, words)
	return s.bind(a.Name.Value, listVar(slices.Concat(old.List, items)))
}

func (w *walker) declare(f frame, s scope, decl *syntax.DeclClause) scope {
	f.CapturedBy = decl.Variant.Value
	for _, a := range decl.Args {
		s = w.assign(f, s, a)
		if a.Name != nil {
			w.line.Exported = append(w.line.Exported, a.Name.Value)
		}
	}
	return s
}

// emptyUnset is for text such as "DIR=/srv/app; rm -r $DIR/*", which a shell has expanded before handing it on.
// A variable that only the text sets was empty then. It returns the text without those, and their names.
func (w *walker) emptyUnset(source string) (string, []string) {
	expanded := Variables(source)
	if len(expanded) == 0 {
		return source, nil
	}
	file, err := Parse(source)
	if err != nil {
		return source, nil
	}
	var emptied []string
	for node := range syntax.Preorder(file) {
		name := nameSetBy(node)
		if !slices.Contains(expanded, name) || slices.Contains(emptied, name) {
			continue
		}
		_, isInherited := w.Lookup(name)
		isPassedOn := strings.Contains(Text(source, node), Unknown(name)) // as in A=$A
		if !isInherited && !isPassedOn {
			emptied = append(emptied, name)
		}
	}
	for _, name := range emptied {
		source = strings.ReplaceAll(source, Unknown(name), "")
	}
	return source, emptied
}

// nameSetBy returns the variable that an assignment or the head of a loop sets, or "".
func nameSetBy(node syntax.Node) string {
	switch node := node.(type) {
	case *syntax.Assign:
		if node.Name != nil && !node.Naked {
			return node.Name.Value
		}
	case *syntax.WordIter:
		return node.Name.Value
	}
	return ""
}

// assigned notes a variable that is set, which other programs see if the shell inherited it.
func (w *walker) assigned(name string) {
	if _, inherited := w.Lookup(name); inherited || strings.EqualFold(name, "PATH") {
		w.line.Exported = append(w.line.Exported, name)
	}
}
