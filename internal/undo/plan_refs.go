package undo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/git"
	"grapnel/internal/undo/checkpoint"
)

// A KeptRef is a branch, a tag or HEAD that the changes moved, and that stays where it is.
type KeptRef struct {
	Name   string // in full, such as refs/heads/main
	Was    string // the id that it had before the changes, or "" if they made it
	Reason Reason
}

// A refPlanner works out where the refs of one repository go. Its linked worktrees share them.
type refPlanner struct {
	*planner
	checkouts map[string]*checkoutChanges // all those of the plan, by root
	// targets holds where each ref points once the steps so far are done. It is nil if git failed.
	targets  map[string]string
	moves    map[string][]checkpoint.RefMove // of each ref that is yet to be planned, oldest first
	goesBack map[string]bool                 // the refs that are to be, or already are, where the changes found them
	// stashes holds what the first change to touch each stash did, by its commit. That tells if it was there before.
	stashes map[string]stashEvent
}

type stashEvent int

const (
	stashDropped stashEvent = iota + 1
	stashMade
	stashRestored // by an undo
)

func (p *planner) newRefPlanner(repo git.Repo, checkouts map[string]*checkoutChanges) *refPlanner {
	targets, err := repo.RefTargets(p.ctx)
	if err != nil {
		targets = nil
	}
	return &refPlanner{
		planner: p, checkouts: checkouts, targets: targets,
		moves: map[string][]checkpoint.RefMove{}, goesBack: map[string]bool{}, stashes: map[string]stashEvent{},
	}
}

func (r *refPlanner) add(change checkpoint.RepoChange, isUndo bool) {
	for _, move := range change.RefMoves() {
		r.moves[move.Name] = append(r.moves[move.Name], move)
	}
	added := stashMade
	if isUndo {
		added = stashRestored
	}
	for _, commit := range change.NewStashes {
		r.stashes[commit] = cmp.Or(r.stashes[commit], added)
	}
	for _, ref := range change.Dropped {
		if ref.Name == checkpoint.Stash {
			r.stashes[ref.Commit] = cmp.Or(r.stashes[ref.Commit], stashDropped)
		}
	}
}

func headOf(ctx context.Context, repo git.Repo) checkpoint.Head {
	commit, _ := repo.Commit(ctx, "HEAD") // a wrecked repository has none
	return checkpoint.Head{Branch: repo.Branch(ctx), Commit: commit}
}

// plan fills in the refs, stashes and HEAD of a checkout's step.
func (r *refPlanner) plan(c *checkoutChanges, step *RepoStep) {
	elsewhere, err := c.BranchesElsewhere(r.ctx)
	if err != nil || r.targets == nil {
		r.leave(c.CommonDir()+"/refs", Unreadable)
		return
	}
	maps.DeleteFunc(elsewhere, func(_, root string) bool { return r.isRemoved(r.checkouts[root]) })
	for _, name := range slices.Sorted(maps.Keys(r.moves)) {
		if holder := r.checkouts[elsewhere[name]]; holder == nil || holder.isRenewed() {
			r.planRef(c, step, name, elsewhere[name] != "")
			delete(r.moves, name)
		}
	}
	r.planDropped(c, step)
	r.planStashes(c, step)
	if want := r.headBefore(c); elsewhere[checkpoint.Branches+want.Branch] == "" {
		step.Want = want
	}
	if step.Want.Branch != "" {
		step.Want.Commit = r.targets[checkpoint.Branches+step.Want.Branch]
	}
}

// isRemoved reports whether the changes made a checkout, which may be nil, and it goes with them.
func (p *planner) isRemoved(c *checkoutChanges) bool {
	if c == nil || c.hasLaterWork && !p.Force {
		return false
	}
	first := c.changes[0]
	return first.Renewed && first.Before == checkpoint.Head{} && c.head == c.headAsLeft()
}

// planRef takes a ref back to where the changes found it, if nobody else has moved it since or relies on it.
func (r *refPlanner) planRef(c *checkoutChanges, step *RepoStep, name string, usedElsewhere bool) {
	moves, now := r.moves[name], r.targets[name]
	was, isCurrent := moves[0].Before, name == checkpoint.Branches+c.head.Branch
	if now == was {
		r.goesBack[name] = true
		return
	}
	r.notePushed(c, moves)
	var reason Reason
	switch {
	case retrace(now, moves) != was:
		reason = MovedAgain
	case usedElsewhere, isCurrent && c.headAsLeft().Branch != c.head.Branch:
		reason = CheckedOut
	case c.Operation(r.ctx) != "" && len(r.operationPaths(c)) == 0:
		reason = InOperation
	default:
		step.Moves = append(step.Moves, checkpoint.RefMove{Name: name, Before: now, After: was})
		r.targets[name], r.goesBack[name] = was, true
		return
	}
	r.Kept = append(r.Kept, KeptRef{Name: name, Was: was, Reason: reason})
	if isCurrent && !r.Force && r.joinedHistory(c, moves) {
		r.keepCommittedFiles(c)
	}
}

// retrace returns where a ref ends up that goes back along those of the moves that led to where it is.
func retrace(at string, moves []checkpoint.RefMove) string {
	for _, move := range slices.Backward(moves) {
		if move.After == at {
			at = move.Before
		}
	}
	return at
}

// notePushed records the remote branches that have a commit to which a branch was moved.
func (r *refPlanner) notePushed(c *checkoutChanges, moves []checkpoint.RefMove) {
	branch, isBranch := strings.CutPrefix(moves[0].Name, checkpoint.Branches)
	for _, move := range moves {
		if !isBranch || move.After == "" || move.Before != "" && c.Reaches(r.ctx, move.Before, move.After) {
			continue
		}
		remotes, _ := c.RemoteBranchesWith(r.ctx, move.After) // they only make a note
		for _, remote := range remotes {
			// A new branch starts at a commit that others have already.
			if move.Before != "" || strings.HasSuffix(remote, "/"+branch) {
				r.Pushed = append(r.Pushed, remote)
			}
		}
	}
}

// joinedHistory reports whether the moves of a branch took in commits from elsewhere.
func (r *refPlanner) joinedHistory(c *checkoutChanges, moves []checkpoint.RefMove) bool {
	log, _ := c.Reflog(r.ctx, moves[0].Name) // without a log, the commits count as the call's own
	at := func(commit string) func(git.ReflogEntry) bool {
		return func(e git.ReflogEntry) bool { return e.Commit == commit }
	}
	newest := slices.IndexFunc(log, at(moves[len(moves)-1].After))
	if newest < 0 {
		return false
	}
	log = log[newest:]
	if start := slices.IndexFunc(log, at(moves[0].Before)); start >= 0 {
		log = log[:start]
	}
	return slices.ContainsFunc(log, git.ReflogEntry.JoinsHistory)
}

// keepCommittedFiles leaves the files that follow a branch which stays.
// Restoring them would revert other people's commits, ready for the next `git commit -a`.
func (r *refPlanner) keepCommittedFiles(c *checkoutChanges) {
	key := "history of " + c.Root
	r.leave(key, BranchStays)
	for name := range netStaged(c.changes) {
		path := absolute(c.Root, name)
		if h := r.histories[path]; h != nil && !h.first().Unsaved {
			r.need(path, key, BranchStays)
		}
	}
}

// headBefore returns where HEAD stands once it has gone back along those switches that led to where it is.
func (r *refPlanner) headBefore(c *checkoutChanges) checkpoint.Head {
	head := c.head
	for _, change := range slices.Backward(c.changes) {
		before, after := change.Before, change.After
		switched := before.Branch != after.Branch || before.Branch == ""
		isAsLeft := head == after || head.Branch == after.Branch && r.goesBack[checkpoint.Branches+head.Branch]
		if switched && isAsLeft && before != (checkpoint.Head{}) {
			head = before
		}
	}
	return head
}

// planDropped brings back, under another name if need be, the commits that a ref which stays no longer reaches.
func (r *refPlanner) planDropped(c *checkoutChanges, step *RepoStep) {
	for _, ref := range c.dropped() {
		_, isPending := r.moves[ref.Name]
		if ref.Name == checkpoint.Stash || r.goesBack[ref.Name] || isPending {
			continue
		}
		if name, needed := r.freeName(c, ref); needed {
			step.Moves = append(step.Moves, checkpoint.RefMove{Name: name, After: ref.Commit})
			r.targets[name] = ref.Commit
		}
	}
}

// planStashes brings back the stashes that are still gone, and drops those that an undo brought back.
// It forgets each that it plans, since the repository's other worktrees have the same list.
func (r *refPlanner) planStashes(c *checkoutChanges, step *RepoStep) {
	if len(r.stashes) == 0 {
		return
	}
	present, err := c.StashEntries(r.ctx)
	if err != nil {
		r.leave(c.CommonDir()+"/"+checkpoint.Stash, Unreadable)
		return
	}
	for i, stash := range present {
		if r.stashes[stash.Commit] == stashRestored {
			step.Unstashed = append(step.Unstashed, checkpoint.Ref{
				Name: checkpoint.Stash, Commit: stash.Commit, Subject: stash.Subject, Place: len(present) - i,
			})
		}
		delete(r.stashes, stash.Commit)
	}
	for _, ref := range c.dropped() {
		if ref.Name == checkpoint.Stash && r.stashes[ref.Commit] == stashDropped {
			step.Stashes = append(step.Stashes, ref)
			delete(r.stashes, ref.Commit)
		}
	}
}

// freeName returns the name under which a dropped ref can come back, and false if one of those already reaches it.
func (r *refPlanner) freeName(c *checkoutChanges, ref checkpoint.Ref) (name string, needed bool) {
	name = ref.Name
	for taken := 0; r.targets[name] != ""; taken++ {
		if r.targets[name] == ref.Commit || c.Reaches(r.ctx, r.targets[name], ref.Commit) {
			return "", false
		}
		name = ref.Name + "-restored"
		if taken > 0 {
			name += fmt.Sprint("-", taken+1)
		}
	}
	return name, true
}
