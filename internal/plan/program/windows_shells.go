package program

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/shell"
	"grapnel/internal/plan/winshell"
)

// This file reads the command lines of cmd and PowerShell. Package winshell reads their languages.

func runCmd(c *Call) {
	if c.Operand(0) == "package" { // Android's, which pm stands for
		c.wrap(append([]string{"pm"}, c.Args[1:]...)...)
		return
	}
	c.Code, c.printed = cmp.Or(cmdCode(c.Args), c.Stdin), true
	runWindows(c.Process, "cmd", c.Code)
}

// cmdCode returns the command line that the arguments of cmd tell it to run, or "".
func cmdCode(args []string) string {
	start := slices.IndexFunc(args, text.Words("/c /C //c //C /k /K //k //K -c").Has)
	if start < 0 {
		return ""
	}
	words := slices.Clone(args[start+1:])
	if len(words) == 1 {
		return words[0]
	}
	for i, w := range words {
		isProgram := i == 0 && text.Words("exe bat cmd").Has(strings.ToLower(w[strings.LastIndex(w, ".")+1:]))
		if strings.Contains(w, " ") && (i > 0 || isProgram) { // cmd takes the quotes off a leading command line
			words[i] = `"` + w + `"`
		}
	}
	return strings.Join(words, " ")
}

func runPowerShell(c *Call) {
	code := ""
	switch option, rest := powerShellMode(c.Args); {
	case len(rest) == 0 || rest[0] == "-":
	case option == "file":
		file := withSlashes(rest[0])
		runFile(c.Process, c.Abs(file), append([]string{file}, rest[1:]...), runnerFor("ps1"))
		return
	case option == "encodedcommand":
		code = decodeCommand(rest[0])
	default:
		code = strings.Join(rest, " ")
	}
	c.Code, c.printed = cmp.Or(code, c.Stdin), true
	runWindows(c.Process, "powershell", c.Code)
}

// powerShellMode returns the option that says what PowerShell runs, and the arguments after it.
func powerShellMode(args []string) (option string, rest []string) {
	const valued text.Words = `executionpolicy ep windowstyle workingdirectory wd inputformat if outputformat of
		version configurationname configurationfile settingsfile psconsolefile custompipename`
	for i := 0; i < len(args); i++ {
		arg := strings.ToLower(args[i])
		name := strings.TrimLeft(arg, "-/")
		switch option := argv.Complete(name, "command file encodedcommand"); {
		case strings.HasSuffix(arg, ".ps1") && !strings.Contains(arg, " "):
			return "file", args[i:]
		case name == arg || name == "":
			return "command", args[i:]
		case name == "ec":
			return "encodedcommand", args[i+1:]
		case option != "":
			return option, args[i+1:]
		case argv.Complete(name, valued) != "":
			i++
		}
	}
	return "", nil
}

// decodeCommand reads UTF-16 in base64.
func decodeCommand(encoded string) string {
	data, _ := base64.StdEncoding.DecodeString(encoded) // PowerShell refuses a bad one too
	code, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(data)
	return string(code)
}

// runWindows analyses the text of cmd or PowerShell. A translation is never exact.
func runWindows(p shell.Process, language, source string, arguments ...string) {
	p.Line().Approximate = true
	if len(source) > shell.MaxSize {
		p.Shell(source) // reports the limit
		return
	}
	code, err := winshell.Translate(language, source, arguments...)
	runTranslated(p, code, err)
}
