package undo

import (
	"context"
	"errors"
	"os"
	"time"

	"grapnel/internal/state"
)

// usage spares each save from reading every snapshot. Bytes may be too high, never too low.
type usage struct {
	LastID int       `json:"last_id"`
	Bytes  int64     `json:"bytes"`
	Oldest time.Time `json:"oldest,omitzero"`
}

const usageFile = "undo.json"

func (s Store) usage() usage {
	use, err := state.Read[usage](s.Workspace.ProjectState(), usageFile)
	if err == nil {
		return use
	}
	if ids := s.IDs(); len(ids) > 0 { // lost, so have expiry count again
		return usage{LastID: number(ids[0]), Oldest: time.Unix(0, 0)}
	}
	return use
}

func (s Store) setUsage(use usage) error {
	return state.Write(s.Workspace.ProjectState(), usageFile, use)
}

// An entry takes about this much room in its snapshot's file.
const entryBytes = 200

func (u usage) plus(snapshot *Snapshot) usage {
	for _, e := range snapshot.Entries {
		u.Bytes += e.Size + entryBytes
	}
	if u.Oldest.IsZero() || snapshot.Time.Before(u.Oldest) {
		u.Oldest = snapshot.Time
	}
	return u
}

func (s Store) cutoff(now time.Time) time.Time { return now.AddDate(0, 0, -s.Limits.KeepDays) }

func (s Store) overdue(use usage, now time.Time) bool {
	return use.Bytes > s.maxBytes() || !use.Oldest.IsZero() && use.Oldest.Before(s.cutoff(now))
}

// Expire drops the snapshots that are past keep_days or max_megabytes, oldest first.
func (s Store) Expire(ctx context.Context, now time.Time) {
	if !s.overdue(s.usage(), now) {
		return
	}
	if unlock, err := s.lock(ctx); err == nil {
		defer unlock()
		s.expire(ctx, now, false)
	}
}

// expire needs the lock. When forced, it looks for leftovers although no limit is passed.
func (s Store) expire(ctx context.Context, now time.Time, forced bool) {
	before := s.usage()
	if s.Limits.Unsure || !forced && !s.overdue(before, now) {
		return
	}
	after, needed, full := usage{LastID: before.LastID}, map[string]bool{}, false
	for i, id := range s.IDs() {
		snapshot, err := s.Get(id)
		if errors.Is(err, state.ErrNewer) || ctx.Err() != nil {
			return // there is no telling which blobs are still needed
		} else if err != nil {
			snapshot = &Snapshot{Time: s.snapshots().Modified(id + ".json")}
		}
		added := Snapshot{Time: snapshot.Time}
		counted := map[string]bool{}
		for _, e := range snapshot.Entries {
			if needed[e.Blob] || counted[e.Blob] {
				e.Size = 0
			}
			counted[e.Blob], added.Entries = true, append(added.Entries, e)
		}
		if full = full || i > 0 && after.plus(&added).Bytes > s.maxBytes(); full || snapshot.Time.Before(s.cutoff(now)) {
			s.snapshots().Remove(id + ".json")
			continue
		}
		after = after.plus(&added)
		for blob := range counted {
			needed[blob] = true
		}
	}
	blobs, _ := os.ReadDir(string(s.blobs())) // unfinished ones too
	for _, blob := range blobs {
		if ctx.Err() != nil {
			return
		} else if !needed[blob.Name()] {
			s.blobs().Remove(blob.Name())
		}
	}
	_ = s.setUsage(after) // otherwise the next call counts again
}
