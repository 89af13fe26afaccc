package history

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/workspace"
)

// Project is the history of a project and its linked worktrees. It has a file for each session.
type Project struct {
	Root string // where the project lies now
	dir  state.Dir
}

const (
	folderName = "history"
	extension  = ".jsonl"
)

// Of returns the history of the workspace's project.
func Of(ws *workspace.Workspace) Project {
	return Project{Root: ws.MainProject(), dir: ws.ProjectState().Sub(folderName)}
}

// Projects returns the history of every project.
func Projects(dir state.Dir) (projects []Project) {
	for _, visit := range dir.Visits() {
		projects = append(projects, Project{Root: visit.Root, dir: visit.Dir.Sub(folderName)})
	}
	return projects
}

// Session returns the record of the session with an id, which may be empty.
func (p Project) Session(id string) Session { return Session{p.dir, state.Key(id) + extension} }

// asidePrefix starts the name of a day's record of what is no part of a turn.
const asidePrefix = "aside-"

// Aside returns the record for what is no part of a turn: undos, changes between calls, and the user's answers.
func (p Project) Aside(now time.Time) Session {
	return Session{p.dir, asidePrefix + now.Format(time.DateOnly) + extension}
}

// Sessions returns the records of the sessions that were active since a time, the most recent first.
func (p Project) Sessions(since time.Time) []Session {
	return slices.DeleteFunc(p.records(since), Session.isAside)
}

func (p Project) records(since time.Time) (records []Session) {
	active := map[Session]time.Time{}
	for _, name := range p.dir.Names() {
		s := Session{p.dir, name}
		active[s] = s.Active()
		if strings.HasSuffix(name, extension) && !active[s].Before(since) {
			records = append(records, s)
		}
	}
	slices.SortStableFunc(records, func(a, b Session) int { return active[b].Compare(active[a]) })
	return records
}

// Entries returns the entries of some kinds, or of all, from the records active since a time. They are oldest first.
func (p Project) Entries(since time.Time, kinds ...Kind) ([]Entry, error) {
	return p.gather(since, func(s Session) ([]Entry, error) { return s.Entries(kinds...) })
}

func (p Project) gather(since time.Time, read func(Session) ([]Entry, error)) ([]Entry, error) {
	const lag = 2 * time.Second // of a file's time behind the clock
	var all []Entry
	var errs []error
	for _, record := range p.records(since.Add(-lag)) {
		entries, err := read(record)
		all, errs = append(all, entries...), append(errs, err)
	}
	return inOrder(all), errors.Join(errs...)
}

// A session's record stays for keepDays after its last entry, unless newer ones fill keepBytes.
const (
	keepDays  = 90
	keepBytes = 50 << 20
)

// Expire removes old sessions. Those of the last days stay, whatever room they take.
func (p Project) Expire(ctx context.Context, now time.Time, days int) {
	var size int64
	for _, s := range p.records(time.Time{}) {
		size += s.dir.Length(s.name)
		isWanted := s.Active().After(now.AddDate(0, 0, -days))
		isSurplus := size > keepBytes || s.Active().Before(now.AddDate(0, 0, -keepDays))
		if ctx.Err() == nil && isSurplus && !isWanted {
			s.dir.Remove(s.name)
		}
	}
}

// Session is the record of one session, or a [Project.Aside].
// Values compare equal if they are the same session's.
type Session struct {
	dir  state.Dir
	name string
}

// Append adds an entry, whose text must be redacted. It is safe under concurrent hooks.
// It gives the entry's Stop, if any, its number.
func (s Session) Append(e Entry) error {
	var indexErr error
	if e.Fingerprint != "" {
		indexErr = Project{dir: s.dir}.updateStops(func(index *stopIndex) { index.add(e) })
	}
	if indexErr != nil && e.Stop != nil {
		e.Stop.Number = 0 // a later stop may be given the same
	}
	return errors.Join(indexErr, state.Append(s.dir, s.name, e))
}

func (s Session) isAside() bool { return strings.HasPrefix(s.name, asidePrefix) }

// Active returns when the session last recorded anything.
func (s Session) Active() time.Time { return s.dir.Modified(s.name) }

// Entries returns the entries of some kinds, or of all, oldest first.
func (s Session) Entries(kinds ...Kind) ([]Entry, error) {
	if len(kinds) == 0 {
		return s.read(state.Part{})
	}
	entries, err := s.read(state.Part{Keep: func(line []byte) bool {
		return slices.ContainsFunc(kinds, func(k Kind) bool { return bytes.Contains(line, []byte(`"kind":"`+k+`"`)) })
	}})
	return slices.DeleteFunc(entries, func(e Entry) bool { return !slices.Contains(kinds, e.Kind) }), err
}

// window is how much of a record is read at a time by hooks, whose cost must not grow with it.
const window = 64 << 10

// Ends returns the entries at both ends of the record, oldest first. For a short session these are all.
func (s Session) Ends() []Entry {
	if s.dir.Length(s.name) <= 2*window {
		entries, _ := s.read(state.Part{})
		return entries
	}
	first, _ := s.read(state.Part{Length: window})
	last, _ := s.read(state.Part{From: -window})
	return append(first, last...)
}

// Last returns the latest entry that belongs to a turn, which names the session and its agent.
func (s Session) Last() (last Entry, found bool) {
	size := int64(24 << 10)
	entries, _ := s.read(state.Part{From: -size})
	for len(entries) == 0 && size < s.dir.Length(s.name) { // a stop with many objections is a long line
		size *= 4
		entries, _ = s.read(state.Part{From: -size})
	}
	for _, e := range slices.Backward(entries) {
		if e.Turn > 0 {
			return e, true
		}
	}
	return Entry{}, false
}

// Turn returns the entries of a recent turn, oldest first. It reads from the end, and little of earlier turns.
func (s Session) Turn(number int) []Entry {
	isStart := func(e Entry) bool { return e.Kind == Prompted && e.Turn <= number }
	for size := int64(window); ; size *= 4 {
		entries, _ := s.read(state.Part{From: -size})
		if size >= s.dir.Length(s.name) || slices.ContainsFunc(entries, isStart) {
			return slices.DeleteFunc(entries, func(e Entry) bool { return e.Turn != number })
		}
	}
}

func (s Session) read(part state.Part) ([]Entry, error) {
	entries, err := state.RecordsIn[Entry](s.dir, s.name, part)
	return inOrder(entries), err
}

func inOrder(entries []Entry) []Entry {
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return entries
}
