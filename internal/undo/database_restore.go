package undo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/database"
	"grapnel/internal/undo/datasource"
)

// lockedDatabases holds the locks of the databases that a plan restores, from before
// their present state is saved until they are restored. So no write slips in between.
type lockedDatabases struct {
	Store
	ctx      context.Context
	plan     *Plan
	identify identifier
	releases []func()
	commits  []func() error
	edits    []checkpoint.Edit // of the servers
	done     map[string]bool   // the paths of the SQLite files, which are no work for a restorer
	touched  bool              // a commit has changed a database
}

// lockDatabases saves the databases that a plan restores, and puts in the plan what it found. The caller releases them.
func (s Store) lockDatabases(ctx context.Context, plan *Plan, identify identifier) (*lockedDatabases, error) {
	// An interrupt must not end a worker halfway through its commit. One that has not begun that ends with this process.
	ctx = context.WithoutCancel(ctx)
	l := &lockedDatabases{Store: s, ctx: ctx, plan: plan, identify: identify, done: map[string]bool{}}
	for _, step := range plan.Databases {
		if err := l.lockServer(step); err != nil {
			return l, explainDatabase(databaseTitle(step.key), err)
		}
	}
	for i, step := range plan.Steps {
		if !plan.throughSQLite[step.Path] {
			continue
		}
		if err := l.lockSQLite(&plan.Steps[i]); err != nil {
			return l, explainDatabase(s.Workspace.Show(step.Path), err)
		}
	}
	return l, nil
}

func explainDatabase(title string, err error) error {
	switch cause := database.CauseOf(err); {
	case cause == database.Stale || errors.Is(err, ErrStale):
		return fmt.Errorf("%s %w", title, ErrStale)
	case cause == database.Collides:
		return fmt.Errorf("%s stays, since %w (--force goes on, and keeps those rows)", title, err)
	}
	return fmt.Errorf("restore %s: %w", title, err)
}

// scratch makes a folder that lasts until the release.
func (l *lockedDatabases) scratch() (string, error) {
	dir, err := l.worker().Scratch()
	l.releases = append(l.releases, func() { _ = os.RemoveAll(dir) }) // what stays expires
	return dir, err
}

// begin has a worker lock a database, and returns the state that it found. Finish follows a commit that succeeds.
func (l *lockedDatabases) begin(
	title string, request database.Request, finish func(database.Response) error,
) (database.Response, error) {
	job, locked, err := l.worker().Begin(l.ctx, request)
	if err != nil {
		return locked, err
	}
	l.releases = append(l.releases, job.Close)
	l.commits = append(l.commits, func() error {
		restored, err := job.Commit()
		l.touched = l.touched || err == nil || database.CauseOf(err) == database.HalfDone
		if err != nil {
			return explainDatabase(title, err)
		}
		return finish(restored)
	})
	return locked, nil
}

// files returns the plan without the SQLite files that are locked.
func (l *lockedDatabases) files() *Plan {
	rest := *l.plan
	rest.Steps = slices.DeleteFunc(slices.Clone(rest.Steps), func(step Step) bool { return l.done[step.Path] })
	return &rest
}

// parts returns the edits of the databases' parts, for the undo's own change.
func (l *lockedDatabases) parts() []checkpoint.Edit { return append(l.plan.sqliteTables(), l.edits...) }

func (l *lockedDatabases) lockServer(step DatabaseStep) error {
	record, err := l.serverRecord(step.key.address())
	if err != nil {
		return err
	}
	restore := &database.Restore{Server: record.Server, Want: database.Parts{}, Force: l.plan.Force}
	request := database.Request{Limits: l.databaseLimits(), Restore: restore}
	if request.Dir, err = l.scratch(); err != nil {
		return err
	}
	for _, e := range step.edits {
		_, name, _ := partOf(e)
		if e.After.Kind == checkpoint.Absent {
			restore.Remove = append(restore.Remove, name)
			continue
		}
		part := database.Part{Detail: string(e.After.Detail)}
		if e.After.Content != "" {
			if part.File, err = l.extract(l.ctx, request.Dir, l.Root(), e.After.Content); err != nil {
				return err
			}
		}
		restore.Want[name] = part
	}
	verify := func(database.Response) error { return l.verify(step, record) }
	locked, err := l.begin(databaseTitle(step.key), request, verify)
	if err != nil {
		return err
	}
	if err := record.take(l.ctx, locked.Servers[0], l.identify); err != nil {
		return err
	}
	edits, err := step.editsFrom(record)
	l.edits = append(l.edits, edits...)
	return err
}

// editsFrom returns what the step changes of a locked database. The parts that are at
// stake although they are to stay are among the edits too, so that their copies are kept.
func (s DatabaseStep) editsFrom(record *serverRecord) (edits []checkpoint.Edit, err error) {
	others := maps.Clone(record.Parts)
	for _, e := range s.edits {
		_, name, _ := partOf(e)
		delete(others, name)
		now := versionOf(record.Parts, name)
		if !sameData(now, e.Before) && !s.overwrites {
			return nil, ErrStale
		}
		edits = append(edits, s.key.edit(name, now, e.After))
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		isAtStake := s.changesSchema() || record.Engine == datasource.MySQL && name == database.Schema
		if now := versionOf(others, name); isAtStake && !now.Missing() {
			edits = append(edits, s.key.edit(name, now, now))
		}
	}
	return edits, nil
}

// verify looks at a database that has been restored, so that no call is blamed for that. It notes
// what became of the parts that were to stay, and fails if the schema lacks an object or has one more.
func (l *lockedDatabases) verify(step DatabaseStep, record *serverRecord) error {
	wanted := versionOf(record.Parts, database.Schema)
	for _, e := range step.edits {
		if e.Path == step.key.pathOf(database.Schema) {
			wanted = e.After
		}
	}
	record.Respelled, record.LostIn = nil, nil
	delete(record.Parts, database.Schema)
	l.lookAtServers(l.ctx, []*serverRecord{record}, l.databaseLimits(), l.identify)
	// Where this fails, as in a sandbox, the hooks around the call that runs this undo find the change.
	defer func() { _ = l.putServerRecord(record) }()
	if record.Failure != nil {
		return nil
	}
	for i, e := range l.edits {
		key, name, _ := partOf(e)
		now := versionOf(record.Parts, name)
		lostColumns := database.IsTable(name) && now.Detail != e.Before.Detail
		if key == step.key && e.Before == e.After && (now.Kind == checkpoint.Absent || lostColumns) {
			l.edits[i].After = now
		}
	}
	schema := record.Parts[database.Schema]
	if schema.Detail != string(wanted.Detail) {
		return fmt.Errorf("the schema of %s is not quite as it was: some objects may belong to another user",
			databaseTitle(step.key))
	}
	if schema.Content != string(wanted.Content) {
		record.Respelled = map[string]string{schema.Content: string(wanted.Content)}
		schema.Content, schema.Size = string(wanted.Content), wanted.Size
		record.Parts[database.Schema] = schema
	}
	return nil
}

// commit restores the databases, until one fails.
func (l *lockedDatabases) commit() error {
	for _, commit := range l.commits {
		if err := commit(); err != nil {
			return err
		}
	}
	return nil
}

func (l *lockedDatabases) release() {
	for _, release := range slices.Backward(l.releases) {
		release()
	}
}

// commitDatabases restores the databases of an undo that is on record, before any file is touched.
// If that fails and has changed nothing, it takes the undo off the record again, and reports false.
func (u *update) commitDatabases(l *lockedDatabases, undo *Change) (isRecorded bool, err error) {
	err = l.commit()
	if err != nil && !l.touched && l.plan.Finishes == "" {
		u.changes().Remove(fileOf(undo.ID))
		u.unfinished().Remove(fileOf(undo.ID))
		return false, err
	}
	if err != nil || len(l.edits) == 0 {
		return true, err
	}
	for i, e := range undo.Edits {
		if j := slices.IndexFunc(l.edits, func(own checkpoint.Edit) bool { return own.Path == e.Path }); j >= 0 {
			undo.Edits[i].After = l.edits[j].After
		}
	}
	stayed := func(e checkpoint.Edit) bool { return isData(e) && e.Before == e.After }
	undo.Edits = slices.DeleteFunc(slices.Clone(undo.Edits), stayed)
	return true, u.put(undo)
}
