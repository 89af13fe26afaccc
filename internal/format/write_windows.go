package format

import "io/fs"

// standIn reports that no new file can take another's place: it would not have the same access list.
func standIn(string, fs.FileInfo) bool { return false }
