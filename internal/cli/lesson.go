package cli

import (
	"fmt"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
	"grapnel/internal/lesson"
	"grapnel/internal/lesson/review"
	"grapnel/internal/plan"
)

type lessonCmd struct {
	Add      addCmd      `cmd:"" help:"Save a lesson, after testing its trigger."`
	Try      tryCmd      `cmd:"" help:"Show which past calls a trigger would and would not have matched."`
	List     listCmd     `cmd:"" help:"List the lessons."`
	Show     showCmd     `cmd:"" help:"Show a lesson with its counts."`
	Edit     editCmd     `cmd:"" help:"Change a lesson by flags or, without any, in $EDITOR."`
	Archive  archiveCmd  `cmd:"" help:"Put a lesson out of use, reversibly."`
	Restore  restoreCmd  `cmd:"" help:"Bring back an archived lesson."`
	Promote  promoteCmd  `cmd:"" help:"Copy a project's lesson to all your projects."`
	Recur    recurCmd    `cmd:"" help:"Count that a lesson's mistake was made again."`
	Export   exportCmd   `cmd:"" help:"Write the project's lessons as rules, for teammates without Grapnel."`
	Failures failuresCmd `cmd:"" help:"List the failures that Grapnel recorded by itself, with their fixes."`
}

// Which names a lesson.
type Which struct {
	ID      string       `arg:"" help:"The lesson's id."`
	Scope   lesson.Scope `enum:"project,user," default:"" placeholder:"SCOPE" help:"project or user, if both have it."`
	Project string       `placeholder:"DIR" help:"Another project than the current one."`
}

func (w Which) store(a *app) lesson.Store { return lesson.Store{Workspace: a.projectAt(w.Project)} }

type lessonReport struct {
	lesson.Lesson
	File    string          `json:"file"`
	Counts  lesson.Counts   `json:"counts"`
	Replay  *review.Replay  `json:"replay,omitempty"`
	Similar []lesson.Lesson `json:"similar,omitempty"`
}

func newLessonReport(store lesson.Store, l lesson.Lesson) lessonReport {
	return lessonReport{Lesson: l, File: store.File(&l), Counts: store.Counts(l.Scope)[l.ID]}
}

// done reports what was done to a lesson.
func (r lessonReport) done(a *app, what string) error {
	return report(a, r, func() {
		a.say("%s %s (%s).", what, r.ID, a.ws.Show(r.File))
		if r.Replay != nil && r.Replay.Calls+r.Replay.Prompts > 0 {
			showReplay(a, &r.Lesson, r.Replay)
		}
		for _, other := range r.Similar {
			a.say("It is similar to the %s lesson %s: %s", other.Scope, other.ID, other.Text)
		}
	})
}

func tally(c lesson.Counts) string {
	return fmt.Sprintf("shown %d, stopped %d, recurred %d", c.Shown, c.Stopped, c.Recurred)
}

func trigger(l lesson.Lesson) string {
	if l.Enforce != "" {
		return l.When() + " (" + string(l.Enforce) + ")"
	}
	return l.When()
}

type listCmd struct {
	Scope    lesson.Scope `enum:"project,user," default:"" placeholder:"SCOPE" help:"Only project or user."`
	Archived bool         `help:"List the archived ones."`
}

func (c *listCmd) Run(a *app) error {
	all, problems := review.Items(lesson.Store{Workspace: a.ws}, c.Archived)
	if c.Archived {
		a.warn(problems...)
	} else {
		a.activeLessons() // which also warns of triggers that do not work
	}
	items := []review.Item{}
	var rows [][]string
	for _, item := range all {
		if c.Scope == "" || c.Scope == item.Scope {
			items = append(items, item)
			rows = append(rows, []string{item.ID, string(item.Scope), text.Line(trigger(item.Lesson), 50), item.Text})
		}
	}
	return report(a, items, func() {
		a.tableOr(rows, "No lessons. /grapnel:reflect proposes some, and `grapnel lesson add` saves one.")
	})
}

type showCmd struct{ Which }

func (c *showCmd) Run(a *app) error {
	store := c.store(a)
	_, notInUse := store.Locate(c.ID, c.Scope, false)
	_, notArchived := store.Locate(c.ID, c.Scope, true)
	l, err := store.Find(c.ID, c.Scope, notInUse != nil && notArchived == nil)
	if err != nil {
		return err
	}
	r := newLessonReport(store, l)
	return report(a, r, func() {
		a.table(withValues([][]string{
			{"lesson", l.Text},
			{"why", l.Why},
			{"when", trigger(l)},
			{"hit", l.Hit},
			{"miss", l.Miss},
			{"also", strings.Join(l.Also, "; ")},
			{"scope", string(l.Scope)},
			{"file", a.ws.Show(r.File)},
			{"counts", tally(r.Counts)},
		}))
	})
}

type archiveCmd struct{ Which }

func (c *archiveCmd) Run(a *app) error { return c.move(a, false, "Archived") }

type restoreCmd struct{ Which }

func (c *restoreCmd) Run(a *app) error { return c.move(a, true, "Restored") }

func (w Which) move(a *app, archived bool, what string) error {
	store := w.store(a)
	l, err := store.Find(w.ID, w.Scope, archived)
	if l.Scope == "" { // a broken file can be moved too
		return err
	}
	if err := store.Move(&l); err != nil {
		return err
	}
	return newLessonReport(store, l).done(a, what)
}

type promoteCmd struct {
	ID      string   `arg:"" help:"The lesson's id."`
	Project string   `placeholder:"DIR" help:"The project that has it, if not the current one."`
	Also    []string `sep:"none" placeholder:"TEXT" help:"Another project's wording of it, which then is no longer shown."`
}

func (c *promoteCmd) Run(a *app) error {
	store := lesson.Store{Workspace: a.projectAt(c.Project)}
	l, isNew, err := store.Promote(c.ID, c.Also)
	if err != nil {
		return err
	}
	if !isNew {
		return newLessonReport(store, l).done(a, "Already promoted:")
	}
	return newLessonReport(store, l).done(a, "Promoted")
}

type recurCmd struct{ Which }

func (c *recurCmd) Run(a *app) error {
	store := c.store(a)
	l, err := store.Find(c.ID, c.Scope, false)
	if err != nil {
		return err
	}
	if err := store.Count(a.ctx, lesson.Recurred, []*lesson.Lesson{&l}, a.now); err != nil {
		return fmt.Errorf("record the count: %w", err)
	}
	return newLessonReport(store, l).done(a, "Counted a recurrence of")
}

// activeLessons returns the lessons in force, and warns of those that are broken.
func (a *app) activeLessons() lesson.Active {
	lessons := lesson.Store{Workspace: a.ws}.Active(true)
	a.warn(lessons.Problems...)
	return lessons
}

// enforcedLessons lists the lessons that are rules of the guard.
func (a *app) enforcedLessons() []rule.Rule { return a.activeLessons().Rules() }

// lessonRules returns the rules that the guard applies to a call at its first attempt.
func (a *app) lessonRules(p *plan.Plan) []rule.Rule {
	return a.activeLessons().RulesFor(a.ws, p, func(*lesson.Lesson) bool { return true })
}
