package guard_test

import (
	"errors"
	"testing"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/guard/permit"
	"grapnel/internal/guard/rule"
	"grapnel/internal/history"
	"grapnel/internal/plan"
	"grapnel/internal/sandbox"
	"grapnel/internal/secret"
)

func sessionFor(box *sandbox.Box, command string) guard.Session {
	ws, cfg := box.Workspace(), &config.Default().Guard
	secrets := secret.NewMasker(secret.Files{Workspace: ws, Config: cfg}, "")
	return guard.Session{
		Workspace: ws, Config: cfg, Event: &call.Event{Session: "s1", Call: call.Line(command)}, Now: time.Now(),
		Record: &history.Recorder{Workspace: ws, Session: "s1", Secrets: secrets}, Secrets: secrets,
	}
}

// wantOutcome decides a call for which the checks, if any, have failed.
func wantOutcome(t *testing.T, s guard.Session, want history.Kind, checks ...string) (answer call.Answer) {
	t.Helper()
	d := s.Decide(t.Context(), guard.Guard{Workspace: s.Workspace, Config: s.Config}, plan.Make(t.Context(), s.Workspace, s.Event.Call))
	for _, check := range checks {
		d.Raise(rule.CommitCheck, check+" failed.", "")
	}
	d.Answer(&answer)
	d.Close(t.Context(), "id", &answer)
	entries := s.Record.Record().Ends()
	if got := entries[len(entries)-1].Kind; got != want {
		t.Errorf("%s: got %q, want %q: %s", s.Event.Call.Command, got, want, answer.Reason)
	}
	return answer
}

func TestAPermitLiftsOnlyWhatWasShown(t *testing.T) {
	box := sandbox.New(t).Populate()
	s := sessionFor(box, "sudo id && git add -f .env && git commit -m x")
	allow := func() {
		latest, _ := history.Of(s.Workspace).Stops(s.Now).Numbered(0)
		_, err := permit.Grant(s.Workspace, latest, s.Now)
		box.Must(err)
	}
	sandbox.Contains(t, wantOutcome(t, s, history.Denied).Reason, "2 reasons", "`grapnel allow 1`", "secret-commit")
	allow()
	sandbox.Contains(t, wantOutcome(t, s, history.Denied, "lint").Reason, "`grapnel allow 2`: lint failed", "!sudo")
	allow()
	var prompt call.Answer
	s.TellPermits(&prompt)
	sandbox.Contains(t, prompt.Context(), "has allowed", "sudo id")
	wantOutcome(t, s, history.Allowed, "lint")
	wantOutcome(t, s, history.Denied, "lint")
}

func TestAsksWaitWhileTheUserIsAway(t *testing.T) {
	box := sandbox.New(t)
	s := sessionFor(box, "npm publish")
	box.Must(permit.Leave(s.Workspace.ProjectState(), s.Now))
	if answer := wantOutcome(t, s, history.Queued); answer.Decision != call.Deny {
		t.Errorf("got %q", answer.Decision)
	}
	var failed, start call.Answer
	guard.Unchecked(&failed, errors.New("unreadable"), box.Env)
	if failed.Decision != call.Deny {
		t.Errorf("a call that could not be judged got %q", failed.Decision)
	}
	s.Start(&start)
	sandbox.Contains(t, start.Notice(), "ends away mode", "1 call in the queue")
	wantOutcome(t, s, history.Asked)
	s.Event.Result.Interrupted = true
	s.Ran(t.Context())
	wantOutcome(t, s, history.Asked)
	s.Event.Result.Interrupted = false
	s.Ran(t.Context())
	wantOutcome(t, s, history.Called)
}

func TestTheSameWordsInAnotherFolderAreAnotherCall(t *testing.T) {
	box := sandbox.New(t).Write("web/package.json", "{}")
	s := sessionFor(box, "npm publish")
	box.Must(permit.Leave(s.Workspace.ProjectState(), s.Now))
	wantOutcome(t, s, history.Queued)
	s.Workspace.Cwd = box.Path("web")
	wantOutcome(t, s, history.Queued)
	queue := history.Of(s.Workspace).Stops(s.Now).Queue()
	if len(queue) != 2 || queue[0].Title() != "npm publish" || queue[1].Title() != "npm publish (in web)" {
		t.Errorf("the queue is %+v", queue)
	}
}
