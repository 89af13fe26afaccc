package shell

import (
	"cmp"
	"encoding/base64"
	"path"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"grapnel/internal/fspath"
	"grapnel/internal/git"
	"grapnel/internal/text"
)

const terminals text.Words = "/dev/stdout /dev/stderr /dev/tty"

// foresee notes what a plain program leaves for later commands: its output, files and folders.
func (w *walker) foresee(f frame, c *Command) {
	switch c.Name {
	case "mkdir":
		for _, dir := range ParseArgs(c.Args, "-m").Operands {
			for made := range fspath.Upward(c.Abs(dir)) {
				put(&w.made, made, true)
			}
		}
	case "tee":
		a := ParseArgs(c.Args, "")
		for _, file := range a.Operands {
			w.write(c.Abs(file), c.Stdin, a.Has("-a --append"))
		}
	case "curl", "wget":
		flags := c.DownloadFlags()
		a := ParseArgs(c.Args, flags)
		file := a.Value(flags)
		if file == "" && len(a.Operands) > 0 && (c.Name == "wget" || a.Has("-O --remote-name")) {
			file = path.Base(a.Operands[len(a.Operands)-1])
		}
		if file != "" && file != "-" {
			w.write(c.Abs(file), c.output(), false)
		}
	case "rm", "rmdir", "unlink", "mv", "git", "find":
		w.removed = true
	}
	if f.stdout != nil {
		printed, ok := w.prints(f, c)
		if !ok {
			printed = c.output() + "\n"
		}
		spend(&w.expanded, len(printed), maxExpanded, "expanded byte")
		f.print(printed)
	}
}

// prints returns a command's output, if that follows from its arguments and input.
func (w *walker) prints(f frame, c *Command) (string, bool) {
	a := ParseArgs(c.Args, "-p")
	first := a.Operand(0)
	switch c.Name {
	case "echo":
		return echo(c.Args), true
	case "printf":
		return printf(c.Args)
	case "cat":
		if len(a.Operands) == 0 || first == "-" {
			return c.Stdin, c.Stdin != ""
		}
		content, ok := w.written[c.Abs(first)]
		return content, ok && len(a.Operands) == 1
	case "tee":
		return c.Stdin, true
	case "base64":
		decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(c.Stdin))
		return string(decoded), err == nil && len(decoded) > 0 && a.Has("-d -D --decode")
	case "pwd":
		return c.Dir + "\n", true
	case "dirname":
		return path.Dir(first) + "\n", Known(path.Base(first))
	case "basename":
		return strings.TrimSuffix(path.Base(first), a.Operand(1)) + "\n", Known(first)
	case "realpath", "readlink":
		return fspath.Real(c.Abs(first)) + "\n", Known(first) && (c.Name == "realpath" || a.Has("-f -e -m"))
	case "which", "command":
		return first + "\n", true
	case "mktemp":
		return w.tempName(c, a) + "\n", true
	case "git":
		if !f.remote && strings.Join(c.Args, " ") == "rev-parse --show-toplevel" {
			repo, ok := git.Find(nil, c.Dir)
			return repo.Root + "\n", ok
		}
	}
	return "", false
}

// tempName makes up the path that mktemp would create.
func (w *walker) tempName(c *Command, a Args) string {
	dir := cmp.Or(a.Value("-p --tmpdir"), "/tmp")
	if a.Operand(0) != "" && !a.Has("-p -t --tmpdir") {
		dir = path.Dir(a.Operand(0))
	}
	name := c.Abs(dir) + "/mktemp." + strconv.Itoa(c.id)
	put(&w.made, name, true)
	return name
}

func echo(args []string) string {
	end, escapes := "\n", false
	for ; len(args) > 0 && text.Words("-n -e -E -ne -en").Has(args[0]); args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0], "e")
	}
	line := strings.Join(args, " ")
	if escapes {
		line, _, _ = expand.Format(&expand.Config{}, line, nil)
	}
	return line + end
}

func printf(args []string) (string, bool) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return "", false
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; out.Len() < MaxSize; {
		printed, used, err := expand.Format(&expand.Config{}, format, rest)
		if err != nil {
			break
		}
		out.WriteString(printed)
		if rest = rest[used:]; used == 0 || len(rest) == 0 {
			return out.String(), true
		}
	}
	return "", false
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.Quote(word)
	}
	return strings.Join(quoted, " ")
}
