package cli

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"grapnel/internal/doctor/status"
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
