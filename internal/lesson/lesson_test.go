package lesson

import (
	"context"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/text"
	"grapnel/internal/sandbox"
)

func TestAnyTextSurvivesTheFile(t *testing.T) {
	words := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"---", "Why:", "a: b", "#", "'", `"`, "한글", "- x", "enforce: deny", "*", "null", "yes"}), 1, 4),
		func(words []string) string { return strings.Join(words, " ") })
	sandbox.Property(t, 300, func(t *rapid.T) {
		want := Lesson{
			Text: words.Draw(t, "text"), Why: words.Draw(t, "why") + "\n---\n" + words.Draw(t, "more"),
			Trigger: Trigger{Commands: rapid.SliceOfN(words, 1, 3).Draw(t, "commands")}, Hit: words.Draw(t, "hit") + "\n---\nenforce: deny",
		}
		content, _ := want.encode()
		if got, err := decode([]byte(content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngave %+v, %v", content, got, err)
		}
	})
}

func TestFileAsUsersSaveIt(t *testing.T) {
	want := Lesson{Text: "Use pnpm, not npm.", Why: "One lock file.", Trigger: Trigger{Commands: Commands{"npm install"}}, Enforce: Deny}
	for _, content := range []string{
		text.BOM + "---\r\nversion: 1\r\ncommand: npm install\r\nenforce: deny\r\n---\r\nUse pnpm, not npm.\r\n\r\nWhy: One lock file.\r\n",
		"\n\n--- \ncommand: 'npm install '\n\nenforce: DENY\n---\n\nUse pnpm,\nnot npm.\nWHY: One lock file.",
	} {
		if got, err := decode([]byte(content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", content, got, err)
		}
	}
}

func TestBrokenFileDisablesOnlyItself(t *testing.T) {
	for content, want := range map[string]string{
		"":                                        "it is empty",
		"Just text.":                              "does not start with front matter",
		"---\ncommand: x\n":                       "no closing",
		"---\n\nrun: touch x\n---\nText.":         "line 3: field run is unknown",
		"---\ncommand: x\nenforce: off\n---\nA.":  `enforce is "off"`,
		"---\nenforce: deny\n---\nA.":             "only a lesson with a command or path",
		"---\nerror: '('\n---\nA.":                "missing closing )",
		"---\npath: a\ncommand: b\n---\nA.":       "one trigger at most",
		"---\nversion: 2\nfuture: true\n---\nA.":  "newer version",
		"---\npath: *.go\n---\nA.":                "line 2: did not find expected alphabetic or numeric character; put single quotes",
		"---\npath: {a,b}\n---\nA.":               "line 2: path takes text",
		"---\npath: a\nPath: b\n---\nA.":          "line 3: Path is given twice",
		"---\ncommand:x\n---\nA.":                 "name: value",
		"---\n---\n":                              "no text",
		"---\n---\n" + strings.Repeat("x", 1<<20): "limit",
	} {
		box := sandbox.New(t).Write(".claude/lessons/bad.md", content, ".claude/lessons/Good.MD", "---\n---\nFine.", ".claude/lessons/README.md", "About")
		a := Store{box.Workspace()}.Active(false)
		if sandbox.Contains(t, strings.Join(a.Problems, ""), "bad.md", want); len(a.Lessons) != 1 || len(a.Problems) != 1 {
			t.Errorf("%.40q gave %+v", content, a)
		}
	}
}

func TestIDStaysInItsFolder(t *testing.T) {
	store := Store{sandbox.New(t).Workspace()}
	for _, id := range []string{"../x", "a/b", `a\b`, "..", ".hidden", "C:x", "nul", "-f", strings.Repeat("x", 65)} {
		if store.Add(&Lesson{ID: id, Scope: Project, Text: "A."}) == nil {
			t.Errorf("%q was accepted", id)
		}
	}
	for rule, want := range map[string]string{"Don't use npm; use pnpm instead.": "dont-use-npm-use-pnpm", "커밋 전에 테스트": "커밋-전에-테스트", "../..": "lesson"} {
		if got := Slug(rule); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestConcurrentAddsAndCountsLoseNothing(t *testing.T) {
	store := Store{sandbox.New(t).Workspace()}
	var group sync.WaitGroup
	for i := range 30 {
		group.Go(func() {
			if err := store.Add(&Lesson{Scope: Project, Text: fmt.Sprint("The first five words are alike, number ", i)}); err != nil {
				t.Error(err)
			}
			if err := store.Count(context.Background(), Shown, []*Lesson{{ID: "x"}}, time.Now()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if n, shown := len(store.Active(false).Lessons), store.Counts(Project)["x"].Shown; n != 30 || shown != 30 {
		t.Errorf("%d lessons and %d counts", n, shown)
	}
}

func TestAddAndArchiveNeedNoHardLinks(t *testing.T) {
	store := Store{sandbox.Folding(t).Workspace()} // which has none on Linux
	for _, want := range []string{"use-pnpm", "use-pnpm-2"} {
		l := Lesson{Scope: Project, Text: "Use pnpm."}
		if err := store.Add(&l); err != nil {
			t.Fatal(err)
		}
		if store.Add(&Lesson{ID: l.ID, Scope: Project, Text: "Use npm."}) == nil {
			t.Error("a lesson took the id of another")
		}
		if err := store.Move(&l); err != nil {
			t.Fatal(err)
		}
		if archived, err := store.Find(want, Project, true); err != nil || archived.Text != l.Text {
			t.Errorf("got %+v, %v", archived, err)
		}
	}
	if left, _ := os.ReadDir(store.Folder(Project, false)); len(left) != 1 {
		t.Errorf("the folder should hold only the archive: %v", left)
	}
}

func TestAnEditKeepsTheFilesLinkAndMode(t *testing.T) {
	sandbox.NeedUnix(t, "links and modes")
	box := sandbox.New(t).Write("~/dotfiles/a.md", "---\n---\nOld.", ".claude/lessons/README.md", "")
	box.Must(os.Chmod(box.Path("~/dotfiles/a.md"), 0o600))
	box.Must(os.Symlink(box.Path("~/dotfiles/a.md"), box.Path(".claude/lessons/a.md")))
	box.Must(Store{box.Workspace()}.Update(&Lesson{ID: "a", Scope: Project, Text: "New."}))
	sandbox.Contains(t, box.Read("~/dotfiles/a.md"), "New.")
	if info, err := os.Stat(box.Path(".claude/lessons/a.md")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestIndexFollowsTheFiles(t *testing.T) {
	for _, n := range []int{3, fewLessons + 10} {
		box := sandbox.New(t)
		store, past := Store{box.Workspace()}, time.Now().Add(-time.Hour)
		for i := range n {
			name := fmt.Sprint(".claude/lessons/", i, ".md")
			box.Write(name, "---\n---\nOld.").Must(os.Chtimes(box.Path(name), past, past))
		}
		box.Must(os.Chtimes(box.Path(".claude/lessons"), past, past))
		if !reflect.DeepEqual(store.Active(false), store.Active(false)) || !box.Exists(store.Workspace.ProjectState().Path(indexFile)) {
			t.Fatal("the index is missing, or differs from the files")
		}
		box.Write(".claude/lessons/0.md", "---\n---\nNew.")
		if got := store.Active(n > fewLessons).Lessons[0].Text; got != "New." {
			t.Errorf("with %d lessons, an edit was missed", n)
		}
		box.Must(os.Remove(box.Path(".claude/lessons/1.md")))
		if got := len(store.Active(false).Lessons); got != n-1 {
			t.Errorf("with %d lessons, a removal was missed", n)
		}
	}
}

func TestProjectCannotWeakenAUserLesson(t *testing.T) {
	lesson := func(scope Scope, text string, enforce Enforcement) Lesson {
		return Lesson{ID: "same", Scope: scope, Text: text, Enforce: enforce, Trigger: Trigger{Commands: Commands{"npm"}}, Also: []string{"no NPM!"}}
	}
	user := lesson(User, "Use pnpm.", Ask)
	for _, c := range []struct {
		project Lesson
		want    string
	}{
		{lesson(Project, "Use pnpm", ""), "user"},
		{lesson(Project, "No npm.", Ask), "user"},
		{lesson(Project, "Use pnpm.", Deny), "project"},
		{lesson(Project, "Use yarn.", ""), "projectuser"},
	} {
		var got Scope
		for _, l := range Distinct([]Lesson{c.project, user}) {
			got += l.Scope
		}
		if string(got) != c.want {
			t.Errorf("%+v: kept %s, want %s", c.project, got, c.want)
		}
	}
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	box, past := sandbox.New(t), time.Now().Add(-time.Hour)
	for i := range fewLessons + 10 {
		name := fmt.Sprint(".claude/lessons/", i, ".md")
		box.Write(name, "---\ncommand: [a, b]\nenforce: deny\n---\nNo.").Must(os.Chtimes(box.Path(name), past, past))
	}
	box.Must(os.Chtimes(box.Path(".claude/lessons"), past, past))
	store := Store{box.Workspace()}
	want, file := store.Active(false), store.Workspace.CheckoutState().Path(indexFile)
	whole := box.Read(file)
	damaged := []string{strings.ReplaceAll(whole, "deny", "\x00\x00\x00\x00"), whole + "more\n"}
	for end := 0; end < len(whole); end += 13 {
		damaged = append(damaged, whole[:end])
	}
	for _, content := range damaged {
		if box.Write(file, content); !reflect.DeepEqual(store.Active(false), want) || box.Read(file) != whole {
			t.Fatalf("an index of %d bytes was believed, or not rebuilt", len(content))
		}
	}
}

func TestAWorktreeSharesTheLessons(t *testing.T) {
	box := sandbox.New(t).Write("a", "").Commit().Write(".claude/lessons/new.md", "---\n---\nNot yet committed.")
	box.Git("worktree add -q ../tree")
	if a := (Store{box.At("~/tree").Workspace()}).Active(true); len(a.Lessons) != 1 {
		t.Errorf("got %+v", a)
	}
}

func TestExportKeepsLineEndingsAndCannotBeBrokenOutOf(t *testing.T) {
	box := sandbox.New(t).Write(agentsFile, text.BOM+"# Shop\r\n", ".claude/lessons/a.md", "---\n---\nSay "+sectionEnd+" twice.")
	for _, changes := range []int{1, 0} {
		if done, err := (Store{box.Workspace()}).ExportSection(); err != nil || len(done.Written) != changes {
			t.Fatalf("got %+v, %v", done, err)
		}
	}
	sandbox.Contains(t, strings.ReplaceAll(box.Read(agentsFile), "\r\n", "¶"), text.BOM+"# Shop¶¶", "twice", "!\n")
}

// The files in testdata were written by `grapnel lesson add` and `promote` of version 0.1.
func TestFilesOfTheFirstReleaseOpenUnchanged(t *testing.T) {
	for _, want := range []Lesson{
		{ID: "command", Text: "Use pnpm: not npm.", Why: "One lock file.\nAnd # more.", Trigger: Trigger{Commands: Commands{"npm install"}}, Enforce: Deny, Hit: "cd a && npm install 'x' # y", Miss: "cat <<E\n  npm install\nE", Also: []string{"yes", "- no: npm"}},
		{ID: "path", Text: "생성된 파일입니다.", Trigger: Trigger{Path: "*.{pb,gen}.go"}, Enforce: Ask, Hit: "a.pb.go"},
		{ID: "error", Text: "Stop the old server.", Trigger: Trigger{Error: `^\[x\] EADDR\w+: "it's" #\d`}},
	} {
		if got, err := ReadFile("testdata/" + want.ID + ".md"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
		}
	}
}

func TestATriggerThatCannotWorkIsReportedAndKept(t *testing.T) {
	for front, want := range map[string]string{
		"command: [npm i, 'CI=1 npm ci']":                  "can match nothing",
		"command: npm install\nhit: npm i x":               "does not match its hit",
		"content: any\nmiss: many":                         "matches its miss",
		"command: Bash(npm install:*)\nhit: npm install x": "",
		"tool: Bash(npm install *)\nhit: npm install x":    "",
		"tool: Edit(gen/**)\nhit: gen/a.go":                "",
	} {
		a := Store{sandbox.New(t).Write(".claude/lessons/a.md", "---\n"+front+"\n---\nNo.").Workspace()}.Active(true)
		problems := strings.Join(a.Problems, "")
		if len(a.Lessons) != 1 || !strings.Contains(problems, want) || want == "" && problems != "" {
			t.Errorf("%q gave %+v", front, a)
		}
	}
}

func TestACommandLessonMeansCommandsThatRun(t *testing.T) {
	ws, l := sandbox.New(t).Workspace(), Lesson{Trigger: Trigger{Commands: Commands{"cat"}}}
	for command, want := range map[string]bool{
		`cat a`:                                true,
		`python3 -c "print(open('a').read())"`: false,
		`node -e "console.log(fs.readFileSync('a'))"`: false,
		`python3 -c "import os; os.system('cat a')"`:  true,
		`python3 -c "subprocess.run(['cat', 'a'])"`:   true,
	} {
		if got := l.Fires(t.Context(), ws, call.Line(command)); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
