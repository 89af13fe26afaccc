// Package proc runs other programs: by argument list, in a folder, and to a
// deadline that also ends their children.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// ErrNotInstalled means that the program was not found.
var ErrNotInstalled = errors.New("not installed")

// Env is an environment, as KEY=value pairs.
type Env []string

// Lookup returns a variable's value and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for i := len(e) - 1; i >= 0; i-- {
		key, value, _ := strings.Cut(e[i], "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// Find returns the path of a program, looking in the folders given and then on PATH.
func (e Env) Find(name string, first ...string) (string, error) {
	for _, dir := range slices.Concat(first, filepath.SplitList(e.Get("PATH"))) {
		if !filepath.IsAbs(dir) {
			continue // a relative entry would run whatever the project holds
		}
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found, nil
		}
	}
	return "", fmt.Errorf("%s is %w", name, ErrNotInstalled)
}

// Cmd is a program to run. Args[0] is a name on Env's PATH, or a path from Dir.
type Cmd struct {
	Args  []string
	Dir   string
	Env   Env
	Stdin string
	// Prefer lists folders in which to look for the program before PATH.
	Prefer []string
	// Log interleaves both streams in Stdout and keeps only the end of a long output.
	Log bool
}

// Output is what a program printed.
type Output struct{ Stdout, Stderr string }

// Run waits for the program. The error is the context's if that ended first,
// and an *exec.ExitError if the program failed.
func (c Cmd) Run(ctx context.Context) (Output, error) {
	cmd, err := c.command(ctx)
	if err != nil {
		return Output{}, err
	}
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if c.Log {
		cmd.Stdout = tail{&stdout}
		cmd.Stderr = cmd.Stdout
	}
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	cmd.Cancel = func() error { return killTree(cmd.Process) }
	cmd.WaitDelay = 200 * time.Millisecond
	err = cmd.Run()
	switch {
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil // it succeeded, and left a daemon that holds the pipe
	case err != nil && ctx.Err() != nil:
		err = ctx.Err()
	}
	return Output{stdout.String(), stderr.String()}, err
}

// Detach starts the program without input or output, and lets it outlive this one.
func (c Cmd) Detach() error {
	cmd, err := c.command(context.Background())
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

func (c Cmd) command(ctx context.Context) (*exec.Cmd, error) {
	program, err := c.Program()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.Dir, append([]string{}, c.Env...), ownGroup()
	return cmd, nil
}

// Program returns the path of the program, or ErrNotInstalled.
func (c Cmd) Program() (string, error) {
	name := c.Args[0]
	if filepath.Base(name) == name {
		return c.Env.Find(name, c.Prefer...)
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.Dir, name)
	}
	found, err := exec.LookPath(name)
	if errors.Is(err, os.ErrNotExist) {
		err = fmt.Errorf("%s is %w", c.Args[0], ErrNotInstalled)
	}
	return found, err
}

// tail is a writer that forgets all but the end of what it is given.
type tail struct{ buffer *bytes.Buffer }

func (t tail) Write(p []byte) (int, error) {
	const keep = 256 << 10
	t.buffer.Next(max(0, t.buffer.Len()-keep))
	return t.buffer.Write(p)
}
