package checkpoint

import (
	"grapnel/internal/undo/database"
)

// A SQLite database and its journals are one file to a checkpoint. The journals
// are absent from it, and a write to one of them counts as a write to the database.

// journaled returns the names of a folder's databases that have a journal. It is nil for most folders.
func journaled(here place, children []node) (databases map[string]bool) {
	for i := range children {
		if owner, isJournal := database.OfJournal(children[i].name); isJournal && database.IsSQLite(here.join(owner)) {
			if databases == nil {
				databases = map[string]bool{}
			}
			databases[owner] = true
		}
	}
	return databases
}

// amongDatabases returns the status of a file in a folder that holds databases with journals.
func amongDatabases(here place, name string, info status, databases map[string]bool) status {
	if databases[name] {
		return withJournals(here.join(name), info)
	}
	if owner, _ := database.OfJournal(name); databases[owner] {
		return status{}
	}
	return info
}

// withJournals returns the status of a database together with the journals that hold something.
func withJournals(file string, info status) status {
	for _, suffix := range []string{"-wal", "-journal"} { // readers write to -shm too
		journal, _ := lstat(file + suffix) // one of them is missing
		if journal.size == 0 {
			continue
		}
		// Not its change time, which SQLite sets whenever root opens the database.
		mixed := mix(mix(info.stamp, uint64(journal.modified.UnixNano())), uint64(journal.size))
		info.stamp = mixed&^inodeBits | info.stamp&inodeBits
		info.hasJournal = true
		if journal.modified.After(info.changed) {
			info.changed = journal.modified
		}
	}
	return info
}

func (f *pendingFile) isDatabase() bool {
	return f.object == "" && database.MayBeSQLite(f.info.size) && database.IsSQLite(f.path)
}
