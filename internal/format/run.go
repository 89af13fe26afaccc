package format

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/proc"
	"grapnel/internal/text"
)

// A job is one formatter at work on one file.
type job struct {
	Formatter
	choice *Choice
	file   string
}

func (j job) exec(ctx context.Context, args []string, stdin string) (proc.Output, error) {
	env := slices.Concat(j.Workspace.Env, proc.Env{"NO_COLOR=1", "RUSTUP_AUTO_INSTALL=0"})
	return proc.Cmd{Args: append([]string{j.choice.Program}, args...), Dir: j.choice.dir, Env: env, Stdin: stdin}.Run(ctx)
}

// probed reports whether the tool has said that the real file needs nothing.
func (j job) probed(ctx context.Context) bool {
	if j.choice.tool.probe == "" {
		return false
	}
	_, err := j.exec(ctx, j.arguments(slices.Collect(j.choice.tool.probe.All()), j.file), "")
	return err == nil
}

// format returns what the formatter makes of source, taken for the file's text. It leaves the file alone.
func (j job) format(ctx context.Context, source string) (string, error) {
	args, copied := j.arguments(j.choice.command[1:], j.file), ""
	if i := slices.Index(args, "{copy}"); i >= 0 {
		var remove func()
		var err error
		if copied, remove, err = writeCopy(j.file, source); err != nil {
			return "", err
		}
		defer remove()
		args[i] = copied
	}
	out, err := j.exec(ctx, args, source)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && (!j.choice.tool.remarks || exit.ExitCode() != 1) {
		return "", errors.New(j.complaint(cmp.Or(out.Stderr, out.Stdout, err.Error()), copied))
	} else if err != nil && !ok {
		return "", err
	}
	if copied != "" {
		result, err := os.ReadFile(copied)
		if err != nil {
			return "", err
		}
		out.Stdout = string(result)
	}
	if strings.TrimSpace(out.Stdout) == "" { // some tools print nothing for a file that they ignore
		return source, nil
	}
	return strings.TrimPrefix(out.Stdout, text.BOM), nil
}

// writeCopy puts source beside the file, where the same configuration applies.
func writeCopy(file, source string) (copied string, remove func(), err error) {
	top := fspath.Dir(file) + "/" + fspath.TempPrefix + strconv.FormatUint(rand.Uint64(), 36)
	if strings.HasPrefix(path.Ext(file), ".json") { // package.json and the like are known by their exact names
		copied, err = top+"/"+path.Base(file), os.Mkdir(top, 0o700)
	} else {
		top += "." + path.Base(file)
		copied = top
	}
	remove = func() { _ = os.RemoveAll(top) }
	if err = errors.Join(err, os.WriteFile(copied, []byte(source), 0o600)); err != nil {
		remove()
	}
	return copied, remove, err
}

// complaint has a formatter's error name the real file.
func (j job) complaint(output, copied string) string {
	name := j.Workspace.Show(j.file)
	pairs := []string{j.file, name, "<standard input>", name, "<stdin>", name, "[stdin]", name}
	if rel, ok := fspath.Rel(j.choice.dir, copied); ok {
		pairs = append(pairs, copied, name, rel, name)
	}
	return strings.NewReplacer(append(pairs, "━━", "")...).Replace(output)
}
