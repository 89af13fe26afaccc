package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"grapnel/internal/effect"
	"grapnel/internal/fspath"
	"grapnel/internal/guard"
	"grapnel/internal/loss"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// Past this many paths, what git can give back is left to git.
const generousPaths = 5000

// Risk is the paths in the project that a call touches.
type Risk struct {
	report *guard.Report
	all    []string
	vital  []string // those that git cannot give back, or may not
}

// AtRisk returns what a shell call would delete, overwrite or move. It is nil if there is nothing.
func AtRisk(ctx context.Context, ws *workspace.Workspace, report *guard.Report) *Risk {
	r := &Risk{report: report}
	inside := func(p string) bool {
		zone, _ := ws.Locate(p)
		return zone == workspace.Inside
	}
	destroys := len(report.Refs) > 0
	for _, e := range report.Effects {
		if e.Command == nil || !e.Local() || !e.Kind.Changes() {
			continue
		}
		if e.Kind.Removes() && e.Tree && fspath.Within(e.Path, ws.Project) {
			e.Path, e.Named = ws.Project, ws.Project
		}
		// A program may write through a link, or replace it.
		for _, p := range slices.Compact([]string{e.Path, fspath.RealParent(e.Named)}) {
			folder := fspath.IsDir(p) && fspath.Real(p) == p
			if !inside(p) || folder && !e.Tree || report.Assessor.Disposable(ctx, p) {
				continue
			}
			r.all = append(r.all, p)
			if e.Kind != effect.Append && fspath.Exists(p) {
				destroys = true
				if e.Kind.Writes() || e.Kind == effect.Delete && !e.Bulk && !folder {
					r.vital = append(r.vital, p)
				}
			}
		}
	}
	outside := func(p string) bool { return !inside(p) }
	discarded := slices.DeleteFunc(slices.Clone(report.Discarded), outside)
	if !destroys && len(discarded) == 0 {
		return nil
	}
	r.all = append(r.all, discarded...)
	r.vital = append(r.vital, slices.DeleteFunc(slices.Clone(report.Unsaved), outside)...)
	return r
}

// errTooMuch means that the paths are past a limit of the store.
var errTooMuch = errors.New("over the limit")

// survey lists what to save: everything if that is little, and otherwise what is vital.
func (s Store) survey(ctx context.Context, r *Risk) (entries []Entry, partial bool, err error) {
	entries, err = s.list(ctx, r.report.Assessor.Walk, r.all, generousPaths)
	if errors.Is(err, errTooMuch) {
		partial = true
		entries, err = s.list(ctx, r.report.Assessor.Walk, r.vital, loss.MaxFiles)
	}
	return entries, partial, err
}

type walkFunc func(ctx context.Context, root string, visit func(string, fs.DirEntry) error) error

// list describes the roots and all under them, without their content. With most at 0 there are no limits.
func (s Store) list(ctx context.Context, walk walkFunc, roots []string, most int) ([]Entry, error) {
	var paths []string
	for _, root := range roots {
		if !fspath.Exists(root) {
			paths = append(paths, root)
		} else if err := walk(ctx, root, func(p string, _ fs.DirEntry) error {
			if p == string(s.Workspace.State) {
				return fs.SkipDir
			}
			if paths = append(paths, p); most > 0 && len(paths) > most {
				return fmt.Errorf("they are %w of %s", errTooMuch, text.Count(most, "file"))
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	slices.Sort(paths)
	var entries []Entry
	var size int64
	for _, p := range slices.Compact(paths) {
		e, err := describe(p)
		if size += e.Size; most > 0 && size > s.maxBytes() {
			return nil, fmt.Errorf("they are %w of %d MB (max_megabytes)", errTooMuch, s.Limits.MaxMegabytes)
		} else if err != nil {
			return nil, err
		} else if e.Kind != "" {
			entries = append(entries, e)
		}
	}
	return entries, nil
}
