package fspath

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

// Real returns the one path that all names of a file share. In as much of p as exists,
// it resolves the symbolic links, dangling ones too, and spells names as [Spelled] does.
func Real(p string) string { return RealNear(workingDir(), p) }

// RealNear is Real, but makes no system calls for the folders that p shares with known, which Real returned.
func RealNear(known, p string) string {
	const mostLinks = 40
	if !isOpenable(p) {
		return p
	}
	if p != Clean(p) || hasLinkBelow(known, p) {
		p = follow(p, mostLinks)
	}
	return spelledBelow(known, p)
}

// RealParent is Real for a path that names a link itself rather than its target.
func RealParent(p string) string {
	dir := Real(Dir(p))
	return spelledBelow(dir, Abs(dir, path.Base(p)))
}

// start is the working directory when it was first needed, as the file system spells it.
var start struct {
	sync.Once
	dir string
}

// workingDir returns the working directory if that is a result of Real, and otherwise "". Most paths
// lie near it, and one system call shows that it has no links, where Real makes two for each name.
func workingDir() string {
	if runtime.GOOS == "windows" { // there it may have links
		return ""
	}
	dir, _ := syscall.Getwd() // not os.Getwd, which trusts $PWD
	start.Do(func() { start.dir = Spelled(dir) })
	if dir != start.dir {
		return ""
	}
	return dir
}

// isOpenable reports whether this system could have a file at p.
func isOpenable(p string) bool {
	const longestPath = 4096
	return filepath.IsAbs(p) && len(p) <= longestPath
}

// isShared reports whether dir is a root, or is known or a folder above that, letter for letter.
func isShared(known, dir string) bool {
	below, isPrefix := strings.CutPrefix(known, dir)
	return isPrefix && (below == "" || below[0] == '/') || Dir(dir) == dir
}

func hasLinkBelow(known, p string) bool {
	for ; !isShared(known, p); p = Dir(p) {
		if IsLink(p) {
			return true
		}
	}
	return false
}

// follow resolves the links in as much of p as exists. Links is how many dangling ones it may still follow.
func follow(p string, links int) string {
	if !isOpenable(p) {
		return p
	}
	for head, tail := p, "."; ; head, tail = Dir(head), path.Base(head)+"/"+tail {
		if resolved, err := filepath.EvalSymlinks(head); err == nil && !isJunction(resolved) {
			return Abs(Clean(resolved), tail)
		}
		if target, err := os.Readlink(head); err == nil && links > 0 {
			return follow(Abs(Abs(follow(Dir(head), 0), target), tail), links-1)
		}
		if Dir(head) == head {
			return p
		}
	}
}

// IsLink reports whether p is a symbolic link, or a junction of Windows.
func IsLink(p string) bool {
	info, err := os.Lstat(p)
	return err == nil && info.Mode()&os.ModeSymlink != 0 || isJunction(p)
}

// isJunction reports whether p is the kind of link to a folder that pnpm and npm make on
// Windows. Package filepath does not follow it. A mounted volume, which has no other path, is none.
func isJunction(p string) bool {
	if runtime.GOOS != "windows" {
		return false
	}
	if info, err := os.Lstat(p); err != nil || info.Mode()&os.ModeIrregular == 0 {
		return false
	}
	target, err := os.Readlink(p)
	return err == nil && HasDrive(target)
}
