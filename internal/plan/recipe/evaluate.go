package recipe

import (
	"cmp"
	"path"
	"strings"
)

// An evaluator reads the tokens of just's expressions.
type evaluator struct {
	*justRunner
	tokens []string
	scope  map[string]string // the recipe's parameters
}

func (j *justRunner) evaluate(tokens []string, scope map[string]string) string {
	return (&evaluator{j, tokens, scope}).expression()
}

func (j *justRunner) variable(name string, scope map[string]string) string {
	if value, ok := scope[name]; ok {
		return value
	}
	if _, ok := j.values[name]; !ok {
		j.values[name] = unknown // for one that is not defined, or is defined by itself
		if tokens, ok := j.assignments[name]; ok {
			j.values[name] = j.evaluate(tokens, nil)
		}
	}
	return j.values[name]
}

func (e *evaluator) next() (token string) {
	if len(e.tokens) > 0 {
		token, e.tokens = e.tokens[0], e.tokens[1:]
	}
	return token
}

func (e *evaluator) accept(token string) bool {
	ok := len(e.tokens) > 0 && e.tokens[0] == token
	if ok {
		e.next()
	}
	return ok
}

func (e *evaluator) expression() string {
	defer e.nest()()
	value := e.value()
	e.spend(len(value))
	switch {
	case e.accept("+"):
		return value + e.expression()
	case e.accept("/"):
		return value + "/" + e.expression()
	case e.accept("||"):
		return cmp.Or(value, e.expression())
	}
	return value
}

func (e *evaluator) value() string {
	switch token := e.next(); {
	case token == "":
		return ""
	case token == "/":
		return "/" + e.expression()
	case token == "if":
		return e.conditional()
	case token == "(" || token == "{":
		defer e.next()
		return e.expression()
	case token[0] == '`':
		return outputOf(unquote(token))
	case isQuoted(token):
		return unquote(token)
	case token == "x" && len(e.tokens) > 0 && isQuoted(e.tokens[0]): // the shell expands it just the same
		return unquote(e.next())
	case e.accept("("):
		var arguments []string
		for len(e.tokens) > 0 && !e.accept(")") {
			arguments = append(arguments, e.expression())
			e.accept(",")
		}
		return justFunction(token, arguments)
	default:
		return e.variable(token, e.scope)
	}
}

func (e *evaluator) conditional() string {
	left, operator, right := e.expression(), e.next(), e.expression()
	then := e.expression()
	e.accept("else")
	switch otherwise := e.expression(); {
	case !isKnown(left+right) || operator == "=~":
		return unknown
	case (left == right) == (operator == "=="):
		return then
	default:
		return otherwise
	}
}

func justFunction(name string, arguments []string) string {
	var padded [2]string
	copy(padded[:], arguments)
	first, second := padded[0], padded[1]
	switch strings.Replace(name, "directory", "dir", 1) {
	case "justfile_dir", "source_dir", "invocation_dir":
		return "${PWD}"
	case "justfile":
		return "justfile"
	case "home_dir":
		return "${HOME}"
	case "just_executable":
		return "just"
	case "env", "env_var", "env_var_or_default":
		return inherited(first, second)
	case "join":
		return strings.Join(arguments, "/")
	case "absolute_path", "canonicalize", "clean", "trim", "require", "which":
		return strings.TrimSpace(first)
	case "parent_dir":
		return first + "/.."
	case "shell":
		return outputOf(first)
	case "quote":
		return quoted(first)
	}
	if name == "file_name" && isKnown(first) {
		return path.Base(first)
	}
	return unknown
}
