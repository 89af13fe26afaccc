package cli

import (
	"fmt"

	"grapnel/internal/check"
	"grapnel/internal/format"
	"grapnel/internal/fspath"
	"grapnel/internal/text"
)

type formatCmd struct {
	Files []string `arg:"" name:"file" help:"The files to format whole."`
}

type formatReport struct {
	format.Result
	Checks []check.Failure `json:"failed_checks,omitempty"`
}

func (c *formatCmd) Run(a *app) error {
	a.warn(a.config.Notices()...)
	formatter := format.Formatter{Workspace: a.ws, Config: &a.config.Format}
	var reports []formatReport
	failed := false
	for _, name := range c.Files {
		file := fspath.Real(a.path(name))
		r := formatReport{Result: format.Result{File: name, Outcome: format.Failed, Detail: "there is no such file"}}
		if fspath.Exists(file) && !fspath.IsDir(file) {
			r = formatReport{formatter.File(a.ctx, file, ""), check.OnEdit(a.ctx, a.ws, a.config.Checks, file)}
		}
		r.Detail = text.Head(a.secrets().Mask(r.Detail), 30)
		for i := range r.Checks {
			r.Checks[i].Output = text.Head(a.secrets().Mask(r.Checks[i].Output), 30)
		}
		reports, failed = append(reports, r), failed || r.Outcome == format.Failed || r.Outcome == format.Missing || r.Checks != nil
	}
	err := report(a, reports, func() {
		for _, r := range reports {
			r.show(a)
		}
	})
	if err == nil && failed {
		return errReported
	}
	return err
}

func (r formatReport) show(a *app) {
	line := fmt.Sprintf("%s: %s", r.File, r.Outcome)
	if r.Formatter != nil {
		line += fmt.Sprintf(" (%s, %s)", r.Formatter.Name, r.Formatter.Why)
	}
	if r.Detail != "" {
		line += ": " + r.Detail
	}
	a.say("%s", line)
	for _, failure := range r.Checks {
		a.say("the check %s\n%s", failure.Summary, failure.Output)
	}
}
