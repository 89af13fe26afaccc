package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"znkr.io/diff"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/format"
	"grapnel/internal/workspace"
)

type replayCmd struct {
	Formatter  string `arg:"" help:"Only the files that get this formatter are replayed."`
	Repository string `arg:"" help:"A clone to read. Its formatter's settings may run its code."`
	Commits    int    `default:"100" help:"How many commits to replay."`
	From       string `hidden:"" help:"The folder that a relative path starts from."`
}

// mostReplayedFiles keeps out the commits that rewrite a whole project.
const mostReplayedFiles = 20

// A replay is the work on one repository, in a clone of its own.
type replay struct {
	root      string
	tool      string
	formatter format.Formatter
	committed tally // each hunk as its author left it
	roughened tally // all hunks of a file as one edit, with extra spaces in the new lines
}

// A tally counts what became of edits.
type tally struct {
	Edits    int // that a formatter saw
	Rejected int // because the text between two hunks of a commit is broken
	Untidy   int // whose own lines the formatter would change
	Left     int // of these, the edits of which it would still change a line
	// The lines changed outside the edit: by Grapnel in files that were untidy
	// before and in those that were tidy, and by formatting the whole file.
	Outside, OutsideInTidy, OutsideByWhole int
}

func (c *replayCmd) run() {
	provide(commonFormatters)
	source := fspath.Abs(c.From, c.Repository)
	scratch := must(os.MkdirTemp("", "grapnel-replay-"))
	defer os.RemoveAll(scratch)
	r := &replay{tool: c.Formatter, root: fspath.Real(filepath.ToSlash(scratch)) + "/project"}
	run("git", "clone", "--quiet", "--shared", "--no-checkout", "--", source, r.root)
	ws := workspace.New(append(os.Environ(), "CLAUDE_PROJECT_DIR="+r.root), r.root)
	r.formatter = format.Formatter{Workspace: ws, Config: &config.Format{Scope: config.ScopeEdit}}
	head, done := r.git("log", "-1", "--format=%h"), 0
	for commit := range strings.FieldsSeq(r.git("rev-list", "--no-merges", "--min-parents=1", "HEAD")) {
		if done == c.Commits {
			break
		}
		if r.commit(commit) {
			done++
		}
	}
	fmt.Printf("%s, %d commits up to %s  as committed: %+v\n  roughened:    %+v\n",
		source, done, head, r.committed, r.roughened)
	if outside := r.committed.Outside + r.roughened.Outside; outside > 0 {
		failf("%s changed outside an edit", text.Count(outside, "line"))
	}
}

func (r *replay) git(args ...string) string {
	return output(append([]string{"git", "-C", r.root}, args...)...)
}

// commit replays each hunk of a commit under that commit's settings, and reports whether any had a formatter.
func (r *replay) commit(id string) bool {
	r.git("checkout", "--quiet", "--force", id)
	names := strings.Split(r.git("diff", "--name-only", "-z", "--no-renames", "--diff-filter=M", id+"^", id), "\x00")
	names = slices.DeleteFunc(names, func(name string) bool {
		file := r.root + "/" + name
		return !r.formatter.Wants(file) || r.formatter.Choose(file).Name != r.tool
	})
	if len(names) > mostReplayedFiles {
		return false
	}
	earlier := r.committed.Edits
	for _, name := range names {
		old, final := text.Lines(r.git("show", id+"^:"+name)), text.Lines(r.git("show", id+":"+name))
		for _, h := range diff.Hunks(old, final, diff.Context(3)) {
			// The earlier hunks are in place, and the later ones are to come.
			above, below := strings.Join(final[:h.PosY], ""), strings.Join(old[h.EndX:], "")
			before := above + strings.Join(old[h.PosX:h.EndX], "") + below
			after := above + strings.Join(final[h.PosY:h.EndY], "") + below
			r.edit(&r.committed, id, name, before, after)
		}
		before := strings.Join(old, "")
		r.edit(&r.roughened, id, name, before, roughen(before, strings.Join(final, "")))
		r.git("checkout", "--quiet", "--force", id) // the file may hold settings
	}
	return r.committed.Edits > earlier
}

// roughen widens the spaces in an edit's new lines, as a careless author might.
func roughen(before, after string) string {
	lines := text.Lines(after)
	for line := range added(before, after) {
		lines[line] = strings.NewReplacer(", ", ",  ", " = ", "  =  ", ") {", ")  {").Replace(lines[line])
	}
	return strings.Join(lines, "")
}

// edit formats one edit, and counts the lines that this changed inside and outside it.
func (r *replay) edit(t *tally, commit, name, before, after string) {
	outcome, whole := r.format(name, "", after)
	if outcome == format.Skipped || outcome == format.Missing {
		return
	}
	t.Edits++
	if outcome == format.Failed {
		t.Rejected++
		fmt.Fprintf(os.Stderr, "%.8s %s: rejected\n", commit, name)
	}
	if whole == after {
		return
	}
	edited := added(before, after)
	inside, outside := lost(after, whole, edited)
	t.OutsideByWhole += outside
	if inside > 0 {
		t.Untidy++
	}
	_, result := r.format(name, before, after)
	if left, _ := lost(result, whole, added(before, result)); inside > 0 && left > 0 {
		t.Left++
		fmt.Fprintf(os.Stderr, "%.8s %s: left %s\n", commit, name, text.Count(left, "line"))
	}
	if _, outside = lost(after, result, edited); outside == 0 {
		return
	}
	count, state := &t.Outside, "untidy"
	if outcome, _ := r.format(name, "", before); outcome == format.Unchanged {
		count, state = &t.OutsideInTidy, "tidy"
	}
	*count += outside
	fmt.Fprintf(os.Stderr, "%.8s %s, which was %s: changed %s outside the edit\n%s\n",
		commit, name, state, text.Count(outside, "line"), text.Head(text.Diff(after, result), 40))
}

// format writes a file as an edit of before, and returns what Grapnel makes of it.
func (r *replay) format(name, before, after string) (format.Outcome, string) {
	file := r.root + "/" + name
	check(os.WriteFile(file, []byte(after), 0o666))
	edit := format.Edit{File: file, Before: func() (string, error) { return before, nil }}
	outcome := r.formatter.File(context.Background(), edit).Outcome
	return outcome, string(must(os.ReadFile(file)))
}

// added returns the lines of b that a lacks.
func added(a, b string) map[int]bool {
	lines := map[int]bool{}
	for _, h := range text.Hunks(text.Lines(a), text.Lines(b)) {
		for line := h.NewFrom; line < h.NewTo; line++ {
			lines[line] = true
		}
	}
	return lines
}

// lost counts the lines that formatting took from a text, among the edited ones and among the rest.
func lost(source, formatted string, edited map[int]bool) (inside, outside int) {
	var own, others []string
	for i, line := range text.Lines(source) {
		if edited[i] {
			own = append(own, line)
		} else {
			others = append(others, line)
		}
	}
	_, inside = text.CountChanges(text.Hunks(own, text.Lines(formatted)))
	_, outside = text.CountChanges(text.Hunks(others, text.Lines(formatted)))
	return inside, outside
}
