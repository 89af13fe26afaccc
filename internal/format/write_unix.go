//go:build unix

package format

import (
	"io/fs"
	"os"
	"syscall"
)

// standIn gives temp the owner and mode of a file, and reports whether it can now take that file's place.
func standIn(temp string, file fs.FileInfo) bool {
	stat, ok := file.Sys().(*syscall.Stat_t)
	if !ok || stat.Nlink > 1 {
		return false
	}
	return os.Chown(temp, int(stat.Uid), int(stat.Gid)) == nil && os.Chmod(temp, file.Mode()) == nil
}
