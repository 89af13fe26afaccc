package cli

import (
	"grapnel/internal/undo"
)

// saveDatabasesCmd is started in the background when a session begins.
type saveDatabasesCmd struct{}

func (saveDatabasesCmd) Run(a *app) error {
	return undo.Store{Workspace: a.ws, Limits: a.config.Undo, Config: a.config}.SaveDatabases(a.ctx, a.now)
}

// addDatabases adds to a report what its plan does to databases. With a diff, that lists every table.
func (r *undoReport) addDatabases(plan *undo.Plan, withDiff bool) {
	const mostTables = 4
	r.Databases = plan.DatabaseChanges()
	for _, d := range r.Databases {
		change := undoChange{Action: "restore", Path: "database " + d.Name, Detail: d.Detail(mostTables)}
		if d.Status == undo.DataDropped {
			change.Action = "remove"
		}
		if withDiff && len(d.Tables) > 0 {
			change.Detail = ""
			for _, table := range d.Tables {
				change.Diff += table.String() + "\n"
			}
		}
		if d.Address != "" {
			r.Changes = append(r.Changes, change)
		}
		for i, file := range r.Changes {
			if d.Address == "" && file.Path == d.Name {
				r.Changes[i].Detail, r.Changes[i].Diff = change.Detail, change.Diff
			}
		}
	}
}
