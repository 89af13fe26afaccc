package cli

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/secret"
	"grapnel/internal/undo"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

const largestDiff = 1 << 20

// undoDiffs shows how versions of files differ, without any secret.
type undoDiffs struct {
	app   *app
	saved map[content.ID][]byte
	// secret holds the content of the secret files among them, which stays secret under another name.
	secret map[content.ID]bool
}

// newUndoDiffs prepares the diffs of the shown files. The secrets of all the files are kept out of them.
func newUndoDiffs(a *app, store undo.Store, all, shown []undo.FileChange) *undoDiffs {
	d := &undoDiffs{app: a, secret: map[content.ID]bool{}}
	secrets := slices.DeleteFunc(slices.Clone(all), func(file undo.FileChange) bool { return !d.isSecret(file.Path) })
	d.saved = store.Contents(a.ctx, slices.Concat(secrets, shown), largestDiff)
	for _, file := range secrets {
		for _, id := range []content.ID{file.Before.Content, file.After.Content} {
			d.secret[id] = id != ""
			a.secrets().Learn(file.Path, d.saved[id]) // the masker cannot find these values on disk
		}
	}
	return d
}

func planDiffs(a *app, store undo.Store, plan *undo.Plan) *undoDiffs {
	var files []undo.FileChange
	for _, step := range plan.Steps {
		files = append(files, fileChangeOf(step))
	}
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

// isSecret takes any env file for secret, since the version on disk says nothing of the saved one.
func (d *undoDiffs) isSecret(file string) bool {
	return d.app.secretFiles().IsFile(file) || secret.HoldsEnv(file) && !secret.IsTemplate(file)
}

func (d *undoDiffs) of(file undo.FileChange) string {
	switch {
	case file.After.Kind == checkpoint.Link:
		return "(a link to " + oneLine(string(file.After.Target)) + ")\n"
	case file.After.SameContent(file.Before):
		return fmt.Sprintf("(mode %04o, from %04o)\n", file.After.Mode.Perm(), file.Before.Mode.Perm())
	case d.isSecret(file.Path) || d.secret[file.Before.Content] || d.secret[file.After.Content]:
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
	redact := d.app.secrets().Redact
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
