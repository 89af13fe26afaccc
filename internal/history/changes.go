package history

import (
	"slices"
	"time"
)

// Change is the summary of what a call changed, or an undo, or the user between two calls.
// Package undo keeps the edits themselves, under the same id.
type Change struct {
	ID      string   `json:"id,omitempty"`      // as `grapnel undo` takes it
	Summary string   `json:"summary,omitempty"` // such as "deleted 3 files, moved main"
	Files   []string `json:"files,omitempty"`   // the first few, as they are shown
	Commits []Commit `json:"commits,omitempty"` // only in the entry that first gives the change to its call
	Reverts []string `json:"reverts,omitempty"` // the ids of the changes that an undo took back whole

	Checkout string `json:"checkout,omitempty"`  // its root at the time
	FromMain string `json:"from_main,omitempty"` // the same from the main checkout, if it lies there

	// OnlyCopy is set if a command replaced something that git could not give back.
	OnlyCopy bool `json:"only_copy,omitempty"`
	// Between is set if it is probably the user's, though the entry's call may still have been running.
	Between bool `json:"between,omitempty"`
	// Overlapped is set if the user may have saved some of its files while the call ran.
	Overlapped bool `json:"overlapped,omitempty"`
	// AsOf orders the entries of a change that was entered again, as when it turned out to be the user's.
	// It is zero in a line of an earlier format's log or journal, which stands by itself.
	AsOf time.Time `json:"as_of,omitzero"`
}

// Commit is a commit that a call made.
type Commit struct {
	ID      string `json:"id"`
	Branch  string `json:"branch,omitempty"`
	Subject string `json:"subject"`
	// Authored is in seconds since 1970. With Subject, it still names the commit after a rebase.
	Authored int64 `json:"authored,omitempty"`
}

// LongestCommitSubject is how many characters of a commit's subject are kept.
const LongestCommitSubject = 200

// Changes holds the latest entry of each change, by its id.
type Changes map[string]Entry

// LatestChanges finds the changes among some entries.
func LatestChanges(entries []Entry) Changes {
	latest := Changes{}
	for _, e := range entries {
		if e.Change.AsOf.After(latest[e.Change.ID].Change.AsOf) {
			latest[e.Change.ID] = e
		}
	}
	return latest
}

// IsOutdated reports whether an entry is about a change that was entered again later.
func (c Changes) IsOutdated(e Entry) bool {
	return !e.Change.AsOf.IsZero() && e.Change.AsOf.Before(c[e.Change.ID].Change.AsOf)
}

// Undone returns the ids of the changes that these have taken back whole, unless that undo was reversed.
func (c Changes) Undone() map[string]bool {
	var undos []Entry
	for _, e := range c {
		if len(e.Change.Reverts) > 0 {
			undos = append(undos, e)
		}
	}
	undone := map[string]bool{}
	for _, undo := range slices.Backward(inOrder(undos)) {
		if undone[undo.Change.ID] {
			continue
		}
		for _, id := range undo.Change.Reverts {
			undone[id] = true
		}
	}
	return undone
}

// ChangesAside returns the undos and the user's own changes since about a time. Of a very long
// day it reads only the ends, since hooks call it.
func (p Project) ChangesAside(since time.Time) Changes {
	var entries []Entry
	for _, record := range p.records(since) {
		if record.isAside() {
			entries = append(entries, record.Ends()...)
		}
	}
	return LatestChanges(entries)
}
