package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"grapnel/internal/agent/link"
	"grapnel/internal/base/fspath"
)

type linkCmd struct {
	Dir    string `arg:"" optional:"" help:"The folder for the link. The default is ~/.local/bin."`
	Remove bool   `help:"Remove the link."`
}

type linkReport struct {
	File    string `json:"file"`
	Removed bool   `json:"removed"`
	OnPath  bool   `json:"on_path"`
}

func (c *linkCmd) Run(a *app) error {
	r := linkReport{File: link.CLIFile(a.ws), Removed: c.Remove}
	if c.Dir != "" {
		r.File = fspath.Abs(a.path(c.Dir), string(link.CLI))
	}
	dir := fspath.Dir(r.File)
	r.OnPath = link.OnPath(a.ws.Env, dir)
	if c.Remove {
		return removeLink(a, r)
	}
	root, err := link.Root()
	if err != nil {
		return err
	}
	if link.Native(root, link.CLI) != "" {
		return fmt.Errorf("the Windows archive needs no link: add %s/bin to your PATH", root)
	}
	if err := link.Write(r.File, root, link.CLI); errors.Is(err, link.ErrForeign) {
		return fmt.Errorf("%w: remove it, or name another folder", err)
	} else if err != nil {
		return fmt.Errorf("write the link: %w", err)
	}
	return report(a, r, func() {
		a.say("Linked %s. It follows the plugin through updates.", a.ws.Show(r.File))
		if !r.OnPath {
			a.say("%s is not on your PATH. Add it in your shell's start-up file.", a.ws.Show(dir))
		}
	})
}

func removeLink(a *app, r linkReport) error {
	if err := link.Remove(r.File); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no link at %s: if it is elsewhere, name its folder", a.ws.Show(r.File))
	} else if err != nil {
		return err
	}
	return report(a, r, func() { a.say("Removed %s.", a.ws.Show(r.File)) })
}
