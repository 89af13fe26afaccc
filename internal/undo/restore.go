package undo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// The errors of a restore that has changed nothing, and after which a caller has something else to try.
var (
	// ErrReadOnly means that the store cannot be written, so that an undo could not be taken back.
	ErrReadOnly = errors.New("the state folder cannot be written")
	// ErrStale means that the project has changed since the plan was made.
	ErrStale = errors.New("has just changed")
)

// Restore carries out a plan. It first saves what that replaces and records it as a change, with the words that
// followed `grapnel undo`. So a kill at any point loses nothing. With an error, undone is nil if nothing was touched.
func (s Store) Restore(ctx context.Context, plan *Plan, words string, now time.Time) (undone *Change, err error) {
	if s.dir().Free() < plan.room() {
		s.ReleaseReserve()
	}
	if !s.Writable() {
		return nil, ErrReadOnly
	}
	root := plan.Changes[len(plan.Changes)-1].Root
	_, err = s.update(ctx, now, func(u *update) error {
		databases, err := s.lockDatabases(ctx, plan, u.save)
		defer databases.release()
		if err != nil {
			return err
		}
		r := newRestorer(ctx, s, databases.files())
		if err := r.check(u.saveReplaced); err != nil {
			return err
		}
		change := &Change{Origin: Origin{Command: undoCommand + words}, Checkout: s.checkoutAt(root), Root: root}
		change.Difference = plan.difference(root)
		own := change.Difference
		change.Edits = slices.Concat(change.Edits, databases.parts())
		if err := u.recordUndo(change, plan); err != nil {
			return err
		}
		isRecorded, err := u.commitDatabases(databases, change)
		if isRecorded {
			undone = change
		}
		if err != nil {
			return err
		}
		err = r.apply()
		if err == nil {
			s.markFinished(change, plan)
		}
		u.enter(change)
		return errors.Join(err, u.leaveNotice(change, plan, r.failed), u.absorb(change.Checkout, own))
	})
	return undone, err
}

// Writable reports whether this process may write to the store. In an agent's sandbox it may not.
func (s Store) Writable() bool {
	const probe = "probe"
	defer s.dir().Remove(probe)
	return s.dir().Put(probe, bytes.NewReader(nil)) == nil
}

// RestoreInCall carries out a plan without writing to the store. It is for a process
// that a call has started, since the hooks around that call record what it changes.
func (s Store) RestoreInCall(ctx context.Context, plan *Plan) error {
	covers := func(c *openCall) bool {
		root := s.rootOf(c.Checkout)
		outside := slices.ContainsFunc(plan.Steps, func(step Step) bool { return !fspath.Within(root, step.Path) })
		return c.isRunning() && c.Whole && !outside
	}
	if !slices.ContainsFunc(s.openCalls(), covers) {
		return ErrReadOnly
	}
	databases, err := s.lockDatabases(ctx, plan, hashOnly)
	defer databases.release()
	if err != nil {
		return err
	}
	r := newRestorer(ctx, s, databases.files())
	look := func(step Step) (checkpoint.Version, error) { return s.Look(ctx, step.Path, step.Now) }
	if err := r.check(look); err != nil {
		return err
	}
	if err := databases.commit(); err != nil {
		return err
	}
	return r.apply()
}

// saveReplaced saves what stands at a step's path now, and returns it.
func (u *update) saveReplaced(step Step) (checkpoint.Version, error) {
	save := func(file string, like checkpoint.Version) (checkpoint.Version, error) {
		present, err := checkpoint.Look(u.ctx, file, like)
		switch {
		case err != nil, present.Kind != checkpoint.File, present.SameContent(step.Want):
		case present.Content.IsObject():
			err = u.content().Link(file, present.Content)
		default:
			var saved content.Saved
			saved, err = u.content().SaveReplaced(u.ctx, file, present.Content)
			present.Content, u.Added = saved.ID, u.Added+saved.Added
		}
		return present, err
	}
	return u.lookStable(u.ctx, step.Path, step.Now, save)
}

// room returns about how many bytes the plan writes, with its record.
func (p *Plan) room() int64 {
	size := int64(content.Small)
	for _, step := range p.Steps {
		size += state.OnDisk(step.Want.Size)
	}
	return size
}

// difference returns what the plan changes, with paths that start from root.
func (p *Plan) difference(root string) (d checkpoint.Difference) {
	for _, step := range p.Steps {
		d.Edits = append(d.Edits, checkpoint.Edit{
			Path: relative(root, step.Path), Before: step.Now, After: step.Want,
			Unsaved: step.Now.Kind == checkpoint.File && !step.committed,
		})
	}
	for _, step := range p.Repos {
		repo := checkpoint.RepoChange{
			Path: relative(root, step.Root), Before: step.Now, After: step.Want, Staged: step.Staged, Moved: step.Moves,
		}
		for _, move := range step.Moves {
			if move.Before != "" {
				repo.Dropped = append(repo.Dropped, checkpoint.Ref{Name: move.Name, Commit: move.Before})
			}
		}
		repo.Dropped = append(repo.Dropped, step.Unstashed...)
		for _, stash := range step.Stashes {
			repo.Stashed, repo.NewStashes = true, append(repo.NewStashes, stash.Commit)
		}
		d.Repos = append(d.Repos, repo)
	}
	for _, renewal := range p.renewals {
		renewal.Path = relative(root, string(renewal.Path))
		d.Repos = append(d.Repos, renewal)
	}
	return d
}

// recordUndo stores the change that an undo is about to make, and marks it as unfinished.
func (u *update) recordUndo(change *Change, plan *Plan) (err error) {
	for _, step := range plan.Steps {
		if step.Merged == nil {
			continue
		}
		if _, err := u.content().Put(step.Merged, step.Want.Content); err != nil {
			return fmt.Errorf("save the merged %s: %w", u.Workspace.Show(step.Path), err)
		}
	}
	if len(plan.Paths)+len(plan.Left) == 0 {
		change.Reverts = IDsOf(plan.Changes)
	}
	if interrupted, missing := u.Get(plan.Finishes); missing == nil {
		change.continueFrom(interrupted)
		err = u.put(change)
	} else {
		err = u.add(change)
	}
	if err == nil {
		err = u.markUnfinished(change, plan)
	}
	if err != nil {
		return fmt.Errorf("record the undo: %w", err)
	}
	return nil
}

// IDsOf returns the ids of some changes.
func IDsOf(changes []*Change) (ids []string) {
	for _, change := range changes {
		ids = append(ids, change.ID)
	}
	return ids
}
