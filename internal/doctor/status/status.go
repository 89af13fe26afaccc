// Package status says whether Grapnel is on, what it covers, and what needs attention.
// Unlike the doctor it starts no program to prove it, and goes by what the hooks have left.
package status

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/guard/permit"
	"grapnel/internal/guard/rule"
	"grapnel/internal/history"
	"grapnel/internal/history/report"
	"grapnel/internal/undo"
	"grapnel/internal/workspace"
)

// Status is how Grapnel stands in a project.
type Status struct {
	// On is set if hooks have run in the session, or, outside a session, in the project.
	On       bool      `json:"on"`
	LastHook time.Time `json:"last_hook,omitzero"` // in the project
	// Asks is what becomes of a call that needs approval: "prompt", "away" or, by the configuration, "queue".
	Asks   string     `json:"asks"`
	Covers []Coverage `json:"covers"`

	Queue     history.Stops    `json:"queue"`
	Problems  []string         `json:"problems"`  // with the configuration
	Attention []report.Concern `json:"attention"` // in the latest session, but for what is in the queue
}

// Coverage is how far one part of Grapnel reaches.
type Coverage struct {
	Name   string `json:"name"`
	Detail string `json:"detail"`
}

// A Reader reads the status of one project.
type Reader struct {
	Workspace *workspace.Workspace
	Config    *config.Config
	Session   string // "" outside one
	Redact    func(string) string
	Now       time.Time
}

// Read returns the whole status.
func (r Reader) Read(ctx context.Context) (Status, error) {
	s := r.glance()
	s.Covers = []Coverage{{"guard", r.guard()}, {"undo", r.undo()}, {"checks", r.checks()}, {"format", r.format()}}
	latest, err := r.reports().Latest(ctx, r.Session)
	if err != nil {
		return s, err
	}
	s.Attention = slices.DeleteFunc(latest.Attention, report.Concern.IsQueued)
	return s, nil
}

// glance returns the part of the status that takes only a few small reads.
func (r Reader) glance() Status {
	project := r.Workspace.ProjectState()
	s := Status{Asks: r.Config.Guard.Asks, Queue: history.Of(r.Workspace).Stops(r.Now).Queue(), Problems: []string{}}
	s.Problems = append(s.Problems, r.Config.Notices()...)
	if _, away := permit.Away(project); away {
		s.Asks = "away"
	}
	if visit, err := r.Workspace.CheckoutState().Record(); err == nil {
		s.On, s.LastHook = true, visit.Time
	}
	if r.Session != "" {
		s.On = !r.Workspace.State.Session(r.Session).Modified(".").IsZero()
	}
	return s
}

func (r Reader) store() undo.Store { return undo.Store{Workspace: r.Workspace, Limits: r.Config.Undo} }

func (r Reader) reports() *report.Reader {
	return &report.Reader{Store: r.store(), Now: r.Now, Redact: r.Redact}
}

func (r Reader) guard() string {
	on := len(r.Config.Guard.Rules)
	var turnedOff []string
	for _, builtin := range guard.Builtin() {
		if r.Config.Guard.Verdict(&builtin) != rule.Off {
			on++
		} else if builtin.Verdict != rule.Off {
			turnedOff = append(turnedOff, builtin.ID)
		}
	}
	detail := text.Count(on, "rule")
	if n := len(r.Config.Guard.Exceptions); n > 0 {
		detail += ", " + text.Count(n, "exception")
	}
	if len(turnedOff) > 0 {
		detail += "; turned off: " + text.List(turnedOff, 5)
	}
	return detail
}

func (r Reader) undo() string {
	store := r.store()
	root := r.Workspace.Show(store.Root())
	if !store.IsWhole() {
		return "only the files that a call names, since " + root + " is no project"
	}
	detail := "the whole project, for " + text.Count(r.Config.Undo.KeepDays, "day")
	var uncovered []string
	leftOut, _ := store.Exposures()
	for _, left := range leftOut {
		uncovered = append(uncovered, left.Title(r.Workspace))
	}
	if len(uncovered) > 0 {
		detail += ", except " + text.Fit(uncovered, 100)
	}
	return detail
}

func (r Reader) checks() string {
	var checks []string
	for _, c := range r.Config.Checks {
		checks = append(checks, fmt.Sprintf("`%s` on %s", r.Redact(strings.Join(c.Command, " ")), c.On))
	}
	if n := len(r.Config.WithheldChecks); n > 0 {
		checks = append(checks, text.Count(n, "check")+" not yet trusted")
	}
	if len(checks) == 0 {
		return "none (`grapnel init --checks` proposes some)"
	}
	return strings.Join(checks, ", ")
}

func (r Reader) format() string {
	switch r.Config.Format.Scope {
	case config.ScopeOff:
		return "off"
	case config.ScopeFile:
		return "each file that the agent writes, where the project has a formatter"
	}
	return "the agent's edits, where the project has a formatter"
}
