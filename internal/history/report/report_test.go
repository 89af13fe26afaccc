package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"grapnel/internal/history"
	"grapnel/internal/sandbox"
	"grapnel/internal/undo"
)

func checked(kind history.Kind, on, command string) history.Entry {
	return history.Entry{Kind: kind, Subject: command, Run: history.CheckRun{On: on}}
}

// record stores a session whose turns, a minute apart, have these notes, and returns its report.
func record(t *testing.T, turns [][]history.Entry) *Report {
	box := sandbox.New(t)
	ws, now := box.Workspace(), time.Date(2026, 1, 31, 9, 0, 0, 0, time.UTC)
	for i, entries := range turns {
		now = now.Add(time.Minute)
		for _, e := range append([]history.Entry{{Kind: history.Prompted}}, entries...) {
			e.Session, e.Client, e.Turn, e.Time = "s", "Codex", i+1, now
			box.Must(history.Of(ws).Session("s").Append(e))
		}
	}
	reader := Reader{Store: undo.Store{Workspace: ws}, Now: now, Redact: func(s string) string { return s }}
	r, err := reader.Latest(t.Context(), "")
	box.Must(err)
	return r
}

func TestWhatNeedsAttention(t *testing.T) {
	var (
		end, crash = history.Entry{Kind: history.Ended}, history.Entry{Kind: history.Crashed, Subject: "a rate limit"}
		red, green = checked(history.CheckFailed, "stop", "test"), checked(history.CheckPassed, "stop", "test")
		skipped    = checked(history.CheckSkipped, "commit", "lint")
		denied     = history.Entry{Kind: history.Denied, Rule: "sudo", Subject: "sudo id"}
		asked      = history.Entry{Kind: history.Asked, Call: "1", Rule: "database", Subject: "dropdb x"}
		askedAgain = history.Entry{Kind: history.Asked, Call: "2", Rule: "database", Subject: "dropdb x"}
		approved   = history.Entry{Kind: history.Returned, Call: "1"}
		pushed     = history.Entry{Kind: history.Called, Call: "3", Subject: "git push", Effects: []history.Effect{{Kind: "push", Irreversible: true, Protected: true}}}
		refused    = history.Entry{Kind: history.Denied, Rule: "commit-check", Subject: "git commit"}
	)
	for name, c := range map[string]struct {
		turns                        [][]history.Entry
		statuses, attention, summary string
	}{
		"quiet":                      {[][]history.Entry{{end}}, "finished", "", ""},
		"no end":                     {[][]history.Entry{{}, {}}, "interrupted open", "", ""},
		"mended in the turn":         {[][]history.Entry{{red, {Kind: history.SentBack}, green, end}}, "finished", "", "checks passed"},
		"mended later":               {[][]history.Entry{{red, end}, {green, end}}, "red finished", "", "checks passed"},
		"still red":                  {[][]history.Entry{{green, end}, {red, end}, {end}}, "finished red finished", "red:2", "checks FAILING"},
		"one of two red":             {[][]history.Entry{{red, checked(history.CheckPassed, "stop", "lint"), end}}, "red", "red:1", "checks FAILING"},
		"work in progress":           {[][]history.Entry{{checked(history.CheckFailed, "edit", "lint a"), end}}, "finished", "", "!checks"},
		"a commit never made":        {[][]history.Entry{{checked(history.CheckFailed, "commit", "lint"), refused, end}}, "finished", "red:1", "1 call stopped"},
		"a commit made at last":      {[][]history.Entry{{checked(history.CheckFailed, "commit", "lint"), refused, checked(history.CheckPassed, "commit", "lint"), end}}, "finished", "", "checks passed"},
		"crashed":                    {[][]history.Entry{{crash}}, "crashed", "crashed:1", ""},
		"crashed, then went on":      {[][]history.Entry{{crash}, {end}}, "crashed finished", "", ""},
		"approved":                   {[][]history.Entry{{asked, approved, end}}, "finished", "", "!stopped"},
		"allowed beforehand":         {[][]history.Entry{{asked, end}, {{Kind: history.Allowed, Rule: "database", Subject: "dropdb x"}, end}}, "finished finished", "", "1 call stopped"},
		"approved only later":        {[][]history.Entry{{asked, end}, {askedAgain, {Kind: history.Returned, Call: "2"}, end}}, "finished finished", "", "1 call stopped"},
		"denied again and again":     {[][]history.Entry{{denied, denied, end}, {denied, end}}, "finished finished", "stopped:2", "3 calls stopped"},
		"the gravest first":          {[][]history.Entry{{asked, skipped, end}, {red, crash}}, "finished crashed", "red:2 crashed:2 unchecked:1 stopped:1", "checks FAILING"},
		"waiting on our dialog":      {[][]history.Entry{{asked}}, "waiting", "waiting:1", "!stopped"},
		"waiting on the client's":    {[][]history.Entry{{pushed, {Kind: history.Waiting}}}, "waiting", "waiting:1", "!undone"},
		"closed at a dialog":         {[][]history.Entry{{asked, {Kind: history.Closed}}}, "open", "stopped:1", "1 call stopped"},
		"queued":                     {[][]history.Entry{{{Kind: history.Queued, Subject: "npm publish"}, end}}, "finished", "stopped:1", "1 call stopped"},
		"pushed to main":             {[][]history.Entry{{pushed, {Kind: history.Returned, Call: "3"}, end}}, "finished", "pushed:1", "1 action that cannot be undone"},
		"a push refused at a dialog": {[][]history.Entry{{pushed, {Kind: history.Returned, Call: "3", Outcome: history.Refused}, end}}, "finished", "", "!undone"},
		"a push refused":             {[][]history.Entry{{{Kind: history.Denied, Effects: pushed.Effects}, end}}, "finished", "stopped:1", "!undone"},
		"red before the turn":        {[][]history.Entry{{{Kind: history.CheckFailed, Run: history.CheckRun{On: "stop", AlreadyFailing: true}}, end}}, "finished", "red:1", "checks already failing"},
		"each secret once":           {[][]history.Entry{{{Kind: history.Masked, Detail: "A, B"}, {Kind: history.Masked, Detail: "B"}, end}}, "finished", "", "2 secrets masked"},
	} {
		t.Run(name, func(t *testing.T) {
			r := record(t, c.turns)
			var statuses, attention []string
			for _, turn := range r.Turns {
				statuses = append(statuses, string(turn.Status))
			}
			for _, concern := range r.Attention {
				attention = append(attention, fmt.Sprintf("%s:%d", concern.Kind, concern.Turn))
			}
			if strings.Join(statuses, " ") != c.statuses || strings.Join(attention, " ") != c.attention {
				t.Errorf("got %q and %q", statuses, attention)
			}
			sandbox.Contains(t, r.Summary, "no files changed", c.summary)
		})
	}
}

func TestALongReportPointsBackToItsTop(t *testing.T) {
	turns := [][]history.Entry{{checked(history.CheckFailed, "stop", "test")}}
	sandbox.Contains(t, record(t, turns).Text(false), "!See the top")
	sandbox.Contains(t, record(t, append(turns, make([][]history.Entry, 20)...)).Text(false), "See the top for 1 thing")
}

func TestEachTurnNamesItsAgent(t *testing.T) {
	box := sandbox.New(t)
	ws, now := box.Workspace(), time.Now()
	for i, agent := range []string{"Codex", "Gemini CLI"} {
		id, began := fmt.Sprint("s", i), now.Add(time.Duration(i)*time.Minute)
		box.Must(history.Of(ws).Session(id).Append(history.Entry{Kind: history.Prompted, Time: began, Session: id, Client: agent, Turn: 1}))
	}
	reader := Reader{Store: undo.Store{Workspace: ws}, Now: now, Redact: func(s string) string { return s }}
	latest, err := reader.Latest(t.Context(), "s0")
	box.Must(err)
	sandbox.Contains(t, latest.Text(false), "session s0", "Other sessions worked here too: s1 (Gemini CLI")
	r, err := reader.Since(t.Context(), time.Time{})
	box.Must(err)
	sandbox.Contains(t, r.Text(false), "Codex, Gemini CLI · 2 sessions", "Turn 1 of s0 · Codex", "Turn 1 of s1 · Gemini CLI")
}

func TestOutsideTextCannotSteerTheTerminalOrForgeALine(t *testing.T) {
	const hostile = "a\x1b]52;c;x\a\u202e\r\nNeeds nothing"
	r := record(t, [][]history.Entry{{
		{Kind: history.Denied, Rule: hostile, Subject: hostile, Detail: hostile},
		{Kind: history.Lesson, Subject: hostile, Detail: hostile},
		{Kind: history.CheckFailed, Subject: hostile, Detail: hostile, Run: history.CheckRun{On: "stop", Outcome: hostile}},
		{Kind: history.Crashed, Subject: hostile, Detail: hostile},
	}})
	sandbox.Contains(t, r.Text(false), "Codex", "Needs nothing", "!\nNeeds nothing", "!\x1b", "!\a", "!\u202e", "!\r")
}

func TestEachQueuedCallHasItsOwnNumber(t *testing.T) {
	queued := func(fingerprint string) history.Entry {
		return history.Entry{Kind: history.Queued, Subject: "npm publish", Fingerprint: fingerprint, Stop: &history.Stop{Queued: true}}
	}
	r := record(t, [][]history.Entry{{queued("in web"), queued("in api"), queued("in web")}})
	if len(r.Attention) != 2 || r.Attention[0].Remedy != "grapnel allow 1" || r.Attention[1].Remedy != "grapnel allow 2" {
		t.Errorf("got %+v", r.Attention)
	}
}
