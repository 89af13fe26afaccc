package history_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"grapnel/internal/base/state"
	"grapnel/internal/config"
	"grapnel/internal/history"
	"grapnel/internal/history/brief"
	"grapnel/internal/history/report"
	"grapnel/internal/sandbox"
	"grapnel/internal/undo"
)

// writeFormat1 puts the files of release 0.2.0 into the state folder: all, or those whose names hold a word.
func writeFormat1(box *sandbox.Box, only string) {
	archive, err := txtar.ParseFile("testdata/release-0.2.0.txtar")
	box.Must(err)
	yesterday := time.Now().AddDate(0, 0, -1).Format(time.DateOnly)
	fill := strings.NewReplacer("ROOT", box.Project, "PROJECT", state.Key(box.Project), "TODAY", yesterday).Replace
	for _, file := range archive.Files {
		if strings.Contains(file.Name, only) {
			box.Write(box.Workspace().State.Path(fill(file.Name)), fill(string(file.Data)))
		}
	}
}

func entriesOf(box *sandbox.Box) string {
	entries, err := history.Of(box.Workspace()).Entries(time.Time{})
	box.Must(err)
	data, err := json.Marshal(entries)
	box.Must(err)
	return string(data)
}

func TestFormat1OpensWhole(t *testing.T) {
	box := sandbox.New(t)
	writeFormat1(box, "")
	ws := box.Workspace()
	box.Must(history.Migrate(t.Context(), ws, ""))

	log, err := history.Log(history.Projects(ws.State), time.Time{})
	box.Must(err)
	var lines []string
	for _, e := range log {
		lines = append(lines, strings.Join([]string{e.Kind, e.Rule + e.Snapshot, e.Tool, e.Command}, " "))
	}
	if want := []string{
		"deny sudo Bash sudo make", "ask publish Bash npm publish", "snapshot 1 Bash ./tidy",
		"ask infrastructure Bash terraform destroy", "allowed infrastructure Bash terraform destroy",
	}; !slices.Equal(lines, want) {
		t.Errorf("the log is %q", lines)
	}

	sandbox.Contains(t, brief.Journal(history.Of(ws), "s2", 7, time.Now()),
		`main: "Tidy the notes."; changed new.txt; committed 237ff4d Finish`)

	store := undo.Store{Workspace: ws, Limits: config.Default().Undo}
	reader := report.Reader{Store: store, Now: time.Now(), Redact: func(s string) string { return s }}
	r, err := reader.Latest(t.Context(), "")
	box.Must(err)
	sandbox.Contains(t, r.Text(false), "2 turns", "Uncommitted work was lost: notes.txt", "grapnel undo 1",
		"denied     sudo make", "approved   npm publish", "Ship it.", "!Turn 0", "!did not run")

	entries, _ := history.Of(ws).Entries(time.Time{})
	if prompt := history.Prompts(entries)[history.TurnID{}]; prompt != "" {
		t.Errorf("an undo would be listed under the prompt %q", prompt)
	}

	recorder := newRecorder(box, "s1")
	recorder.BeginTurn("Go on.", time.Now())
	if number := recorder.Turn().Number; number != 3 {
		t.Errorf("the session goes on with turn %d", number)
	}
	for _, old := range []string{ws.State.Path("log.jsonl"), ws.ProjectState().Path("journal")} {
		if box.Exists(old) {
			t.Errorf("%s is still there", old)
		}
	}
}

// A migration that is killed leaves some of its sources, whose entries are on record already.
func TestMigrationAddsNothingTwice(t *testing.T) {
	box := sandbox.New(t)
	writeFormat1(box, "")
	var hooks sync.WaitGroup
	for range 8 {
		hooks.Go(func() {
			if err := history.Migrate(t.Context(), box.Workspace(), "s1"); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	want := entriesOf(box)
	if n := strings.Count(want, `"sudo make"`); n != 1 {
		t.Fatalf("the denial is on record %d times", n)
	}
	for _, left := range []string{"", "log.jsonl", "sessions/", "turns.jsonl", "journal/"} {
		writeFormat1(box, left)
		box.Must(history.Migrate(t.Context(), box.Workspace(), ""))
		if got := entriesOf(box); got != want {
			t.Errorf("with %q left, the record became\n%s", left, got)
		}
	}
}

func TestLogOfAProjectThatIsGoneIsKept(t *testing.T) {
	box := sandbox.New(t)
	ws := box.Workspace()
	line := `{"version":1,"data":{"time":"2026-01-05T10:00:00Z","project":%q,"kind":"deny","rule":"sudo","command":"sudo id"}}`
	box.Write(ws.State.Path("log.jsonl"), fmt.Sprintf(line, box.Path("~/gone")))
	box.Must(history.Migrate(t.Context(), ws, "s1"))
	log, err := history.Log(history.Projects(ws.State), time.Time{})
	if err != nil || len(log) != 1 || log[0].Project != box.Path("~/gone") {
		t.Errorf("got %+v, %v", log, err)
	}
}
