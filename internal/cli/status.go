package cli

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"grapnel/internal/agent/install"
	"grapnel/internal/agent/link"
	"grapnel/internal/check"
	"grapnel/internal/doctor/status"
	"grapnel/internal/plan/shell"
)

type statusCmd struct {
	Line bool `help:"Print it in a few words, for Claude Code's status line."`
}

func (c *statusCmd) Run(a *app) error {
	if c.Line && !a.json {
		a.say("%s", status.Line(a.ctx, os.Stdin, a.ws.Env, a.now))
		return nil
	}
	a.catchUp()
	reader := status.Reader{
		Workspace: a.ws, Config: a.config, Session: a.ws.Env.Get(sessionVariable), Redact: a.secrets().Redact, Now: a.now,
	}
	s, err := reader.Read(a.ctx)
	if err != nil {
		return err
	}
	return report(a, s, func() {
		a.say("%s\n", headline(a, s, reader.Session != ""))
		var rows [][]string
		for _, covered := range s.Covers {
			rows = append(rows, []string{covered.Name, covered.Detail})
		}
		a.table(append(rows, []string{"asks", describeAsks(s.Asks)}))
		a.say("")
		if rows := attentionRows(s); len(rows) > 0 || s.On {
			a.tableOr(rows, "Nothing needs your attention.")
		}
	})
}

func headline(a *app, s status.Status, inSession bool) string {
	switch {
	case s.On && inSession:
		return "Grapnel is on in this session."
	case s.On:
		return "Grapnel was on in this project at " + a.when(s.LastHook) + ", when its last hook ran."
	case inSession:
		return "Grapnel is not running in this session. `grapnel doctor` looks for the cause. It would cover:"
	}
	return "No hook has run in this project yet. Once a session starts, Grapnel covers:"
}

func describeAsks(asks string) string {
	switch asks {
	case "away":
		return "go to the queue, until `grapnel away --off`"
	case "queue":
		return `go to the queue, since guard.asks = "queue"`
	}
	return "prompt you (`grapnel away` queues them)"
}

func attentionRows(s status.Status) (rows [][]string) {
	for _, concern := range s.Attention {
		what := strings.TrimSuffix(concern.Title+": "+concern.Command, ": ")
		rows = append(rows, []string{"problem", what + " (`" + cmp.Or(concern.Remedy, "grapnel report") + "`)"})
	}
	for _, stopped := range s.Queue {
		rows = append(rows, []string{"queued", stopped.Command + " (`grapnel allow " + strconv.Itoa(stopped.Number) + "`)"})
	}
	for _, problem := range s.Problems {
		rows = append(rows, []string{"problem", problem})
	}
	return rows
}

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
