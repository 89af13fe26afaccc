package undo

import (
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git"
	"grapnel/internal/undo/checkpoint"
)

// A RepoStep is what is to be taken back in one checkout, beside its files.
type RepoStep struct {
	Root string // absolute
	// Moves lists the refs to make, move or delete, from Before to After.
	Moves []checkpoint.RefMove
	// Stashes lists the stashes to bring back, oldest first.
	Stashes []checkpoint.Ref
	// Unstashed lists the stashes to drop again, which an undo brought back. Newer ones come first.
	Unstashed []checkpoint.Ref
	// Staged lists the entries of the index to change, from Before to After.
	Staged []checkpoint.Staged
	// Now and Want are where the checkout stands, and is to stand.
	Now, Want checkpoint.Head
}

// Switches reports whether the checkout goes to another branch, or a detached HEAD to another commit.
func (s RepoStep) Switches() bool {
	return s.Now.Branch != s.Want.Branch || s.Want.Branch == "" && s.Now != s.Want
}

func (s RepoStep) empty() bool {
	return len(s.Moves)+len(s.Stashes)+len(s.Unstashed)+len(s.Staged) == 0 && s.Now == s.Want
}

// A checkoutChanges is a checkout as it is now, with what the changes did there.
type checkoutChanges struct {
	git.Repo
	exists  bool
	head    checkpoint.Head
	changes []checkpoint.RepoChange // oldest first
	// hasLaterWork is set if it is renewed, and somebody has worked in it since.
	hasLaterWork bool
}

func (c *checkoutChanges) isRenewed() bool { return slices.ContainsFunc(c.changes, isRenewal) }

// headAsLeft returns where the checkout stood after the last of the changes.
func (c *checkoutChanges) headAsLeft() checkpoint.Head { return c.changes[len(c.changes)-1].After }

// headBeforeRenewal returns where a renewed checkout stood before its repository was first made, removed or replaced.
func (c *checkoutChanges) headBeforeRenewal() checkpoint.Head {
	return c.changes[slices.IndexFunc(c.changes, isRenewal)].Before
}

// dropped returns the refs and stashes that the changes dropped, the last one first.
func (c *checkoutChanges) dropped() (refs []checkpoint.Ref) {
	for _, change := range c.changes {
		refs = append(refs, change.Dropped...)
	}
	slices.Reverse(refs)
	return refs
}

func isRenewal(c checkpoint.RepoChange) bool { return c.Renewed }

// headKey stands in a group for the branch, HEAD and index of the checkout at root.
func headKey(root string) string { return "HEAD of " + root }

// planRepos comes before the files, since it decides what becomes of those in the repositories' own folders.
func (p *planner) planRepos() {
	checkouts, repositories := map[string]*checkoutChanges{}, map[string]*refPlanner{}
	for _, change := range p.Request.Changes {
		for _, repo := range change.Repos {
			root := change.Abs(repo.Path)
			if checkouts[root] == nil {
				checkouts[root] = p.lookAtCheckout(root)
			}
			c := checkouts[root]
			c.changes = append(c.changes, repo)
			if !c.exists {
				continue
			}
			if repositories[c.CommonDir()] == nil {
				repositories[c.CommonDir()] = p.newRefPlanner(c.Repo, checkouts)
			}
			repositories[c.CommonDir()].add(repo, change.IsUndo())
		}
	}
	for _, c := range checkouts {
		c.hasLaterWork = c.isRenewed() && p.findLaterWork(c)
	}
	for _, root := range slices.Sorted(maps.Keys(checkouts)) {
		if c := checkouts[root]; c.isRenewed() {
			p.planRenewed(root, c)
		} else if c.exists {
			p.planCheckout(c, repositories[c.CommonDir()])
		}
	}
	slices.Sort(p.Pushed)
	p.Pushed = slices.Compact(p.Pushed)
}

func (p *planner) lookAtCheckout(root string) *checkoutChanges {
	repo, found := p.Workspace.Repo(root)
	if !found || repo.Root != root {
		return &checkoutChanges{}
	}
	return &checkoutChanges{Repo: repo, exists: true, head: headOf(p.ctx, repo)}
}

// WholeGitDir returns the repository's own folder that holds a path, if the plan takes that back as one thing.
func (p *Plan) WholeGitDir(path string) (string, bool) {
	for _, renewal := range p.renewals {
		if gitDir := string(renewal.Path) + "/.git"; fspath.Within(gitDir, path) {
			return gitDir, true
		}
	}
	return "", false
}

func (p *planner) planCheckout(c *checkoutChanges, refs *refPlanner) {
	step := RepoStep{Root: c.Root, Now: c.head, Want: c.head}
	if len(p.Paths) == 0 {
		refs.plan(c, &step)
	}
	// The index, and a merge under way, belong to a commit. They go back only as far as HEAD does.
	since := slices.IndexFunc(c.changes, func(r checkpoint.RepoChange) bool { return r.Before.Commit == step.Want.Commit })
	if since < 0 {
		since = len(c.changes)
	}
	if since > 0 {
		for _, path := range p.operationPaths(c) {
			delete(p.histories, path)
		}
	}
	step.Staged = p.stagedSteps(c.Repo, c.changes[:since], c.changes[since:])
	if step.Now != step.Want && !p.Force {
		p.bind(headKey(c.Root), p.operationPaths(c)...)
		for name := range netStaged(c.changes[since:]) {
			p.bind(headKey(c.Root), absolute(c.Root, name))
		}
	}
	if !step.empty() {
		p.Repos = append(p.Repos, step)
	}
}

// operationPaths returns the changed paths in which git keeps a merge, rebase or the like that is under way.
func (p *planner) operationPaths(c *checkoutChanges) (paths []string) {
	gitDir := c.GitDir()
	for path := range p.histories {
		rel, inside := fspath.Rel(gitDir, path)
		if top, _, _ := strings.Cut(rel, "/"); inside && checkpoint.Operations.Has(top) {
			paths = append(paths, path)
		}
	}
	return paths
}

// dropLeftCheckouts keeps the refs and the index of each checkout of which a committed file stays.
func (p *planner) dropLeftCheckouts() {
	for i, step := range p.Repos {
		if !p.isLeft(headKey(step.Root)) {
			continue
		}
		for _, move := range step.Moves {
			p.Kept = append(p.Kept, KeptRef{Name: move.Name, Was: move.After, Reason: GroupStays})
		}
		if step.Switches() {
			p.Kept = append(p.Kept, KeptRef{Name: "HEAD", Was: step.Want.Commit, Reason: GroupStays})
		}
		p.Repos[i] = RepoStep{Root: step.Root, Stashes: step.Stashes, Now: step.Now, Want: step.Now}
	}
	p.Repos = slices.DeleteFunc(p.Repos, RepoStep.empty)
}

// netStaged returns how the index differs after the changes, which are oldest first.
func netStaged(changes []checkpoint.RepoChange) map[checkpoint.Name]checkpoint.Staged {
	net := map[checkpoint.Name]checkpoint.Staged{}
	for _, change := range changes {
		for _, staged := range change.Staged {
			if first, known := net[staged.Path]; known {
				staged.Before, staged.Uncommitted = first.Before, first.Uncommitted
			}
			net[staged.Path] = staged
		}
	}
	maps.DeleteFunc(net, func(_ checkpoint.Name, s checkpoint.Staged) bool { return slices.Equal(s.Before, s.After) })
	return net
}

// stagedSteps returns the entries of the index to put back. Of the earlier
// changes, to whose commit HEAD does not return, only uncommitted work comes back.
func (p *planner) stagedSteps(repo git.Repo, earlier, later []checkpoint.RepoChange) (steps []checkpoint.Staged) {
	net := netStaged(earlier)
	maps.DeleteFunc(net, func(_ checkpoint.Name, s checkpoint.Staged) bool {
		return !s.Uncommitted || len(s.Before) > 1 // more entries are the sides of a conflict
	})
	maps.Copy(net, netStaged(later))
	var named []string
	for name := range net {
		if path := absolute(repo.Root, name); p.wants(path) {
			named = append(named, path)
		}
	}
	if len(named) == 0 {
		return nil
	}
	present, err := repo.StagedEntries(p.ctx, "")
	if err != nil {
		p.leave(repo.GitDir()+"/index", Unreadable)
		p.leave(headKey(repo.Root), Unreadable)
		return nil
	}
	wanted := p.withNeeds(named)
	for _, name := range slices.Sorted(maps.Keys(net)) {
		switch staged, now := net[name], present[string(name)]; {
		case !wanted[absolute(repo.Root, name)], slices.Equal(now, staged.Before):
		case slices.Equal(now, staged.After) || p.Force:
			steps = append(steps, checkpoint.Staged{Path: name, Before: now, After: staged.Before, Uncommitted: true})
		case staged.Uncommitted:
			p.Left = append(p.Left, Left{absolute(repo.Root, name), StagedAgain})
		}
	}
	return steps
}
