package undo_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"grapnel/internal/sandbox"
	"grapnel/internal/undo"
)

func TestBothNamesOfARenameGoBackOrNeither(t *testing.T) {
	for name, c := range map[string]struct {
		later string // a file that the user then writes
		want  [2]undo.Reason
	}{
		"the old name is taken": {"old", [2]undo.Reason{undo.Collides, undo.SourceStays}},
		"the new one is edited": {"new", [2]undo.Reason{undo.Collides, undo.GroupStays}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Write("old", "work")
			changes := p.call("mv old new")
			p.Write(c.later, "later")
			plan := p.plan(changes...)
			if !plan.Empty() || len(plan.Left) != 2 || [2]undo.Reason{plan.Left[0].Reason, plan.Left[1].Reason} != c.want {
				t.Errorf("it would do %+v, and leave %v", plan.Steps, plan.Left)
			}
		})
	}
}

func TestOneNameOfARenameBringsTheOther(t *testing.T) {
	for _, named := range []string{"a/old", "new"} {
		t.Run(named, func(t *testing.T) {
			p := newProject(t)
			p.Write("a/old", "work", "other", "other work")
			changes := p.call("mv a/old new; rmdir a; rm other")
			p.restore(undo.Request{Changes: changes, Paths: []string{p.Path(named)}})
			if p.wantFile("a/old", "work"); p.Exists("new") || p.Exists("other") {
				t.Errorf("undoing %s did too little or too much", named)
			}
		})
	}
}

func TestBuildOutputGoesBackWithItsRenamedFolder(t *testing.T) {
	for name, lines := range map[string][]string{
		"renamed":        {"mv web frontend"},
		"moved":          {"mkdir apps; mv web apps"},
		"renamed twice":  {"mv web t", "mv t frontend"},
		"part moved out": {"mv web frontend", "mv frontend/src lib"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Write(".gitignore", "dist\n*.log\n", "web/package.json", "{}", "web/src/a.js", "work").Commit()
			p.Write("web/dist/a.js", "built", "web/debug.log", "a log")
			for _, folder := range []string{"web", "web/src", "web/only"} {
				p.Write(folder+"/node_modules/x/index.js", "a package of "+folder)
			}
			before := p.tree()
			for _, line := range lines {
				p.call(line)
			}
			after := p.tree()
			undone := p.undo(p.turnChanges()...)
			p.wantTree(before)
			p.undo(undone)
			p.wantTree(after)
		})
	}
}

func TestInterruptedUndoStillCarriesBuildOutput(t *testing.T) {
	for paths := 1; paths <= 6; paths++ {
		t.Run(fmt.Sprint("after ", paths), func(t *testing.T) {
			p := newProject(t)
			p.Write("web/src/a.js", "work", "web/node_modules/x/index.js", "a package")
			before := p.tree()
			p.call("mv web frontend")
			if !p.interrupt(p.choose(undo.Selection{}), paths) {
				t.Fatal("the undo ran to its end")
			}
			p.carryOut(p.choose(undo.Selection{}))
			p.wantTree(before)
		})
	}
}

func TestWhatStaysInARenamedFolderIsNamed(t *testing.T) {
	for name, c := range map[string]struct{ line, later string }{
		"a later file":        {"mv web new", "new/later"},
		"an edited file":      {"mv web new", "new/src/a.js"},
		"its place is taken":  {"mv web new", "web/src/node_modules/mine"},
		"two folders are one": {"mv web new; mv api/src/b.js new/src; rm -r api", "other"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Write("web/src/a.js", "work", "web/src/node_modules/x.js", "a package", "api/src/b.js", "more work")
			changes := p.call(c.line)
			p.Write(c.later, "later")
			_, left := p.restore(undo.Request{Changes: changes})
			if !slices.Contains(left, undo.Left{Path: p.Path("new/src/node_modules"), Reason: undo.Stranded}) {
				t.Errorf("left %v", left)
			}
			p.wantFile("new/src/node_modules/x.js", "a package")
			p.wantFile(c.later, "later")
		})
	}
}

func TestRenamedFolderInTheWayStillGivesWayToForce(t *testing.T) {
	p := newProject(t)
	p.Write("web/a.js", "work", "web/node_modules/x.js", "a package", "new", "a file")
	p.restore(undo.Request{Changes: p.call("rm new; mv web new"), Force: true})
	p.wantFile("new", "a file")
	p.wantFile("web/a.js", "work")
}

func TestRenamedRepositoryTakesItsBuildOutputBack(t *testing.T) {
	p := newProject(t)
	p.Write("web/a.js", "work", "web/.gitignore", "node_modules\n", "web/node_modules/x.js", "a package")
	p.sh("cd web; git init -q; git add .; git commit -qm first")
	before := p.tree()
	p.undo(p.call("mv web new")...)
	p.wantTree(before)
}

func TestCarriedOutputReplacesNothing(t *testing.T) {
	p := newProject(t)
	p.Write("web/a.js", "work", "web/a.pyc", "compiled")
	plan := p.plan(p.call("mv web new")...)
	plan.Progress = func(stage undo.Stage, done, _ int) {
		if stage == undo.Restoring && done == 1 {
			p.Write("web/a.pyc", "later")
		}
	}
	if _, err := p.store().Restore(t.Context(), plan, "1", p.tick()); err == nil {
		t.Error("it claims to have restored all")
	}
	p.wantFile("web/a.pyc", "later")
	p.wantFile("new/a.pyc", "compiled")
}

func TestMovedFileStaysIfItsOldCopyIsGone(t *testing.T) {
	p := newProject(t)
	p.Write("old", "the only copy")
	changes := p.call("mv old new")
	for _, file := range p.copies() {
		p.Must(os.Remove(file))
	}
	_, left := p.restore(undo.Request{Changes: changes, Force: true})
	want := []undo.Left{{Path: p.Path("old"), Reason: undo.Expired}, {Path: p.Path("new"), Reason: undo.SourceStays}}
	if p.wantFile("new", "the only copy"); !slices.Equal(left, want) {
		t.Errorf("left %v", left)
	}
}

func TestEditedBackupDoesNotHoldItsFileBack(t *testing.T) {
	p := newProject(t)
	p.Write("a", "work")
	changes := p.call("cp a a.bak; echo x > a")
	p.Write("a.bak", "edited")
	_, left := p.restore(undo.Request{Changes: changes})
	p.wantLeft(left, "a.bak", undo.Collides)
	p.wantFile("a", "work")
}

func TestRenameToAnotherSpelling(t *testing.T) {
	for name, line := range map[string]string{
		"a file":              "git mv README.md readme.md",
		"an edited file":      "mv README.md t; echo more >> t; mv t readme.md",
		"a folder":            "mv src t; mv t Src",
		"a folder and a file": "mv src t; mv t/new.go t/u; mv t/u t/NEW.go; mv t SRC",
		"an accent":           "mv Entwu\u0308rfe t; mv t Entw\u00fcrfe",
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.Box = sandbox.Folding(t)
			p.Write("README.md", "1", "src/main.go", "2").Commit().Write("src/new.go", "3", "Entwu\u0308rfe/a", "4")
			before, state := p.tree(), p.gitState()
			changes := p.call(line)
			after := p.tree()
			undone := p.undo(changes...)
			p.wantTree(before)
			p.wantGitState(state)
			if !p.plan(changes...).Empty() {
				t.Error("a second undo would do more")
			}
			p.undo(undone)
			p.wantTree(after)
		})
	}
}

func TestRespelledFolderKeepsWhatElseItHolds(t *testing.T) {
	p := newProject(t)
	p.Box = sandbox.Folding(t)
	p.Write("src/lib/a.py", "work", "src/lib/__pycache__/a.pyc", "cache", "src/later", "later")
	want := p.tree()
	p.Must(os.Remove(p.Path("src/later")))
	changes := p.call("mv src t; mv t Src")
	p.Write("Src/later", "later")
	p.undo(changes...)
	p.wantTree(want)
}

func TestFileStaysIfItsOtherSpellingIsEdited(t *testing.T) {
	p := newProject(t)
	p.Box = sandbox.Folding(t)
	p.Write("README.md", "old")
	changes := p.call("rm README.md; echo new > readme.md")
	p.Write("readme.md", "edited")
	if plan := p.plan(changes...); !plan.Empty() || len(plan.Left) != 2 {
		t.Errorf("it would do %+v, and leave %v", plan.Steps, plan.Left)
	}
}
