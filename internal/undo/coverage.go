package undo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/workspace"
)

// Explain says in a few words why something is not saved, and names the limit if there is one.
func (s Store) Explain(cause checkpoint.Cause) string {
	folder := s.Workspace.Show(string(s.Workspace.State))
	switch cause {
	case checkpoint.TooLarge:
		return fmt.Sprintf("too large for undo.max_megabytes = %d", s.Limits.MaxMegabytes)
	case checkpoint.TooMany:
		return fmt.Sprintf("past the limit of %s in an untracked folder, or %s in all",
			text.Count(mostFolderFiles, "file"), text.Count(mostFiles, "file"))
	case checkpoint.TooSlow, checkpoint.NeverInTime:
		return "not copied in the few seconds that a checkpoint has"
	case checkpoint.Unreadable:
		return "not readable"
	case checkpoint.Unwritable:
		return folder + " cannot be written"
	case checkpoint.NoLinks:
		return "too large to copy to " + folder + ", where it cannot be hard-linked"
	case checkpoint.NoGit:
		return "git failed or was too slow"
	case checkpoint.DiskFull:
		return "too little room on the disk of " + folder
	case checkpoint.EditedInPlace:
		return "edited in place before there was time or room to copy it"
	case checkpoint.Changing:
		return "being written, or locked, whenever it was read"
	}
	return "past a limit, or not readable"
}

// NotSaved names what a change destroyed that it cannot bring back, each with the reason.
// Many files with one reason are named together.
func (s Store) NotSaved(change *Change) (descriptions []string) {
	byCause := map[checkpoint.Cause][]string{}
	for _, e := range change.Edits {
		lostFile := !isData(e) && e.Before.Missing() && !e.Before.SameContent(e.After)
		if lostFolder := e.Partial && e.After.Kind != checkpoint.Folder; lostFile || lostFolder {
			byCause[e.BeforeGap] = append(byCause[e.BeforeGap], s.Workspace.Show(outsideGitDir(change.Abs(e.Path))))
		}
	}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		descriptions = append(descriptions, text.Fit(slices.Compact(byCause[cause]), 80)+" ("+s.Explain(cause)+")")
	}
	if tables := change.UnsavedTables(); len(tables) > 0 {
		descriptions = append(descriptions, text.Fit(tables, 80)+" (past a limit, or not readable)")
	}
	if expired := s.Expired(change.ID); len(expired) > 0 {
		descriptions = append(descriptions, text.Fit(expired, 80)+" (removed to make room)")
	}
	return descriptions
}

// outsideGitDir returns the .git folder that holds a path, or else that path.
func outsideGitDir(path string) string {
	if checkout, _, inside := strings.Cut(path, "/.git/"); inside {
		return checkout + "/.git"
	}
	return path
}

// An Exposure is some files of one folder that a call could destroy for good, all for one reason.
type Exposure struct {
	// Path is absolute. It is the file or folder itself if there is one, and otherwise the folder that holds them all.
	Path  string `json:"path"`
	Count int    `json:"count"`
	Bytes int64  `json:"bytes"` // without the folders that are not listed
	// Reason says why they are not saved. It is "" if they are linked, and so safe from all but an edit in place.
	Reason string `json:"reason,omitempty"`
}

// Title names the files for people.
func (e Exposure) Title(ws *workspace.Workspace) string {
	if e.Count > 1 {
		return text.Count(e.Count, "path") + " in " + ws.Show(e.Path)
	}
	return ws.Show(e.Path)
}

// Exposures returns what the latest checkpoint of this checkout left out, and what
// it holds only by hard links. Each has the largest first, and neither is nil.
func (s Store) Exposures() (uncovered, linked []Exposure) {
	uncovered, linked = []Exposure{}, []Exposure{}
	root := s.Root()
	latest, err := checkpoint.Read(s.checkpoints(), s.checkoutAt(root).key())
	if err != nil {
		return uncovered, linked // there is none yet
	}
	type group struct {
		top   string
		cause checkpoint.Cause
	}
	groups := map[group]Exposure{}
	for _, exposed := range latest.Exposed() {
		top, _, _ := strings.Cut(exposed.Path, "/")
		key, path := group{top, exposed.Cause}, outsideGitDir(fspath.Abs(root, exposed.Path))
		e := cmp.Or(groups[key], Exposure{Path: path})
		for !fspath.Within(e.Path, path) {
			e.Path = fspath.Dir(e.Path)
		}
		e.Count, e.Bytes = e.Count+1, e.Bytes+exposed.Size
		groups[key] = e
	}
	for key, e := range groups {
		if key.cause == checkpoint.EditedInPlace {
			linked = append(linked, e)
		} else {
			e.Reason = s.Explain(key.cause)
			uncovered = append(uncovered, e)
		}
	}
	slices.SortFunc(uncovered, largestFirst)
	slices.SortFunc(linked, largestFirst)
	return uncovered, linked
}

func largestFirst(a, b Exposure) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Reason, b.Reason))
}

// CatchUp copies, for a moment, the files that the store holds only by hard links.
// It is for the end of a turn, when no call waits. It does nothing, quickly, if there are none.
func (s Store) CatchUp(ctx context.Context, now time.Time) (Outcome, error) {
	if !s.content().HasLinks() || !s.IsWhole() {
		return Outcome{}, nil
	}
	return s.update(ctx, now, func(u *update) error {
		r := u.newRound(s.checkoutAt(s.Root()))
		r.whole, r.pause, r.scanner.CatchUp = true, true, true
		return r.run()
	})
}
