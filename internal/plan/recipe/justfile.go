package recipe

import (
	"slices"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

type justRunner struct {
	budget
	shells      text.Words
	recipes     map[string]*justRecipe
	first       string // the default recipe
	aliases     map[string]string
	settings    map[string]string
	assignments map[string][]string // the tokens of each variable's expression
	exported    map[string]bool
	values      map[string]string // the variables that were overridden or have been evaluated
	ran         map[string]bool
	steps       []Step
}

type justRecipe struct {
	name          string
	attributes    map[string]string
	parameters    []headerItem
	variadic      bool // the last parameter takes all the arguments that are left
	before, after []headerItem
	body          []string
}

func (r *justRecipe) has(attribute string) bool {
	_, ok := r.attributes[attribute]
	return ok
}

// A headerItem is a parameter with the tokens of its default, or a dependency with those of its arguments.
type headerItem struct {
	name   string
	tokens []string
}

// read takes in the variables, settings and recipes of a justfile.
func (j *justRunner) read(rest string) {
	j.spend(len(rest))
	attributes := map[string]string{}
	for rest != "" {
		j.spend(0)
		var tokens []string
		tokens, rest = scanLine(rest)
		switch {
		case len(tokens) < 2:
			continue
		case tokens[0] == "[":
			readAttributes(tokens, attributes)
			continue
		case slices.Contains(tokens, ":=") || tokens[0] == "set" && !slices.Contains(tokens, ":"):
			j.define(tokens)
		case slices.Contains(tokens, ":"):
			r := j.readHeader(tokens)
			r.attributes = attributes
			r.body, rest = readBody(rest)
			j.add(r)
		}
		attributes = map[string]string{}
	}
}

// scanLine returns the tokens up to a line end that is in no brackets or string. Strings keep their quotes.
func scanLine(s string) (tokens []string, rest string) {
	open := 0
	for s != "" && (s[0] != '\n' || open > 0) {
		n := tokenLength(s)
		switch s[0] {
		case '(', '[', '{':
			open++
		case ')', ']', '}':
			open--
		}
		if !strings.ContainsAny(s[:1], " \t\n\\#") {
			tokens = append(tokens, s[:n])
		}
		s = s[n:]
	}
	return tokens, strings.TrimPrefix(s, "\n")
}

func tokenLength(s string) int {
	for _, operator := range []string{":=", "&&", "||", "==", "!=", "=~", "\\\n"} {
		if strings.HasPrefix(s, operator) {
			return len(operator)
		}
	}
	switch {
	case s[0] == '#':
		comment, _, _ := strings.Cut(s, "\n")
		return len(comment)
	case isQuoted(s):
		quote := quoteOf(s)
		for i := len(quote); i < len(s); i++ {
			if strings.HasPrefix(s[i:], quote) {
				return i + len(quote)
			} else if s[i] == '\\' && s[0] == '"' {
				i++
			}
		}
		return len(s)
	}
	return max(1, lex.Span(s, func(c byte) bool { return text.IsNameByte(c) || c == '-' }))
}

func isQuoted(token string) bool { return strings.IndexAny(token, "'\"`") == 0 }

func quoteOf(token string) string {
	if triple := strings.Repeat(token[:1], 3); strings.HasPrefix(token, triple) {
		return triple
	}
	return token[:1]
}

func unquote(token string) string {
	quote := quoteOf(token)
	inside := strings.TrimSuffix(token[len(quote):], quote)
	if token[0] != '"' {
		return inside
	}
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\\`, `\`).Replace(inside)
}

// readAttributes takes in a line such as [private, working-directory: 'web'].
func readAttributes(tokens []string, attributes map[string]string) {
	name := ""
	for _, token := range tokens {
		if isQuoted(token) {
			attributes[name] = strings.TrimSpace(attributes[name] + " " + unquote(token))
		} else if text.IsNameByte(token[0]) {
			name, attributes[token] = token, ""
		}
	}
}

// define takes in a variable, alias or setting.
func (j *justRunner) define(tokens []string) {
	name, value := tokens[1], tokens[min(3, len(tokens)):]
	switch {
	case name == ":=":
		j.assignments[tokens[0]] = tokens[2:]
	case tokens[0] == "export":
		j.assignments[name], j.exported[name] = value, true
	case tokens[0] == "alias":
		j.aliases[name] = strings.Join(value, "")
	case len(value) == 0 || value[0] == "true":
		j.settings[name] = "true"
	default:
		readAttributes(append([]string{name}, value...), j.settings)
	}
}

func (j *justRunner) readHeader(tokens []string) *justRecipe {
	if tokens[0] == "@" {
		tokens = tokens[1:]
	}
	r := &justRecipe{name: tokens[0]}
	for tokens = tokens[1:]; len(tokens) > 0 && tokens[0] != ":"; {
		token := tokens[0]
		tokens = tokens[1:]
		switch {
		case token == "*" || token == "+":
			r.variadic = true
		case token == "$" && len(tokens) > 0:
			j.exported[tokens[0]] = true
		case token == "=" && r.parameters != nil:
			n := valueLength(tokens)
			r.parameters[len(r.parameters)-1].tokens, tokens = tokens[:n], tokens[n:]
		default:
			r.parameters = append(r.parameters, headerItem{name: token})
		}
	}
	for list := &r.before; len(tokens) > 0; {
		n := 1
		switch tokens[0] {
		case ":":
		case "&&":
			list = &r.after
		case "(":
			n = valueLength(tokens)
			if n > 2 {
				*list = append(*list, headerItem{tokens[1], tokens[2 : n-1]})
			}
		default:
			*list = append(*list, headerItem{name: tokens[0]})
		}
		tokens = tokens[n:]
	}
	return r
}

// valueLength returns how many tokens a string, name, call or group in parentheses takes.
func valueLength(tokens []string) int {
	open := 0
	for i, token := range tokens {
		switch token {
		case "(":
			open++
		case ")":
			open--
		}
		isCalled := i == 0 && len(tokens) > 1 && tokens[1] == "("
		if open <= 0 && !isCalled {
			return i + 1
		}
	}
	return len(tokens)
}

// readBody takes the indented lines at the start of s, and removes their indentation.
func readBody(s string) (body []string, rest string) {
	indentation := ""
	for line := range strings.Lines(s) {
		content := strings.TrimLeft(line, " \t\n")
		if len(content) == len(line) {
			break
		}
		s = s[len(line):]
		if content == "" && body == nil {
			continue
		}
		if body == nil {
			indentation = line[:len(line)-len(content)]
		}
		body = append(body, strings.TrimSuffix(strings.TrimPrefix(line, indentation), "\n"))
	}
	return body, s
}

// add keeps a recipe, unless it is the Windows twin of another.
func (j *justRunner) add(r *justRecipe) {
	if j.first == "" || r.has("default") {
		j.first = r.name
	}
	runsOnUnix := r.has("unix") || r.has("linux") || r.has("macos")
	if j.recipes[r.name] == nil || !r.has("windows") || runsOnUnix {
		j.recipes[r.name] = r
	}
}
