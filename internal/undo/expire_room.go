package undo

import (
	"slices"

	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// makeRoom gives up what is worth least, until the store is within its limit and its share of the disk.
// A disk that others have filled may soon have room again, so that never costs the user's only copies.
func (s *sweep) makeRoom() {
	target := percent(s.maxBytes(), sweptShare)
	diskTarget := percent(s.bytes()+s.diskRoom(s.bytes()), sweptShare)
	if s.bytes() <= min(target, diskTarget) {
		return
	}
	candidates := slices.Concat(s.changeCandidates(), s.currentCandidates(), s.objectCandidates())
	s.pinNamed()
	s.pinLatest(target)
	// If what must stay is too much by itself, giving up all else would not help.
	if pinned := s.pinnedBytes(); pinned > target {
		target += pinned
	}
	gone := evictions{cause: checkpoint.TooLarge, classes: map[content.ID]class{}}
	if diskTarget < target {
		gone.cause = checkpoint.DiskFull
	}
	for _, c := range leastWorthFirst(candidates) {
		isOnlyCopy := c.class == usersWork && !c.isCurrent
		needsRoom := s.bytes() > target || s.bytes() > diskTarget && !isOnlyCopy
		switch {
		case !needsRoom:
		case c.record != nil:
			s.removeRecord(c.record.ID)
			s.records -= c.cost
			s.kept = slices.DeleteFunc(s.kept, func(change *Change) bool { return change == c.record })
		case c.cost > 0 && !s.pinned[c.id]:
			s.remove(c.id)
			gone.classes[c.id] = c.class
		}
	}
	if s.lease.Check() == nil {
		s.noteEvictions(gone)
	}
}

func (s *sweep) changeCandidates() (candidates []candidate) {
	const largeRecord = 256 << 10
	for _, change := range s.kept {
		var own []candidate
		sizes := map[class]int64{}
		add := func(id content.ID, c class) {
			if s.inventory.Has(id) {
				cost := s.inventory.Cost(id)
				own = append(own, candidate{id: id, class: c, cost: cost})
				sizes[c] += cost
			}
		}
		for _, e := range change.Edits {
			add(e.Before.Content, classOf(e, s.makers[e.Before.Content]))
			add(e.After.Content, replaceable)
		}
		age := s.now.Sub(change.Time)
		for i := range own {
			own[i].weight = weightOf(sizes[own[i].class], age)
		}
		candidates = append(candidates, own...)
		size := s.changes().Size(fileOf(change.ID))
		if size > largeRecord && age > 0 && !destroyedUsersWork(change, s.makers) {
			candidates = append(candidates, candidate{record: change, class: generated, cost: size, weight: weightOf(size, age)})
		}
	}
	return candidates
}

// destroyedUsersWork reports whether a change replaced something that git could not give back. Makers may be nil.
func destroyedUsersWork(change *Change, makers provenance) bool {
	return droppedRefs(change) || slices.ContainsFunc(change.Edits, makers.replacedWork)
}

func droppedRefs(change *Change) bool {
	return slices.ContainsFunc(change.Repos, func(r checkpoint.RepoChange) bool { return len(r.Dropped) > 0 })
}

// currentCandidates returns the copies of the files that are in the project. It pins the rest of what the
// checkpoints need, which is the state of the repositories.
func (s *sweep) currentCandidates() (candidates []candidate) {
	isFile := map[content.ID]bool{}
	for _, taken := range s.latest {
		for id, weight := range taken.Weights() {
			c := candidate{id: id, class: usersWork, isCurrent: true, cost: s.inventory.Cost(id), weight: float64(weight)}
			if s.makers[id] == callAlone {
				c.class = generated
			}
			candidates, isFile[id] = append(candidates, c), true
		}
	}
	for id := range s.current {
		s.pinned[id] = s.pinned[id] || !isFile[id]
	}
	return candidates
}

// objectCandidates returns the object files that git has dropped. Most were only repacked.
func (s *sweep) objectCandidates() (candidates []candidate) {
	c := replaceable
	if slices.ContainsFunc(s.kept, droppedRefs) {
		c = intermediate
	}
	for id, since := range s.dropped {
		cost := s.inventory.Cost(id)
		candidates = append(candidates, candidate{id: id, class: c, cost: cost, weight: weightOf(cost, s.now.Sub(since))})
	}
	return candidates
}

// pinNamed keeps the files that a running call names. The guard let it run because they were saved.
func (s *sweep) pinNamed() {
	for _, call := range s.Calls {
		taken := s.latest[call.Checkout.key()]
		if taken == nil || !call.mayBeRunning(s.now) {
			continue
		}
		for _, path := range call.Named {
			for _, id := range taken.ContentAt(string(path)) {
				s.pinned[id] = true
			}
		}
	}
}

// pinLatest keeps what this hook is about to say can be brought back. For a day, it also keeps
// the user's work that is too large for the store by itself, as a deleted .git can be.
func (s *sweep) pinLatest(target int64) {
	pin := func(change *Change) {
		for _, e := range change.Edits {
			s.pinned[e.Before.Content] = true
		}
	}
	for _, change := range s.kept {
		if change.Time.Equal(s.now) {
			pin(change)
		}
	}
	for _, change := range slices.Backward(s.kept) {
		var bytes int64
		for _, e := range change.Edits {
			if classOf(e, s.makers[e.Before.Content]) == usersWork {
				bytes += s.inventory.Cost(e.Before.Content)
			}
		}
		if bytes > target && s.now.Sub(change.Time) < day {
			pin(change)
			return
		}
	}
}

func (s *sweep) pinnedBytes() (bytes int64) {
	for id, isPinned := range s.pinned {
		if isPinned {
			bytes += s.inventory.Cost(id)
		}
	}
	return bytes
}
