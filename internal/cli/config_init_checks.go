package cli

import (
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/check"
	"grapnel/internal/config"
)

type checkResult struct {
	On      string `json:"on"`
	Command string `json:"command"`
	Passed  bool   `json:"passed"`
	Outcome string `json:"outcome"`
	Output  string `json:"output,omitempty"` // the useful end of one that failed, masked
}

// newChecks returns the proposals whose commands no check runs yet.
func newChecks(a *app) []check.Proposal {
	return check.Propose(a.ws.Project, slices.Concat(a.config.Checks, a.config.WithheldChecks)...)
}

func (r initReport) enableChecks(a *app, confirmed bool) error {
	if len(r.Proposed) > 0 {
		if err := r.addChecks(a); err != nil {
			return err
		}
	}
	jobs := check.ForSurvey(a.ws, a.config)
	if !a.json {
		r.sayAdded(a)
	}
	if len(jobs) > 0 && !confirmed && a.canAsk() {
		confirmed = a.confirm("Run " + text.List(jobNames(jobs), len(jobs)) + " now, to see what fails already?")
	}
	if confirmed {
		r.Results = survey(a, jobs)
	}
	return report(a, r, func() {
		switch {
		case len(jobs) > 0 && !confirmed:
			a.say("Nothing was run. `grapnel init --checks --yes` runs the checks, and says which fail already.")
		case slices.ContainsFunc(r.Results, func(result checkResult) bool { return !result.Passed }):
			a.say("What fails now will not hold up the agent. A new failure will.")
		}
		if len(r.Proposed)+len(a.config.WithheldChecks) > 0 {
			a.say("They run in sessions once you have reviewed the file and run `grapnel trust`.")
		}
	})
}

func (r initReport) sayAdded(a *app) {
	if len(r.Proposed) == 0 {
		a.say("The project's files suggest no further check.")
		return
	}
	a.say("Added to %s:", a.ws.Show(r.File))
	r.list(a)
	a.say("")
}

func jobNames(jobs []check.Job) []string {
	return text.Map(jobs, func(job check.Job) string { return "`" + job.Name() + "`" })
}

// survey runs the jobs, and says how each went as soon as it ends.
func survey(a *app, jobs []check.Job) (results []checkResult) {
	for _, job := range jobs {
		ran := check.Survey(a.ctx, job)
		result := checkResult{On: job.On, Command: job.Name(), Passed: ran.Err == nil, Outcome: ran.Outcome()}
		rows := [][]string{{"ok    ", ran.Summary()}} // as wide as "failed", since each is a table of its own
		if !result.Passed {
			result.Output, rows[0][0] = check.UsefulEnd(a.secrets().Mask(ran.Output)), "failed"
			for line := range strings.Lines(result.Output) {
				rows = append(rows, []string{"", line})
			}
		}
		if !a.json {
			a.table(rows)
		}
		results = append(results, result)
	}
	return results
}

// addChecks moves each proposal from the file's comments, if it is there, to its end.
func (r initReport) addChecks(a *app) error {
	err := config.Edit(r.File, config.Template, func(content, newline string) string {
		for _, p := range r.Proposed {
			comment := strings.ReplaceAll("\n"+commentedOut(p.TOML()), "\n", newline)
			content = strings.Replace(content, newline+comment, newline, 1)
			content += strings.ReplaceAll("\n"+p.TOML(), "\n", newline)
		}
		return content
	})
	if err != nil {
		return fmt.Errorf("checks cannot be added to %s: %w", a.ws.Show(r.File), err)
	}
	return nil
}

func (r initReport) list(a *app) {
	var rows [][]string
	for _, p := range r.Proposed {
		rows = append(rows, []string{"  on " + p.On, strings.Join(p.Command, " "), "from " + p.From})
	}
	a.table(rows)
}
