package dbdriver

import (
	"context"
	"maps"
	"math"
	"os"
	"slices"

	"grapnel/internal/undo/database"
)

// A rewriting is a restore as an engine sees it.
type rewriting struct {
	*database.Restore
	*reading // of the database as it is, under its lock

	schema string   // the dump of the wanted one; "" if the schema stays
	tables []string // whose rows are replaced
}

// restoreServer reports the state of the database under its lock, and rewrites it once that is confirmed.
// What is not yet saved of that state comes with a File.
func restoreServer(ctx context.Context, request database.Request, confirm confirmer) error {
	server := &request.Restore.Server
	db, err := connect(ctx, server, request.Project, patience)
	if err != nil {
		return err
	}
	defer db.close()
	r := &rewriting{Restore: request.Restore, reading: newReading(db, request, server.Parts)}
	if err := r.readWanted(); err != nil {
		return err
	}
	if err := r.lockAndRead(); err != nil {
		return err
	}
	server.Marker, server.Parts = "", maps.Clone(r.parts)
	commit, err := db.rewrite(r)
	if err != nil {
		return err
	}
	if err := confirm(database.Response{Servers: []database.Server{*server}}); err != nil {
		return err
	}
	return commit()
}

func (r *rewriting) readWanted() error {
	for _, part := range slices.Sorted(maps.Keys(r.Want)) {
		if database.IsTable(part) {
			r.tables = append(r.tables, nameOf(part))
		}
	}
	if r.Want[database.Schema].File == "" {
		return nil
	}
	dump, err := os.ReadFile(r.Want[database.Schema].File)
	r.schema = string(dump)
	return err
}

func (r *rewriting) lockAndRead() error {
	identity, _, err := r.db.marker()
	if err != nil || identity == "" {
		return err
	}
	r.db.lock(r)
	return r.read()
}

// removesAll reports whether the database is to be dropped.
func (r *rewriting) removesAll() bool { return slices.Contains(r.Remove, database.Schema) }

// dumpPresent gives the chosen tables files among the present parts, whatever their size, so that their rows
// outlive them.
func (r *rewriting) dumpPresent(isChosen func(table string) bool) error {
	for _, t := range r.catalog.tables {
		present := r.parts[t.part()]
		if !isChosen(t.name) || present.File != "" {
			continue
		}
		dumped, err := r.dump(t, math.MaxInt64)
		if err != nil {
			return err
		}
		present.File = dumped.File
		r.parts[t.part()] = present
	}
	return nil
}

// final returns the parts that the database is to have: the wanted ones, and the present ones that stay.
func (r *rewriting) final() database.Parts {
	parts := maps.Clone(r.parts)
	maps.Copy(parts, r.Want)
	maps.DeleteFunc(parts, func(name string, _ database.Part) bool { return slices.Contains(r.Remove, name) })
	return parts
}
