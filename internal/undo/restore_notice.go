package undo

import (
	"fmt"
	"strings"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
)

// An undoNotice is what agents are told of one undo. Only the latest few are stored, so a prompt reads one small file.
type undoNotice struct {
	Time     time.Time `json:"time"`
	Checkout Checkout  `json:"checkout"`
	RanBy    string    `json:"ran_by,omitempty"` // the session whose agent ran it
	What     string    `json:"what"`
}

type undoNotices struct {
	Notices []undoNotice `json:"notices"` // oldest first
}

const (
	noticesFile = "undos.json"
	mostNotices = 10
)

// leaveNotice notes what an undo has done, apart from the paths at which it failed.
func (u *update) leaveNotice(undo *Change, plan *Plan, failed map[string]error) error {
	notice := undoNotice{Time: u.now, Checkout: undo.Checkout, What: u.describe(plan, failed)}
	if notice.What == "" {
		return nil
	}
	for _, call := range u.Calls {
		if call.mayBeRunning(u.now) && strings.Contains(call.Command, "undo") {
			notice.RanBy = call.Session
		}
	}
	stored, _ := state.Read[undoNotices](u.dir(), noticesFile) // there is none before the first undo
	kept := stored.Notices[max(0, len(stored.Notices)-mostNotices+1):]
	return state.Write(u.dir(), noticesFile, undoNotices{append(kept, notice)})
}

// describe says in a line what went back.
func (s Store) describe(plan *Plan, failed map[string]error) string {
	var restored, removed, parts []string
	for _, step := range plan.Steps {
		switch {
		case failed[step.Path] != nil, inGitDir(step.Path):
		case holdsData(step.Want):
			restored = append(restored, s.Workspace.Show(step.Path))
		case holdsData(step.Now):
			removed = append(removed, s.Workspace.Show(step.Path))
		}
	}
	add := func(verb string, names []string) {
		if len(names) > 0 {
			parts = append(parts, verb+" "+text.Line(text.Fit(names, 300), 350))
		}
	}
	add("restored", restored)
	add("removed", removed)
	for _, step := range plan.Databases {
		add("restored", []string{databaseTitle(step.key)})
	}
	for _, renewal := range plan.renewals {
		add("took back all of", []string{s.Workspace.Show(string(renewal.Path) + "/.git")})
	}
	for _, step := range plan.Repos {
		if failed[headKey(step.Root)] == nil {
			restored, removed := s.NameParts(step)
			add("restored", restored)
			add("removed", removed)
		}
	}
	return strings.Join(parts, "; ")
}

// TakenBack returns what a session's agent has yet to learn of the undos that it did not run, or "".
// Call it at each prompt. Undos from before the session's first prompt are not its concern.
func (s Store) TakenBack(session string, now time.Time) string {
	const firstPrompt = "undos-since"
	told := s.Workspace.State.Session(session)
	since := told.Modified(firstPrompt)
	if since.IsZero() {
		_ = told.Touch(firstPrompt, now) // the next prompt tries again
		return ""
	}
	stored, _ := state.Read[undoNotices](s.dir(), noticesFile) // most projects have none
	list := ""
	for _, n := range stored.Notices {
		isNews := n.Time.After(since) && n.RanBy != session && s.isHere(s.rootOf(n.Checkout))
		if !isNews {
			continue
		}
		if isFirst := told.First(fmt.Sprint("undo at ", n.Time.UnixNano())); isFirst {
			list += "- It " + n.What + ".\n"
		}
	}
	if list == "" {
		return ""
	}
	return "Grapnel: `grapnel undo` ran outside this conversation.\n" + list +
		"Read those files again before you rely on them, and do not redo that work unless the user asks."
}
