package undo

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

const day = 24 * time.Hour

// Expire drops what is past keep_days or max_megabytes.
// It does nothing, quickly, if it has run in the last day and the store is within its limit.
func (s Store) Expire(ctx context.Context, now time.Time) {
	if s.Migrate(ctx, now) != nil {
		return
	}
	l, _ := state.Read[ledger](s.dir(), ledgerFile) // without one, a sweep is due
	due := now.Sub(l.Swept) >= day || sweptBytes(s.dir())+l.Added > s.maxBytes()
	if !due || s.LastUsed().IsZero() {
		return
	}
	_, _ = s.update(ctx, now, func(u *update) error { u.sweep(); return nil }) // the next session tries again
}

// sweepIfDue sweeps once the room that the last sweep left is used up, or too little of it is left for a source file.
func (u *update) sweepIfDue() {
	const leastOnSmallDisk = 256 << 10
	used, diskRoom := u.estimate()
	slack := func(limit int64) int64 { return percent(limit, 100-sweptShare) }
	isUsedUp := u.Added > min(slack(u.maxBytes()), max(leastOnSmallDisk, slack(used+diskRoom)))
	isTight := u.Added > leastOnSmallDisk && diskRoom < content.Small
	if isUsedUp || isTight {
		u.sweep()
	}
}

// A sweep is the work of making room in the store.
type sweep struct {
	*update
	cutoff  time.Time                         // of keep_days
	kept    []*Change                         // oldest first
	latest  map[string]*checkpoint.Checkpoint // of each checkout, by the name of its file
	current map[content.ID]bool               // what the checkpoints name
	pinned  map[content.ID]bool               // what must stay, whatever room it takes

	makers    provenance
	inventory *content.Inventory
	records   int64                    // the room of all but the content
	dropped   map[content.ID]time.Time // the object files that git has repacked or pruned, and since when
}

func (u *update) sweep() {
	s := &sweep{
		update: u, cutoff: u.now.AddDate(0, 0, -u.Limits.KeepDays), latest: map[string]*checkpoint.Checkpoint{},
		current: map[content.ID]bool{}, pinned: map[content.ID]bool{},
	}
	if u.Limits.Unsure { // the file that could not be read may ask to keep more
		s.cutoff = time.Time{}
	}
	if err := s.read(); err != nil {
		return // there is no telling which content is still needed
	}
	s.removeUnused()
	s.markGenerated()
	if !u.Limits.Unsure {
		s.makeRoom()
	}
	// Without these, the next sweep comes late, or keeps object files longer.
	_ = state.Write(u.dir(), usageFile, usage{s.bytes()})
	_ = state.Write(u.dir(), droppedFile, s.dropped)
	u.Added, u.Swept = 0, u.now
}

func (s *sweep) bytes() int64 { return s.inventory.Bytes + s.records }

func (s *sweep) read() (err error) {
	if err := s.readChanges(); err != nil {
		return err
	}
	s.makers = makersOf(s.kept)
	s.readServers()
	s.readCheckpoints()
	s.records = recordBytes(s.dir()) + s.Workspace.State.Size(reserveFile)
	s.inventory, err = s.content().Inventory(s.ctx, func(id content.ID) bool { return s.current[id] })
	return err
}

// recordBytes returns the room that a project's state takes, without its content.
func recordBytes(dir state.Dir) (bytes int64) {
	for _, name := range dir.Names() {
		if !slices.Contains(content.Folders(), name) {
			bytes += dir.Size(name)
		}
	}
	return bytes
}

func (s *sweep) readChanges() error {
	for _, id := range slices.Backward(s.IDs()) {
		change, err := s.Get(id)
		switch {
		case errors.Is(err, state.ErrNewer) || s.ctx.Err() != nil:
			return errors.Join(err, s.ctx.Err())
		case err != nil: // it is damaged, so only its file tells its age
			if s.changes().Modified(fileOf(id)).Before(s.cutoff) {
				s.removeRecord(id)
			}
		case change.Time.Before(s.cutoff):
			s.removeRecord(id)
		default:
			s.kept = append(s.kept, change)
		}
	}
	return nil
}

func (s *sweep) removeRecord(id string) {
	s.changes().Remove(fileOf(id))
	s.expired().Remove(fileOf(id))
}

// readServers keeps what the latest looks at the databases hold, and forgets those that nothing has named lately.
func (s *sweep) readServers() {
	for _, record := range s.serverRecords() {
		if name := state.Key(record.Address); !record.Watched && s.servers().Modified(name).Before(s.cutoff) {
			s.servers().Remove(name)
			continue
		}
		for _, part := range record.Parts {
			if part.Content != "" {
				s.current[content.ID(part.Content)] = true
			}
		}
	}
}

func (s *sweep) readCheckpoints() {
	inUse := map[string]bool{}
	for _, call := range s.Calls {
		inUse[call.Checkout.key()] = true
		for i := range call.Watched {
			inUse[call.watchFile(i)] = true
		}
	}
	for _, name := range s.checkpoints().Names() {
		isWatch := strings.HasPrefix(name, "call-")
		if isOld := isWatch || s.checkpoints().Modified(name).Before(s.cutoff); isOld && !inUse[name] {
			s.checkpoints().Remove(name)
			continue
		}
		taken, err := checkpoint.Read(s.checkpoints(), name)
		if err != nil {
			continue // the next hook starts afresh
		}
		for _, id := range taken.Content() {
			s.current[id] = true
			s.pinned[id] = s.pinned[id] || isWatch
		}
		if !isWatch {
			s.latest[name] = taken
		}
	}
}

// markGenerated tells the checkpoints which files calls have made, so that those never keep out the user's.
func (s *sweep) markGenerated() {
	for name, taken := range s.latest {
		isNews := taken.MarkGenerated(func(id content.ID) bool { return s.makers[id] == callAlone })
		if isNews && s.lease.Check() == nil {
			_ = taken.Write(s.checkpoints(), name) // the next sweep tries again
		}
	}
}

const droppedFile = "dropped-objects.json"

// removeUnused deletes what no change and no checkpoint names. An object file
// that git has dropped stays for keep_days, since it may hold what a change needs.
func (s *sweep) removeUnused() {
	named := map[content.ID]bool{}
	for _, change := range s.kept {
		for _, e := range change.Edits {
			named[e.Before.Content] = true
			// What a call left is read only to merge or to show it, and held files are too large for that.
			named[e.After.Content] = named[e.After.Content] || !e.After.Content.IsHeld()
		}
	}
	known, _ := state.Read[map[content.ID]time.Time](s.dir(), droppedFile) // then their time starts now
	s.dropped = map[content.ID]time.Time{}
	for id := range s.inventory.IDs() {
		since, isKnown := known[id]
		if !isKnown {
			since = s.now
		}
		switch {
		case named[id] || s.current[id]:
		case id.IsObject() && !since.Before(s.cutoff):
			s.dropped[id] = since
		default:
			s.remove(id)
		}
	}
	if s.lease.Check() == nil {
		s.inventory.RemoveLeftovers()
	}
}

// remove deletes content, unless another hook has taken over the store and may have come to need it.
func (s *sweep) remove(id content.ID) {
	if s.lease.Check() == nil {
		s.inventory.Remove(id)
	}
}
