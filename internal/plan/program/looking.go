package program

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/shell"
)

// echoes are the builtins that print their arguments.
const echoes text.Words = "echo printf print"

// lookingPrograms print names, numbers or their own arguments, but no file's content.
var lookingPrograms = []Program{
	{Names: echoes, Follow: runBuiltinTwin, Effects: printRepeatedVariables},
	{Names: "yes", Nature: Looking, Follow: func(c *Call) { c.say(cmp.Or(c.Operand(0), "y") + "\n") }},
	{Names: "pwd", Nature: Looking, Follow: func(c *Call) { c.say(c.Dir + "\n") }},
	{
		Names: "ls", Nature: Looking,
		Flags: argv.Grammar{Valued: "-I --ignore --hide -w --width -T --tabsize --sort --format --time-style"},
	},
	{
		Names: `stat du df free uptime uname whoami id groups nproc ps pidof lsof seq sleep expr tty locale getconf
			type whereis test [ true false lscpu sw_vers uuidgen`,
		Nature: Looking,
	},
	{Names: "tree", Nature: Looking, Unsafe: "-o -R", Flags: argv.Grammar{Valued: "-L -P -I -o -H -T"}},
	{Names: "file", Nature: Looking, Unsafe: "-C --compile", Flags: argv.Grammar{Valued: "-m -f -F -e -P"}},
	{
		Names: "date", Nature: Looking, Unsafe: "-s --set", Effects: setsClock,
		Flags: argv.Grammar{Valued: "-d --date -f --file -r --reference -s --set", Attached: "-I"},
	},
	{Names: "printenv", Nature: Looking, Effects: func(c *Call) { c.printsVariables(c.Operands) }},
	{Names: "which", Nature: Looking, Follow: func(c *Call) { c.say(c.Operand(0) + "\n") }},
	{Names: "dirname", Nature: Looking, Follow: printDirname},
	{Names: "basename", Nature: Looking, Flags: argv.Grammar{Valued: "-s --suffix"}, Follow: printBasename},
	{
		Names: "realpath readlink", Nature: Looking, Follow: printRealPath,
		Flags: argv.Grammar{Valued: "--relative-to --relative-base"},
	},
	{
		Names: "mktemp", Nature: Modelled, Follow: makeTemp,
		Flags: argv.Grammar{Valued: "-p --suffix", Attached: "--tmpdir"},
	},
	// These have an entry so that no word of theirs is taken for a service's verb, as delete would be in man delete x.
	{Names: "man info help apropos tldr ll locate say logger hg svn jj ninja cmake ip rmdir"},
}

// runBuiltinTwin follows /bin/echo and its like as the builtin that does the same.
func runBuiltinTwin(c *Call) {
	if c.Name != "print" {
		c.nature = Looking
		c.wrap(append([]string{c.Name}, c.Args...)...)
	}
}

func printRepeatedVariables(c *Call) { c.printsVariables(shell.Variables(c.repeated())) }

func setsClock(c *Call) {
	if len(c.Operands) > 0 && !strings.HasPrefix(c.Operand(0), "+") {
		c.nature = Opaque
	}
}

func printDirname(c *Call) {
	if shell.Known(path.Base(c.Operand(0))) {
		c.say(path.Dir(c.Operand(0)) + "\n")
	}
}

func printBasename(c *Call) {
	if shell.Known(c.Operand(0)) {
		c.say(strings.TrimSuffix(path.Base(c.Operand(0)), cmp.Or(c.Value("-s --suffix"), c.Operand(1))) + "\n")
	}
}

func printRealPath(c *Call) {
	resolves := c.Name == "realpath" && !c.Has("--relative-to --relative-base") || c.Has("-f -e -m")
	if resolves && shell.Known(c.Operand(0)) {
		c.say(fspath.Real(c.Abs(c.Operand(0))) + "\n")
	}
}

// makeTemp makes up the path that mktemp would create.
func makeTemp(c *Call) {
	dir := cmp.Or(c.Value("-p --tmpdir"), "/tmp")
	if c.Operand(0) != "" && !c.Has("-p -t --tmpdir") {
		dir = path.Dir(c.Operand(0))
	}
	name := c.Abs(dir) + tempPrefix + strconv.Itoa(c.Index)
	c.MakeDir(name)
	c.say(name + "\n")
}

const tempPrefix = "/mktemp."
