package status

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/state"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/history"
	"grapnel/internal/history/report"
	"grapnel/internal/workspace"
)

// LineArgs are the arguments for which the hook program prints the [Line], which spares the CLI's start-up.
const LineArgs = "status --line"

// Line returns the status in a few words. Stdin is what the client gives its status line, or empty, or a terminal.
func Line(ctx context.Context, stdin *os.File, env proc.Env, now time.Time) string {
	var input io.Reader = strings.NewReader("")
	if info, err := stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 {
		input = stdin
	}
	event := agent.ReadStatusLineInput(input, env)
	cwd, _ := os.Getwd() // the client names the folder
	ws := workspace.Open(env, cmp.Or(event.Cwd, cwd), event.Start)
	// The line shows only counts, so there is nothing to redact.
	r := Reader{
		Workspace: ws, Config: config.Load(ws, guard.Builtin), Session: event.Session, Now: now,
		Redact: func(s string) string { return s },
	}
	return r.line(ctx)
}

func (r Reader) line(ctx context.Context) string {
	s := r.glance()
	if !s.On {
		return "Grapnel is not running"
	}
	parts := []string{"Grapnel on"}
	if s.Asks == "away" {
		parts = append(parts, "away")
	}
	if !r.store().IsWhole() {
		parts = append(parts, "undo covers named files only")
	}
	if len(s.Queue) > 0 {
		parts = append(parts, fmt.Sprint(len(s.Queue), " queued"))
	}
	switch n := len(s.Problems) + r.concerns(ctx); {
	case n == 1:
		parts = append(parts, "1 thing needs attention: grapnel status")
	case n > 1:
		parts = append(parts, fmt.Sprint(n, " things need attention: grapnel status"))
	}
	return strings.Join(parts, " · ")
}

// A tally is how many concerns a session's report had.
type tally struct {
	Concerns int       `json:"concerns"`
	Active   time.Time `json:"active"` // the session's last entry, when it was last looked at
	Counted  time.Time `json:"counted"`
}

// concerns counts what needs attention in the session. A report is too slow for every refresh, so it
// is made once when a turn has ended, and then each minute while it has concerns, which an undo can settle.
func (r Reader) concerns(ctx context.Context) int {
	project := history.Of(r.Workspace)
	session, dir := project.Session(r.Session), r.Workspace.State.Session(r.Session)
	if r.Session == "" {
		sessions := project.Sessions(time.Time{})
		if len(sessions) == 0 {
			return 0
		}
		session, dir = sessions[0], r.Workspace.ProjectState()
	}
	const tallyFile = "status.json"
	t, _ := state.Read[tally](dir, tallyFile) // without one, it is counted now
	active := session.Active()
	mayBeSettled := t.Concerns > 0 && r.Now.Sub(t.Counted) > time.Minute
	if active.Equal(t.Active) && !mayBeSettled {
		return t.Concerns
	}
	t.Active, t.Counted = active, r.Now
	last, _ := session.Last()
	if slices.Contains([]history.Kind{history.Ended, history.Crashed, history.Closed, history.Waiting}, last.Kind) {
		if made, err := r.reports().Read(ctx, time.Time{}, session); err == nil {
			t.Concerns = len(slices.DeleteFunc(made.Attention, report.Concern.IsQueued))
		}
	}
	_ = state.Write(dir, tallyFile, t) // then it is counted again
	return t.Concerns
}
