package dbdriver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"grapnel/internal/undo/database"
)

// compareSQLite returns the parts of two copies of a database. A table has one fingerprint in both if it is the same.
func compareSQLite(ctx context.Context, a, b string) ([2]database.Parts, error) {
	s := openSQLite(ctx, a, immutable)
	defer s.close()
	s.run(attach(b))
	parts := [2]database.Parts{sqliteParts(s, "main", a), sqliteParts(s, "other", b)}
	for name, first := range parts[0] {
		second := parts[1][name]
		mayOnlyHaveMoved := name != database.Schema && first.Rows == second.Rows && first.Detail == second.Detail
		if mayOnlyHaveMoved && first != second && haveSameRows(s, nameOf(name), first.Detail) {
			parts[1][name] = first
		}
	}
	return parts, s.err
}

// haveSameRows tells a table that was only laid out anew, as by VACUUM, from one that changed.
func haveSameRows(s *session, table, columns string) bool {
	exact := joinQuoted(strings.Split(columns, ","), func(column string) string {
		return "quote(" + quoteName(column) + ")"
	})
	rowsIn := func(schema string) string {
		return "select count(*), " + exact + " from " + schema + "." + quoteName(table) + " group by " + exact
	}
	differing, err := s.tryRows("select 1 from (" + rowsIn("main") + " except " + rowsIn("other") + ") limit 1")
	return err == nil && len(differing) == 0
}

func sqliteParts(s *session, schema, file string) database.Parts {
	const isOwn = `name not like 'sqlite\_%' escape '\'`
	definitions := s.rows("select sql from " + schema + ".sqlite_schema where " + isOwn + " order by name")
	parts := database.Parts{database.Schema: {Fingerprint: digest(definitions)}}
	for _, row := range s.rows(fmt.Sprintf(`
		select t.name, t.type, (select group_concat(name) from pragma_table_info(t.name, '%s'))
		from pragma_table_list t where schema = '%[1]s' and type in ('table', 'shadow') and %s`, schema, isOwn)) {
		table, prefix := row[0], database.TablePrefix
		if row[1] == "shadow" {
			prefix = database.IndexPrefix
		}
		parts[prefix+table] = database.Part{
			Fingerprint: digestPages(s, schema, table, file), Detail: row[2],
			Rows: number(s.value("select count(*) from " + schema + "." + quoteName(table))),
		}
	}
	return parts
}

// digestPages hashes the pages of a table, which is much quicker than reading its rows.
func digestPages(s *session, schema, table, name string) string {
	file, err := os.Open(name)
	s.keep(err)
	defer file.Close()
	hash, page := sha256.New(), make([]byte, 64<<10)
	query := "select pageno, pgsize from dbstat(" + quoteLiteral(schema) + ") where name = " + quoteLiteral(table)
	s.each(query, func(row [][]byte) {
		index, size := number(string(row[0]))-1, number(string(row[1]))
		_, err := file.ReadAt(page[:size], index*size)
		s.keep(err)
		hash.Write(page[:size])
	})
	return digest(hash.Sum(nil))
}

// mergeSQLite turns the file Before into the merged database. It fails if the same table changed both times.
func mergeSQLite(ctx context.Context, m *database.Merge) error {
	call, err := compareSQLite(ctx, m.Before, m.After)
	if err != nil {
		return err
	}
	since, err := compareSQLite(ctx, m.After, m.Now)
	if err != nil {
		return err
	}
	s := openSQLite(ctx, m.Before, readWrite)
	defer s.close()
	s.run(attach(m.Now), "begin")
	orphans := countOrphans(s)
	for _, name := range database.Names(since[0], since[1]) {
		switch {
		case since[0][name] == since[1][name]:
		case name == database.Schema || call[0][name] != call[1][name]:
			return fail(database.Collides, "%s was changed again later", database.Title(name))
		default:
			takeTable(s, nameOf(name))
		}
	}
	if countOrphans(s) > orphans {
		return fail(database.Collides, "later rows refer to rows that would go")
	}
	return s.try("commit")
}

func countOrphans(s *session) int {
	rows, _ := s.tryRows("pragma main.foreign_key_check") // a key that SQLite cannot check binds nothing
	return len(rows)
}

// takeTable gives a table the rows, row ids and counter that it has in the other database. It fires no trigger.
func takeTable(s *session, table string) {
	name, literal := quoteName(table), quoteLiteral(table)
	triggers := s.rows(
		"select name, sql from main.sqlite_schema where type = 'trigger' and tbl_name = " + literal + " collate nocase")
	rowID := s.column("select '_rowid_' from pragma_table_list where schema = 'main' and not wr and name = " + literal)
	declared := s.column("select name from pragma_table_info(" + literal + ", 'main')")
	columns := joinQuoted(slices.Concat(rowID, declared), quoteName)
	for _, trigger := range triggers {
		s.run("drop trigger main." + quoteName(trigger[0]))
	}
	s.run("delete from main."+name, "insert into main."+name+" ("+columns+") select "+columns+" from other."+name)
	for _, trigger := range triggers {
		s.run(trigger[1])
	}
	hasCounters := s.try("select 1 from main.sqlite_sequence, other.sqlite_sequence limit 0") == nil
	if hasCounters {
		s.run("delete from main.sqlite_sequence where name = "+literal,
			"insert into main.sqlite_sequence select * from other.sqlite_sequence where name = "+literal)
	}
}
