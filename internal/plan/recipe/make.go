package recipe

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
)

// Make returns what make would run for the goals, or for the default goal if there are none, with prerequisites
// first. Every target is taken to be out of date, and both sides of a condition that cannot be decided are read.
// The variables are those of the command line. Include returns the text of an included file.
func Make(
	makefile string, goals []string, variables map[string]string, include func(name string) (string, bool),
) ([]Step, error) {
	m := &maker{include: include, variables: map[string]variable{}, rules: map[string]*rule{}, made: map[string]bool{}}
	for name, value := range map[string]string{
		"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "g++", "AR": "ar", "SHELL": "/bin/sh", "CURDIR": "${PWD}",
		"MAKEFILE_LIST": "Makefile", "MAKECMDGOALS": strings.Join(goals, " "), "OS": "",
	} {
		m.set(name, value)
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		m.variables[name] = variable{value: variables[name], fixed: true}
		m.exported = append(m.exported, name)
	}
	err := limited(func() {
		m.read(makefile)
		if len(goals) == 0 {
			goals = strings.Fields(m.lookup(".DEFAULT_GOAL"))
		}
		for _, goal := range goals {
			m.make(goal)
		}
	})
	return m.steps, err
}

type maker struct {
	budget
	include   func(name string) (string, bool)
	variables map[string]variable
	exported  []string
	rules     map[string]*rule
	patterns  []string // the targets that hold a %
	expanding []string // the variables being expanded
	made      map[string]bool
	steps     []Step
}

type variable struct {
	value    string
	expanded bool // it was set with :=
	fixed    bool // it was set on the command line, so the file cannot change it
}

type rule struct {
	prerequisites []string
	assignments   []string // that hold for this target and its prerequisites
	lines         []string
}

// set gives a variable a value that is not expanded again.
func (m *maker) set(name, value string) { m.variables[name] = variable{value: value, expanded: true} }

// make adds the steps of a target, once.
func (m *maker) make(target string) {
	defer m.nest()()
	if m.made[target] {
		return
	}
	m.made[target] = true
	m.spend(len(m.patterns))
	r, stem := m.ruleFor(target)
	if len(r.assignments) > 0 {
		m.spend(len(m.variables))
		outer := maps.Clone(m.variables)
		defer func() { m.variables = outer }()
		for _, assignment := range r.assignments {
			m.assign(assignment)
		}
	}
	for _, prerequisite := range r.prerequisites {
		m.make(prerequisite)
	}
	all := strings.Join(r.prerequisites, " ")
	first, _, _ := strings.Cut(all, " ")
	for name, value := range map[string]string{"@": target, "<": first, "^": all, "+": all, "?": all, "*": stem} {
		m.set(name, value)
	}
	m.addSteps(target, r.lines)
}

// ruleFor returns the target's own rule, completed by a pattern rule if it has no recipe.
func (m *maker) ruleFor(target string) (r rule, stem string) {
	if own := m.rules[target]; own != nil {
		r = *own
	}
	isPhony := m.rules[".PHONY"] != nil && slices.Contains(m.rules[".PHONY"].prerequisites, target)
	if isPhony || r.lines != nil {
		return r, ""
	}
	for _, pattern := range m.patterns {
		// A rule for any name at all is for the goals: a source file has no rule, and needs none.
		isTooWide := pattern == "%" && m.depth > 1
		if stem, matches := matchPattern(pattern, target); matches && !isTooWide {
			r.lines = m.rules[pattern].lines
			r.prerequisites = append(withStem(m.rules[pattern].prerequisites, stem), r.prerequisites...)
			return r, stem
		}
	}
	return r, ""
}

// withStem returns the names that patterns make of a stem.
func withStem(patterns []string, stem string) []string {
	return text.Map(patterns, func(pattern string) string { return strings.Replace(pattern, "%", stem, 1) })
}

func (m *maker) addSteps(target string, lines []string) {
	var scripts []string
	for _, line := range lines {
		for _, command := range logicalLines(m.expand(m.withoutUnsetPrefix(line))) { // a variable may hold several
			command = strings.TrimLeft(command, "@-+ \t")
			if command != "" && command[0] != '#' {
				scripts = append(scripts, strings.ReplaceAll(command, "\\\n\t", "\\\n"))
			}
		}
	}
	if m.rules[".ONESHELL"] != nil && scripts != nil {
		scripts = []string{strings.Join(scripts, "\n")}
	}
	for _, script := range scripts {
		m.steps = append(m.steps, Step{target, m.exportsFor(script) + script})
	}
}

// withoutUnsetPrefix drops a variable such as $(QUIET) or $(SUDO) from before a command, if the file does not set it.
func (m *maker) withoutUnsetPrefix(line string) string {
	inside, isReference := strings.CutPrefix(strings.TrimLeft(line, "@-+ \t"), "$(")
	name, rest, _ := strings.Cut(inside, ")")
	_, isSet := m.variables[name]
	isPrefix := isReference && syntax.ValidName(name) && !strings.HasPrefix(rest, "/")
	if isPrefix && !isSet {
		return rest
	}
	return line
}

// exportsFor returns shell text that sets the exported variables which a script names.
func (m *maker) exportsFor(script string) (code string) {
	for _, name := range m.exported {
		m.spend(0)
		if _, isSet := m.variables[name]; isSet && usesVariable(script, name) {
			code += "export " + name + "=" + quoted(m.lookup(name)) + "\n"
		}
	}
	return code
}

// matchPattern returns what the % of a pattern stands for in a word.
func matchPattern(pattern, word string) (stem string, ok bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	if !isPattern {
		return "", pattern == word
	}
	stem, starts := strings.CutPrefix(word, prefix)
	stem, ends := strings.CutSuffix(stem, suffix)
	return stem, starts && ends
}
