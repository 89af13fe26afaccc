// Package dbdriver is the worker behind package database: the only code that opens a database.
// The hook binary must not import it.
package dbdriver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"grapnel/internal/base/text"
	"grapnel/internal/undo/database"
)

// IsWorker reports whether this process was started as a worker.
func IsWorker() bool { return len(os.Args) == 2 && os.Args[1] == database.WorkerArg }

// Main answers one request as a worker, and returns the exit status.
func Main() int {
	requests, responses := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var request database.Request
	if err := requests.Decode(&request); err != nil {
		fmt.Fprintln(os.Stderr, "grapnel: read the request:", err)
		return 1
	}
	response, err := answer(context.Background(), request, func(locked database.Response) error {
		if err := responses.Encode(locked); err != nil {
			return err
		}
		return requests.Decode(&database.Request{})
	})
	response.Failure = failureOf(err)
	_ = responses.Encode(response) // it fails only if nobody waits for it
	return 0
}

// A confirmer reports the state of a database that a restore has locked, and waits.
// It fails unless the restore is then committed, by a second request that is empty.
type confirmer func(locked database.Response) error

func answer(ctx context.Context, r database.Request, confirm confirmer) (response database.Response, err error) {
	switch {
	case r.Look != nil:
		response.Servers = lookAtAll(ctx, r)
	case r.Restore != nil:
		err = withoutPasswords(restoreServer(ctx, r, confirm), &r.Restore.Server)
	case r.CompareSQLite != nil:
		response.Compared, err = compareSQLite(ctx, r.CompareSQLite[0], r.CompareSQLite[1])
	case r.MergeSQLite != nil:
		err = mergeSQLite(ctx, r.MergeSQLite)
	case r.RestoreSQLite != nil:
		response.Header, err = restoreSQLite(ctx, r.RestoreSQLite, r.Dir, confirm)
	default:
		response.File, err = copySQLite(ctx, r.CopySQLite, r.Dir)
	}
	return response, err
}

// The failures that any server can have.
var (
	errDown        = fail(database.Down, "its server is not running")
	errRefused     = fail(database.Refused, "its server refuses the login")
	errBusy        = fail(database.Busy, "another program keeps a table locked")
	errUnknownDump = fail(database.NoTool, "its dump tool writes in a form that undo could not restore")
)

func orphansIn(table string) error {
	return fail(database.Collides, "later rows in %s refer to rows that would go", table)
}

func serverSays(message string) error {
	return fail("", "its server says: %s", text.Line(message, 200))
}

func fail(cause database.Cause, format string, args ...any) error {
	return &database.Failure{Cause: cause, Detail: fmt.Sprintf(format, args...)}
}

// failureOf returns nil for nil.
func failureOf(err error) *database.Failure {
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*database.Failure](explainSQLite(explainPostgres(explainMySQL(err)))); ok {
		return failure
	}
	return &database.Failure{Detail: text.Line(err.Error(), 300)}
}
