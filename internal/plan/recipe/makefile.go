package recipe

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// The directives of a makefile, other than define.
const (
	conditionals text.Words = "ifeq ifneq ifdef ifndef else endif"
	includes     text.Words = "include -include sinclude"
	modifiers    text.Words = "export override private"
)

// A condition is an open ifeq or one of its kin.
type condition struct {
	skipping bool // the current branch is not taken
	decided  bool // an earlier branch was certainly taken
}

// read takes in the variables and rules of a makefile.
func (m *maker) read(makefile string) {
	defer m.nest()()
	var current []*rule
	var conditions []condition
	lines := logicalLines(text.Normalize([]byte(makefile)))
	for i := 0; i < len(lines); i++ {
		m.spend(len(lines[i]) + len(conditions) + len(current))
		skipping := slices.ContainsFunc(conditions, func(c condition) bool { return c.skipping })
		recipePrefix := cmp.Or(m.variables[".RECIPEPREFIX"].value, "\t")[:1]
		if command, ok := strings.CutPrefix(lines[i], recipePrefix); ok && current != nil {
			if !skipping {
				addLine(current, command)
			}
			continue
		}
		line := joinContinued(withoutComment(lines[i]))
		switch word, rest := firstWord(line); {
		case line == "":
		case conditionals.Has(word):
			conditions = m.branch(conditions, word, rest)
		case word == "define":
			body := definition(lines[i+1:])
			i += len(body) + 1
			if !skipping {
				name := strings.TrimRight(rest, ":+?= ")
				m.variables[m.expand(name)] = variable{value: strings.Join(body, "\n")}
			}
		case skipping:
		case includes.Has(word):
			m.readIncluded(rest)
		case modifiers.Has(word) || isAssignment(line):
			m.assign(line)
			current = nil
		default:
			current = m.addRule(line)
		}
	}
}

func addLine(rules []*rule, line string) {
	for _, r := range rules {
		r.lines = append(r.lines, line)
	}
}

func withoutComment(line string) string {
	const escaped = "\x00" // holds the place of a # that starts no comment
	code, _, _ := strings.Cut(strings.ReplaceAll(line, `\#`, escaped), "#")
	return strings.ReplaceAll(code, escaped, "#")
}

func joinContinued(line string) string {
	return strings.Join(text.Map(strings.Split(line, "\\\n"), strings.TrimSpace), " ")
}

func firstWord(line string) (word, rest string) {
	end := strings.IndexAny(line+" ", " \t(")
	return line[:end], strings.TrimSpace(line[end:])
}

// definition returns the lines before the endef that closes a define.
func definition(lines []string) []string {
	open := 1
	for i, line := range lines {
		switch word, _ := firstWord(strings.TrimSpace(line)); word {
		case "define":
			open++
		case "endef":
			open--
		}
		if open == 0 {
			return lines[:i]
		}
	}
	return lines
}

func (m *maker) readIncluded(names string) {
	for name := range strings.FieldsSeq(m.expand(names)) {
		name = strings.TrimPrefix(name, "${PWD}/")
		m.spend(0)
		if !isKnown(name) {
			continue
		}
		if content, ok := m.include(name); ok {
			m.read(content)
		}
	}
}

// branch returns the open conditions after a conditional directive.
func (m *maker) branch(open []condition, directive, rest string) []condition {
	switch {
	case strings.HasPrefix(directive, "if"):
		open = append(open, condition{})
	case len(open) == 0:
		return nil
	case directive == "endif":
		return open[:len(open)-1]
	default:
		directive, rest = firstWord(rest)
	}
	holds, certain := m.test(directive, rest)
	last := &open[len(open)-1]
	last.skipping = last.decided || certain && !holds
	last.decided = last.decided || certain && holds
	return open
}

func (m *maker) test(directive, operands string) (holds, certain bool) {
	switch directive {
	case "ifdef", "ifndef":
		v, isSet := m.variables[m.expand(operands)]
		return (v.value != "") == (directive == "ifdef"), isSet
	case "ifeq", "ifneq":
		sides := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(operands))
		if strings.HasPrefix(operands, "(") {
			sides = lex.SplitOutside(strings.TrimSuffix(operands[1:], ")"), ",")
		}
		if len(sides) != 2 {
			return false, false
		}
		left, right := strings.TrimSpace(m.expand(sides[0])), strings.TrimSpace(m.expand(sides[1]))
		return (left == right) == (directive == "ifeq"), isKnown(left + right)
	}
	return true, true
}

// assign carries out a line that sets or exports a variable.
func (m *maker) assign(line string) {
	var given []string
	for word, rest := firstWord(line); modifiers.Has(word); word, rest = firstWord(line) {
		given, line = append(given, word), rest
	}
	name, operator, value := splitAssignment(line)
	name = m.expand(name)
	if slices.Contains(given, "export") {
		m.exported = text.AppendNew(m.exported, strings.Fields(name)...)
	}
	if operator == "" {
		return
	}
	v, isSet := m.variables[name]
	switch {
	case v.fixed && !slices.Contains(given, "override"):
	case operator == "?=" && isSet:
	case operator == "!=":
		v = variable{value: outputOf(m.expand(value)), expanded: true}
	case operator == "+=" && v.expanded:
		v.value = strings.TrimSpace(v.value + " " + m.expand(value))
	case operator == "+=":
		v.value = strings.TrimSpace(v.value + " " + value)
	case strings.HasPrefix(operator, ":"):
		v = variable{value: m.expand(value), expanded: true}
	default:
		v = variable{value: value}
	}
	m.spend(len(v.value) / 64) // copying is cheap
	m.variables[name] = v
}

func isAssignment(line string) bool {
	_, operator, _ := splitAssignment(line)
	return operator != ""
}

// splitAssignment returns the whole line as the name, and no operator, if it is not an assignment.
func splitAssignment(line string) (name, operator, value string) {
	left, value, hasSign := lex.CutOutside(line, "=")
	name = strings.TrimRight(left, ":+?!")
	if _, _, isRule := lex.CutOutside(name, ":"); isRule || !hasSign {
		return line, "", ""
	}
	return strings.TrimSpace(name), left[len(name):] + "=", strings.TrimSpace(value)
}

// addRule takes in a line that names targets, and returns their rules.
func (m *maker) addRule(line string) (rules []*rule) {
	targets, rest, isRule := lex.CutOutside(line, ":")
	if !isRule {
		m.expand(line) // it may call eval
		return nil
	}
	rest, command, _ := lex.CutOutside(strings.TrimLeft(rest, ":"), ";")
	var pattern string // as in "a.o b.o: %.o: %.c"
	var assignments, prerequisites []string
	if isAssignment(rest) {
		assignments = []string{strings.TrimSpace(rest)}
	} else {
		if before, after, isStatic := lex.CutOutside(rest, ":"); isStatic {
			pattern, rest = strings.TrimSpace(m.expand(before)), after
		}
		prerequisites = strings.Fields(strings.ReplaceAll(m.expand(rest), "|", " "))
	}
	for target := range strings.FieldsSeq(m.expand(targets)) {
		m.spend(len(prerequisites))
		own := prerequisites
		if stem, matches := matchPattern(pattern, target); matches {
			own = withStem(prerequisites, stem)
		}
		r := m.rule(target, assignments == nil)
		r.assignments = append(r.assignments, assignments...)
		r.prerequisites = append(r.prerequisites, own...)
		rules = append(rules, r)
	}
	if command != "" {
		addLine(rules, command)
	}
	return rules
}

// rule returns the rule of a target, which it adds if need be.
func (m *maker) rule(target string, mayBeDefault bool) *rule {
	isPattern := strings.Contains(target, "%")
	isSpecial := isPattern || target[0] == '.' && !strings.Contains(target, "/")
	if mayBeDefault && !isSpecial && m.variables[".DEFAULT_GOAL"].value == "" {
		m.set(".DEFAULT_GOAL", target)
	}
	if m.rules[target] == nil {
		m.rules[target] = new(rule)
		if isPattern {
			m.patterns = append(m.patterns, target)
		}
	}
	return m.rules[target]
}
