// Package state owns the state folder. All that it writes is readable by the
// user alone, carries a format version, and is whole under concurrent hooks.
package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"grapnel/internal/base/fspath"
)

// version is the format of every record. Raise it only with a migration in decode.
const version = 1

var (
	// ErrNewer means that a later Grapnel wrote the record. Leave it alone.
	ErrNewer = errors.New("written by a newer version of Grapnel")

	errNoFolder = errors.New("no state folder: set HOME or XDG_STATE_HOME")
)

// Dir is a folder of state, which is made when first written to. The zero
// value stands for a machine without one: it holds nothing and takes nothing.
type Dir string

// Sub returns a folder inside d.
func (d Dir) Sub(name string) Dir { return Dir(d.Path(name)) }

// Path returns the path of a file in d.
func (d Dir) Path(name string) string {
	if d == "" {
		return ""
	}
	return string(d) + "/" + name
}

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

func encode[T any](value T) ([]byte, error) {
	return json.Marshal(envelope[T]{version, value})
}

func decode[T any](data []byte) (T, error) {
	// To learn a struct takes encoding/json 0.05 ms in each process, so the usual envelope is cut off as text.
	inner, opens := bytes.CutPrefix(data, []byte(`{"version":`+strconv.Itoa(version)+`,"data":`))
	inner, closes := bytes.CutSuffix(inner, []byte("}"))
	var value T
	if opens && closes && json.Unmarshal(inner, &value) == nil {
		return value, nil
	}
	var record envelope[T]
	err := json.Unmarshal(data, &record)
	if record.Version > version {
		err = ErrNewer
	}
	if err != nil {
		return *new(T), err
	}
	return record.Data, nil
}

// Read returns the record in a file. A missing file gives fs.ErrNotExist.
func Read[T any](d Dir, name string) (T, error) {
	data, err := fspath.ReadAll(d.Path(name))
	if err != nil {
		return *new(T), err
	}
	return decode[T](data)
}

// Write replaces a file with one record.
func Write[T any](d Dir, name string, value T) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return d.Put(name, bytes.NewReader(data))
}

// Update changes the record in a file under its lock, for which it waits a short while. A missing or damaged
// record counts as the zero value. Change reports whether there is anything to write.
func Update[T any](ctx context.Context, d Dir, name string, change func(*T) bool) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	unlock, err := d.Lock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	record, err := Read[T](d, name)
	if errors.Is(err, ErrNewer) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	if changed := change(&record); !changed {
		return nil
	}
	return Write(d, name, record)
}

// Put replaces a file with raw content.
func (d Dir) Put(name string, content io.Reader) error {
	return d.making(func() error { return fspath.Replace(d.Path(name), content, 0o600) })
}

// Append adds a record to a file of lines. The leading newline keeps a record
// that a crash cut short from spoiling the next.
func Append[T any](d Dir, name string, value T) error {
	data, err := encode(value)
	if err != nil {
		return err
	}
	return d.making(func() error {
		file, err := os.OpenFile(d.Path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(append([]byte{'\n'}, data...))
		return errors.Join(err, file.Close())
	})
}

// First reports whether this is the first call with this key, among all
// processes. Where that cannot be recorded, every call is the first.
func (d Dir) First(key string) bool { return !errors.Is(d.create(Key(key)), fs.ErrExist) }

// create makes an empty file, and fails if it exists.
func (d Dir) create(name string) error {
	return d.making(func() error {
		file, err := os.OpenFile(d.Path(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		return file.Close()
	})
}

// Lock waits for the named lock, which the system releases if its holder dies.
func (d Dir) Lock(ctx context.Context, name string) (unlock func(), err error) {
	lock := flock.New(d.Path(name + ".lock"))
	err = d.making(func() error {
		_, err := lock.TryLockContext(ctx, 2*time.Millisecond)
		return err
	})
	return func() { _ = lock.Close() }, err
}

// Names lists the finished files and the folders in d, sorted.
func (d Dir) Names() []string {
	entries, _ := os.ReadDir(string(d)) // a missing folder is an empty one
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, fspath.TempPrefix) && path.Ext(name) != ".lock" {
			names = append(names, name)
		}
	}
	return names
}

// Remove deletes a file or folder in d. What stays is left for expiry.
func (d Dir) Remove(name string) { _ = os.RemoveAll(d.Path(name)) }

// Modified returns when a file in d last changed, or the zero time.
func (d Dir) Modified(name string) time.Time {
	info, err := os.Stat(d.Path(name))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Touch sets a marker file's time, and makes the file if need be.
func (d Dir) Touch(name string, now time.Time) error {
	if os.Chtimes(d.Path(name), now, now) == nil {
		return nil
	}
	if err := d.Put(name, strings.NewReader("")); err != nil {
		return err
	}
	return os.Chtimes(d.Path(name), now, now)
}

// Expire removes what in d has not changed since cutoff, unfinished files included.
func (d Dir) Expire(ctx context.Context, cutoff time.Time) {
	entries, _ := os.ReadDir(string(d))
	for _, entry := range entries {
		if ctx.Err() == nil && d.Modified(entry.Name()).Before(cutoff) {
			d.Remove(entry.Name())
		}
	}
}

// Make creates the folder.
func (d Dir) Make() error {
	if d == "" {
		return errNoFolder
	}
	return os.MkdirAll(string(d), 0o700)
}

// making runs write, and once more after making the folder if that was missing.
func (d Dir) making(write func() error) error {
	if d == "" {
		return errNoFolder
	}
	if err := write(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := d.Make(); err != nil {
		return fmt.Errorf("make the state folder: %w", err)
	}
	return write()
}
