// Package format formats what Claude wrote, with the project's own formatter.
// Formatters only ever see text or a copy; this package alone writes the file.
package format

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"grapnel/internal/config"
	"grapnel/internal/fspath"
	"grapnel/internal/loss"
	"grapnel/internal/rule"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

const (
	maxSize = 1 << 20
	// maxTime is for all runs of a formatter on one file.
	maxTime = 15 * time.Second
)

// Formatter formats the files of one workspace.
type Formatter struct {
	Workspace *workspace.Workspace
	Config    *config.Format
}

// Outcome is what became of a file.
type Outcome string

// The outcomes.
const (
	Formatted Outcome = "formatted"
	Unchanged Outcome = "unchanged"
	Skipped   Outcome = "skipped"
	Missing   Outcome = "missing" // the project's formatter is not installed
	Failed    Outcome = "failed"
)

// Result says what was done to a file.
type Result struct {
	File      string  `json:"file"`
	Outcome   Outcome `json:"outcome"`
	Formatter *Choice `json:"formatter,omitempty"`
	Detail    string  `json:"detail,omitempty"` // why it was skipped, or the formatter's error
	Diff      string  `json:"-"`
	// Inherited is set if the formatter also fails on the text from before the edit.
	Inherited bool `json:"-"`
}

func (r Result) with(outcome Outcome, detail string) Result {
	r.Outcome, r.Detail = outcome, detail
	return r
}

// File formats a file after an edit. before is its text until then; "" has it formatted whole.
func (f Formatter) File(ctx context.Context, file, before string) Result {
	ctx, cancel := context.WithTimeout(ctx, maxTime)
	defer cancel()
	r := Result{File: f.Workspace.Show(file)}
	if why := f.excluded(file); why != "" {
		return r.with(Skipped, why)
	}
	if r.Formatter = f.Choose(file); r.Formatter == nil {
		return r.with(Skipped, "no formatter is configured or installed for it")
	}
	data, err := fspath.Read(file, maxSize)
	if err != nil {
		return r.with(Skipped, err.Error())
	}
	if why := unfit(string(data)); why != "" {
		return r.with(Skipped, why)
	}
	if r.Formatter.Program == "" {
		return r.with(Missing, r.Formatter.Name+" is not installed")
	}
	if f.Config.Scope == config.ScopeFile {
		before = ""
	}
	return job{f, r.Formatter, file}.run(ctx, r, string(data), strings.TrimPrefix(before, text.BOM))
}

func (j job) run(ctx context.Context, r Result, onDisk, before string) Result {
	if j.probed(ctx) {
		return r.with(Unchanged, "")
	}
	current := strings.TrimPrefix(onDisk, text.BOM)
	if strings.Contains(current, "\r\n") && !strings.Contains(before, "\r") { // the client reports it with LF
		before = strings.ReplaceAll(before, "\n", "\r\n")
	}
	result, err := j.format(ctx, current)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return r.with(Failed, fmt.Sprintf("it did not finish in time (the limit is %v)", maxTime))
	case err == nil && result == current:
		return r.with(Unchanged, "")
	case j.gitIgnored(ctx): // asked last, since most files need nothing
		return r.with(Skipped, "git ignores it")
	case err != nil:
		if before != "" {
			_, earlier := j.format(ctx, before)
			r.Inherited = earlier != nil
		}
		return r.with(Failed, err.Error())
	}
	if before != "" {
		result = onlyEdit(before, current, result, func(source string) (string, error) { return j.format(ctx, source) })
	}
	if result == current {
		return r.with(Unchanged, "")
	}
	switch err := swap(j.file, onDisk, onDisk[:len(onDisk)-len(current)]+result); {
	case errors.Is(err, errChanged):
		return r.with(Skipped, err.Error())
	case err != nil:
		return r.with(Failed, err.Error())
	}
	r.Diff = text.Diff(current, result)
	return r.with(Formatted, "")
}

// Wants reports whether a file's path is one that would be formatted.
func (f Formatter) Wants(file string) bool { return f.excluded(file) == "" && f.Choose(file) != nil }

func (f Formatter) excluded(file string) string {
	const (
		vendored text.Words = "vendor third_party third-party Pods"
		locks    text.Words = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml"
	)
	zone, root := f.Workspace.Locate(file)
	rel, _ := fspath.Rel(root, file)
	switch {
	case zone != workspace.Inside:
		return "it is outside the project"
	case rule.MatchAny(f.Workspace, f.Config.Exclude, f.Workspace.Project+"/"+rel):
		return "[format] excludes it"
	case locks.Has(path.Base(file)) || strings.Contains(path.Base(file), ".min."):
		return "it is generated"
	}
	for name := range strings.SplitSeq(path.Dir(rel), "/") {
		if vendored.Has(name) || loss.IsGenerated(name) || name == ".git" {
			return "it is vendored or generated"
		}
	}
	return ""
}

func unfit(content string) string {
	if !utf8.ValidString(content) || strings.Contains(content, "\x00") {
		return "it is not UTF-8 text"
	}
	for line := range strings.Lines(strings.ToLower(content[:min(len(content), 1024)])) {
		isComment := strings.IndexAny(strings.TrimLeft(line, " \t"+text.BOM), "/#*-<;%(") == 0
		if isComment && (strings.Contains(line, "@generated") || strings.Contains(line, "generated") && strings.Contains(line, "do not edit")) {
			return "it is generated"
		}
	}
	return ""
}

func (j job) gitIgnored(ctx context.Context) bool {
	repo, ok := j.Workspace.Repo(fspath.Dir(j.file))
	if !ok {
		return false
	}
	_, err := repo.Run(ctx, "check-ignore", "--quiet", "--", "./"+path.Base(j.file))
	return err == nil
}

var errChanged = errors.New("it changed while it was being formatted")

// swap replaces a file's content in one step, if that is still as expected.
func swap(file, expected, content string) error {
	info, err := os.Stat(file)
	if err != nil {
		return errChanged
	}
	temp, err := fspath.WriteTemp(fspath.Dir(file), strings.NewReader(content), info.Mode())
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	if now, err := os.ReadFile(file); err != nil || string(now) != expected {
		return errChanged
	}
	return os.Rename(temp, file)
}
