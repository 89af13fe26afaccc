package undo

import (
	"cmp"
	"io"
	"maps"
	"slices"

	"grapnel/internal/base/text"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
	"grapnel/internal/undo/database"
	"grapnel/internal/undo/datasource"
)

// A DatabaseStep turns parts of a database on a server from what they are into what they are to be.
type DatabaseStep struct {
	key   databaseKey
	edits []checkpoint.Edit // from the present
	// overwrites is set if whatever the parts hold by then gives way.
	overwrites bool
}

// DatabaseChanges says what the plan would do to the tables of each database, SQLite files among them.
func (p *Plan) DatabaseChanges() []DatabaseChange {
	edits := p.sqliteTables()
	for _, step := range p.Databases {
		edits = append(edits, step.edits...)
	}
	return summarize(edits)
}

// The reasons that only a database has.
const (
	databasesOff   Reason = "database.undo is off, or it is now marked as production"
	databaseIsGone Reason = "it no longer exists: take back the change that dropped it first"
)

// A serverHistory holds the edits of each part of a database, by the part's name.
type serverHistory map[string]*pathEdits

// planDatabases plans the databases on servers, and ties each to the files that go back only with it.
// It comes before the paths, which may need one.
func (p *planner) planDatabases() {
	histories := map[databaseKey]serverHistory{}
	for _, change := range p.Request.Changes {
		tied := map[databaseKey]bool{}
		for _, e := range change.Edits {
			key, part, ok := partOf(e)
			if !ok {
				continue
			}
			if part == database.Schema {
				p.bindMigrations(change, key)
			}
			if !key.isServer() {
				continue
			}
			if !tied[key] {
				tied[key] = true
				p.tieFiles(change, key)
			}
			if histories[key] == nil {
				histories[key] = serverHistory{}
			}
			histories[key][part] = cmp.Or(histories[key][part], &pathEdits{})
			histories[key][part].add(e)
		}
	}
	if len(histories) == 0 {
		return
	}
	p.resumeDatabases(histories)
	needed := p.withNeeds(p.requested())
	root := p.Request.Changes[0].Root
	for _, key := range slices.Sorted(maps.Keys(histories)) {
		if p.wants(root) || needed[string(key)] {
			p.planServer(key, histories[key])
		}
	}
}

// bindMigrations binds a schema that a change altered to the files of migrations, whichever call wrote them.
func (p *planner) bindMigrations(change *Change, key databaseKey) {
	group := string(key)
	if !key.isServer() {
		group = change.Abs(checkpoint.Name(key))
	}
	for _, other := range p.Request.Changes {
		for e := range other.Files {
			if isMigration(string(e.Path)) {
				p.bind(group, other.Abs(e.Path))
			}
		}
	}
}

// tieFiles has the files of a change stay if its database does, unless the user names them.
func (p *planner) tieFiles(change *Change, key databaseKey) {
	if len(p.Paths) > 0 {
		return
	}
	for e := range change.Files {
		p.need(change.Abs(e.Path), string(key), GroupStays)
	}
}

func isMigration(path string) bool {
	const words text.Words = "migration migrations migrate alembic drizzle changesets"
	const schemas text.Phrases = "schema.prisma|db/schema.rb|db/structure.sql"
	return words.HasAny(text.Parts(path)) || schemas.In(path)
}

// resumeDatabases adds the parts that an interrupted undo was to leave as they were.
// MySQL may have been rebuilding them.
func (p *planner) resumeDatabases(histories map[databaseKey]serverHistory) {
	interrupted, err := p.Get(p.Finishes)
	if err != nil {
		return // there is none
	}
	for _, e := range interrupted.Edits {
		if key, part, _ := partOf(e); histories[key] != nil && histories[key][part] == nil {
			histories[key][part] = &pathEdits{edits: []checkpoint.Edit{e}}
		}
	}
}

func databaseTitle(key databaseKey, parts ...string) string {
	title := "database " + key.name()
	if len(parts) == 0 {
		return title
	}
	names := text.Map(parts, database.Title)
	return title + " (" + text.Fit(names, 80) + ")"
}

func (p *planner) leaveDatabase(key databaseKey, reason Reason, parts ...string) {
	p.leave(string(key), reason)
	p.Left = append(p.Left, Left{databaseTitle(key, parts...), reason})
}

// presentState looks at a server without saving anything.
func (p *planner) presentState(key databaseKey) (*serverRecord, Reason) {
	record, err := p.serverRecord(key.address())
	switch {
	case err != nil:
		return nil, Expired
	case !p.coversDatabases() || len(p.loginsOf(record.Logins)) == 0:
		return nil, databasesOff
	}
	record.Failure = nil // be patient with it
	p.lookAtServers(p.ctx, []*serverRecord{record}, p.databaseLimits(), hashOnly)
	if record.Failure != nil {
		return nil, Reason(record.Failure.Detail)
	}
	return record, ""
}

func (p *planner) planServer(key databaseKey, history serverHistory) {
	record, reason := p.presentState(key)
	if reason != "" {
		p.leaveDatabase(key, reason)
		return
	}
	step := DatabaseStep{key: key, overwrites: p.Force || p.resumes && record.Engine == datasource.MySQL}
	obstacles := map[Reason][]string{}
	for _, part := range slices.Sorted(maps.Keys(history)) {
		now := versionOf(record.Parts, part)
		want, collides := revertPart(part, record.Parts, history[part].edits)
		switch {
		case collides && !step.overwrites:
			obstacles[Collides] = append(obstacles[Collides], part)
		case sameData(now, want):
		case want.Missing() && (now.Detail == want.Detail || p.Force):
			p.Left = append(p.Left, Left{databaseTitle(key, part), NotSaved})
		case want.Missing(): // the schema would come back without the rows or a column's values
			obstacles[RowsNotSaved] = append(obstacles[RowsNotSaved], part)
		case now.Missing() && !p.Force:
			obstacles[Irreplaceable] = append(obstacles[Irreplaceable], part)
		case want.Content != "" && !p.isAvailable(want.Content):
			obstacles[Expired] = append(obstacles[Expired], part)
		default:
			step.edits = append(step.edits, key.edit(part, now, want))
		}
	}
	if len(obstacles) == 0 && step.needsSchema() {
		p.leaveDatabase(key, databaseIsGone)
	}
	for _, reason := range slices.Sorted(maps.Keys(obstacles)) {
		p.leaveDatabase(key, reason, obstacles[reason]...)
	}
	if len(step.edits) > 0 && !p.isLeft(string(key)) {
		p.Databases = append(p.Databases, step)
	}
}

// RowsNotSaved is the reason for a database whose schema could only come back without some rows. Force overcomes it.
const RowsNotSaved Reason = "its rows were not saved, and would not come back with the schema"

// revertPart returns what a part is without some edits, and whether it was also changed in between or later.
func revertPart(part string, present database.Parts, edits []checkpoint.Edit) (want checkpoint.Version, collides bool) {
	want = versionOf(present, part)
	for _, e := range slices.Backward(edits) {
		wasOnlySavedSince := e.After.Missing() && e.After.Stamp == stampOf(present[part])
		switch {
		case sameData(want, e.After) || wasOnlySavedSince:
			want = e.Before
		case sameData(want, e.Before):
		case database.IsCounter(part): // it never goes back past a value that was handed out later
			if e.Before.Kind == checkpoint.Absent || counterValue(e.Before) >= counterValue(want) {
				want = e.Before
			}
		default:
			want, collides = e.Before, true
		}
	}
	return want, collides
}

func (s DatabaseStep) changesSchema() bool {
	return slices.ContainsFunc(s.edits, func(e checkpoint.Edit) bool { return e.Path == s.key.pathOf(database.Schema) })
}

// needsSchema reports whether the step has rows for a table that is gone, and that it does not make.
func (s DatabaseStep) needsSchema() bool {
	return !s.changesSchema() && slices.ContainsFunc(s.edits, func(e checkpoint.Edit) bool {
		_, part, _ := partOf(e)
		return e.Before.Kind == checkpoint.Absent && database.IsTable(part)
	})
}

func (p *planner) isAvailable(id content.ID) bool {
	return p.readContent(p.ctx, p.Root(), id, func(r io.Reader) error {
		_, err := io.Copy(io.Discard, r)
		return err
	}) == nil
}

// dropLeftDatabases takes out the steps of the databases that stay because a file does.
func (p *planner) dropLeftDatabases() {
	p.Databases = slices.DeleteFunc(p.Databases, func(step DatabaseStep) bool {
		isLeft := p.isLeft(string(step.key))
		if isLeft {
			p.Left = append(p.Left, Left{databaseTitle(step.key), GroupStays})
		}
		return isLeft
	})
}
