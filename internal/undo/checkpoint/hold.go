package checkpoint

import (
	"context"
	"sync"
	"time"

	"grapnel/internal/base/fspath"
)

// hold keeps bulk without reading it, as a clone or else by a hard link, and reports whether it could.
func (s *scan) hold(f *pendingFile) bool {
	mayHold := s.Limits.HoldAfter > 0 && f.isBulk() && f.object == "" && !f.info.hasJournal && s.ctx.Err() == nil
	if !mayHold {
		return false
	}
	time.Sleep(fspath.UntilTick(f.info.changed, time.Now())) // from then on, an edit changes the file's time
	if !s.cannotClone.Load() {
		if saved, err := s.Content.HoldClone(s.ctx, f.path); err == nil {
			s.copied.Add(saved.Added)
			f.settle(saved.ID, saved.Size, copied)
			return true
		}
		s.cannotClone.Store(true)
	}
	// A link changes a file's stamp under all its names, where that would look like an edit.
	if f.info.names > 1 {
		return false
	}
	saved, err := s.Content.HoldLink(f.path)
	if err != nil {
		return false
	}
	s.shared.Add(saved.Size)
	f.restamp()
	f.settle(saved.ID, saved.Size, linked)
	return true
}

// restamp takes the stamp that a file has once the store has linked or unlinked it, unless it was also written.
func (f *pendingFile) restamp() {
	now, err := lstat(f.path)
	if err != nil || !now.hasContentOf(f.info) {
		return
	}
	f.node.set(restamped, f.node.stamp == f.old.stamp)
	f.node.stamp, f.info = now.stamp, now
}

// recognizeLinks settles the files that the store holds by links and
// that were only moved, or given another mode. It drops the links of the others.
func (s *scan) recognizeLinks() {
	if s.Limits.HoldAfter == 0 {
		return
	}
	links := sync.OnceValue(s.Content.Links)
	for _, f := range s.pending {
		if f.info.names < 2 || f.node.has(linked) {
			continue
		}
		id := links()[f.info.number]
		if id == "" || !s.Content.IsLinkTo(id, f.path) {
			continue
		}
		// A program can set the modification time back after an edit, but not the change time.
		hasUnexplainedChange := id == f.old.id && f.node.mode == f.old.mode
		if s.Content.IsLinked(id) && !hasUnexplainedChange {
			f.settle(id, f.node.size, linked)
			continue
		}
		s.Content.DropLink(id)
		f.restamp()
	}
}

// copyLinked turns a file's link into a copy. If that fails, the link stays.
func (s *scan) copyLinked(ctx context.Context, f *pendingFile) {
	if _, err := s.copyIfRoom(ctx, f); err == nil {
		s.shared.Add(-f.node.size)
		f.restamp()
		f.settle(f.node.id, f.node.size, copied)
	}
}
