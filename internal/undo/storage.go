package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"grapnel/internal/base/state"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// Storage is the room that one project's state takes.
type Storage struct {
	Root    string `json:"root"`
	Changes int    `json:"changes"`
	Bytes   int64  `json:"bytes"`        // that the store alone keeps on disk, which is what the limit counts
	Shared  int64  `json:"shared_bytes"` // of the files that it has in common with the project, by hard links

	dir       state.Dir
	inventory *content.Inventory
}

// Storages measures the state of every project that has any, the largest first. Without an error it is never nil.
func Storages(ctx context.Context, all state.Dir) ([]Storage, error) {
	storages := []Storage{}
	for _, visit := range all.AllVisits() {
		if !slices.ContainsFunc(visit.Dir.Names(), isUndoState) {
			continue
		}
		storage, err := measure(ctx, visit.Root, visit.Dir)
		if err != nil {
			return nil, err
		}
		storages = append(storages, storage)
	}
	slices.SortStableFunc(storages, func(a, b Storage) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return storages, nil
}

// Storage measures the state of this project.
func (s Store) Storage(ctx context.Context) (Storage, error) {
	return measure(ctx, s.Workspace.MainProject(), s.dir())
}

func measure(ctx context.Context, root string, dir state.Dir) (Storage, error) {
	current := map[content.ID]bool{}
	checkpoints := dir.Sub(checkpointsFolder)
	for _, name := range checkpoints.Names() {
		if taken, err := checkpoint.Read(checkpoints, name); err == nil {
			for _, id := range taken.Content() {
				current[id] = true
			}
		}
	}
	inventory, err := content.Store{Dir: dir}.Inventory(ctx, func(id content.ID) bool { return current[id] })
	return Storage{
		Root: root, Changes: len(dir.Sub(changesFolder).Names()), Bytes: inventory.Bytes + recordBytes(dir),
		Shared: inventory.Shared, dir: dir, inventory: inventory,
	}, err
}

// Cost returns the room that the copies take of what a change replaced. Changes split what they have in common.
func (s Storage) Cost(change *Change) (bytes int64) {
	counted := map[content.ID]bool{}
	for _, e := range change.Edits {
		if !counted[e.Before.Content] {
			counted[e.Before.Content] = true
			bytes += s.inventory.Cost(e.Before.Content)
		}
	}
	return bytes
}

// undoState names what a purge removes from a project's state. The records come before the content that they name.
func undoState() []string {
	return append([]string{
		changesFolder, "snapshots", "unfinished", "expired", checkpointsFolder, "databases", "told",
		usageFile, droppedFile, expiryNoticeFile, "blobs",
	}, content.Folders()...)
}

func isUndoState(name string) bool { return slices.Contains(undoState(), name) }

// Purge removes a project's changes and all copies of its files. Its history stays, and no id is used again.
func (s Storage) Purge(ctx context.Context) error {
	lease, err := leaseOf(ctx, s.dir)
	if err != nil {
		return fmt.Errorf("lock %s: %w", s.dir, err)
	}
	defer lease.Release()
	var errs []error
	for _, name := range undoState() {
		errs = append(errs, os.RemoveAll(s.dir.Path(name)))
	}
	if l, err := state.Read[ledger](s.dir, ledgerFile); err == nil {
		errs = append(errs, state.Write(s.dir, ledgerFile, ledger{LastID: l.LastID}))
	}
	return errors.Join(errs...)
}

// Is reports whether two measurements are of one project's state.
func (s Storage) Is(other Storage) bool { return s.dir == other.dir }
