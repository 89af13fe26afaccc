package recipe

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// expand replaces the variables and functions of make in s.
func (m *maker) expand(s string) string {
	defer m.nest()()
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(s, "$")
		out.WriteString(before)
		if rest == "" {
			return out.String()
		}
		value := "$"
		switch end := lex.Closing(rest); {
		case end > 0 && rest[0] != '[':
			value, s = m.reference(rest[1:end]), rest[end+1:]
		case rest[0] == '$':
			s = rest[1:]
		default:
			value, s = m.lookup(rest[:1]), rest[1:]
		}
		m.spend(len(value))
		out.WriteString(value)
	}
}

// lookup returns the value of a variable. One that the file does not set is left to the shell.
func (m *maker) lookup(name string) string {
	v, isSet := m.variables[name]
	switch {
	case !isKnown(name) || slices.Contains(m.expanding, name):
		return unknown
	case name == "@D" || name == "<D":
		return path.Dir(m.lookup(name[:1]))
	case name == "@F" || name == "<F":
		return path.Base(m.lookup(name[:1]))
	case !isSet:
		return inherited(name, "")
	case v.expanded:
		return v.value
	}
	m.expanding = append(m.expanding, name)
	defer func() { m.expanding = m.expanding[:len(m.expanding)-1] }()
	return m.expand(v.value)
}

// reference returns the value of what stands in $(…).
func (m *maker) reference(inside string) string {
	m.spend(len(inside))
	name, rest, hasMore := lex.CutOutside(inside, " \t:")
	if !hasMore {
		return m.lookup(m.expand(name))
	}
	if inside[len(name)] != ':' {
		return m.control(name, lex.SplitOutside(strings.TrimSpace(rest), ","))
	}
	from, to, _ := strings.Cut(m.expand(rest), "=")
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.function("patsubst", from, to, m.lookup(m.expand(name)))
}

// control evaluates the functions that decide for themselves which arguments to expand.
func (m *maker) control(name string, arguments []string) string {
	whole := strings.Join(arguments, ",")
	for len(arguments) < 3 { // the missing ones are empty
		arguments = append(arguments, "")
	}
	switch name {
	case "if":
		if strings.TrimSpace(m.expand(arguments[0])) != "" {
			return m.expand(arguments[1])
		}
		return m.expand(arguments[2])
	case "or":
		for _, argument := range arguments {
			if value := strings.TrimSpace(m.expand(argument)); value != "" {
				return value
			}
		}
		return ""
	case "foreach":
		var results []string
		for word := range strings.FieldsSeq(m.expand(arguments[1])) {
			restore := m.shadow(strings.TrimSpace(m.expand(arguments[0])), word)
			results = append(results, m.expand(arguments[2]))
			restore()
		}
		return strings.Join(results, " ")
	case "shell":
		return outputOf(m.expand(whole))
	case "eval":
		m.read(m.expand(whole))
		return ""
	}
	arguments = text.Map(arguments, m.expand)
	if name != "call" {
		return m.function(name, arguments[0], arguments[1], arguments[2])
	}
	for i, value := range arguments {
		defer m.shadow(strconv.Itoa(i), value)()
	}
	return m.lookup(strings.TrimSpace(arguments[0]))
}

// shadow sets a variable until the returned function is called.
func (m *maker) shadow(name, value string) (restore func()) {
	outer, isSet := m.variables[name]
	m.set(name, value)
	return func() {
		m.variables[name] = outer
		if !isSet {
			delete(m.variables, name)
		}
	}
}

// function evaluates a function of text, given its first three arguments.
func (m *maker) function(name, a, b, c string) string {
	m.spend(len(a)*strings.Count(b, " ") + len(b)*strings.Count(c, " "))
	switch name {
	case "info", "warning", "error":
		return ""
	case "wildcard", "abspath", "realpath", "strip", "sort": // the shell expands patterns, and knows the folder
		return strings.TrimSpace(a)
	}
	// A command's output and a pattern stand for words that are not known yet.
	isOpen := func(list string) bool { return strings.Contains(list, "$(") || strings.Contains(list, "*") }
	filtersUnknown := strings.HasPrefix(name, "filter") && (isOpen(b) || !isKnown(a+b))
	if filtersUnknown || strings.Contains(a+b+c, "$(") {
		return unknown
	}
	switch name {
	case "subst":
		if a == "" {
			return c
		}
		m.spend(len(b) * strings.Count(c, a))
		return strings.ReplaceAll(c, a, b)
	case "patsubst":
		return eachWord(c, func(word string) string {
			if stem, ok := matchPattern(strings.TrimSpace(a), word); ok {
				return strings.Replace(strings.TrimSpace(b), "%", stem, 1)
			}
			return word
		})
	case "filter", "filter-out":
		return eachWord(b, func(word string) string {
			matches := func(pattern string) bool { _, ok := matchPattern(pattern, word); return ok }
			if slices.ContainsFunc(strings.Fields(a), matches) != (name == "filter") {
				return ""
			}
			return word
		})
	case "findstring":
		if strings.Contains(b, a) {
			return a
		} else if isKnown(a + b) {
			return ""
		}
	case "addprefix":
		return eachWord(b, func(word string) string { return a + word })
	case "addsuffix":
		return eachWord(b, func(word string) string { return word + a })
	case "dir":
		return eachWord(a, func(word string) string { return path.Dir(word) + "/" })
	case "notdir":
		return eachWord(a, path.Base)
	case "basename":
		return eachWord(a, func(word string) string { return strings.TrimSuffix(word, path.Ext(word)) })
	case "firstword":
		return wordRange(a, "1", "1")
	case "lastword":
		last := strconv.Itoa(len(strings.Fields(a)))
		return wordRange(a, last, last)
	case "word":
		return wordRange(b, a, a)
	case "wordlist":
		return wordRange(c, a, b)
	case "words":
		return strconv.Itoa(len(strings.Fields(a)))
	}
	return unknown
}

func eachWord(list string, change func(string) string) string {
	var results []string
	for word := range strings.FieldsSeq(list) {
		if result := change(word); result != "" {
			results = append(results, result)
		}
	}
	return strings.Join(results, " ")
}

// wordRange returns the words from one position to another, counted from 1.
func wordRange(list, from, to string) string {
	words := strings.Fields(list)
	first, _ := strconv.Atoi(strings.TrimSpace(from)) // make stops at a bad number
	last, _ := strconv.Atoi(strings.TrimSpace(to))
	last = min(last, len(words))
	if first < 1 || first > last {
		return ""
	}
	return strings.Join(words[first-1:last], " ")
}
