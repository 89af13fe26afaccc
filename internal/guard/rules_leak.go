package guard

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/git"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
	"grapnel/internal/secret"
)

// leakRule keeps secrets from where other people will see them.
var leakRule = Rule{Rule: rule.Rule{
	ID: "secret-commit", Verdict: rule.Ask,
	Reason: "Stages, commits, pushes, posts or uploads a secret, or writes one into a tracked file.",
	Safer:  "keep the value in an ignored env file, and read it from the environment",
	Stops: []string{
		"git add -f .env", `echo "key: $API_KEY" >> README.md`, `gh issue create --body "it fails with $API_KEY"`,
	},
	Passes: []string{"git add -A && git commit -m wip", `echo 'key: $API_KEY' >> README.md`, "gh gist create README.md"},
}, Costly: true, run: leakSecret}

func leakSecret(p *pass) {
	var staged []effect.Effect
	for e := range p.effects() {
		switch {
		case e.Kind == effect.Stage:
			p.checkChanges(e, nil)
			staged = append(staged, e)
		case e.Kind == effect.Commit:
			p.checkChanges(e, staged)
			p.checkPosted(e, "in the commit's message")
		case e.Kind == effect.Push:
			p.checkPushed(e)
		case e.Kind == effect.Post:
			p.checkPosted(e, "where others can read it")
		case e.Sent && e.Local():
			p.reportLeaks(e, "this would upload a secret: ", p.masker().InFile(e.Path))
		case e.Kind.Writes() && e.Local():
			p.checkWritten(e)
		}
	}
}

func (p *pass) reportLeaks(cause effect.Effect, lead string, leaks []secret.Leak) {
	named := map[string]bool{}
	for _, leak := range leaks {
		subject := leak.File + " " + leak.Name
		if named[subject] { // a private key has many lines
			continue
		}
		named[subject] = true
		cause.Path, cause.Named = leak.File, leak.File // so that an exception can name the file
		d := diagnostic{lead: lead, target: leak.Place(p.show(leak.File)), tail: ".", safer: p.rule.Safer}
		d.subjects = []string{subject}
		switch {
		case leak.Commit != "":
			d.safer = "rewrite the unpushed commits without it; a later commit that removes it is not enough"
		case leak.Name == "":
			d.safer = "list it in .gitignore, and unstage it if it is staged"
		}
		p.report(cause, d)
	}
}

// checkChanges looks at what is staged or committed. What the call stages first has been looked at already.
func (p *pass) checkChanges(e effect.Effect, stagedFirst []effect.Effect) {
	g := e.Git
	if e.Remote || !shell.Known(g.Dir) {
		return
	}
	s := secret.Selection{Staged: true, Unstaged: g.Unstaged, Untracked: g.Untracked, Ignored: g.Ignored}
	if shell.Known(strings.Join(g.Pathspecs, " ")) {
		s.Pathspecs = g.Pathspecs
	}
	for _, earlier := range stagedFirst {
		if earlier.Git.Dir != g.Dir {
			continue
		}
		if len(earlier.Git.Pathspecs) == 0 {
			return
		}
		s.Excluded = append(s.Excluded, earlier.Git.Pathspecs...)
	}
	leaks, err := p.masker().InChanges(p.ctx, g.Dir, s)
	p.failUnlessRefused(e, err)
	if !g.Ignored && e.Kind == effect.Stage {
		leaks = slices.DeleteFunc(leaks, p.getsIgnored)
	}
	p.reportLeaks(e, "this would put a secret into git: ", leaks)
}

// checkPushed looks at the commits that a push sends. Those that the call itself makes have been looked at already.
func (p *pass) checkPushed(e effect.Effect) {
	g := e.Git
	if e.Remote || g.Source == "" || !shell.Known(g.Dir) {
		return
	}
	push := git.Outgoing{Revision: "HEAD", Tags: g.Tags}
	switch {
	case !shell.Known(g.Source):
	case strings.Contains(g.Source, effect.AllBranches):
		push.Revision, push.Branches = "", true
	case g.Source == "HEAD":
		push.Revision = cmp.Or(g.Branch, "HEAD")
	default:
		push.Revision = g.Source
	}
	leaks, err := p.masker().InPush(p.ctx, g.Dir, push)
	p.failUnlessRefused(e, err)
	p.reportLeaks(e, "this would push a secret: ", leaks)
}

// failUnlessRefused ignores an error of git's own, as before the first commit: git will refuse the call too.
func (p *pass) failUnlessRefused(e effect.Effect, err error) {
	if isRefused := proc.ExitStatus(err) > 0; err != nil && !isRefused {
		p.fail(e.Command, err)
	}
}

// getsIgnored reports whether the call itself lists an untracked file in a .gitignore.
func (p *pass) getsIgnored(leak secret.Leak) bool {
	isListed := slices.ContainsFunc(p.Effects, func(e effect.Effect) bool {
		lines := strings.ReplaceAll(e.Text, `\n`, "\n") // as printf reads it
		return path.Base(e.Path) == ".gitignore" && secret.Ignores(fspath.Dir(e.Path), lines, leak.File)
	})
	return isListed && !p.assessor.Tracked(p.ctx, leak.File)
}

// checkPosted looks at a text that is not a file's.
func (p *pass) checkPosted(e effect.Effect, where string) {
	for _, leak := range p.leaksIn("", e.Text) {
		p.report(e, diagnostic{
			lead: "this would put a secret (", target: leak.Name, tail: ") " + where + ".", safer: "leave the value out",
		})
	}
}

// leaksIn returns the secrets in the caller's own text, and in the variables that the shell puts into it.
func (p *pass) leaksIn(file, typed string) (leaks []secret.Leak) {
	if typed == "" {
		return nil
	}
	for _, name := range shell.Variables(typed) {
		if secret.IsName(name) {
			leaks = append(leaks, secret.Leak{File: file, Name: name})
		}
	}
	return append(leaks, p.masker().InText(file, typed)...)
}

// checkWritten looks at what is written to a file that git tracks, or that the call goes on to stage.
func (p *pass) checkWritten(e effect.Effect) {
	isStaged := slices.ContainsFunc(p.Effects, func(later effect.Effect) bool {
		stagesNewFiles := later.Kind == effect.Stage && later.Git.Untracked
		return stagesNewFiles && secret.Selection{Pathspecs: later.Git.Pathspecs}.Covers(later.Git.Dir, e.Path)
	})
	if !isStaged && !fspath.Exists(e.Path) {
		return
	}
	var leaks []secret.Leak
	switch {
	case e.From != "" && shell.Known(e.From):
		leaks = p.masker().InCopy(e.From, e.Path)
	case e.Authored():
		leaks = p.leaksIn(e.Path, e.Text)
	}
	if len(leaks) == 0 {
		return
	}
	if p.assessor.Tracked(p.ctx, e.Path) || isStaged && !p.isIgnored(e.Path) {
		p.reportLeaks(e, "this would write a secret into a file that git keeps: ", p.withLines(e, leaks))
	}
}

func (p *pass) isIgnored(file string) bool {
	repo, ok := p.ws.Repo(fspath.Dir(file))
	return ok && repo.Top().IsIgnored(p.ctx, file)
}

// withLines returns leaks with the lines that they will have in the file, or with none where that is not known.
func (p *pass) withLines(e effect.Effect, leaks []secret.Leak) []secret.Leak {
	old, _ := fspath.Read(e.Path, largestWritten) // a new file is empty
	above, isKnown := string(old), e.Kind == effect.Append
	switch {
	case e.Kind == effect.Replace:
		return leaks
	case e.Kind == effect.Edit && len(p.Call.Files) == 1 && p.Call.Files[0].Old != "":
		above, _, isKnown = strings.Cut(above, p.Call.Files[0].Old)
	}
	for i := range leaks {
		if isKnown && leaks[i].Line > 0 {
			leaks[i].Line += strings.Count(above, "\n")
		} else {
			leaks[i].Line = 0
		}
	}
	return leaks
}
