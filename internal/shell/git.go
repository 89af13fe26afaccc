package shell

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/text"
)

// Git is a call of git, split at its subcommand.
type Git struct {
	Dir  string // after -C, --work-tree and --git-dir
	Verb string
	Args []string // after the subcommand

	config []string
}

// Git splits a call of git. It returns the zero value for another program.
func (c *Command) Git() Git {
	if c.Name != "git" {
		return Git{}
	}
	a := ParseLeading(c.Args, "-C -c --git-dir --work-tree --namespace --config-env")
	g := Git{Dir: c.Dir, Verb: a.Operand(0), Args: a.From(1), config: a.Values("-c")}
	for _, dir := range a.Values("-C") {
		g.Dir = resolve(g.Dir, dir)
	}
	if tree := a.Value("--work-tree"); tree != "" {
		g.Dir = resolve(g.Dir, tree)
	} else if gitDir := a.Value("--git-dir"); path.Base(gitDir) == ".git" {
		g.Dir = resolve(g.Dir, path.Dir(gitDir))
	}
	if a.Has("--help -h") || ParseArgs(g.Args, "-m --message -F").Has("--help") || slices.Equal(g.Args, []string{"-h"}) {
		g.Verb = "help"
	}
	return g
}

// No alias can hide these, so calls of them need no look at the configuration.
const gitCommands text.Words = `add am apply archive bisect blame branch cat-file check-ignore checkout cherry cherry-pick
	clean clone commit config describe diff diff-tree fetch for-each-ref format-patch fsck gc grep help init lfs log ls-files
	ls-remote ls-tree merge merge-base merge-tree mv name-rev notes prune pull push range-diff rebase reflog remote reset restore
	rev-list rev-parse revert rm shortlog show show-ref sparse-checkout stash status submodule switch symbolic-ref tag
	update-index update-ref version worktree`

// gitAlias follows an alias, and the commands that git runs for its caller.
func (w *walker) gitAlias(f frame, s scope, c *Command) bool {
	g := c.Git()
	s.dir = g.Dir
	switch a := ParseLeading(g.Args, "-x --exec"); {
	case g.Verb == "submodule" && a.Operand(0) == "foreach":
		s.dir = Unknown("submodule")
		w.process(f, s, strings.Join(ParseLeading(a.From(1), "").Operands, " "))
	case g.Verb == "rebase" && a.Has("-x --exec"):
		w.process(f, s, a.Value("-x --exec"))
	}
	if g.Verb == "" || gitCommands.Has(g.Verb) || slices.Contains(f.calling, "git "+g.Verb) {
		return false
	}
	var alias string
	for _, setting := range g.config {
		if value, ok := strings.CutPrefix(setting, "alias."+g.Verb+"="); ok {
			alias = value
		}
	}
	if alias == "" && w.GitAlias != nil && !f.remote && Known(g.Dir+g.Verb) {
		alias = w.GitAlias(g.Dir, g.Verb)
	}
	if alias == "" {
		return false
	}
	code, isShell := strings.CutPrefix(alias, "!")
	if !isShell {
		code = "git " + alias
	}
	f.calling = append(slices.Clip(f.calling), "git "+g.Verb)
	w.process(f, s, code+" "+quoteAll(g.Args))
	c.Wraps = true
	return true
}
