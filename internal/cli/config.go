package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"grapnel/internal/config"
	"grapnel/internal/fspath"
	"grapnel/internal/workspace"
)

type initCmd struct {
	User bool `help:"Write your own file, not the project's."`
}

func (c *initCmd) Run(a *app) error {
	file := config.ProjectFile(a.ws)
	if c.User {
		file = config.UserFile(a.ws)
	}
	switch {
	case file == "":
		return errors.New("there is no folder for your configuration: set HOME or XDG_CONFIG_HOME")
	case fspath.Exists(file):
		return fmt.Errorf("%s already exists, and was left as it is", a.ws.Show(file))
	}
	if err := os.MkdirAll(fspath.Dir(file), 0o777); err != nil {
		return err
	}
	if err := fspath.Replace(file, strings.NewReader(config.Template), 0o644); err != nil {
		return err
	}
	return report(a, struct {
		File string `json:"file"`
	}{file}, func() { a.say("Wrote %s. It changes nothing until you uncomment a line.", a.ws.Show(file)) })
}

type trustCmd struct {
	Show   bool `xor:"action" help:"Only show what needs trust."`
	Revoke bool `xor:"action" help:"Withdraw trust."`
}

type trustReport struct {
	File    string   `json:"file"`
	Trusted bool     `json:"trusted"`
	Grants  []string `json:"grants"`
}

func (c *trustCmd) Run(a *app) error {
	a.warn(a.config.Problems...)
	r := trustReport{config.ProjectFile(a.ws), a.config.Trusted, append([]string{}, a.config.Relaxing...)}
	switch {
	case c.Revoke:
		config.Revoke(a.ws)
		r.Trusted = false
	case !fspath.Exists(r.File):
		return fmt.Errorf("this project has no %s (`grapnel init` writes one)", workspace.ProjectConfig)
	case !c.Show:
		var err error
		if r.Trusted, err = a.config.Trust(a.ws); err != nil {
			return fmt.Errorf("record trust: %w", err)
		} else if !r.Trusted {
			return errors.New("a file that cannot be read cannot be trusted: correct it first")
		}
	}
	return report(a, r, func() {
		switch {
		case len(r.Grants) == 0:
			a.say("Nothing in %s needs trust.", workspace.ProjectConfig)
		case r.Trusted:
			a.say("%s is trusted until its next edit. It may:", workspace.ProjectConfig)
		default:
			a.say("%s is not trusted. With trust, it could:", workspace.ProjectConfig)
		}
		for _, grant := range r.Grants {
			a.say("  %s", grant)
		}
	})
}
