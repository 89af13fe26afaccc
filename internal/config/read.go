package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"time"
	// Windows and slim containers have no zone files.
	_ "time/tzdata"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
	"grapnel/internal/workspace"
)

const maxFile = 1 << 20

// A reader checks one file as it is read over the layers below it.
type reader struct {
	below  *Config
	name   string
	source string
}

// read returns a file as a layer, whose single values default to c's, and its
// bytes. The layer is nil if the file is missing or cannot be used at all.
func (c *Config) read(ws *workspace.Workspace, file string, project bool) (*Config, []byte) {
	data, err := fspath.Read(file, maxFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	r := reader{below: c, name: ws.Show(file), source: text.Normalize(data)}
	if err == nil && !utf8.Valid(data) {
		err = errors.New("it is not saved as UTF-8")
	}
	var layer *Config
	if err == nil {
		layer, err = r.decode()
	}
	if err != nil {
		r.reportUnreadable(err)
		c.Undo.Unsure = true
		return nil, nil
	}
	r.checkGuard(&layer.Guard)
	r.checkCommands(layer)
	r.checkValues(layer, project)
	return layer, data
}

func (r reader) report(line int, err error) {
	problem := fmt.Sprintf("%s:%d: %s", r.name, max(line, 1), text.Line(err.Error(), 300))
	r.below.Problems = append(r.below.Problems, problem)
}

func (r reader) reportUnreadable(err error) {
	line, reason := 1, plainly(err)
	if e, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = e.Position()
	}
	if lines := text.Lines(r.source); line <= len(lines) && strings.Contains(lines[line-1], "\u00a0") {
		reason = "the line has a no-break space, which TOML does not take for a space"
	}
	r.report(line, fmt.Errorf("%s; the file is skipped and the built-in rules apply", reason))
}

// reportAt reports a problem at the first line that holds a word.
func (r reader) reportAt(word string, err error) { r.report(r.lineOf(word, 0, 0), err) }

// lineOf returns the number of the nth line (from 0) below a given one that holds a word, or else of the last that
// does, or 0.
func (r reader) lineOf(word string, nth, below int) (found int) {
	word = strings.ToLower(word)
	isWord := func(w string) bool { return w == word || strings.HasSuffix(w, "."+word) }
	for i, line := range strings.Split(strings.ToLower(r.source), "\n")[below:] {
		words := strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(" \t\"'=,{}", c) })
		if len(words) == 0 || words[0][0] == '#' || !slices.ContainsFunc(words, isWord) {
			continue
		}
		found = below + i + 1
		if nth == 0 {
			break
		}
		nth--
	}
	return found
}

// keepValid drops the entries of an array of tables that fail their check.
func keepValid[T any](r reader, header string, entries []T, check func(*T) error) (valid []T) {
	for i := range entries {
		if err := check(&entries[i]); err != nil {
			r.report(r.lineOf(header, i, 0), err)
		} else {
			valid = append(valid, entries[i])
		}
	}
	return valid
}

func (r reader) validGlobs(key string, globs []string) (valid []string) {
	for _, glob := range globs {
		if err := rule.CheckGlob(glob); err != nil {
			r.reportAt(key, err)
		} else {
			valid = append(valid, glob)
		}
	}
	return valid
}

func checkGlobs(globs []string) error {
	for _, glob := range globs {
		if err := rule.CheckGlob(glob); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) checkCommands(layer *Config) {
	layer.Format.Exclude = r.validGlobs("exclude", layer.Format.Exclude)
	layer.Format.Formatters = keepValid(r, "[[format.formatter]]", layer.Format.Formatters, func(f *Formatter) error {
		if f.Name == "" || len(f.Command) == 0 || f.Command[0] == "" {
			return errors.New("a formatter needs a name and a command")
		}
		return checkGlobs(f.Files)
	})
	layer.Checks = keepValid(r, "[[check]]", layer.Checks, func(check *Check) error {
		check.On = strings.ToLower(check.On)
		switch {
		case !slices.Contains([]string{OnCommit, OnEdit, OnStop}, check.On):
			return fmt.Errorf(`the check's "on" is %q, not "commit", "edit" or "stop"`, check.On)
		case len(check.Command) == 0 || check.Command[0] == "":
			return errors.New("the check has no command")
		case check.Timeout < 0 || check.Timeout > int(MaxCheckTime.Seconds()):
			return fmt.Errorf("the check's timeout is in seconds, and at most %.0f", MaxCheckTime.Seconds())
		}
		return checkGlobs(check.Files)
	})
}

// checkValues puts back the value from below where the layer's is not valid.
func (r reader) checkValues(layer *Config, project bool) {
	below := r.below
	const most = 1_000_000
	for _, n := range []struct {
		key          string
		value        *int
		below, least int
		isUndoLimit  bool
	}{
		{"keep_days", &layer.Undo.KeepDays, below.Undo.KeepDays, 1, true},
		{"max_megabytes", &layer.Undo.MaxMegabytes, below.Undo.MaxMegabytes, 1, true},
		{"journal_days", &layer.Context.JournalDays, below.Context.JournalDays, 0, false},
		{"after_seconds", &layer.Notify.AfterSeconds, below.Notify.AfterSeconds, 0, false},
	} {
		if *n.value < n.least || *n.value > most {
			r.reportAt(n.key, fmt.Errorf("%s must be between %d and %d", n.key, n.least, most))
			*n.value = n.below
			layer.Undo.Unsure = layer.Undo.Unsure || n.isUndoLimit
		}
	}
	if layer.Version > 1 {
		r.reportAt("version", errors.New("the file is for a newer version of Grapnel"))
	}
	layer.Format.Scope = strings.ToLower(layer.Format.Scope)
	if !text.Words("edit file off").Has(layer.Format.Scope) {
		r.reportAt("scope", fmt.Errorf(`scope is %q, not "edit", "file" or "off"`, layer.Format.Scope))
		layer.Format.Scope = below.Format.Scope
	}
	if below.skipsZone {
		layer.Context.Timezone = ""
	} else if _, err := time.LoadLocation(layer.Context.Timezone); err != nil {
		r.reportAt("timezone", fmt.Errorf(`unknown time zone %q: use a name such as "Asia/Seoul"`, layer.Context.Timezone))
		layer.Context.Timezone = below.Context.Timezone
	}
	switch hook := layer.Notify.Webhook; {
	case hook == below.Notify.Webhook:
	case project:
		r.reportAt("webhook", errors.New("webhook counts only in the user's file"))
		layer.Notify.Webhook = below.Notify.Webhook
	case !strings.HasPrefix(hook, "https://") && !strings.HasPrefix(hook, "http://"):
		r.reportAt("webhook", errors.New("webhook must start with https:// or http://"))
		layer.Notify.Webhook = ""
	}
}
