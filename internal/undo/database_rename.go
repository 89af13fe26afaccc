package undo

import (
	"context"
	"os"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/database"
)

// renamedSQLite returns the SQLite files that a change renamed, leaving their journals behind.
// The content under the new name lacks what a journal holds, so the two are compared together.
func (u *update) renamedSQLite(change *Change) (moves []Move) {
	ctx, cancel := context.WithTimeout(u.ctx, compareTime)
	defer cancel()
	var gone, arrived []checkpoint.Edit
	logs := map[checkpoint.Name]checkpoint.Version{}
	for e := range change.Files {
		file := change.Abs(e.Path)
		switch main, isJournal := database.OfJournal(string(e.Path)); {
		case isJournal && string(e.Path) == main+"-wal":
			logs[checkpoint.Name(main)] = e.After
		case e.After.Kind == checkpoint.Absent && canCompare(e.Before):
			gone = append(gone, e)
		case e.Before.Kind == checkpoint.Absent && canCompare(e.After) && database.IsSQLite(file):
			arrived = append(arrived, e)
		}
	}
	for _, to := range arrived {
		i := slices.IndexFunc(gone, func(from checkpoint.Edit) bool {
			if log := logs[from.Path]; log.Size > 0 {
				return u.addUpTo(ctx, change.Abs(to.Path), to.After, log, from.Before)
			}
			return to.After.SameContent(from.Before)
		})
		if i >= 0 {
			moves = append(moves, Move{From: gone[i].Path, To: to.Path})
			gone = slices.Delete(gone, i, i+1)
		}
	}
	return moves
}

// addUpTo reports whether a SQLite file and a write-ahead log together hold a database.
func (s Store) addUpTo(ctx context.Context, path string, file, log, whole checkpoint.Version) (same bool) {
	err := s.withCopies(ctx, path, file, log, func(file, log string) error {
		if err := os.Rename(log, file+"-wal"); err != nil {
			return err
		}
		sum, err := s.Look(ctx, file, whole)
		same = sum.SameContent(whole)
		return err
	})
	return err == nil && same
}

// bindRenamedSQLite ties together the two names of each renamed SQLite file. Where nothing else has happened to them,
// the file itself is to return to its journals, so that a program which holds it open loses no write.
func (p *planner) bindRenamedSQLite() {
	for _, change := range p.Request.Changes {
		for _, move := range change.RenamedSQLite {
			from, to := change.Abs(move.From), change.Abs(move.To)
			p.histories[to].sources = append(p.histories[to].sources, from)
			p.need(to, from, SourceStays)
			p.need(from, to, GroupStays)
			if !p.isOnlyRenamed(change, from, to) {
				continue
			}
			p.histories[from].renamedTo = to
			for _, suffix := range database.Journals {
				delete(p.histories, from+suffix)
			}
		}
	}
}

// isOnlyRenamed reports whether a database's two names and its journals are as the change that renamed it left them.
func (p *planner) isOnlyRenamed(change *Change, from, to string) bool {
	isTouched := func(other *Change) bool { return other != change && other.Touches([]string{from, to}) }
	hasJournal := func(suffix string) bool { return fspath.Exists(to + suffix) }
	if slices.ContainsFunc(p.Request.Changes, isTouched) || slices.ContainsFunc(database.Journals[:], hasJournal) {
		return false
	}
	return !slices.ContainsFunc([]string{from, to, from + "-wal", from + "-journal"}, func(path string) bool {
		var asLeft checkpoint.Version
		if h := p.histories[path]; h != nil {
			asLeft = h.edits[0].After
		}
		now, err := p.look(path, asLeft)
		return err != nil || !now.SameContent(asLeft)
	})
}
