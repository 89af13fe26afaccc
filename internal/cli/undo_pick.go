package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"grapnel/internal/base/text"
	"grapnel/internal/cli/picker"
	"grapnel/internal/undo"
)

// pickChanges lets the user choose among the selected changes, and returns the selection of just those.
func pickChanges(a *app, store undo.Store, selection undo.Selection) (undo.Selection, error) {
	if a.json || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		return selection, errors.New("--pick needs a terminal: use `grapnel undo --list`, and then give the ids")
	}
	listed, err := store.List(selection)
	if err != nil {
		return selection, err
	}
	if len(listed) == 0 {
		return selection, errors.New("nothing to undo: no call has changed this project")
	}
	oldestFirst := func(items []int) (some []undo.Listed) {
		for _, item := range slices.Backward(items) {
			some = append(some, listed[item])
		}
		return some
	}
	list := picker.List{
		Groups: pickerGroups(a, store, listed), Colour: a.colour,
		Preview: func(items []int) string { return showWork(a, store, store.Read(oldestFirst(items))) },
	}
	items, err := picker.Run(a.ctx, list, a.stdin, a.stdout)
	if err != nil {
		return selection, err
	}
	if len(items) == 0 {
		return selection, errors.New("nothing was restored")
	}
	ids := text.Map(oldestFirst(items), func(l undo.Listed) string { return l.Change.ID })
	return selection.Only(ids), nil
}

// pickerGroups returns a group for each turn. What changed between calls
// is probably the user's, so it stands apart and is not chosen with a turn.
func pickerGroups(a *app, store undo.Store, listed []undo.Listed) (groups []picker.Group) {
	headings := newTurnHeadings(a, store, listed)
	for _, turn := range byTurn(listed) {
		for i, l := range turn {
			if l.Change.Between {
				groups = append(groups, picker.Group{Heading: "Between calls"})
			} else if i == 0 || turn[i-1].Change.Between {
				groups = append(groups, picker.Group{Heading: headings.of(l)})
			}
			group := &groups[len(groups)-1]
			group.Items = append(group.Items, fmt.Sprintf("%-3s %s  %s: %s", l.Change.ID,
				l.Time.In(a.now.Location()).Format(time.TimeOnly), listedTitle(a, l), l.Change.Summary))
		}
	}
	return groups
}

// showWork returns a diff of what some changes did.
func showWork(a *app, store undo.Store, changes []*undo.Change) string {
	const mostFiles, mostLines = 50, 200
	var out strings.Builder
	for _, database := range undo.Databases(changes...) {
		fmt.Fprintln(&out, database)
	}
	for _, change := range changes {
		for _, repo := range change.Repos {
			fmt.Fprintln(&out, "git:", undo.RepoSummary(repo))
		}
	}
	files := store.Net(changes)
	shown := files[:min(len(files), mostFiles)]
	diffs := newUndoDiffs(a, store, files, shown)
	for _, file := range shown {
		fmt.Fprintf(&out, "%s\n%s\n", oneLine(a.ws.Show(file.Path)), text.Head(diffs.of(file), mostLines))
	}
	if len(files) > mostFiles {
		fmt.Fprintln(&out, "… and", text.Count(len(files)-mostFiles, "more file"))
	}
	return out.String()
}
