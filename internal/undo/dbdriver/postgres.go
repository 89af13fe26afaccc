package dbdriver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"grapnel/internal/base/text"
)

// postgres is the engine for PostgreSQL 12 and later. The name of a table or sequence is qualified and quoted.
type postgres struct {
	client
	pg *pgconn.PgConn // nil if the database does not exist
}

func openPostgres(ctx context.Context, c client) (engine, error) {
	p := &postgres{client: c}
	if err := p.open(ctx, p.login.Name); postgresCode(err) != noSuchDatabase {
		return p, err
	}
	return p, nil
}

func (p *postgres) open(ctx context.Context, name string) error {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace
	// The host only chooses a line of ~/.pgpass, which serves if the project gives no password.
	config, err := pgconn.ParseConfig(fmt.Sprintf("host=localhost port=%d dbname='%s' user='%s' sslmode=allow",
		p.at.port, quote(name), quote(p.login.User)))
	if err != nil {
		return err
	}
	config.Password = cmp.Or(p.login.Password, config.Password)
	p.login.Password = config.Password
	config.DialFunc = p.at.dial
	config.LookupFunc = func(context.Context, string) ([]string, error) { return []string{"127.0.0.1"}, nil }
	maps.Copy(config.RuntimeParams, map[string]string{
		"application_name": "grapnel", "default_transaction_read_only": "on", "lock_timeout": "250ms",
		"row_security": "off", "search_path": "pg_catalog", "jit": "off", "standard_conforming_strings": "on",
		// These make the text of a value exact, and the same for every role.
		"client_encoding": "UTF8", "DateStyle": "ISO", "IntervalStyle": "postgres", "TimeZone": "UTC",
		"extra_float_digits": "3", "bytea_output": "hex",
	})
	if p.pg, err = pgconn.ConnectConfig(ctx, config); err == nil {
		p.conn = pgConnection{p.pg}
	}
	return err
}

// A pgConnection also takes several statements in one text, and gives the rows of them all.
type pgConnection struct{ *pgconn.PgConn }

func (c pgConnection) each(ctx context.Context, statements string, use func(row [][]byte)) error {
	results, err := c.Exec(ctx, statements).ReadAll()
	for _, result := range results {
		for _, row := range result.Rows {
			use(row)
		}
	}
	return err
}

func (c pgConnection) close() { _ = c.Close(context.Background()) }

// The SQLSTATEs on which we branch.
const (
	noSuchDatabase   = "3D000"
	missingReference = "23503"
)

func postgresCode(err error) string {
	if failed, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failed.Code
	}
	return ""
}

// explainPostgres keeps only the server's message, since its details quote rows.
func explainPostgres(err error) error {
	failed, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		return err
	case strings.HasPrefix(failed.Code, "28"):
		return errRefused
	case failed.Code == "57P03": // it is starting or stopping
		return errDown
	case failed.Code == "55P03" || failed.Code == "40P01":
		return errBusy
	case failed.Code == missingReference:
		return orphansIn(failed.TableName)
	}
	return serverSays(failed.Message)
}

// marker goes by the server's transaction ids: if the same ones have ended, nothing was committed.
func (p *postgres) marker() (identity, marker string, err error) {
	if p.pg == nil {
		return "", "", nil
	}
	rows := p.rows("select pg_postmaster_start_time(), txid_current_snapshot()")
	if p.err != nil {
		return "", "", p.err
	}
	return digest(rows[0][0], p.login.Name), digest(rows, p.login.User), nil
}

func (p *postgres) snapshot() { p.run("begin isolation level repeatable read read only") }

// versions is a digest of the transactions that wrote a table's rows. With their count it shows any change, since
// each new or changed row bears the id of its transaction. Age is the only cheap way to turn that into a number.
const versions = "count(*), sum(hashint8((age(xmin)::int8 - (select age('3'::xid))) & 4294967295))"

// isOwnSchema tells the namespaces n that are not the system's.
const isOwnSchema = "n.nspname !~ '^pg_' and n.nspname <> 'information_schema'"

// ownRelations ends a query for the lasting relations that belong neither to the system nor to an extension.
const ownRelations = `from pg_class c join pg_namespace n on n.oid = c.relnamespace
	where ` + isOwnSchema + ` and not exists (
		select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')`

const tablesQuery = `
select c.oid::regclass, a.names, c.relfilenode || ' ' || coalesce(a.definition, ''), a.has_own_types,
	pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid) + pg_stat_get_tuples_deleted(c.oid),
	pg_table_size(c.oid), greatest(c.reltuples, 0)::int8,
	has_schema_privilege(c.relnamespace, 'usage') and has_table_privilege(c.oid, 'select')
		and not row_security_active(c.oid),
	(select string_agg(quote_ident(attname), ', ' order by array_position(indkey, attnum))
		from pg_index join pg_attribute on attrelid = indrelid and attnum = any(indkey)
		where indrelid = c.oid and indisprimary)
from (select c.oid, c.relfilenode, c.reltuples, c.relnamespace ` + ownRelations + ` and c.relkind = 'r') c, lateral (
	select coalesce(json_agg(attname order by attnum) filter (where attgenerated = ''), '[]') names,
		string_agg(concat_ws(' ', attnum, attname, atttypid, attgenerated), ' ' order by attnum) definition,
		bool_or(atttypid >= 16384) has_own_types
	from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped) a
order by c.oid`

func (p *postgres) catalog() (catalog, error) {
	schema, types := p.definitions()
	c := catalog{schema: schema, counters: p.sequences()}
	for _, row := range p.rows(tablesQuery) {
		t := &table{
			name: row[0], fingerprint: row[2], size: number(row[5]), rows: number(row[6]),
			forbidden: row[7] != "t", order: row[8],
		}
		if hasOwnTypes := row[3] == "t"; hasOwnTypes { // renaming a value of an enum changes no row, but its text
			t.fingerprint += types
		}
		t.activity = digest(t.fingerprint, row[4])
		p.keep(json.Unmarshal([]byte(row[1]), &t.columns))
		c.tables = append(c.tables, t)
	}
	return c, p.err
}

// definitions returns fingerprints of the whole schema, and of the enums and composite types in it.
func (p *postgres) definitions() (schema, types string) {
	const catalogs text.Words = `pg_enum pg_class pg_attribute pg_attrdef pg_constraint pg_index pg_trigger pg_rewrite
		pg_type pg_proc pg_namespace pg_description pg_sequence pg_policy pg_extension pg_inherits pg_default_acl
		pg_statistic_ext pg_publication pg_publication_rel pg_event_trigger pg_collation pg_operator pg_cast
		pg_ts_config pg_ts_config_map pg_ts_dict pg_foreign_table pg_foreign_server`
	query := "select " + versions + " from pg_attribute where attrelid in (select oid from pg_class where relkind = 'c')"
	for name := range catalogs.All() {
		query += ";select " + versions + " from " + name
	}
	rows := p.rows(query)
	return digest(rows), digest(rows[:min(2, len(rows))])
}

// sequences returns the arguments of setval for each sequence that the user may read.
func (p *postgres) sequences() map[string]string {
	queries := p.column(`select format('select %L, last_value || '', '' || is_called from %s',
			c.oid::regclass, c.oid::regclass) ` + ownRelations + ` and c.relkind = 'S'
		and has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')`)
	values := map[string]string{}
	for _, row := range p.rows(strings.Join(queries, ";")) {
		values[row[0]] = row[1]
	}
	return values
}

func (p *postgres) scan(tables []*table) error {
	var query strings.Builder
	for _, t := range tables {
		query.WriteString("select " + versions + " from only " + t.name + ";")
	}
	for i, row := range p.rows(query.String()) {
		tables[i].fingerprint = digest(tables[i].fingerprint, row)
	}
	return p.err
}

func (p *postgres) dumpRows(t *table, w io.Writer) (int64, error) {
	order := cmp.Or(t.order, `row(t.*)::text collate "C"`)
	query := "select " + joinQuoted(t.columns, quoteName) + " from only " + t.name + " t order by " + order
	tag, err := p.pg.CopyTo(p.ctx, w, "copy ("+query+") to stdout")
	return tag.RowsAffected(), err
}

func (p *postgres) majorVersion() (major int) {
	_, _ = fmt.Sscanf(p.pg.ParameterStatus("server_version"), "%d", &major) // as in "15.4 (Debian)" or "18beta1"
	return major
}
