// Package recurrence keeps a project's record of failed calls and of what
// fixed them, so that a fix is known the next time without anyone saving a lesson.
package recurrence

import (
	"cmp"
	"context"
	"slices"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/lesson/failure"
)

const (
	established = 3                   // in how many sessions a failure must come before it is told at the start of each
	mostTold    = 3                   // how many are told there
	mostQuiet   = 10                  // how many sessions without the failure are still told
	fading      = 30 * 24 * time.Hour // how long a record outlives its last failure
	pause       = 7 * 24 * time.Hour  // between two announcements to the user

	file       = "recurrences.json"
	maxRecords = 200
)

// Log is the records of one project.
type Log struct {
	Dir state.Dir // the project's
	Now time.Time // by which records are dated, and fade
}

// All returns the records that have not faded, the most frequent first.
func (l Log) All() []Record {
	records, _ := state.Read[[]Record](l.Dir, file) // a damaged record starts afresh
	return l.current(records)
}

// current drops the records that have faded, and sorts the rest.
func (l Log) current(records []Record) []Record {
	records = slices.DeleteFunc(records, func(r Record) bool { return l.Now.Sub(r.Last) > fading })
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Or(b.Sessions-a.Sessions, b.Last.Compare(a.Last)) })
	return records
}

// isTellable reports whether the failure keeps coming, and there is something to say of it.
func (r *Record) isTellable() bool {
	return r.Sessions >= established && r.Quiet < mostQuiet && r.summary() != ""
}

// Told returns the records that a context is told of at its start, the most frequent first.
func (l Log) Told() (told []Record) {
	for _, r := range l.All() {
		saysSame := func(other Record) bool { return other.summary() == r.summary() }
		if r.isTellable() && len(told) < mostTold && !slices.ContainsFunc(told, saysSame) {
			told = append(told, r)
		}
	}
	return told
}

// Failed records a failure in a session, and returns its record.
func (l Log) Failed(ctx context.Context, session string, f *failure.Failure) (found Record, err error) {
	err = l.update(ctx, func(records []Record) []Record {
		i := index(records, f.Signature)
		if i < 0 {
			records = append(makeRoom(records), Record{Signature: f.Signature})
			i = len(records) - 1
		}
		records[i].Last = l.Now
		records[i].failed(session, f)
		found = records[i]
		return records
	})
	return found, err
}

// Fixed records what fixed a failure in a session.
func (l Log) Fixed(ctx context.Context, session string, o failure.Outcome) error {
	return l.update(ctx, func(records []Record) []Record {
		if i := index(records, o.Signature); i >= 0 {
			records[i].fixed(session, o)
		}
		return records
	})
}

// Announce returns an established record that the user is yet to hear of, or nil. They all then count as heard.
func (l Log) Announce(ctx context.Context) *Record {
	isFresh := func(r Record) bool { return r.isTellable() && r.Announced.IsZero() }
	records := l.All()
	fresh := slices.IndexFunc(records, isFresh)
	if fresh < 0 || slices.ContainsFunc(records, func(r Record) bool { return l.Now.Sub(r.Announced) < pause }) {
		return nil
	}
	err := l.update(ctx, func(all []Record) []Record {
		for i := range all {
			if isFresh(all[i]) {
				all[i].Announced = l.Now
			}
		}
		return all
	})
	if err != nil { // it would be said in every session
		return nil
	}
	return &records[fresh]
}

// Clear forgets every record.
func (l Log) Clear(ctx context.Context) error {
	return l.update(ctx, func([]Record) []Record { return []Record{} })
}

func index(records []Record, signature string) int {
	return slices.IndexFunc(records, func(r Record) bool { return r.Signature == signature })
}

// makeRoom drops the rarest record without a fix, or else the rarest of all. The records must be in order.
func makeRoom(records []Record) []Record {
	if len(records) < maxRecords {
		return records
	}
	for i, r := range slices.Backward(records) {
		if r.Worked == "" {
			return slices.Delete(records, i, i+1)
		}
	}
	return records[:maxRecords-1]
}

func (l Log) update(ctx context.Context, edit func([]Record) []Record) error {
	return state.Update(ctx, l.Dir, file, func(records *[]Record) bool {
		*records = edit(l.current(*records))
		return true
	})
}
