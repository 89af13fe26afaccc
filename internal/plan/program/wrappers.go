package program

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// A Wrapper is how a program runs the command in its arguments. That command
// inherits the program's input, output and redirections.
type Wrapper struct {
	Skip     int        // operands before the command, such as a duration or a host
	Dir      text.Words // flags that name the folder to run in
	Code     text.Words // flags whose value is shell text
	CodeOnly bool       // its operands are never a command
	Joins    bool       // it hands its operands to a shell, joined
	Scripts  bool       // the command may be a script file, without a path
	Remote   bool       // the command runs on another machine or in a container
	Sets     text.Words // flags whose value is NAME=value, for the command's environment
	Loads    text.Words // flags that name an env file for it
	// Dashed is set if any number of operands may stand before a "--" and the command.
	Dashed bool
}

// runsOperands is the wrapper whose operands are the command.
var runsOperands = &Wrapper{}

var loadsEnvFile = &Wrapper{Loads: "-e -f --file", Sets: "-v"}

var wrappers = []Program{
	{
		Names: "env", Nature: Looking, Unsafe: "-S --split-string -u --unset -i --ignore-environment -P",
		Flags:   argv.Grammar{Leading: true, Valued: "-u --unset -C --chdir -S --split-string -P -a --argv0"},
		Wrapper: &Wrapper{Dir: "-C --chdir", Code: "-S --split-string"},
	},
	{
		Names: "timeout gtimeout", Nature: Looking, Wrapper: &Wrapper{Skip: 1},
		Flags: argv.Grammar{Valued: "-s --signal -k --kill-after"},
	},
	{Names: "nice", Nature: Looking, Flags: argv.Grammar{Valued: "-n --adjustment"}, Wrapper: runsOperands},
	{Names: "ionice", Flags: argv.Grammar{Valued: "-c --class -n --classdata -p -P -u"}, Wrapper: runsOperands},
	{Names: "stdbuf", Flags: argv.Grammar{Valued: "-i -o -e --input --output --error"}, Wrapper: runsOperands},
	{Names: "exec", Flags: argv.Grammar{Valued: "-a"}, Wrapper: runsOperands},
	{Names: "time gtime", Flags: argv.Grammar{Valued: "-f --format -o --output"}, Wrapper: runsOperands},
	{
		Names: "strace ltrace", Wrapper: runsOperands,
		Flags: argv.Grammar{Valued: "-a -b -e -E -I -o -O -p -P -s -S -u -U -X --output --trace --signal --env --user"},
	},
	{
		Names: "xvfb-run", Wrapper: runsOperands,
		Flags: argv.Grammar{Valued: `-e --error-file -f --auth-file -n --server-num -p --xauth-protocol
			-s --server-args -w --wait`},
	},
	{
		Names: `nohup setsid busybox toybox unbuffer chronic noglob nocorrect cross-env winpty torsocks fakeroot
			valgrind firejail dbus-run-session`,
		Wrapper: runsOperands,
	},
	{Names: "arch", Flags: argv.Grammar{Whole: true, Valued: "-arch -d -e"}, Wrapper: runsOperands},
	{
		Names: "unshare", Wrapper: &Wrapper{Dir: "-w --wd"},
		Flags: argv.Grammar{Valued: "-R --root -w --wd -S --setuid -G --setgid --propagation --map-user --map-group"},
	},
	{Names: "nvm", Sub: []Program{{Names: "exec", Wrapper: &Wrapper{Skip: 1}}}},
	{Names: "rustup", Sub: []Program{{Names: "run", Wrapper: &Wrapper{Skip: 1}}}},
	{
		Names: "fnm volta", Flags: argv.Grammar{Valued: "--using --node --npm --pnpm --yarn"},
		Sub: []Program{{Names: "exec run", Wrapper: runsOperands}},
	},
	{Names: "nix", Follow: runInNixShell},
	{Names: "caffeinate", Flags: argv.Grammar{Valued: "-t -w"}, Wrapper: runsOperands},
	{Names: "proxychains", Flags: argv.Grammar{Valued: "-f"}, Wrapper: runsOperands},
	{Names: "nsenter", Flags: argv.Grammar{Valued: "-t --target -S --setuid -G --setgid -W"}, Wrapper: runsOperands},
	{
		Names: "systemd-run", Wrapper: &Wrapper{Dir: "--working-directory"},
		Flags: argv.Grammar{Valued: `-u --unit -p --property -E --setenv -H -M --slice --description --uid --gid --nice
			--working-directory --service-type --on-active --on-calendar`},
	},
	{Names: "chrt", Flags: argv.Grammar{Valued: "-T -P -D"}, Wrapper: &Wrapper{Skip: 1}},
	{Names: "taskset chroot faketime repeat", Wrapper: &Wrapper{Skip: 1}},
	{
		Names: "flock", Wrapper: &Wrapper{Skip: 1, Code: "-c --command"},
		Flags: argv.Grammar{Valued: "-w --wait --timeout -E --conflict-exit-code -c --command"},
	},
	{
		Names: "nix-shell", Flags: argv.Grammar{Valued: "--command --run"},
		Wrapper: &Wrapper{Code: "--command --run", CodeOnly: true},
	},
	{
		// BSD's takes the command after its file.
		Names: "script", Flags: argv.Grammar{Valued: "-c --command -t -T"},
		Wrapper: &Wrapper{Skip: 1, Code: "-c --command"},
	},
	{Names: "watch", Flags: argv.Grammar{Valued: "-n --interval -q --equexit"}, Wrapper: &Wrapper{Joins: true}},
	{Names: "rtk", Wrapper: runsOperands, Sub: []Program{{Names: "proxy", Wrapper: runsOperands}}},
	{
		Names: "dotenv dotenv-cli env-cmd godotenv", Flags: argv.Grammar{Valued: "-e -f --file -v -c"},
		Wrapper: loadsEnvFile, Sub: []Program{{Names: "run", Wrapper: loadsEnvFile}},
	},
	{Names: "concurrently", Flags: argv.Grammar{Valued: "-n --names -c --prefix-colors -p -s -m"}, Follow: runEachOperand},
	{Names: "asdf rbenv pyenv", Sub: []Program{{Names: "exec", Wrapper: runsOperands}}},
	{Names: "direnv mise", Sub: []Program{{Names: "exec x", Wrapper: &Wrapper{Skip: 1, Dashed: true}}}},
	{Names: "aws-vault", Place: bySettings, Sub: []Program{{Names: "exec", Wrapper: &Wrapper{Skip: 1}}}},
	{
		Names: "tmux", Flags: argv.Grammar{Leading: true, Valued: "-L -S -f"},
		Sub: []Program{
			{
				Names: "new new-session new-window split-window", Wrapper: &Wrapper{Joins: true},
				Flags: argv.Grammar{Valued: "-s -n -t -c -x -y -e -l"},
			},
			{Names: "kill-server", Effects: func(c *Call) {
				if !c.Global.Has("-L -S") { // else it is a server of its own
					c.destroy(effect.Processes, "ends every tmux session, also those of other work on this machine")
				}
			}},
			{Names: "kill-session kill-window", Effects: (*Call).signal},
			{Names: "send-keys send", Flags: argv.Grammar{Valued: "-t -N"}, Follow: typeKeys},
		},
	},
	{Names: "screen", Flags: argv.Grammar{Valued: "-S -c -t -X"}, Wrapper: runsOperands},
	{Names: "at batch", Follow: func(c *Call) { c.Shell(c.Stdin) }},
	{
		Names: "xargs", Nature: Looking, Unsafe: "--process-slot-var", Follow: runOnInput, Reader: &Reader{InputOnly: true},
		Flags: argv.Grammar{
			Leading: true, Attached: "-i -e -l --replace",
			Valued: "-I -J -R -S -n -P -L -d -E -s -a --max-args --max-procs --max-chars --delimiter --arg-file",
		},
	},
	{
		Names: "parallel", Follow: runOnInput,
		Flags: argv.Grammar{Leading: true, Valued: "-I -n -N -P -L -d -a -j -S --jobs --delimiter --arg-file --joblog"},
	},
	{
		Names: "sudo doas pkexec run0 gsudo", Wrapper: &Wrapper{Dir: "-D --chdir"}, Effects: elevate,
		Flags: argv.Grammar{Leading: true, Valued: "-u --user -g --group -h -p -C -D --chdir -R -r -t -T -U"},
	},
	{
		Names: "su runuser", Wrapper: &Wrapper{Skip: 1, Code: "-c --command"}, Effects: elevate,
		Flags: argv.Grammar{Valued: "-c --command -s --shell -u -g -G"},
	},
	{Names: "sg", Flags: argv.Grammar{Valued: "-c"}, Wrapper: &Wrapper{Skip: 1, Code: "-c"}},
	{Names: "sudoedit runas", Effects: elevate},
	{Names: "start-process", Flags: cmdletFlags, Phrases: []Phrase{{When: "runas", Does: effect.Elevate}}},
}

func elevate(c *Call) {
	if !c.Has("--version") {
		c.act(effect.Elevate)
	}
}

// split separates the wrapper's own flags from the command.
func (w *Wrapper) split(c *Call) (own argv.Parsed, command []string) {
	own.Flags, command = slices.Clone(c.Global.Flags), c.rest
	for skipped := 0; ; skipped++ {
		part := leading(c.grammar).Parse(command)
		own.Flags, command = append(own.Flags, part.Flags...), part.Operands
		awaitsDashes := w.Dashed && slices.Contains(command, "--")
		isCommand := skipped >= w.Skip && !w.CodeOnly && !awaitsDashes
		if isCommand || part.Dash >= 0 || len(command) == 0 {
			return own, command
		}
		own.Operands, command = append(own.Operands, command[0]), command[1:]
	}
}

func (w *Wrapper) follow(c *Call) {
	own, command := w.split(c)
	p := c.Process
	if w.Remote {
		p = p.Elsewhere()
	}
	if dir := own.Value(w.Dir); dir != "" {
		p = p.In(dir)
	}
	for _, assignment := range own.Values(w.Sets) {
		if name, value, assigns := strings.Cut(assignment, "="); assigns {
			p = p.With(name, value)
		}
	}
	for ; len(command) > 0 && !w.Joins; command = command[1:] {
		name, value, assigns := strings.Cut(command[0], "=")
		isAssignment := assigns && name != "" && !strings.HasPrefix(value, "=") // and not zsh's =rm, or tool==2
		if !isAssignment && name != "-" {
			break
		}
		p = p.With(name, value)
	}
	c.Wraps = true
	switch {
	case own.Has(w.Code):
		p.Shell(own.Value(w.Code) + " " + shell.Quote(command))
	case len(command) > 0 && w.Joins:
		p.Shell(strings.Join(command, " "))
		if len(command) > 2 && shells.Has(shell.ProgramName(command[0])) { // the quotes were meant to hold
			p.Start(command...)
		}
	case len(command) > 0 && w.Scripts:
		p.Start(asPath(command)...)
	case len(command) > 0:
		p.Start(command...)
	case w.Remote && w.Joins && (c.Stdin != "" || c.Inputs != nil):
		p.Start("sh")
	default:
		c.Wraps = false
	}
}

func runInNixShell(c *Call) {
	if i := slices.IndexFunc(c.Args, text.Words("-c --command").Has); i >= 0 && i+1 < len(c.Args) {
		c.wrap(c.Args[i+1:]...)
	}
}

// typeKeys follows keys that are sent to a terminal, which need not be a command at all.
func typeKeys(c *Call) {
	if _, err := shell.Parse(c.Operand(0)); err == nil {
		c.Shell(c.Operand(0))
	}
}

func runEachOperand(c *Call) {
	for _, code := range c.Operands {
		if script, ok := strings.CutPrefix(code, "npm:"); ok {
			code = "npm run " + script
		}
		c.Shell(code)
	}
}

// runOnInput follows xargs and parallel, which add their input to a command.
func runOnInput(c *Call) {
	isParallel := c.Name == "parallel"
	command, token := c.Operands, c.Value("-I -J -i --replace")
	if token == "" && (c.Has("-i --replace") || isParallel) {
		token = "{}"
	}
	splitsAtSpaces := token == "" && !c.Has("-0 --null -d --delimiter")
	items := strings.FieldsFunc(c.Stdin, func(r rune) bool { return r == '\n' || r == 0 || r == ' ' && splitsAtSpaces })
	if strings.ContainsAny(c.Stdin, "'\"\\\t") || c.Has("-a --arg-file -d --delimiter") { // it splits them its own way
		c.nature = Opaque
	}
	if i := slices.Index(command, ":::"); i >= 0 {
		command, items = command[:i], command[i+1:]
	}
	if len(items) == 0 {
		items = []string{shell.Unknown("input")}
	}
	p := c.WithoutInput()
	c.Wraps = len(command) > 0 || isParallel
	if !c.Wraps {
		return
	}
	if token == "" {
		p.Start(slices.Concat(command, items)...)
		return
	}
	for _, item := range items {
		words, used := substitute(command, token, item)
		if !used && isParallel {
			words = append(words, item)
		}
		if isParallel && (len(command) == 0 || strings.Contains(command[0], " ")) {
			p.Shell(strings.Join(words, " "))
		} else {
			p.Start(words...)
		}
	}
}

func substitute(command []string, token, item string) (words []string, used bool) {
	for _, word := range command {
		used = used || strings.Contains(word, token)
		words = append(words, strings.ReplaceAll(word, token, item))
	}
	return words, used
}
