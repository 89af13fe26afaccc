package cli

import (
	"slices"

	"grapnel/internal/doctor"
	"grapnel/internal/doctor/hooklint"
)

type doctorCmd struct {
	Files []string `arg:"" optional:"" name:"hooks.json" help:"Files to lint in place of your settings."`
}

func (c *doctorCmd) Run(a *app) error {
	for i, file := range c.Files {
		c.Files[i] = a.path(file)
	}
	r := doctor.Examine(a.ctx, a.ws, a.config, c.Files, a.now)
	for i := range r.Findings {
		r.Findings[i].Quote = a.secrets().Excerpt(r.Findings[i].Quote, 240)
	}
	err := report(a, r, func() { a.showExam(r) })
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
	for _, alike := range groupFindings(r.Findings) {
		first, status := alike[0], doctor.Problem
		if first.Note {
			status = doctor.Note
		}
		rows := [][]string{{string(status), first.File + " (" + first.Check + ")"}}
		for _, f := range alike {
			rows = append(rows, []string{"found", f.Place + ": " + f.Quote})
		}
		a.say("")
		a.table(append(rows, []string{"why", first.Problem}, []string{"fix", first.Fix}))
	}
}

// groupFindings puts together the places in one file that have one mistake.
func groupFindings(findings []hooklint.Finding) (groups [][]hooklint.Finding) {
	for _, f := range findings {
		i := slices.IndexFunc(groups, func(group []hooklint.Finding) bool {
			return group[0].File == f.File && group[0].Problem == f.Problem
		})
		if i < 0 {
			groups, i = append(groups, nil), len(groups)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}
