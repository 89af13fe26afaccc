package cli

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"grapnel/internal/lesson"
	"grapnel/internal/review"
	"grapnel/internal/rule"
	"grapnel/internal/text"
)

// Fields are the parts of a lesson that flags can set. A nil one is left as it is.
type Fields struct {
	Why     *string `help:"What went wrong without it."`
	Command *string `xor:"trigger" placeholder:"WORDS" help:"Trigger: a program, then words in order."`
	Path    *string `xor:"trigger" placeholder:"GLOB" help:"Trigger: files."`
	Error   *string `xor:"trigger" placeholder:"REGEX" help:"Trigger: the output of a failed call."`
	Enforce *string `placeholder:"ask|deny" help:"Have the guard stop matching calls; off to only remind."`
	Hit     *string `placeholder:"EXAMPLE" help:"An example that the trigger must match."`
	Miss    *string `placeholder:"EXAMPLE" help:"An example that it must not match."`
}

// apply sets the fields, redacted, and then tests the lesson.
func (f Fields) apply(a *app, l *lesson.Lesson, ruleText *string) error {
	set := func(field, flag *string) {
		if flag != nil {
			*field = strings.TrimSpace(text.Printable(a.secrets().Redact(*flag)))
		}
	}
	if given := cmp.Or(f.Command, f.Path, f.Error); given != nil {
		if a.secrets().Mask(*given) != *given || f.Error == nil && a.secrets().Redact(*given) != *given {
			return errors.New("the trigger holds a secret, and lessons are meant to be shared: leave it out")
		}
		l.Trigger, l.Error, l.Hit, l.Miss = rule.Trigger{}, "", "", ""
	}
	set(&l.Text, ruleText)
	set(&l.Why, f.Why)
	set(&l.Command, f.Command)
	set(&l.Path, f.Path)
	set(&l.Hit, f.Hit)
	set(&l.Miss, f.Miss)
	if f.Error != nil {
		l.Error = *f.Error
	}
	if f.Enforce != nil {
		if l.Enforce = rule.Verdict(strings.ToLower(*f.Enforce)); l.Enforce == rule.Off {
			l.Enforce = ""
		}
	}
	l.Text = strings.Join(strings.Fields(l.Text), " ")
	if err := l.Check(); err != nil {
		return err
	}
	return review.CheckExamples(a.ctx, a.ws, l)
}

// saved reports a lesson with the evidence on it.
func saved(a *app, shelf lesson.Shelf, l lesson.Lesson, what string) error {
	r := newLessonReport(shelf, l)
	others, _ := shelf.Read(false)
	if r.Similar = review.Alike(&l, others); !l.Always() {
		r.Replay = new(review.ReplayRecent(a.ctx, shelf.Workspace, &l))
	} else if _, overflow := lesson.Fit(shelf.Active(true).Where((*lesson.Lesson).Always)); len(overflow) > 0 {
		a.warn("the lessons without a trigger no longer all fit their budget (`grapnel prune` shows which)")
	}
	return r.done(a, what)
}

type addCmd struct {
	Text  string       `required:"" help:"The rule, in one line."`
	ID    string       `help:"The file's name; by default, the rule's first words."`
	Scope lesson.Scope `enum:"project,user" default:"project" help:"project, or user for all your projects."`
	Fields
	DryRun bool `help:"Test the lesson, but do not save it."`
}

func (c *addCmd) Run(a *app) error {
	shelf, l := lesson.Shelf{Workspace: a.ws}, lesson.Lesson{ID: c.ID, Scope: c.Scope}
	if c.ID != "" {
		if err := lesson.CheckID(c.ID); err != nil {
			return err
		}
	}
	if err := c.apply(a, &l, &c.Text); err != nil {
		return err
	}
	if c.DryRun {
		l.ID = cmp.Or(l.ID, lesson.Slug(l.Text))
		return saved(a, shelf, l, "Would save")
	}
	if err := shelf.Add(&l); err != nil {
		return err
	}
	return saved(a, shelf, l, "Saved")
}

type editCmd struct {
	Which
	Text *string `help:"The rule, in one line."`
	Fields
}

func (c *editCmd) Run(a *app) error {
	shelf := c.shelf(a)
	byHand := c.Text == nil && c.Fields == Fields{}
	if byHand {
		if err := c.openEditor(a, shelf); err != nil {
			return err
		}
	}
	l, err := shelf.Find(c.ID, c.Scope, false)
	if err != nil {
		return err
	}
	if err = c.apply(a, &l, c.Text); err == nil && !byHand {
		err = shelf.Update(&l)
	}
	if err != nil {
		return err
	}
	return saved(a, shelf, l, "Changed")
}

func (c *editCmd) openEditor(a *app, shelf lesson.Shelf) error {
	l, err := shelf.Locate(c.ID, c.Scope, false)
	if err != nil {
		return err
	}
	editor, err := shell.Fields(cmp.Or(a.ws.Env.Get("VISUAL"), a.ws.Env.Get("EDITOR")), a.ws.Env.Get)
	if err != nil || len(editor) == 0 {
		return errors.New("give a flag such as --text, set EDITOR, or open " + a.ws.Show(shelf.File(&l)))
	}
	// Not through package proc: an editor needs the terminal.
	cmd := exec.CommandContext(a.ctx, editor[0], append(editor[1:], shelf.File(&l))...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
