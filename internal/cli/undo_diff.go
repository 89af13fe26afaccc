package cli

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/undo"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

const largestDiff = 1 << 20

// undoDiffs shows how versions of files differ, without any secret.
type undoDiffs struct {
	saved   map[content.ID][]byte
	secrets undo.Secrets
}

// newUndoDiffs prepares the diffs of the shown files. The secrets of all the files are kept out of them.
func newUndoDiffs(a *app, store undo.Store, all, shown []undo.FileChange) *undoDiffs {
	secrets := undo.Secrets{Files: a.secretFiles(), Masker: a.secrets()}
	secrets.Learn(a.ctx, store, all)
	return &undoDiffs{saved: store.Contents(a.ctx, shown, largestDiff), secrets: secrets}
}

func planDiffs(a *app, store undo.Store, plan *undo.Plan) *undoDiffs {
	files := text.Map(plan.Steps, fileChangeOf)
	d := newUndoDiffs(a, store, files, files)
	for _, step := range plan.Steps {
		if step.Merged != nil {
			d.saved[step.Want.Content] = step.Merged
		}
	}
	return d
}

func fileChangeOf(step undo.Step) undo.FileChange {
	return undo.FileChange{Path: step.Path, Before: step.Now, After: step.Want}
}

func (d *undoDiffs) of(file undo.FileChange) string {
	switch {
	case file.After.Kind == checkpoint.Link:
		return "(a link to " + oneLine(string(file.After.Target)) + ")\n"
	case file.After.SameContent(file.Before):
		return fmt.Sprintf("(mode %04o, from %04o)\n", file.After.Mode.Perm(), file.Before.Mode.Perm())
	case d.secrets.Hides(file):
		return "(a secret file, which is not shown)\n"
	}
	before, hasBefore := d.text(file.Path, file.Before)
	after, hasAfter := d.text(file.Path, file.After)
	switch {
	case !hasBefore || !hasAfter:
		return "(binary or large, so it is not shown)\n"
	case len(before)+len(after) == 0:
		return "(no text)\n"
	}
	// Each side is redacted whole, since a hunk may hold only the middle of a key.
	redact := d.secrets.Masker.Redact
	return cmp.Or(text.Diff(redact(string(before)), redact(string(after))), "(only secrets differ)\n")
}

// text returns a version of a file from the store, or from the disk if it is the present one, and whether it is text.
func (d *undoDiffs) text(file string, v checkpoint.Version) (data []byte, isText bool) {
	if v.Kind != checkpoint.File {
		return nil, true
	}
	data, found := d.saved[v.Content]
	if !found {
		data, _ = fspath.Read(file, largestDiff) // a failure shows in the id
		found = content.Of(data, v.Content) == v.Content
	}
	return data, found && utf8.Valid(data) && !slices.Contains(data, 0)
}
