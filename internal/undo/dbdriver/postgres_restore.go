package dbdriver

import (
	"errors"
	"io"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/undo/database"
)

const beginWriting = `begin isolation level read committed read write; set local lock_timeout = '5s';
	set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0; set local xmloption = content;
	set local check_function_bodies = off; set local client_min_messages = error`

// lock lets others read, as pg_dump has yet to.
func (p *postgres) lock(r *rewriting) {
	p.run(beginWriting)
	for _, name := range p.column("select c.oid::regclass " + ownRelations + " and relkind = 'r' order by c.oid") {
		if r.schema != "" || r.removesAll() || slices.Contains(r.tables, name) {
			p.run("lock table only " + name + " in exclusive mode")
		}
	}
}

// rewrite does all in one transaction, but for making or dropping the database, which no transaction can hold.
func (p *postgres) rewrite(r *rewriting) (commit func() error, err error) {
	switch {
	case r.removesAll() && p.pg == nil:
		return func() error { return nil }, nil
	case r.removesAll():
		if p.value("select 1 from pg_largeobject_metadata limit 1") != "" {
			return nil, fail("", "it holds large objects, which undo does not save")
		}
		return p.drop, p.err
	case p.pg == nil:
		return func() error { return p.create(r) }, nil
	case r.schema != "":
		p.rebuild(r)
	default:
		p.replaceRows(r)
	}
	return func() error { return p.try("commit") }, p.err
}

// outside runs a statement from another database of the server.
func (p *postgres) outside(statement string) (err error) {
	other := &postgres{client: client{session: session{ctx: p.ctx}, login: p.login, at: p.at}}
	defer other.close()
	for _, name := range []string{"postgres", "template1"} {
		if name == p.login.Name {
			continue
		}
		if err = other.open(p.ctx, name); err == nil {
			return other.try("set default_transaction_read_only = off", "set lock_timeout = '5s'", statement)
		}
	}
	return err
}

func (p *postgres) drop() error {
	statement := "drop database " + quoteName(p.login.Name)
	if p.majorVersion() >= 13 {
		statement += " with (force)"
	}
	p.close()
	return p.outside(statement)
}

func (p *postgres) create(r *rewriting) error {
	entries := entriesOf(r.schema)
	if len(entries) == 0 {
		return fail(database.Stale, "it has just been dropped")
	}
	if err := p.outside(entries[0].statement()); err != nil {
		return err
	}
	if err := p.open(p.ctx, p.login.Name); err != nil {
		return err
	}
	p.run(beginWriting)
	p.runEntries(slices.DeleteFunc(entries[1:], func(e entry) bool { return !e.isOfDatabase() }), false)
	p.rebuild(r)
	if p.err != nil {
		return errors.Join(p.err, p.drop()) // it is as empty as it was made
	}
	return p.try("commit")
}

// attempt runs a statement whose failure leaves the transaction usable.
func (p *postgres) attempt(statement string) error {
	err := p.try("savepoint attempt;\n" + statement + "\n;release attempt")
	if err != nil {
		_ = p.try("rollback to attempt") // if this fails, so does all that follows
	}
	return err
}

// rebuild drops all that the database holds, and makes it again from the wanted schema and the final rows.
func (p *postgres) rebuild(r *rewriting) {
	p.keep(r.dumpPresent(func(table string) bool { return !slices.Contains(r.tables, table) }))
	entries := slices.DeleteFunc(entriesOf(r.schema), entry.isOfDatabase)
	split := slices.IndexFunc(entries, entry.followsRows)
	if split < 0 {
		split = len(entries)
	}
	p.dropAll(entries)
	p.runEntries(entries[:split], r.Force)
	p.load(r.final())
	p.runEntries(entries[split:], r.Force)
}

// dropAll leaves the extensions that are wanted, since only a superuser could make most of them again.
func (p *postgres) dropAll(wanted []entry) {
	objects := p.column(`select format('drop %s if exists %s cascade',
			replace(o.type, 'statistics object', 'statistics'), o.identity)
		from pg_depend d join pg_namespace n on d.refclassid = 'pg_namespace'::regclass and d.refobjid = n.oid,
			pg_identify_object(d.classid, d.objid, 0) o
		where ` + isOwnSchema + ` and d.deptype = 'n' and d.classid <> 'pg_extension'::regclass and not exists (
			select from pg_depend x where x.classid = d.classid and x.objid = d.objid and x.objsubid = 0
				and x.deptype in ('e', 'i') and (x.refclassid, x.refobjid) <> (x.classid, x.objid))
		order by o.type <> 'table', d.objid desc`)
	p.attemptEach(p.column(`select format('drop event trigger %I', evtname) from pg_event_trigger e
			where not exists (select from pg_depend where classid = e.tableoid and objid = e.oid and deptype = 'e');
		select format('drop publication %I', pubname) from pg_publication`)...)
	p.run(objects...)
	for _, name := range p.column("select extname from pg_extension where extname <> 'plpgsql' order by oid desc") {
		isIt := func(e entry) bool { return strings.HasPrefix(e.title, name+"; Type: EXTENSION;") }
		if !slices.ContainsFunc(wanted, isIt) {
			p.attemptEach("drop extension " + quoteName(name))
		}
	}
	p.attemptEach(p.column(
		"select format('drop schema %I', nspname) from pg_namespace n where nspname <> 'public' and " + isOwnSchema)...)
	p.resetPublic()
}

// attemptEach is for statements that only an owner may run. What they leave shows when the schema is next compared.
func (p *postgres) attemptEach(statements ...string) {
	for _, statement := range statements {
		_ = p.attempt(statement)
	}
}

// resetPublic makes the schema public as it is in a new database, which a dump takes for granted.
func (p *postgres) resetPublic() {
	p.attemptEach("create schema if not exists public", "comment on schema public is 'standard public schema'")
	if p.majorVersion() < 15 {
		p.attemptEach("grant all on schema public to public")
		return
	}
	p.attemptEach("alter schema public owner to pg_database_owner",
		"revoke all on schema public from public; grant usage on schema public to public")
}

func (p *postgres) runEntries(entries []entry, force bool) {
	const existsOrIsAnothers text.Words = "42710 42P06 42501"
	for _, e := range entries {
		err := p.attempt(e.sql)
		switch code := postgresCode(err); {
		case code == missingReference && force:
			p.run(e.statement() + " not valid")
		case e.mayRemain() && existsOrIsAnothers.Has(code):
		default:
			p.keep(err)
		}
	}
}

// load fills the tables among parts, which are empty, and sets the sequences. It passes over those that do not exist.
func (p *postgres) load(parts database.Parts) {
	now, _ := p.catalog() // the session keeps the error
	// The functions behind checks and indexes may leave their names unqualified.
	p.run("set local search_path = pg_catalog, public")
	for _, t := range now.tables {
		if file := parts[t.part()].File; file != "" {
			p.fill(t, file)
		}
	}
	for name := range now.counters {
		if counter, found := parts[database.CounterPrefix+name]; found {
			// Alone, setval outlives a rollback. After a restart it writes to a new file, which does not.
			p.run("alter sequence "+name+" restart", "select setval("+quoteLiteral(name)+", "+counter.Detail+")")
		}
	}
}

func (p *postgres) fill(t *table, file string) {
	p.readRows(file, t.columns, func(columns []string, rows io.Reader) error {
		target := t.name
		if len(columns) > 0 {
			target += " (" + joinQuoted(columns, quoteName) + ")"
		}
		_, err := p.pg.CopyFrom(p.ctx, rows, "copy "+target+" from stdin")
		return err
	})
}

// replaceRows takes the triggers and foreign keys of the wanted tables away while it fills them. That needs no
// superuser, and making the keys again shows whether a row that was written later has lost what it refers to.
func (p *postgres) replaceRows(r *rewriting) {
	tables := "array[" + joinQuoted(r.tables, quoteLiteral) + "]::regclass[]"
	// Each row has the statement that takes something away, and those that bring it back.
	obstacles := p.rows(`
		select format('alter table only %s disable trigger %I', tgrelid::regclass, tgname),
			format('alter table only %s enable %s trigger %I', tgrelid::regclass,
				case tgenabled when 'A' then 'always' when 'R' then 'replica' end, tgname), ''
		from pg_trigger where tgrelid = any(` + tables + `) and tgenabled <> 'D' and (not tgisinternal or tgconstraint = 0);
		with family as (select t from unnest(` + tables + `) t
			union select pg_partition_ancestors(t) from unnest(` + tables + `) t)
		select format('alter table %s drop constraint %I', conrelid::regclass, conname),
			format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)),
			format('comment on constraint %I on %s is %L', conname, conrelid::regclass, obj_description(oid, 'pg_constraint'))
		from pg_constraint
		where contype = 'f' and conparentid = 0 and (conrelid in (table family) or confrelid in (table family))`)
	var remakes []entry
	for _, row := range obstacles {
		p.run(row[0])
		remakes = append(remakes, entry{sql: row[1]}, entry{sql: row[2]})
	}
	p.run("set constraints all immediate")
	for _, name := range r.tables {
		p.run("truncate only " + name)
	}
	p.load(r.Want)
	p.runEntries(remakes, r.Force)
}
