package content

import (
	"context"
	"io/fs"
	"iter"
	"maps"
	"os"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
)

// An Inventory is all that a store holds, and the room that it takes.
type Inventory struct {
	// Bytes is the room that the store alone keeps on disk. It falls as content is removed.
	Bytes int64
	// Shared is the size of the files that the store and the project have in common, by hard links.
	Shared int64

	store     Store
	items     map[ID]*item
	chunks    map[string]*chunkFile // by file name
	leftovers []string              // what a save that was cut short has left
}

// An item is the files of one id.
type item struct {
	files  []string
	bytes  int64 // of those files that are not shared
	chunks []*chunkFile
}

type chunkFile struct {
	path  string
	bytes int64
	users int // how often lists name it
}

// Inventory lists the store. A hard link counts as shared if the project has its id, and the file has another name.
func (s Store) Inventory(ctx context.Context, inProject func(ID) bool) (*Inventory, error) {
	v := &Inventory{store: s, items: map[ID]*item{}, chunks: map[string]*chunkFile{}}
	addLinked := func(id ID, file string, bytes int64) {
		if inProject(id) && HasOtherNames(file) {
			v.Shared += bytes
			bytes = 0
		}
		v.add(id, file, bytes)
	}
	v.list(ctx, s.copies(), func(name, file string, bytes int64) { v.add(idOf(name), file, bytes) })
	v.list(ctx, s.links(), func(name, file string, bytes int64) { addLinked(idOf(name), file, bytes) })
	for _, mirror := range []string{mirrorFolder, sha256MirrorFolder} {
		v.list(ctx, s.Dir.Sub(mirror+"/objects"), func(name, file string, bytes int64) {
			if id := Object(name); id != "" {
				addLinked(id, file, bytes)
			}
		})
	}
	v.list(ctx, s.chunks(), func(name, file string, bytes int64) {
		v.chunks[name] = &chunkFile{path: file, bytes: bytes}
		v.Bytes += bytes
	})
	v.list(ctx, s.lists(), v.addList)
	return v, ctx.Err()
}

// list visits the finished files under a folder, with their names from there.
func (v *Inventory) list(ctx context.Context, dir state.Dir, visit func(name, file string, bytes int64)) {
	if dir == "" {
		return
	}
	_ = fs.WalkDir(os.DirFS(string(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // a missing folder is an empty one
		}
		info, err := entry.Info()
		switch {
		case err != nil:
		case entry.IsDir():
			v.Bytes += info.Size()
		case strings.HasPrefix(entry.Name(), fspath.TempPrefix):
			v.leftovers = append(v.leftovers, dir.Path(name))
		default:
			visit(name, dir.Path(name), state.OnDisk(info.Size()))
		}
		return ctx.Err()
	})
}

func (v *Inventory) add(id ID, file string, bytes int64) *item {
	it := v.items[id]
	if it == nil {
		it = &item{}
		v.items[id] = it
	}
	it.files = append(it.files, file)
	it.bytes += bytes
	v.Bytes += bytes
	return it
}

func (v *Inventory) addList(name, file string, bytes int64) {
	it := v.add(idOf(name), file, bytes)
	l, _ := v.store.readList(idOf(name)) // a damaged list needs no chunks
	for _, c := range l {
		if stored := v.chunks[c.fileName()]; stored != nil {
			stored.users++
			it.chunks = append(it.chunks, stored)
		}
	}
}

// IDs yields all that the store holds. Content may be removed meanwhile.
func (v *Inventory) IDs() iter.Seq[ID] { return maps.Keys(v.items) }

// Has reports whether the store holds any file for an id.
func (v *Inventory) Has(id ID) bool { return v.items[id] != nil }

// Cost returns the part of Bytes that is due to an id. Versions that have a chunk in common split its cost.
func (v *Inventory) Cost(id ID) int64 {
	it := v.items[id]
	if it == nil {
		return 0
	}
	cost := it.bytes
	for _, c := range it.chunks {
		cost += c.bytes / int64(c.users)
	}
	return cost
}

// Remove deletes some content. What stays on disk is found again by the next inventory.
func (v *Inventory) Remove(id ID) {
	it := v.items[id]
	if it == nil {
		return
	}
	delete(v.items, id)
	v.Bytes -= it.bytes
	for _, file := range it.files {
		_ = os.Remove(file)
	}
	for _, c := range it.chunks {
		c.users--
		v.removeIfUnused(c)
	}
}

func (v *Inventory) removeIfUnused(c *chunkFile) {
	if c.users == 0 {
		_ = os.Remove(c.path)
		v.Bytes -= c.bytes
		c.bytes = 0
	}
}

// RemoveLeftovers deletes the files of saves that were cut short. No save may be running.
func (v *Inventory) RemoveLeftovers() {
	for _, file := range v.leftovers {
		_ = os.Remove(file)
	}
	for _, c := range v.chunks {
		v.removeIfUnused(c)
	}
}
