// Package content keeps the bytes of files for undo.
//
// What git has is read from git, whose object files are hard-linked so that they outlive the repository.
// Any other small file is copied. A large one is cloned or cut into chunks, and where there is no time
// or room for that, it is held by a hard link. docs/storage.md gives the format.
package content

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/state"
)

// ErrDamaged means that saved content is gone, or is no longer what was saved.
var ErrDamaged = errors.New("the saved copy is missing or damaged")

// Store holds the content of one project.
type Store struct {
	Dir state.Dir
	Env proc.Env
}

// The folders of a store.
const (
	copiesFolder       = "copies" // whole files, by id
	listsFolder        = "lists"  // the chunks of each large file, by id
	chunksFolder       = "chunks"
	linksFolder        = "links" // hard links to files of the project, by id
	mirrorFolder       = "mirror"
	sha256MirrorFolder = "mirror-sha256"
)

// Folders names all that a store keeps in its Dir.
func Folders() []string {
	return []string{copiesFolder, listsFolder, chunksFolder, linksFolder, mirrorFolder, sha256MirrorFolder}
}

func (s Store) copies() state.Dir { return s.Dir.Sub(copiesFolder) }
func (s Store) lists() state.Dir  { return s.Dir.Sub(listsFolder) }
func (s Store) chunks() state.Dir { return s.Dir.Sub(chunksFolder) }
func (s Store) links() state.Dir  { return s.Dir.Sub(linksFolder) }

// path returns where the whole copy of an id would lie.
func (s Store) path(id ID) string {
	if name, ok := strings.CutPrefix(string(id), objectPrefix); ok {
		return s.mirror(objectHash(name)).Path("objects/" + name)
	}
	return s.copies().Path(id.fileName())
}

// Path returns the whole copy of an id, and whether there is one. Only Put and SaveWhole are sure to make one.
func (s Store) Path(id ID) (string, bool) { return s.path(id), id != "" && fspath.Exists(s.path(id)) }

// Holds reports whether the store seems to have all of some content, without reading it.
func (s Store) Holds(id ID, size int64) bool {
	if info, err := os.Lstat(s.path(id)); err == nil && info.Size() == size {
		return true
	}
	return s.IsLinked(id) || s.holdsChunks(id, size)
}

// Put stores bytes under an id in the family of like. It replaces a damaged copy.
func (s Store) Put(data []byte, like ID) (Saved, error) {
	saved := Saved{ID: Of(data, like), Size: int64(len(data))}
	if kept, err := fspath.ReadAll(s.path(saved.ID)); err == nil && bytes.Equal(kept, data) {
		return saved, nil
	}
	saved.Added = state.OnDisk(saved.Size)
	return saved, s.copies().Put(saved.ID.fileName(), bytes.NewReader(data))
}

// Get returns the whole of what Put stored.
func (s Store) Get(id ID) ([]byte, error) {
	data, err := fspath.ReadAll(s.path(id))
	if err != nil || Of(data, id) != id {
		return nil, ErrDamaged
	}
	return data, nil
}

// Sync writes content through to the disk, so that a record which names it stays true after a loss of power.
func (s Store) Sync(ids []ID) error {
	files, folders := map[string]bool{}, map[string]bool{}
	add := func(file string) { files[file], folders[fspath.Dir(file)] = true, true }
	for _, id := range ids {
		if file, ok := s.Path(id); ok {
			add(file)
		} else if s.IsLinked(id) {
			add(s.linkPath(id))
		} else if list, err := s.readList(id); err == nil {
			add(s.lists().Path(id.fileName()))
			for _, c := range list {
				add(s.chunks().Path(c.fileName()))
			}
		}
	}
	return state.Sync(slices.AppendSeq(slices.Collect(maps.Keys(files)), maps.Keys(folders))...)
}
