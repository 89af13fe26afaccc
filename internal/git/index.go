package git

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/base/proc"
)

// A CachedStat is an entry of the index, with the status that its file had when git last found the two to match.
type CachedStat struct {
	Path              string // from the checkout's root
	Blob              string
	Modified, Changed time.Time // on Windows, Changed is the time of creation
	Inode, Size       uint32    // git keeps only the low bits
}

// CachedStats lists the entries of the index for some paths, or for all. It is sorted by path.
func (r Repo) CachedStats(ctx context.Context, paths ...string) ([]CachedStat, error) {
	args := []string{"ls-files", "-z", "--stage", "--debug", "--"}
	for _, p := range paths {
		args = append(args, Literal(p))
	}
	out, err := r.run(ctx, args...)
	if err != nil {
		return nil, err
	}
	return parseCachedStats(out), nil
}

// parseCachedStats reads entries of this form, in which a NUL ends the path:
//
//	100644 ID 0<tab>PATH  ctime: 1:2
//	  mtime: 1:2
//	  dev: 1<tab>ino: 2
//	  uid: 1<tab>gid: 2
//	  size: 1<tab>flags: 0
func parseCachedStats(out string) []CachedStat {
	entries := make([]CachedStat, 0, strings.Count(out, "\x00"))
	until := func(end string) (field string) {
		field, out, _ = strings.Cut(out, end)
		return field
	}
	number := func(label, end string) int64 {
		until(label)
		n, _ := strconv.ParseInt(until(end), 10, 64) // a wrong number matches no file
		return n
	}
	for out != "" {
		until(" ")
		e := CachedStat{Blob: until(" ")}
		until("\t")
		e.Path = until("\x00")
		e.Changed = time.Unix(number("ctime: ", ":"), number("", "\n"))
		e.Modified = time.Unix(number("mtime: ", ":"), number("", "\n"))
		e.Inode = uint32(number("ino: ", "\n"))
		e.Size = uint32(number("size: ", "\t"))
		until("\n")
		entries = append(entries, e)
	}
	return entries
}

// FilteredPaths lists, sorted, the tracked files that pass through a filter or an encoding on their way into git.
func (r Repo) FilteredPaths(ctx context.Context) ([]string, error) {
	return r.paths(ctx, "ls-files", "-z", "--", ":(exclude,attr:!filter !working-tree-encoding)")
}

// UnsplitIndex rewrites a copy of the index so that it needs no shared index file, which git may delete at any time.
func (r Repo) UnsplitIndex(ctx context.Context, file string) error {
	entries, _ := os.ReadDir(r.GitDir()) // then the index cannot be read either
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), "sharedindex.") }) {
		return nil
	}
	_, err := r.do(ctx, command{
		Args:   []string{"update-index", "--no-split-index"},
		Config: []string{"core.splitIndex=false"},
		Env:    proc.Env{"GIT_INDEX_FILE=" + file},
	})
	return err
}
