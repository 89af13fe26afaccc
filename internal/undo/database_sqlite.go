package undo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
	"grapnel/internal/undo/database"
)

// largestCompared is the size up to which the tables of a SQLite database are compared, and merged.
const largestCompared = 128 << 20

// A looker returns the version of a file, in terms that compare with like. It may save the content.
type looker func(file string, like checkpoint.Version) (checkpoint.Version, error)

// lookStable gives look a consistent copy in place of a SQLite database that is in use.
func (s Store) lookStable(
	ctx context.Context, path string, like checkpoint.Version, look looker,
) (present checkpoint.Version, err error) {
	info, err := os.Lstat(path)
	if err != nil || like.Missing() {
		return look(path, like)
	}
	err = s.worker().Stable(ctx, path, info.Size(), func(file string) (err error) {
		if file != path {
			if err := os.Chmod(file, info.Mode()); err != nil {
				return err
			}
		}
		present, err = look(file, like)
		return err
	})
	return present, err
}

// Look returns what stands at a path now, in terms that compare with like. It saves nothing.
func (s Store) Look(ctx context.Context, path string, like checkpoint.Version) (checkpoint.Version, error) {
	return s.lookStable(ctx, path, like, func(file string, like checkpoint.Version) (checkpoint.Version, error) {
		return checkpoint.Look(ctx, file, like)
	})
}

// isSQLite reports whether a saved version of the file at path is a SQLite database.
func (s Store) isSQLite(ctx context.Context, path string, v checkpoint.Version) bool {
	if v.Kind != checkpoint.File || v.Missing() || v.Content.IsObject() || !database.MayBeSQLite(v.Size) {
		return false
	}
	header := make([]byte, database.HeaderSize)
	err := s.readContent(ctx, path, v.Content, func(data io.Reader) error {
		_, err := io.ReadFull(data, header)
		return err
	})
	return err == nil && database.IsSQLiteHeader(header)
}

// describeSQLite returns edits that say what became of the tables of each SQLite database among some edits.
func (u *update) describeSQLite(root string, edits []checkpoint.Edit) (parts []checkpoint.Edit) {
	ctx, cancel := context.WithTimeout(u.ctx, compareTime)
	defer cancel()
	for _, e := range edits {
		file := absolute(root, e.Path)
		if !canCompare(e.Before, e.After) || !database.IsSQLite(file) || !u.isSQLite(ctx, file, e.Before) {
			continue
		}
		_ = u.withCopies(ctx, file, e.Before, e.After, func(before, after string) error { // or else it is any file
			response, err := u.worker().Ask(ctx, database.Request{CompareSQLite: &[2]string{before, after}})
			if err == nil {
				parts = append(parts, differingParts(databaseKey(e.Path), response.Compared[0], response.Compared[1])...)
			}
			return err
		})
	}
	for i := range parts {
		parts[i].Before, parts[i].After = inFile(parts[i].Before), inFile(parts[i].After)
	}
	return parts
}

// inFile marks the version of a part as saved with its SQLite file. It has no content of its own, and is not missing.
func inFile(v checkpoint.Version) checkpoint.Version {
	if v.Stamp != 0 {
		v.Target, v.Stamp = checkpoint.Name(strconv.FormatUint(v.Stamp, 36)), 0
	}
	return v
}

func canCompare(versions ...checkpoint.Version) bool {
	return !slices.ContainsFunc(versions, func(v checkpoint.Version) bool {
		return v.Kind != checkpoint.File || v.Missing() || v.Size > largestCompared || !database.MayBeSQLite(v.Size)
	})
}

// withCopies calls use with files that hold two saved versions of the file at path.
func (s Store) withCopies(
	ctx context.Context, path string, a, b checkpoint.Version, use func(fileA, fileB string) error,
) error {
	return s.worker().InScratch(func(dir string) error {
		fileA, errA := s.extract(ctx, dir, path, a.Content)
		fileB, errB := s.extract(ctx, dir, path, b.Content)
		if err := cmp.Or(errA, errB); err != nil {
			return err
		}
		return use(fileA, fileB)
	})
}

// extractWanted writes what a step is to give its path to a new file in dir.
func (s Store) extractWanted(ctx context.Context, dir string, step *Step) (string, error) {
	if step.Merged != nil {
		return fspath.WriteTemp(dir, bytes.NewReader(step.Merged), 0o600)
	}
	return s.extract(ctx, dir, step.Path, step.Want.Content)
}

// sqliteTables returns what the plan does to the tables of SQLite files: the reverse of what its changes did.
func (p *Plan) sqliteTables() (edits []checkpoint.Edit) {
	for _, change := range slices.Backward(p.Changes) {
		for _, e := range change.Edits {
			key, _, ok := partOf(e)
			isRestored := func(step Step) bool { return step.Path == change.Abs(checkpoint.Name(key)) }
			if ok && !key.isServer() && slices.ContainsFunc(p.Steps, isRestored) {
				edits = append(edits, checkpoint.Edit{Path: e.Path, Before: e.After, After: e.Before})
			}
		}
	}
	return slices.DeleteFunc(edits, func(e checkpoint.Edit) bool { return e.Before == e.After })
}

// mergeSQLite is merge for a SQLite database: the tables that changed since an edit stay, if that left them alone.
func (p *planner) mergeSQLite(step *Step, e checkpoint.Edit) bool {
	if !canCompare(step.Want, e.Before, e.After) || !database.IsSQLite(step.Path) {
		return false
	}
	err := p.worker().InScratch(func(dir string) (err error) {
		var now database.Response
		if step.Merged == nil && step.Want.SameContent(step.Now) {
			now, err = p.worker().Ask(p.ctx, database.Request{Dir: dir, CopySQLite: step.Path})
		} else {
			now.File, err = p.extractWanted(p.ctx, dir, step)
		}
		if err != nil {
			return err
		}
		return p.mergeTables(p.ctx, step, e, now.File)
	})
	return err == nil
}

// mergeTables has a step want the database in the file now, without an edit.
func (s Store) mergeTables(ctx context.Context, step *Step, e checkpoint.Edit, now string) error {
	return s.withCopies(ctx, step.Path, e.Before, e.After, func(before, after string) error {
		merge := &database.Merge{Before: before, After: after, Now: now}
		if _, err := s.worker().Ask(ctx, database.Request{MergeSQLite: merge}); err != nil {
			return err
		}
		merged, err := os.ReadFile(before)
		if err == nil {
			step.Merged, step.Want.Content, step.Want.Size = merged, content.Of(merged, step.Now.Content), int64(len(merged))
		}
		return err
	})
}

// planSQLite makes one thing of each SQLite database and its journals. A database that stays one is
// restored through SQLite, so that a program which holds it open sees that. Any other loses its journals.
func (p *planner) planSQLite() {
	p.throughSQLite = map[string]bool{}
	for _, path := range p.planned() {
		step := p.steps[path]
		if main, isJournal := database.OfJournal(path); isJournal && database.IsSQLite(main) {
			if _, isPlanned := p.steps[main]; !isPlanned {
				p.leave(path, Collides)
			}
			continue
		}
		if step.Want.SameContent(step.Now) {
			continue
		}
		isOne := step.Now.Kind == checkpoint.File && database.MayBeSQLite(step.Now.Size) && database.IsSQLite(path)
		becomesOne := database.IsSQLiteHeader(step.Merged) || step.Merged == nil && p.isSQLite(p.ctx, path, step.Want)
		if isOne && becomesOne && !p.restoresJournal(path) {
			p.throughSQLite[path] = true
			continue
		}
		if becomesOne {
			p.remadeSQLite = append(p.remadeSQLite, path)
		}
		if (isOne || becomesOne) && step.renamedTo == "" {
			p.removeJournals(path)
		}
	}
}

// restoresJournal reports whether the plan has a journal's content, as when it reverses the removal of a database.
func (p *planner) restoresJournal(path string) bool {
	return slices.ContainsFunc(database.Journals[:], func(suffix string) bool { return p.steps[path+suffix].writes() })
}

func (p *planner) removeJournals(path string) {
	for _, suffix := range database.Journals {
		journal := path + suffix
		if _, isPlanned := p.steps[journal]; !isPlanned && fspath.Exists(journal) && !p.isLeft(journal) {
			if now, err := p.look(journal, checkpoint.Version{}); err == nil {
				p.steps[journal] = Step{Path: journal, Now: now}
			}
		}
		p.bind(path, journal)
	}
}

func (l *lockedDatabases) lockSQLite(step *Step) error {
	dir, err := l.scratch()
	if err != nil {
		return err
	}
	from := filepath.Join(dir, "wanted")
	request := database.Request{Dir: dir, RestoreSQLite: &database.RestoreSQLite{Path: step.Path, From: from}}
	locked, err := l.begin(l.Workspace.Show(step.Path), request, func(restored database.Response) error {
		_ = l.worker().NoteRestored(step.Path, restored.Header, from) // without it, a later undo sees a collision
		if step.Want.Mode == step.Now.Mode {
			return nil
		}
		return os.Chmod(step.Path, step.Want.Mode)
	})
	if database.CauseOf(err) == database.Damaged { // it is replaced as any file is
		l.commits = append(l.commits, func() error { return removeJournalsOf(step.Path) })
		return nil
	} else if err != nil {
		return err
	}
	l.done[step.Path] = true
	if err := l.saveSQLite(step, locked.File); err != nil {
		return err
	}
	wanted, err := l.extractWanted(l.ctx, dir, step)
	if err != nil {
		return err
	}
	return os.Rename(wanted, from)
}

func removeJournalsOf(path string) error {
	var errs []error
	for _, suffix := range database.Journals {
		errs = append(errs, os.RemoveAll(path+suffix))
	}
	return errors.Join(errs...)
}

// saveSQLite saves a copy of a locked database. If a program has written since the plan was made, it merges again.
func (l *lockedDatabases) saveSQLite(step *Step, copied string) error {
	planned := step.Now
	if err := l.worker().ResetCounters(step.Path, copied); err != nil {
		return err
	}
	saved, err := l.identify(l.ctx, copied, planned.Content)
	if err != nil || saved.ID == planned.Content {
		return err
	}
	step.Now.Content, step.Now.Size = saved.ID, saved.Size
	step.committed = false
	if err := l.mergeAgain(step, copied); !l.plan.Force {
		return err
	}
	return nil
}

// mergeAgain takes the plan's edits out of a copy of the database as it is now.
func (l *lockedDatabases) mergeAgain(step *Step, copied string) error {
	var own pathEdits
	for _, change := range l.plan.Changes {
		for e := range change.Files {
			if change.Abs(e.Path) == step.Path {
				own.add(e)
			}
		}
	}
	if len(own.edits) == 0 {
		return ErrStale
	}
	for _, e := range slices.Backward(own.edits) {
		if !canCompare(e.Before, e.After) {
			return ErrStale
		}
		if err := l.mergeTables(l.ctx, step, e, copied); err != nil {
			return ErrStale
		}
		if err := os.WriteFile(copied, step.Merged, 0o600); err != nil {
			return err
		}
	}
	return nil
}
