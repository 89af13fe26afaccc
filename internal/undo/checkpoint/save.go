package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"syscall"
	"time"

	"grapnel/internal/undo/content"
	"grapnel/internal/undo/database"
)

var errNoRoom = errors.New("the copy would leave too little of the disk free")

// saveAll saves the files in order. Bulk that there is no time or room to copy is held instead.
func (s *scan) saveAll(files []*pendingFile) {
	bulkCtx, cancel := s.copyingFor(s.Limits.HoldAfter)
	defer cancel()
	// A database gets longer, since it is edited in place, from which a link does not protect it.
	databaseCtx, cancel := s.copyingFor(s.Limits.HoldAfter * 7 / 5)
	defer cancel()
	forEach(s.workers, files, func(f *pendingFile) {
		switch {
		case f.node.has(linked):
			s.copyLinked(bulkCtx, f)
		case !f.isBulk():
			s.save(s.ctx, f)
		case f.isDatabase():
			s.save(databaseCtx, f)
		default:
			s.save(bulkCtx, f)
		}
	})
}

// copyingFor returns a context that ends a time after the scan began, but leaves half of that for copying.
func (s *scan) copyingFor(limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return context.WithCancel(s.ctx)
	}
	return context.WithTimeout(s.ctx, max(limit-time.Since(s.began), limit/2))
}

func (s *scan) save(ctx context.Context, f *pendingFile) {
	began := time.Now()
	saved, err := s.copyIfRoom(ctx, f)
	if err == nil {
		f.settle(saved.ID, saved.Size, copied)
		// Git has it if it was edited back, or if only a filter changes its bytes.
		f.node.set(clean, f.node.staged == digestOf(saved.ID) || f.matchesIndex())
		return
	}
	wasOnlyChecked := f.node.id != "" && s.Content.Holds(f.node.id, f.node.size)
	if wasOnlyChecked {
		f.node.flags |= f.old.flags & fresh
		return
	}
	cause := causeOf(err, f.path)
	if cause == 0 { // it has just gone, which the next checkpoint will see
		f.node.id = ""
		f.node.set(copied, false)
		return
	}
	lacksTimeOrRoom := cause == TooSlow || cause == DiskFull
	if hadMostOfTheTime := time.Since(began) > s.Limits.Time/2; cause == TooSlow && hadMostOfTheTime {
		cause = NeverInTime
	}
	if isHeld := lacksTimeOrRoom && s.hold(f); !isHeld {
		s.leaveOut(f, cause)
	}
}

// copy stores a file, or a consistent state of a database.
func (s *scan) copy(ctx context.Context, f *pendingFile) (saved content.Saved, err error) {
	switch {
	case f.object != "":
		return s.Content.CopyObject(ctx, f.path, f.object)
	case f.node.has(linked):
		return s.Content.CopyLinked(ctx, f.node.id)
	}
	var added int64
	worker := database.Worker{Dir: s.Content.Dir, Env: s.Content.Env}
	err = worker.Stable(ctx, f.path, f.info.size, func(file string) (err error) {
		saved, err = s.Content.Copy(ctx, file, f.like())
		added += saved.Added
		return err
	})
	saved.Added = added
	return saved, err
}

// copyIfRoom copies a file if there is time for it, and room on the disk for all of it.
func (s *scan) copyIfRoom(ctx context.Context, f *pendingFile) (content.Saved, error) {
	if err := ctx.Err(); err != nil {
		return content.Saved{}, err
	}
	room, most := f.node.room(), s.Limits.Disk
	if f.isBulk() {
		most = s.Limits.BulkDisk
	}
	reserved := s.copied.Add(room)
	defer s.copied.Add(-room)
	if reserved > most {
		return content.Saved{}, errNoRoom
	}
	saved, err := s.copy(ctx, f)
	s.copied.Add(saved.Added)
	return saved, err
}

// causeOf tells why a file could not be saved. It is 0 if the file is gone.
func causeOf(err error, file string) Cause {
	failed, _ := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled),
		database.CauseOf(err) == database.Slow:
		return TooSlow
	case errors.Is(err, errNoRoom) || errors.Is(err, syscall.ENOSPC):
		return DiskFull
	case errors.Is(err, content.ErrChanging) || database.CauseOf(err) != "":
		return Changing
	case failed != nil && failed.Path != file:
		return Unwritable
	case unlessMissing(err) == nil:
		return 0
	}
	return Unreadable
}

// leaveOut notes that a file is not saved. If the cause would come again, only a thorough checkpoint retries.
func (s *scan) leaveOut(f *pendingFile, cause Cause) {
	n := f.node
	n.id, n.cause = "", cause
	n.set(copied, false)
	n.set(refused, cause.Lasts() || cause == DiskFull && f.isBulk())
	switch {
	case cause == TooSlow:
		s.gap(s.root, TooSlow)
	case f.object != "":
		s.gap(f.in.gitDir, NoLinks)
	default:
		s.gap(f.path, cause)
	}
}
