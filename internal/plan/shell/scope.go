package shell

import (
	"cmp"
	"slices"

	"mvdan.cc/sh/v3/expand"

	"grapnel/internal/base/text"
)

// A scope is one state that the shell may be in. Branches and a cd that may
// fail make several. It is an immutable value, and equal scopes are the same state.
type scope struct {
	dir     string
	vars    *bindings // nil if none is set
	params  *[]string // $0 and the positional parameters; nil if unknown
	errexit bool
	dotglob bool // globs match hidden files
}

// bindings is a hash table of shared lists, so a copy is cheap.
type bindings [64]*binding

type binding struct {
	name  string
	value expand.Variable
	next  *binding
}

func bucket(name string) (n uint) {
	for i := range len(name) {
		n = n*31 + uint(name[i])
	}
	return n % uint(len(bindings{}))
}

var noBindings bindings

func (s scope) table() *bindings { return cmp.Or(s.vars, &noBindings) }

func (s scope) get(name string) (expand.Variable, bool) {
	for b := s.table()[bucket(name)]; b != nil; b = b.next {
		if b.name == name {
			return b.value, true
		}
	}
	return expand.Variable{}, false
}

// changedSince returns the names of the variables that may have another value than in an earlier scope.
func (s scope) changedSince(earlier scope) (names []string) {
	for i, b := range s.table() {
		for ; b != nil && b != earlier.table()[i]; b = b.next {
			names = append(names, b.name)
		}
	}
	return names
}

func (s scope) bind(name string, value expand.Variable) scope {
	vars := *s.table()
	next := vars[bucket(name)]
	if next != nil && next.name == name {
		next = next.next // keeps a loop variable from growing the list
	}
	vars[bucket(name)] = &binding{name, value, next}
	s.vars = &vars
	return s
}

func (s scope) set(name, value string) scope { return s.bind(name, stringVar(value)) }

func stringVar(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func listVar(values []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

// union joins sets of scopes. Past a handful, those in one folder are merged,
// and past that the folder itself is unknown.
func union(sets ...[]scope) []scope {
	const handful = 6
	all := text.AppendNew(nil, slices.Concat(sets...)...)
	if len(all) <= handful {
		return all
	}
	var merged []scope
	for _, s := range all {
		i := slices.IndexFunc(merged, func(m scope) bool { return m.dir == s.dir })
		switch {
		case i >= 0:
			merged[i] = merged[i].merge(s)
		case len(merged) < handful:
			merged = append(merged, s)
		default:
			merged[handful-1] = merged[handful-1].merge(s)
			merged[handful-1].dir = Unknown("PWD")
		}
	}
	return merged
}

// merge returns a scope in which all that differs between the two is unknown.
func (s scope) merge(other scope) scope {
	merged := s
	merged.errexit, merged.dotglob = s.errexit && other.errexit, s.dotglob || other.dotglob
	if s.params != other.params {
		merged.params = nil
	}
	for _, name := range slices.Concat(s.changedSince(other), other.changedSince(s)) {
		mine, _ := merged.get(name)
		theirs, _ := other.get(name)
		differs := mine.Str != theirs.Str || !slices.Equal(mine.List, theirs.List)
		if differs && mine.Str != Unknown(name) {
			merged = merged.set(name, Unknown(name))
		}
	}
	return merged
}

// outcome holds the scopes in which a statement may end, by its exit status.
type outcome struct{ ok, failed []scope }

func either(scopes ...scope) outcome { return outcome{scopes, scopes} }

func (o outcome) all() []scope { return union(o.ok, o.failed) }

func (o outcome) plus(other outcome) outcome {
	return outcome{union(o.ok, other.ok), union(o.failed, other.failed)}
}
