package undo

import (
	"errors"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// largestMerge is the size up to which later edits of a text file are merged.
const largestMerge = 8 << 20

// revert takes one edit out of what a step wants. It reports false if later work collides with that.
func (p *planner) revert(step *Step, e checkpoint.Edit) bool {
	have := step.Want
	switch {
	case e.Before == e.After:
		return true
	case have.SameContent(e.After), p.isHalfReplaced(have, e):
		step.Want, step.Merged = e.Before, nil
	case have.SameContent(e.Before): // it is back already
	case e.Before.SameContent(e.After) && have.Kind == e.After.Kind: // only the mode was changed
	default:
		isMerged := p.mergeSQLite(step, e) || p.merge(step, e)
		if !isMerged {
			return false
		}
	}
	if p.resumes && e.Before.Kind == checkpoint.Folder && have.Kind == checkpoint.Folder {
		step.Want.Mode = e.Before.Mode // a folder gets its mode last
		return true
	}
	// The mode is merged on its own.
	if have.Kind == e.Before.Kind && e.Before.Kind == e.After.Kind {
		step.Want.Mode = have.Mode
		if have.Mode == e.After.Mode {
			step.Want.Mode = e.Before.Mode
		}
	}
	return true
}

// isHalfReplaced reports whether an interrupted undo has removed a path, to put another kind of thing there.
func (p *planner) isHalfReplaced(have checkpoint.Version, e checkpoint.Edit) bool {
	return p.resumes && have.Kind == checkpoint.Absent && e.Before.Kind != e.After.Kind
}

// merge applies the reverse of an edit to a text file that has changed since.
func (p *planner) merge(step *Step, e checkpoint.Edit) bool {
	for _, v := range []checkpoint.Version{step.Want, e.Before, e.After} {
		if v.Kind != checkpoint.File {
			return false
		}
	}
	have, haveErr := p.wanted(*step)
	before, beforeErr := p.Content(p.ctx, step.Path, e.Before, largestMerge)
	after, afterErr := p.Content(p.ctx, step.Path, e.After, largestMerge)
	if errors.Join(haveErr, beforeErr, afterErr) != nil {
		return false
	}
	merged, err := git.MergeTexts(p.ctx, p.Workspace.Env, have, after, before)
	if err != nil {
		return false
	}
	step.Merged = append([]byte{}, merged...)
	step.Want.Content, step.Want.Size = content.Of(step.Merged, step.Now.Content), int64(len(merged))
	return true
}

// wanted returns the content that a step would leave in its file, if that is small enough to merge.
func (p *planner) wanted(step Step) ([]byte, error) {
	switch {
	case step.Merged != nil:
		return step.Merged, nil
	case step.Want.SameContent(step.Now):
		return fspath.Read(step.Path, largestMerge)
	}
	return p.Content(p.ctx, step.Path, step.Want, largestMerge)
}
