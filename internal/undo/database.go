package undo

import (
	"cmp"
	"context"
	"hash/fnv"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
	"grapnel/internal/undo/database"
	"grapnel/internal/undo/datasource"
)

// The parts of a database are edits like any other, of the kind checkpoint.Data. So ids, turns, expiry and undoing
// an undo need nothing of their own. A part's path is DATABASE, a NUL and its name, which no file can have.
// DATABASE is a NUL and a server's address, or the path of a SQLite file, whose parts only describe the file's edit.
const separator = "\x00"

// A databaseKey is the DATABASE of a part's path.
type databaseKey string

func serverKey(address string) databaseKey { return databaseKey(separator + address) }

func (k databaseKey) isServer() bool  { return strings.HasPrefix(string(k), separator) }
func (k databaseKey) address() string { return strings.TrimPrefix(string(k), separator) }

// name returns what people call the database: its name on its server, or its file.
func (k databaseKey) name() string {
	if k.isServer() {
		return path.Base(k.address())
	}
	return string(k)
}

func (k databaseKey) pathOf(part string) checkpoint.Name {
	return checkpoint.Name(string(k) + separator + part)
}

func (k databaseKey) edit(part string, before, after checkpoint.Version) checkpoint.Edit {
	return checkpoint.Edit{Path: k.pathOf(part), Before: before, After: after, Unsaved: before.Content != ""}
}

// partOf reports false for the edit of a file.
func partOf(e checkpoint.Edit) (key databaseKey, part string, ok bool) {
	at := strings.LastIndex(string(e.Path), separator)
	if at < 0 {
		return "", "", false
	}
	return databaseKey(e.Path[:at]), string(e.Path[at+len(separator):]), true
}

func isData(e checkpoint.Edit) bool { return strings.Contains(string(e.Path), separator) }

// versionOf returns the version of a part, which is absent if parts has none of that name.
func versionOf(parts database.Parts, name string) checkpoint.Version {
	part, exists := parts[name]
	if !exists {
		return checkpoint.Version{}
	}
	v := checkpoint.Version{
		Kind: checkpoint.Data, Size: part.Size, Content: content.ID(part.Content),
		Rows: part.Rows, Detail: checkpoint.Name(part.Detail),
	}
	if part.Content == "" && part.Fingerprint != "" {
		v.Stamp = stampOf(part)
	}
	return v
}

func stampOf(part database.Part) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(part.Fingerprint))
	return hash.Sum64() | 1 // 0 stands for none
}

// sameData compares two versions of a part. It leaves out the size and rows, which may be estimates.
func sameData(a, b checkpoint.Version) bool {
	return a.Kind == b.Kind && a.Content == b.Content && a.Stamp == b.Stamp && a.Target == b.Target && a.Detail == b.Detail
}

// differingParts returns the edits between two states of a database.
func differingParts(key databaseKey, before, after database.Parts) (edits []checkpoint.Edit) {
	for _, name := range database.Names(before, after) {
		a, b := versionOf(before, name), versionOf(after, name)
		wasOnlySavedSince := a.Missing() && a.Stamp == stampOf(after[name])
		if !sameData(a, b) && !wasOnlySavedSince {
			edits = append(edits, key.edit(name, a, b))
		}
	}
	return edits
}

// A serverRecord is what is kept of a database on a server between looks.
type serverRecord struct {
	Address string `json:"address"`
	database.Server
	// Login is the one that worked last, or nil. It alone is stored, since an undo may have no other way to know it.
	Login *datasource.Source `json:"login,omitempty"`
	// Watched is set if the latest round looked at it, so that what differs now was done since then.
	Watched bool `json:"watched,omitempty"`
	// Twin is set if another address leads to the same database, and stands for it.
	Twin bool `json:"twin,omitempty"`
	// LostIn is the call during which the server stopped answering, or nil.
	LostIn *Origin `json:"lost_in,omitempty"`
	// Respelled maps the id of a restored schema to that of the saved one. A server words some checks anew.
	Respelled map[string]string `json:"respelled,omitempty"`
}

func (s Store) worker() database.Worker { return database.Worker{Dir: s.dir(), Env: s.Workspace.Env} }
func (s Store) servers() state.Dir      { return s.worker().Folder().Sub("servers") }

func (s Store) serverRecord(address string) (*serverRecord, error) {
	record, err := state.Read[serverRecord](s.servers(), state.Key(address))
	record.setLogins(nil)
	return &record, err
}

func (s Store) serverRecords() (records []*serverRecord) {
	for _, name := range s.servers().Names() {
		if record, err := state.Read[serverRecord](s.servers(), name); err == nil { // or else it is saved afresh
			records = append(records, &record)
		}
	}
	return records
}

func (s Store) putServerRecord(record *serverRecord) error {
	return state.Write(s.servers(), state.Key(record.Address), record.stored())
}

func (r *serverRecord) stored() *serverRecord {
	stored := *r
	stored.Logins = nil
	return &stored
}

// setLogins keeps the one that worked last in front, so that no server sees a wrong password on every call.
func (r *serverRecord) setLogins(logins []datasource.Source) {
	r.Logins = logins
	if r.Login != nil {
		others := slices.DeleteFunc(logins, func(login datasource.Source) bool { return login == *r.Login })
		r.Logins = slices.Insert(others, 0, *r.Login)
	}
}

// An identifier returns the id of a file's content, and may save that. Like is the id of an earlier version, or "".
type identifier func(ctx context.Context, file string, like content.ID) (content.Saved, error)

// save is the identifier that saves.
func (u *update) save(ctx context.Context, file string, like content.ID) (content.Saved, error) {
	saved, err := u.content().Copy(ctx, file, like)
	u.Added += saved.Added
	return saved, err
}

// hashOnly is the identifier that saves nothing.
func hashOnly(ctx context.Context, file string, like content.ID) (content.Saved, error) {
	id, size, err := content.Hash(ctx, file, like)
	return content.Saved{ID: id, Size: size}, err
}

// take makes what a worker has found the record's state. The worker's files may go afterwards.
func (r *serverRecord) take(ctx context.Context, found database.Server, identify identifier) error {
	for name, part := range found.Parts {
		if part.File == "" {
			continue
		}
		saved, err := identify(ctx, part.File, content.ID(r.Parts[name].Content))
		if err != nil {
			return err
		}
		part.File, part.Content = "", cmp.Or(r.Respelled[string(saved.ID)], string(saved.ID))
		found.Parts[name] = part
	}
	r.Server = found
	if found.Failure == nil {
		r.Login = &found.Logins[0]
	}
	return nil
}

// lookAtServers brings records up to date with their servers. Where that fails, a record has a Failure.
func (s Store) lookAtServers(
	ctx context.Context, records []*serverRecord, limits database.Limits, identify identifier,
) {
	if len(records) == 0 {
		return
	}
	err := s.worker().InScratch(func(dir string) error {
		request := database.Request{Dir: dir, Limits: limits}
		for _, record := range records {
			request.Look = append(request.Look, record.Server)
		}
		response, err := s.worker().Ask(ctx, request)
		for i, found := range response.Servers {
			records[i].noteFailure(records[i].take(ctx, found, identify))
		}
		return err
	})
	for _, record := range records {
		record.noteFailure(err)
	}
}

// noteFailure does nothing for nil.
func (r *serverRecord) noteFailure(err error) {
	if err != nil {
		r.Failure = &database.Failure{Cause: database.CauseOf(err), Detail: whyUnsaved(err)}
	}
}

// databaseShare is how many databases of the largest size would fill the store.
const databaseShare = 8

// DatabaseBytes returns how much of each database on a server is saved.
func (s Store) DatabaseBytes() int64 { return s.maxBytes() / databaseShare }

func (s Store) databaseLimits() database.Limits {
	return database.Limits{Bytes: s.DatabaseBytes(), Time: 6 * time.Second, Project: s.Root()}
}

// extract writes saved content to a new file in dir. The file at path, if there is one, is where it stood.
func (s Store) extract(ctx context.Context, dir, path string, id content.ID) (string, error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return "", err
	}
	defer file.Close()
	return file.Name(), s.readContent(ctx, path, id, func(data io.Reader) error {
		if _, err := file.Seek(0, io.SeekStart); err != nil { // it may be a second try
			return err
		}
		size, err := io.Copy(file, data)
		return cmp.Or(err, file.Truncate(size))
	})
}

// readContent calls use with saved content, and again with another copy if that was damaged.
func (s Store) readContent(ctx context.Context, path string, id content.ID, use func(io.Reader) error) error {
	request := &content.Request{File: path, ID: id, Use: use}
	s.content().Read(ctx, []*content.Request{request})
	return request.Err
}
