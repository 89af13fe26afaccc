package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"grapnel/internal/git"
	"grapnel/internal/undo/checkpoint"
)

// reflogSubject is what git's logs of refs say of an undo.
const reflogSubject = "grapnel undo"

// isCurrent reports whether HEAD, and the refs and entries that a step changes, are as the plan found them.
func (r *restorer) isCurrent(step RepoStep) bool {
	repo, _ := r.Workspace.Repo(step.Root)
	targets, refsErr := repo.RefTargets(r.ctx)
	entries, indexErr := repo.StagedEntries(r.ctx, "")
	moved := func(move checkpoint.RefMove) bool { return targets[move.Name] != move.Before }
	restaged := func(s checkpoint.Staged) bool { return !slices.Equal(entries[string(s.Path)], s.Before) }
	isSame := !slices.ContainsFunc(step.Moves, moved) && !slices.ContainsFunc(step.Staged, restaged)
	return refsErr == nil && indexErr == nil && isSame && headOf(r.ctx, repo) == step.Now
}

// restoreRepo comes after the files. The index goes back before the branch, since that is the step
// which a running git can make fail. HEAD and the index stay unless all their files are back.
func (r *restorer) restoreRepo(step RepoStep) error {
	repo, _ := r.Workspace.Repo(step.Root)
	if err := r.content().Recover(r.ctx, repo, step.objects()); err != nil {
		return fmt.Errorf("bring back git's objects: %w", err)
	}
	for _, stash := range step.Unstashed {
		if err := repo.DropStash(r.ctx, stash.Commit); err != nil {
			return fmt.Errorf("drop a stash: %w", err)
		}
	}
	if err := restoreStashes(r.ctx, repo, step.Stashes); err != nil {
		return fmt.Errorf("bring back the stashes: %w", err)
	}
	var restagings []git.Restaging
	for _, staged := range step.Staged {
		if r.failed[absolute(step.Root, staged.Path)] != nil {
			return errors.New("the index and the branches stay until all their files are back")
		}
		restagings = append(restagings, git.Restaging{Path: string(staged.Path), From: staged.Before, To: staged.After})
	}
	if len(restagings) > 0 {
		if err := repo.Restage(r.ctx, restagings); err != nil {
			return fmt.Errorf("bring back what was staged: %w", err)
		}
	}
	return errors.Join(moveRefs(r.ctx, repo, step.Moves), moveHead(r.ctx, repo, step))
}

// moveRefs deletes first, since a ref called a/b keeps one called a from being made.
func moveRefs(ctx context.Context, repo git.Repo, moves []checkpoint.RefMove) error {
	var errs []error
	deletionsFirst := func(a, b checkpoint.RefMove) int { return len(a.After) - len(b.After) }
	for _, move := range slices.SortedStableFunc(slices.Values(moves), deletionsFirst) {
		if err := repo.MoveRef(ctx, move.Name, move.Before, move.After, reflogSubject); err != nil {
			errs = append(errs, fmt.Errorf("restore %s: %w", RefTitle(checkpoint.Ref{Name: move.Name}), err))
		}
	}
	return errors.Join(errs...)
}

func moveHead(ctx context.Context, repo git.Repo, step RepoStep) (err error) {
	switch {
	case !step.Switches():
	case step.Want.Branch == "":
		err = repo.DetachHead(ctx, step.Want.Commit, reflogSubject)
	default:
		err = repo.AttachHead(ctx, step.Want.Branch, reflogSubject)
	}
	if err != nil {
		return fmt.Errorf("restore HEAD: %w", err)
	}
	return nil
}

// objects returns the ids that the step needs the repository to have.
func (s RepoStep) objects() []string {
	ids := []string{s.Want.Commit}
	for _, move := range s.Moves {
		ids = append(ids, move.After)
	}
	for _, stash := range s.Stashes {
		ids = append(ids, stash.Commit)
	}
	for _, staged := range s.Staged {
		for _, entry := range staged.After {
			ids = append(ids, entry.Blob())
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// restoreStashes puts stashes back in their old places, so that `git stash pop` takes the one that it took before.
// Git adds only at the top. So those above are added again, and only then removed from below.
func restoreStashes(ctx context.Context, repo git.Repo, dropped []checkpoint.Ref) error {
	if len(dropped) == 0 {
		return nil
	}
	present, err := repo.StashEntries(ctx)
	if err == nil && len(present) == 0 {
		err = repo.ClearStashes(ctx)
	}
	if err != nil {
		return err
	}
	slices.Reverse(present)
	wanted, settled := slices.Clone(present), len(present)
	for _, stash := range dropped {
		at := len(wanted)
		if stash.Place > 0 {
			at = min(at, stash.Place-1)
		}
		wanted = slices.Insert(wanted, at, git.ReflogEntry{Commit: stash.Commit, Subject: stash.Subject})
		settled = min(settled, at)
	}
	for _, stash := range wanted[settled:] {
		if err := repo.StoreStash(ctx, stash); err != nil {
			return err
		}
	}
	for range present[settled:] {
		if err := repo.DropStashAt(ctx, len(wanted)-settled); err != nil {
			return err
		}
	}
	return nil
}
