//go:build unix

package fspath

import (
	"os"
	"syscall"
)

// Inode returns the number of a file on its disk, and how many hard links it has. Both are 0 if nothing is at p.
func Inode(p string) (number, links uint64) {
	var stat syscall.Stat_t
	if syscall.Lstat(p, &stat) != nil {
		return 0, 0
	}
	return stat.Ino, uint64(stat.Nlink) //nolint:unconvert // the type differs between systems
}

// MayBeForeign reports whether p belongs to another user, or whether that cannot be ruled out.
func MayBeForeign(p string) bool {
	var stat syscall.Stat_t
	return syscall.Stat(p, &stat) != nil || int(stat.Uid) != os.Geteuid()
}
