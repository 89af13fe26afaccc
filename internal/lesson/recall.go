package lesson

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"grapnel/internal/plan"
	"grapnel/internal/rule"
	"grapnel/internal/state"
	"grapnel/internal/text"
)

// Budget is how many characters of lessons one message holds.
const Budget = 2000

// Fit splits lessons into those that fit the budget and the overflow.
func Fit(lessons []*Lesson) (shown, overflow []*Lesson) {
	used := 0
	for _, l := range lessons {
		if cost := l.Cost(); used+cost <= Budget {
			shown, used = append(shown, l), used+cost
		} else {
			overflow = append(overflow, l)
		}
	}
	return shown, overflow
}

// Cost is how many characters of context it takes to show the lesson.
func (l *Lesson) Cost() int { return utf8.RuneCountInString(l.Line()) + len("- \n") }

// Where returns the lessons that pass a test.
func (a Active) Where(test func(*Lesson) bool) (found []*Lesson) {
	for i := range a.Lessons {
		if test(&a.Lessons[i]) {
			found = append(found, &a.Lessons[i])
		}
	}
	return found
}

// Recall shows lessons in one context, which is a session or one of its subagents, and keeps count.
type Recall struct {
	Active
	Shelf          Shelf
	Session, Agent string
	Now            time.Time
}

func (r Recall) marks() state.Dir { return r.Shelf.Workspace.State.Session(r.Session).Sub("lessons") }

// first reports whether this context is yet to see the lesson.
func (r Recall) first(l *Lesson) bool {
	return r.marks().First(r.Agent + " " + string(l.Scope) + " " + l.ID)
}

// AtStart returns the lessons without a trigger, and a notice of any that did not fit.
// With forget, the context has lost the lessons that it was shown.
func (r Recall) AtStart(ctx context.Context, forget bool) (lessons, notice string) {
	if forget {
		r.marks().Remove("")
	}
	shown, overflow := Fit(r.Where((*Lesson).Always))
	if len(overflow) > 0 {
		notice = fmt.Sprintf("%s did not fit the budget of %s (%s). /grapnel:prune helps to make room.",
			text.Count(len(overflow), "lesson"), text.Count(Budget, "character"), text.List(ids(overflow), 5))
	}
	return r.show(ctx, "Lessons from earlier sessions:", shown), notice
}

func ids(lessons []*Lesson) (ids []string) {
	for _, l := range lessons {
		ids = append(ids, l.ID)
	}
	return ids
}

// OnCall returns the reminders that a call triggers for the first time in this context.
func (r Recall) OnCall(ctx context.Context, p *plan.Plan, stoppedBy func(id string) bool) string {
	var fresh, again, stopped []*Lesson
	room := Budget
	for i := range r.Lessons {
		l := &r.Lessons[i]
		if l.Command == "" && l.Path == "" {
			continue
		}
		if _, ok := p.Matches(r.Shelf.Workspace, l.Trigger, true); !ok {
			continue
		}
		_, acts := p.Matches(r.Shelf.Workspace, l.Trigger, false)
		switch {
		case stoppedBy(rule.LessonPrefix + l.ID):
			stopped = append(stopped, l)
		case l.Cost() > room: // it waits for the next match
		case r.first(l):
			fresh, room = append(fresh, l), room-l.Cost()
		case acts && l.Command != "": // editing a file twice is no mistake
			again = append(again, l)
		}
	}
	r.count(ctx, Stopped, stopped)
	r.count(ctx, Recurred, again)
	return r.show(ctx, "Lessons that apply to this call:", fresh)
}

// OnError returns the lessons that a failed call's output triggers.
func (r Recall) OnError(ctx context.Context, output string) string {
	shown, _ := Fit(r.Where(func(l *Lesson) bool { return l.MatchesError(output) }))
	r.count(ctx, Recurred, slices.DeleteFunc(slices.Clone(shown), r.first))
	return r.show(ctx, "Lessons about this error:", shown)
}

// MatchesError reports whether the lesson's error trigger matches a failed call's output.
func (l *Lesson) MatchesError(output string) bool {
	if l.Error == "" {
		return false
	}
	matched, _ := regexp.MatchString("(?m)"+l.Error, output) // Check has compiled it
	return matched
}

func (r Recall) show(ctx context.Context, heading string, lessons []*Lesson) string {
	if len(lessons) == 0 {
		return ""
	}
	r.count(ctx, Shown, lessons)
	lines := []string{heading}
	for _, l := range lessons {
		lines = append(lines, "- "+l.Line())
	}
	return strings.Join(lines, "\n")
}

func (r Recall) count(ctx context.Context, event Event, lessons []*Lesson) {
	_ = r.Shelf.Count(ctx, event, lessons, r.Now) // a lost count must not hold up a call
}
