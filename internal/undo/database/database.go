// Package database saves and restores databases for undo: SQLite files, and PostgreSQL and MySQL servers on
// this machine. It links no driver, since every hook would pay for that. A [Worker] starts the command line,
// in which package dbdriver answers each [Request].
//
// A database is a set of named [Part]s: its schema, the rows of each table, and each counter.
package database

import (
	"maps"
	"slices"
	"strings"
	"time"

	"grapnel/internal/undo/datasource"
)

// The name of a part is Schema, or starts with one of the prefixes.
const (
	Schema        = "schema"
	TablePrefix   = "table/"
	CounterPrefix = "counter/" // a sequence, or a table's AUTO_INCREMENT
	IndexPrefix   = "index/"   // a table in which SQLite keeps a full-text or spatial index
)

// IsTable reports whether a part holds the rows of a table.
func IsTable(part string) bool { return strings.HasPrefix(part, TablePrefix) }

// IsCounter reports whether a part is a counter.
func IsCounter(part string) bool { return strings.HasPrefix(part, CounterPrefix) }

// Title names a part for people.
func Title(part string) string {
	_, name, found := strings.Cut(part, "/")
	if !found {
		return part
	}
	return strings.ReplaceAll(strings.TrimPrefix(name, "public."), `"`, "")
}

// A Part is a piece of a database that is saved and restored whole.
type Part struct {
	// Fingerprint changes whenever the part does. It may also change when the part does not.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Detail is a table's columns, with commas between them, a counter's value, or a digest of the names in a schema.
	Detail string `json:"detail,omitempty"`
	Rows   int64  `json:"rows,omitempty"`
	Size   int64  `json:"size,omitempty"`
	// File is where a worker has just written the content, or is to read it. It is "" for a counter.
	File string `json:"file,omitempty"`
	// Content is the id under which the store holds the content.
	Content string `json:"content,omitempty"`
	// Unsaved says why a table has no content, or is "". Rows and Size are then estimates.
	Unsaved Gap `json:"unsaved,omitempty"`
}

// A Gap is why a table is not saved.
type Gap string

// The gaps.
const (
	TooLarge  Gap = "too large"
	TooSlow   Gap = "not reached yet"
	Forbidden Gap = "not readable by this user"
)

// Parts holds the parts of a database by name. A database that does not exist has none.
type Parts map[string]Part

// Names returns the names of the parts in either state of a database, sorted.
func Names(a, b Parts) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(names)
	return slices.Compact(names)
}

// A Server is a database on a server, as the latest look found it.
type Server struct {
	// Logins lists the ways to reach it, which have one address. The one that worked last comes first.
	Logins []datasource.Source `json:"logins,omitempty"`
	Engine string              `json:"engine,omitempty"`
	// Listener tells the socket that was found to belong to a server on this machine, and not to a tunnel.
	Listener string `json:"listener,omitempty"`
	// Identity is the same for two addresses of one database. It is "" if that does not exist.
	Identity string `json:"identity,omitempty"`
	// Marker changes whenever anything in the database does. It is "" if the next look has work left.
	Marker string `json:"marker,omitempty"`
	Parts  Parts  `json:"parts,omitempty"`
	// Failure is why the latest look failed, or nil. The other fields are then those of an earlier one.
	Failure *Failure `json:"failure,omitempty"`
}

// A Failure is an error that crosses from the worker. It never holds a password.
type Failure struct {
	Cause  Cause  `json:"cause,omitempty"`
	Detail string `json:"detail"` // completes "…, since"
}

func (f *Failure) Error() string { return f.Detail }

// A Cause is a kind of failure on which a caller branches. Any other has none.
type Cause string

// The causes.
const (
	Down      Cause = "down"
	Slow      Cause = "slow"
	Busy      Cause = "busy"      // another program holds a lock
	Elsewhere Cause = "elsewhere" // the port may lead to another machine
	Refused   Cause = "refused"   // the login
	NoTool    Cause = "no tool"
	Damaged   Cause = "damaged" // SQLite cannot read the file
	Stale     Cause = "stale"   // it has changed since the plan was made
	Collides  Cause = "collides"
	HalfDone  Cause = "half done" // a commit has changed the database; after any other failure it is as it was
)

// A Request is one piece of work for a worker. Of the fields after Limits, one is set.
type Request struct {
	Dir string // a folder for the files that it writes
	Limits

	// Look asks for the present state of servers. Each part that may have changed comes back with a File.
	Look          []Server
	Restore       *Restore
	CopySQLite    string
	CompareSQLite *[2]string
	MergeSQLite   *Merge
	RestoreSQLite *RestoreSQLite
}

// Limits bound the look at one server.
type Limits struct {
	Bytes int64         // of the tables that are saved, which are the smallest
	Time  time.Duration // after which no further table is begun
	// Patient waits for a server that was too slow the last time, and tries again the tables that were too large.
	Patient bool
	// Project is a folder from which no dump tool is run.
	Project string
}

// Restore asks to lock a database, to report its state as Look does, and on commit to give it the wanted parts.
type Restore struct {
	Server Server
	Want   Parts
	// Remove lists the parts that are to go. With Schema, the whole database goes.
	Remove []string
	// Force goes on if later rows refer to rows that are to go.
	Force bool
}

// Merge asks to give Before the tables that differ between After and Now. All are copies of one SQLite database.
type Merge struct{ Before, After, Now string }

// RestoreSQLite asks to lock the database at Path, to copy it, and on commit to give it what From then holds.
type RestoreSQLite struct{ Path, From string }

// A Response answers a request, or the commit that follows one.
type Response struct {
	Failure  *Failure
	Servers  []Server
	File     string   // a SQLite database that was written
	Compared [2]Parts // equal parts have equal fingerprints
	Header   []byte   // of a SQLite database that was restored
}
