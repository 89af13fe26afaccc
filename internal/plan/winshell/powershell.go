package winshell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// A powerShell translates PowerShell. This file reads its statements.
type powerShell struct {
	*scanner
	functions map[string]string // the source of each, from after its name
	lists     map[string]bool   // the variables that may hold several values
	switches  map[string]truth  // the variables that are known to be true or false
	given     []argument        // to the script or function being read
	calling   []string          // the functions being called
	defining  int               // how many function definitions are being skipped
	ended     bool              // the block has returned or exited
}

func translatePowerShell(s *scanner, args []word) string {
	p := &powerShell{scanner: s, functions: map[string]string{}, lists: map[string]bool{}, switches: map[string]truth{}}
	p.given = text.Map(args, newArgument)
	var parts []string
	for p.Rest != "" { // a stray closing bracket ends nothing
		parts = append(parts, p.statements().String())
	}
	return sequence(parts...)
}

// space skips blanks, comments and line continuations.
func (p *powerShell) space() {
	for {
		switch {
		case p.Skip(" ") || p.Skip("\t") || p.Skip("`\n"):
		case p.Skip("<#"):
			_, p.Rest, _ = strings.Cut(p.Rest, "#>")
		case p.At("#"):
			p.Until("\n")
		default:
			return
		}
	}
}

// blank skips space and line ends.
func (p *powerShell) blank() {
	p.space()
	for p.Skip("\n") {
		p.space()
	}
}

// open skips to an opening bracket and takes it, if one comes next.
func (p *powerShell) open(bracket string) bool {
	p.blank()
	return p.Skip(bracket)
}

// statements translates up to a closing bracket, which it takes, or the end.
func (p *powerShell) statements() pipeline {
	defer p.nest()()
	var all []pipeline
	for p.blank(); p.Rest != "" && !p.Skip(")") && !p.Skip("}"); p.blank() {
		before, reached := len(p.Rest), !p.ended
		statement := p.statement()
		if len(p.Rest) == before {
			p.Take(1)
		} else if reached {
			all = append(all, statement)
		}
	}
	if len(all) == 1 {
		return all[0]
	}
	var items []word
	var lines []string
	for _, statement := range all {
		items, lines = append(items, statement.items...), append(lines, statement.String())
	}
	if slices.ContainsFunc(all, func(s pipeline) bool { return s.items == nil }) {
		return pipeline{code: sequence(lines...)}
	}
	return values(items...)
}

// block translates statements in braces. Their return or exit counts only if they are sure to run.
func (p *powerShell) block(runs truth) string {
	if !p.open("{") {
		return ":"
	}
	ended := p.ended
	code := p.statements().String()
	p.ended = ended || p.ended && runs == yes
	return code
}

const keywords text.Words = `if foreach for while until do switch try catch finally trap begin process end
	function filter class enum param return exit throw break continue using`

func (p *powerShell) statement() pipeline {
	defer p.nest()()
	p.attributes()
	var code string
	switch keyword := p.keyword(keywords); keyword {
	case "":
		return p.chain()
	case "if":
		code = p.conditional()
	case "foreach":
		code = p.forEach()
	case "function", "filter", "class", "enum":
		p.define()
	case "param":
		code = p.parameters()
	case "return", "exit", "throw", "break", "continue", "using":
		result := p.chain()
		p.ended = p.ended || keyword != "using"
		if keyword == "return" {
			return result
		}
	case "switch":
		code = p.cases()
	default:
		p.attributes()
		if p.Skip("(") {
			code = p.statements().effects()
		}
		code = sequence(code, p.block(maybe))
	}
	return pipeline{code: sequence(code)}
}

// attributes skips types and attributes in square brackets, and returns them in lower case.
func (p *powerShell) attributes() (all string) {
	for p.space(); p.At("["); p.blank() {
		start := p.Rest
		name := p.typeName()
		if strings.HasPrefix(p.Rest, "::") {
			p.Rest = start
			break
		}
		all += name + " "
	}
	return all
}

// typeName takes text in square brackets, and returns it in lower case without its namespace.
func (p *powerShell) typeName() string {
	length := cmp.Or(lex.Closing(p.Rest)+1, len(p.Rest)) // all, if it is never closed
	name := strings.ToLower(strings.Trim(p.Take(length), "[]"))
	return name[strings.LastIndex(name, ".")+1:]
}

// conditional translates what follows "if" or "elseif".
func (p *powerShell) conditional() string {
	defer p.nest()()
	if !p.open("(") {
		return ":"
	}
	test := p.statements()
	ended := p.ended
	then, otherwise := p.block(test.truth), ":"
	thenEnded, after := p.ended, p.Rest
	p.blank()
	p.ended = ended
	switch p.keyword("else elseif") {
	case "elseif":
		otherwise = p.conditional()
	case "else":
		otherwise = p.block(yes)
	default:
		p.Rest = after
	}
	if test.truth != no {
		p.ended = thenEnded
	}
	return sequence(test.effects(), branch(test.truth, then, otherwise))
}

func (p *powerShell) forEach() string {
	if !p.open("(") {
		return ":"
	}
	p.attributes()
	name := p.variableName()
	p.space()
	p.keyword("in")
	items := p.statements().values()
	variable := p.bind(name, nil, maybe)
	return loop(variable, items, p.block(maybe))
}

// cases translates what follows "switch". Any of its blocks may run.
func (p *powerShell) cases() string {
	p.Until("(")
	p.Skip("(")
	parts := []string{p.statements().effects()}
	p.open("{")
	for p.blank(); p.Rest != "" && !p.Skip("}"); p.blank() {
		switch {
		case p.At("{"):
			parts = append(parts, branch(maybe, p.block(maybe), ":"))
		case p.At(`'"`):
			p.quoted()
		default:
			p.Take(1)
		}
	}
	return sequence(parts...)
}

// define notes where a function starts, and skips it.
func (p *powerShell) define() {
	p.space()
	name := strings.ToLower(p.Until(" \t\n({"))
	p.functions[name] = p.Rest
	p.defining++
	p.function()
	p.defining--
}

// function translates a function's parameters and body.
func (p *powerShell) function() string {
	bindings := ""
	p.blank()
	if p.At("(") {
		bindings = p.parameters()
	}
	p.Until("{")
	return sequence(bindings, p.block(maybe))
}

// call translates the call of a function of the script's own.
func (p *powerShell) call(name string, arguments []argument) string {
	if p.defining > 0 || slices.Contains(p.calling, name) {
		return ":"
	}
	callee := *p
	callee.given, callee.calling = arguments, append(slices.Clip(p.calling), name)
	return group(p.reread(p.functions[name], callee.function))
}

// parameters reads declarations in parentheses, and returns the assignments of their arguments or defaults.
func (p *powerShell) parameters() string {
	if !p.open("(") {
		return ":"
	}
	var names, switches text.Words
	defaults := map[string]pipeline{}
	for p.blank(); p.Rest != "" && !p.Skip(")"); p.blank() {
		isSwitch := text.Words(p.attributes()).Has("switch")
		if !p.At("$") {
			p.Take(1)
			continue
		}
		name := p.variableName()
		if isSwitch {
			switches += text.Words(" " + name)
		} else {
			names += text.Words(" " + name)
		}
		defaults[name] = pipeline{items: []word{unknown()}}
		p.space()
		if p.Skip("=") {
			p.blank()
			defaults[name] = p.expression(false)
		}
	}
	bound := bindArguments(p.given, names, names, switches)
	var assignments []string
	for name := range names.All() {
		value := defaults[name]
		if given, ok := bound[name]; ok {
			value = pipeline{items: given}
		}
		assignments = append(assignments, p.assign(name, value))
	}
	for name := range switches.All() {
		p.bind(name, nil, bound.isOn(name))
	}
	return sequence(assignments...)
}

// bind notes what a variable now holds, and returns its name in the shell.
func (p *powerShell) bind(name string, values []word, known truth) string {
	if p.defining == 0 {
		p.lists[name] = len(values) > 1 || strings.ContainsAny(concat(values...).text, "*?")
		p.switches[name] = known
	}
	return identifier(name)
}

func (p *powerShell) assign(name string, value pipeline) string {
	values := value.values()
	if variable, ok := strings.CutPrefix(name, "env:"); ok {
		return "export " + identifier(strings.ToUpper(variable)) + "=" + concat(values...).posix
	}
	if name == "null" {
		return value.effects()
	}
	if _, seen := p.switches[name]; seen { // the assignment may be in a branch
		value.truth = maybe
	}
	variable := p.bind(name, values, value.truth)
	if p.lists[name] || len(values) == 0 {
		return variable + "=(" + shellWords(values) + ")"
	}
	return variable + "=" + shellWords(values)
}

// chain translates an assignment, or pipelines joined by && and ||.
func (p *powerShell) chain() pipeline {
	p.space()
	if p.At("$") {
		start := p.Rest
		name := p.variableName()
		switch p.space(); {
		case p.Skip("="):
			p.blank()
			return pipeline{code: p.assign(name, p.statement())}
		case p.Skip("+="):
			more := p.statement().values()
			p.lists[name] = true
			return pipeline{code: identifier(name) + "+=(" + shellWords(more) + ")"}
		}
		p.Rest = start
	}
	first := p.pipeline()
	var links []string
	for strings.HasPrefix(p.Rest, "&&") || strings.HasPrefix(p.Rest, "||") {
		operator := p.Take(2)
		p.blank()
		links = append(links, operator, p.pipeline().String())
	}
	if links == nil {
		return first
	}
	return pipeline{code: first.String() + " " + strings.Join(links, " ")}
}

func (p *powerShell) pipeline() pipeline {
	result := p.stage(nil)
	for !strings.HasPrefix(p.Rest, "||") && p.Skip("|") {
		p.blank()
		input := result
		result = p.stage(&input)
	}
	return result
}

// stage translates a command or expression. The input is nil for the first of a pipeline.
func (p *powerShell) stage(input *pipeline) pipeline {
	p.space()
	invoked := !strings.HasPrefix(p.Rest, "&&") && p.Skip("&") || p.Skip(". ")
	var result pipeline
	if !invoked && p.atExpression() {
		result = p.expression(true)
	} else {
		start := p.Rest
		arguments := p.arguments()
		result = p.command(invocation{arguments, start[:len(start)-len(p.Rest)], input})
	}
	if redirects := p.redirects(); redirects != "" {
		return pipeline{code: result.String() + redirects}
	}
	return result
}

func (p *powerShell) atExpression() bool {
	if p.At(`$'"([@-!,`) {
		return true
	}
	_, err := strconv.Atoi(p.peekName())
	return err == nil
}

func (p *powerShell) atRedirect() bool {
	return p.At(">") || p.At("*123456") && p.ThenAt(">")
}

func (p *powerShell) atEnd() bool { return p.Rest == "" || p.At(";\n|&)}") || p.atRedirect() }

func (p *powerShell) redirects() (code string) {
	for p.space(); p.atRedirect(); p.space() {
		operator := strings.TrimLeft(p.Until(">"), "*1") + p.Take(1)
		if p.Skip(">") {
			operator += ">"
		}
		if p.Skip("&") {
			p.Take(1)
			continue
		}
		p.space()
		if !p.atEnd() {
			code += redirect(operator, concat(p.argument()...))
		}
	}
	return code
}
