package undo

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// evictions is what one sweep gave up before its time.
type evictions struct {
	cause   checkpoint.Cause
	classes map[content.ID]class
}

func (e evictions) has(id content.ID) bool { return e.classes[id] != 0 }

// expired holds, under the id of each change that has lost an only copy, the names of what it has lost.
func (s Store) expired() state.Dir { return s.dir().Sub("expired") }

// Expired names the files and refs that a change can no longer bring back, since their copies went to make room.
func (s Store) Expired(id string) []string {
	names, _ := state.Read[[]string](s.expired(), fileOf(id)) // most have lost nothing
	return names
}

// noteEvictions brings the checkpoints and the changes up to date. Where a
// write fails, the loss still shows when the copy is checked or read.
func (s *sweep) noteEvictions(gone evictions) {
	for name, taken := range s.latest {
		if taken.Forget(gone.has, gone.cause) {
			_ = taken.Write(s.checkpoints(), name)
		}
	}
	lostObjects := slices.ContainsFunc(slices.Collect(maps.Keys(gone.classes)), content.ID.IsObject)
	untold, _ := state.Read[expiryNotice](s.dir(), expiryNoticeFile)
	for _, change := range s.kept {
		all, notable := s.expiredFiles(change, gone)
		if lostObjects {
			refs := s.expiredRefs(change)
			all, notable = append(all, refs...), append(notable, refs...)
		}
		if len(all) == 0 {
			continue
		}
		_ = state.Write(s.expired(), fileOf(change.ID), slices.Concat(s.Expired(change.ID), all))
		if len(notable) > 0 {
			untold.Cause = gone.cause
			untold.Losses = append(untold.Losses, text.Line(text.Fit(notable, 50), 60)+" (change "+change.ID+")")
		}
	}
	if len(untold.Losses) > 0 {
		_ = state.Write(s.dir(), expiryNoticeFile, untold)
	}
}

// expiredFiles names the only copies that a change has just lost, and those of them that were not made again.
func (s *sweep) expiredFiles(change *Change, gone evictions) (all, notable []string) {
	for _, e := range change.Edits {
		if !e.Unsaved || !gone.has(e.Before.Content) {
			continue
		}
		name := s.Workspace.Show(outsideGitDir(change.Abs(e.Path)))
		if isData(e) {
			name = showPart(e)
		}
		all = append(all, name)
		if gone.classes[e.Before.Content] != replaceable {
			notable = append(notable, name)
		}
	}
	return slices.Compact(all), slices.Compact(notable)
}

// expiredRefs names the refs that a change dropped, and whose commits have just gone from the repository and the store.
func (s *sweep) expiredRefs(change *Change) (names []string) {
	for _, r := range change.Repos {
		repo, _ := s.Workspace.Repo(change.Abs(r.Path))
		for _, ref := range r.Dropped {
			isGone := !repo.HasObject(s.ctx, ref.Commit) && !s.content().HasCommit(s.ctx, ref.Commit) && s.ctx.Err() == nil
			if isGone && !slices.Contains(s.Expired(change.ID), RefTitle(ref)) {
				names = append(names, RefTitle(ref))
			}
		}
	}
	return names
}

const expiryNoticeFile = "expiry-notice.json"

// An expiryNotice waits for a hook that can show it. A sweep at the end of a session cannot.
type expiryNotice struct {
	Cause  checkpoint.Cause `json:"cause"`
	Losses []string         `json:"losses"`
}

// ExpiryNotice says which only copies have gone to make room. It gives each notice once, and usually "".
func (s Store) ExpiryNotice() string {
	claimed := fspath.TempPrefix + expiryNoticeFile
	if os.Rename(s.dir().Path(expiryNoticeFile), s.dir().Path(claimed)) != nil {
		return ""
	}
	defer s.dir().Remove(claimed)
	notice, err := state.Read[expiryNotice](s.dir(), claimed)
	if err != nil {
		return ""
	}
	why := fmt.Sprintf("to stay within undo.max_megabytes = %d", s.Limits.MaxMegabytes)
	if notice.Cause == checkpoint.DiskFull {
		why = "to leave room on the disk"
	}
	return "undo can no longer bring back " + text.Fit(notice.Losses, 240) + ": the copies were removed " + why + "."
}
