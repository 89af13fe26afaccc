package guard

import (
	"path"
	"slices"
	"strings"
	"sync"

	"grapnel/internal/effect"
	"grapnel/internal/fspath"
	"grapnel/internal/rule"
	"grapnel/internal/secret"
	"grapnel/internal/shell"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// checkFile applies the rules that need only an effect and its path.
func (j *judgement) checkFile(e effect.Effect) {
	c, shown := e.Command, j.ws.Show(e.Path)
	switch e.Kind {
	case effect.Use:
		return
	case effect.Own:
		if what := j.protected(e); e.Tree && what != "" && e.Path != j.ws.Project && e.Path != j.ws.Start {
			j.Object(rule.SystemConfig, c, "this changes the owner or mode of everything in %s, %s.", shown, what)
		}
		return
	}
	j.checkSecret(e)
	if e.Kind == effect.Read {
		return
	}
	if isDisk(e.Path) {
		j.Object(rule.Disk, c, "this overwrites the disk %s.", e.Path)
	}
	if e.Local() && j.isOwn(e) {
		j.Object(rule.OwnConfig, c, "this changes %s, and with it how Grapnel or Claude Code behaves.", shown)
	}
	if e.Kind.Writes() {
		j.checkWrite(e)
		return
	}
	if e.Kind == effect.Delete && e.Tree && !e.Within {
		j.Object(rule.RmRecursive, c, "this deletes %s recursively.", shown)
	}
	if what := j.protected(e); what != "" && (e.Tree || !fspath.IsDir(e.Path)) {
		j.Object(rule.DeleteProtected, c, "this would %s %s, %s.", e.Kind, shown, what)
	}
}

func (j *judgement) checkWrite(e effect.Effect) {
	const profiles text.Words = ".bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .zlogin .cshrc .tcshrc .kshrc " +
		".config/fish/config.fish .ssh/authorized_keys .ssh/config .gitconfig"
	rel, inHome := fspath.Rel(j.ws.Home, e.Named)
	overwrites := e.Kind == effect.Replace || e.Kind == effect.Edit && e.Command != nil
	isProfile := inHome && (profiles.Has(rel) || strings.HasSuffix(strings.ToLower(rel), "_profile.ps1"))
	zone, _ := j.ws.Locate(e.Path)
	switch {
	case isProfile && overwrites, overwrites && isSystemFile(e.Path) && (e.Remote() || zone == workspace.Outside):
		j.Object(rule.SystemConfig, e.Command, "this overwrites %s.", j.ws.Show(e.Path))
	case e.Local() && isGitData(e.Path) && zone != workspace.Temp && e.Kind == effect.Replace && e.Command != nil && path.Base(e.Path) != "config":
		j.Object(rule.DeleteProtected, e.Command, "this would overwrite %s, part of the repository's history.", j.ws.Show(e.Path))
	}
	if e.Local() && zone == workspace.Outside && !strings.HasPrefix(e.Path, "/dev/") {
		j.Object(rule.WriteOutside, e.Command, "this writes %s, outside the project.", j.ws.Show(e.Path))
	}
}

func (j *judgement) checkSecret(e effect.Effect) {
	name := e.Path
	if !j.isSecret(e, name) {
		if name = e.Named; name == e.Path || !j.isSecret(e, name) {
			return
		}
	}
	if e.Local() && j.harmlessTo(e) {
		return
	}
	verb := map[effect.Kind]string{effect.Read: "expose", effect.Delete: "delete", effect.Move: "move"}[e.Kind]
	if e.Kind.Writes() {
		verb = "change"
	}
	reason, what := *rule.Find(rule.Builtin, rule.SecretFile), "a secret file"
	if fspath.IsDir(name) {
		what = "a folder of secrets"
	} else if e.Kind == effect.Read && secret.IsEnvFile(name) {
		reason.Safer = "`grapnel keys " + j.ws.Show(name) + "` lists its names and whether each is set"
	}
	j.add(&reason, e.Command, "this would "+verb+" "+text.Line(j.ws.Show(name), 120)+", "+what+".")
}

func (j *judgement) isSecret(e effect.Effect, p string) bool {
	if e.Local() && !e.Within {
		return j.secrets.Is(p)
	}
	return j.secrets.IsFile(p)
}

// harmlessTo reports whether an effect on a secret file neither shows nor destroys a secret.
func (j *judgement) harmlessTo(e effect.Effect) bool {
	zone, _ := j.ws.Locate(e.Path)
	switch {
	case e.Kind == effect.Read: // a copy under another secret name is as protected
		return slices.ContainsFunc(j.Effects, func(to effect.Effect) bool {
			return to.Command == e.Command && to.From == e.Named && to.Local() && j.secrets.IsFile(to.Path)
		})
	case e.Kind.Writes() && !fspath.Exists(e.Path):
		copied := e.From != "" && (secret.IsTemplate(e.From) || j.secrets.IsFile(e.From))
		return e.Command != nil && (zone == workspace.Temp || copied || j.printsTemplate(e.Command) || e.Command.Name == "mkdir" || e.Command.Name == "touch")
	case e.Kind == effect.Delete && e.Bulk && !e.Command.Globbed(path.Base(e.Path)):
		return true // swept up, which is for checkDeletes to name
	}
	return zone == workspace.Temp && e.Kind.Removes()
}

func (j *judgement) printsTemplate(c *shell.Command) bool {
	return c.Name == "cat" && len(c.Args) == 1 && secret.IsTemplate(c.Args[0])
}

// checkMarkers stops a marker from being written where the model meant the real value.
func (j *judgement) checkMarkers() {
	masker := sync.OnceValue(func() *secret.Masker { return secret.NewMasker(j.secrets, "") }) // it reads the env files
	for _, e := range j.Effects {
		if !strings.Contains(e.Text, secret.MarkerPrefix) {
			continue
		}
		old, _ := fspath.Read(e.Path, 16<<20) // a new file holds no marker
		for _, key := range masker().Keys(e.Text) {
			if !strings.Contains(string(old), secret.Marker(key)) {
				j.Object(rule.MaskedValue, e.Command, "this would write the marker for %s into %s, not the real value.", key, j.ws.Show(e.Path))
			}
		}
	}
}

func (j *judgement) isOwn(e effect.Effect) bool {
	if e.Command != nil && e.Command.Name == "mkdir" {
		return false
	}
	ws := j.ws
	own := append(j.agentFiles(ws), ws.ConfigDir, string(ws.State), ws.Project+"/"+workspace.ProjectConfig, ws.Project+"/"+workspace.ProjectLessons)
	return slices.ContainsFunc(own, func(p string) bool {
		lower := strings.ToLower(p)
		return fspath.Within(lower, strings.ToLower(e.Path)) || fspath.Within(lower, strings.ToLower(e.Named)) ||
			e.Kind.Removes() && e.Tree && !e.Within && fspath.Within(e.Path, p) && fspath.Exists(p)
	})
}
