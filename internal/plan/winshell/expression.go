package winshell

import (
	"strconv"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/shell"
)

// A pipeline is the result of a PowerShell statement: values, or the shell code that prints them.
type pipeline struct {
	items []word // nil if there is code
	code  string
	truth truth
	// The code is one call of find or pgrep, which the next stage may narrow or replace.
	finds, listsProcesses bool
}

func values(items ...word) pipeline { return pipeline{items: append([]word{}, items...)} }

func (p pipeline) String() string {
	if len(p.items) > 0 {
		return simple("echo", p.items...)
	}
	return sequence(p.code)
}

func (p pipeline) values() []word {
	if p.items == nil {
		return []word{output(p.String())}
	}
	return p.items
}

// effects returns code that runs the pipeline without printing.
func (p pipeline) effects() string {
	if code := shellWords(p.values()); strings.Contains(code, "$(") && p.code != ":" {
		return "UNUSED=(" + code + ")"
	}
	return ":"
}

// expression reads operands and the operators between them. With commas, it may be a list.
func (p *powerShell) expression(commas bool) pipeline {
	defer p.nest()()
	if p.Skip("!") || p.skipFold("-not") {
		p.space()
		operand := p.expression(commas)
		return pipeline{items: []word{unknown(operand.values()...)}, truth: operand.truth.not()}
	}
	result := p.operand()
	var unread []word // the operands of operators that are not followed
	for p.space(); !p.atEnd() && (commas || !p.At(",")); p.space() {
		operator := p.Take(1)
		if operator == "-" {
			operator += p.name()
		}
		p.blank()
		right, left := p.operand().values(), result.values()
		switch areSingle := len(left) == 1 && len(right) == 1; {
		case operator == "+" && areSingle && len(left[0].posix) < maxWord:
			result = values(concat(left[0], right[0]))
		case operator == "," || operator == "+":
			result = pipeline{items: append(left, right...)}
		default:
			unread = append(append(unread, word{}), right...)
		}
	}
	if unread != nil {
		return values(unknown(append(result.values(), unread...)...))
	}
	return result
}

const maxWord = 4096

func (p *powerShell) skipFold(prefix string) bool {
	ok := len(p.Rest) >= len(prefix) && strings.EqualFold(p.Rest[:len(prefix)], prefix)
	if ok {
		p.Take(len(prefix))
	}
	return ok
}

// operand reads one value with its members.
func (p *powerShell) operand() (result pipeline) {
	p.attributes()
	switch {
	case p.Skip("(") || p.Skip("@(") || p.Skip("$("):
		result = p.statements()
	case p.Skip("@{"):
		return values(unknown(p.table()...))
	case p.At("{"):
		return values(unknown(output(p.block(maybe))))
	case p.At(`'"`) || p.At("@") && p.ThenAt(`'"`):
		result = values(p.quoted())
	case p.At("$@"):
		result = p.variable(p.variableName())
	case p.At("["):
		owner := p.typeName()
		p.Skip("::")
		name := strings.ToLower(p.name())
		result = static(owner+"::"+name, p.methodArguments())
	default:
		return values(literal(p.name()))
	}
	return p.members(result)
}

// table reads a hash table up to its closing brace, and returns the values.
func (p *powerShell) table() (all []word) {
	for p.Until("=}"); p.Skip("="); p.Until("=}") {
		p.blank()
		all = append(all, p.statement().values()...)
	}
	p.Skip("}")
	return all
}

func (p *powerShell) methodArguments() []word {
	if p.Skip("(") {
		return p.statements().values()
	}
	return nil
}

func (p *powerShell) members(of pipeline) pipeline {
	defer p.nest()()
	switch {
	case p.At("["):
		index, err := strconv.Atoi(p.typeName())
		isInside := 0 <= index && index < len(of.items)
		if err == nil && isInside && !of.items[0].dynamic {
			return p.members(values(of.items[index]))
		}
		return p.members(values(unknown(of.values()...)))
	case p.At(".") && len(p.Rest) > 1 && text.IsLetter(p.Rest[1]):
		p.Take(1)
		name := strings.ToLower(p.name())
		return p.members(member(of, name, p.methodArguments()))
	}
	return of
}

func member(of pipeline, name string, arguments []word) pipeline {
	switch name {
	case "fullname", "path", "pspath", "providerpath", "tostring", "trim", "trimend", "content", "id":
		return of
	case "name":
		return values(base(of.values()...))
	case "parent", "directory", "directoryname":
		return values(parent(of.values()...))
	case "delete":
		if len(arguments) > 0 {
			return run("rm -r", of.values()...)
		}
		return run("rm", of.values()...)
	case "kill":
		return run("kill", of.values()...)
	case "downloadstring":
		return run("curl", arguments...)
	}
	return values(unknown(append(of.values(), arguments...)...))
}

func parent(paths ...word) word { return output(simple("dirname", paths...)) }

func base(paths ...word) word { return output(simple("basename", paths...)) }

// static translates a member of a .NET class.
func static(name string, arguments []word) pipeline {
	first := arguments[:min(1, len(arguments))]
	switch name {
	case "file::delete":
		return run("rm", first...)
	case "directory::delete":
		return run("rm -r", first...)
	case "file::readalltext", "file::readalllines", "file::readallbytes":
		return run("cat", first...)
	case "file::writealltext", "file::writealllines", "file::writeallbytes":
		return pipeline{code: ":" + redirect(">", concat(first...))}
	case "path::combine", "path::join", "path::getfullpath":
		return values(joinPath(arguments))
	case "path::gettemppath":
		return values(concat(environment("TEMP"), literal("/")))
	case "environment::getenvironmentvariable":
		return values(environment(concat(first...).text))
	case "environment::setenvironmentvariable":
		return setVariable(arguments)
	case "environmentvariabletarget::user", "environmentvariabletarget::machine":
		return values(literal(strings.TrimPrefix(name, "environmentvariabletarget::")))
	case "environment::getfolderpath":
		switch folder := concat(first...); {
		case folder.is("userprofile"):
			return values(environment("HOME"))
		case folder.is("desktop mydocuments"):
			return values(concat(environment("HOME"), literal("/"+strings.TrimPrefix(folder.text, "My"))))
		}
	}
	return values(unknown(arguments...))
}

// setVariable translates SetEnvironmentVariable, whose third argument may put the variable in the registry.
func setVariable(arguments []word) pipeline {
	switch {
	case len(arguments) < 3:
	case arguments[2].is("user 1"):
		return run("set-itemproperty HKCU:/Environment", arguments[:2]...)
	case arguments[2].is("machine 2"):
		return run("set-itemproperty HKLM:/Environment", arguments[:2]...)
	}
	return values(unknown(arguments...))
}

// variableName takes a variable, and returns its name in lower case with no scope but env.
func (p *powerShell) variableName() (name string) {
	p.Take(1)
	if p.Skip("{") {
		name = strings.ToLower(p.Until("}"))
		p.Skip("}")
	} else {
		name = strings.ToLower(p.name())
		if text.Words("env script global local private using").Has(name) && p.Skip(":") {
			name += ":" + strings.ToLower(p.name())
		}
	}
	if scope, rest, ok := strings.Cut(name, ":"); ok && scope != "env" {
		return rest
	}
	return name
}

const currentItem = "psitem"

func (p *powerShell) variable(name string) pipeline {
	if variable, ok := strings.CutPrefix(name, "env:"); ok {
		return values(environment(variable))
	}
	switch name {
	case "home", "pwd":
		return values(environment(name))
	case "psscriptroot":
		return values(dynamic(shell.ScriptFolder))
	case "pscommandpath":
		return values(dynamic(shell.ScriptFolder + `/"$(basename "$0")"`))
	case "myinvocation":
		if p.skipFold(".MyCommand.Path") || p.skipFold(".MyCommand.Definition") {
			return p.variable("pscommandpath")
		}
	case "true", "false":
		return pipeline{items: []word{literal(name)}, truth: truthOf(name == "true")}
	case "null":
		return values(word{})
	case "args":
		return values(flatten(p.given)...)
	case "_":
		name = currentItem
	}
	if p.lists[name] {
		return values(dynamic(`"${` + identifier(name) + `[@]}"`))
	}
	return pipeline{items: []word{dynamic(`"${` + identifier(name) + `}"`)}, truth: p.switches[name]}
}

// quoted reads a string. A backslash escapes nothing in it, not even a quote.
func (p *powerShell) quoted() word {
	isHereString := p.Skip("@")
	quote := p.Take(1)
	end := quote
	if isHereString {
		p.Until("\n")
		end = "\n" + quote + "@"
	}
	var pieces []word
	for p.Rest != "" {
		switch {
		case !isHereString && p.Skip(quote+quote):
			pieces = append(pieces, literal(quote))
		case p.Skip(end):
			return concat(pieces...)
		case quote == `"` && p.At("$`"):
			pieces = append(pieces, p.piece())
		case !isHereString && p.Skip(`\`):
			pieces = append(pieces, literal("/"))
		default:
			pieces = append(pieces, literal(p.Take(1)+p.Until("'\"$`\\\n")))
		}
	}
	return concat(pieces...)
}

// piece reads an expansion or one character of a bare word or a string in double quotes.
func (p *powerShell) piece() word {
	switch {
	case p.Skip("$("):
		return concat(p.statements().values()...)
	case p.At("$") && len(p.Rest) > 1 && (text.IsNameByte(p.Rest[1]) || p.Rest[1] == '{'):
		value := p.variable(p.variableName())
		if value.truth != maybe { // as in -WhatIf:$DryRun
			return literal(strconv.FormatBool(value.truth == yes))
		}
		return concat(value.items...)
	case p.Skip("`n"):
		return literal("\n")
	case p.Skip(`\`):
		return literal("/")
	}
	p.Skip("`")
	return literal(p.Take(1))
}
