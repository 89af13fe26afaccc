package dbdriver

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/database"
)

// An engine is a session with one database of a server. All but lock and rewrite only read.
// A method without an error leaves that to the next one that has.
type engine interface {
	// marker returns the database's identity, and a value that changes whenever anything in it does.
	// Both are "" if the database does not exist.
	marker() (identity, marker string, err error)
	// snapshot begins a transaction in which all further reads see one moment.
	snapshot()
	catalog() (catalog, error)
	// scan completes the fingerprints of tables from their rows.
	scan(tables []*table) error
	// dumpSchema returns what the server's dump tool prints, and a digest of the names in that.
	dumpSchema() (dump, outline string, err error)
	// dumpRows writes a line for each row, with tabs between its values. Equal tables give equal bytes.
	dumpRows(t *table, w io.Writer) (rows int64, err error)

	// lock begins a restore. It keeps others from writing to what that changes.
	lock(r *rewriting)
	// rewrite does as much of a restore as can still be rolled back, and returns the rest.
	rewrite(r *rewriting) (commit func() error, err error)
	close()
}

// A catalog is what a database holds.
type catalog struct {
	schema   string // its fingerprint
	tables   []*table
	counters map[string]string
}

type table struct {
	name    string
	columns []string // but for generated ones
	// fingerprint covers its definition and, once it is scanned, its rows.
	fingerprint string
	// activity comes from the server's statistics, which lag. It stands in for a scan where a table is too large.
	activity   string
	size, rows int64 // estimates
	forbidden  bool
	order      string   // the SQL by which its rows are sorted
	types      []string // of the columns, in MySQL
}

func (t *table) part() string { return database.TablePrefix + t.name }

func lookAtAll(ctx context.Context, request database.Request) []database.Server {
	var group sync.WaitGroup
	for i := range request.Look {
		group.Go(func() {
			server := &request.Look[i]
			server.Failure = failureOf(withoutPasswords(lookAt(ctx, server, request), server))
		})
	}
	group.Wait()
	return request.Look
}

func lookAt(ctx context.Context, server *database.Server, request database.Request) error {
	ctx, cancel := context.WithTimeout(ctx, 4*request.Time)
	defer cancel()
	wait := patience
	if wasSlow := server.Failure != nil && server.Failure.Cause == database.Slow; wasSlow && !request.Patient {
		wait = impatience
	}
	db, err := connect(ctx, server, request.Project, wait)
	if err != nil {
		return err
	}
	defer db.close()
	identity, marker, err := db.marker()
	switch {
	case err != nil:
		return err
	case identity == "":
		server.Identity, server.Marker, server.Parts = "", "", nil
		return nil
	case marker == server.Marker && !request.Patient:
		return nil
	}
	db.snapshot()
	r := newReading(db, request, server.Parts)
	if err := r.read(); err != nil {
		return err
	}
	if r.isUnfinished {
		marker = ""
	}
	server.Identity, server.Marker, server.Parts = identity, marker, r.parts
	return nil
}

// withoutPasswords is for a tool or driver that quotes one in its message.
func withoutPasswords(err error, server *database.Server) error {
	failure := failureOf(err)
	if failure == nil {
		return nil
	}
	for _, login := range server.Logins {
		isAlsoAName := login.Password == login.User || login.Password == login.Name
		if login.Password != "" && !isAlsoAName && failure.Cause == "" {
			failure.Detail = strings.ReplaceAll(failure.Detail, login.Password, "…")
		}
	}
	return failure
}

// A reading is the work of finding the parts of a database, and of dumping those that are not known.
type reading struct {
	database.Limits
	db    engine
	known database.Parts
	dir   string

	catalog      catalog
	parts        database.Parts
	isUnfinished bool
}

func newReading(db engine, request database.Request, known database.Parts) *reading {
	return &reading{Limits: request.Limits, db: db, known: known, dir: request.Dir, parts: database.Parts{}}
}

func (r *reading) read() (err error) {
	began := time.Now()
	if r.catalog, err = r.db.catalog(); err != nil {
		return err
	}
	for name, value := range r.catalog.counters {
		r.parts[database.CounterPrefix+name] = database.Part{Detail: value}
	}
	if r.parts[database.Schema], err = r.readSchema(); err != nil {
		return err
	}
	admitted := r.admit()
	if err := r.db.scan(admitted); err != nil {
		return err
	}
	hasDumped := false
	for _, t := range admitted {
		part := r.known[t.part()]
		switch {
		case part.Fingerprint == t.fingerprint && part.Content != "":
		case hasDumped && time.Since(began) > r.Time:
			part, r.isUnfinished = t.unsaved(database.TooSlow, t.fingerprint), true
		default:
			hasDumped = true
			if part, err = r.dump(t, r.Bytes); err != nil {
				return err
			}
		}
		r.parts[t.part()] = part
	}
	return nil
}

func (r *reading) readSchema() (database.Part, error) {
	if known := r.known[database.Schema]; known.Fingerprint == r.catalog.schema && known.Content != "" {
		return known, nil
	}
	dump, outline, err := r.db.dumpSchema()
	if err != nil {
		return database.Part{}, err
	}
	file, err := fspath.WriteTemp(r.dir, strings.NewReader(dump), 0o600)
	return database.Part{Fingerprint: r.catalog.schema, Detail: outline, File: file, Size: int64(len(dump))}, err
}

// admit returns the tables that fit in the limit, and notes the others as unsaved.
// Those that are saved already come first, and then the smallest.
func (r *reading) admit() (admitted []*table) {
	known := func(t *table) database.Part { return r.known[t.part()] }
	// The server's size counts dead rows, so that an UPDATE doubles it. That of the last dump is a better guess.
	size := func(t *table) int64 {
		if known(t).Content != "" && t.size <= 3*r.Bytes {
			return min(t.size, known(t).Size)
		}
		return t.size
	}
	room := r.Bytes
	for _, t := range slices.SortedStableFunc(slices.Values(r.catalog.tables), func(a, b *table) int {
		return cmp.Or(cmp.Compare(len(known(b).Content), len(known(a).Content)), cmp.Compare(a.size, b.size))
	}) {
		// The server's size is also of compressed rows, so a dump may have shown that the table is larger.
		staysTooLarge := known(t).Unsaved == database.TooLarge && t.size >= known(t).Size && !r.Patient
		isTiny := t.size <= r.Bytes/1000
		switch {
		case t.forbidden:
			r.parts[t.part()] = t.unsaved(database.Forbidden, t.activity)
		case !isTiny && (size(t) > room || staysTooLarge):
			r.parts[t.part()] = t.unsaved(database.TooLarge, t.activity)
		default:
			admitted, room = append(admitted, t), room-size(t)
		}
	}
	return admitted
}

func (t *table) unsaved(gap database.Gap, fingerprint string) database.Part {
	return database.Part{
		Fingerprint: fingerprint, Detail: strings.Join(t.columns, ","), Rows: t.rows, Size: t.size, Unsaved: gap,
	}
}

// dump writes a table to a file: its columns as a line of JSON, and then its rows.
// If these take more than room bytes, the part is unsaved.
func (r *reading) dump(t *table, room int64) (part database.Part, err error) {
	part = database.Part{Fingerprint: t.fingerprint, Detail: strings.Join(t.columns, ",")}
	header, _ := json.Marshal(t.columns) // strings always encode
	rows := limitedWriter{room: room}
	part.File, err = writeTemp(r.dir, func(w *bufio.Writer) (err error) {
		_, _ = w.Write(append(header, '\n'))
		rows.to = w
		part.Rows, err = r.db.dumpRows(t, &rows)
		return err
	})
	if rows.size > room {
		return t.unsaved(database.TooLarge, t.activity), err
	}
	part.Size = int64(len(header)) + 1 + rows.size
	return part, err
}
