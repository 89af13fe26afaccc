package undo

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/undo/checkpoint"
)

// Summary says in a few words what a change did.
func (s Store) Summary(c *Change) string {
	name := func(path checkpoint.Name) string { return text.Line(s.Workspace.Show(c.Abs(path)), 40) }
	byVerb := map[string][]checkpoint.Name{}
	for e := range c.Files {
		verb := "changed"
		switch {
		case c.Snapshot:
			verb = "saved"
		case e.Before.Kind == checkpoint.Absent:
			verb = "made"
		case e.After.Kind == checkpoint.Absent:
			verb = "deleted"
		}
		byVerb[verb] = append(byVerb[verb], e.Path)
	}
	const mostTables = 2
	var parts []string
	for _, d := range Databases(c) {
		parts = append(parts, d.Name+": "+d.Detail(mostTables))
	}
	for _, verb := range []string{"deleted", "changed", "made", "saved"} {
		if paths := byVerb[verb]; len(paths) == 1 && len(byVerb) == 1 {
			parts = append(parts, verb+" "+name(paths[0]))
		} else if len(paths) > 0 {
			parts = append(parts, verb+" "+text.Count(len(paths), "file"))
		}
	}
	for _, repo := range c.Repos {
		parts = append(parts, RepoSummary(repo))
	}
	if len(parts) == 0 && len(c.Edits) > 0 {
		return "changed " + name(c.Edits[0].Path)
	}
	return cmp.Or(strings.Join(slices.Compact(parts), ", "), "changed nothing")
}

// RepoSummary says in a few words what became of a repository.
func RepoSummary(r checkpoint.RepoChange) string {
	switch {
	case r.Renewed && r.Before == checkpoint.Head{}:
		return "made a repository"
	case r.Renewed:
		return "removed a repository"
	case r.MovedBranch():
		return "moved " + r.After.Branch
	case len(r.Dropped) > 0:
		return "dropped " + text.Count(len(r.Dropped), "ref")
	case r.Stashed:
		return "stashed"
	case r.Before != r.After:
		return "moved HEAD"
	case len(r.Moved) > 0:
		return "changed " + RefTitle(checkpoint.Ref{Name: r.Moved[0].Name})
	}
	return "changed the index"
}
