package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/proc"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
)

// MaxSendBacks is how often the stop checks may make the agent go on in one turn.
const MaxSendBacks = 3

// Files in a session's folder.
const (
	gateFile = "gate.json"
	idleFile = "gate-idle" // there while the agent has only read since the stop checks last ran
)

// A gate is what the stop checks have found in one turn.
type gate struct {
	Turn     int      `json:"turn"`
	Change   string   `json:"change"`  // the latest change that they have seen
	Failing  []string `json:"failing"` // a redacted summary of each that failed then
	IsRed    bool     `json:"is_red"`  // one of them was not already failing
	SentBack int      `json:"sent_back"`
	Told     bool     `json:"told"` // the user has heard of Failing
}

func (s Session) openGate() gate {
	turn := s.Turn().Number
	if g, err := state.Read[gate](s.dir(), gateFile); err == nil && g.Turn == turn {
		return g
	}
	return gate{Turn: turn}
}

func (s Session) saveGate(g gate) error {
	if err := state.Write(s.dir(), gateFile, g); err != nil {
		return err
	}
	return s.dir().Touch(idleFile, time.Now())
}

// AtStop runs the stop checks of a turn that changed files, and sends the agent back if it has broken one.
// LatestChange returns the id of the turn's newest change to a file, or "" if it has made none.
func (s Session) AtStop(ctx context.Context, latestChange func() string) {
	if s.Event.Working || !Has(s.Config, config.OnStop) {
		return
	}
	latest := latestChange()
	if latest == "" {
		return
	}
	g := s.openGate()
	hasChanged := g.Change != latest
	// A failure can also be mended without a change to the project, as by installing a package.
	mayBeMended := len(g.Failing) > 0 && s.dir().Modified(idleFile).IsZero()
	var failures []Result
	if hasChanged || mayBeMended {
		failures = s.runStopChecks(ctx, s.Changed(len(g.Failing) > 0))
		g.Change, g.Failing, g.Told = latest, text.Map(failures, s.summary), g.Told && !hasChanged
		g.IsRed = slices.ContainsFunc(failures, func(r Result) bool { return !r.AlreadyFailing })
	}
	failures = slices.DeleteFunc(failures, func(r Result) bool {
		return r.AlreadyFailing || errors.Is(r.Err, proc.ErrNotInstalled) // neither is the agent's to mend
	})
	switch {
	case len(failures) > 0 && hasChanged && g.SentBack < MaxSendBacks:
		g.SentBack, g.Told = g.SentBack+1, false
		s.Answer.SendBack = s.sendBack(failures, g.SentBack)
	case len(g.Failing) > 0 && !g.Told:
		g.Told = true
		lead := "Grapnel: "
		if g.IsRed {
			lead += "the turn ended red: "
		}
		s.Answer.Warn(lead + strings.Join(g.Failing, "; ") + ". See `grapnel report`.")
	}
	if err := s.saveGate(g); err != nil {
		s.Answer.SendBack = "" // tries that cannot be counted would have no end
		s.Answer.Warn("Grapnel: the result of the stop checks could not be saved: " + err.Error())
	}
}

// runStopChecks runs every check that is due, so that one try can mend them all, and returns those that failed.
func (s Session) runStopChecks(ctx context.Context, changed []string) (failures []Result) {
	ctx, cancel := context.WithTimeout(ctx, config.MaxCheckTime)
	defer cancel()
	due := ForStop(s.Workspace, s.Config, changed)
	if why := s.recordWithheld(due, config.OnStop); why != "" {
		notice := "Grapnel: the turn ended unchecked, since " + why + ". Review it and run `grapnel trust`."
		isNews := s.dir().First(notice)
		if due.Lapsed || isNews { // never to trust a file may be the user's choice
			s.Answer.Warn(notice)
		}
	}
	for _, job := range due.Jobs {
		before := s.baseline(job)
		result := job.Run(ctx)
		result.remember(ctx)
		result.AlreadyFailing, result.failedBefore = before.explains(result), before.Failed
		s.record(result)
		if result.Err != nil {
			failures = append(failures, result)
		}
	}
	return failures
}

func (s Session) sendBack(failures []Result, try int) string {
	var message strings.Builder
	for _, failure := range failures {
		fmt.Fprintf(&message, "Grapnel: the check %s.", s.summary(failure))
		if failure.failedBefore {
			message.WriteString(" It also failed before this turn, but not in the same way.")
		}
		fmt.Fprintf(&message, "\n%s\n\n", s.usefulEnd(failure))
	}
	fmt.Fprintf(&message, "Mend the cause before you finish, without weakening the check (try %d of %d). "+
		"If your changes did not cause this, or you cannot mend it, change nothing more and tell the user.",
		try, MaxSendBacks)
	return message.String()
}
