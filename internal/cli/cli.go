// Package cli is the grapnel command. Reports go to stdout, as text or JSON.
// Errors go to stderr, in lower case, and name a next step where there is one.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"grapnel"
	"grapnel/internal/config"
	"grapnel/internal/fspath"
	"grapnel/internal/guard"
	"grapnel/internal/secret"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

type grammar struct {
	JSON    bool             `help:"Print the report as JSON."`
	Version kong.VersionFlag `help:"Print the version."`

	Explain explainCmd `cmd:"" group:"Guard" help:"Show how the guard would judge a command, without running it."`
	Rules   rulesCmd   `cmd:"" group:"Guard" help:"List the guard's rules, or show one with examples."`
	Log     logCmd     `cmd:"" group:"Guard" help:"Show denials, asks and snapshots."`
	Undo    undoCmd    `cmd:"" group:"Guard" help:"Take back what a call, a turn or a session did to the project."`
	Keys    keysCmd    `cmd:"" group:"Guard" help:"List the names in an env file, without their values."`

	Lesson  lessonCmd  `cmd:"" group:"Lessons" help:"Add and manage lessons."`
	Reflect reflectCmd `cmd:"" group:"Lessons" help:"List the signs of mistakes in a session."`
	Harvest harvestCmd `cmd:"" group:"Lessons" help:"Group the lessons of all your projects."`
	Prune   pruneCmd   `cmd:"" group:"Lessons" help:"Report what each lesson costs and earns."`

	Format formatCmd `cmd:"" group:"Project" help:"Format files, and say which formatter was chosen and why."`
	Init   initCmd   `cmd:"" group:"Project" help:"Write a configuration file with every key commented out."`
	Trust  trustCmd  `cmd:"" group:"Project" help:"Let the project's configuration relax the guard and run commands."`
	Doctor doctorCmd `cmd:"" group:"Project" help:"Prove that Grapnel is on, and lint your own hooks."`

	guardCommands
	reportCommands
	agentCommands

	Notify notifyCmd `cmd:"" group:"Project" hidden:"" help:"Deliver a notice for a hook."`
}

// app is what every command is given.
type app struct {
	ctx            context.Context
	ws             *workspace.Workspace
	config         *config.Config
	secrets        func() *secret.Masker
	now            time.Time
	stdin          io.Reader
	stdout, stderr io.Writer
	json, colour   bool
}

// errReported ends a command with status 1 after its report has said why.
var errReported = errors.New("see the report")

// Main runs the command line, and returns the exit status.
func Main() int {
	var root grammar
	parser := kong.Must(&root, kong.Name("grapnel"), kong.Vars{"version": "grapnel " + grapnel.Version()},
		kong.Description("Grapnel guards, undoes, formats and remembers for Claude Code.\n\nTry: grapnel explain 'rm -rf ~'"),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "grapnel: %s\nsee grapnel --help\n", text.Printable(err.Error()))
		return 2
	}
	cwd, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "grapnel: the working folder is gone: change to one that exists")
		return 1
	}
	a := &app{ctx: context.Background(), ws: workspace.New(os.Environ(), cwd), now: time.Now(), stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	a.config, a.json = config.Load(a.ws, guard.Builtin), root.JSON
	a.secrets = sync.OnceValue(func() *secret.Masker { return secret.NewMasker(a.secretFiles(), "") })
	a.colour = term.IsTerminal(int(os.Stdout.Fd())) && a.ws.Env.Get("NO_COLOR") == "" && a.ws.Env.Get("TERM") != "dumb"
	if err := command.Run(a); err != nil {
		if !errors.Is(err, errReported) {
			a.warn(err.Error())
		}
		return 1
	}
	return 0
}

func (a *app) secretFiles() secret.Files {
	return secret.Files{Workspace: a.ws, Config: &a.config.Guard}
}

// report prints a value as JSON, or else calls show.
func report[T any](a *app, value T, show func()) error {
	if !a.json {
		show()
		return nil
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// say prints a line. Outside text in it cannot steer the terminal.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stdout, text.Printable(fmt.Sprintf(format, args...)))
}

func (a *app) warn(notices ...string) {
	for _, notice := range notices {
		fmt.Fprintln(a.stderr, "grapnel: "+text.Printable(notice))
	}
}

// table prints rows in columns. A first cell that is a verdict or status gets its colour.
func (a *app) table(rows [][]string) {
	var plain strings.Builder
	columns := tabwriter.NewWriter(&plain, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = strings.NewReplacer("\n", " ", "\t", " ").Replace(text.Printable(cell))
		}
		fmt.Fprintln(columns, strings.Join(row, "\t"))
	}
	_ = columns.Flush() // a Builder takes everything
	for line := range strings.Lines(plain.String()) {
		first, _, _ := strings.Cut(line, " ")
		colour := map[string]string{"deny": "31", "problem": "31", "failed": "31", "ask": "33", "note": "33", "silent": "32", "ok": "32"}[first]
		if a.colour && colour != "" {
			line = "\x1b[" + colour + "m" + first + "\x1b[0m" + line[len(first):]
		}
		fmt.Fprintln(a.stdout, strings.TrimRight(line, " \n"))
	}
}

func (a *app) when(t time.Time) string { return t.In(a.now.Location()).Format(time.DateTime) }

// tableOr prints the rows, or a line that says that there are none.
func (a *app) tableOr(rows [][]string, none string) {
	if len(rows) == 0 {
		a.say("%s", none)
	}
	a.table(rows)
}

// path resolves a path that the user typed.
func (a *app) path(p string) string { return fspath.Abs(a.ws.Cwd, p) }

// projectAt returns the workspace of the project that holds a folder.
func (a *app) projectAt(dir string) *workspace.Workspace {
	if dir == "" {
		return a.ws
	}
	return workspace.New(slices.Concat(a.ws.Env, []string{"CLAUDE_PROJECT_DIR="}), a.path(dir))
}
