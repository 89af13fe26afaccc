package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/undo"
	"grapnel/internal/undo/checkpoint"
)

// An undoReport describes what taking back some changes does. Its first fields are those of the newest.
type undoReport struct {
	ID        string         `json:"id"`
	Time      time.Time      `json:"time"`
	Command   string         `json:"command"`
	Tool      string         `json:"tool,omitempty"`
	Client    string         `json:"client,omitempty"`
	Session   string         `json:"session,omitempty"`
	Turn      int            `json:"turn,omitempty"`
	Prompt    string         `json:"prompt,omitempty"`
	Checkout  string         `json:"checkout"`
	Certainty undo.Certainty `json:"certainty,omitempty"`

	IDs      []string     `json:"ids"` // of all the changes, oldest first
	Changes  []undoChange `json:"changes"`
	Left     []undoLeft   `json:"left,omitempty"`
	Notes    []string     `json:"notes,omitempty"`
	Partial  bool         `json:"partial,omitempty"`
	Restored bool         `json:"restored"`
	Backup   string       `json:"backup,omitempty"` // the change that this undo is

	Databases []undo.DatabaseChange `json:"databases,omitempty"` // what restoring does to their tables

	changes []*undo.Change
}

type undoChange struct {
	Action string `json:"action"`           // restore or remove
	Path   string `json:"path"`             // or what is meant in a repository, such as a branch
	Merged bool   `json:"merged,omitempty"` // later edits of the file stay
	Detail string `json:"detail,omitempty"` // such as a database's tables and counts
	// MayBeYours is set if the user may have saved the file while a call ran.
	MayBeYours bool   `json:"may_be_yours,omitempty"`
	Diff       string `json:"diff,omitempty"`

	inGit bool // it is a ref, HEAD or the index
}

type undoLeft struct {
	Path   string      `json:"path"`
	Reason undo.Reason `json:"reason"`
	Cause  string      `json:"cause,omitempty"` // of a copy that was not made
}

func describePlan(a *app, store undo.Store, plan *undo.Plan, withDiff bool) undoReport {
	c := plan.Changes[len(plan.Changes)-1]
	r := undoReport{
		ID: c.ID, Time: c.Time, Command: c.Command, Tool: c.Tool, Client: c.Client, Session: c.Session, Turn: c.Turn,
		Prompt: c.Prompt, Checkout: c.Root, Certainty: c.Certainty, Partial: c.Partial,
		IDs: undo.IDsOf(plan.Changes), Changes: []undoChange{}, Notes: plan.Notes(), changes: plan.Changes,
	}
	var diffs *undoDiffs
	if withDiff {
		diffs = planDiffs(a, store, plan)
	}
	shownGitDirs := map[string]bool{}
	for _, step := range plan.Steps {
		action := "restore"
		if step.Want.Kind == checkpoint.Absent {
			action = "remove"
		}
		if gitDir, whole := plan.WholeGitDir(step.Path); whole {
			if step.Path != gitDir { // the folder itself would have come first, so it stays
				action = "restore"
			}
			if !shownGitDirs[gitDir] {
				r.Changes = append(r.Changes, undoChange{Action: action, Path: a.ws.Show(gitDir) + "/"})
			}
			shownGitDirs[gitDir] = true
			continue
		}
		change := undoChange{
			Action: action, Path: a.ws.Show(step.Path), Merged: step.Merged != nil, MayBeYours: step.MayBeUsers,
		}
		if cmp.Or(step.Want.Kind, step.Now.Kind) == checkpoint.Folder {
			change.Path += "/"
		} else if withDiff {
			change.Diff = diffs.of(fileChangeOf(step))
		}
		r.Changes = append(r.Changes, change)
	}
	for _, move := range plan.Carried {
		from, to := a.ws.Show(string(move.From)), a.ws.Show(string(move.To))
		r.Changes = append(r.Changes, undoChange{Action: "restore", Path: to, Detail: "moved back from " + from})
	}
	for _, repo := range plan.Repos {
		restored, removed := store.NameParts(repo)
		for _, name := range restored {
			r.Changes = append(r.Changes, undoChange{Action: "restore", Path: name, inGit: true})
		}
		for _, name := range removed {
			r.Changes = append(r.Changes, undoChange{Action: "remove", Path: name, inGit: true})
		}
	}
	r.addDatabases(plan, withDiff)
	for _, left := range plan.Left {
		r.Left = append(r.Left, undoLeft{a.ws.Show(left.Path), left.Reason, plan.Gaps[left.Path]})
	}
	return r
}

const titleWidth = 80

// callTitle says in a line what made a change.
func callTitle(a *app, c *undo.Change) string { return a.secrets().Excerpt(c.CallTitle(), titleWidth) }

func (r undoReport) show(a *app, acting bool) {
	verb := "Would take back"
	if acting {
		verb = "Taking back"
	}
	const mostCalls, mostPaths = 10, 40
	if len(r.changes) == 1 {
		a.say("%s change %s, from %s: %s", verb, r.ID, a.when(r.Time), callTitle(a, r.changes[0]))
	} else {
		a.say("%s %s:", verb, undo.Title(r.changes))
		showSome(a, r.changes, mostCalls, "more change", func(c *undo.Change) {
			a.say("  %s  %s  %s", c.ID, a.when(c.Time), callTitle(a, c))
		})
		a.say("")
	}
	showSome(a, r.Changes, mostPaths, "more path", func(change undoChange) {
		if change.Merged {
			change.Path += " (keeping the later edits)"
		}
		if change.MayBeYours {
			change.Path += " (may be yours)"
		}
		if change.Detail != "" {
			change.Path += ": " + change.Detail
		}
		a.say("  %-7s  %s", change.Action, oneLine(change.Path))
		if change.Diff != "" {
			a.say("%s", text.Head(change.Diff, 200))
		}
	})
	showSome(a, r.Left, mostPaths, "more path", func(left undoLeft) {
		if left.Cause != "" {
			left.Cause = ": " + left.Cause
		}
		a.say("  %-7s  %s, since %s%s", "leave", oneLine(left.Path), left.Reason, left.Cause)
	})
	for _, note := range r.Notes {
		a.say("%s", note)
	}
}

func oneLine(path string) string { return strings.ReplaceAll(path, "\n", `\n`) }

func showSome[T any](a *app, items []T, most int, noun string, show func(T)) {
	for _, item := range items[:min(most, len(items))] {
		show(item)
	}
	if len(items) > most {
		a.say("  … and %s (--json lists them)", text.Count(len(items)-most, noun))
	}
}

// summary counts what was done.
func (r undoReport) summary() string {
	counts, inGit := map[string]int{}, false
	for _, change := range r.Changes {
		if change.inGit {
			inGit = true
		} else {
			counts[change.Action]++
		}
	}
	var summary string
	switch restored, removed := counts["restore"], counts["remove"]; {
	case restored+removed == 0 && inGit:
		return "Restored git's state."
	case removed == 0:
		summary = "Restored " + text.Count(restored, "path")
	case restored == 0:
		summary = "Removed " + text.Count(removed, "path")
	default:
		summary = fmt.Sprintf("Restored %s and removed %s", text.Count(restored, "path"), text.Number(removed))
	}
	if inGit {
		summary += ", and put back git's state"
	}
	return summary + "."
}
