package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/check"
	"grapnel/internal/config"
	"grapnel/internal/format"
)

type formatCmd struct {
	Paths   []string `arg:"" optional:"" name:"path" help:"Files and folders. With a flag, the project by default."`
	Check   bool     `help:"Write nothing. List the files that would change, and exit with 1 if there are any."`
	Changed bool     `help:"Format only the lines that differ from HEAD."`
	Base    string   `placeholder:"BRANCH" help:"Like --changed, but compare with where HEAD left this branch."`
}

// Validate keeps a bare `grapnel format` from rewriting the whole project.
func (c *formatCmd) Validate() error {
	if len(c.Paths) > 0 || c.Check || c.onlyChanged() {
		return nil
	}
	return errors.New("name files or folders, such as . for this one, or pass --changed or --check")
}

func (c *formatCmd) onlyChanged() bool { return c.Changed || c.Base != "" }

type formatReport struct {
	format.Result
	Checks []check.Failure `json:"failed_checks,omitempty"`
	named  bool            // on the command line, and not found in a folder
}

func (r formatReport) passed() bool {
	bad := []format.Outcome{format.Failed, format.Missing, format.Unformatted}
	return r.Checks == nil && !slices.Contains(bad, r.Outcome)
}

func (c *formatCmd) Run(a *app) error {
	a.warn(a.config.Notices()...)
	ctx, stop := signal.NotifyContext(a.ctx, os.Interrupt) // so that formatters end, and their copies are removed
	defer stop()
	settings := a.config.Format
	settings.Scope = config.ScopeEdit // the flags alone say how much of a file
	formatter := format.Formatter{Workspace: a.ws, Config: &settings, DryRun: c.Check}
	found, err := c.find(ctx, a, formatter)
	if err != nil {
		return err
	}
	progress := newProgressLine(a)
	results := formatter.Files(ctx, found.edits, func(done int) { progress.show("Formatting", done, len(found.edits)) })
	if ctx.Err() != nil {
		return errors.New("interrupted: each file is either formatted or as it was")
	}
	reports := append([]formatReport{}, found.settled...)
	for i, result := range results {
		file := found.edits[i].File
		r := formatReport{Result: result, named: found.named[file]}
		if r.named && !c.Check { // a check may write
			r.Checks = check.OnEdit(ctx, a.ws, a.config.Checks, file)
		}
		reports = append(reports, r.masked(a))
	}
	if err := report(a, reports, func() { showFormatReports(a, reports) }); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, func(r formatReport) bool { return !r.passed() }) {
		return errReported
	}
	return nil
}

// formatWork is what the command line's paths come to.
type formatWork struct {
	edits   []format.Edit
	named   map[string]bool // has every file of edits, and is true for those that the user named
	settled []formatReport  // of the paths that need no formatter
}

func (c *formatCmd) find(ctx context.Context, a *app, formatter format.Formatter) (work formatWork, err error) {
	work.named = map[string]bool{}
	paths := c.Paths
	if len(paths) == 0 {
		paths = []string{a.ws.Root(a.ws.Cwd)}
	}
	for _, name := range paths {
		target := fspath.Real(a.path(name))
		isFile := !fspath.IsDir(target)
		var edits []format.Edit
		switch {
		case !fspath.Exists(target):
			missing := format.Result{File: name, Outcome: format.Failed, Detail: "there is no such file"}
			work.settled = append(work.settled, formatReport{Result: missing, named: true})
		case c.onlyChanged():
			edits, err = formatter.Changed(ctx, target, cmp.Or(c.Base, "HEAD"))
		case isFile:
			edits = []format.Edit{{File: target}}
		default:
			edits, err = formatter.Under(ctx, target)
		}
		if err != nil {
			return work, err
		}
		for _, edit := range edits {
			named, seen := work.named[edit.File]
			work.named[edit.File] = named || isFile
			if !seen {
				work.edits = append(work.edits, edit)
			}
		}
	}
	return work, nil
}

func (r formatReport) masked(a *app) formatReport {
	const lines = 30
	r.Detail = text.Head(a.secrets().Mask(r.Detail), lines)
	for i := range r.Checks {
		r.Checks[i].Output = text.Head(a.secrets().Mask(r.Checks[i].Output), lines)
	}
	return r
}

// showFormatReports gives a line to each file that was named or needs attention, and counts a folder's files.
func showFormatReports(a *app, reports []formatReport) {
	counts, missing := map[format.Outcome]int{}, map[string]bool{}
	allNamed := len(reports) > 0
	for _, r := range reports {
		counts[r.Outcome]++
		allNamed = allNamed && r.named
		routine := r.Outcome == format.Unchanged || r.Outcome == format.Skipped
		if r.Outcome == format.Missing { // the first file stands for the others
			routine, missing[r.Formatter.Name] = missing[r.Formatter.Name], true
		}
		if r.named || !routine {
			r.show(a)
		}
	}
	if allNamed {
		return
	}
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf("%d %s", counts[outcome], outcome))
	}
	if parts == nil {
		a.say("No file to format.")
		return
	}
	a.say("%s: %s.", text.Count(len(reports), "file"), strings.Join(parts, ", "))
}

func (r formatReport) show(a *app) {
	line := fmt.Sprintf("%s: %s", r.File, r.Outcome)
	if r.Formatter != nil {
		line += fmt.Sprintf(" (%s, %s)", r.Formatter.Name, r.Formatter.Why)
	}
	if r.Detail != "" {
		line += ": " + r.Detail
	}
	a.say("%s", line)
	for _, failure := range r.Checks {
		a.say("the check %s\n%s", failure.Summary, failure.Output)
	}
}
