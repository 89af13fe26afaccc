package undo

import (
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git/loss"
	"grapnel/internal/undo/checkpoint"
)

// planRenewed takes a repository's folder back whole or not at all, since a mixture of two is none.
// One that the changes made, and in which somebody has worked since, also keeps its files.
func (p *planner) planRenewed(root string, c *checkoutChanges) {
	gitDir, before := root+"/.git", c.headBeforeRenewal()
	isOwn := func(path string) bool { // a linked worktree or a submodule has a second folder, in another repository
		return fspath.Within(gitDir, path) || c.exists && p.isMade(c.GitDir()) && fspath.Within(c.GitDir(), path)
	}
	if !c.hasLaterWork && p.wants(gitDir) || p.Force {
		for path, h := range p.histories {
			h.overwrites = h.overwrites || isOwn(path) || c.hasLaterWork && path == root && p.isMade(root)
		}
		p.renewals = append(p.renewals, checkpoint.RepoChange{
			Path: checkpoint.Name(root), Before: c.head, After: before, Renewed: true,
		})
		return
	}
	isBack := before.Commit != "" && c.Reaches(p.ctx, "HEAD", before.Commit)
	if p.wants(gitDir) && !isBack {
		top := gitDir
		if p.isMade(root) {
			top = root
		}
		p.leave(top, LaterWork)
	}
	keepsFiles := p.wants(gitDir) && p.isMade(gitDir)
	stays := map[string]bool{}
	for path := range p.histories {
		stays[path] = isOwn(path) || keepsFiles && fspath.Within(root, path) && p.isMade(path)
	}
	maps.DeleteFunc(p.histories, func(path string, _ *pathEdits) bool { return stays[path] })
}

// isMade reports whether nothing stood at a path before the changes, and they put something there.
func (p *planner) isMade(path string) bool {
	h := p.histories[path]
	return h != nil && h.first().Before.Kind == checkpoint.Absent
}

// findLaterWork reports whether a renewed checkout holds work that the changes did not leave in it.
func (p *planner) findLaterWork(c *checkoutChanges) bool {
	asLeft := c.head.Commit == "" || c.head.Commit == c.headAsLeft().Commit
	if p.resumes {
		return !asLeft && c.head.Commit != c.headBeforeRenewal().Commit
	}
	return !asLeft || c.exists && (p.hasLaterRefs(c) || p.isMade(c.Root+"/.git") && p.hasLaterFiles(c))
}

// hasLaterRefs reports whether a branch, tag or stash, which would go with the
// repository's folder, points to something that none did when the changes ended.
func (p *planner) hasLaterRefs(c *checkoutChanges) bool {
	const largestList = 64 << 20
	dir := c.CommonDir()
	var ids []string // among other words
	for path, h := range p.histories {
		if fspath.Within(dir+"/refs", path) || path == dir+"/packed-refs" || path == dir+"/logs/"+checkpoint.Stash {
			list, _ := p.Content(p.ctx, path, h.last().After, largestList) // then its refs count as later
			ids = append(ids, strings.Fields(string(list))...)
		}
	}
	if len(ids) == 0 && !p.isMade(dir) {
		return false
	}
	for _, change := range p.Request.Changes {
		for _, repo := range change.Repos {
			ids = append(append(ids, repo.After.Commit), repo.NewStashes...)
			for _, move := range repo.Moved {
				ids = append(ids, move.After)
			}
		}
	}
	slices.Sort(ids)
	present, _ := c.RefList(p.ctx) // a wrecked repository has none
	for line := range strings.Lines(present) {
		id, _, _ := strings.Cut(line, " ")
		if _, isKnown := slices.BinarySearch(ids, id); !isKnown {
			return true
		}
	}
	return false
}

// hasLaterFiles reports whether a new checkout's files have been edited, or its new folder has been added to.
func (p *planner) hasLaterFiles(c *checkoutChanges) bool {
	for path, h := range p.histories {
		if !fspath.Within(c.Root, path) || inGitDir(path) || !p.isMade(path) {
			continue
		}
		asLeft := h.last().After
		if now, err := p.look(path, asLeft); err == nil && holdsData(now) && !now.SameContent(asLeft) {
			return true
		}
	}
	if !p.isMade(c.Root) {
		return false
	}
	tracked, _ := c.TrackedFiles(p.ctx) // if git fails, added files still stay
	untracked, _ := c.UntrackedFiles(p.ctx)
	return slices.ContainsFunc(append(tracked, untracked...), func(name string) bool {
		path := fspath.Abs(c.Root, name)
		isCache := slices.ContainsFunc(strings.Split(name, "/"), loss.IsGenerated)
		return p.histories[path] == nil && !isCache && fspath.Exists(path)
	})
}
