package undo

import (
	"bytes"
	"context"
	"path"
	"slices"
	"unicode"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git/loss"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
	"grapnel/internal/undo/database"
)

// replacedWork returns the edits that deleted or rewrote uncommitted work, which is now nowhere else.
// A folder is among them if it is gone and was too large to list.
func (s Store) replacedWork(ctx context.Context, c *Change) (edits []checkpoint.Edit) {
	kept := map[content.ID]bool{}
	unreadSizes := map[int64]bool{} // of the new files that were not read, and may have been moved here
	hasUnlistedFolder := false      // likewise
	for _, e := range c.Edits {
		kept[e.After.Content] = true
		if e.Before.Kind != checkpoint.Absent {
			continue
		}
		if e.After.Content.IsHeld() || e.After.Missing() {
			unreadSizes[e.After.Size] = true
		}
		hasUnlistedFolder = hasUnlistedFolder || e.After.Kind == checkpoint.Folder && e.AfterGap.LosesFiles()
	}
	stashed, onlyStaged := s.stashedBy(ctx, c), c.onlyStaged()
	for _, e := range c.Edits {
		file := c.Abs(e.Path)
		isFile := e.Before.Kind == checkpoint.File && e.Before.Size > 0 && (e.Unsaved || onlyStaged[file])
		isFolder := e.Partial && e.After.Kind != checkpoint.Folder && !hasUnlistedFolder
		isWork := (isFile || isFolder) && !inGitDir(string(e.Path)) && !loss.LooksDisposable(path.Base(file))
		mayHaveMoved := e.After.Kind == checkpoint.Absent && (isFile && unreadSizes[e.Before.Size] || c.movedAway(e.Path))
		isKept := e.Before.Content != "" && kept[e.Before.Content] || stashed[file] || mayHaveMoved
		if isWork && !isKept {
			edits = append(edits, e)
		}
	}
	return edits
}

// stashedBy returns the files that a change put into a stash.
func (s Store) stashedBy(ctx context.Context, c *Change) map[string]bool {
	files := map[string]bool{}
	for _, r := range c.Repos {
		for _, stash := range r.NewStashes {
			repo, _ := s.Workspace.Repo(c.Abs(r.Path))
			for _, name := range repo.StashedPaths(ctx, stash) {
				files[fspath.Abs(c.Abs(r.Path), name)] = true
			}
		}
	}
	return files
}

// onlyStaged returns the files whose content git had only in the index, until the change took it out.
func (c *Change) onlyStaged() map[string]bool {
	files := map[string]bool{}
	for _, r := range c.Repos {
		for _, staged := range r.Staged {
			files[absolute(c.Abs(r.Path), staged.Path)] = staged.Uncommitted && r.Before.Commit == r.After.Commit
		}
	}
	return files
}

func (c *Change) movedAway(name checkpoint.Name) bool {
	return slices.ContainsFunc(c.MovedAway, func(from checkpoint.Name) bool {
		return fspath.Within(c.Abs(from), c.Abs(name))
	})
}

// isWipedOut reports whether a rewrite left little of a file's uncommitted work. A formatter or a rename leaves most.
// Committed, which may be nil, returns the text that git has, and that is therefore not at stake.
func (s Store) isWipedOut(ctx context.Context, file string, e checkpoint.Edit, committed func() string) bool {
	if e.After.Size < e.Before.Size/2 && e.Before.Size > content.Small {
		return true
	}
	// A database's losses are told by its tables, and a file that grew was most likely appended to.
	mayBeOverwritten := e.After.Size <= e.Before.Size && !database.IsSQLite(file)
	before, beforeErr := s.Content(ctx, file, e.Before, content.Small)
	after, afterErr := s.Content(ctx, file, e.After, content.Small)
	switch {
	case e.Before.Missing():
		return mayBeOverwritten
	case beforeErr != nil || afterErr != nil, bytes.Contains(after, before):
		return false
	case isBinary(before):
		return len(after) < len(before)/2 || mayBeOverwritten && 2*equalBytes(before, after) < len(before)
	}
	unsaved, remaining := wordCounts(before), wordCounts(after)
	share := shareGone(unsaved, remaining, nil)
	if share > 0 && committed != nil { // an edit that only adds words starts no git
		share = shareGone(unsaved, remaining, wordCounts([]byte(committed())))
	}
	return share > 0.5
}

// shareGone returns the share of the unsaved words that do not remain. Those in git count as neither.
func shareGone(unsaved, remaining, inGit map[string]int) float64 {
	var all, gone int
	for word, count := range unsaved {
		all += max(0, count-inGit[word])
		gone += max(0, count-max(inGit[word], remaining[word]))
	}
	return float64(gone) / float64(max(all, 1))
}

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// equalBytes counts the places at which two files have the same byte.
func equalBytes(a, b []byte) (n int) {
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			n++
		}
	}
	return n
}

func wordCounts(text []byte) map[string]int {
	counts := map[string]int{}
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		counts[string(word)]++
	}
	return counts
}
