package database

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/proc"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
)

// WorkerArg is the only argument with which the command line runs as a worker. Passwords travel on its input.
const WorkerArg = "--database-worker"

// A Worker does one project's work on databases, in another process.
type Worker struct {
	Dir state.Dir // the project's state
	Env proc.Env
}

// Folder returns where all that concerns databases is kept, but for their saved content.
func (w Worker) Folder() state.Dir { return w.Dir.Sub("databases") }

// Scratch makes a folder for dumps on their way to or from the store, which the caller removes.
func (w Worker) Scratch() (string, error) {
	dir := w.Folder().Sub("scratch")
	dir.Expire(context.Background(), time.Now().Add(-time.Hour)) // what killed processes have left
	if dir.Make() == nil {
		if made, err := os.MkdirTemp(string(dir), ""); err == nil {
			return made, nil
		}
	}
	return os.MkdirTemp(w.Env.Get("TMPDIR"), "grapnel-") // a sandbox keeps the state read-only
}

// InScratch calls work with a new [Worker.Scratch], and then removes that.
func (w Worker) InScratch(work func(dir string) error) error {
	dir, err := w.Scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return work(dir)
}

// Program returns the path of the command line, which stands beside this program.
func Program() string {
	self, _ := os.Executable() // without it, running says that the program is missing
	return filepath.Join(filepath.Dir(self), "grapnel")
}

// environment holds no variable by which a driver or a dump tool would load options, or go to another server.
func (w Worker) environment() proc.Env {
	const kept text.Words = `PATH HOME USER LOGNAME TMPDIR XDG_RUNTIME_DIR DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG
		SYSTEMROOT PATHEXT TEMP USERNAME USERPROFILE APPDATA PROGRAMFILES`
	return slices.DeleteFunc(slices.Clone(w.Env), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !kept.Has(strings.ToUpper(name))
	})
}

// Ask returns the response to a request that needs no commit. If that has a Failure, it is the error.
func (w Worker) Ask(ctx context.Context, request Request) (Response, error) {
	job, response, err := w.Begin(ctx, request)
	if err == nil {
		job.Close()
	}
	return response, err
}

// A Job is a worker that has answered a request to restore, and that holds the database's lock.
type Job struct {
	input     *os.File
	output    io.Reader // ends when the worker has
	responses *json.Decoder
}

// Begin returns the first response to a request. Unless it fails, the caller closes the job.
func (w Worker) Begin(ctx context.Context, request Request) (*Job, Response, error) {
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, Response{}, err
	}
	output, stdout := io.Pipe()
	go func() {
		_ = stdout.CloseWithError(proc.Contain(func() error {
			defer stdin.Close()
			worker := proc.Cmd{Args: []string{Program(), WorkerArg}, Env: w.environment(), Reader: stdin, Writer: stdout}
			_, err := worker.Run(ctx)
			return cmp.Or(err, io.ErrUnexpectedEOF)
		}))
	}()
	job := &Job{input: input, output: output, responses: json.NewDecoder(output)}
	response, err := job.exchange(request)
	if err != nil {
		job.Close()
		return nil, response, err
	}
	return job, response, nil
}

// Commit has the worker restore the database. It goes on to the end even if this process is killed.
func (j *Job) Commit() (Response, error) {
	response, err := j.exchange(Request{})
	if hasDied := err != nil && response.Failure == nil; hasDied {
		err = &Failure{HalfDone, err.Error()}
	}
	return response, err
}

// Close ends the worker. Without a commit, the database stays as it was.
func (j *Job) Close() {
	_ = j.input.Close()
	_, _ = io.Copy(io.Discard, j.output)
}

func (j *Job) exchange(request Request) (response Response, err error) {
	_ = json.NewEncoder(j.input).Encode(request) // reading says why the worker has gone
	switch err := j.responses.Decode(&response); {
	case errors.Is(err, context.DeadlineExceeded):
		return response, &Failure{Slow, "it took too long"}
	case err != nil:
		return response, fmt.Errorf("run %s: %w", Program(), err)
	case response.Failure != nil:
		return response, response.Failure
	}
	return response, nil
}

// CauseOf returns the cause of an error that is a [Failure], or else "".
func CauseOf(err error) Cause {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure.Cause
	}
	return ""
}
