package checkpoint

import (
	"cmp"
	"slices"

	"grapnel/internal/base/state"
	"grapnel/internal/undo/content"
)

// A file's weight ranks it against the others, and the lightest is saved first. Beside tracked
// files, it is the file's size. In a folder of which git tracks nothing, it is the size of the
// file's group: the files at the top of that folder, or all under one of its subfolders.
// So a data set of many small files comes after a database, and both come after new source files.

// weigh visits each file under a node that git cannot give back.
func (n *node) weigh(visit func(file *node, weight int64)) {
	if n.needsCopy() {
		visit(n, n.room())
	}
	if !n.has(untracked) && n.name != ".git" {
		for i := range n.children {
			n.children[i].weigh(visit)
		}
		return
	}
	var atTop int64
	for i := range n.children {
		if child := &n.children[i]; child.needsCopy() {
			atTop += child.room()
		}
	}
	for i := range n.children {
		group, weight := &n.children[i], atTop
		if group.kind == Folder {
			weight = group.roomOfAll()
		}
		for file := range group.all {
			if file.needsCopy() {
				visit(file, weight)
			}
		}
	}
}

func (n *node) needsCopy() bool { return n.has(copied|linked) || n.kind == File && n.incomplete() }

func (n *node) room() int64 { return state.OnDisk(n.size) }

func (n *node) roomOfAll() (bytes int64) {
	for file := range n.all {
		if file.needsCopy() {
			bytes += file.room()
		}
	}
	return bytes
}

// isBulk reports whether a file is large, or is one of many.
func (f *pendingFile) isBulk() bool { return f.weight > content.Small }

// admit returns the pending files that fit in the limit together with all lighter ones, lightest first.
// What calls have made comes last. Files that are saved already stay so, until expiry needs their room.
func (s *scan) admit(root *node) (admitted []*pendingFile) {
	type entry struct {
		node    *node
		weight  int64
		pending *pendingFile // nil for a file that is saved
	}
	pending := make(map[*node]*pendingFile, len(s.pending))
	for _, f := range s.pending {
		pending[f.node] = f
	}
	var entries []entry
	var total int64
	root.weigh(func(n *node, weight int64) {
		if f := pending[n]; f != nil || n.id != "" {
			entries = append(entries, entry{n, weight, f})
			total += n.room()
		}
	})
	if allFit := total <= s.Limits.Bytes; allFit {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.pending == nil })
	}
	slices.SortStableFunc(entries, func(a, b entry) int {
		return cmp.Or(
			cmp.Compare(a.node.flags&generated, b.node.flags&generated),
			cmp.Compare(a.weight, b.weight), cmp.Compare(a.node.size, b.node.size),
		)
	})
	room := s.Limits.Bytes
	for _, e := range entries {
		if isSaved := e.node.id != ""; !isSaved && e.node.room() > room {
			s.leaveOut(e.pending, TooLarge)
			continue
		}
		room -= e.node.room()
		if e.pending != nil {
			e.pending.weight = e.weight
			admitted = append(admitted, e.pending)
		}
	}
	return admitted
}
