package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/history/page"
	reports "grapnel/internal/history/report"
	"grapnel/internal/secret"
	"grapnel/internal/undo"
	"grapnel/internal/workspace"
)

type reportCmd struct {
	Session string `placeholder:"ID" help:"This session, of any project. The start of its id is enough."`
	Since   string `placeholder:"AGE" help:"All turns of the last 30m, 12h or 7d, or from a date such as 2026-01-31."`
	HTML    string `placeholder:"FILE" name:"html" help:"Write one self-contained page, with diffs; - for stdout."`
	Check   bool   `help:"Exit with 1 if anything needs attention, or no turn is on record."`
}

func (c *reportCmd) Run(a *app) error {
	r, err := c.read(a)
	if err != nil {
		return err
	}
	if err := c.write(a, r); err != nil {
		return err
	}
	if c.Check && (len(r.Attention) > 0 || len(r.Turns) == 0) { // with no record, Grapnel may have been off
		return errReported
	}
	return nil
}

func (c *reportCmd) read(a *app) (*reports.Report, error) {
	var since time.Time
	if c.Since != "" {
		var err error
		if since, err = parseSince(c.Since, a.now); err != nil {
			return nil, err
		}
	}
	a.catchUp()
	switch {
	case c.Session != "":
		project, session, err := reports.Find(a.ws.State, c.Session)
		if err != nil {
			return nil, err
		}
		return c.reader(a, a.ws.At(project.Root)).Read(a.ctx, since, session)
	case c.Since != "":
		return c.reader(a, a.undoStore().Workspace).Since(a.ctx, since)
	}
	return c.reader(a, a.undoStore().Workspace).Latest(a.ctx, a.ws.Env.Get(sessionVariable))
}

func (c *reportCmd) write(a *app, r *reports.Report) error {
	switch c.HTML {
	case "":
		return report(a, r, func() { fmt.Fprint(a.stdout, r.Text(a.colour)) })
	case "-":
		return page.Write(a.stdout, r)
	}
	if err := writePage(a.path(c.HTML), r); err != nil {
		return fmt.Errorf("write %s: %w", c.HTML, err)
	}
	return report(a, r, func() { a.say("Wrote %s: %s.", a.path(c.HTML), r.Summary) })
}

// reader redacts by the secrets of the project that is reported on, wherever the command runs.
func (c *reportCmd) reader(a *app, ws *workspace.Workspace) *reports.Reader {
	cfg := a.config.At(ws)
	files := secret.Files{Workspace: ws, Config: &cfg.Guard}
	masker, store := secret.NewMasker(files, ""), undo.Store{Workspace: ws, Limits: cfg.Undo}
	reader := &reports.Reader{Store: store, Now: a.now, Redact: masker.Redact}
	if zone, err := time.LoadLocation(cfg.Context.Timezone); err == nil && cfg.Context.Timezone != "" {
		reader.Now = a.now.In(zone)
	}
	if c.HTML != "" {
		reader.Secrets = &undo.Secrets{Files: files, Masker: masker}
	}
	return reader
}

// writePage leaves the page readable by the user alone, like the records that it comes from.
func writePage(file string, r *reports.Report) error {
	switch {
	case fspath.IsDir(file):
		return errors.New("it is a folder: name a file, such as report.html")
	case !fspath.IsDir(fspath.Dir(file)):
		return errors.New("its folder does not exist")
	}
	var html bytes.Buffer
	if err := page.Write(&html, r); err != nil {
		return err
	}
	if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file: use - for standard output")
	}
	return fspath.Replace(fspath.Real(file), &html, 0o600)
}
