package history_test

import (
	"fmt"
	"os"
	"reflect"
	"sync"
	"testing"
	"time"

	"grapnel/internal/history"
	"grapnel/internal/sandbox"
)

// stop records a call that is queued, and returns its number.
func stop(box *sandbox.Box, session, fingerprint string, objections ...string) int {
	s := &history.Stop{Queued: true, Objections: objections}
	newRecorder(box, session).BeginCall("key", history.Entry{Kind: history.Queued, Fingerprint: fingerprint, Stop: s})
	return s.Number
}

func numbers(stops history.Stops) string {
	var all []int
	for _, s := range stops {
		all = append(all, s.Number)
	}
	return fmt.Sprint(all)
}

func TestNumbers(t *testing.T) {
	box := sandbox.New(t)
	got := [...]int{stop(box, "s", "a", "x"), stop(box, "s", "b", "x"), stop(box, "t", "a", "x"), stop(box, "s", "a", "x", "y")}
	if got != [...]int{1, 2, 1, 3} {
		t.Errorf("got %v", got)
	}
	project, now := history.Of(box.Workspace()), time.Now()
	if _, found := project.Stops(now).Numbered(1); found {
		t.Error("a number outlived the objections that it was given for")
	}
	var hooks sync.WaitGroup
	for _, fingerprint := range []string{"c", "d", "e", "f"} {
		hooks.Go(func() { stop(box, fingerprint, fingerprint, "x") })
	}
	hooks.Wait()
	if queue := numbers(project.Stops(now).Queue()); queue != "[2 3 4 5 6 7]" {
		t.Errorf("the queue is %s", queue)
	}
	if later := project.Stops(now.AddDate(0, 1, 0)); len(later) > 0 {
		t.Errorf("a month later it has %s", numbers(later))
	}
}

func TestTheQueueIsAViewOfTheRecord(t *testing.T) {
	box := sandbox.New(t)
	for _, fingerprint := range []string{"waits", "dismissed", "passes", "waits again"} {
		stop(box, "s", fingerprint)
	}
	project, r := history.Of(box.Workspace()), newRecorder(box, "t")
	for _, number := range []int{2, 4} {
		s, _ := project.Stops(time.Now()).Numbered(number)
		box.Must(project.Answer(s, history.Dismissed, time.Now()))
	}
	stop(box, "t", "waits again")
	r.BeginCall("1", history.Entry{Kind: history.Called, Fingerprint: "passes"})
	r.BeginCall("2", history.Entry{Kind: history.Called, Fingerprint: "never stopped"})
	r.BeginCall("3", history.Entry{Kind: history.Asked, Fingerprint: "approved", Stop: &history.Stop{Queued: true}})
	r.EndCall("3", history.Succeeded, time.Now())

	want := project.Stops(time.Now())
	if queue := numbers(want.Queue()); queue != "[1 4]" {
		t.Errorf("the queue is %s", queue)
	}
	sandbox.Contains(t, entriesOf(box), "!never stopped")
	index := box.Workspace().ProjectState().Path("history/stops.json")
	for name, spoil := range map[string]func() error{
		"removed": func() error { return os.Remove(index) },
		"cut":     func() error { return os.Truncate(index, 40) },
	} {
		box.Must(spoil())
		if got := project.Stops(time.Now()); !reflect.DeepEqual(got, want) {
			t.Errorf("with the index %s, got\n%+v, want\n%+v", name, got, want)
		}
	}
	if sessions := project.Sessions(time.Time{}); len(sessions) != 2 {
		t.Errorf("the user's answers count as a session: %v", sessions)
	}
}

func TestManyDenialsDoNotPushACallOffTheQueue(t *testing.T) {
	const denials = 210
	box := sandbox.New(t)
	stop(box, "s", "waits")
	r := newRecorder(box, "s")
	for i := range denials {
		r.BeginCall("key", history.Entry{Kind: history.Denied, Fingerprint: fmt.Sprint(i), Stop: &history.Stop{}})
	}
	stops := history.Of(box.Workspace()).Stops(time.Now())
	if latest, _ := stops.Numbered(0); numbers(stops.Queue()) != "[1]" || len(stops) >= denials || latest.Number != denials+1 {
		t.Errorf("got %s", numbers(stops))
	}
}
