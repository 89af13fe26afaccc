package checkpoint

import (
	"errors"
	"io/fs"
	"syscall"
	"time"

	"grapnel/internal/base/fspath"
)

// A status is what one system call tells of a path.
type status struct {
	kind   Kind
	mode   fs.FileMode
	size   int64
	stamp  uint64
	number uint64 // of the file on its disk
	names  uint64 // how many hard links it has

	hasJournal bool // it is a database, and its journal is part of the stamp

	modified time.Time
	changed  time.Time // the latest change, by a clock that programs cannot set
}

// hasContentOf reports whether two looks saw the same file, with no sign of a write in between.
func (s status) hasContentOf(other status) bool {
	return s.number == other.number && s.size == other.size && s.mode == other.mode && s.modified.Equal(other.modified)
}

// isCachedAs reports whether a stamp is the one that git's index has for the file.
func isCachedAs(stamp uint64, e indexEntry) bool { return (stamp^e.stamp)&indexBits == 0 }

// stampOf mixes what git's index also records of a file, so that the two can be compared.
func stampOf(modified, changed time.Time, inode, size uint32) uint64 {
	hash := mix(mix(mix(0, uint64(modified.UnixNano())), uint64(changed.UnixNano())), uint64(inode)<<32|uint64(size))
	return hash&^inodeBits | uint64(inode)&inodeBits
}

// mix adds a value to a hash, with the finalizer of SplitMix64.
func mix(hash, value uint64) uint64 {
	hash += value + 0x9e3779b97f4a7c15
	hash = (hash ^ hash>>30) * 0xbf58476d1ce4e5b9
	hash = (hash ^ hash>>27) * 0x94d049bb133111eb
	return hash ^ hash>>31
}

// isFresh reports whether the file system's clock may not have ticked since the path changed.
func (s status) isFresh(now time.Time) bool { return fspath.UntilTick(s.changed, now) > 0 }

// LastChange returns the latest time at which a path under root can have been written, moved or removed.
// That shows in the path itself or in a folder above it, and root counts only if the path is gone.
func LastChange(root, path string) (last time.Time) {
	for above := range fspath.Upward(path) {
		if above == root && !last.IsZero() {
			break
		}
		if info, _ := lstat(above); info.changed.After(last) { // what is gone has no time
			last = info.changed
		}
		if above == root {
			break
		}
	}
	return last
}

// unlessMissing drops the errors that say that nothing is at a path.
func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}
