package undo

import (
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/history"
	"grapnel/internal/undo/checkpoint"
)

// Listed is a change as the history has it, and what has become of it in the store.
type Listed struct {
	history.Entry
	Prompt string // of its turn; "" if it has none
	Title  string // see [Change.CallTitle]
	Root   string // where its checkout lies now

	Unfinished bool     // it is an undo that was interrupted
	Damaged    bool     // its edits cannot be read
	Expired    []string // the files whose copies are gone
}

// List returns the selected changes that touch its paths, newest first. For the latest call, it returns all.
func (s Store) List(sel Selection) (list []Listed, err error) {
	ids, err := s.listedIDs(sel)
	if err != nil {
		return nil, err
	}
	entries, damaged := s.EnterMissing()
	changes, prompts := history.LatestChanges(entries), history.Prompts(entries)
	for _, id := range ids {
		if damaged[id] != nil && sel.Skipped != nil {
			sel.Skipped(damaged[id])
		}
		e, isOnRecord := changes[id]
		if !isOnRecord {
			continue
		}
		checkout := Checkout{checkpoint.Name(e.Change.Checkout), checkpoint.Name(e.Change.FromMain)}
		list = append(list, Listed{
			Entry: e, Prompt: prompts[e.TurnID()], Root: s.rootOf(checkout),
			Title:      callTitle(e.Tool, e.Subject, checkout, e.Change.Between),
			Unfinished: s.isUnfinished(id), Damaged: damaged[id] != nil, Expired: s.Expired(id),
		})
	}
	return list, nil
}

// Read returns the changes of a list. It leaves out those that cannot be read, which [Store.List] has named.
func (s Store) Read(list []Listed) (changes []*Change) {
	for _, l := range list {
		if change, err := s.Get(l.Change.ID); err == nil {
			changes = append(changes, change)
		}
	}
	return changes
}

// listedIDs opens changes only for a selection that depends on what they hold.
func (s Store) listedIDs(sel Selection) (ids []string, err error) {
	var changes []*Change
	switch {
	case sel.IsLatest() && len(sel.Paths) == 0:
		return s.IDs(), nil
	case sel.IsLatest():
		changes = slices.Collect(s.Changes(sel.Skipped))
	default:
		changes, err = s.Select(sel)
		slices.Reverse(changes)
	}
	return IDsOf(slices.DeleteFunc(changes, func(c *Change) bool { return !c.Touches(sel.Paths) })), err
}

// EnterMissing brings the history up to date with the changes that an earlier release or a killed hook has stored.
// It returns the entries of all the changes that are kept and of their prompts, and by id why any cannot be read.
func (s Store) EnterMissing() (entries []history.Entry, damaged map[string]error) {
	now, project := time.Now(), history.Of(s.Workspace)
	stored, oldest := map[string]time.Time{}, now
	for _, id := range s.IDs() {
		stored[id] = s.changes().Modified(fileOf(id))
		oldest = slices.MinFunc([]time.Time{oldest, stored[id]}, time.Time.Compare)
	}
	entries, _ = project.Entries(oldest, history.Prompted, history.Changed) // what cannot be read is entered again
	known, prompts := history.LatestChanges(entries), history.Prompts(entries)
	enter := func(e history.Entry) {
		entries = append(entries, e)
		_ = project.Aside(now).Append(e) // as in a sandbox: the next command tries again
	}
	damaged = map[string]error{}
	for id, modified := range stored {
		e := known[id]
		isCurrent, hasPrompt := !e.Change.AsOf.Before(modified), e.Turn == 0 || prompts[e.TurnID()] != ""
		if isCurrent && hasPrompt {
			continue
		}
		change, err := s.Get(id)
		if err != nil {
			damaged[id] = err
			continue
		}
		if !isCurrent {
			e = s.entryOf(change, slices.MaxFunc([]time.Time{now, modified}, time.Time.Compare))
			enter(e)
		}
		if prompts[e.TurnID()] == "" && change.Prompt != "" {
			prompts[e.TurnID()] = change.Prompt
			enter(history.Entry{Time: e.Time, Kind: history.Prompted, Session: e.Session, Turn: e.Turn, Subject: change.Prompt})
		}
	}
	return entries, damaged
}

// CallTitle names the call that made the change.
func (c *Change) CallTitle() string {
	return callTitle(c.Tool, c.Command, c.Checkout, c.Certainty == Between)
}

func callTitle(tool, command string, checkout Checkout, isBetween bool) string {
	title := strings.TrimPrefix(command, string(checkout.Path)+"/")
	if shells := text.Words("Bash Monitor PowerShell shell"); tool != "" && !shells.Has(tool) {
		title = tool + " " + title
	}
	if isBetween {
		title = "(between calls) after " + title
	}
	return title
}
