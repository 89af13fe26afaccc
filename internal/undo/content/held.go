package content

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
)

// A held file is one that there was no time or room to read. The store keeps a clone of it, or else a hard
// link. A link outlives the file's removal and its replacement, but shares an edit in place. So the id has
// the file's size and modification time, and a link that no longer has both is never read.

// heldID returns a new id for a file. Its last part tells apart versions with the same size and time.
func heldID(info fs.FileInfo) ID { return ID(heldStatus(info) + unique()) }

func heldStatus(info fs.FileInfo) string {
	return fmt.Sprintf("%s%d_%d_", heldPrefix, info.Size(), info.ModTime().UnixNano())
}

func unique() string { return strconv.FormatUint(rand.Uint64(), 36) }

// describes reports whether a held id has the size and the modification time of a file.
func (id ID) describes(info fs.FileInfo) bool {
	return id.IsHeld() && strings.HasPrefix(string(id), heldStatus(info))
}

// status returns what a held id says of its file.
func (id ID) status() (size int64, modified time.Time) {
	var nanoseconds int64
	_, _ = fmt.Sscanf(strings.ReplaceAll(id.fileName(), "_", " "), "%d %d", &size, &nanoseconds) // zeros match nothing
	return size, time.Unix(0, nanoseconds)
}

func (s Store) linkPath(id ID) string { return s.links().Path(id.fileName()) }

// IsLinked reports whether the store holds content by a hard link, and nothing shows that it was edited since.
func (s Store) IsLinked(id ID) bool {
	if !id.IsHeld() {
		return false
	}
	info, err := os.Lstat(s.linkPath(id))
	return err == nil && id.describes(info)
}

// HasOtherNames reports whether a file has more than one hard link.
func HasOtherNames(file string) bool {
	_, links := fspath.Inode(file)
	return links > 1
}

// HasLinks reports whether the store shares any held file with the project.
func (s Store) HasLinks() bool {
	return slices.ContainsFunc(s.links().Names(), func(name string) bool { return HasOtherNames(s.links().Path(name)) })
}

// Links returns the id of each hard link, by the number of its file. It includes those whose files were edited.
func (s Store) Links() map[uint64]ID {
	ids := map[uint64]ID{}
	for _, name := range s.links().Names() {
		if number, links := fspath.Inode(s.links().Path(name)); links > 0 {
			ids[number] = idOf(name)
		}
	}
	return ids
}

// IsLinkTo reports whether the link of an id and a file are one, whether or not that was edited.
func (s Store) IsLinkTo(id ID, file string) bool {
	link, linkErr := os.Lstat(s.linkPath(id))
	info, err := os.Lstat(file)
	return linkErr == nil && err == nil && os.SameFile(link, info)
}

// DropLink removes the link of an id, which gives the file a new change time.
func (s Store) DropLink(id ID) { s.links().Remove(id.fileName()) }

// HoldClone keeps a file without reading it, on a file system that can clone.
func (s Store) HoldClone(ctx context.Context, file string) (Saved, error) {
	source, err := open(ctx, file)
	if err != nil {
		return Saved{}, err
	}
	defer source.Close()
	temp, err := s.clone(source)
	if err != nil {
		return Saved{}, err
	}
	defer os.Remove(temp)
	id := heldID(source.info)
	if now, err := source.file.Stat(); err != nil || !id.describes(now) {
		return Saved{}, ErrChanging
	}
	return Saved{id, source.size(), state.OnDisk(source.size())}, os.Rename(temp, s.path(id))
}

// HoldLink keeps a file by a hard link, which gives it a new change time. It fails across disks.
func (s Store) HoldLink(file string) (Saved, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return Saved{}, err
	}
	if isReadOnly := info.Mode()&0o200 == 0; isReadOnly && runtime.GOOS == "windows" {
		return Saved{}, errors.ErrUnsupported // removing the link would make the file writable
	}
	id := heldID(info)
	if err := errors.Join(s.links().Make(), os.Link(file, s.linkPath(id))); err != nil {
		return Saved{}, err
	}
	return Saved{ID: id, Size: info.Size()}, nil
}

// CopyLinked replaces the link of an id by chunks, which gives the file a new change time.
// If the context ends first, the link stays, and the next call goes on where this one stopped.
func (s Store) CopyLinked(ctx context.Context, id ID) (Saved, error) {
	source, err := open(ctx, s.linkPath(id))
	if err != nil {
		return Saved{}, err
	}
	begun, _ := s.readList(id) // usually there is none
	if !s.holdsChunks(id, begun.size()) {
		begun = nil
	}
	source.read = begun.size()
	rest, added, cutErr := s.cut(source)
	_ = source.Close() // Windows removes no open file
	if !s.IsLinked(id) {
		return Saved{Added: added}, ErrChanging
	}
	listBytes, err := s.writeList(id, append(begun, rest...))
	if err := errors.Join(cutErr, err); err != nil {
		return Saved{Added: added}, err
	}
	return Saved{id, source.size(), added + listBytes}, os.Remove(s.linkPath(id))
}

// isHeldAs reports whether a source has the very bytes that a held id names.
func (s Store) isHeldAs(file *source, id ID) bool {
	if !id.describes(file.info) {
		return false
	}
	if s.IsLinkTo(id, file.file.Name()) {
		return true
	}
	kept := newDigest("", file.size())
	err := s.readOwn(file.ctx, id, func(r io.Reader) error {
		_, err := io.Copy(kept, r)
		return err
	})
	if err != nil {
		return false
	}
	present, err := file.hash("")
	file.read = 0
	return err == nil && present == kept.id()
}
