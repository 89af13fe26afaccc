// Package undo saves the files that a shell call puts at risk, and brings them
// back. A snapshot lists paths; their content lies in blobs named by its hash.
package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/config"
	"grapnel/internal/loss"
	"grapnel/internal/state"
	"grapnel/internal/workspace"
)

// Kind is what stood at a path.
type Kind string

// The kinds of entry.
const (
	File   Kind = "file"
	Link   Kind = "link"
	Folder Kind = "folder"
	Absent Kind = "absent" // the call may create it
)

// Name is a path that is stored quoted, since JSON cannot hold arbitrary bytes.
type Name string

// MarshalText implements encoding.TextMarshaler.
func (n Name) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(n))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(data []byte) error {
	name, err := strconv.Unquote(`"` + string(data) + `"`)
	*n = Name(name)
	return err
}

// Entry is one path as it was before a call.
type Entry struct {
	Path   Name        `json:"path"`
	Kind   Kind        `json:"kind"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Size   int64       `json:"size,omitempty"`
	Blob   string      `json:"blob,omitempty"`
	Target Name        `json:"target,omitempty"`
	Spared bool        `json:"spared,omitempty"` // the call turned out to leave it alone
}

// Snapshot is what one call put at risk.
type Snapshot struct {
	ID      string     `json:"id"`
	Time    time.Time  `json:"time"`
	Command string     `json:"command"` // redacted
	Entries []Entry    `json:"entries"` // sorted, so a folder comes before its content
	Refs    []loss.Ref `json:"refs,omitempty"`
	Partial bool       `json:"partial,omitempty"` // files that git has were too many to save
}

// Store holds the snapshots of one project.
type Store struct {
	Workspace *workspace.Workspace
	Limits    config.Undo
}

func (s Store) snapshots() state.Dir { return s.Workspace.ProjectState().Sub("snapshots") }
func (s Store) blobs() state.Dir     { return s.Workspace.ProjectState().Sub("blobs") }
func (s Store) maxBytes() int64      { return int64(s.Limits.MaxMegabytes) << 20 }

// lock keeps expiry from taking a blob that a save or restore counts on.
func (s Store) lock(ctx context.Context) (func(), error) {
	return s.Workspace.ProjectState().Lock(ctx, "undo")
}

// IDs returns the ids of the snapshots, newest first.
func (s Store) IDs() []string {
	var ids []string
	for _, name := range s.snapshots().Names() {
		if id, ok := strings.CutSuffix(name, ".json"); ok && number(id) > 0 {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return number(b) - number(a) })
	return ids
}

func number(id string) int {
	n, _ := strconv.Atoi(id)
	return n
}

// Get returns a snapshot.
func (s Store) Get(id string) (*Snapshot, error) {
	snapshot, err := state.Read[*Snapshot](s.snapshots(), strconv.Itoa(number(id))+".json")
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no snapshot %s in this project", id)
	case err != nil:
		return nil, fmt.Errorf("read snapshot %s: %w", id, err)
	case snapshot == nil:
		return nil, fmt.Errorf("snapshot %s is empty", id)
	}
	return snapshot, nil
}

func (s Store) put(snapshot *Snapshot) error {
	return state.Write(s.snapshots(), snapshot.ID+".json", snapshot)
}

// Settle notes which paths a call left alone, so that later edits of them are not taken for its work.
func (s Store) Settle(id string) error {
	snapshot, err := s.Get(id)
	if err != nil {
		return err
	}
	changed := false
	for i := range snapshot.Entries {
		e := &snapshot.Entries[i]
		spared := e.intact()
		changed, e.Spared = changed || e.Spared != spared, spared
	}
	if !changed {
		return nil
	}
	return s.put(snapshot)
}
