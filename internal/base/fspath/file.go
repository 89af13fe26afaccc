package fspath

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

// ErrUnfit means that a file is too large to read, or is a folder, pipe or device.
var ErrUnfit = errors.New("not a regular file of a readable size")

// Read returns a regular file of at most limit bytes. It never opens a pipe,
// which would block.
func Read(p string, limit int64) ([]byte, error) {
	info, err := os.Stat(p)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, fmt.Errorf("%w (the limit is %d KiB)", ErrUnfit, limit>>10)
	}
	return ReadAll(p)
}

// TempPrefix starts the name of every file that is still being written.
const TempPrefix = ".grapnel-"

// Replace puts the content at p in one step, so that no reader and no crash sees a part of it.
func Replace(p string, content io.Reader, mode fs.FileMode) error {
	temp, err := WriteTemp(filepath.Dir(p), content, mode)
	if err != nil {
		return err
	}
	if err := robustio.Rename(temp, p); err != nil { // on Windows, a reader is briefly in the way
		return errors.Join(err, os.Remove(temp))
	}
	return nil
}

// RenameNew is os.Rename, but fails with fs.ErrExist rather than replace a file.
// Only a file system with hard links, which exFAT is not, makes that sure against another process.
func RenameNew(from, to string) error {
	if err := os.Link(from, to); err == nil {
		return os.Remove(from)
	}
	if Exists(to) {
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

// WriteTemp writes a new file in dir and returns its path.
func WriteTemp(dir string, content io.Reader, mode fs.FileMode) (string, error) {
	file, err := os.CreateTemp(dir, TempPrefix+"*")
	if err != nil {
		return "", err
	}
	_, err = io.Copy(file, content)
	if err == nil && mode != 0o600 {
		err = file.Chmod(mode)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// Open is os.Open, but does not block on a pipe that has taken a file's place.
// It also saves the system calls with which os.Open makes a file non-blocking and back again.
func Open(p string) (*os.File, error) { return os.OpenFile(p, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

// ReadAll is os.ReadFile through [Open].
func ReadAll(p string) ([]byte, error) {
	file, err := Open(p)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// Rewrite is Replace for a file of the user's. It writes through a symbolic link, keeps the file's mode,
// and makes the folder if that is missing.
func Rewrite(p, content string) error {
	p, mode := Real(p), fs.FileMode(0o644)
	if info, err := os.Stat(p); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(Dir(p), 0o777); err != nil {
		return err
	}
	return Replace(p, strings.NewReader(content), mode)
}

// UntilTick returns how long a file that was changed at a time may still change again, and keep that time.
func UntilTick(changed, now time.Time) time.Duration {
	tick := 20 * time.Millisecond
	if changed.Nanosecond() == 0 { // HFS+ counts whole seconds, and FAT pairs of them
		tick = 2 * time.Second
	}
	return tick - min(tick, max(0, now.Sub(changed)))
}
