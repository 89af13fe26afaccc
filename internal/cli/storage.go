package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/undo"
)

type storageCmd struct {
	Purge bool `help:"Remove this project's changes, and the copies of its files."`
	All   bool `help:"With --purge, do so for every project."`
	Yes   bool `short:"y" help:"Purge without asking."`
}

// Help implements kong's HelpProvider.
func (c *storageCmd) Help() string {
	return "It shows the room that each project takes, and for this one the largest changes and what is not covered. " +
		"The copies include env files, and stay when the plugin is uninstalled."
}

// Validate implements kong's Validatable.
func (c *storageCmd) Validate() error {
	if c.All && !c.Purge {
		return errors.New("--all goes with --purge")
	}
	return nil
}

type storageReport struct {
	Folder     string          `json:"folder"`
	LimitBytes int64           `json:"limit_bytes"` // of this project
	Projects   []undo.Storage  `json:"projects"`
	Largest    []changeStorage `json:"largest_changes"`
	Uncovered  []undo.Exposure `json:"uncovered"`
	Linked     []undo.Exposure `json:"linked"` // safe from deletion and replacement, but not from an edit in place
}

type changeStorage struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Bytes   int64     `json:"bytes"`
	Summary string    `json:"summary"`
	Command string    `json:"command"`
}

func (c *storageCmd) Run(a *app) error {
	store := a.undoStore()
	own, err := store.Storage(a.ctx)
	if err != nil {
		return err
	}
	all, err := undo.Storages(a.ctx, a.ws.State)
	if err != nil {
		return err
	}
	if c.Purge {
		isOther := func(s undo.Storage) bool { return !c.All && !s.Is(own) }
		return c.purge(a, store, slices.DeleteFunc(all, isOther))
	}
	r := storageReport{
		Folder: string(a.ws.State), LimitBytes: int64(store.Limits.MaxMegabytes) << 20,
		Projects: all, Largest: largestChanges(a, store, own),
	}
	r.Uncovered, r.Linked = store.Exposures()
	return report(a, r, func() { r.show(a, own) })
}

func largestChanges(a *app, store undo.Store, storage undo.Storage) []changeStorage {
	const most, leastBytes = 5, 100 << 10
	largest := []changeStorage{}
	for change := range store.Changes(func(err error) { a.warn(err.Error()) }) {
		if bytes := storage.Cost(change); bytes >= leastBytes {
			largest = append(largest, changeStorage{change.ID, change.Time, bytes, store.Summary(change), change.Command})
		}
	}
	slices.SortStableFunc(largest, func(a, b changeStorage) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return largest[:min(most, len(largest))]
}

// megabytes is in the unit of undo.max_megabytes.
func megabytes(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/(1<<20)) }

func (r storageReport) show(a *app, own undo.Storage) {
	a.say("This project takes %s of its %d MB, in %s.", megabytes(own.Bytes), r.LimitBytes>>20, a.ws.Show(r.Folder))
	var changes [][]string
	for _, c := range r.Largest {
		row := []string{"  " + c.ID, a.when(c.Time), megabytes(c.Bytes), c.Summary, text.Line(c.Command, 60)}
		changes = append(changes, row)
	}
	section := func(title string, rows [][]string) {
		if len(rows) > 0 {
			a.say("\n%s", title)
			a.table(rows)
		}
	}
	section("Its largest changes", changes)
	section("Not covered", exposedRows(a, r.Uncovered))
	section("Not yet copied: safe from deletion and replacement, but not from an edit in place", exposedRows(a, r.Linked))
	section("All projects", projectRows(a, r.Projects))
}

func exposedRows(a *app, all []undo.Exposure) (rows [][]string) {
	const most = 20
	for _, files := range all[:min(most, len(all))] {
		size := ""
		if files.Bytes > 0 {
			size = megabytes(files.Bytes)
		}
		rows = append(rows, []string{"  " + files.Title(a.ws), size, files.Reason})
	}
	if len(all) > most {
		rows = append(rows, []string{fmt.Sprintf("  and %d more (--json lists all)", len(all)-most)})
	}
	return rows
}

func projectRows(a *app, projects []undo.Storage) (rows [][]string) {
	for _, p := range projects {
		rows = append(rows, []string{"  " + a.ws.Show(p.Root), megabytes(p.Bytes), text.Count(p.Changes, "change")})
	}
	return rows
}

type purgeReport struct {
	Purged   bool           `json:"purged"`
	Projects []undo.Storage `json:"projects"`
}

func (c *storageCmd) purge(a *app, store undo.Store, storages []undo.Storage) error {
	r := purgeReport{Projects: storages}
	if len(storages) == 0 {
		return report(a, r, func() { a.say("There is nothing to purge.") })
	}
	if a.json && !c.Yes {
		return report(a, r, nil)
	}
	if !a.json {
		a.say("These changes can no longer be taken back once their copies are removed:")
		a.table(projectRows(a, r.Projects))
	}
	if !c.Yes && !a.confirm("Purge?") {
		return errors.New("nothing was removed (--yes skips the question)")
	}
	var errs []error
	for _, storage := range storages {
		errs = append(errs, storage.Purge(a.ctx))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("some copies remain: %w", err)
	}
	store.ReleaseReserve()
	r.Purged = true
	return report(a, r, func() { a.say("Purged %s.", text.Count(len(storages), "project")) })
}
