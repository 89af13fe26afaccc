package checkpoint

import (
	"context"
	"hash/crc32"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git"
	"grapnel/internal/undo/content"
)

// An indexEntry is what git's index says of one file.
type indexEntry struct {
	path  string // from the checkout's root
	id    content.ID
	stamp uint64 // that the file had when git last found it to match
}

// A digest stands for the id that the index has for a path, or for having none. It is 0 if that is unknown.
type digest uint32

func digestOf(staged content.ID) digest { return digest(crc32.ChecksumIEEE([]byte(staged))) | 1 }

// An index is sorted by path.
type index []indexEntry

func (x index) search(path string) (int, bool) {
	return slices.BinarySearchFunc(x, path, func(e indexEntry, path string) int { return strings.Compare(e.path, path) })
}

func (x index) entry(path string) indexEntry {
	if i, found := x.search(path); found {
		return x[i]
	}
	return indexEntry{}
}

// readIndex lists the entries for some paths, or all. Where git fails there are none, and files are copied.
func (r *repo) readIndex(paths ...string) index {
	stats := ask(r, func(ctx context.Context) ([]git.CachedStat, error) { return r.git.CachedStats(ctx, paths...) })
	entries := make(index, len(stats))
	for i, s := range stats {
		entries[i] = indexEntry{s.Path, content.ID(s.Blob), stampOf(s.Modified, s.Changed, s.Inode, s.Size)}
	}
	return entries
}

func (r *repo) entry(file string) indexEntry { return r.wholeIndex().entry(r.relative(file)) }

func (r *repo) relative(file string) string {
	rel, _ := fspath.Rel(r.git.Root, file)
	return rel
}

// tracks reports whether git tracks a file, or anything under a folder. A nil repo tracks nothing.
func (r *repo) tracks(file string) bool {
	if r == nil {
		return false
	}
	all, rel := r.wholeIndex(), r.relative(file)
	if _, found := all.search(rel); found {
		return true
	}
	i, _ := all.search(rel + "/")
	return i < len(all) && strings.HasPrefix(all[i].path, rel+"/")
}

// has reports whether the index has this version of a file.
func (r *repo) has(file string, n *node) bool {
	e := r.entry(file)
	return e.id == n.id || isCachedAs(n.stamp, e)
}

// ignores reports whether git ignores a path. A nil repo ignores nothing.
func (r *repo) ignores(file string) bool {
	if r == nil {
		return false
	}
	name := "./" + r.relative(file) // so that no name reads as a pathspec's magic
	return len(ask(r, func(ctx context.Context) ([]string, error) { return r.git.IgnoredAmong(ctx, name) })) > 0
}

// few is how many files are quicker to read than to ask git about.
const few = 64

// recognize finds the files in the index, and settles without reading them those whose bytes git provably has.
func (r *repo) recognize(files []*pendingFile) {
	if !r.indexChanged() {
		files = slices.DeleteFunc(files, (*pendingFile).recall)
	}
	if len(files) == 0 {
		return
	}
	var entries index
	if len(files) > few || r.indexRead.Load() {
		entries = r.wholeIndex()
	} else {
		var paths []string
		for _, f := range files {
			paths = append(paths, r.relative(f.path))
		}
		entries = r.readIndex(paths...)
	}
	var matching []*pendingFile
	for _, f := range files {
		f.staged = entries.entry(r.relative(f.path))
		f.node.staged = 0
		if !r.failed.Load() {
			f.node.staged = digestOf(f.staged.id)
		}
		// A file that changed in the tick in which git wrote the index may differ under the same stamp.
		settled := f.info.modified.Before(r.indexTime) && !f.old.has(fresh|linked)
		if f.matchesIndex() && settled {
			matching = append(matching, f)
		}
	}
	if len(matching) > few {
		r.settleUnconverted(matching)
	}
}

// matchesIndex reports whether the file is as git last found it. On Windows, only its change time may say otherwise.
func (f *pendingFile) matchesIndex() bool {
	return f.in.repo != nil && isCachedAs(f.node.stamp, f.staged) && !f.info.changed.After(f.in.repo.indexTime)
}

// recall fills in what the previous checkpoint knew of a file's entry, and reports whether that is enough.
func (f *pendingFile) recall() bool {
	if f.old.has(clean) {
		f.staged.stamp = f.old.stamp
	}
	if f.old.has(clean) && !f.old.has(copied) {
		f.staged.id, f.node.staged = f.old.id, digestOf(f.old.id)
		return true
	}
	if isKnownToDiffer := f.old.staged != 0 && !f.old.has(clean); isKnownToDiffer {
		f.node.staged = f.old.staged
		return true
	}
	return f.old.id != "" && f.old.stamp == f.node.stamp
}

// settleUnconverted settles those of the clean files that git would store byte for byte. Line
// endings and $Id$ show in the size. A filter or an encoding may not, so those files are read.
func (r *repo) settleUnconverted(files []*pendingFile) {
	ids := make([]string, len(files))
	for i, f := range files {
		ids[i] = string(f.staged.id)
	}
	sizes := ask(r, func(ctx context.Context) ([]int64, error) { return r.git.ObjectSizes(ctx, ids) })
	filtered := ask(r, r.git.FilteredPaths)
	if r.failed.Load() {
		return
	}
	for i, f := range files {
		_, isFiltered := slices.BinarySearch(filtered, f.staged.path)
		if !isFiltered && sizes[i] == f.node.size {
			f.settle(f.staged.id, f.node.size, clean)
		}
	}
}
