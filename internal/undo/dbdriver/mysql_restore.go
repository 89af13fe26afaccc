package dbdriver

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"grapnel/internal/undo/database"
)

// lock lets others read, as the dump tool has yet to. It locks every table, since a session may use no other.
func (m *mysql) lock(*rewriting) {
	m.prepare(5)
	m.lockAll("read")
}

func (m *mysql) lockAll(mode string) {
	tables := m.column(`select table_name from information_schema.tables
		where table_schema = database() and table_type not in ('VIEW', 'TEMPORARY')`)
	if len(tables) > 0 {
		m.run("lock tables " + joinQuoted(tables, func(name string) string { return backquote(name) + " " + mode }))
	}
}

// rewrite only reads, since MySQL cannot roll a definition back. If the restore then fails, it puts back what it read.
func (m *mysql) rewrite(r *rewriting) (commit func() error, err error) {
	if r.removesAll() {
		return func() error { return m.try("unlock tables", "drop database if exists "+backquote(m.login.Name)) }, nil
	}
	var present []object
	if len(r.parts) > 0 {
		present = m.objects()
	}
	wanted := present
	if r.schema != "" {
		wanted = objectsOf(r.schema)
	}
	refilled := slices.Clone(r.tables)
	for _, o := range slices.Concat(present, wanted) {
		isUnchanged := slices.ContainsFunc(present, o.equals) && slices.ContainsFunc(wanted, o.equals)
		if o.kind == tableKind && !isUnchanged {
			refilled = append(refilled, strings.ReplaceAll(o.name[1:len(o.name)-1], "``", "`"))
		}
	}
	m.keep(r.dumpPresent(func(table string) bool { return slices.Contains(refilled, table) }))
	return func() error {
		forward := mysqlChange{mysql: m, from: present, to: wanted, refilled: refilled, parts: r.final(), checks: !r.Force}
		err := forward.apply(r.Want)
		if err == nil {
			return nil
		}
		if len(present) == 0 || m.putBack(r, present, refilled) != nil {
			return fail(database.HalfDone, "%s", failureOf(err).Detail)
		}
		return err
	}, m.err
}

// objects returns those that the database has now.
func (m *mysql) objects() []object {
	dump, _, err := m.dumpSchema()
	m.keep(err)
	return objectsOf(dump)
}

func (m *mysql) putBack(r *rewriting, present []object, refilled []string) error {
	m.err = nil
	m.run("rollback", "unlock tables", "set autocommit = 1")
	back := mysqlChange{mysql: m, from: m.objects(), to: present, refilled: refilled, parts: r.parts}
	return back.apply(r.parts)
}

// A mysqlChange turns one set of objects into another. It drops only those that differ.
type mysqlChange struct {
	*mysql
	from, to []object
	refilled []string // the tables that get the rows of parts
	parts    database.Parts
	checks   bool // that no row loses what it refers to
}

// apply also sets the counters among wanted, and those of the tables that it refills.
func (c mysqlChange) apply(wanted database.Parts) error {
	// A trigger goes while its table is filled, so that it does not fire.
	staysIn := func(others []object) func(object) bool {
		return func(o object) bool {
			isInTheWay := slices.ContainsFunc(c.refilled, func(table string) bool { return backquote(table) == o.table })
			isDatabase := o.kind == databaseKind && len(c.from) > 0
			return isDatabase || !isInTheWay && slices.ContainsFunc(others, o.equals)
		}
	}
	dropped, droppedTriggers := splitTriggers(slices.DeleteFunc(slices.Clone(c.from), staysIn(c.to)))
	made, madeTriggers := splitTriggers(slices.DeleteFunc(slices.Clone(c.to), staysIn(c.from)))
	c.prepare(5)
	if len(dropped)+len(made) > 0 {
		c.run("unlock tables")
		c.drop(slices.Concat(droppedTriggers, dropped))
		c.create(made)
	}
	c.lockAll("write")
	c.drop(droppedTriggers)
	c.refill(wanted)
	c.create(madeTriggers)
	c.run("unlock tables")
	for _, name := range c.column(mariaDBSequences) {
		if next := wanted[database.CounterPrefix+name].Detail; next != "" {
			c.run("alter sequence " + backquote(name) + " restart with " + next)
		}
	}
	return c.err
}

func splitTriggers(objects []object) (others, triggers []object) {
	for _, o := range objects {
		if o.kind == triggerKind {
			triggers = append(triggers, o)
		} else {
			others = append(others, o)
		}
	}
	return others, triggers
}

func (m *mysql) drop(objects []object) {
	for _, o := range objects {
		m.run("drop " + o.kind + " if exists " + o.name)
	}
}

// create tries again while that helps, since a view may need one that comes later.
func (m *mysql) create(objects []object) {
	var failure error
	var failed []object
	for _, o := range objects {
		if err := m.tryCreate(o); err != nil {
			failure, failed = err, append(failed, o)
		}
	}
	if len(failed) == len(objects) {
		m.keep(failure)
		return
	}
	m.create(failed)
}

func (m *mysql) tryCreate(o object) error {
	const mayNotNameDefiner = 1227
	err := m.try(append(slices.Clone(o.settings), o.sql)...)
	if mysqlCode(err) == mayNotNameDefiner { // it becomes this user's
		err = m.try(regexp.MustCompile("DEFINER=`[^`]*`@`[^`]*`").ReplaceAllString(o.sql, ""))
	}
	if err == nil && o.kind == databaseKind {
		m.run("use " + o.name)
	}
	m.run(mysqlSettings)
	return err
}

// refill replaces the rows in one transaction.
func (c mysqlChange) refill(wanted database.Parts) {
	now, _ := c.catalog() // the session keeps the error
	c.run("set autocommit = 0")
	orphans := c.orphans()
	var counters []string
	for _, t := range now.tables {
		file, counter := c.parts[t.part()].File, database.CounterPrefix+t.name
		isRefilled := file != "" && slices.Contains(c.refilled, t.name)
		if isRefilled {
			c.fill(t, file)
		}
		if value := c.parts[counter].Detail; value != "" && (isRefilled || wanted[counter].Detail != "") {
			counters = append(counters, "alter table "+backquote(t.name)+" auto_increment = "+value)
		}
	}
	for table, count := range c.orphans() {
		if count > orphans[table] {
			c.keep(orphansIn(table))
		}
	}
	c.run("commit", "set autocommit = 1")
	c.run(counters...)
}

// orphans counts the rows of each table that stays which refer to no row of a table that is refilled.
func (c mysqlChange) orphans() map[string]int64 {
	if !c.checks {
		return nil
	}
	columns := c.rows(`
		select table_name, referenced_table_name, constraint_name, column_name, referenced_column_name
		from information_schema.key_column_usage where table_schema = database() and referenced_table_schema = database()`)
	type key struct{ child, parent, name string }
	filled, joined := map[key][]string{}, map[key][]string{}
	for _, row := range columns {
		k := key{row[0], row[1], row[2]}
		_, parentStays := c.parts[database.TablePrefix+k.parent]
		if parentStays && slices.Contains(c.refilled, k.parent) && !slices.Contains(c.refilled, k.child) {
			reference := backquote(k.child) + "." + backquote(row[3])
			filled[k] = append(filled[k], reference+" is not null")
			joined[k] = append(joined[k], reference+" = "+backquote(k.parent)+"."+backquote(row[4]))
		}
	}
	counts := map[string]int64{}
	for k := range joined {
		query := fmt.Sprintf("select count(*) from %s where %s and not exists (select 1 from %s where %s)",
			backquote(k.child), strings.Join(filled[k], " and "), backquote(k.parent), strings.Join(joined[k], " and "))
		counts[k.child] += number(c.value(query))
	}
	return counts
}

func (m *mysql) fill(t *table, file string) {
	m.run("delete from " + backquote(t.name))
	m.readRows(file, t.columns, func(columns []string, rows io.Reader) error {
		return m.insert("insert into "+backquote(t.name)+" ("+joinQuoted(columns, backquote)+") values ", rows)
	})
}

// insert completes a statement with as many rows at a time as fit in a batch.
func (m *mysql) insert(start string, rows io.Reader) error {
	const batch = 512 << 10
	var values strings.Builder
	flush := func() {
		if values.Len() > 0 {
			m.run(start + values.String()[len(","):])
			values.Reset()
		}
	}
	lines := scanLines(rows)
	for m.err == nil && lines.Scan() {
		if values.Len()+len(lines.Bytes()) > batch {
			flush()
		}
		values.WriteString(",(" + strings.ReplaceAll(lines.Text(), "\t", ",") + ")")
	}
	m.keep(lines.Err())
	flush()
	return m.err
}
