package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"grapnel/internal/fspath"
	"grapnel/internal/loss"
	"grapnel/internal/text"
	"grapnel/internal/undo"
)

type undoCmd struct {
	Targets []string `arg:"" optional:"" name:"id-or-path" help:"A snapshot's id, paths, or an id and paths. By default, the latest call that changed something."`
	List    bool     `xor:"list" help:"List the snapshots."`
	Diff    bool     `xor:"list" help:"Show what restoring would change. Restores only with --yes."`
	Yes     bool     `short:"y" help:"Restore without asking."`
}

type undoReport struct {
	ID       string       `json:"id"`
	Time     time.Time    `json:"time"`
	Command  string       `json:"command"`
	Changes  []undoChange `json:"changes"`
	Partial  bool         `json:"partial,omitempty"`
	Restored bool         `json:"restored"`
	Backup   string       `json:"backup,omitempty"` // the snapshot that undoes this undo
}

type undoChange struct {
	Action string `json:"action"` // restore or remove
	Path   string `json:"path"`   // or the name of a branch or stash
	Diff   string `json:"diff,omitempty"`
}

func (c *undoCmd) Run(a *app) error {
	store := undo.Store{Workspace: a.ws, Limits: a.config.Undo}
	// A session that began above a nested checkout keeps the snapshots.
	for dir := range fspath.Upward(a.ws.Project) {
		if above := (undo.Store{Workspace: a.ws.At(dir), Limits: store.Limits}); dir != a.ws.Home && len(above.IDs()) > 0 {
			store = above
			break
		}
	}
	if c.List {
		return listSnapshots(a, store)
	}
	plan, err := c.choose(a, store)
	if err != nil {
		return err
	}
	r := describePlan(a, store, plan, c.Diff)
	if !a.json {
		r.show(a)
	}
	if !c.Yes && (c.Diff || a.json) {
		return report(a, r, func() {})
	} else if !c.Yes && !confirm(a) {
		return errors.New("nothing was restored (--yes skips the question)")
	}
	backup, err := store.Restore(a.ctx, plan, a.now)
	if err != nil {
		return err
	}
	r.Restored, r.Backup = true, backup.ID
	return report(a, r, func() {
		if r.Backup == "" {
			a.say("Restored.")
		} else {
			a.say("Restored. `grapnel undo %s` reverses this.", r.Backup)
		}
	})
}

func (c *undoCmd) choose(a *app, store undo.Store) (undo.Plan, error) {
	ids, targets := store.IDs(), c.Targets
	named := len(targets) > 0 && strings.Trim(targets[0], "0123456789") == ""
	if named {
		ids, targets = targets[:1], targets[1:]
	}
	var paths []string
	for _, target := range targets {
		paths = append(paths, fspath.RealParent(a.path(target)))
	}
	for _, id := range ids {
		snapshot, err := store.Get(id)
		if err != nil && named {
			return undo.Plan{}, err
		} else if err != nil {
			a.warn(err.Error())
			continue
		}
		plan := store.Plan(a.ctx, snapshot, paths, false)
		if plan.Empty() && named { // the call may have gone on in the background
			plan = store.Plan(a.ctx, snapshot, paths, true)
		}
		if !plan.Empty() {
			return plan, nil
		}
	}
	if len(ids) == 0 {
		return undo.Plan{}, errors.New("nothing to undo: this project has no snapshots")
	}
	return undo.Plan{}, errors.New("nothing to undo: no saved file differs from the present (`grapnel undo --list` shows the snapshots)")
}

func confirm(a *app) bool {
	fmt.Fprint(a.stderr, "Restore? [y/N] ")
	answer, err := bufio.NewReader(a.stdin).ReadString('\n')
	if err != nil {
		fmt.Fprintln(a.stderr)
	}
	return text.Words("y yes").Has(strings.ToLower(strings.TrimSpace(answer)))
}

func describePlan(a *app, store undo.Store, plan undo.Plan, withDiff bool) undoReport {
	r := undoReport{ID: plan.ID, Time: plan.Time, Command: plan.Command, Partial: plan.Partial, Changes: []undoChange{}}
	for _, e := range plan.Changes {
		change := undoChange{Action: "restore", Path: a.ws.Show(string(e.Path))}
		switch {
		case e.Kind == undo.Absent:
			change.Action = "remove"
		case e.Kind == undo.Folder:
			change.Path += "/"
		case e.Kind == undo.File && withDiff:
			change.Diff = savedDiff(a, store, e)
		}
		r.Changes = append(r.Changes, change)
	}
	for _, ref := range plan.Dropped {
		name := "branch " + strings.TrimPrefix(ref.Name, "refs/heads/")
		if ref.Name == loss.StashRef {
			name = "stash " + a.secrets().Excerpt(ref.Subject, 60)
		}
		r.Changes = append(r.Changes, undoChange{Action: "restore", Path: fmt.Sprintf("%s (%.7s)", name, ref.Commit)})
	}
	return r
}

func savedDiff(a *app, store undo.Store, e undo.Entry) string {
	const largest = 1 << 20
	if a.secretFiles().IsFile(string(e.Path)) {
		return "(a secret file, which is not shown)\n"
	}
	saved, err := store.Content(e, largest)
	present, _ := fspath.Read(string(e.Path), largest) // a deleted file is an empty one
	if both := slices.Concat(saved, present); err != nil || !utf8.Valid(both) || slices.Contains(both, 0) {
		return "(binary or large, so it is not shown)\n"
	}
	return a.secrets().Mask(text.Diff(string(present), string(saved)))
}

func (r undoReport) show(a *app) {
	a.say("Snapshot %s, from %s, before: %s", r.ID, a.when(r.Time), r.Command)
	const most = 40
	for _, change := range r.Changes[:min(most, len(r.Changes))] {
		a.say("  %-7s  %s", change.Action, strings.ReplaceAll(change.Path, "\n", `\n`))
		if change.Diff != "" {
			a.say("%s", text.Head(change.Diff, 200))
		}
	}
	if len(r.Changes) > most {
		a.say("  … and %s (--json lists them)", text.Count(len(r.Changes)-most, "more path"))
	}
	if r.Partial {
		a.say("It holds only unsaved work, since the rest was too much. `git restore` brings back the committed files.")
	}
}

func listSnapshots(a *app, store undo.Store) error {
	reports := []undoReport{}
	var rows [][]string
	for _, id := range store.IDs() {
		snapshot, err := store.Get(id)
		if err != nil {
			a.warn(err.Error())
			continue
		}
		r := describePlan(a, store, store.Plan(a.ctx, snapshot, nil, false), false)
		reports = append(reports, r)
		rows = append(rows, []string{r.ID, a.when(r.Time), text.Count(len(r.Changes), "path") + " to restore", text.Line(r.Command, 80)})
	}
	return report(a, reports, func() { a.tableOr(rows, "This project has no snapshots.") })
}
