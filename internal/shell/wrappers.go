package shell

import (
	"slices"
	"strings"

	"grapnel/internal/text"
)

// A wrapper is a program that runs the command in its arguments.
type wrapper struct {
	programs text.Words
	verbs    []text.Words // subcommands that lead to the command, in order
	valued   text.Words   // flags that take a value
	skip     int          // operands before the command, such as a duration or a host
	dir      text.Words   // flags that name the folder to run in
	code     text.Words   // flags whose value is shell text
	joins    bool         // hands its operands to a shell, joined
	remote   bool
}

const (
	dockers      text.Words = "docker podman nerdctl"
	dockerValued text.Words = `-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint
		--platform --mount -l --label -m --memory --cpus --gpus -h --hostname --add-host --restart --cap-add --device --pull
		-f --file --project-name --profile --project-directory -H --host --context --index`
	nodeValued text.Words = "-p --package -c --call -w --workspace --filter -F -C --dir --cwd --prefix"
)

var wrappers = []wrapper{
	{programs: "env", valued: "-u --unset -C --chdir -S --split-string", dir: "-C --chdir", code: "-S --split-string"},
	{programs: "sudo doas pkexec run0 gsudo", valued: "-u --user -g --group -h -p -C -D --chdir -R -T -U", dir: "-D --chdir"},
	{programs: "su runuser sg", valued: "-c --command -s -u -g", code: "-c --command", skip: 1},
	{programs: "timeout gtimeout", valued: "-s --signal -k --kill-after", skip: 1},
	{programs: "nohup setsid busybox toybox unbuffer chronic noglob nocorrect caffeinate cross-env winpty torsocks proxychains proxychains4 fakeroot valgrind unshare firejail"},
	{programs: "exec nice ionice stdbuf time gtime strace ltrace xvfb-run", valued: "-a -n -c -i -o -e -s --adjustment"},
	{programs: "nsenter systemd-run", valued: "-t --target -u --unit -p --property"},
	{programs: "chrt taskset chroot", skip: 1},
	{programs: "flock", valued: "-w --timeout -E -c --command", code: "-c --command", skip: 1},
	{programs: "script nix-shell", valued: "-c --command --run", code: "-c --command --run", skip: 99},
	{programs: "watch", valued: "-n --interval", joins: true},
	{programs: "rtk", verbs: []text.Words{"proxy"}},
	{programs: "rtk"},
	{programs: "dotenv env-cmd", valued: "-e -f -v -c"},
	{programs: "npx bunx pnpx", valued: nodeValued, code: "-c --call"},
	{programs: "npm pnpm yarn bun", verbs: []text.Words{"exec dlx x"}, valued: nodeValued, code: "-c --call", dir: "-C --dir --cwd"},
	{programs: "uvx", valued: "--from --with -p --python"},
	{
		programs: "uv poetry pipenv pdm hatch rye pixi pipx conda mamba micromamba devbox dotenvx doppler op infisical", verbs: []text.Words{"run"},
		valued: "--with -p --python --project --directory --extra --group --env-file --package -n --name -e -f -c --config --command", dir: "--directory",
	},
	{programs: "bundle composer asdf rbenv pyenv", verbs: []text.Words{"exec"}},
	{programs: "direnv aws-vault mise", verbs: []text.Words{"exec x"}, skip: 1},
	{programs: "tmux", verbs: []text.Words{"new new-session new-window split-window"}, valued: "-s -n -t -c -x -y -L -S", joins: true},
	{programs: "tmux", verbs: []text.Words{"send-keys send"}, valued: "-t -L -S", joins: true},
	{programs: "screen", valued: "-S -c -t -X"},
	{programs: "ansible", valued: "-a --args -m -i -u -l -e", code: "-a --args", skip: 99, remote: true},
	{programs: "wsl", valued: "-d --distribution -u --user --cd", remote: true},
	{programs: "sshpass", valued: "-p -f"},
	{programs: "ssh", valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", skip: 1, joins: true, remote: true},
	{programs: dockers, verbs: []text.Words{"compose container", "exec run"}, valued: dockerValued, skip: 1, dir: "-w --workdir", remote: true},
	{programs: dockers + " docker-compose podman-compose", verbs: []text.Words{"exec run"}, valued: dockerValued, skip: 1, dir: "-w --workdir", remote: true},
	{programs: "kubectl oc lxc incus multipass", verbs: []text.Words{"exec"}, valued: "-n --namespace -c --container --context --kubeconfig", skip: 1, remote: true},
	{programs: "heroku railway", verbs: []text.Words{"run"}, valued: "-a --app -s --service -e --environment", joins: true, remote: true},
	{programs: "vagrant fly flyctl", verbs: []text.Words{"ssh"}, valued: "-c -C --command -a", code: "-c -C --command", skip: 99, remote: true},
	{programs: "gcloud", verbs: []text.Words{"compute", "ssh"}, valued: "--command --zone --project", code: "--command", skip: 99, remote: true},
	{programs: "adb", verbs: []text.Words{"shell"}, valued: "-s", joins: true, remote: true},
}

// split separates a wrapper's own flags from the command, if its verbs are there.
func (wr *wrapper) split(args []string) (own Args, command []string, ok bool) {
	for i := 0; ; i++ {
		a := ParseLeading(args, wr.valued)
		own.flags = append(own.flags, a.flags...)
		switch {
		case i < len(wr.verbs) && !wr.verbs[i].Has(a.Operand(0)):
			return own, nil, false
		case i >= len(wr.verbs)+wr.skip || i >= len(wr.verbs) && (a.Dash >= 0 || len(a.Operands) == 0):
			return own, a.Operands, true
		}
		args = a.From(1)
	}
}

// unwrap follows a command into the one that it starts, and reports whether there is one.
func (w *walker) unwrap(f frame, s scope, c *Command) bool {
	switch c.Name {
	case "xargs", "parallel":
		return w.forEach(f, s, c)
	case "find", "fd", "fdfind":
		w.findExec(f, s, c)
		return false
	case "at", "batch":
		w.process(f, s, c.Stdin)
		return false
	case "git":
		return w.gitAlias(f, s, c)
	}
	for i := range wrappers {
		wr := &wrappers[i]
		if !wr.programs.Has(c.Name) {
			continue
		}
		if own, command, ok := wr.split(c.Args); ok {
			c.Wraps = w.wrapped(f, s, wr, own, command)
			return c.Wraps
		}
	}
	return w.packageScript(f, s, c)
}

func (w *walker) wrapped(f frame, s scope, wr *wrapper, own Args, command []string) bool {
	if wr.remote {
		f.remote, s = true, scope{dir: Unknown("PWD")}
	}
	if dir := own.Value(wr.dir); dir != "" {
		s.dir = resolve(s.dir, dir)
	}
	for ; len(command) > 0 && !wr.joins; command = command[1:] {
		name, value, assigns := strings.Cut(command[0], "=")
		if !assigns && name != "-" {
			break
		}
		s = s.set(name, value)
	}
	switch {
	case own.Has(wr.code):
		w.process(f, s, own.Value(wr.code)+" "+quoteAll(command))
	case len(command) > 0 && wr.verbs != nil && wr.verbs[0].Has("send-keys"):
		if _, err := Parse(command[0]); err == nil { // keys need not be a command at all
			w.process(f, s, command[0])
		}
	case len(command) > 0 && wr.joins:
		w.process(f, s, strings.Join(command, " "))
		if len(command) > 2 && shells.Has(ProgramName(command[0])) { // the quotes were meant to hold
			w.run(f, s, command, nil)
		}
	case len(command) > 0:
		w.run(f, s, command, nil)
	case wr.remote && wr.joins && f.stdin != "":
		w.run(f, s, []string{"sh"}, nil)
	default:
		return false
	}
	return true
}

// forEach follows xargs and parallel, which add their input to a command.
func (w *walker) forEach(f frame, s scope, c *Command) bool {
	a := ParseLeading(c.Args, "-I -J -n -P -L -d -E -s -a -j -N --max-args --max-procs --delimiter --jobs --arg-file")
	command, token := a.Operands, a.Value("-I -J --replace")
	if token == "" && (a.Has("-i --replace") || c.Name == "parallel") {
		token = "{}"
	}
	items := strings.FieldsFunc(c.Stdin, func(r rune) bool {
		return r == '\n' || r == 0 || r == ' ' && token == "" && !a.Has("-0 -d")
	})
	if i := slices.Index(command, ":::"); i >= 0 {
		command, items = command[:i], command[i+1:]
	}
	if len(items) == 0 {
		items = []string{Unknown("input")}
	}
	f.stdin = ""
	if token == "" {
		c.Wraps = len(command) > 0
		if c.Wraps {
			w.run(f, s, slices.Concat(command, items), nil)
		}
		return c.Wraps
	}
	for _, item := range items {
		spend(&w.steps, 1, maxSteps, "command")
		words, used := substitute(command, token, item)
		if !used && c.Name == "parallel" {
			words = append(words, item)
		}
		if c.Name == "parallel" && (len(command) == 0 || strings.Contains(command[0], " ")) {
			w.process(f, s, strings.Join(words, " "))
		} else {
			w.run(f, s, words, nil)
		}
	}
	c.Wraps = true
	return true
}

func substitute(command []string, token, item string) (words []string, used bool) {
	for _, word := range command {
		used = used || strings.Contains(word, token)
		words = append(words, strings.ReplaceAll(word, token, item))
	}
	return words, used
}

// findExec follows the commands that find and fd run on what they find.
func (w *walker) findExec(f frame, s scope, c *Command) {
	starts := text.Words("-exec -execdir -ok -okdir")
	if c.Name != "find" {
		starts = "-x -X --exec --exec-batch"
	}
	for args := c.Args; ; {
		start := slices.IndexFunc(args, starts.Has)
		if start < 0 {
			return
		}
		args = args[start+1:]
		end := slices.IndexFunc(args, text.Words("; +").Has)
		if end < 0 {
			end = len(args)
		}
		words, used := substitute(args[:end], "{}", c.output())
		if !used && c.Name != "find" {
			words = append(words, c.output())
		}
		w.run(f, s, words, nil)
		args = args[end:]
	}
}
