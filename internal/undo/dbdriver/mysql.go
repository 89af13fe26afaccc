package dbdriver

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"grapnel/internal/base/text"
)

// mysql is the engine for MySQL and MariaDB.
type mysql struct {
	client
	version string
}

// mysqlSettings make the text of a value exact, and have a row come back as it was, even with an id of 0.
const mysqlSettings = "set names utf8mb4, time_zone = '+00:00', sql_mode = 'NO_AUTO_VALUE_ON_ZERO'"

func openMySQL(ctx context.Context, c client) (engine, error) {
	config := driver.NewConfig()
	config.User, config.Passwd = c.login.User, c.login.Password
	config.DialFunc, config.Logger = c.at.dial, &driver.NopLogger{}
	connector, err := driver.NewConnector(config)
	if err != nil {
		return nil, err
	}
	c.conn, err = connectTo(ctx, sql.OpenDB(connector))
	return &mysql{client: c}, err
}

func mysqlCode(err error) uint16 {
	if failed, ok := errors.AsType[*driver.MySQLError](err); ok {
		return failed.Number
	}
	return 0
}

func explainMySQL(err error) error {
	failed, ok := errors.AsType[*driver.MySQLError](err)
	switch {
	case !ok:
		return err
	case slices.Contains([]uint16{1044, 1045, 1130, 1698}, failed.Number):
		return errRefused
	case failed.Number == 1205 || failed.Number == 1213:
		return errBusy
	case failed.Number == 1062 || failed.Number == 1064: // these messages quote a row
		return fail("", "its server refuses a saved statement, with error %d", failed.Number)
	}
	return serverSays(failed.Message)
}

// marker goes by the position of InnoDB's log, and by the server's counts of the statements that can change anything.
func (m *mysql) marker() (identity, marker string, err error) {
	server := m.rows("select version(), @@hostname, @@datadir")
	if m.err != nil {
		return "", "", m.err
	}
	m.version = server[0][0]
	const noSuchDatabase = 1049
	if err = m.try("use " + backquote(m.login.Name)); mysqlCode(err) == noSuchDatabase {
		return "", "", nil
	}
	m.keep(err)
	counts := m.rows(`show global status where variable_name rlike
		'^Com_(insert|update|delete|replace|load|truncate|create|alter|drop|rename|commit|xa|import)'
		or variable_name in ('Innodb_lsn_current', 'Innodb_log_write_requests')`)
	return digest(server, m.login.Name), digest(server, counts, m.login.User), m.err
}

func (m *mysql) isMariaDB() bool { return strings.Contains(m.version, "MariaDB") }

func (m *mysql) prepare(lockSeconds int) {
	settings := mysqlSettings + ", foreign_key_checks = 0, lock_wait_timeout = " + strconv.Itoa(lockSeconds)
	if !m.isMariaDB() {
		settings += " /*!80000 , information_schema_stats_expiry = 0 */"
	}
	m.run(settings)
}

func (m *mysql) snapshot() {
	m.prepare(1)
	m.run("set transaction isolation level repeatable read", "start transaction with consistent snapshot, read only")
}

const mysqlTables = `select table_name, data_length, table_rows, concat_ws(' ', create_time, update_time)
	from information_schema.tables
	where table_schema = database() and table_type in ('BASE TABLE', 'SYSTEM VERSIONED') order by table_name`

// autoIncrement matches the counter among the options of a table, which stand on the line that closes its columns.
func autoIncrement() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(\) ENGINE=\w+) AUTO_INCREMENT=(\d+)`)
}

func (m *mysql) catalog() (catalog, error) {
	c := catalog{counters: map[string]string{}}
	counter := autoIncrement()
	for _, row := range m.rows(mysqlTables) {
		var created string
		m.each("show create table "+backquote(row[0]), func(row [][]byte) { created = string(row[1]) })
		definition := counter.ReplaceAllString(created, "$1")
		if match := counter.FindStringSubmatch(created); match != nil {
			c.counters[row[0]] = match[2]
		} else if strings.Contains(definition, " AUTO_INCREMENT") {
			c.counters[row[0]] = "1"
		}
		c.schema = digest(c.schema, definition)
		// The times only back the checksum up: they count whole seconds.
		t := &table{name: row[0], size: number(row[1]), rows: number(row[2]), fingerprint: digest(definition, row[3])}
		t.activity = t.fingerprint
		c.tables = append(c.tables, t)
	}
	m.describe(c.tables)
	for _, query := range []string{
		"select * from information_schema.views where table_schema = database()",
		"select * from information_schema.triggers where trigger_schema = database()",
		"select * from information_schema.routines where routine_schema = database()",
		"select event_name, last_altered, event_definition from information_schema.events where event_schema = database()",
	} {
		rows := m.rows(query)
		slices.SortFunc(rows, slices.Compare)
		c.schema = digest(c.schema, rows)
	}
	for _, name := range m.column(mariaDBSequences) {
		for _, state := range m.rows("select * from " + backquote(name)) {
			next, definition := state[0], state[1:]
			c.counters[name], c.schema = next, digest(c.schema, name, definition)
		}
	}
	return c, m.err
}

const mariaDBSequences = `select table_name from information_schema.tables
	where table_schema = database() and table_type = 'SEQUENCE' order by table_name`

// describe gives tables their columns, and the order of their rows.
func (m *mysql) describe(tables []*table) {
	columns, types, keys := map[string][]string{}, map[string][]string{}, map[string][]string{}
	for _, row := range m.rows(`select table_name, column_name, data_type from information_schema.columns
		where table_schema = database() and coalesce(generation_expression, '') = '' order by ordinal_position`) {
		columns[row[0]], types[row[0]] = append(columns[row[0]], row[1]), append(types[row[0]], row[2])
	}
	for _, row := range m.rows(`select table_name, column_name from information_schema.statistics
		where table_schema = database() and index_name = 'PRIMARY' order by seq_in_index`) {
		keys[row[0]] = append(keys[row[0]], row[1])
	}
	for _, t := range tables {
		t.columns, t.types, t.order = columns[t.name], types[t.name], joinQuoted(keys[t.name], backquote)
	}
}

func (m *mysql) scan(tables []*table) error {
	for _, t := range tables {
		sum := m.rows("checksum table " + backquote(t.name) + " extended")
		if m.err == nil && sum[0][1] == "" { // it could not open the table
			return errBusy
		}
		t.fingerprint = digest(t.fingerprint, sum)
	}
	return m.err
}

// dumpRows writes each value as a literal of SQL. Without a key, the order is the one in which the rows were added.
func (m *mysql) dumpRows(t *table, w io.Writer) (count int64, err error) {
	const binaryTypes text.Words = `binary varbinary tinyblob blob mediumblob longblob bit vector geometry point
		linestring polygon multipoint multilinestring multipolygon geometrycollection geomcollection`
	values, isBinary := make([]string, len(t.columns)), make([]bool, len(t.columns))
	for i, name := range t.columns {
		values[i], isBinary[i] = backquote(name), binaryTypes.Has(t.types[i])
		switch t.types[i] {
		case "float": // it would be rounded to six digits
			values[i] += " + 0e0"
		case "year": // the driver would make 0 of 0000, and that is read as 2000
			values[i] = "concat(" + values[i] + ")"
		}
	}
	query := "select " + strings.Join(values, ", ") + " from " + backquote(t.name)
	if t.order != "" {
		query += " order by " + t.order
	}
	var line []byte
	m.each(query, func(row [][]byte) {
		line = line[:0]
		for i, value := range row {
			line = append(appendLiteral(line, value, isBinary[i]), '\t')
		}
		line[len(line)-1] = '\n'
		count++
		_, err := w.Write(line)
		m.keep(err)
	})
	return count, m.err
}

func appendLiteral(line, value []byte, isBinary bool) []byte {
	switch {
	case value == nil:
		return append(line, "NULL"...)
	case isBinary:
		return append(hex.AppendEncode(append(line, "x'"...), value), '\'')
	}
	const special, escapes = "\\'\n\t\r\x00", `\'ntr0`
	line = append(line, '\'')
	for at := bytes.IndexAny(value, special); at >= 0; at = bytes.IndexAny(value, special) {
		line = append(append(line, value[:at]...), '\\', escapes[strings.IndexByte(special, value[at])])
		value = value[at+1:]
	}
	return append(append(line, value...), '\'')
}
