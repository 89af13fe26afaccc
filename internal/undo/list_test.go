package undo_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"grapnel/internal/history"
	"grapnel/internal/history/brief"
	"grapnel/internal/history/report"
	"grapnel/internal/sandbox"
	"grapnel/internal/undo"
)

// list returns a line for each change, and one for each that is passed over.
func (p *project) list() string {
	var out strings.Builder
	list, err := p.store().List(undo.Selection{Skipped: func(err error) { fmt.Fprintln(&out, err) }})
	p.Must(err)
	for _, l := range list {
		fmt.Fprintf(&out, "%s|%s|%s|%s|damaged=%t\n", l.Change.ID, l.Prompt, l.Change.Summary, l.Title, l.Damaged)
	}
	return out.String()
}

// enter adds an entry to the first turn of the session.
func (p *project) enter(kind history.Kind, subject string) {
	e := history.Entry{Time: p.now, Kind: kind, Session: "s1", Turn: 1, Subject: subject}
	p.Must(history.Of(p.store().Workspace).Session("s1").Append(e))
}

func (p *project) journal() string { return brief.Journal(history.Of(p.Workspace()), "s2", 1, p.now) }

func TestAllViewsFollowAnUndo(t *testing.T) {
	p := newProject(t)
	p.Write("notes.txt", "work")
	p.enter(history.Prompted, "Tidy up.")
	deleted := p.call("rm notes.txt")
	p.call("echo x > new.txt")
	p.enter(history.Ended, "")
	sandbox.Contains(t, p.journal(), "changed notes.txt, new.txt", "!undone")

	undone := p.undo(deleted...)
	sandbox.Contains(t, p.journal(), "changed new.txt; 1 change undone")
	sandbox.Contains(t, p.list(), "3||made notes.txt|grapnel undo 1|", "1|Tidy up.|deleted notes.txt|rm notes.txt|")

	p.undo(undone)
	sandbox.Contains(t, p.journal(), "changed notes.txt, new.txt", "!undone")
}

func TestNoViewBlamesACallForWhatTurnsOutToBeTheUsers(t *testing.T) {
	p := newProject(t)
	p.Commit().Write("mine.txt", "work")
	p.enter(history.Prompted, "Work.")
	p.openWatched()
	p.Must(os.Remove(p.Path("mine.txt")))
	p.settle(undo.Pause{Session: "another"})
	p.enter(history.Ended, "")
	logged := func() int {
		log, err := history.Log([]history.Project{history.Of(p.Workspace())}, time.Time{})
		p.Must(err)
		return len(log)
	}
	sandbox.Contains(t, p.journal(), "changed mine.txt")
	before := logged()

	p.Write("~/session.jsonl", fmt.Sprintf(denialRecord, time.Now().Format(time.RFC3339Nano), true))
	p.settle(undo.Pause{Session: "s1", Idle: true})
	sandbox.Contains(t, p.journal(), "Work.", "!mine.txt")
	sandbox.Contains(t, p.list(), "1|Work.|deleted mine.txt|(between calls) after ./work|")
	if after := logged(); before != 1 || after != 0 {
		t.Errorf("the log had %d entries, and then %d", before, after)
	}
}

func TestAChangeThatTheHistoryLacksIsEnteredOnce(t *testing.T) {
	p := newProject(t)
	p.call("echo x > a", func(c *undo.Call) { c.Prompt = "Write it." })
	p.Must(os.RemoveAll(p.Workspace().ProjectState().Path("history")))
	for range 2 {
		sandbox.Contains(t, p.list(), "1|Write it.|made a|echo x > a|damaged=false")
	}
	if entries, err := history.Of(p.Workspace()).Entries(time.Time{}); err != nil || len(entries) != 2 {
		t.Errorf("the history has %+v, %v", entries, err)
	}
}

func TestADamagedChangeIsListedAsThat(t *testing.T) {
	p := newProject(t)
	p.call("echo x > a")
	file, later := p.Workspace().ProjectState().Path("changes/1.json"), time.Now().Add(time.Second)
	p.Must(os.Truncate(file, 20))
	p.Must(os.Chtimes(file, later, later))
	sandbox.Contains(t, p.list(), "read change 1", "1||made a|echo x > a|damaged=true")
}

func (p *project) report() *report.Report {
	p.t.Helper()
	reader := report.Reader{Store: p.store(), Now: p.now, Redact: func(s string) string { return s }}
	r, err := reader.Latest(p.t.Context(), "s1")
	p.Must(err)
	return r
}

func TestReportCountsAnUndoOnlyOnceItHasFinished(t *testing.T) {
	p := newProject(t)
	p.Write("a", "work", "b", "more work")
	p.call("rm a b")
	p.interrupt(p.choose(undo.Selection{}), 1)
	if r := p.report(); r.Turns[0].Undone || r.Totals.Losses != 1 {
		t.Errorf("b is still gone, but the report says:\n%s", r.Text(false))
	}
	p.carryOut(p.choose(undo.Selection{}))
	if r := p.report(); !r.Turns[0].Undone || r.Totals.Losses != 0 {
		t.Errorf("all is back, but the report says:\n%s", r.Text(false))
	}
}

func TestReportLeavesOutAnEditThatTheFormatterReverted(t *testing.T) {
	p := newProject(t)
	p.Write("a", "tidy\n")
	change := p.call("echo ' tidy' > a", p.editing("a"))[0]
	p.Write("a", "tidy\n")
	p.Must(p.store().Amend(t.Context(), change, []string{p.Path("a")}, p.tick()))
	if r := p.report(); r.Totals.Files != 0 {
		t.Errorf("nothing changed, but the report says:\n%s", r.Text(false))
	}
}
