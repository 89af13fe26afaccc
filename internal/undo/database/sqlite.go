package database

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/state"
)

// Journals lists what SQLite adds to a database's name for the files that belong to it.
var Journals = [...]string{"-wal", "-shm", "-journal"}

// OfJournal returns the database that a file would be a journal of, or else the file itself.
func OfJournal(file string) (owner string, isJournal bool) {
	for _, suffix := range Journals {
		if owner, isJournal := strings.CutSuffix(file, suffix); isJournal {
			return owner, true
		}
	}
	return file, false
}

// HeaderSize is the length of the header of a SQLite database.
const HeaderSize = 100

// IsSQLite reports whether a path is a regular file with SQLite's header.
func IsSQLite(path string) bool { return Header(path) != nil }

// IsSQLiteHeader reports whether a file that starts so is a SQLite database.
func IsSQLiteHeader(start []byte) bool { return bytes.HasPrefix(start, []byte("SQLite format 3\x00")) }

// MayBeSQLite reports whether a file has a size that a SQLite database can have.
func MayBeSQLite(size int64) bool {
	const smallestPage = 512
	return size > 0 && size%smallestPage == 0
}

// Header returns the header of a SQLite database, or nil for any other file.
func Header(path string) []byte {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	header := make([]byte, HeaderSize)
	if _, err := io.ReadFull(file, header); err != nil || !IsSQLiteHeader(header) {
		return nil
	}
	return header
}

// Stable calls use with a file that holds a consistent state of the file at path, which has this size. That is
// path itself, unless it is a SQLite database that a program is using. Use is called again if it saw a write.
func (w Worker) Stable(ctx context.Context, path string, size int64, use func(file string) error) error {
	if !MayBeSQLite(size) {
		return use(path)
	}
	header := Header(path)
	if header == nil {
		return use(path)
	}
	modified, isIdle := idleSince(path)
	if isIdle && !w.headerPair(path).fits(header) {
		err := use(path)
		modifiedNow, isStillIdle := idleSince(path)
		if isStillIdle && modifiedNow.Equal(modified) && bytes.Equal(Header(path), header) {
			return err
		}
	}
	return w.InScratch(func(dir string) error {
		copied, err := w.Ask(ctx, Request{Dir: dir, CopySQLite: path})
		if CauseOf(err) == Damaged { // its bytes are all that there is to save
			return use(path)
		} else if err != nil {
			return &fs.PathError{Op: "read", Path: path, Err: err}
		}
		if err := w.ResetCounters(path, copied.File); err != nil {
			return err
		}
		return use(copied.File)
	})
}

// idleSince returns when a database was last written. It reports false if a journal holds anything.
func idleSince(path string) (modified time.Time, isIdle bool) {
	isUsed := func(suffix string) bool {
		info, err := os.Lstat(path + suffix)
		return err == nil && info.Size() > 0
	}
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), !isUsed("-wal") && !isUsed("-journal")
}

// A headerPair lets a restored database read as the very bytes that were saved. When SQLite restores one that a
// program holds open, it advances the counters in the header, by which that program learns to drop its caches.
type headerPair struct {
	Actual []byte `json:"actual"`
	Saved  []byte `json:"saved"`
}

// counters lists where a header has the journal mode, the counts of changes and of schemas, and SQLite's version.
var counters = [...]struct{ from, to int }{{18, 20}, {24, 28}, {40, 44}, {92, 100}}

// withCounters returns a header with the counters of another.
func withCounters(header, other []byte) []byte {
	header = slices.Clone(header)
	for _, field := range counters {
		copy(header[field.from:field.to], other[field.from:field.to])
	}
	return header
}

// SetCounters gives an open database the counters of another header, and returns the header that it then has.
func SetCounters(file *os.File, other []byte) ([]byte, error) {
	header := make([]byte, HeaderSize)
	if _, err := file.ReadAt(header, 0); err != nil || len(other) != HeaderSize {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	header = withCounters(header, other)
	_, err := file.WriteAt(header, 0)
	return header, err
}

func (w Worker) headerPairs() state.Dir { return w.Folder().Sub("headers") }

func (w Worker) headerPair(path string) headerPair {
	pair, _ := state.Read[headerPair](w.headerPairs(), state.Key(path)) // most databases have none
	return pair
}

func (pair headerPair) fits(header []byte) bool {
	isWhole := len(pair.Actual) == HeaderSize && len(pair.Saved) == HeaderSize && len(header) == HeaderSize
	return isWhole && bytes.Equal(header, withCounters(header, pair.Actual))
}

// NoteRestored notes that the database at path, which now has the header actual, was restored from a file.
func (w Worker) NoteRestored(path string, actual []byte, from string) error {
	saved := Header(from)
	if bytes.Equal(saved, actual) {
		w.headerPairs().Remove(state.Key(path))
		return nil
	}
	return state.Write(w.headerPairs(), state.Key(path), headerPair{Actual: actual, Saved: saved})
}

// ResetCounters gives a copy of the database at path the counters that it had when it was last restored.
func (w Worker) ResetCounters(path, copied string) error {
	pair := w.headerPair(path)
	if !pair.fits(Header(copied)) {
		return nil
	}
	file, err := os.OpenFile(copied, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	_, err = SetCounters(file, pair.Saved)
	return errors.Join(err, file.Close())
}
