package history_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/history"
	"grapnel/internal/history/brief"
	"grapnel/internal/plan"
	"grapnel/internal/sandbox"
)

type redactor struct{}

func (redactor) Redact(s string) string               { return strings.ReplaceAll(s, "hunter2", "[redacted]") }
func (r redactor) Excerpt(s string, limit int) string { return text.Line(r.Redact(s), limit) }

// newRecorder returns the recorder of a new hook.
func newRecorder(box *sandbox.Box, session string) *history.Recorder {
	ws := box.Workspace()
	ws.Visit(time.Now())
	return &history.Recorder{Workspace: ws, Session: session, Client: "Codex", Secrets: redactor{}}
}

func TestACallIsRecordedWithItsEffectsAndOutcome(t *testing.T) {
	box := sandbox.New(t).Write("old.txt", "").Commit()
	ws := box.Workspace()
	newRecorder(box, "s").BeginTurn("Log in with hunter2", time.Now())
	p := plan.Make(t.Context(), ws, call.Line("rm old.txt && git push origin main && login hunter2"))
	begin := history.OfPlan(t.Context(), ws, &config.Default().Guard, p)
	begin.Call, begin.Detail = "id", "hunter2"
	newRecorder(box, "s").BeginCall("key", begin)
	for range 2 {
		newRecorder(box, "s").EndCall("key", history.OutcomeOf(&call.Event{Result: call.Result{Failed: true}}), time.Now())
	}
	got := entriesOf(box)
	sandbox.Contains(t, got, "!hunter2", `{"kind":"delete","target":"old.txt"}`,
		`{"kind":"push","target":"pushed main to origin","irreversible":true,"protected":true}`,
		`"kind":"returned","session":"s","client":"Codex","turn":1,"call":"id","outcome":"failed"`)
	if n := strings.Count(got, `"returned"`); n != 1 {
		t.Errorf("the call returned %d times", n)
	}
}

func TestTurnsGoOnAfterTheSessionsStateHasExpired(t *testing.T) {
	box := sandbox.New(t)
	newRecorder(box, "s").BeginTurn("One", time.Now())
	box.Must(os.RemoveAll(string(box.Workspace().State.Sessions())))
	r := newRecorder(box, "s")
	r.BeginTurn("Two", time.Now())
	if r.Turn().Number != 2 {
		t.Errorf("got turn %d", r.Turn().Number)
	}
}

func TestALongRecordIsReadInParts(t *testing.T) {
	const turns, perTurn = 3, 400
	r := newRecorder(sandbox.New(t), "s")
	for turn := range turns {
		r.BeginTurn(fmt.Sprint("Prompt ", turn+1), time.Now())
		for range perTurn {
			r.Add(history.Entry{Kind: history.Called, Subject: strings.Repeat("x", 400)})
		}
	}
	for turn := 1; turn <= turns; turn++ {
		if entries := r.Record().Turn(turn); len(entries) != perTurn+1 || entries[0].Subject != fmt.Sprint("Prompt ", turn) {
			t.Errorf("turn %d has %d entries", turn, len(entries))
		}
	}
	ends := r.Record().Ends()
	if len(ends) > perTurn || ends[0].Subject != "Prompt 1" || ends[len(ends)-1].Turn != turns {
		t.Errorf("the ends are %d entries", len(ends))
	}
}

func TestTheLogFollowsARename(t *testing.T) {
	box := sandbox.New(t).Commit()
	r := newRecorder(box, "s")
	r.Add(history.Entry{Kind: history.Denied, Rule: "sudo"})
	r.Add(history.Entry{Kind: history.Called, Effects: []history.Effect{{Kind: "denied"}}})
	r.Add(history.Entry{Kind: history.Changed, Change: history.Change{ID: "1"}})
	box.Must(os.Rename(box.Project, box.Path("~/store")))
	renamed := box.At("~/store")
	log, err := history.Log([]history.Project{history.Of(renamed.Workspace())}, time.Time{})
	if err != nil || len(log) != 1 || log[0].Project != renamed.Project {
		t.Errorf("got %+v, %v", log, err)
	}
}

// work records a session that ended some days ago.
func work(box *sandbox.Box, id string, days int, entries ...history.Entry) {
	then := time.Now().AddDate(0, 0, -days)
	r := newRecorder(box, id)
	r.BeginTurn(id, then)
	for _, e := range entries {
		e.Time = then
		r.Add(e)
	}
	for _, name := range r.Workspace.ProjectState().Sub("history").Names() {
		if strings.HasPrefix(name, id+"_") {
			box.Must(r.Workspace.ProjectState().Sub("history").Touch(name, then))
		}
	}
}

func TestJournal(t *testing.T) {
	box := sandbox.New(t)
	ended := history.Entry{Kind: history.Ended, Subject: "main"}
	changed := history.Entry{Kind: history.Changed, Change: history.Change{
		Files: []string{"a.go"}, Commits: []history.Commit{{ID: "0123456789", Subject: "Mend"}},
	}}
	work(box, "own", 0, ended)
	work(box, "unfinished", 0)
	work(box, "private", 0, history.Entry{Kind: history.Ended, OffJournal: true})
	work(box, "newest", 1, changed, changed, ended)
	work(box, "second", 2, ended)
	work(box, "third", 3, ended)
	work(box, "oldest", 4, ended)
	journal := func(days int) string { return brief.Journal(history.Of(box.Workspace()), "own", days, time.Now()) }
	sandbox.Contains(t, journal(7), `main: "newest"; changed a.go; committed 0123456 Mend`+"\n", `"second"`, `"third"`,
		"!oldest", "!own", "!unfinished", "!private")
	sandbox.Contains(t, journal(2), "newest", "!second")
	if got := journal(0); got != "" {
		t.Errorf("switched off, it says %q", got)
	}
}

func TestExpiry(t *testing.T) {
	box := sandbox.New(t)
	for id, days := range map[string]int{"recent": 80, "wanted": 100, "old": 130} {
		work(box, id, days)
	}
	project := history.Of(box.Workspace())
	project.Expire(t.Context(), time.Now(), 120)
	if left := project.Sessions(time.Time{}); !slices.Equal(left, []history.Session{project.Session("recent"), project.Session("wanted")}) {
		t.Errorf("left %v", left)
	}
}

func TestTheLastEntryIsFoundHoweverLongItIs(t *testing.T) {
	r := newRecorder(sandbox.New(t), "s")
	r.BeginTurn("Clean up.", time.Now())
	many := &history.Stop{Objections: slices.Repeat([]string{strings.Repeat("0", 32)}, 1000)}
	r.Add(history.Entry{Kind: history.Denied, Stop: many})
	if last, found := r.Record().Last(); !found || last.Kind != history.Denied {
		t.Errorf("got %q, %t", last.Kind, found)
	}
}
