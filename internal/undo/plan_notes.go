package undo

import (
	"fmt"
	"path"
	"slices"
	"strconv"

	"grapnel/internal/base/text"
	"grapnel/internal/undo/checkpoint"
)

// Notes returns the sentences that a reader of the plan needs beside its steps.
func (p *Plan) Notes() (notes []string) {
	if p.Finishes != "" {
		notes = append(notes, "This finishes undo "+p.Finishes+", which was interrupted.")
	}
	if slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Certainty != Certain }) {
		notes = append(notes, "This may hold edits of yours, since it did not lie between the start and end of a call.")
	}
	if slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Partial }) {
		notes = append(notes, "It holds only uncommitted work. `git restore` brings back the committed files.")
	}
	if names := p.fileNames(func(s Step) bool { return s.MayBeUsers }); len(names) > 0 {
		notes = append(notes, "Warning: you may have saved "+text.List(names, 5)+" yourself while a call ran. "+
			"To keep that work, name only the paths to take back.")
	}
	if len(p.Passed) > 0 {
		notes = append(notes, "What changed between calls stays, as it is probably yours: change "+text.List(p.Passed, 5)+".")
	}
	if len(p.keptFolders) > 0 {
		notes = append(notes, "New folders stay if they hold other files: "+text.List(p.keptFolders, 5)+".")
	}
	if names := p.fileNames(func(s Step) bool { return slices.Contains(p.remadeSQLite, s.Path) }); len(names) > 0 {
		notes = append(notes, "If a program has "+text.List(names, 5)+" open, restart it after the undo. "+
			"Until then it may write to a deleted file.")
	}
	for _, kept := range p.Kept {
		notes = append(notes, kept.Note())
	}
	if len(p.Pushed) > 0 {
		notes = append(notes, "These commits are already pushed to "+text.List(p.Pushed, 3)+". The remote is unchanged.")
	}
	return notes
}

// fileNames returns the quoted names, without their folders, of some of the steps.
func (p *Plan) fileNames(of func(Step) bool) (names []string) {
	for _, step := range p.Steps {
		if of(step) {
			names = append(names, strconv.Quote(path.Base(step.Path)))
		}
	}
	return names
}

// Note says why the ref stays, and where it was.
func (k KeptRef) Note() string {
	note := fmt.Sprintf("The %s stays where it is, since %s.", RefTitle(checkpoint.Ref{Name: k.Name}), k.Reason)
	if k.Was != "" {
		note += fmt.Sprintf(" It was at %.7s.", k.Was)
	}
	return note
}

// NameParts names the refs, stashes, index and HEAD that a step restores, and those that it removes.
func (s Store) NameParts(step RepoStep) (restored, removed []string) {
	where := ""
	if step.Root != s.Workspace.Project {
		where = " in " + s.Workspace.Show(step.Root)
	}
	name := func(title, commit string) string { return fmt.Sprintf("%s (%.7s)%s", title, commit, where) }
	for _, move := range step.Moves {
		switch title := RefTitle(checkpoint.Ref{Name: move.Name}); {
		case move.After == "":
			removed = append(removed, name(title, move.Before))
		case move.Before == "":
			restored = append(restored, name(title, move.After))
		default:
			restored = append(restored, fmt.Sprintf("%s%s to %.7s, from %.7s", title, where, move.After, move.Before))
		}
	}
	for _, stash := range step.Stashes {
		restored = append(restored, name("stash "+s.subject(stash.Subject, 64), stash.Commit))
	}
	for _, stash := range step.Unstashed {
		removed = append(removed, name("stash "+s.subject(stash.Subject, 64), stash.Commit))
	}
	var staged []string
	for _, entry := range step.Staged {
		staged = append(staged, string(entry.Path))
	}
	if len(staged) > 0 {
		restored = append(restored, "what was staged"+where+" for "+text.Fit(staged, 80))
	}
	if step.Switches() {
		restored = append(restored, "HEAD"+where+" to "+step.Want.Title())
	}
	return restored, removed
}
