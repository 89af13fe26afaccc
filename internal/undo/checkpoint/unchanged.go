package checkpoint

import (
	"slices"

	"grapnel/internal/base/fspath"
)

// Most calls change few folders. So a scan first only compares stamps, and the
// new checkpoint then shares with the previous one each subtree in which all match.

// compareStamps fills in s.matching. It does nothing if the files may need another look whatever their stamps.
func (s *scan) compareStamps() error {
	if s.Named || s.Thorough || s.CatchUp || slices.ContainsFunc(s.previous.repos, s.hasNewIndex) {
		return nil
	}
	s.matching = map[*node]bool{}
	s.compareStampsIn(unopened, s.root, &s.previous.root)
	return s.workers.Wait()
}

func (s *scan) hasNewIndex(old repoState) bool {
	checkout, _ := s.Workspace.Repo(fspath.Abs(s.root, string(old.Path)))
	info, _ := lstat(checkout.GitDir() + "/index") // a new repository has none
	return info.stamp != old.IndexStamp
}

func (s *scan) compareStampsIn(above folder, path string, old *node) {
	if len(old.children) == 0 {
		return
	}
	dir, err := above.open(old.name, path)
	if err != nil {
		return
	}
	s.workers.run(func() {
		defer dir.close()
		allMatch := true
		for i := range old.children {
			child := &old.children[i]
			allMatch = allMatch && child.isSettled() && dir.hasStamp(child.name, child.stamp)
			if child.kind == Folder && child.name != ".git" {
				s.compareStampsIn(dir, path+"/"+child.name, child)
			}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.matching[old] = allMatch
	})
}

func (f folder) hasStamp(name string, stamp uint64) bool {
	info, err := f.lstat(name)
	return err == nil && info.stamp == stamp
}

// isSettled reports whether a scan has nothing to do for a node that keeps its stamp.
func (n *node) isSettled() bool {
	awaitsRetry := n.incomplete() && !n.has(refused)
	return !n.has(fresh|evicted) && !awaitsRetry && n.name != ".git"
}

// isUnchanged reports whether the folder at a path, and all under it, can be taken from the previous checkpoint.
func (s *scan) isUnchanged(here place, n, old *node) bool {
	isNamed := slices.ContainsFunc(s.Recheck, func(named string) bool {
		return fspath.Within(named, here.path) || fspath.Within(here.path, named)
	})
	return n.stamp == old.stamp && old.isSettled() && !isNamed && !here.repo.indexChanged() && s.matchesBelow(old)
}

func (s *scan) matchesBelow(old *node) bool {
	if !s.matching[old] {
		return false
	}
	for i := range old.children {
		if child := &old.children[i]; len(child.children) > 0 && !s.matchesBelow(child) {
			return false
		}
	}
	return true
}

// sharesChildren reports whether a folder was taken whole from an earlier checkpoint.
func (n *node) sharesChildren(old *node) bool {
	return len(n.children) > 0 && len(old.children) > 0 && &n.children[0] == &old.children[0]
}
