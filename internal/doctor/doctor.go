// Package doctor proves that Grapnel is on, and lints the user's own hooks.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel"
	"grapnel/internal/agent"
	"grapnel/internal/agent/link"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/doctor/hooklint"
	"grapnel/internal/lesson"
	"grapnel/internal/workspace"
)

// Status is how a check came out.
type Status string

// The statuses. Only Problem is unhealthy.
const (
	OK      Status = "ok"
	Note    Status = "note"
	Problem Status = "problem"
)

// Check is one line of the report.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
}

// Report is all that the doctor found.
type Report struct {
	Healthy  bool               `json:"healthy"`
	Version  string             `json:"version"`
	Checks   []Check            `json:"checks"`
	Findings []hooklint.Finding `json:"findings"`
}

type exam struct {
	Report
	ws     *workspace.Workspace
	config *config.Config
	client string // Claude Code's version; "" if unknown
}

func (e *exam) add(name string, status Status, format string, args ...any) {
	e.Checks = append(e.Checks, Check{name, status, fmt.Sprintf(format, args...)})
}

// Examine checks the plugin that holds the running program. It lints the files given, or else the user's settings.
func Examine(ctx context.Context, ws *workspace.Workspace, cfg *config.Config, files []string, now time.Time) Report {
	e := &exam{Report: Report{Version: grapnel.Version(), Findings: []hooklint.Finding{}}, ws: ws, config: cfg}
	settings := agent.ClaudeSettingsFiles(ws)
	e.add("grapnel", OK, "version %s", e.Version)
	e.programs(ctx)
	root, err := link.Root()
	if err != nil {
		e.add("hooks", Problem, "%v", err)
	} else {
		e.handlers(ctx, root)
	}
	e.command(ctx)
	e.enabled(settings)
	e.lastRun(now)
	e.undo()
	e.databases(ctx)
	e.configuration()
	e.lessons()
	e.secrets(ctx)
	e.agents(ctx, root)
	e.formatters(ctx)
	if len(files) == 0 {
		files = settings
	}
	e.lint(files)
	hasProblem := slices.ContainsFunc(e.Checks, func(c Check) bool { return c.Status == Problem })
	hasMistake := slices.ContainsFunc(e.Findings, func(f hooklint.Finding) bool { return !f.Note })
	e.Healthy = !hasProblem && !hasMistake
	return e.Report
}

func (e *exam) lint(files []string) {
	for _, file := range files {
		found := hooklint.File(e.ws, file)
		if len(found) == 0 {
			e.add("your hooks", OK, "no mistakes in %s", e.ws.Show(file))
		}
		e.Findings = append(e.Findings, found...)
	}
}

func (e *exam) programs(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, err := proc.Cmd{Args: []string{"claude", "--version"}, Env: e.ws.Env}.Run(ctx)
	if err == nil {
		e.client = text.Line(out.Stdout, 60)
	}
	switch {
	case err != nil:
		e.add("client", Note, "version unknown: %v", err)
	case isOlder(e.client, firstReliable):
		e.add("client", Note, "%s; clients before %s may drop Grapnel's hooks without a word, so update it",
			e.client, firstReliable)
	default:
		e.add("client", OK, "%s", e.client)
	}
	if _, err := e.ws.Env.Find("git"); err != nil {
		e.add("git", Note, "not installed, so every file counts as unsaved")
	}
}

// Versions of Claude Code.
const (
	firstReliable    = "2.1.259"
	firstWithModules = "2.1.286"
)

// isOlder compares two versions by the three numbers that start them. It is false for one that has none.
func isOlder(version, than string) bool {
	var a, b [3]int
	_, err := fmt.Sscanf(version, "%d.%d.%d", &a[0], &a[1], &a[2])
	_, _ = fmt.Sscanf(than, "%d.%d.%d", &b[0], &b[1], &b[2])
	return err == nil && slices.Compare(a[:], b[:]) < 0
}

// command says whether the user's own terminal finds grapnel.
func (e *exam) command(ctx context.Context) {
	const offer = "run /grapnel:link in Claude Code"
	file, found := link.Find(e.ws.Env)
	if !found {
		if own := link.CLIFile(e.ws); fspath.Exists(own) {
			e.add("command", Note, "linked, but %s is not on your PATH", e.ws.Show(fspath.Dir(own)))
		} else {
			e.add("command", Note, "grapnel is not on your own PATH: %s", offer)
		}
		return
	}
	if _, err := link.Target(ctx, e.ws.Env, file); errors.Is(err, link.ErrStale) {
		e.add("command", Note, "%v: %s", err, offer)
		return
	}
	e.add("command", OK, "%s", e.ws.Show(file))
}

// enabled looks for a setting that turns Grapnel off. Later files override earlier ones.
func (e *exam) enabled(files []string) {
	var allOff, pluginOff string
	for _, file := range files {
		settings, _ := agent.ReadClaudeSettings(file) // the linter reports a broken file
		if off := settings.DisableAllHooks; off != nil && *off {
			allOff = file
		} else if off != nil {
			allOff = ""
		}
		for name, value := range settings.EnabledPlugins {
			if isOurs := strings.HasPrefix(name, "grapnel@"); isOurs && string(value) == "false" {
				pluginOff = file
			} else if isOurs {
				pluginOff = ""
			}
		}
	}
	if allOff != "" {
		e.add("enabled", Problem, "disableAllHooks in %s turns every hook off", e.ws.Show(allOff))
	}
	if pluginOff != "" {
		e.add("enabled", Problem, "the plugin is disabled in %s: run `claude plugin enable grapnel`", e.ws.Show(pluginOff))
	}
}

func (e *exam) lastRun(now time.Time) {
	var latest, here time.Time
	for _, visit := range e.ws.State.Visits() {
		if visit.Time.After(latest) {
			latest = visit.Time
		}
		if visit.Root == e.ws.Project {
			here = visit.Time
		}
	}
	switch {
	case !here.IsZero():
		e.add("last hook", OK, "ran in this project %v ago", now.Sub(here).Round(time.Second))
	case !latest.IsZero():
		e.add("last hook", Note, "none in this project yet; one ran elsewhere %v ago", now.Sub(latest).Round(time.Second))
	default:
		e.add("last hook", Note, "none has run yet: start a Claude Code session with the plugin installed")
	}
}

func (e *exam) configuration() {
	var files []string
	for _, file := range []string{config.UserFile(e.ws), config.ProjectFile(e.ws)} {
		if fspath.Exists(file) {
			files = append(files, e.ws.Show(file))
		}
	}
	for _, problem := range e.config.Problems {
		e.add("config", Problem, "%s", problem)
	}
	if files == nil {
		e.add("config", OK, "none, so the defaults apply")
	} else if e.config.Problems == nil {
		e.add("config", OK, "%s", strings.Join(files, " and "))
	}
	switch notices := e.config.Notices(); {
	case e.config.Untrusted != nil:
		e.add("trust", Note, "%s", notices[len(notices)-1])
	case e.config.Trusted:
		e.add("trust", OK, "the project's file is trusted")
	default:
		e.add("trust", OK, "nothing here needs it")
	}
}

func (e *exam) lessons() {
	active := lesson.Store{Workspace: e.ws}.Active(true)
	recording := "failures and their fixes are recorded"
	if !e.config.Lessons.Recurrences {
		recording = "failures are not recorded (lessons.recurrences is off)"
	}
	e.add("lessons", OK, "%s; %s", text.Count(len(active.Lessons), "lesson"), recording)
	for _, problem := range active.Problems {
		e.add("lessons", Problem, "%s", problem)
	}
}
