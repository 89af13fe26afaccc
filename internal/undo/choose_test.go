package undo_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"grapnel/internal/sandbox"
	"grapnel/internal/undo"
)

// write is a call that writes files, given as pairs of name and content.
func (p *project) write(session string, pairs ...string) {
	p.open(pairs[0], func(c *undo.Call) { c.Session = session })
	p.Write(pairs...)
	p.close(pairs[0])
}

func span(first, last int) []undo.Range {
	return []undo.Range{{First: fmt.Sprint(first), Last: fmt.Sprint(last)}}
}

func TestSelection(t *testing.T) {
	p := newProject(t)
	if _, err := p.store().Choose(t.Context(), undo.Selection{}); err == nil {
		t.Error("an empty store has something to undo")
	}
	p.write("s1", "n1", "1")
	p.write("s1", "n2", "2")
	p.turn++
	p.write("s1", "n3", "3")
	afterThree := p.tick()
	p.open("refused", func(c *undo.Call) { c.FileTool, c.Named = true, []string{p.Path("n4")} })
	p.Write("n4", "the user's")
	p.settle(undo.Pause{Session: "s1", Idle: true})
	p.write("s2", "n5", "5")

	for _, c := range []struct {
		selection undo.Selection
		want      string // the ids and the words for the record, or a part of the error
	}{
		{undo.Selection{}, "5 as 5"},
		{undo.Selection{Paths: []string{p.Path("n2")}}, "2 as 2"},
		{undo.Selection{Ranges: span(2, 3)}, "2 3 as 2..3"},
		{undo.Selection{Ranges: span(5, 2)}, "2 3 5 as 5..2, passing 4"},
		{undo.Selection{Ranges: append(span(3, 3), span(1, 1)...)}, "1 3 as 3 1"},
		{undo.Selection{Ranges: append(span(1, 2), span(2, 2)...)}, "1 2 as 1..2 2"},
		{undo.Selection{Ranges: span(4, 4)}, "4 as 4"},
		{undo.Selection{To: "2"}, "3 5 as --to 2, passing 4"},
		{undo.Selection{Since: afterThree}, "5 as --since " + afterThree.Format(time.TimeOnly)},
		{undo.Selection{Scope: undo.WholeTurn}, "5 as 5 --turn"},
		{undo.Selection{Scope: undo.WholeTurn, Session: "s1"}, "3 as 3 --turn, passing 4"},
		{undo.Selection{Scope: undo.WholeTurn, Ranges: span(2, 2)}, "1 2 as 2 --turn"},
		{undo.Selection{Scope: undo.WholeSession, Ranges: span(1, 1)}, "1 2 3 as 1 --session, passing 4"},

		{undo.Selection{Ranges: span(2, 9)}, "no change 9"},
		{undo.Selection{To: "9"}, "no change 9"},
		{undo.Selection{To: "5"}, "after change 5"},
		{undo.Selection{Since: p.now.Add(time.Hour)}, "no call has changed anything since"},
		{undo.Selection{Scope: undo.WholeTurn, Ranges: span(4, 4)}, "no part of a turn"},
		{undo.Selection{Ranges: span(1, 2), Paths: []string{p.Path("n3")}}, "2 changes, 1 to 2 did not touch n3"},
		{undo.Selection{Paths: []string{p.Path("n4")}}, "no call has left a change in n4"},
		{undo.Selection{Scope: undo.WholeTurn, Paths: []string{p.Path("n4")}}, "no turn has changed n4"},
	} {
		plan, err := p.store().Choose(t.Context(), c.selection)
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v: %v, want %q", c.selection, err, c.want)
			}
			continue
		}
		var got string
		for _, change := range plan.Changes {
			got += change.ID + " "
		}
		got += "as " + c.selection.Words(plan)
		if len(plan.Passed) > 0 {
			got += ", passing " + strings.Join(plan.Passed, " ")
		}
		if got != c.want {
			t.Errorf("%+v gives %q, want %q", c.selection, got, c.want)
		}
	}
}

func TestToGoesBackPastUndos(t *testing.T) {
	p := newProject(t)
	p.write("s1", "a", "1")
	want := p.tree()
	p.write("s1", "b", "2")
	p.carryOut(p.choose(undo.Selection{Ranges: span(1, 1)}))
	p.write("s1", "c", "3")
	p.carryOut(p.choose(undo.Selection{To: "1"}))
	p.wantTree(want)
}

func TestAgentIsToldOnceOfAnUndoThatItDidNotRun(t *testing.T) {
	p := newProject(t)
	prompt := func(session string) string { return p.store().TakenBack(session, p.tick()) }
	p.Write("a", "old").Commit()
	prompt("s1")
	prompt("s2")
	p.open("commit")
	p.Write("a", "new", "b", "new").Commit()
	p.undo(p.close("commit").Own...)
	sandbox.Contains(t, prompt("s1"), "restored a; removed b; restored branch main to "+p.Git("rev-parse --short=7 HEAD"))
	if again, later := prompt("s1"), prompt("s3")+prompt("s3"); again+later != "" {
		t.Errorf("it is told again %q, and a later session %q", again, later)
	}

	p.open("grapnel undo --yes")
	p.carryOut(p.choose(undo.Selection{}))
	p.close("grapnel undo --yes")
	if told := prompt("s1"); told != "" {
		t.Errorf("of its own undo, it is told %q", told)
	}
	sandbox.Contains(t, prompt("s2"), "removed b", "restored a, b")
}
