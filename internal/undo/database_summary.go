package undo

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/database"
	"grapnel/internal/undo/datasource"
)

// A DatabaseChange says what happened to a database, in tables and counts. It holds no row.
type DatabaseChange struct {
	Name    string        `json:"name"`              // on its server, or the path of a SQLite file
	Address string        `json:"address,omitempty"` // "" for SQLite
	Status  DataStatus    `json:"status"`
	Schema  bool          `json:"schema,omitempty"` // it differs
	Tables  []TableChange `json:"tables,omitempty"` // those that lost something come first
}

// A TableChange says what happened to a table.
type TableChange struct {
	Name           string     `json:"name"`
	Status         DataStatus `json:"status"`
	Before         int64      `json:"rows_before"`
	After          int64      `json:"rows_after"`
	DroppedColumns []string   `json:"dropped_columns,omitempty"`
	AddedColumns   []string   `json:"added_columns,omitempty"`
	// NotSaved is set if undo has no copy of its earlier rows. Its counts are then the server's estimates.
	NotSaved bool `json:"not_saved,omitempty"`
}

// A DataStatus is what happened to a database or table as a whole.
type DataStatus string

// The statuses.
const (
	DataCreated DataStatus = "created"
	DataChanged DataStatus = "changed"
	DataDropped DataStatus = "dropped"
)

func statusOf(e checkpoint.Edit) DataStatus {
	switch {
	case e.Before.Kind == checkpoint.Absent:
		return DataCreated
	case e.After.Kind == checkpoint.Absent:
		return DataDropped
	}
	return DataChanged
}

// Databases returns what some changes, oldest first, did to each database, taken together.
func Databases(changes ...*Change) []DatabaseChange {
	var edits []checkpoint.Edit
	for _, change := range changes {
		edits = append(edits, change.Edits...)
	}
	return summarize(edits)
}

func summarize(edits []checkpoint.Edit) (all []DatabaseChange) {
	net := map[databaseKey]map[string]checkpoint.Edit{}
	for _, e := range edits {
		key, part, ok := partOf(e)
		if !ok {
			continue
		}
		if net[key] == nil {
			net[key] = map[string]checkpoint.Edit{}
		}
		if first, known := net[key][part]; known {
			e.Before = first.Before
		}
		net[key][part] = e
	}
	for _, key := range slices.Sorted(maps.Keys(net)) {
		maps.DeleteFunc(net[key], func(_ string, e checkpoint.Edit) bool { return sameData(e.Before, e.After) })
		if len(net[key]) > 0 {
			all = append(all, summarizeDatabase(key, net[key]))
		}
	}
	return all
}

func summarizeDatabase(key databaseKey, parts map[string]checkpoint.Edit) DatabaseChange {
	d := DatabaseChange{Name: key.name(), Status: DataChanged}
	if key.isServer() {
		d.Address = key.address()
	}
	if schema, differs := parts[database.Schema]; differs {
		d.Schema, d.Status = true, statusOf(schema)
	}
	for part, e := range parts {
		if !database.IsTable(part) {
			continue
		}
		t := TableChange{
			Name: database.Title(part), Status: statusOf(e), Before: e.Before.Rows, After: e.After.Rows,
			NotSaved: e.Before.Missing(),
		}
		if t.Status == DataChanged {
			t.DroppedColumns, t.AddedColumns = columnsOnlyIn(e.Before, e.After), columnsOnlyIn(e.After, e.Before)
		}
		d.Tables = append(d.Tables, t)
	}
	slices.SortFunc(d.Tables, func(a, b TableChange) int {
		return cmp.Or(cmp.Compare(b.loss(), a.loss()), cmp.Compare(a.Name, b.Name))
	})
	return d
}

func columnsOnlyIn(a, b checkpoint.Version) []string {
	others := strings.Split(string(b.Detail), ",")
	isInBoth := func(column string) bool { return slices.Contains(others, column) }
	return slices.DeleteFunc(strings.Split(string(a.Detail), ","), isInBoth)
}

// loss is 0 unless the table lost rows or a column, or was dropped. It grows with the rows concerned.
func (t TableChange) loss() int64 {
	if t.Status == DataDropped || len(t.DroppedColumns) > 0 {
		return t.Before + 1
	}
	return max(0, t.Before-t.After)
}

// String gives a table as in "orders 500 → 0 rows".
func (t TableChange) String() string {
	var facts []string
	switch {
	case t.Status != DataChanged:
		facts = append(facts, string(t.Status)+" ("+text.Count(int(max(t.Before, t.After)), "row")+")")
	case t.Before != t.After:
		facts = append(facts, text.Number(int(t.Before))+" → "+text.Count(int(t.After), "row"))
	}
	if len(t.DroppedColumns) > 0 {
		facts = append(facts, "loses "+nameColumns(t.DroppedColumns))
	}
	if len(t.AddedColumns) > 0 {
		facts = append(facts, "gains "+nameColumns(t.AddedColumns))
	}
	if len(facts) == 0 {
		facts = append(facts, "changed ("+text.Count(int(t.After), "row")+")")
	}
	return t.Name + " " + strings.Join(facts, " and ")
}

func nameColumns(names []string) string {
	if len(names) == 1 {
		return "column " + names[0]
	}
	return text.Count(len(names), "column")
}

// String gives a database and its first few tables in a line, as in "shop_dev: orders 500 → 0 rows".
func (d DatabaseChange) String() string {
	const mostTables = 4
	return d.Name + ": " + d.Detail(mostTables)
}

// Detail is String without the name, for up to most tables.
func (d DatabaseChange) Detail(most int) string {
	var tables []string
	var rows int64
	for _, t := range d.Tables {
		tables, rows = append(tables, t.String()), rows+max(t.Before, t.After)
	}
	switch {
	case d.Status != DataChanged:
		return string(d.Status) + " (" + text.Count(len(tables), "table") + ", " + text.Count(int(rows), "row") + ")"
	case len(tables) > most:
		return strings.Join(tables[:most], ", ") + " and " + text.Count(len(tables)-most, "more table")
	case len(tables) > 0:
		return strings.Join(tables, ", ")
	case d.Schema:
		return "schema changed"
	}
	return "counters changed"
}

// lostData describes the rows, columns and tables that the change removed from each database.
func (c *Change) lostData() (losses []string) {
	for _, d := range Databases(c) {
		d.Tables = slices.DeleteFunc(d.Tables, func(t TableChange) bool { return t.loss() == 0 })
		if isForTests := (datasource.Source{File: d.Name}).IsTest(); len(d.Tables) > 0 && !isForTests {
			losses = append(losses, text.Line(d.String(), 200))
		}
	}
	return losses
}

// UnsavedTables names the tables that the change altered, and of whose earlier rows undo has no copy.
func (c *Change) UnsavedTables() (names []string) {
	for _, d := range Databases(c) {
		for _, t := range d.Tables {
			if t.NotSaved {
				names = append(names, text.Line("table "+t.Name+" of "+d.Name, 120))
			}
		}
	}
	return names
}

// showPart names for people the part of a database that an edit is about.
func showPart(e checkpoint.Edit) string {
	key, part, _ := partOf(e)
	return databaseTitle(key, part)
}
