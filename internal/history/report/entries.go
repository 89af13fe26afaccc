package report

import (
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/check"
	"grapnel/internal/config"
	"grapnel/internal/guard/rule"
	"grapnel/internal/history"
)

// addEntries adds the turn's part of the history, which comes oldest first.
func (t *Turn) addEntries(entries []history.Entry) {
	sentBack := 0
	for _, n := range entries {
		if n.Kind != history.Closed {
			t.seenAt(n.Time)
		}
		switch n.Kind {
		case history.Prompted:
			t.Prompt = n.Subject
		case history.Denied, history.Queued, history.Asked, history.Allowed:
			t.addStop(n)
		case history.Returned:
			t.approve(n)
		case history.Masked:
			t.addMasked(n)
		case history.Lesson:
			t.addLesson(n)
		case history.CheckPassed:
			t.addCheck(n, Passed)
		case history.CheckFailed:
			t.addCheck(n, Failed)
		case history.CheckSkipped:
			t.addCheck(n, Skipped)
		case history.SentBack:
			sentBack++
			detail := fmt.Sprintf("%s had to go on (try %d of %d).", t.Agent, sentBack, check.MaxSendBacks)
			t.addEvent(Event{Time: n.Time, Kind: "sent back", Tone: Warn, Detail: detail})
		case history.Ended:
			t.Status, t.Cause, t.Message = Finished, "", n.Detail
		case history.Crashed:
			t.Status, t.Cause = Crashed, n.Subject
			t.addEvent(Event{Time: n.Time, Kind: "crashed", Tone: Bad, Subject: n.Subject, Detail: n.Detail})
		}
	}
	isRed := slices.ContainsFunc(t.Checks, func(c Check) bool {
		return c.On == config.OnStop && c.Result == Failed && !c.AlreadyFailing
	})
	if isRed && t.Status == Finished {
		t.Status = Red
	}
}

func (t *Turn) addStop(n history.Entry) {
	stop := Stop{
		Verdict: string(rule.Ask), Approved: n.Kind == history.Allowed, Rule: n.Rule, Command: n.Subject,
		Reason: n.Detail, Times: 1, call: n.Call, fingerprint: n.Fingerprint,
	}
	e := Event{Time: n.Time, Kind: string(n.Kind), Tone: Warn, Subject: n.Subject, Detail: stop.why(), call: n.Call}
	switch n.Kind {
	case history.Denied:
		stop.Verdict = string(rule.Deny)
	case history.Allowed:
		e.Kind, e.Tone = "approved", Plain
	}
	isRepeat := func(old Stop) bool {
		return old.Command == stop.Command && old.fingerprint == stop.fingerprint && old.Rule == stop.Rule && !old.Approved
	}
	if i := slices.IndexFunc(t.Stopped, isRepeat); i >= 0 {
		stop.Times += t.Stopped[i].Times
		t.Stopped[i] = stop
	} else {
		t.Stopped = append(t.Stopped, stop)
	}
	t.addEvent(e)
}

// approve marks the ask about a call that has returned, and so has run.
func (t *Turn) approve(returned history.Entry) {
	stop := slices.IndexFunc(t.Stopped, func(s Stop) bool { return s.call == returned.Call })
	if stop < 0 || returned.Outcome == history.Refused {
		return
	}
	t.Stopped[stop].Approved = true
	for i, e := range t.Events {
		if e.call == returned.Call {
			t.Events[i].Kind, t.Events[i].Tone = "approved", Plain
		}
	}
}

func (t *Turn) addEvent(e Event) { t.Events = append(t.Events, e) }

// addMasked gives an event only to a secret that is new in the turn.
func (t *Turn) addMasked(n history.Entry) {
	known := len(t.Masked)
	for name := range strings.SplitSeq(n.Detail, ",") {
		t.Masked = text.AppendNew(t.Masked, strings.TrimSpace(name))
	}
	if fresh := strings.Join(t.Masked[known:], ", "); fresh != "" {
		t.addEvent(Event{Time: n.Time, Kind: "masked", Tone: Plain, Subject: fresh, Detail: "In: " + n.Subject})
	}
}

func (t *Turn) addLesson(n history.Entry) {
	if lesson := (Lesson{ID: n.Subject, Text: n.Detail}); !slices.Contains(t.Lessons, lesson) {
		t.Lessons = append(t.Lessons, lesson)
		t.addEvent(Event{Time: n.Time, Kind: "lesson", Tone: Plain, Subject: lesson.ID, Detail: lesson.Text})
	}
}

// addCheck keeps Checks in the order of their last runs.
func (t *Turn) addCheck(n history.Entry, result Result) {
	c := Check{On: n.Run.On, Command: n.Subject}
	isSame := func(old Check) bool { return old.On == c.On && old.Command == c.Command }
	if i := slices.IndexFunc(t.Checks, isSame); i >= 0 {
		c = t.Checks[i]
		t.Checks = slices.Delete(t.Checks, i, i+1)
	}
	isRoutine := c.On == config.OnEdit && result == Passed && c.Result != Failed
	c.Result, c.Output, c.Outcome, c.AlreadyFailing = result, n.Detail, n.Run.Outcome, n.Run.AlreadyFailing
	e := Event{Time: n.Time, Kind: string(result), Subject: c.Command}
	switch result {
	case Passed:
		c.Runs++
		e.Tone, e.Detail = Good, fmt.Sprintf("The %s check took %s.", c.On, Span(n.Run.Took))
	case Failed:
		c.Runs++
		c.Failures++
		e.Tone, e.Detail, e.Output = Bad, fmt.Sprintf("The %s check %s.", c.On, n.Run.Outcome), n.Detail
		if c.AlreadyFailing {
			e.Tone, e.Detail = Warn, e.Detail+" It was already failing before this turn."
		}
	case Skipped:
		e.Tone, e.Detail = Warn, fmt.Sprintf("The %s check did not run: %s.", c.On, n.Detail)
	}
	t.Checks = append(t.Checks, c)
	if !isRoutine {
		t.addEvent(e)
	}
}
