package winshell

import (
	"strings"

	"grapnel/internal/text"
)

// A cmdlet is a built-in command, and the POSIX command that does the same to its paths.
type cmdlet struct {
	names text.Words
	posix string
	paths int // how many positional arguments are paths; 0 for all
}

var cmdlets = []cmdlet{
	{"remove-item ri rm del erase rd rmdir [io.file]::delete", "rm", 0},
	{"[io.directory]::delete", "rm -r", 1},
	{"get-content gc cat type more format-hex import-csv [io.file]::readalltext [io.file]::readalllines [io.file]::readallbytes", "cat", 0},
	{"select-string sls findstr", "grep", 0},
	{"set-content out-file clear-content clc tee-object [io.file]::writealltext", "tee", 1},
	{"add-content ac", "tee -a", 1},
	{"copy-item copy cp cpi xcopy", "cp", 0},
	{"move-item move mv mi rename-item ren", "mv", 0},
	{"set-location cd chdir sl push-location pushd", "cd", 0},
	{"get-childitem gci dir ls", "find", 0},
	{"get-item gi resolve-path write-output write-host write echo", "echo", 0},
	{"get-location pwd", "pwd", 0},
	{"join-path", `printf %s/%s`, 0},
	{"where-object where ? sort-object select-object", "sort", 0},
	{"invoke-expression iex", "eval", 0},
	{"invoke-webrequest iwr invoke-restmethod irm", "curl", 0},
}

// command translates one command. Piped says that it takes the output of the one before.
func (t *translator) command(words []word, piped bool) string {
	words, redirects := splitRedirects(words)
	words = t.dropPrefix(words)
	if len(words) == 0 {
		return ":" + redirects
	}
	first := words[0]
	switch {
	case first.text == "$" && len(words) > 2 && words[1].text == "=":
		return strings.Trim(first.posix, `"${}'`) + `="$( ` + t.command(words[2:], false) + ` )"`
	case t.cmd && strings.EqualFold(first.text, "set") && len(words) == 2:
		name, value, _ := strings.Cut(words[1].posix, `\=`)
		return "export " + strings.ToUpper(name) + "=" + value
	case len(words) == 1 && (first.quoted || first.text == "$"):
		return "echo " + first.posix + redirects
	}
	name := strings.Replace(strings.ToLower(first.text), "[system.", "[", 1)
	for _, c := range cmdlets {
		if c.names.Has(name) {
			return c.translate(words[1:], piped) + redirects
		}
	}
	return join(words) + redirects
}

// dropPrefix removes cmd's "if exist x" and "call".
func (t *translator) dropPrefix(words []word) []word {
	for t.cmd && len(words) > 1 {
		switch strings.ToLower(words[0].text) {
		case "if", "not", "call":
			words = words[1:]
		case "exist":
			words = words[2:]
		default:
			return words
		}
	}
	return words
}

func splitRedirects(all []word) (words []word, redirects string) {
	for i := 0; i < len(all); i++ {
		if all[i].text != ">" || all[i].quoted {
			words = append(words, all[i])
		} else if i++; i < len(all) && !strings.EqualFold(all[i].text, "nul") {
			redirects += " " + all[i-1].posix + all[i].posix
		}
	}
	return words, redirects
}

func join(words []word) string {
	posix := make([]string, len(words))
	for i, w := range words {
		posix[i] = w.posix
	}
	return strings.Join(posix, " ")
}

// parameters are a cmdlet's arguments, sorted by what they mean.
type parameters struct {
	paths                     []word
	filter, method            string
	recursive, appends, trial bool
}

func parseParameters(args []word, positional int) (p parameters) {
	var rest []word
	for i := 0; i < len(args); i++ {
		arg := args[i]
		name, _, _ := strings.Cut(strings.ToLower(arg.text), ":")
		is := func(full string) bool { return strings.HasPrefix(full, name) } // PowerShell takes any prefix
		isSwitch := len(name) == 2 && name[0] == '/'
		switch {
		case isSwitch:
			p.recursive = p.recursive || name == "/s"
		case arg.quoted || len(name) < 2 || name[0] != '-':
			rest = append(rest, arg)
		case is("-recurse") || name == "-rf" || name == "-fr":
			p.recursive = true
		case is("-whatif"):
			p.trial = true
		case is("-append"):
			p.appends = true
		case is("-force") || i+1 == len(args):
		case is("-path") || is("-literalpath") || is("-filepath"):
			p.paths = append(p.paths, args[i+1])
			i++
		case is("-filter") || is("-include"):
			p.filter = " -name " + text.Quote(args[i+1].text)
			i++
		case is("-method"):
			p.method = " -X " + args[i+1].posix
			i++
		case is("-pattern"):
			p.paths = append([]word{args[i+1]}, p.paths...)
			i++
		case text.Words("-value -encoding -erroraction -ea -exclude -totalcount -tail -first -body -headers -depth").Has(name):
			i++
		}
	}
	if p.paths = append(p.paths, rest...); positional > 0 {
		p.paths = p.paths[:min(positional, len(p.paths))]
	}
	return p
}

func (c cmdlet) translate(args []word, piped bool) string {
	p := parseParameters(args, c.paths)
	paths := join(p.paths)
	switch {
	case p.trial:
		return ": " + paths
	case c.posix == "find" && strings.HasPrefix(paths, `env\:`), c.posix == "cat" && strings.HasPrefix(paths, `env\:`):
		return "printenv " + strings.TrimPrefix(paths, `env\:`)
	case c.posix == "find" && !p.recursive:
		return "find " + paths + " -maxdepth 1" + p.filter
	case c.posix == "find":
		return "find " + paths + p.filter
	case c.posix == "rm" && p.filter != "":
		return "find " + paths + p.filter + " -delete"
	case c.posix == "eval" && len(p.paths) == 0:
		return "pwsh"
	case c.posix == "eval":
		return "pwsh -c " + paths
	}
	command := c.posix + p.method
	if p.recursive {
		command += " -r"
	}
	if p.appends {
		command += " -a"
	}
	if piped && len(p.paths) == 0 && (c.posix == "rm" || c.posix == "cat") {
		command = "xargs " + command
	}
	return command + " " + paths
}
