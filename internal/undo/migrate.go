package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// In format 1 each checkout had these. A blob is named by the SHA-256 of its bytes.
const (
	snapshotsFolder = "snapshots"
	blobsFolder     = "blobs"
	blobPrefix      = "sha256:"
)

// A snapshot is format 1 of a change. It has absolute paths, and only what they held before the call.
type snapshot struct {
	Time    time.Time `json:"time"`
	Command string    `json:"command"`
	Entries []struct {
		Path   checkpoint.Name `json:"path"`
		Kind   string          `json:"kind"`
		Mode   fs.FileMode     `json:"mode"`
		Size   int64           `json:"size"`
		Blob   string          `json:"blob"`
		Target checkpoint.Name `json:"target"`
		Spared bool            `json:"spared"` // the call had left it alone when it ended
	} `json:"entries"`
	Refs []struct {
		checkpoint.Ref
		Repo string `json:"repo"`
	} `json:"refs"`
	Partial bool `json:"partial"`
}

func hasFormat1(dir state.Dir) bool {
	return fspath.Exists(dir.Path(snapshotsFolder)) || fspath.Exists(dir.Path(blobsFolder))
}

// oldStores returns the folders that may hold format 1, the main checkout's first.
func (s Store) oldStores() []state.Dir {
	return append([]state.Dir{s.dir()}, s.Workspace.WorktreeStates()...)
}

// Migrate turns the snapshots of format 1 into changes. It does nothing, quickly, if there are none.
// An old file is removed only once its new form is stored, so the next migration finishes one that was cut short.
func (s Store) Migrate(ctx context.Context, now time.Time) error {
	if !hasFormat1(s.dir()) && !hasFormat1(s.Workspace.CheckoutState()) {
		return nil
	}
	_, err := s.update(ctx, now, func(u *update) error {
		dirs := u.oldStores()
		for _, dir := range dirs {
			if err := u.migrateSnapshots(dir, dirs); err != nil {
				return err
			}
		}
		for change := range u.Changes(nil) { // the undo of a snapshot saved blobs too
			if !slices.ContainsFunc(change.Edits, usesBlob) {
				continue
			}
			if err := u.putWithoutBlobs(change, dirs); err != nil {
				return err
			}
		}
		for _, dir := range dirs {
			dir.Remove(blobsFolder)
			dir.Remove(snapshotsFolder)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("migrate the snapshots: %w", err)
	}
	return nil
}

func (u *update) migrateSnapshots(dir state.Dir, stores []state.Dir) error {
	snapshots := dir.Sub(snapshotsFolder)
	for _, id := range idsIn(snapshots) {
		u.LastID = max(u.LastID, number(id))
	}
	checkout := u.checkoutAt(u.Workspace.MainProject())
	if visit, err := dir.Record(); err == nil && dir != u.dir() {
		checkout = u.checkoutAt(visit.Root)
	}
	for _, id := range slices.Backward(idsIn(snapshots)) {
		old, err := state.Read[snapshot](snapshots, fileOf(id))
		if errors.Is(err, state.ErrNewer) {
			return err
		}
		for _, change := range u.changesOf(old, checkout) {
			// Each worktree numbered its own snapshots, so the id may be taken.
			if other, err := u.Get(id); err == nil && !other.isSameSnapshot(change) {
				change.ID = u.nextID()
			} else {
				change.ID = id
			}
			if err := u.putWithoutBlobs(change, stores); err != nil {
				return err
			}
		}
		snapshots.Remove(fileOf(id))
	}
	return nil
}

func (c *Change) isSameSnapshot(other *Change) bool {
	return c.Snapshot && c.Time.Equal(other.Time) && c.Checkout == other.Checkout && c.Certainty == other.Certainty
}

// changesOf returns what the call did, and then what was saved although the call had not touched it when it
// ended. It may have gone on in the background, so that is a change between calls.
func (s Store) changesOf(old snapshot, checkout Checkout) []*Change {
	own := Change{
		Time: old.Time, Origin: Origin{Command: old.Command}, Checkout: checkout, Root: s.rootOf(checkout),
		Snapshot: true, Partial: old.Partial,
	}
	untouched := own
	untouched.Certainty = Between
	kinds := map[string]checkpoint.Kind{"file": checkpoint.File, "link": checkpoint.Link, "folder": checkpoint.Folder}
	for _, entry := range old.Entries {
		before := checkpoint.Version{Kind: kinds[entry.Kind], Mode: entry.Mode, Size: entry.Size, Target: entry.Target}
		if before.Kind == checkpoint.File {
			before.Content = content.ID(blobPrefix + entry.Blob)
		}
		change := &own
		if entry.Spared {
			change = &untouched
		}
		change.Edits = append(change.Edits, checkpoint.Edit{
			Path: s.presentName(checkout, string(entry.Path)), Before: before, Unsaved: before.Kind == checkpoint.File,
		})
	}
	for _, ref := range old.Refs {
		own.Repos = append(own.Repos, checkpoint.RepoChange{
			Path: s.presentName(checkout, ref.Repo), Dropped: []checkpoint.Ref{ref.Ref},
		})
	}
	return slices.DeleteFunc([]*Change{&own, &untouched}, (*Change).Empty)
}

// presentName returns how a change names a path of a snapshot, whose project may have been renamed since.
func (s Store) presentName(checkout Checkout, old string) checkpoint.Name {
	root := string(checkout.Path)
	for _, former := range s.Workspace.FormerPaths() {
		if !fspath.Within(root, old) && fspath.Within(former, old) {
			old = absolute(s.Workspace.MainProject(), relative(former, old))
		}
	}
	return relative(root, old)
}

func isBlob(v checkpoint.Version) bool { return strings.HasPrefix(string(v.Content), blobPrefix) }

func usesBlob(e checkpoint.Edit) bool { return isBlob(e.Before) || isBlob(e.After) }

// putWithoutBlobs saves a change's blobs as ordinary content, and stores it. A blob that has expired stays missing.
func (u *update) putWithoutBlobs(change *Change, stores []state.Dir) error {
	for i := range change.Edits {
		for _, v := range []*checkpoint.Version{&change.Edits[i].Before, &change.Edits[i].After} {
			if !isBlob(*v) {
				continue
			}
			name := blobsFolder + "/" + strings.TrimPrefix(string(v.Content), blobPrefix)
			v.Content = ""
			holder := slices.IndexFunc(stores, func(dir state.Dir) bool { return fspath.Exists(dir.Path(name)) })
			if holder < 0 {
				continue
			}
			saved, err := u.content().Copy(u.ctx, stores[holder].Path(name), "")
			if err != nil {
				return err
			}
			v.Content = saved.ID
		}
	}
	return u.put(change)
}

// lastSnapshotID returns the highest id that format 1 has given out, even to a snapshot that has expired.
func (s Store) lastSnapshotID() (last int) {
	type usage struct {
		LastID int `json:"last_id"`
	}
	for _, dir := range s.oldStores() {
		use, _ := state.Read[usage](dir, "undo.json") // most projects have none
		last = max(last, use.LastID)
	}
	return last
}
