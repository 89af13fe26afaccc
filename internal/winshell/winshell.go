// Package winshell translates PowerShell and cmd into POSIX shell text with
// the same effects, so that one analysis serves all three. It covers calls,
// pipelines, variables and blocks, not the whole of either language.
package winshell

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"

	"grapnel/internal/text"
)

const maxDepth = 100

// A word is one argument.
type word struct {
	text   string // as written, without quotes
	posix  string // the same as a POSIX shell word
	quoted bool
}

type translator struct {
	cmd   bool // the language is cmd, not PowerShell
	rest  string
	depth int
	err   error
}

// Translate returns POSIX shell text for the source of a program: cmd, powershell or pwsh.
func Translate(program, source string) (string, error) {
	t := &translator{cmd: program == "cmd", rest: source}
	var out strings.Builder
	for t.rest != "" {
		out.WriteString(t.statements() + "\n")
	}
	return out.String(), t.err
}

// Payload returns the source that the arguments of cmd or PowerShell tell it to run.
func Payload(program string, args []string) string {
	for i, arg := range args {
		flag := strings.ToLower(strings.TrimLeft(arg, "-/"))
		switch {
		case flag == "" || flag == strings.ToLower(arg):
			if program != "cmd" && i == 0 {
				return strings.Join(args, " ")
			}
		case flag == "k" || abbreviates(flag, "command"):
			words := append([]string{}, args[i+1:]...)
			for j, w := range words {
				if program == "cmd" && len(words) > 1 && strings.Contains(w, " ") {
					words[j] = `"` + w + `"`
				}
			}
			return strings.Join(words, " ")
		case (flag == "ec" || abbreviates(flag, "encodedcommand")) && i+1 < len(args):
			data, _ := base64.StdEncoding.DecodeString(args[i+1]) // PowerShell refuses a bad one too
			units := make([]uint16, len(data)/2)
			for j := range units {
				units[j] = binary.LittleEndian.Uint16(data[2*j:])
			}
			return string(utf16.Decode(units))
		}
	}
	return ""
}

func (t *translator) skip(prefix string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

// statements translates up to a closing bracket or the end.
func (t *translator) statements() string {
	if t.depth++; t.depth > maxDepth {
		t.err, t.rest = errors.New("the command is over the limit of 100 levels of nesting"), ""
	}
	defer func() { t.depth-- }()
	var out strings.Builder
	for piped := false; ; {
		out.WriteString(t.command(t.words(), piped))
		piped = false
		switch {
		case t.rest == "" || t.skip(")") || t.skip("}"):
			return out.String()
		case t.skip("&&"):
			out.WriteString(" && ")
		case t.skip("||"):
			out.WriteString(" || ")
		case t.skip("|"):
			t.rest, piped = strings.TrimSpace(t.rest), true
			out.WriteString(" | ")
		default:
			t.rest = t.rest[1:]
			out.WriteString("\n")
		}
	}
}

// words reads the words of one command.
func (t *translator) words() (words []word) {
	for {
		t.rest = strings.TrimLeft(t.rest, " \t\r,")
		switch {
		case !t.cmd && (t.skip("`\n") || t.skip("`\r\n") || len(words) == 0 && t.skip("& ")):
		case !t.cmd && t.skip("<#"):
			_, t.rest, _ = strings.Cut(t.rest, "#>")
		case !t.cmd && t.skip("#"):
			comment, _, _ := strings.Cut(t.rest, "\n")
			t.rest = t.rest[len(comment):]
		case t.skip("2>&1") || t.skip("*>&1"):
		case t.skip(">>"):
			words = append(words, word{text: ">", posix: ">>"})
		case t.skip(">") || t.skip("2>") || t.skip("*>"):
			words = append(words, word{text: ">", posix: ">"})
		case t.rest == "" || strings.IndexByte(";\n|&)}", t.rest[0]) >= 0:
			return words
		case t.skip("(") || t.skip("@(") || t.skip("{") || t.skip("@{"):
			words = append(words, word{posix: t.substitution()})
		case !t.cmd && (strings.HasPrefix(t.rest, "@'") || strings.HasPrefix(t.rest, `@"`)):
			var body string
			body, t.rest, _ = strings.Cut(t.rest[2:], "\n"+t.rest[1:2]+"@")
			words = append(words, word{body, text.Quote(body), true})
		default:
			words = append(words, t.word())
		}
	}
}

func (t *translator) substitution() string { return `"$( ` + t.statements() + "\n)\"" }

func (t *translator) word() word {
	var plain, posix strings.Builder
	w := word{quoted: t.rest[0] == '"' || t.rest[0] == '\''}
	if t.skip("~") {
		posix.WriteString(`"$HOME"`)
	}
	var quote byte
	for t.rest != "" && (quote != 0 || strings.IndexByte(" \t\r\n,;|&(){}>", t.rest[0]) < 0) {
		if quote != '\'' {
			if expansion, ok := t.expansion(); ok {
				plain.WriteString("$")
				posix.WriteString(expansion)
				continue
			}
		}
		c := t.rest[0]
		t.rest = t.rest[1:]
		switch {
		case c == quote:
			quote = 0
			continue
		case quote == 0 && (c == '"' || c == '\'' && !t.cmd):
			quote = c
			continue
		case t.rest != "" && (c == '^' && t.cmd || c == '`' && !t.cmd && quote != '\'' || c == '\\' && !t.cmd && quote == '"' && t.rest[0] == '"' && strings.Count(t.rest, `"`) > 1 && t.rest[1] != ' '):
			c, t.rest = t.rest[0], t.rest[1:]
		case c == '\\':
			c = '/'
		}
		plain.WriteByte(c)
		if c == '\n' {
			posix.WriteString("'\n'")
			continue
		}
		if c < 0x80 && c != '*' && c != '?' && !isNameByte(c) {
			posix.WriteByte('\\')
		}
		posix.WriteByte(c)
	}
	w.text, w.posix = plain.String(), posix.String()+"''"
	return w
}

func isNameByte(c byte) bool {
	return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
}

// expansion translates a variable or subexpression, if one comes next.
func (t *translator) expansion() (string, bool) {
	sigil := "$"
	if t.cmd {
		sigil = "%"
	} else if t.skip("$(") {
		return t.substitution(), true
	}
	rest, ok := strings.CutPrefix(t.rest, sigil)
	if !ok {
		return "", false
	}
	rest, braced := strings.CutPrefix(rest, "{")
	if len(rest) > 4 && strings.EqualFold(rest[:4], "env:") {
		rest = rest[4:]
	}
	n := 0
	for n < len(rest) && isNameByte(rest[n]) {
		n++
	}
	if n == 0 {
		return "", false
	}
	name := strings.ToUpper(rest[:n])
	if t.rest = rest[n:]; t.cmd {
		t.skip("%")
	} else if braced {
		t.skip("}")
	}
	switch name {
	case "USERPROFILE":
		name = "HOME"
	case "CD":
		name = "PWD"
	case "TEMP", "TMP":
		name = "TMPDIR"
	case "NULL":
		return "/dev/null", true
	}
	return `"${` + name + `}"`, true
}

func abbreviates(short, name string) bool { return strings.HasPrefix(name, short) }
