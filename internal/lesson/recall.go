package lesson

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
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

func overflowNotice(overflow []*Lesson) string {
	var ids []string
	for _, l := range overflow {
		ids = append(ids, l.ID)
	}
	return fmt.Sprintf("%s did not fit the budget of %s (%s). /grapnel:prune helps to make room.",
		text.Count(len(overflow), "lesson"), text.Count(Budget, "character"), text.List(ids, 5))
}

// Folders of marks, in the session's own.
const (
	seenMarks    = "lessons" // emptied when the context is compacted or cleared
	refusedMarks = "lessons-refused"
)

func (s *Session) marks(folder string) state.Dir {
	return s.Workspace.State.Session(s.Event.Session).Sub(folder)
}

func (s *Session) key(l *Lesson) string { return s.Event.Subagent + " " + string(l.Scope) + " " + l.ID }

// markSeen notes that this context has seen the lesson, and reports whether it had not before.
func (s *Session) markSeen(l *Lesson) (isNew bool) { return s.marks(seenMarks).First(s.key(l)) }

// Enforced returns the rules that the guard applies to a call. It uses up the refusal of each Once lesson that matches.
func (s *Session) Enforced(p *plan.Plan) []rule.Rule {
	return s.Active().RulesFor(s.Workspace, p, func(l *Lesson) bool {
		marks, name := s.marks(refusedMarks), state.Key(s.key(l))
		// A refusal that cannot be recorded would never let the repeat pass.
		return marks.Modified(name).IsZero() && marks.Touch(name, s.Now) == nil
	})
}

// OnCall tells the reminders that a call triggers for the first time in this context. The guard must have answered.
func (s *Session) OnCall(ctx context.Context, p *plan.Plan, stoppedBy func(id string) bool) {
	refusal := s.Answer.Reason
	var stopped, passed []*Lesson
	for _, l := range s.Active().Where(func(l *Lesson) bool { return l.MatchesCall(s.Workspace, p, true) }) {
		switch {
		case !stoppedBy(l.RuleID()):
			passed = append(passed, l)
		case l.Enforce != Once:
			stopped = append(stopped, l)
		case strings.Contains(refusal, l.Text), strings.Contains(refusal, l.RuleID()):
			stopped = append(stopped, l)
			s.markSeen(l) // the refusal has said it, so the repeat needs no reminder
		default: // another rule spoke, so its turn is yet to come
			s.marks(refusedMarks).Remove(state.Key(s.key(l)))
		}
	}
	s.count(ctx, Stopped, stopped)
	fresh, known := s.unseen(passed)
	for _, l := range known {
		if len(l.Commands) > 0 {
			s.marks(seenMarks).First(s.warnedKey(l, p.Call.Command))
		}
	}
	s.show(ctx, "Lessons that apply to this call:", fresh)
}

// warnedKey marks a command that was run although its lesson had been shown.
// A mark's name shows what follows the last slash, which must not be the command: it may hold a secret.
func (s *Session) warnedKey(l *Lesson, command string) string { return command + "/" + s.key(l) }

// countMisuse counts a recurrence of the lessons that had warned of a command in which their program failed.
func (s *Session) countMisuse(ctx context.Context, command, program string) {
	isAbout := func(trigger string) bool {
		return strings.TrimRight(path.Base(strings.Fields(trigger)[0]), ":*") == program
	}
	s.count(ctx, Recurred, s.Active().Where(func(l *Lesson) bool {
		mark := state.Key(s.warnedKey(l, command))
		return slices.ContainsFunc(l.Commands, isAbout) && !s.marks(seenMarks).Modified(mark).IsZero()
	}))
}

// showForError tells the lessons that a failed call's output triggers.
func (s *Session) showForError(ctx context.Context, output string) {
	shown, _ := Fit(s.Active().Where(func(l *Lesson) bool { return l.MatchesError(output) }))
	s.count(ctx, Recurred, slices.DeleteFunc(slices.Clone(shown), s.markSeen))
	s.show(ctx, "Lessons about this error:", shown)
}

// unseen splits lessons by whether this context has seen them. Those past the budget wait for their next match.
func (s *Session) unseen(lessons []*Lesson) (fresh, known []*Lesson) {
	room := Budget
	for _, l := range lessons {
		if l.Cost() > room {
			continue
		}
		if isNew := s.markSeen(l); isNew {
			fresh, room = append(fresh, l), room-l.Cost()
		} else {
			known = append(known, l)
		}
	}
	return fresh, known
}

func (s *Session) show(ctx context.Context, heading string, lessons []*Lesson) {
	if len(lessons) == 0 {
		return
	}
	s.count(ctx, Shown, lessons)
	lines := []string{heading}
	for _, l := range lessons {
		lines = append(lines, "- "+l.Line())
		if !l.Always() {
			s.Fired(l)
		}
	}
	s.Answer.Tell(strings.Join(lines, "\n"))
}

func (s *Session) count(ctx context.Context, event Event, lessons []*Lesson) {
	_ = s.store().Count(ctx, event, lessons, s.Now) // a lost count must not hold up a call
}
