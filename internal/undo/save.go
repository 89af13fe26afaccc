package undo

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"grapnel/internal/fspath"
	"grapnel/internal/proc"
)

// saveTime bounds a hook's save, the wait for other hooks included.
const saveTime = 10 * time.Second

// Save stores what is at risk. It returns nil if all of that is build output.
func (s Store) Save(ctx context.Context, r *Risk, command string, now time.Time) (_ *Snapshot, err error) {
	ctx, cancel := context.WithTimeout(ctx, saveTime)
	defer cancel()
	defer func() {
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("saving them went over the time limit of %v", saveTime)
		}
	}()
	snapshot := &Snapshot{Time: now, Command: command, Refs: r.report.Refs}
	if snapshot.Entries, snapshot.Partial, err = s.survey(ctx, r); err != nil || len(snapshot.Entries)+len(snapshot.Refs) == 0 {
		return nil, err
	}
	unlock, err := s.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	err = s.store(ctx, snapshot)
	s.expire(ctx, now, err != nil)
	if err != nil {
		return nil, err
	}
	return snapshot, nil
}

// store copies the content and then writes the snapshot, so a snapshot that exists is whole.
func (s Store) store(ctx context.Context, snapshot *Snapshot) error {
	use := s.usage()
	for use.LastID++; fspath.Exists(s.snapshots().Path(strconv.Itoa(use.LastID) + ".json")); {
		use.LastID++
	}
	snapshot.ID = strconv.Itoa(use.LastID)
	// Counted beforehand, so that expiry also finds what a killed save leaves.
	if err := s.setUsage(use.plus(snapshot)); err != nil {
		return err
	}
	if err := s.blobs().Make(); err != nil {
		return err
	}
	const workers, small = 4, 256 << 10
	errs := make([]error, min(workers, 1+len(snapshot.Entries)/16))
	var group sync.WaitGroup
	for w := range errs {
		group.Go(func() {
			buffer := make([]byte, small)
			for i := w; i < len(snapshot.Entries) && errs[w] == nil; i += len(errs) {
				if e := &snapshot.Entries[i]; e.Kind == File {
					errs[w] = proc.Contain(func() error { return s.copyIn(ctx, e, buffer) })
				}
			}
		})
	}
	group.Wait()
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return s.put(snapshot)
}

// copyIn stores a file's content. One that fits the buffer is written only if it is new.
func (s Store) copyIn(ctx context.Context, e *Entry, buffer []byte) error {
	file, err := os.Open(string(e.Path))
	if err != nil {
		return err
	}
	defer file.Close()
	source := cancelable{ctx, file}
	n, err := io.ReadFull(source, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		sum := sha256.Sum256(buffer[:n])
		if e.Blob, e.Size = hex.EncodeToString(sum[:]), int64(n); s.hasBlob(e) {
			return nil
		}
		return s.blobs().Put(e.Blob, bytes.NewReader(buffer[:n]))
	} else if err != nil {
		return err
	}
	hash := sha256.New()
	temp, err := fspath.WriteTemp(string(s.blobs()), io.TeeReader(io.MultiReader(bytes.NewReader(buffer), source), hash), 0o600)
	if err != nil {
		return err
	}
	e.Blob = hex.EncodeToString(hash.Sum(nil))
	return os.Rename(temp, s.blobs().Path(e.Blob))
}

func (s Store) hasBlob(e *Entry) bool {
	info, err := os.Stat(s.blobs().Path(e.Blob))
	return err == nil && info.Size() == e.Size
}

// cancelable is a reader that fails once its context has ended.
type cancelable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancelable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}

// describe returns what stands at a path. A pipe, socket or device has no Kind.
func describe(p string) (Entry, error) {
	e := Entry{Path: Name(p)}
	info, err := os.Lstat(p)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		e.Kind = Absent
		return e, nil
	case err != nil:
		return e, err
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(p)
		e.Kind, e.Target = Link, Name(target)
		return e, err
	case info.IsDir():
		e.Kind = Folder
	case info.Mode().IsRegular():
		e.Kind, e.Size = File, info.Size()
	}
	e.Mode = info.Mode() &^ fs.ModeType
	return e, nil
}

// intact reports whether the path is now as the entry has it.
func (e Entry) intact() bool {
	now, err := describe(string(e.Path))
	return err == nil && now.Kind == e.Kind && now.Mode == e.Mode && now.Size == e.Size && now.Target == e.Target &&
		(e.Kind != File || hashOf(string(e.Path)) == e.Blob)
}

// hashOf returns the name that a file's blob would have, or "" if it cannot be read.
func hashOf(p string) string {
	file, err := os.Open(p)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
