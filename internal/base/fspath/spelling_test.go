package fspath_test

import (
	"os"
	"runtime"
	"testing"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/sandbox"
)

func TestSpellingsThatAreSeveralFiles(t *testing.T) {
	box := sandbox.New(t).Write("src/a", "1", "Src/A", "2", "é", "3")
	if box.Read("src/a") == "2" {
		t.Skip("names fold here")
	}
	box.Must(os.Link(box.Path("src/a"), box.Path("src/A")))
	for _, name := range []string{"src/a", "src/A", "Src/A", "Src/a", "SRC/a", "é", "É"} {
		if got := fspath.Spelled(box.Path(name)); got != box.Path(name) {
			t.Errorf("%s is spelled %s", name, got)
		}
	}
	if fspath.RealParent(box.Path("src/a")) == fspath.RealParent(box.Path("src/A")) {
		t.Error("two hard links are one entry")
	}
}

func TestSpellingsThatAreOneFile(t *testing.T) {
	const composed, decomposed = "Entw\u00fcrfe", "Entwu\u0308rfe"
	box := sandbox.Folding(t).Write("src/Main.go", "", decomposed+"/a", "", "b", "")
	if os.Link(box.Path("b"), box.Path("a")) != nil { // not every file system has hard links
		box.Write("a", "")
	}
	cases := map[string]string{"SRC/main.GO": "src/Main.go", "Src/New/File": "src/New/File", "B": "b", "../SHOP/A": "a"}
	if runtime.GOOS != "windows" {
		cases[composed+"/A"] = decomposed + "/a"
	}
	for name, listed := range cases {
		p, want := box.Path(name), box.Path(listed)
		for _, got := range []string{fspath.Spelled(p), fspath.Real(p), fspath.RealParent(p), fspath.RealNear(box.Project, p)} {
			if got != want {
				t.Errorf("%s is spelled %s", name, got)
			}
		}
		if got := fspath.Spelled(want); got != want {
			t.Errorf("%s is spelled %s", listed, got)
		}
	}
}

func TestSpellingFollowsARename(t *testing.T) {
	box := sandbox.Folding(t).Write("name", "")
	box.Must(os.Chtimes(box.Project, time.Time{}, time.Now().Add(-time.Hour))) // so that its listing is kept
	if fspath.Spelled(box.Path("NAME")) != box.Path("name") {
		t.Fatal("the file is not found")
	}
	for _, name := range []string{"Name", "nAme", "naMe"} {
		box.Must(os.Rename(box.Path("name"), box.Path("other")))
		box.Must(os.Rename(box.Path("other"), box.Path(name)))
		if got := fspath.Spelled(box.Path("NAME")); got != box.Path(name) {
			t.Errorf("%s is spelled %s", name, got)
		}
	}
}

func TestRespell(t *testing.T) {
	box := sandbox.Folding(t).Write("Src/Main.go", "work")
	for _, name := range []string{"src", "SRC/main.go", "src"} {
		box.Must(fspath.Respell(box.Path(name)))
	}
	if got := fspath.Spelled(box.Path("SRC/MAIN.GO")); got != box.Path("src/main.go") || box.Read(got) != "work" {
		t.Errorf("it is at %s", got)
	}
}
