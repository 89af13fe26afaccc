package checkpoint

import (
	"io/fs"
	"slices"
	"strings"

	"grapnel/internal/undo/content"
)

// A node is one path in a checkpoint.
type node struct {
	name     string
	id       content.ID // of a file, or the target of a link; "" if the file is not saved
	stamp    uint64     // changes whenever the file does
	size     int64
	mode     fs.FileMode // without the type
	staged   digest      // of what git's index has for a copied file, which spares asking again after each edit
	kind     Kind
	cause    Cause // why it is incomplete
	flags    flags
	children []node // sorted by name
}

// absent stands for every path that a checkpoint lacks. Nothing writes to it.
var absent node

type flags uint16

// The flags. Their bits are stored.
const (
	clean         flags = 1 << iota // git's index has this version of the file
	copied                          // the store has a copy, since git does not have these bytes
	fresh                           // it changed so lately that a further change could leave the same stamp
	skipped                         // build output or a cache
	partial                         // a folder that holds more than its children
	untracked                       // a folder in which git tracks nothing
	refused                         // left out for a cause that the next checkpoint would meet again
	mostlySkipped                   // build output, of which only the precious files at its top are covered
	linked                          // the store holds the file by a hard link, in place of a copy
	evicted                         // its copy was removed to make room, which no checkpoint has reported yet
	restamped                       // its stamp differs from the previous checkpoint's only through the store's link
	generated                       // a call made it, so it is saved after the user's files

	// transient flags say something of one checkpoint alone.
	transient = fresh | evicted | restamped
)

func (n *node) has(f flags) bool { return n.flags&f != 0 }

func (n *node) set(f flags, on bool) {
	n.flags &^= f
	if on {
		n.flags |= f
	}
}

// child returns the child with a name, or an absent node.
func (n *node) child(name string) *node {
	i, found := slices.BinarySearchFunc(n.children, name, func(c node, name string) int {
		return strings.Compare(c.name, name)
	})
	if !found {
		return &absent
	}
	return &n.children[i]
}

// childAt is child for a name that is probably at an index.
func (n *node) childAt(i int, name string) *node {
	if i < len(n.children) && n.children[i].name == name {
		return &n.children[i]
	}
	return n.child(name)
}

// names returns the names of the children.
func (n *node) names() []string {
	names := make([]string, len(n.children))
	for i := range names {
		names[i] = n.children[i].name
	}
	return names
}

// nodesNamed returns nodes that have only their names.
func nodesNamed(names []string) []node {
	nodes := make([]node, len(names))
	for i, name := range names {
		nodes[i].name = name
	}
	return nodes
}

// all yields the node and all under it.
func (n *node) all(yield func(*node) bool) { n.each(yield) }

func (n *node) each(yield func(*node) bool) bool {
	if !yield(n) {
		return false
	}
	for i := range n.children {
		if !n.children[i].each(yield) {
			return false
		}
	}
	return true
}

func (n *node) count() (count int) {
	for range n.all {
		count++
	}
	return count
}

// sharedBytes returns the size of the files under a node that the store keeps by hard links.
func (n *node) sharedBytes() (bytes int64) {
	for below := range n.all {
		if below.has(linked) || below.id.IsObject() && !below.has(copied) {
			bytes += below.size
		}
	}
	return bytes
}
