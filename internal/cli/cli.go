// Package cli is the grapnel command. Reports go to stdout, as text or JSON.
// Errors go to stderr, in lower case, and name a next step where there is one.
package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"grapnel"
	"grapnel/internal/agent"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/secret"
	"grapnel/internal/workspace"
)

type grammar struct {
	JSON    bool             `help:"Print the report as JSON."`
	Version kong.VersionFlag `help:"Print the version."`

	Explain explainCmd `cmd:"" group:"Guard" help:"Show how the guard would judge a command, without running it."`
	Rules   rulesCmd   `cmd:"" group:"Guard" help:"List the guard's rules, or show one with examples."`
	Allow   allowCmd   `cmd:"" group:"Guard" help:"Let a stopped call through, once or for good, or list the queue."`
	Away    awayCmd    `cmd:"" group:"Guard" help:"Queue what needs your approval, so that the agent carries on."`
	Log     logCmd     `cmd:"" group:"Guard" help:"Show denials, asks and snapshots."`
	Undo    undoCmd    `cmd:"" group:"Guard" help:"Take back what a call, a turn or a session did to the project."`
	Storage storageCmd `cmd:"" group:"Guard" help:"Show what undo keeps and what it leaves out, or remove its copies."`
	Keys    keysCmd    `cmd:"" group:"Guard" help:"List the names in an env file, without their values."`

	Lesson  lessonCmd  `cmd:"" group:"Lessons" help:"Add and manage lessons."`
	Reflect reflectCmd `cmd:"" group:"Lessons" help:"List the signs of mistakes in a session."`
	Harvest harvestCmd `cmd:"" group:"Lessons" help:"Group the lessons of all your projects."`
	Prune   pruneCmd   `cmd:"" group:"Lessons" help:"Report what each lesson costs and earns."`

	Status statusCmd `cmd:"" group:"Project" help:"Say whether Grapnel is on, what it covers, and what needs attention."`
	Report reportCmd `cmd:"" group:"Project" help:"Show what happened in a session, and what needs attention."`
	Format formatCmd `cmd:"" group:"Project" help:"Format files, and say which formatter was chosen and why."`
	Init   initCmd   `cmd:"" group:"Project" help:"Write a configuration file with every key commented out."`
	Trust  trustCmd  `cmd:"" group:"Project" help:"Let the project's configuration relax the guard and run commands."`

	Doctor     doctorCmd     `cmd:"" group:"Setup" help:"Prove that Grapnel is on, and lint your own hooks."`
	Install    installCmd    `cmd:"" group:"Setup" help:"Add Grapnel's hooks to another agent's settings."`
	Uninstall  uninstallCmd  `cmd:"" group:"Setup" help:"Take Grapnel's hooks out of another agent's settings."`
	Link       linkCmd       `cmd:"" group:"Setup" help:"Put grapnel on your PATH, with a link that survives updates."`
	Completion completionCmd `cmd:"" group:"Setup" help:"Print the script that makes a shell complete grapnel."`
	Help       helpCmd       `cmd:"" group:"Setup" help:"Show a command's flags and arguments."`

	Notify notifyCmd `cmd:"" group:"Project" hidden:"" help:"Deliver a notice for a hook."`

	SaveDatabases saveDatabasesCmd `cmd:"" group:"Project" hidden:"" help:"Save the project's databases for a hook."`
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

// Exit statuses.
const (
	succeeded = iota
	failed
	misused
)

const description = "Grapnel guards, undoes, formats and remembers for Claude Code.\n\nTry: grapnel explain 'rm -rf ~'"

// Main runs the command line, and returns the exit status.
func Main() int {
	var root grammar
	parser := kong.Must(&root, kong.Name("grapnel"), kong.Description(description),
		kong.Vars{"version": "grapnel " + grapnel.Version(), "agents": agentIDs()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}))
	if os.Getenv("COMP_LINE") != "" {
		return finish(completeLine(parser))
	}
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err != nil {
		return finish(err)
	}
	a, err := newApp(root.JSON)
	if err != nil {
		return finish(err)
	}
	return finish(command.Run(a))
}

// finish prints an error that is not yet reported, and returns the exit status.
func finish(err error) int {
	if err == nil {
		return succeeded
	}
	if errors.Is(err, errReported) {
		return failed
	}
	fmt.Fprintln(os.Stderr, "grapnel: "+text.Printable(err.Error()))
	if errors.Is(err, syscall.EROFS) {
		fmt.Fprintln(os.Stderr, "in a sandbox, use your own terminal, or add the folder to sandbox.filesystem.allowWrite")
	}
	if misuse, ok := errors.AsType[*kong.ParseError](err); ok {
		fmt.Fprintln(os.Stderr, "see "+helpFor(misuse))
		return misused
	}
	return failed
}

// helpFor returns the line that shows help on the command that was misused.
func helpFor(misuse *kong.ParseError) string {
	if misuse.Context == nil || misuse.Context.Selected() == nil {
		return "grapnel --help"
	}
	return misuse.Context.Selected().FullPath() + " --help"
}

func newApp(asJSON bool) (*app, error) {
	cwd, err := os.Getwd()
	if err != nil {
		return nil, errors.New("the working folder is gone: change to one that exists")
	}
	ws := workspace.New(os.Environ(), cwd)
	ws.SetAdded(func() []string { return agent.ClaudeSettingsFolders(ws) })
	refusesColour := ws.Env.Get("NO_COLOR") != "" || ws.Env.Get("TERM") == "dumb"
	a := &app{
		ctx: context.Background(), ws: ws, config: config.Load(ws, guard.Builtin), now: time.Now(),
		stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr,
		json: asJSON, colour: term.IsTerminal(int(os.Stdout.Fd())) && !refusesColour,
	}
	a.secrets = sync.OnceValue(func() *secret.Masker { return secret.NewMasker(a.secretFiles(), "") })
	return a, nil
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

// confirm asks a question that only a yes answers.
func (a *app) confirm(question string) bool {
	fmt.Fprint(a.stderr, question+" [y/N] ")
	answer, err := bufio.NewReader(a.stdin).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.stderr)
	}
	return text.Words("y yes").Has(strings.ToLower(strings.TrimSpace(answer)))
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
		if colour := colourOf(first); a.colour && colour != "" {
			line = "\x1b[" + colour + "m" + first + "\x1b[0m" + line[len(first):]
		}
		fmt.Fprintln(a.stdout, strings.TrimRight(line, " \n"))
	}
}

// colourOf returns the terminal's code for the colour of a verdict or status, or "".
func colourOf(word string) string {
	const red, green, yellow = "31", "32", "33"
	switch word {
	case "deny", "problem", "failed":
		return red
	case "ask", "note":
		return yellow
	case "silent", "ok":
		return green
	}
	return ""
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
