package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/history"
	"grapnel/internal/undo"
)

// Reader makes the reports of one project. It runs git, and nothing of the project's.
type Reader struct {
	Store  undo.Store
	Now    time.Time // times are given in its zone
	Redact func(string) string
	// Secrets has the masker behind Redact. If it is nil, no diffs are made.
	Secrets *undo.Secrets

	shownLines int // of the diffs so far

	undone map[string]bool // the ids of the changes that have been taken back

	// Of the session being read.
	outcomes map[string]history.Outcome // by call id
	deleted  map[string][]string        // the user's own files that each change destroyed
	counted  map[string]bool            // the ids of the commits that a turn has listed
}

func (r *Reader) project() history.Project { return history.Of(r.Store.Workspace) }

// Read returns the report on the turns of the sessions that were not over before since, which may be zero.
func (r *Reader) Read(ctx context.Context, since time.Time, sessions ...history.Session) (*Report, error) {
	r.prepare(ctx)
	return r.read(ctx, since, sessions...)
}

// prepare works out what every session's report needs to know of the whole project.
func (r *Reader) prepare(ctx context.Context) {
	changed, _ := r.Store.EnterMissing() // a turn names its own changes that cannot be read
	r.undone = history.LatestChanges(changed).Undone()
	if r.Secrets != nil {
		r.learnSecrets(ctx)
	}
}

func (r *Reader) read(ctx context.Context, since time.Time, sessions ...history.Session) (*Report, error) {
	report := &Report{
		Project: r.clean(r.Store.Workspace.Project), Made: r.Now, Since: since,
		Turns: []Turn{}, Irreversible: []Irreversible{},
	}
	for _, session := range sessions {
		entries, err := session.Entries()
		if err != nil {
			return nil, fmt.Errorf("read the history: %w", err)
		}
		report.Turns = append(report.Turns, r.session(ctx, entries, since)...)
	}
	slices.SortStableFunc(report.Turns, func(a, b Turn) int { return a.Began.Compare(b.Began) })
	for _, t := range report.Turns {
		report.Irreversible = append(report.Irreversible, t.Irreversible...)
	}
	r.markQueue(report.Turns)
	report.Totals, report.Attention, report.Others = total(report.Turns...), concerns(report.Turns), r.others(report)
	report.Summary = report.Totals.String()
	if len(report.Turns) == 0 {
		report.Summary = "nothing to report"
	}
	return report, nil
}

// markQueue leaves a number only on the calls that still wait, since the user may have allowed or cleared others.
func (r *Reader) markQueue(turns []Turn) {
	numbers := map[string]int{}
	for _, waiting := range r.project().Stops(r.Now).Queue() {
		numbers[waiting.Fingerprint] = waiting.Number
	}
	for _, t := range turns {
		for i, stop := range t.Stopped {
			t.Stopped[i].Queued = numbers[stop.fingerprint]
		}
	}
}

// Summary returns the one-line summary of a session's current turn, from as much of its record as can be read.
func (r *Reader) Summary(ctx context.Context, session string, turn history.Turn) string {
	entries, changes := r.project().Session(session).Turn(turn.Number), r.Store.OfTurn(session, turn)
	if len(entries) == 0 {
		return ""
	}
	r.undone = r.project().ChangesAside(turn.Began).Undone()
	r.begin(ctx, entries, changes)
	return r.turn(ctx, entries, changes, Open).Summary
}

// begin works out what the turns of a session need to know of each other.
func (r *Reader) begin(ctx context.Context, entries []history.Entry, changes []*undo.Change) {
	r.outcomes, r.counted = r.Store.Stopped(r.Now), map[string]bool{}
	r.deleted = r.Store.DestroyedUserFiles(ctx, changes)
	for _, e := range entries {
		if e.Kind == history.Returned {
			r.outcomes[e.Call] = e.Outcome
		}
	}
}

// session returns a session's turns, the latest first: those get their diffs while there is room.
func (r *Reader) session(ctx context.Context, entries []history.Entry, since time.Time) (turns []Turn) {
	first := slices.IndexFunc(entries, func(e history.Entry) bool { return e.Turn > 0 })
	if first < 0 {
		return nil
	}
	changes := r.Store.OfSession(entries[first].Session, undo.AllTurns)
	r.begin(ctx, entries, changes)
	entriesOf := map[int][]history.Entry{}
	for _, e := range entries {
		if e.Session != "" { // or else it is a line of an earlier format's journal
			entriesOf[e.Turn] = append(entriesOf[e.Turn], e)
		}
	}
	numbers := slices.Sorted(maps.Keys(entriesOf))
	for i, number := range slices.Backward(numbers) {
		own := slices.DeleteFunc(slices.Clone(changes), func(c *undo.Change) bool { return c.Turn != number })
		unfinished := Interrupted
		if i == len(numbers)-1 {
			unfinished = Open
		}
		t := r.turn(ctx, entriesOf[number], own, unfinished)
		if !t.Ended.Before(since) && !t.isIdleAside() {
			turns = append(turns, t)
		}
		if t.Began.Before(since) {
			break
		}
	}
	return turns
}

// isIdleAside reports whether the turn is no work of its own: it has no prompt, or only asked for this report.
func (t *Turn) isIdleAside() bool {
	isAside := t.Number == 0 || strings.HasPrefix(t.Prompt, "/grapnel:report")
	return isAside && len(t.Events)+len(t.Irreversible) == 0
}

// turn needs at least one entry. Unfinished is the status that it has if they show no end.
func (r *Reader) turn(ctx context.Context, entries []history.Entry, changes []*undo.Change, unfinished Status) Turn {
	first, zone := entries[0], r.Now.Location()
	t := Turn{
		Session: r.clean(first.Session), Number: first.Turn, Agent: r.clean(first.Client),
		Began: first.Time, Ended: first.Time, Status: unfinished,
		Commands: []Command{}, Irreversible: []Irreversible{}, Weakened: []Weakening{},
		Files: []File{}, Commits: []Commit{}, Lost: []Loss{}, Stopped: []Stop{},
		Masked: []string{}, Checks: []Check{}, Lessons: []Lesson{}, Events: []Event{},
	}
	for i := range entries {
		e := &entries[i]
		e.Time, e.Tool, e.Subject, e.Detail = e.Time.In(zone), r.clean(e.Tool), r.clean(e.Subject), r.clean(e.Detail)
		for j := range e.Effects {
			e.Effects[j].Target = r.clean(e.Effects[j].Target)
		}
	}
	t.addEntries(entries)
	t.addCalls(entries, r.outcomes)
	r.addChanges(ctx, &t, changes, entries)
	r.addUnkept(&t, changes, entries)
	slices.SortStableFunc(t.Events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	t.Events = joinChanges(t.Events)
	t.Began, t.Ended = t.Began.In(zone), t.Ended.In(zone)
	for i := range t.Events {
		t.Events[i].Time = t.Events[i].Time.In(zone)
	}
	t.Totals = total(t)
	t.Summary = t.Totals.String()
	return t
}

// seenAt widens the turn to hold a moment.
func (t *Turn) seenAt(moment time.Time) {
	if moment.After(t.Ended) {
		t.Ended = moment
	}
	if moment.Before(t.Began) {
		t.Began = moment
	}
}

// clean redacts stored text once more: a secret may have become known since it was stored.
func (r *Reader) clean(s string) string { return r.Redact(text.Printable(s)) }
