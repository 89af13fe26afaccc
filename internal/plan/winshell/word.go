package winshell

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// A word is one argument.
type word struct {
	text    string // without quotes, and without its expansions
	posix   string // the same as a POSIX shell word, in which wildcards stay active
	dynamic bool   // it holds an expansion
}

func literal(s string) word {
	var posix strings.Builder
	for i := range len(s) {
		switch c := s[i]; {
		case c == '\n':
			posix.WriteString("'\n'")
		case c >= 0x80 || text.IsNameByte(c) || strings.IndexByte("*?./-:,@+=", c) >= 0:
			posix.WriteByte(c)
		default:
			posix.WriteString(`\` + s[i:i+1])
		}
	}
	return word{text: s, posix: posix.String()}
}

func dynamic(posix string) word { return word{posix: posix, dynamic: true} }

// unknown returns a value that is known only at run time. The commands within the operands still run.
func unknown(operands ...word) word {
	if code := shellWords(operands); strings.Contains(code, "$(") {
		return dynamic(`"$UNKNOWN$(: ` + code + `)"`)
	}
	return dynamic(`"$UNKNOWN"`)
}

// output returns what shell code prints.
func output(code string) word { return dynamic(`"$( ` + code + ` )"`) }

// environment returns a variable of the environment, by the name that it has on POSIX systems.
func environment(name string) word {
	switch name = strings.ToUpper(name); name {
	case "USERPROFILE", "HOMEPATH":
		name = "HOME"
	case "CD":
		name = "PWD"
	case "TEMP", "TMP":
		return dynamic(`"${TMPDIR:-/tmp}"`)
	case "HOMEDRIVE":
		return word{}
	case "SYSTEMDRIVE":
		return literal("C:")
	case "SYSTEMROOT", "WINDIR":
		return literal("C:/Windows")
	}
	return dynamic(`"${` + identifier(name) + `}"`)
}

// identifier returns a name that a POSIX shell takes for a variable.
func identifier(name string) string {
	kept := []byte(name)
	for i, c := range kept {
		if !text.IsNameByte(c) {
			kept[i] = '_'
		}
	}
	if name == "" || text.IsDigit(name[0]) {
		return "_" + string(kept)
	}
	return string(kept)
}

func concat(pieces ...word) (whole word) {
	var plain, posix strings.Builder
	for _, piece := range pieces {
		plain.WriteString(piece.text)
		posix.WriteString(piece.posix)
		whole.dynamic = whole.dynamic || piece.dynamic
	}
	whole.text, whole.posix = plain.String(), posix.String()
	return whole
}

func joinPath(parts []word) word {
	var pieces []word
	for _, part := range parts {
		pieces = append(pieces, literal("/"), part)
	}
	return concat(pieces[min(1, len(pieces)):]...)
}

// is reports whether the word is one of the words, in any letter case.
func (w word) is(words text.Words) bool { return !w.dynamic && words.Has(strings.ToLower(w.text)) }

// exact returns the POSIX word with its wildcards quoted.
func (w word) exact() string {
	if w.dynamic {
		return w.posix
	}
	return text.Quote(w.text)
}

func shellWords(words []word) string {
	posix := text.Map(words, func(w word) string { return cmp.Or(w.posix, "''") })
	return strings.Join(posix, " ")
}

// simple returns a command with arguments.
func simple(command string, words ...word) string {
	if len(words) == 0 {
		return command
	}
	return command + " " + shellWords(words)
}

// external returns the call of a program that is not built in.
func external(words []word) string {
	const reserved text.Words = "if then elif else fi for do done while until case esac in select function coproc time let"
	if !words[0].dynamic && reserved.Has(words[0].text) || strings.Contains(words[0].text, "=") {
		return simple("''"+words[0].posix, words[1:]...)
	}
	return shellWords(words)
}

// A truth is what is known of a condition before the script runs.
type truth int

const (
	maybe truth = iota
	yes
	no
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

func (t truth) not() truth { return [...]truth{maybe, no, yes}[t] }

// branch returns code that runs one of two blocks.
func branch(condition truth, then, otherwise string) string {
	switch {
	case condition == yes:
		return then
	case condition == no:
		return otherwise
	case otherwise == ":":
		return `if [ "$UNKNOWN" ]; then ` + then + "\nfi"
	}
	return `if [ "$UNKNOWN" ]; then ` + then + "\nelse " + otherwise + "\nfi"
}

func group(code string) string { return "{ " + code + "\n}" }

func loop(variable string, items []word, body string) string {
	return "for " + variable + " in " + shellWords(items) + "; do " + body + "\ndone"
}

// sequence joins commands, of which it drops those that do nothing.
func sequence(commands ...string) string {
	doesNothing := func(command string) bool { return command == "" || command == ":" }
	return cmp.Or(strings.Join(slices.DeleteFunc(slices.Clone(commands), doesNothing), "\n"), ":")
}
