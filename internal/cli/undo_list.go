package cli

import (
	"cmp"
	"fmt"

	"grapnel/internal/base/text"
	"grapnel/internal/undo"
)

// listChanges shows the selected changes, newest first.
func listChanges(a *app, store undo.Store, selection undo.Selection) error {
	list, err := store.List(selection)
	if err != nil {
		return err
	}
	if a.json {
		reports := []undoReport{}
		for _, change := range store.Read(list) {
			plan := store.Plan(a.ctx, undo.Request{Changes: []*undo.Change{change}})
			reports = append(reports, describePlan(a, store, plan, false))
		}
		return report(a, reports, nil)
	}
	if len(list) == 0 {
		a.say("No call has changed this project.")
	}
	headings := newTurnHeadings(a, store, list)
	for _, turn := range byTurn(list) {
		var rows [][]string
		for _, l := range turn {
			rows = append(rows, []string{"  " + l.Change.ID, a.when(l.Time), l.Change.Summary, listedTitle(a, l)})
		}
		a.say("%s", headings.of(turn[0]))
		a.table(rows)
	}
	return nil
}

// byTurn splits a list into runs that belong to one turn, or to none.
func byTurn(list []undo.Listed) (turns [][]undo.Listed) {
	for i, l := range list {
		if i == 0 || l.TurnID() != list[i-1].TurnID() {
			turns = append(turns, nil)
		}
		turns[len(turns)-1] = append(turns[len(turns)-1], l)
	}
	return turns
}

// turnHeadings names the turns of a list, and tells apart its sessions, agents and checkouts where it has several.
type turnHeadings struct {
	app  *app
	root string
	// session needs no label. It is the one in which the command runs, or else the latest.
	session    string
	withClient bool
}

func newTurnHeadings(a *app, store undo.Store, list []undo.Listed) turnHeadings {
	h := turnHeadings{app: a, root: store.Root(), session: a.ws.Env.Get(sessionVariable)}
	var client string
	for _, l := range list {
		h.session, client = cmp.Or(h.session, l.Session), cmp.Or(client, l.Client)
		h.withClient = h.withClient || l.Client != "" && l.Client != client
	}
	return h
}

func (h turnHeadings) of(l undo.Listed) string {
	heading := "Outside any turn"
	if l.Session != "" {
		heading = fmt.Sprintf("Turn %d", l.Turn)
	}
	if h.withClient && l.Client != "" {
		heading += " of " + l.Client
	}
	if l.Root != h.root {
		heading += " in " + h.app.ws.Show(l.Root)
	}
	if l.Session != "" && l.Session != h.session {
		heading += fmt.Sprintf(" (another session, %.8s)", l.Session)
	}
	if l.Prompt != "" {
		heading += ": " + text.Line(l.Prompt, 90)
	}
	return heading
}

// listedTitle names the call, with what a reader has to know before choosing its change.
func listedTitle(a *app, l undo.Listed) string {
	title := a.secrets().Excerpt(l.Title, titleWidth)
	if l.Damaged {
		title += " (damaged)"
	}
	if l.Unfinished {
		title += " (interrupted)"
	}
	if len(l.Expired) > 0 {
		title += " (expired: " + text.Fit(l.Expired, 60) + ")"
	}
	if l.Change.Overlapped {
		title += " (may hold edits of yours)"
	}
	return title
}
