// Package inline finds what a short Python, JavaScript, Ruby, Perl or awk
// program does to files and which commands it starts, and says so as shell
// text. It follows strings, variables and path helpers, and nothing more.
package inline

import (
	"cmp"
	"errors"
	"strings"

	"grapnel/internal/text"
)

// Language is the language of a program.
type Language int

// The languages.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	Awk
)

const (
	maxDepth = 200
	maxValue = 64 << 10
)

// A value is an expression as shell words: one for a string, several for a
// list, and none if it is unknown.
type value []string

const unknownWord = `"$UNKNOWN"`

func (v value) word() string {
	if len(v) != 1 || len(v[0]) > maxValue {
		return unknownWord
	}
	return v[0]
}

type reader struct {
	lexer
	token          token
	variables      map[string]value
	imported       map[string]string // the real names of what was imported under another
	loopVariable   string            // named by a for that awaits its list
	lastCall       value             // for "with … as name"
	fromSubprocess bool              // so a bare run or call starts a command
	out            strings.Builder
	depth          int
	err            error
}

// Translate returns shell text with the same effects as the program.
func Translate(language Language, program string) (string, error) {
	r := &reader{lexer: lexer{language: language, rest: program}, variables: map[string]value{}, imported: map[string]string{}}
	r.fromSubprocess = strings.Contains(program, "from subprocess import")
	for r.advance(); r.token.kind != end; {
		r.expression()
	}
	return r.out.String(), r.err
}

func (r *reader) advance() token {
	t := r.token
	r.token = r.next()
	return t
}

func (r *reader) at(marks string) bool {
	return r.token.kind == mark && strings.Contains(marks, r.token.text)
}

func (r *reader) accept(marks string) bool {
	ok := r.at(marks)
	if ok {
		r.advance()
	}
	return ok
}

func (r *reader) emit(command string, words ...string) {
	r.out.WriteString(command + " " + strings.Join(words, " ") + "\n")
}

// expression reads terms that are joined into a string or path. It always advances.
func (r *reader) expression() value {
	if r.depth++; r.depth > maxDepth {
		r.err, r.rest, r.token = errors.New("the inline program is over the limit of 200 levels of nesting"), "", token{}
	}
	defer func() { r.depth-- }()
	v := r.term()
	for r.at("+") || r.at("/") && r.language == Python || r.at(".") && r.language == Perl {
		separator := strings.Trim(r.advance().text, "+.")
		v = value{v.word() + separator + r.term().word()}
	}
	if r.language == Python && len(v) == 1 && r.accept("%") {
		parts := strings.Split(v.word(), "%s")
		filled := parts[0]
		for i, arguments := 0, r.term(); i < len(parts)-1; i++ {
			filled += "'" + arguments[min(i, len(arguments)):min(i+1, len(arguments))].word() + "'" + parts[i+1]
		}
		v = value{filled}
	}
	if r.language == Awk && v != nil && r.accept("|") && r.token.text == "getline" {
		r.emit("sh -c", v.word())
	}
	return v
}

func (r *reader) term() value {
	switch t := r.advance(); {
	case t.kind == literal:
		return r.chain(r.interpolated(t), "")
	case t.kind == command:
		r.emit("sh -c", r.interpolated(t).word())
	case t.kind == name:
		return r.named(t.text)
	case t.text == "[" || t.text == "(":
		var list value
		for _, element := range r.arguments() {
			if list = append(list, element...); element == nil {
				list = append(list, unknownWord)
			}
		}
		return r.chain(list, "")
	}
	return nil
}

func (r *reader) named(word string) value {
	switch {
	case r.accept("="):
		if !r.at("=>~") {
			r.variables[word] = r.expression()
			if word == "mode" || word == "args" {
				return r.variables[word]
			}
		}
		return nil
	case (word == "in" || word == "of") && r.loopVariable != "":
		variable := r.loopVariable
		r.loopVariable = ""
		r.variables[variable] = r.expression()
		return nil
	case word == "for":
		for r.at("(") || text.Words("const let var").Has(r.token.text) {
			r.advance()
		}
		r.loopVariable = r.token.text
		return nil
	case word == "as" && r.token.kind == name:
		r.variables[r.advance().text] = r.lastCall
		return nil
	case r.token.text == "as" && r.token.kind == name && r.language == Python: // from shutil import rmtree as wipe
		r.advance()
		r.imported[r.advance().text] = word
		return nil
	case word == "getline":
		if r.token.kind == name {
			r.advance()
		}
		if r.accept("<") {
			r.emit("cat --", r.term().word())
		}
		return nil
	}
	return r.chain(r.variables[word], cmp.Or(r.imported[word], word))
}

// chain reads the members, calls and indexes after a term. The value is the
// receiver of the next call, and path is the dotted name so far.
func (r *reader) chain(v value, path string) value {
	for {
		switch {
		case r.at(".") && r.language != Perl || r.at(":") && strings.HasPrefix(r.rest, ":"):
			for r.at(".:") {
				r.advance()
			}
			if r.token.kind != name {
				return nil
			}
			path += "." + r.advance().text
		case r.accept("("):
			v = r.call(path, v, r.arguments())
			r.lastCall, path = v, ""
		case path != "" && (r.language == Ruby || r.language == Perl) && (r.token.kind == literal || r.token.kind == name && (r.token.text[0] == '$' || r.token.text == "glob")):
			arguments := []value{r.expression()} // a call without parentheses
			for r.accept(",") {
				arguments = append(arguments, r.expression())
			}
			return r.call(path, v, arguments)
		case (path == "$" || path == "Bun.$") && r.token.kind == literal: // the shell of Bun and zx
			r.emit("sh -c", r.interpolated(r.advance()).word())
			return nil
		case r.at("[") || path == "$ENV" && r.at("{"):
			r.advance()
			v, path = r.call(path+".get", nil, r.arguments()), ""
		case strings.Contains(path, "."):
			return property(path, v)
		default:
			return v
		}
	}
}

// arguments reads up to a closing bracket. Only an argument that is one
// whole expression has a value.
func (r *reader) arguments() (arguments []value) {
	for fresh := true; r.token.kind != end && !r.accept(")]}"); {
		switch {
		case r.accept("\n"):
		case r.accept(","):
			fresh = true
		case r.accept("{"):
			r.expressionsUntilBrace()
			arguments, fresh = append(arguments, nil), false
		case fresh:
			arguments, fresh = append(arguments, r.expression()), false
		default:
			r.expression()
			arguments[len(arguments)-1] = nil
		}
	}
	return arguments
}

func (r *reader) expressionsUntilBrace() {
	for open := 1; open > 0 && r.token.kind != end; {
		switch {
		case r.accept("{"):
			open++
		case r.accept("}"):
			open--
		default:
			r.expression()
		}
	}
}

// interpolated returns a string's value, with the variables that it names filled in.
func (r *reader) interpolated(t token) value {
	opener := [...]string{Python: "{", JavaScript: "${", Ruby: "#{", Perl: "$", Awk: ""}[r.language]
	var word strings.Builder
	rest := t.text
	for t.interpolates && strings.Contains(rest, opener) && word.Len() < maxValue {
		var before, variable string
		before, rest, _ = strings.Cut(rest, opener)
		if r.language == Perl {
			n := len(rest) - len(strings.TrimLeftFunc(rest, func(c rune) bool { return isNameByte(byte(c)) || c == '{' || c == '}' }))
			variable, rest = "$"+rest[:n], rest[n:]
		} else {
			variable, rest, _ = strings.Cut(rest, "}")
		}
		v := r.variables[variable]
		if text.Words("$ENV{HOME} process.env.HOME os.homedir() Dir.home Path.home()").Has(variable) {
			v = value{home}
		}
		word.WriteString(text.Quote(before) + v.word())
	}
	return value{word.String() + text.Quote(rest)}
}
