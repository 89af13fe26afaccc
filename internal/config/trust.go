package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"grapnel/internal/fspath"
	"grapnel/internal/state"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// withoutRelaxing returns a project's layer with only what tightens c, and describes the rest.
func (c *Config) withoutRelaxing(layer Config) (Config, []string) {
	var relaxing []string
	note := func(format string, args ...any) {
		relaxing = append(relaxing, text.Printable(fmt.Sprintf(format, args...)))
	}
	g := &layer.Guard
	g.Verdicts = maps.Clone(g.Verdicts)
	for _, id := range slices.Sorted(maps.Keys(g.Verdicts)) {
		for _, r := range slices.Concat(c.builtin(), c.Guard.Custom()) {
			if verdict, ok := g.Verdicts[id]; ok && r.ID == id && c.Guard.Verdict(&r).Stricter(verdict) {
				note("set rule %s to %q", id, verdict)
				delete(g.Verdicts, id)
			}
		}
	}
	for _, branch := range c.Guard.ProtectedBranches {
		if !slices.Contains(g.ProtectedBranches, branch) {
			note("stop protecting branch %s", branch)
			g.ProtectedBranches = append(slices.Clip(g.ProtectedBranches), branch)
		}
	}
	for _, glob := range g.PublicPaths {
		note("treat %s as public", glob)
	}
	if layer.Undo.KeepDays < c.Undo.KeepDays || layer.Undo.MaxMegabytes < c.Undo.MaxMegabytes {
		note("keep snapshots for only %d days and %d MB", layer.Undo.KeepDays, layer.Undo.MaxMegabytes)
		layer.Undo.KeepDays, layer.Undo.MaxMegabytes = max(layer.Undo.KeepDays, c.Undo.KeepDays), max(layer.Undo.MaxMegabytes, c.Undo.MaxMegabytes)
	}
	if c.Secrets.MaskFailures && !layer.Secrets.MaskFailures {
		note("stop masking the output of failed commands")
		layer.Secrets.MaskFailures = true
	}
	for _, f := range layer.Format.Formatters {
		note("run %q as formatter %s", f.Command, f.Name)
	}
	for _, check := range layer.Checks {
		note("run %q on %s", check.Command, check.On)
	}
	g.PublicPaths, layer.Format.Formatters, layer.Checks = nil, nil, nil
	return layer, relaxing
}

func untrustedNotice(relaxing []string) string {
	return fmt.Sprintf("%s is not trusted, so it cannot %s. Review it and run `grapnel trust`.", workspace.ProjectConfig, text.List(relaxing, 3))
}

const trustFile = "trust.json"

type trust struct {
	SHA256 string `json:"sha256"`
}

func fingerprint(data []byte) trust {
	sum := sha256.Sum256(data)
	return trust{hex.EncodeToString(sum[:])}
}

// isTrusted also accepts, in a linked worktree, the file trusted in the main checkout.
func isTrusted(ws *workspace.Workspace, data []byte) bool {
	trustedAt := func(project string) bool {
		recorded, err := state.Read[trust](ws.State.Project(project), trustFile)
		return err == nil && recorded == fingerprint(data)
	}
	return trustedAt(ws.Project) || trustedAt(ws.MainProject())
}

// wasTrusted reports whether some version of the project's file has been trusted.
func wasTrusted(ws *workspace.Workspace) bool {
	return fspath.Exists(ws.ProjectState().Path(trustFile)) || fspath.Exists(ws.State.Project(ws.MainProject()).Path(trustFile))
}

// Trust records the project's file exactly as it was loaded. It reports false if none was.
func (c *Config) Trust(ws *workspace.Workspace) (bool, error) {
	if c.projectFile == nil {
		return false, nil
	}
	return true, state.Write(ws.ProjectState(), trustFile, fingerprint(c.projectFile))
}

// Revoke withdraws trust from the project's file.
func Revoke(ws *workspace.Workspace) {
	ws.ProjectState().Remove(trustFile)
	ws.State.Project(ws.MainProject()).Remove(trustFile)
}
