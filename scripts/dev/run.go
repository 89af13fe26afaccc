package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/bitfield/script"
)

// A failure is what a script panics with. As under `set -e`, the first step that fails ends it.
// Deferred clean-ups still run, and main reports the error.
type failure struct{ error }

func failf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// check ends the script on an error.
func check(err error) {
	if err != nil {
		failf("%w", err)
	}
}

// must is check for a step that has a result.
func must[T any](result T, err error) T {
	check(err)
	return result
}

// An env holds the variables that a program gets beside the script's own.
type env []string

func (e env) pipe() *script.Pipe { return script.NewPipe().WithEnv(slices.Concat(os.Environ(), e)) }

// run shows a program's output as it comes.
func (e env) run(args ...string) {
	if _, err := e.pipe().ExecCommand(args[0], args[1:]...).Stdout(); err != nil {
		failf("%s: %w", args[0], err)
	}
}

// output returns what a program prints, and shows its errors.
func (e env) output(args ...string) string {
	out, err := e.pipe().WithStderr(os.Stderr).ExecCommand(args[0], args[1:]...).String()
	if err != nil {
		failf("%s: %w", strings.Join(args, " "), err)
	}
	return out
}

func run(args ...string) { env{}.run(args...) }

func output(args ...string) string { return env{}.output(args...) }

// emptyFolder makes a folder, or empties the one that is there.
func emptyFolder(dir string) {
	check(os.RemoveAll(dir))
	check(os.MkdirAll(dir, 0o777))
}
