package dbdriver

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/database"
)

// The ways to open a SQLite database. With writable_schema it also opens one that is cut short, or whose schema is bad.
const (
	readOnly  = "mode=ro&_pragma=busy_timeout(2000)&_pragma=writable_schema(1)"
	readWrite = "mode=rw&_pragma=busy_timeout(5000)&_pragma=writable_schema(1)"
	immutable = "immutable=1" // for a copy of our own: no locks, and no journals
)

func sqliteURI(path, options string) string {
	path = filepath.ToSlash(path)
	if !strings.HasPrefix(path, "/") { // it starts with a drive
		path = "/" + path
	}
	return "file://" + (&url.URL{Path: path}).EscapedPath() + "?" + options
}

// openSQLite leaves its error in the session.
func openSQLite(ctx context.Context, path, options string) *session {
	s := &session{ctx: ctx}
	pool, _ := sql.Open("sqlite", sqliteURI(path, options)) // it fails only for a driver that is not linked
	s.conn, s.err = connectTo(ctx, pool)
	return s
}

// attach opens a copy of our own as the schema "other".
func attach(path string) string {
	return "attach " + quoteLiteral(sqliteURI(path, immutable)) + " as other"
}

// sqliteCode returns the primary result code behind an error, or 0.
func sqliteCode(err error) int {
	if failed, ok := errors.AsType[*sqlite.Error](err); ok {
		return failed.Code() & 0xff
	}
	return 0
}

func explainSQLite(err error) error {
	switch sqliteCode(err) {
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		return fail(database.Busy, "another program keeps it locked")
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return fail(database.Damaged, "it is damaged")
	}
	return err
}

// copySQLite writes the committed state of a database, page for page, to a new file in dir.
func copySQLite(ctx context.Context, path, dir string) (string, error) {
	copied, err := copyPages(ctx, path, readOnly, dir)
	if code := sqliteCode(err); code != codes.SQLITE_READONLY && code != codes.SQLITE_CANTOPEN {
		return copied, err
	}
	// A killed writer has left a journal. Playing it back writes, so that is done to a copy.
	recovered := filepath.Join(dir, "recovered")
	for _, suffix := range []string{"-journal", "-wal", ""} {
		if err := copyFile(path+suffix, recovered+suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return copyPages(ctx, recovered, readWrite, dir)
}

func copyPages(ctx context.Context, path, options, dir string) (string, error) {
	s := openSQLite(ctx, path, options)
	defer s.close()
	return writeTemp(dir, func(w *bufio.Writer) error {
		s.each("select data from sqlite_dbpage", func(page [][]byte) { _, _ = w.Write(page[0]) })
		return s.err
	})
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return fspath.Replace(to, source, 0o600)
}
