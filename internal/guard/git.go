package guard

import (
	"context"
	"slices"
	"strings"

	"grapnel/internal/loss"
	"grapnel/internal/rule"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// checkGit applies the rules about branches and history.
func (j *judgement) checkGit(ctx context.Context, c *shell.Command) {
	g := c.Git()
	if g.Verb == "" {
		return
	}
	a := shell.ParseArgs(g.Args, "-o --push-option --repo --expire -m")
	if a.Has("--dry-run --analyze") {
		return
	}
	soon := text.Words("now all 0")
	switch {
	case g.Verb == "push" && !a.Has("-n"):
		j.checkPush(ctx, c, g, a)
	case g.Verb == "branch" && a.Has("-d -D --delete") && !a.Has("-r --remotes"):
		if i := slices.IndexFunc(a.Operands, j.config.Protects); i >= 0 {
			j.Object(rule.ProtectedBranch, c, "this would delete the protected branch %s.", a.Operands[i])
		}
	case g.Verb == "commit" && j.Applies(rule.CommitOnProtected):
		if branch := j.branchAt(ctx, c); j.config.Protects(branch) {
			j.Object(rule.CommitOnProtected, c, "this commits on the protected branch %s.", branch)
		}
	case g.Verb == "filter-branch" || g.Verb == "filter-repo":
		j.Object(rule.GitHistory, c, "%s rewrites the whole history.", quoted(c))
	case g.Verb == "reflog" && text.Words("expire delete drop").Has(a.Operand(0)) && !a.Has("-n"),
		g.Verb == "gc" && soon.Has(a.Value("--prune")),
		g.Verb == "prune" && !a.Has("-n"):
		j.Object(rule.GitHistory, c, "%s erases what git keeps for recovering lost commits.", quoted(c))
	}
}

// branchAt returns the branch that is checked out when a command runs, or "".
func (j *judgement) branchAt(ctx context.Context, c *shell.Command) string {
	dir := c.Git().Dir
	for _, before := range slices.Backward(j.Commands[:slices.Index(j.Commands, c)]) {
		g := before.Git()
		if a := shell.ParseArgs(g.Args, "-b -B -c -C"); g.Dir == dir && text.Words("checkout switch").Has(g.Verb) {
			if a.Has("-b -B -c -C") {
				return a.Value("-b -B -c -C")
			} else if len(a.Operands) == 1 && a.Dash < 0 && a.Operand(0) != "." {
				return a.Operand(0)
			}
		}
	}
	if repo, ok := j.ws.Repo(dir); ok && !c.Remote {
		return repo.Branch(ctx)
	}
	return ""
}

func (j *judgement) checkPush(ctx context.Context, c *shell.Command, g shell.Git, a shell.Args) {
	force, lease := a.Has("-f --force"), a.Has("--force-with-lease")
	if a.Has("--mirror") || a.Has("--all --branches") && (force || lease) {
		j.Object(rule.ProtectedBranch, c, "%s overwrites every remote branch, the protected ones too.", quoted(c))
	}
	if a.Has("--prune") {
		j.Object(rule.GitHistory, c, "%s deletes the remote branches that have no local twin.", quoted(c))
	}
	refspecs := a.From(1)
	if len(refspecs) == 0 {
		refspecs = []string{"HEAD"}
	}
	for _, refspec := range refspecs {
		refspec, plus := strings.CutPrefix(refspec, "+")
		deletes := a.Has("-d --delete") || len(refspec) > 1 && refspec[0] == ':'
		if !force && !lease && !plus && !deletes {
			continue
		}
		branch := strings.TrimPrefix(refspec[strings.IndexByte(refspec, ':')+1:], "refs/heads/")
		if branch == "HEAD" || branch == "@" || !shell.Known(branch) && !deletes {
			branch = j.branchAt(ctx, c)
		}
		repo, _ := j.ws.Repo(g.Dir)
		switch protected := j.config.Protects(branch) || branch == "*"; {
		case protected && deletes:
			j.Object(rule.ProtectedBranch, c, "this would delete the protected branch %s on the remote.", branch)
		case protected:
			j.Object(rule.ProtectedBranch, c, "this would force-push to the protected branch %s.", branch)
		}
		switch {
		case deletes && (c.Remote || !loss.MergedRemotely(ctx, repo, a.Operand(0), branch)):
			j.Object(rule.GitHistory, c, "this would delete %s on the remote, and it is not known to be merged.", branch)
		case force || plus:
			j.Object(rule.ForcePush, c, "%s overwrites whatever others have pushed there.", quoted(c))
		}
	}
}
