package report

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/git"
	"grapnel/internal/history"
	"grapnel/internal/undo"
	"grapnel/internal/undo/checkpoint"
)

// changed is the kind of event of a call that changed files.
const changed = "changed"

// addChanges adds what the turn's calls did to files and repositories.
func (r *Reader) addChanges(ctx context.Context, t *Turn, changes []*undo.Change, entries []history.Entry) {
	if len(changes) == 0 {
		return
	}
	made := map[string][]history.Commit{}
	for _, e := range entries {
		made[e.Change.ID] = append(made[e.Change.ID], e.Change.Commits...)
	}
	own := map[string]bool{}
	for _, change := range changes {
		t.seenAt(change.Time)
		if e := r.changeEvent(change); len(e.files) > 0 {
			t.addEvent(e)
		}
		r.addDatabaseEvents(t, change)
		r.addLoss(ctx, t, change)
		r.addCommits(ctx, t, change, made[change.ID])
		for file, inGit := range undo.FromGit([]*undo.Change{change}) {
			own[file] = own[file] || !inGit || len(made[change.ID]) > 0
		}
	}
	r.addFiles(ctx, t, r.Store.Net(changes), own)
	t.Databases = undo.Databases(changes...)
	t.Undone = !slices.ContainsFunc(changes, func(c *undo.Change) bool { return !r.undone[c.ID] })
	if !t.Undone {
		t.Undo = undo.TurnCommand(changes)
	}
}

// addUnkept adds, from the history alone, the files of changes that have expired, were purged or are damaged.
func (r *Reader) addUnkept(t *Turn, changes []*undo.Change, entries []history.Entry) {
	kept := map[string]bool{"": true}
	for _, change := range changes {
		kept[change.ID] = true
	}
	latest := history.LatestChanges(entries)
	for _, e := range entries {
		if kept[e.Change.ID] || latest.IsOutdated(e) {
			continue
		}
		_, err := r.Store.Get(e.Change.ID)
		if err == nil {
			continue // it turned out to be the user's, or another call's
		}
		if !errors.Is(err, undo.ErrNoChange) {
			t.unreadable = append(t.unreadable, e.Change.ID)
		}
		for _, name := range e.Change.Files {
			file := File{Path: r.clean(name), Status: Modified, Uncounted: "no longer kept"}
			if !slices.ContainsFunc(t.Files, func(f File) bool { return f.Path == file.Path }) {
				t.Files = append(t.Files, file)
			}
		}
	}
}

func (r *Reader) changeEvent(change *undo.Change) Event {
	e := Event{Time: change.Time, Kind: changed, Tone: Plain}
	for _, file := range r.Store.Net([]*undo.Change{change}) {
		e.files = append(e.files, r.Store.Workspace.Show(file.Path))
	}
	// A file tool's subject is the path, which the event gives already.
	isAboutFile := len(e.files) == 1 && strings.HasSuffix(change.Command, "/"+e.files[0])
	if !isAboutFile {
		e.Subject = r.clean(change.Command)
	}
	for i := range e.files[:min(len(e.files), namedFiles)] {
		e.files[i] = r.clean(e.files[i])
	}
	e.Detail = text.List(e.files, namedFiles)
	return e
}

func (r *Reader) addDatabaseEvents(t *Turn, change *undo.Change) {
	for _, d := range undo.Databases(change) {
		t.addEvent(Event{
			Time: change.Time, Kind: "database", Tone: Plain, Subject: r.clean(d.String()), Detail: r.clean(change.Command),
		})
	}
}

// namedFiles is how many files an event names.
const namedFiles = 4

// joinChanges makes one event of each run of edits.
func joinChanges(events []Event) []Event {
	isEdit := func(e Event) bool { return e.Kind == changed && e.Subject == "" }
	joined := events[:0]
	for _, e := range events {
		if len(joined) == 0 || !isEdit(e) || !isEdit(joined[len(joined)-1]) {
			joined = append(joined, e)
			continue
		}
		run := &joined[len(joined)-1]
		run.files = text.AppendNew(run.files, e.files[0])
		run.Detail = text.List(run.files, namedFiles)
	}
	return joined
}

// addLoss adds the work that a change destroyed with no warning, and the user's own files that it destroyed.
func (r *Reader) addLoss(ctx context.Context, t *Turn, change *undo.Change) {
	loss := Loss{What: slices.Clone(change.Lost), Command: r.clean(change.Command), Undo: "grapnel undo " + change.ID}
	for _, file := range r.deleted[change.ID] {
		loss.What = text.AppendNew(loss.What, r.Store.Workspace.Show(file))
	}
	if len(loss.What) == 0 {
		return
	}
	missing := map[string]bool{} // of each name
	for _, name := range loss.What {
		missing[name] = true
	}
	for _, gap := range r.Store.NotSaved(change) {
		loss.Gaps = append(loss.Gaps, r.clean(gap))
	}
	expired := r.Store.Expired(change.ID)
	for _, e := range change.Edits {
		file := change.Abs(e.Path)
		name := r.Store.Workspace.Show(file)
		switch {
		case !missing[name]:
		case e.Before.Missing() || e.Partial || slices.Contains(expired, name):
			loss.NotSaved = append(loss.NotSaved, r.clean(name))
		default:
			present, err := checkpoint.Look(ctx, file, e.Before)
			if err == nil && present.SameContent(e.Before) {
				delete(missing, name)
			}
		}
	}
	loss.NotSaved = append(loss.NotSaved, change.UnsavedTables()...)
	loss.Undone = r.undone[change.ID] && loss.Gaps == nil || len(missing) == 0
	for i, name := range loss.What {
		loss.What[i] = r.clean(name)
	}
	e := Event{Time: change.Time, Kind: "lost", Tone: Bad, Subject: text.List(loss.What, namedFiles)}
	switch {
	case loss.Undone:
		e.Tone, e.Detail = Plain, "Uncommitted work, which has been brought back."
	case loss.Gaps != nil:
		e.Detail = "Uncommitted work. " + loss.gap()
	default:
		e.Detail = "Uncommitted work, which `" + loss.Undo + "` brings back."
	}
	t.Lost = append(t.Lost, loss)
	t.addEvent(e)
}

// addCommits adds those of a change's commits that survive, under the ids that they have now.
func (r *Reader) addCommits(ctx context.Context, t *Turn, change *undo.Change, made []history.Commit) {
	if len(made) == 0 {
		return
	}
	var present []git.CommitInfo
	oldest := slices.MinFunc(made, func(a, b history.Commit) int { return int(a.Authored - b.Authored) })
	for _, moved := range change.Repos {
		repo, found := r.Store.Workspace.Repo(change.Abs(moved.Path))
		if !found { // a worktree that is gone
			repo, _ = r.Store.Workspace.Repo(r.Store.Workspace.Project)
		}
		present = append(present, repo.CommitsSince(ctx, time.Unix(oldest.Authored, 0))...)
	}
	subject := func(c git.CommitInfo) string { return text.Line(r.clean(c.Subject), history.LongestCommitSubject) }
	for _, commit := range made {
		i := slices.IndexFunc(present, func(c git.CommitInfo) bool { return c.ID == commit.ID })
		if i < 0 {
			isRebased := func(c git.CommitInfo) bool { return c.Authored == commit.Authored && subject(c) == commit.Subject }
			i = slices.IndexFunc(present, isRebased)
		}
		if i < 0 || r.counted[present[i].ID] {
			continue
		}
		r.counted[present[i].ID] = true
		survivor := Commit{ID: present[i].ID, Branch: r.clean(commit.Branch), Subject: subject(present[i])}
		t.Commits = append(t.Commits, survivor)
		title := ShortID(survivor.ID) + " " + survivor.Subject
		t.addEvent(Event{Time: change.Time, Kind: "commit", Tone: Good, Subject: title})
	}
}
