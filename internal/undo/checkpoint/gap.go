package checkpoint

import (
	"path"
	"slices"
	"strings"
)

// A Gap is something that a checkpoint does not cover.
type Gap struct {
	Path  string // absolute
	Cause Cause
}

// Cause is why something is not covered. The zero value is no cause, or an unknown one.
type Cause uint8

// The causes. Their numbers are stored.
const (
	TooLarge      Cause = iota + 1 // past the limit on bytes
	TooMany                        // a folder past a limit on files
	TooSlow                        // the deadline came first
	Unreadable                     // the file or folder cannot be read
	Unwritable                     // the store did not take its copy
	NoLinks                        // a repository with object files that could be neither linked nor copied
	NoGit                          // a repository for which git failed or was too slow
	DiskFull                       // a copy would leave too little free on the store's disk
	EditedInPlace                  // the store held the file by a hard link, which shared the edit
	Changing                       // the file changed whenever it was read
	NeverInTime                    // the file cannot be linked, and no checkpoint has time to copy it
)

// LosesFiles reports whether the cause leaves files unsaved, and not just the state of a repository.
func (c Cause) LosesFiles() bool { return c != NoLinks && c != NoGit }

// Lasts reports whether the cause stays until somebody sees to it.
func (c Cause) Lasts() bool {
	return slices.Contains([]Cause{TooLarge, TooMany, Unreadable, NoLinks, NeverInTime}, c)
}

func (s *scan) gap(path string, cause Cause) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if gap := (Gap{path, cause}); len(s.gaps) == 0 || s.gaps[len(s.gaps)-1] != gap {
		s.gaps = append(s.gaps, gap)
	}
}

// incomplete reports whether the node stands for work that is not saved.
func (n *node) incomplete() bool {
	unsaved := n.kind == File && n.id == "" && !n.has(skipped)
	return unsaved || n.has(partial)
}

// at returns the node of a path from the root, or else of the nearest folder above it.
func (c *Checkpoint) at(path string) (n *node, exact bool) {
	n = &c.root
	for name := range strings.SplitSeq(path, "/") {
		if name == "." {
			continue
		}
		below := n.child(name)
		if below.kind == Absent {
			return n, false
		}
		n = below
	}
	return n, true
}

// Covers reports whether all the work at a path from the root, and under it, is saved.
func (c *Checkpoint) Covers(path string) bool {
	n, exact := c.at(path)
	if !exact {
		return !n.has(partial)
	}
	for below := range n.all {
		if below.incomplete() {
			return false
		}
	}
	return true
}

// Skips reports whether a path from the root is, or lies in, build output or a cache.
func (c *Checkpoint) Skips(path string) bool {
	n, _ := c.at(path)
	return n.has(skipped | mostlySkipped)
}

// IsLinked reports whether the file at a path from the root is saved only by a hard link.
func (c *Checkpoint) IsLinked(path string) bool {
	n, _ := c.at(path) // a folder never is
	return n.has(linked)
}

// An Exposed path is one that a checkpoint does not cover, or covers only by a hard link.
type Exposed struct {
	Path string // from the checkpoint's root
	// Cause is EditedInPlace for a file that is safe from all but that.
	Cause Cause
	Size  int64 // 0 for a folder that is not listed whole
}

// Exposed lists all that a call could destroy for good.
func (c *Checkpoint) Exposed() []Exposed { return c.root.exposed(".", nil) }

func (n *node) exposed(name string, found []Exposed) []Exposed {
	switch {
	case n.incomplete():
		return append(found, Exposed{name, n.cause, n.size})
	case n.has(linked):
		return append(found, Exposed{name, EditedInPlace, n.size})
	}
	for i := range n.children {
		found = n.children[i].exposed(path.Join(name, n.children[i].name), found)
	}
	return found
}
