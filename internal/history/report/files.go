package report

import (
	"bytes"
	"context"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/secret"
	"grapnel/internal/undo"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// Limits on what is read and shown.
const (
	maxFileBytes   = 1 << 20
	maxTurnBytes   = 32 << 20
	maxFileLines   = 600    // of one diff
	maxReportLines = 30_000 // of all diffs
)

// addFiles adds the net changes of a turn. Own has the files that the agent wrote, and git did not only bring.
func (r *Reader) addFiles(ctx context.Context, t *Turn, changes []undo.FileChange, own map[string]bool) {
	var wanted []undo.FileChange
	room := int64(maxTurnBytes)
	for _, c := range changes {
		if size := c.Before.Size + c.After.Size; !isLarge(c) && size <= room {
			wanted, room = append(wanted, c), room-size
		}
	}
	contents := r.Store.Contents(ctx, wanted, maxFileBytes)
	for _, c := range changes {
		t.Files = append(t.Files, r.file(c, contents))
	}
	r.addWeakened(t, changes, own, contents)
}

func isLarge(c undo.FileChange) bool { return max(c.Before.Size, c.After.Size) > maxFileBytes }

func (r *Reader) file(c undo.FileChange, contents map[content.ID][]byte) File {
	f := File{Path: r.clean(r.Store.Workspace.Show(c.Path)), Status: Modified}
	if c.Before.Kind == checkpoint.Absent {
		f.Status = Added
	} else if c.After.Kind == checkpoint.Absent {
		f.Status, f.Unsaved = Deleted, c.Unsaved
	}
	before, hasBefore := contentOf(c.Before, contents)
	after, hasAfter := contentOf(c.After, contents)
	switch {
	case isLarge(c):
		f.Uncounted, f.NoDiff = "large", "A file over 1 MiB has no diff here."
	case !hasBefore || !hasAfter:
		f.Uncounted, f.NoDiff = "not compared", "Its content was not kept, or the turn changed too much to compare it all."
	case bytes.IndexByte(before, 0) >= 0 || bytes.IndexByte(after, 0) >= 0:
		f.Uncounted, f.NoDiff = "binary", "A binary file has no diff."
	default:
		f.Added, f.Removed = text.CountChanges(text.Hunks(text.Lines(string(before)), text.Lines(string(after))))
		if r.Secrets != nil {
			f.Diff, f.NoDiff = r.diff(c, string(before), string(after))
		}
	}
	return f
}

func contentOf(v checkpoint.Version, contents map[content.ID][]byte) (data []byte, found bool) {
	switch v.Kind {
	case checkpoint.File:
		data, found = contents[v.Content]
		return data, found
	case checkpoint.Link:
		return []byte(v.Target), true
	}
	return nil, true
}

// learnSecrets goes through all the changes, since a turn may show a secret whose file another session removed.
func (r *Reader) learnSecrets(ctx context.Context) {
	var files []undo.FileChange
	for change := range r.Store.Changes(nil) {
		files = append(files, r.Store.Net([]*undo.Change{change})...)
	}
	r.Secrets.Learn(ctx, r.Store, files)
}

// diff compares the two texts after redacting each whole, since a hunk may hold only the middle of a key.
func (r *Reader) diff(c undo.FileChange, before, after string) (lines []Line, missing string) {
	switch {
	case r.Secrets.Hides(c) || secret.IsEnvFile(c.Path):
		return nil, "The lines of a secret file are never shown."
	case before == after:
		return nil, "No line changed."
	case r.shownLines >= maxReportLines:
		return nil, "The page has no room for more diffs."
	}
	redacted := func(s string) string { return r.clean(strings.ToValidUTF8(s, "\uFFFD")) }
	lines = diffLines(redacted(before), redacted(after))
	if len(lines) == 0 {
		return nil, "Only line endings, control characters or redacted values changed."
	}
	if cut := len(lines) - maxFileLines; cut > 0 {
		lines, missing = lines[:maxFileLines], "The diff has "+text.Count(cut, "more line")+"."
	}
	r.shownLines += len(lines)
	return lines, missing
}
