package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

// runtimes are the programs under whose name all kinds of unrelated work run.
const runtimes = shells + ` node nodejs npm npx pnpm yarn bun deno tsx python pythonw py java javaw ruby php perl dotnet
	beam.smp electron pwsh powershell cmd claude code chrome chromium firefox msedge safari`

// Signals are written as flags, so no flag is a cluster.
var matchFlags = argv.Grammar{Whole: true, Valued: "-u -U -g -G -P -s -t -F -d --signal --user --euid --uid --parent"}

var processPrograms = []Program{
	{Names: "pgrep", Nature: Looking, Flags: matchFlags, Unsafe: "--signal"},
	{Names: "pkill killall fkill fkill-cli", Flags: matchFlags, Effects: killByName},
	{Names: "kill", Flags: argv.Grammar{Whole: true, Valued: "-s -n"}, Effects: killByNumber},
	{Names: "fuser", Effects: func(c *Call) {
		if c.Has("-k --kill") {
			c.signal()
		}
	}},
	{Names: "taskkill", Flags: argv.Grammar{Slashed: true, Valued: "/im /pid /fi /s /u /p"}, Effects: func(c *Call) {
		filters := c.Values("/fi")
		if name, ok := strings.CutPrefix(strings.ToLower(c.Value("/fi")), "imagename eq "); ok && len(filters) == 1 {
			c.kill([]string{name})
		} else if !c.Has("/fi /pid") {
			c.kill(c.Values("/im"))
		}
	}},
	{Names: "wmic", Effects: func(c *Call) {
		_, name, _ := strings.Cut(strings.ToLower(c.Operand(2)), "name=")
		if c.Operand(0) == "process" && text.Words("delete terminate").HasAny(c.Operands) {
			c.kill([]string{strings.Trim(name, `'"`)})
		}
	}},
}

// kill records the end of every process that matches one of the patterns, if that takes in a whole runtime.
func (c *Call) kill(patterns []string) {
	if name := runtimeAmong(patterns); name != "" {
		c.destroy(effect.Processes, "ends every "+name+" process, also those of other work on this machine")
	}
}

func runtimeAmong(patterns []string) string {
	plain := strings.NewReplacer("[", "", "]", "", "(", "", ")", "", "^", "", "$", "", `\`, "", ".*", "", "*", "")
	for alternative := range strings.SplitSeq(strings.Join(patterns, "|"), "|") {
		name := strings.ToLower(strings.TrimSpace(plain.Replace(alternative)))
		name = strings.TrimPrefix(name, "google ")
		if strings.Contains(name, " ") { // it names a program with its arguments
			continue
		}
		name = strings.TrimRight(strings.TrimSuffix(path.Base(name), ".exe"), "0123456789.")
		if runtimes.Has(name) {
			return name
		}
	}
	return ""
}

// choosesFew reports whether flags narrow the processes that a name would match, or the signal only probes.
func (c *Call) choosesFew() bool { return c.Has("-P --parent -g -t -F -n --newest -o --oldest -0 -l") }

func killByName(c *Call) {
	switch {
	case c.choosesFew():
	case len(c.Operands) == 0 && c.Has("-u -U --user --euid --uid"):
		c.destroy(effect.Machine, endsSession)
	default:
		c.kill(c.Operands)
		c.signal()
	}
}

// signal records that a process is ended, unless the signal is one that servers take as a request to carry on.
func (c *Call) signal() {
	const requests text.Words = "1 hup sighup usr1 sigusr1 usr2 sigusr2 cont sigcont"
	isRequest := slices.ContainsFunc(c.Flags, func(f argv.Flag) bool {
		return requests.Has(strings.ToLower(cmp.Or(f.Value, f.Name[1:])))
	})
	if !isRequest && c.Remote {
		c.act(effect.Stop)
	}
}

func killByNumber(c *Call) {
	if len(c.Args) > 1 && c.Args[len(c.Args)-1] == "-1" {
		c.destroy(effect.Machine, endsSession)
	}
	if c.Has("-0 -l") {
		return
	}
	c.signal()
	for _, source := range c.line.Sources(strings.Join(c.Operands, " ")) {
		c.kill(c.call(source).listedProcesses())
	}
}

// listedProcesses returns the pattern by which a pipeline chose the processes that it prints, if one alone did.
func (c *Call) listedProcesses() []string {
	var patterns []string
	for stage := c; stage != nil; stage = stage.previousStage() {
		switch {
		case stage.Name == "head" || stage.Name == "tail":
			return nil
		case text.Words("grep egrep rg").Has(stage.Name) && !stage.Has("-v"):
			patterns = append(patterns, stage.script("-e"))
		case stage.Name == "pgrep" && stage.choosesFew():
			return nil
		case stage.Name == "pgrep" || stage.Name == "pidof":
			patterns = append(patterns, strings.Join(stage.Operands, "|"))
			fallthrough
		case stage.Name == "ps":
			isNarrow := func(pattern string) bool { return runtimeAmong([]string{pattern}) == "" }
			if slices.ContainsFunc(patterns, isNarrow) {
				return nil
			}
			return patterns
		}
	}
	return nil
}

// restarts is the phrase for the words that put a service back to work, perhaps with other code.
var restarts = Phrase{When: "start restart reload enable", Does: effect.Modify}

// supervisors start and stop services.
var supervisors = []Program{
	{
		Names: "systemctl", Flags: argv.Grammar{Valued: "-H --host -s --signal"}, Place: byUnits,
		Phrases: []Phrase{
			{When: "poweroff reboot halt", Destroys: effect.Machine},
			{When: "stop kill", Does: effect.Stop},
			{When: "disable mask,--now", Does: effect.Stop},
			restarts,
		},
	},
	{
		Names: "service rc-service supervisorctl monit pg_ctl pg_ctlcluster apachectl apache2ctl", Place: byOperands,
		Phrases: []Phrase{{When: "stop shutdown down graceful-stop", Does: effect.Stop}, restarts},
	},
	{Names: "pm2 forever", Place: byOperands, Phrases: []Phrase{
		{When: "stop stopall kill delete del", Does: effect.Stop}, restarts,
	}},
	{Names: "nginx", Flags: argv.Grammar{Valued: "-s"}, Phrases: []Phrase{{When: "-s=stop -s=quit", Does: effect.Stop}}},
}

func byUnits(c *Call) effect.Place { return byOperands(c).Within(atAddress(c.Value("-H --host"))) }
