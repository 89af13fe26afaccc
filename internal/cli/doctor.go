package cli

import (
	"os"

	"grapnel/internal/doctor"
)

type doctorCmd struct {
	Files []string `arg:"" optional:"" name:"hooks.json" help:"Files to lint in place of your settings."`
}

func (c *doctorCmd) Run(a *app) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for i, file := range c.Files {
		c.Files[i] = a.path(file)
	}
	r := doctor.Examine(a.ctx, a.ws, a.config, self, c.Files, a.now)
	for i := range r.Findings {
		r.Findings[i].Quote = a.secrets().Excerpt(r.Findings[i].Quote, 240)
	}
	err = report(a, r, func() { a.showExam(r) })
	if err == nil && !r.Healthy {
		return errReported
	}
	return err
}

func (a *app) showExam(r doctor.Report) {
	var rows [][]string
	for _, check := range r.Checks {
		rows = append(rows, []string{string(check.Status), check.Name, check.Detail})
	}
	a.table(rows)
	for _, f := range r.Findings {
		status := doctor.Problem
		if f.Note {
			status = doctor.Note
		}
		a.say("")
		a.table([][]string{
			{string(status), f.File + ", " + f.Place + " (" + f.Check + ")"},
			{"found", f.Quote},
			{"why", f.Problem},
			{"fix", f.Fix},
		})
	}
}
