package undo_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/fspath"
	"grapnel/internal/sandbox"
)

// sh runs a line that must succeed, and returns its output.
func (p *project) sh(line string) string {
	p.t.Helper()
	out, err := p.trySh(line)
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return out
}

// trySh runs a line as `sh -e` does. Windows has no such shell, so there the line is
// interpreted, with git and the commonest file commands. Any other program skips the test.
func (p *project) trySh(line string) (string, error) {
	p.t.Helper()
	if runtime.GOOS != "windows" {
		out, err := p.Try("", "sh", "-ec", line)
		if err != nil {
			err = fmt.Errorf("%w: %s", err, out.Stderr)
		}
		return out.Stdout, err
	}
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	p.Must(err)
	var out, complaints strings.Builder
	var lacking atomic.Pointer[string] // noted apart, since a subshell's error does not end the line
	noteLacking := func(interp.ExecHandlerFunc) interp.ExecHandlerFunc {
		return func(_ context.Context, args []string) error {
			lacking.Store(&args[0])
			return errors.ErrUnsupported
		}
	}
	shell, err := interp.New(interp.Params("-e"), interp.Dir(p.Project), interp.Env(expand.ListEnviron(p.Env...)),
		interp.StdIO(nil, &out, &complaints), interp.ExecHandlers(fileCommands, noteLacking))
	if err != nil { // the project is gone
		return "", err
	}
	err = shell.Run(p.t.Context(), script)
	if program := lacking.Load(); program != nil {
		sandbox.NeedUnix(p.t, "the program "+*program)
	}
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &complaints)
	}
	return out.String(), err
}

func fileCommands(next interp.ExecHandlerFunc) interp.ExecHandlerFunc {
	return func(ctx context.Context, args []string) error {
		var files []string
		for _, arg := range args[1:] {
			if !strings.HasPrefix(arg, "-") {
				files = append(files, fspath.Abs(fspath.Clean(interp.HandlerCtx(ctx).Dir), arg))
			}
		}
		each := func(do func(string) error) (err error) {
			for _, file := range files {
				err = errors.Join(err, do(file))
			}
			return err
		}
		switch program := args[0]; {
		case program == "git" && !slices.Contains(args, "submodule"): // that one is a shell script
			return interp.DefaultExecHandler(0)(ctx, args)
		case program == "rm" || program == "rmdir":
			return each(os.RemoveAll)
		case program == "mkdir":
			return each(func(file string) error { return os.MkdirAll(file, 0o777) })
		case program == "mv" && fspath.IsDir(files[1]):
			return os.Rename(files[0], files[1]+"/"+path.Base(files[0]))
		case program == "mv":
			return os.Rename(files[0], files[1])
		}
		return next(ctx, args)
	}
}
