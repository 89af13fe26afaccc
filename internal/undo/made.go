package undo

import (
	"context"
	"slices"
	"strconv"

	"grapnel/internal/undo/checkpoint"
)

// madeFiles holds, by absolute path, the versions that calls have made out of none of the user's uncommitted work.
type madeFiles map[string]checkpoint.Version

// has reports whether the version that an edit of a change replaced is among them.
func (m madeFiles) has(c *Change, e checkpoint.Edit) bool {
	return m[c.Abs(e.Path)].SameContent(e.Before)
}

// follow takes in the next change. Only the edits that count can add a version.
func (m madeFiles) follow(c *Change, counts func(checkpoint.Edit) bool) {
	replacedWork := func(e checkpoint.Edit) bool { return e.Unsaved && !m.has(c, e) }
	removedWork := false // then any file that the call wrote may hold that work, as after mv or gzip
	for e := range c.Files {
		removedWork = removedWork || e.After.Kind != checkpoint.File && replacedWork(e)
	}
	for _, e := range c.Edits {
		mayHoldWork := replacedWork(e) || removedWork && !slices.Contains(c.Authored, e.Path)
		if mayHoldWork || !counts(e) {
			delete(m, c.Abs(e.Path))
		} else {
			m[c.Abs(e.Path)] = e.After
		}
	}
}

// OwnWork returns a test for the files that hold no uncommitted work but what these
// changes, oldest first, put there, and that nobody has touched since.
func OwnWork(ctx context.Context, changes []*Change) func(file string) bool {
	own := madeFiles{}
	for _, change := range changes {
		own.follow(change, func(e checkpoint.Edit) bool { return change.Certainty == Certain && !inGitDir(string(e.Path)) })
	}
	return func(file string) bool {
		if !holdsData(own[file]) {
			return false
		}
		present, err := checkpoint.Look(ctx, file, own[file])
		return err == nil && present.SameContent(own[file])
	}
}

// generated returns the files that programs, and not the model, have made lately.
func (u *update) generated() madeFiles {
	const recent = 50
	files := madeFiles{}
	for id := max(1, u.LastID-recent+1); id <= u.LastID; id++ {
		change, err := u.Get(strconv.Itoa(id))
		if err != nil || change.IsUndo() || change.Certainty == Between {
			continue
		}
		files.follow(change, func(e checkpoint.Edit) bool {
			return holdsData(e.After) && !slices.Contains(change.Authored, e.Path)
		})
	}
	return files
}

// DestroyedUserFiles returns, by the id of the change, the files that some changes deleted or wiped out, that git
// could not give back, and that no earlier one of them had made. The changes are oldest first.
func (s Store) DestroyedUserFiles(ctx context.Context, changes []*Change) map[string][]string {
	destroyed, made := map[string][]string{}, madeFiles{}
	for _, change := range changes {
		for _, e := range s.replacedWork(ctx, change) {
			file := change.Abs(e.Path)
			if !made.has(change, e) && (e.After.Kind != checkpoint.File || s.isWipedOut(ctx, file, e, nil)) {
				destroyed[change.ID] = append(destroyed[change.ID], file)
			}
		}
		made.follow(change, func(checkpoint.Edit) bool { return true })
	}
	return destroyed
}
