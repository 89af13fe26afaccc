package cli

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"grapnel/internal/lesson"
	"grapnel/internal/lesson/review"
)

// TriggerFlags give a trigger. Each is a list, so that a repeated flag is never dropped in silence.
type TriggerFlags struct {
	Command []string `sep:"none" placeholder:"WORDS" help:"Trigger: a program, then words in order. Repeat it for more."`
	Path    []string `sep:"none" placeholder:"GLOB" help:"Trigger: files."`
	Tool    []string `sep:"none" placeholder:"NAME" help:"Trigger: a tool, such as mcp__github__*."`
	Content []string `sep:"none" placeholder:"REGEX" help:"Trigger: text being written. It can narrow those above."`
	Prompt  []string `sep:"none" placeholder:"REGEX" help:"Trigger: the user's prompt, without case."`
	Error   []string `sep:"none" placeholder:"REGEX" help:"Trigger: the output of a failed call."`
}

func (f TriggerFlags) given() bool {
	return len(slices.Concat(f.Command, f.Path, f.Tool, f.Content, f.Prompt, f.Error)) > 0
}

// trigger returns the trigger that the flags give, in which repeated values are alternatives, or nil.
func (f TriggerFlags) trigger() (*lesson.Trigger, error) {
	if !f.given() {
		return nil, nil
	}
	if len(f.Path) > 1 || len(f.Tool) > 1 {
		return nil, errors.New("give --path or --tool once: a glob such as '{a,b}' names several")
	}
	return &lesson.Trigger{
		Commands: f.Command, Path: strings.Join(f.Path, ""), Tool: strings.Join(f.Tool, ""),
		Content: strings.Join(f.Content, "|"), Prompt: strings.Join(f.Prompt, "|"), Error: strings.Join(f.Error, "|"),
	}, nil
}

// Fields are the parts of a lesson that flags can set. One that is not given is left as it is.
type Fields struct {
	Why *string `help:"What went wrong without it."`
	TriggerFlags
	Enforce *string `placeholder:"once|ask|deny" help:"Have the guard stop matching calls; off to only remind."`
	Hit     *string `placeholder:"EXAMPLE" help:"An example that the trigger must match."`
	Miss    *string `placeholder:"EXAMPLE" help:"An example that it must not match."`
}

func (f Fields) apply(a *app, l *lesson.Lesson, ruleText *string) error {
	trigger, err := f.trigger()
	if err != nil {
		return err
	}
	edit := lesson.Edit{Text: ruleText, Why: f.Why, Hit: f.Hit, Miss: f.Miss, Enforce: f.Enforce, Trigger: trigger}
	return edit.Apply(a.ctx, a.ws, a.secrets(), l)
}

// saved reports a lesson with the evidence on it.
func saved(a *app, store lesson.Store, l lesson.Lesson, what string) error {
	r := newLessonReport(store, l)
	others, _ := store.Read(false)
	r.Similar = review.Alike(&l, others)
	if !l.Always() {
		trial := review.Trial{Workspace: store.Workspace, Lesson: &l, Secrets: a.secrets(), Samples: 5}
		r.Replay = new(trial.ReplayRecent(a.ctx))
	} else if _, overflow := lesson.Fit(store.Active(true).Standing()); len(overflow) > 0 {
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
	store, l := lesson.Store{Workspace: a.ws}, lesson.Lesson{ID: c.ID, Scope: c.Scope}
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
		return saved(a, store, l, "Would save")
	}
	if err := store.Add(&l); err != nil {
		return err
	}
	return saved(a, store, l, "Saved")
}

type editCmd struct {
	Which
	Text *string `help:"The rule, in one line."`
	Fields
}

func (c *editCmd) Run(a *app) error {
	store := c.store(a)
	byHand := cmp.Or(c.Text, c.Why, c.Enforce, c.Hit, c.Miss) == nil && !c.given()
	if byHand {
		if err := c.openEditor(a, store); err != nil {
			return err
		}
	}
	l, err := store.Find(c.ID, c.Scope, false)
	if err != nil {
		return err
	}
	err = c.apply(a, &l, c.Text)
	if err == nil && !byHand {
		err = store.Update(&l)
	}
	if err != nil {
		return err
	}
	return saved(a, store, l, "Changed")
}

func (c *editCmd) openEditor(a *app, store lesson.Store) error {
	l, err := store.Locate(c.ID, c.Scope, false)
	if err != nil {
		return err
	}
	editor, err := shell.Fields(cmp.Or(a.ws.Env.Get("VISUAL"), a.ws.Env.Get("EDITOR")), a.ws.Env.Get)
	if err != nil || len(editor) == 0 {
		return errors.New("give a flag such as --text, set EDITOR, or open " + a.ws.Show(store.File(&l)))
	}
	// Not through package proc: an editor needs the terminal.
	cmd := exec.CommandContext(a.ctx, editor[0], append(editor[1:], store.File(&l))...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	return cmd.Run()
}
