package dbdriver

import (
	"cmp"
	"context"
	"database/sql"

	"grapnel/internal/base/text"
)

// A session runs statements on one connection, whatever the engine. It keeps its first error, after which nothing
// runs and queries return no rows. So a series of statements needs one check of err, after the last.
type session struct {
	ctx  context.Context
	conn connection // nil until it is open
	err  error
}

// A connection is a driver's side of a session.
type connection interface {
	// each runs a statement, and calls use with each of its rows.
	// The values are nil for NULL, and last only until use returns.
	each(ctx context.Context, statement string, use func(row [][]byte)) error
	// close rolls back what is not committed.
	close()
}

func (s *session) close() {
	if s.conn != nil {
		s.conn.close()
	}
}

// keep makes err the session's error, unless it has one already.
func (s *session) keep(err error) { s.err = cmp.Or(s.err, err) }

// do runs a step that is no statement under the same rule: not after an error, and its own error is kept.
func (s *session) do(step func() error) {
	if s.err == nil {
		s.keep(step())
	}
}

func (s *session) each(statement string, use func(row [][]byte)) {
	s.do(func() error { return s.conn.each(s.ctx, statement, use) })
}

func (s *session) run(statements ...string) {
	for _, statement := range statements {
		s.each(statement, func([][]byte) {})
	}
}

// try runs statements until one fails, and returns that error without keeping it.
func (s *session) try(statements ...string) error {
	trial := *s
	trial.run(statements...)
	return trial.err
}

// tryRows is rows for a query whose error is not kept.
func (s *session) tryRows(query string) ([][]string, error) {
	trial := *s
	rows := trial.rows(query)
	return rows, trial.err
}

// rows returns the result of a query as text, with "" for NULL.
func (s *session) rows(query string) (rows [][]string) {
	s.each(query, func(row [][]byte) {
		rows = append(rows, text.Map(row, func(value []byte) string { return string(value) }))
	})
	return rows
}

// column returns the first value of each row.
func (s *session) column(query string) (values []string) {
	s.each(query, func(row [][]byte) { values = append(values, string(row[0])) })
	return values
}

// value returns the result of a query that has one row and one column, or "".
func (s *session) value(query string) (value string) {
	s.each(query, func(row [][]byte) { value = string(row[0]) })
	return value
}

// A sqlConnection is one through database/sql, as MySQL's and SQLite's are.
type sqlConnection struct {
	*sql.Conn
	pool *sql.DB
}

func connectTo(ctx context.Context, pool *sql.DB) (connection, error) {
	conn, err := pool.Conn(ctx)
	if err != nil {
		_ = pool.Close()
		return nil, err
	}
	return sqlConnection{conn, pool}, nil
}

func (c sqlConnection) close() {
	_ = c.Close()
	_ = c.pool.Close()
}

func (c sqlConnection) each(ctx context.Context, statement string, use func(row [][]byte)) error {
	rows, err := c.QueryContext(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, _ := rows.Columns() // it fails only once the rows have, and Err says why
	row, targets := make([][]byte, len(columns)), make([]any, len(columns))
	for i := range row {
		targets[i] = (*sql.RawBytes)(&row[i])
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		use(row)
	}
	return rows.Err()
}
