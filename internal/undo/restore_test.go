package undo_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"grapnel/internal/history"
	"grapnel/internal/undo"
)

func TestLaterWork(t *testing.T) {
	const lines = "1\n2\n3\n4\n5\n6\n"
	for name, c := range map[string]struct {
		line, later string
		want        string // in the file a
		left        undo.Reason
	}{
		"elsewhere in the file": {line: `printf '2\n3\n4\n5\n6\n' > a`, later: "echo 7 >> a", want: lines + "7\n"},
		"a mode":                {line: "echo x > a", later: "chmod +x a", want: lines},
		"on the same line":      {line: "echo x > a", later: "echo y > a", want: "y\n", left: undo.Collides},
		"in a binary file":      {line: `printf '\0' >> a`, later: "echo y >> a", want: lines + "\x00y\n", left: undo.Collides},
		"made anew":             {line: "rm a", later: "echo y > a", want: "y\n", left: undo.Collides},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Write("a", lines)
			changes := p.call(c.line)
			p.sh(c.later)
			_, left := p.restore(undo.Request{Changes: changes})
			if p.wantFile("a", c.want); c.left == "" {
				return
			}
			p.wantLeft(left, "a", c.left)
			forced, _ := p.restore(undo.Request{Changes: changes, Force: true})
			p.wantFile("a", lines)
			p.undo(forced)
			p.wantFile("a", c.want)
		})
	}
}

func TestNewFolderStaysForTheUsersFiles(t *testing.T) {
	p := newProject(t)
	changes := p.call("mkdir new; echo x > new/theirs; echo x > new/edited")
	p.Write("new/mine", "mine", "new/edited", "mine")
	p.wantNote(p.plan(changes...), "hold other files: new.")
	_, left := p.restore(undo.Request{Changes: changes})
	p.wantLeft(left, "new/edited", undo.Collides)
	p.wantFile("new/mine", "mine")
	if p.Exists("new/theirs") {
		t.Error("the call's file is still there")
	}
}

func TestNothingIsWrittenThroughALaterLink(t *testing.T) {
	p := newProject(t)
	p.Write("src/a", "work", "src/b", "work", "~/elsewhere/b", "other")
	changes := p.call("rm src/a")
	p.sh("rm -r src; ln -s ../elsewhere src")
	_, left := p.restore(undo.Request{Changes: changes, Force: true})
	p.wantLeft(left, "src/a", undo.Blocked)
	if p.Exists("~/elsewhere/a") {
		t.Error("it wrote outside the project")
	}
}

func TestNewRepositoryWithLaterCommitsStays(t *testing.T) {
	p := newProject(t)
	p.Write("a", "1")
	changes := p.call("git init -q")
	p.Commit()
	_, left := p.restore(undo.Request{Changes: changes})
	p.wantLeft(left, ".git", undo.LaterWork)
	p.Git("fsck", "rev-parse HEAD")
}

func TestUndoneFollowsAnUndoOfTheUndo(t *testing.T) {
	p := newProject(t)
	change := p.call("echo x > a")[0]
	for last, i := change, 0; i < 3; i++ {
		if got := history.Of(p.Workspace()).ChangesAside(time.Time{}).Undone()[change.ID]; got == p.Exists("a") {
			t.Errorf("after %d undos, Undone is %v", i, got)
		}
		last = p.undo(last)
	}
}

func TestDamagedCopyIsNeitherRestoredNorReused(t *testing.T) {
	p := newProject(t)
	p.Write("a", "work")
	changes := p.call("echo x > a")
	for _, file := range p.copies() {
		p.Must(os.WriteFile(file, []byte("junk"), 0o600))
	}
	_, left := p.restore(undo.Request{Changes: changes})
	p.wantLeft(left, "a", undo.Expired)
	p.wantFile("a", "x\n")

	p.Write("b", "work")
	p.undo(p.call("rm a b", func(c *undo.Call) { c.Thorough = true })...)
	p.wantFile("a", "x\n")
	p.wantFile("b", "work")
}

func TestChangesFollowTheProject(t *testing.T) {
	p := newProject(t)
	p.Populate().Git("worktree add -q ../tree topic")
	p.call("rm draft.sh")
	p.Box = p.At("~/tree")
	p.undo(p.turnChanges()...)
	p.wantFile("~/shop/draft.sh", "rm -rf src\n")

	p.Box, p.turn = p.At("~/shop"), 2
	p.call("rm -r src")
	p.Must(os.Rename(p.Project, p.Path("~/renamed")))
	p.Box = p.At("~/renamed")
	p.undo(p.turnChanges()...)
	p.wantFile("src/main.go", "package main // unsaved\n")
	p.wantFile("src/util.go", "package main\n")
}

func TestFolderInTheWayGivesWayOnlyToForce(t *testing.T) {
	p := newProject(t)
	p.Write("a", "work")
	changes := p.call("rm a; mkdir a; echo x > a/theirs")
	p.Write("a/deep/mine", "mine")
	before := p.tree()
	p.wantLeft(p.plan(changes...).Left, "a", undo.Occupied)
	forced, _ := p.restore(undo.Request{Changes: changes, Force: true})
	p.wantFile("a", "work")
	p.undo(forced)
	p.wantTree(before)
}

func TestUndoInACallIsRecordedAsThatCall(t *testing.T) {
	p := newProject(t)
	p.Write("a", "work")
	plan := p.plan(p.call("rm a")...)
	if err := p.store().RestoreInCall(t.Context(), plan); !errors.Is(err, undo.ErrReadOnly) || p.Exists("a") {
		t.Fatalf("with no hooks around it, it gives %v", err)
	}
	p.open("grapnel undo")
	p.Must(p.store().RestoreInCall(t.Context(), plan))
	p.wantFile("a", "work")
	p.undo(p.close("grapnel undo").Own...)
	if p.Exists("a") {
		t.Error("the undo cannot be undone")
	}
}

func TestInterruptedUndoIsReversedByItsID(t *testing.T) {
	p := newProject(t)
	p.Write("a", "file", "b", "work")
	p.call("rm a b; mkdir a; echo x > a/x")
	want := p.tree()
	p.interrupt(p.choose(undo.Selection{}), 1)
	p.carryOut(p.choose(undo.Selection{Ranges: span(2, 2)}))
	p.wantTree(want)
	if p.store().IsUnfinished(p.change("2").ID) {
		t.Error("it still waits to be finished")
	}
}
