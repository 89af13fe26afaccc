package git

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

// A command is one run of git.
type command struct {
	// Args starts with a subcommand that safeArguments knows.
	Args []string
	// Config holds settings for this run, as KEY=value.
	Config []string
	// Env holds further variables, such as GIT_INDEX_FILE. The user's own GIT_ variables are dropped.
	Env proc.Env
	// Stdin may be nil.
	Stdin io.Reader
	// Stdout, if set, takes the output as it comes, and do returns none.
	Stdout io.Writer
}

// do returns what a command prints, even if it fails. The error is as for
// [proc.Cmd.Run], so [proc.ExitStatus] gives the status.
func (r Repo) do(ctx context.Context, c command) (string, error) {
	args, err := safeArguments(c.Args)
	if err != nil {
		return "", err
	}
	env, settings, err := r.confine(ctx)
	if err != nil {
		return "", err
	}
	c.Env = slices.Concat(env, c.Env)
	if args[0] != "config" { // it runs nothing, and must show the settings as they are
		c.Config = slices.Concat(c.Config, settings)
	}
	c.Args = args
	return c.start(ctx, r.Dir)
}

// start runs the command as it stands, with no precautions of its own.
func (c command) start(ctx context.Context, dir string) (string, error) {
	args := []string{"git", "--no-pager", "--no-optional-locks"}
	for _, setting := range c.Config {
		args = append(args, "-c", setting)
	}
	cmd := proc.Cmd{Args: append(args, c.Args...), Dir: dir, Env: c.Env, Reader: c.Stdin, Writer: c.Stdout}
	out, err := cmd.Run(ctx)
	if err != nil && out.Stderr != "" {
		err = fmt.Errorf("git: %s (%w)", text.Line(out.Stderr, 160), err)
	}
	return out.Stdout, err
}

// run is do for a command that needs nothing but arguments.
func (r Repo) run(ctx context.Context, args ...string) (string, error) {
	return r.do(ctx, command{Args: args})
}

// line is run for a command that prints one result, such as an id.
func (r Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, args...)
	return strings.TrimSpace(out), err
}

// lines is run for a command that prints one result on each line. A path may hold a line break, so use paths for those.
func (r Repo) lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), err
}

// paths is run for a command with the option -z.
func (r Repo) paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, args...)
	return splitAtNUL(out), err
}

func splitAtNUL(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
