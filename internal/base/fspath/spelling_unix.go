//go:build unix

package fspath

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
)

// listedName returns a name as its folder lists it, or unchanged if it is not there. The folder ends in a slash.
func listedName(dir, name string) string {
	isPlain := isASCII(name) && !strings.Contains(name, "~")
	if other := strings.Map(swapCase, name); isPlain && (other == name || !Exists(dir+other)) {
		return name // the usual answer where names do not fold, for one system call
	}
	wanted, err := os.Lstat(dir + name)
	if err != nil {
		return name
	}
	names := list(dir)
	if _, isListed := slices.BinarySearch(names, name); isListed {
		return name
	}
	// Likely names go first. That saves system calls, and passes over other hard links to the file.
	for _, isLikely := range []func(string) bool{
		func(listed string) bool { return strings.EqualFold(listed, name) },
		func(listed string) bool { return !isASCII(listed) },
		func(string) bool { return true },
	} {
		for _, listed := range names {
			if isLikely(listed) && isFile(dir+listed, wanted) {
				return listed
			}
		}
	}
	// Some file systems, such as those built on FUSE, give each spelling a file number of its own.
	if i := slices.IndexFunc(names, func(listed string) bool { return strings.EqualFold(listed, name) }); i >= 0 {
		return names[i]
	}
	return name
}

func isFile(p string, wanted fs.FileInfo) bool {
	info, err := os.Lstat(p)
	return err == nil && os.SameFile(info, wanted)
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

// listings holds a listing for each folder, so that to spell all of a folder's files reads it once.
var listings sync.Map

type listing struct {
	folder fs.FileInfo
	names  []string
}

// list returns the names in dir, sorted, or none if it cannot be read.
func list(dir string) []string {
	folder, err := os.Stat(dir)
	if err != nil {
		return nil
	}
	if value, ok := listings.Load(dir); ok {
		if old := value.(listing); os.SameFile(old.folder, folder) && old.folder.ModTime().Equal(folder.ModTime()) {
			return old.names
		}
	}
	isSettled := UntilTick(folder.ModTime(), time.Now()) == 0
	file, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer file.Close()
	names, err := file.Readdirnames(0)
	slices.Sort(names)
	if err == nil && isSettled {
		listings.Store(dir, listing{folder, names})
	}
	return names
}
