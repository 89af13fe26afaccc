package cli

import (
	"errors"
	"fmt"

	"grapnel/internal/base/text"
	"grapnel/internal/lesson"
	"grapnel/internal/lesson/review"
)

type tryCmd struct {
	ID string `arg:"" optional:"" help:"A saved lesson. Without one, give a trigger."`
	TriggerFlags
	Transcripts string `placeholder:"DIR" help:"Read this folder, and not the project's transcripts."`
}

func (c *tryCmd) Run(a *app) error {
	l, err := c.lesson(a)
	if err != nil {
		return err
	}
	if l.Always() {
		return errors.New("there is no trigger to try: name a lesson that has one, or give one such as --command")
	}
	files, err := a.transcripts(c.Transcripts)
	if err != nil {
		return err
	}
	replay := review.Trial{Workspace: a.ws, Lesson: &l, Secrets: a.secrets(), Samples: 10}.Replay(a.ctx, files)
	return report(a, replay, func() { showReplay(a, &l, &replay) })
}

func (c *tryCmd) lesson(a *app) (l lesson.Lesson, err error) {
	switch {
	case c.ID != "" && c.given():
		return l, errors.New("give a lesson's id or a trigger, not both")
	case c.ID != "":
		return lesson.Store{Workspace: a.ws}.Find(c.ID, "", false)
	}
	err = Fields{TriggerFlags: c.TriggerFlags}.apply(a, &l, new("A trial."))
	return l, err
}

func showReplay(a *app, l *lesson.Lesson, r *review.Replay) {
	among := text.Count(r.Calls, "call")
	if l.Prompt != "" {
		among = text.Count(r.Prompts, "prompt")
	}
	a.say("It would have fired %s in %s of %s.", text.Count(r.Fired, "time"), among, text.Count(r.Sessions, "session"))
	var rows [][]string
	add := func(label string, samples []review.Sample) {
		for _, sample := range samples {
			rows = append(rows, []string{label, fmt.Sprint(sample.Times, "×"), sample.Text})
		}
	}
	add("  matched", r.Matched)
	add("  not matched", r.Missed)
	a.table(rows)
}
