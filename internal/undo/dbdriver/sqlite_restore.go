package dbdriver

import (
	"context"
	"errors"
	"os"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"grapnel/internal/undo/database"
)

// restoreSQLite reports a copy of a database under its write lock, and replaces it once that is confirmed.
// It returns the header that the database then has.
func restoreSQLite(ctx context.Context, r *database.RestoreSQLite, dir string, confirm confirmer) ([]byte, error) {
	header, err := replacePages(ctx, r, dir, confirm)
	if err != nil {
		return nil, err
	}
	if exact, err := restoreHeader(r); err == nil {
		return exact, nil
	}
	return header, nil
}

func replacePages(ctx context.Context, r *database.RestoreSQLite, dir string, confirm confirmer) ([]byte, error) {
	file, err := os.Open(r.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close() // only at the end, since closing it drops the locks of this process
	guard := openSQLite(ctx, r.Path, readWrite)
	defer guard.close()
	if err := guard.try("begin immediate"); err != nil {
		return nil, err
	}
	version := dataVersion(file, guard)
	present, err := copyPages(ctx, r.Path, readOnly, dir)
	if err != nil {
		return nil, err
	}
	if err := confirm(database.Response{File: present}); err != nil {
		return nil, err
	}
	err = copyIn(ctx, r, guard, func() bool { return dataVersion(file, guard) != version })
	if sqliteCode(err) == codes.SQLITE_READONLY {
		return nil, fail("", "it is read-only, or its page size has changed while it is in WAL mode")
	} else if err != nil {
		return nil, err
	}
	// This finds nothing if what was saved was damaged already.
	return []byte(guard.value("select substr(data, 1, 100) from sqlite_dbpage where pgno = 1")), nil
}

// dataVersion returns a value that changes with each commit of another connection. It asks SQLite in WAL mode.
// In the others a backup locks readers out, but each commit changes the header.
func dataVersion(file *os.File, guard *session) string {
	const modeAt, wal = 18, 2
	header := make([]byte, database.HeaderSize)
	if _, err := file.ReadAt(header, 0); err == nil && header[modeAt] != wal {
		return string(header)
	}
	rows, _ := guard.tryRows("pragma data_version") // a failure shows as a change
	return digest(rows)
}

// copyIn copies the saved database into the live one through SQLite's backup, which is one transaction.
// It passes the lock from the guard to the backup, and fails if another program has written in between.
func copyIn(ctx context.Context, r *database.RestoreSQLite, guard *session, wasWritten func() bool) error {
	live := openSQLite(ctx, r.Path, readWrite)
	defer live.close()
	if live.err != nil {
		return live.err
	}
	type restorable interface {
		NewRestore(source string) (*sqlite.Backup, error)
	}
	return live.conn.(sqlConnection).Raw(func(conn any) (err error) {
		backup, err := conn.(restorable).NewRestore(sqliteURI(r.From, immutable))
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, backup.Finish()) }() // it rolls back unless every page was copied
		if err := guard.try("rollback"); err != nil {
			return err
		}
		if _, err := backup.Step(0); err != nil {
			return err
		}
		if wasWritten() {
			return fail(database.Stale, "it has just changed")
		}
		_, err = backup.Step(-1)
		return err
	})
}

var errInUse = errors.New("another program has it open")

// restoreHeader makes the file the very bytes that were saved, so that git sees no change in one that it tracks.
// It fails if another program has the database open, since that one goes by the counters to drop its caches.
func restoreHeader(r *database.RestoreSQLite) ([]byte, error) {
	live, err := openAlone(r.Path)
	if err != nil {
		return nil, err
	}
	defer live.Close()
	if wal, err := os.Stat(r.Path + "-wal"); err == nil && wal.Size() > 0 {
		return nil, errInUse
	}
	return database.SetCounters(live, database.Header(r.From))
}
