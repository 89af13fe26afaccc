package history

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/workspace"
)

// The files of format 1, which had a log for the machine, turns and notes for each session, and a journal
// for each project.
const (
	oldLog     = "log.jsonl"
	olderLog   = "log.1.jsonl"
	oldTurns   = "turns.jsonl"
	oldNotes   = "notes.jsonl"
	oldJournal = "journal"
	oldStopped = "stopped.json" // the latest stopped call, which the log has too
)

// Migrate moves the stores of format 1 into the history. Session is the id of the running one, or "".
// It does nothing, quickly, if there are none.
//
// A store is removed only once its entries are on record, and no entry is added twice. So a migration
// that is killed, or that fails, is finished by the next.
func Migrate(ctx context.Context, ws *workspace.Workspace, session string) error {
	signs := []string{ws.State.Path(oldLog), ws.ProjectState().Path(oldJournal), ws.State.Session(session).Path(oldTurns)}
	isOld := func(name string) bool { return fspath.Exists(ws.State.Sessions().Sub(name).Path(oldTurns)) }
	isDue := slices.ContainsFunc(signs, fspath.Exists) ||
		session == "" && slices.ContainsFunc(ws.State.Sessions().Names(), isOld)
	if !isDue {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	unlock, err := ws.State.Lock(ctx, "migrate")
	if err != nil {
		return fmt.Errorf("wait for the migration of the history: %w", err)
	}
	defer unlock()
	m := &migration{ws: ws, projects: map[string]Project{}, entries: map[Session][]Entry{}}
	if err := errors.Join(m.readSessions(), m.readLog(), m.readJournals()); err != nil {
		return fmt.Errorf("read the earlier history: %w", err)
	}
	for session, entries := range m.entries {
		if err := appendMissing(session, entries); err != nil {
			return fmt.Errorf("migrate the history: %w", err)
		}
	}
	for _, source := range slices.Backward(m.sources) { // the notes go last, since they say more than the rest
		source.dir.Remove(source.name)
	}
	return nil
}

type migration struct {
	ws       *workspace.Workspace
	projects map[string]Project // by the root that an old store gives
	entries  map[Session][]Entry
	sources  []source
}

type source struct {
	dir  state.Dir
	name string
}

// project returns the history of the project that once had a root.
func (m *migration) project(root string) Project {
	project, known := m.projects[root]
	if !known {
		ws := m.ws.At(root)
		if _, err := ws.ProjectState().Record(); err != nil {
			ws.Visit(time.Now())
		}
		project = Of(ws)
		m.projects[root] = project
	}
	return project
}

func (m *migration) readSessions() error {
	type oldTurn struct {
		Turn
		Session string `json:"session"`
		Client  string `json:"client"`
		Project string `json:"project"`
	}
	for _, name := range m.ws.State.Sessions().Names() {
		dir := m.ws.State.Sessions().Sub(name)
		turns, turnsErr := state.Records[oldTurn](dir, oldTurns)
		notes, notesErr := state.Records[Entry](dir, oldNotes)
		if err := errors.Join(turnsErr, notesErr); err != nil {
			return err
		}
		m.sources = append(m.sources, source{dir, oldTurns}, source{dir, oldNotes})
		if len(turns) == 0 {
			continue // no view showed such notes, and the log has their verdicts
		}
		last := turns[len(turns)-1]
		entries := fromNotes(notes)
		for _, t := range turns {
			entries = append(entries, Entry{Time: t.Began, Kind: Prompted, Turn: t.Number, Subject: t.Prompt})
		}
		for i := range entries {
			entries[i].Session, entries[i].Client = last.Session, last.Client
		}
		m.entries[m.project(last.Project).Session(last.Session)] = entries
	}
	return nil
}

// fromNotes gives calls their ids. A note of an approval named its call by the command.
func fromNotes(notes []Entry) []Entry {
	const approved Kind = "approved"
	asked := map[string]string{}
	for i := range notes {
		switch n := &notes[i]; {
		case n.Kind == approved && n.Rule == "":
			n.Kind, n.Call, n.Outcome, n.Subject = Returned, asked[n.Subject], Succeeded, ""
		case n.Kind == approved:
			n.Kind, n.Call = Allowed, NewCallID(n.Time)
		case n.BeginsCall():
			n.Call = NewCallID(n.Time)
			asked[n.Subject] = n.Call
		}
	}
	return notes
}

func (m *migration) readLog() error {
	kinds := map[string]Kind{"deny": Denied, "ask": Asked, "allowed": Allowed, "snapshot": Changed}
	for _, name := range []string{oldLog, olderLog} {
		lines, err := state.Records[LogEntry](m.ws.State, name)
		if err != nil {
			return err
		}
		m.sources = append(m.sources, source{m.ws.State, name})
		for _, line := range lines {
			e := Entry{
				Time: line.Time, Kind: kinds[line.Kind], Session: line.Session, Client: line.Client,
				Call: NewCallID(line.Time), Tool: line.Tool, Rule: line.Rule, Subject: line.Command, Detail: line.Reason,
				Change: Change{ID: line.Snapshot, OnlyCopy: line.Snapshot != ""},
			}
			session := m.project(line.Project).Session(line.Session)
			m.entries[session] = append(m.entries[session], e)
		}
	}
	return nil
}

func (m *migration) readJournals() error {
	type oldEntry struct {
		Time    time.Time `json:"time"`
		Branch  string    `json:"branch"`
		Request string    `json:"request"`
		Files   []string  `json:"files"`
		Commits []string  `json:"commits"` // each a short id and a subject
	}
	dirs := []state.Dir{m.ws.ProjectState()}
	for _, visit := range m.ws.State.Visits() {
		dirs = append(dirs, visit.Dir)
	}
	for _, dir := range dirs {
		m.sources = append(m.sources, source{dir, oldJournal}, source{dir, oldStopped})
		for _, name := range dir.Sub(oldJournal).Names() {
			old, err := state.Read[oldEntry](dir.Sub(oldJournal), name)
			if errors.Is(err, state.ErrNewer) {
				return err
			} else if err != nil {
				continue // it was never recalled
			}
			change := Change{Files: old.Files}
			for _, commit := range slices.Backward(old.Commits) {
				id, subject, _ := strings.Cut(commit, " ")
				change.Commits = append(change.Commits, Commit{ID: id, Subject: subject})
			}
			// Its turn is unknown, so only the journal shows it.
			session := Session{dir.Sub(folderName), strings.TrimSuffix(name, ".json") + extension}
			m.entries[session] = append(m.entries[session],
				Entry{Time: old.Time, Kind: Prompted, Subject: old.Request},
				Entry{Time: old.Time, Kind: Changed, Change: change},
				Entry{Time: old.Time, Kind: Ended, Subject: old.Branch})
		}
	}
	return nil
}

// appendMissing adds the entries that the record lacks. The log and the notes both held verdicts, each
// with something that the other lacked.
func appendMissing(session Session, entries []Entry) error {
	type identity struct {
		time          int64
		kind          Kind
		subject, call string
	}
	identify := func(e Entry) identity {
		if e.BeginsCall() { // an ask that an agent could not put was noted as a denial
			e.Kind = Called
		}
		return identity{e.Time.UnixNano(), e.Kind, e.Subject, e.Call}
	}
	recorded, err := session.Entries()
	if err != nil {
		return err
	}
	seen, tools := map[identity]bool{}, map[identity]string{}
	for _, e := range recorded {
		seen[identify(e)] = true
	}
	for _, e := range entries {
		tools[identify(e)] = max(tools[identify(e)], e.Tool)
	}
	for _, e := range inOrder(entries) {
		if seen[identify(e)] {
			continue
		}
		seen[identify(e)], e.Tool = true, tools[identify(e)]
		if err := session.Append(e); err != nil {
			return err
		}
		recorded = append(recorded, e)
	}
	if len(recorded) == 0 {
		return nil
	}
	return session.dir.Touch(session.name, inOrder(recorded)[len(recorded)-1].Time) // sessions are ordered by it
}
