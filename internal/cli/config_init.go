package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"grapnel/internal/agent/install"
	"grapnel/internal/agent/link"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/check"
	"grapnel/internal/config"
	"grapnel/internal/doctor/status"
	"grapnel/internal/plan/shell"
)

type initCmd struct {
	User       bool `xor:"file" help:"Write your own file, not the project's."`
	Checks     bool `xor:"file" help:"Turn on the checks that the project's files suggest, and see which of them fail."`
	StatusLine bool `xor:"file" help:"Show Grapnel's status in Claude Code, unless you have a status line."`
	Yes        bool `short:"y" help:"With --checks: run them without asking first."`
}

type initReport struct {
	File     string           `json:"file"`
	Proposed []check.Proposal `json:"proposed_checks"`
	Results  []checkResult    `json:"results,omitempty"` // if the checks were run
}

func (c *initCmd) Run(a *app) error {
	if c.StatusLine {
		return addStatusLine(a)
	}
	r := initReport{File: config.UserFile(a.ws), Proposed: []check.Proposal{}}
	if !c.User {
		r = initReport{File: config.ProjectFile(a.ws), Proposed: newChecks(a)}
	}
	if r.File == "" {
		return errors.New("there is no folder for your configuration: set HOME or XDG_CONFIG_HOME")
	}
	if c.Checks {
		return r.enableChecks(a, c.Yes)
	}
	if fspath.Exists(r.File) {
		hint := ""
		if len(r.Proposed) > 0 {
			hint = fmt.Sprintf(" (`grapnel init --checks` adds %s to it)", text.Count(len(r.Proposed), "check"))
		}
		return fmt.Errorf("%s already exists, and was left as it is%s", a.ws.Show(r.File), hint)
	}
	content := config.Template
	for _, p := range r.Proposed {
		content += "\n" + commentedOut(p.TOML())
	}
	if err := fspath.Rewrite(r.File, content); err != nil {
		return err
	}
	err := report(a, r, func() {
		a.say("Wrote %s. It changes nothing until you uncomment a line.", a.ws.Show(r.File))
		if len(r.Proposed) > 0 {
			a.say("\nThe project's files suggest these checks:")
			r.list(a)
			a.say("\nTo turn them on: grapnel init --checks && grapnel trust")
		}
	})
	if err != nil || a.json {
		return err
	}
	return offerStatusLine(a)
}

func commentedOut(lines string) string { return "# " + strings.Join(text.Lines(lines), "# ") }

// offerStatusLine speaks only to a user who has none.
func offerStatusLine(a *app) error {
	if install.StatusLineFile(a.ws) != "" {
		return nil
	}
	if !a.canAsk() {
		a.say("\nTo see Grapnel's status in Claude Code's status line: grapnel init --status-line")
		return nil
	}
	if wanted := a.confirm("\nShow Grapnel's status in Claude Code's status line?"); !wanted {
		return nil
	}
	return addStatusLine(a)
}

func addStatusLine(a *app) error {
	root, notInPlugin := link.Root()
	edit, err := install.AddStatusLine(a.ws, shell.Join([]string{link.HookPath(a.ws, root)})+" "+status.LineArgs)
	if err := cmp.Or(err, notInPlugin); err != nil {
		return err
	}
	if err := link.WriteHook(a.ws, root); err != nil {
		return err
	}
	if err := edit.Apply(); err != nil {
		return fmt.Errorf("write %s: %w", a.ws.Show(edit.File), err)
	}
	return report(a, initReport{File: edit.File, Proposed: []check.Proposal{}}, func() {
		a.say("Added the status line to %s. To take it out, delete \"statusLine\" there.", a.ws.Show(edit.File))
	})
}
