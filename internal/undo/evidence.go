package undo

import (
	"os"
	"path"
	"runtime"
	"slices"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/plan/effect"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
	"grapnel/internal/undo/database"
)

// Evidence is what the disk showed of a change's files when it was recorded, and no longer shows later.
type Evidence struct {
	// MovedIn lists the arrived files that are older than the call, and came from where no checkpoint looks.
	MovedIn []checkpoint.Name `json:"moved_in,omitempty"`
	// RenamedSQLite lists the SQLite files that got a new name, by the change's paths.
	RenamedSQLite []Move `json:"renamed_sqlite,omitempty"`
	// Overlapped lists the files that the user may have saved while the call ran.
	Overlapped []checkpoint.Name `json:"overlapped,omitempty"`
	// MovedAway lists the paths that the call's plan showed it to move, and that did arrive elsewhere.
	MovedAway []checkpoint.Name `json:"moved_away,omitempty"`
}

// A Move is a rename. In a call's plan it is of something that exists, and both paths are absolute.
type Move struct {
	From checkpoint.Name `json:"from"`
	To   checkpoint.Name `json:"to"`
}

func plannedMoves(effects []effect.Effect) (moves []Move) {
	leaving := map[string]bool{}
	for _, e := range effects {
		if e.Kind == effect.Move && e.Local() {
			leaving[e.Path] = true
		}
		if e.From == "" || !e.Local() || len(moves) == mostWatched {
			continue
		}
		if from := fspath.RealParent(e.From); leaving[from] && fspath.Exists(from) {
			moves = append(moves, Move{checkpoint.Name(from), checkpoint.Name(e.Path)})
		}
	}
	return moves
}

// A callStart is what has to be known from before a call to read the evidence after it.
type callStart struct {
	Clock time.Time `json:"clock"` // the system's own, by which it dates files
	Moves []Move    `json:"moves,omitempty"`
}

// examine completes a change's moves, and adds what its checkpoints alone do not show.
func (r *round) examine(call *openCall, change *Change) {
	for _, move := range call.Start.Moves {
		change.addSource(move)
		if fspath.Exists(string(move.To)) {
			change.MovedAway = append(change.MovedAway, relative(r.root, string(move.From)))
		}
	}
	change.RenamedSQLite = r.renamedSQLite(change)
	change.MovedIn = slices.DeleteFunc(change.olderThan(call.Start.Clock), func(name checkpoint.Name) bool {
		owner, _ := database.OfJournal(string(name))
		isPart := func(move Move) bool { return move.To == name || string(move.From) == owner }
		return slices.ContainsFunc(change.RenamedSQLite, isPart)
	})
	if change.Certainty == Certain {
		change.Overlapped = r.overlapped(call, change)
	}
}

// addSource records the old place of what was moved from outside the checkpoint, so that undo puts it back there.
func (c *Change) addSource(move Move) {
	from, to := string(move.From), string(move.To)
	source := relative(c.Root, from)
	isRecorded := slices.ContainsFunc(c.Edits, func(e checkpoint.Edit) bool { return e.Path == source })
	if isRecorded || fspath.Exists(from) {
		return
	}
	for _, e := range c.Edits {
		if below, arrived := fspath.Rel(to, c.Abs(e.Path)); arrived && e.After.Kind != checkpoint.Absent {
			c.Edits = append(c.Edits, checkpoint.Edit{
				Path: relative(c.Root, fspath.Abs(from, below)), Before: e.After, Unsaved: e.After.Kind == checkpoint.File,
			})
		}
	}
	slices.SortStableFunc(c.Edits, func(a, b checkpoint.Edit) int { return comparePaths(string(a.Path), string(b.Path)) })
}

// olderThan returns the change's arrivals that existed before a time, and whose old names it does not show.
func (c *Change) olderThan(start time.Time) (names []checkpoint.Name) {
	const tick = 20 * time.Millisecond // the clock of files lags by less than this
	start = start.Add(-tick)
	losesRepo := func(r checkpoint.RepoChange) bool { return r.Renewed && r.Before != checkpoint.Head{} }
	if slices.ContainsFunc(c.Repos, losesRepo) { // its folder may have a new name, and its files are not told by content
		return nil
	}
	departed := departuresOf(c)
	removesFiles := slices.ContainsFunc(c.Edits, func(e checkpoint.Edit) bool {
		return e.Before.Kind == checkpoint.File && e.After.Kind != checkpoint.File
	})
	for e := range c.Files {
		file := c.Abs(e.Path)
		if !carriesContent(e.After, e.Before) || e.Before.Kind == checkpoint.File && !e.Replaced {
			continue
		}
		born := fspath.Born(file)
		if born.IsZero() || !born.Before(start) {
			continue
		}
		_, hasSource := departed.take(e)
		modified := modifiedAt(file)
		mayBeMovedAndEdited := removesFiles && modified.After(start)
		isLinked := e.After.Size <= content.Small && content.HasOtherNames(file) // the store may link a larger one
		// There a program that dates a file back, as tar does, dates its birth back too.
		isBackdated := runtime.GOOS == "darwin" && born.Equal(modified)
		if !hasSource && !mayBeMovedAndEdited && !isLinked && !isBackdated {
			names = append(names, e.Path)
		}
	}
	return names
}

func modifiedAt(file string) time.Time {
	info, err := os.Lstat(file)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// overlapped returns the files of a change that the call does not name, and that look saved by a person:
// one that is open in an editor, or that was written on its own in the midst of a slow call.
func (r *round) overlapped(call *openCall, change *Change) (names []checkpoint.Name) {
	const (
		mostFiles = 100 // a larger change is a program's
		slow      = 10 * time.Second
		apart     = 2 * time.Second // from the call's start, its end, and its other writes
	)
	files := slices.Collect(change.Files)
	if len(files) > mostFiles {
		return nil
	}
	began := call.Began
	if r.waitedUntil.After(began) {
		began = r.waitedUntil
	}
	written := map[checkpoint.Name]time.Time{}
	for _, e := range files {
		written[e.Path] = modifiedAt(change.Abs(e.Path))
	}
	for _, e := range files {
		if e.After.Kind != checkpoint.File || e.FromGit || call.names(r.root, e.Path) {
			continue
		}
		at := written[e.Path]
		isMidway := r.now.Sub(began) >= slow && at.Sub(began) > apart && r.now.Sub(at) > apart
		isAlone := !slices.ContainsFunc(files, func(other checkpoint.Edit) bool {
			return other.Path != e.Path && written[other.Path].Sub(at).Abs() < apart
		})
		if isMidway && isAlone || isOpenInEditor(change.Abs(e.Path)) {
			names = append(names, e.Path)
		}
	}
	return names
}

// isOpenInEditor looks for the file that Vim, Emacs, Kate, LibreOffice or Office keeps beside one that it has open.
func isOpenInEditor(file string) bool {
	dir, name := fspath.Dir(file), path.Base(file)
	marks := []string{"." + name + ".swp", ".#" + name, "." + name + ".kate-swp", ".~lock." + name + "#", "~$" + name}
	return slices.ContainsFunc(marks, func(mark string) bool { return fspath.Exists(dir + "/" + mark) })
}
