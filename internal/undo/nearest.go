package undo

import (
	"slices"
	"time"

	"grapnel/internal/base/fspath"
)

// InUse returns the store that covers this project now: its own, or that of a folder above
// it if a session that began there has worked here more lately.
func (s Store) InUse() Store {
	best, used := s, s.LastUsed()
	for dir := range fspath.Upward(fspath.Dir(s.Workspace.Project)) {
		above := s
		above.Workspace = s.Workspace.At(dir)
		if !above.LastUsed().After(used) {
			continue
		}
		lastHere := above.LastUsed()
		if !above.IsWhole() { // a session in home goes from one project to another
			above.Workspace.Cwd = s.Workspace.Project
			lastHere = above.lastUsedIn(s.Workspace.Project)
		}
		if lastHere.After(used) {
			best, used = above, lastHere
		}
	}
	return best
}

func (s Store) lastUsedIn(root string) time.Time {
	if slices.ContainsFunc(s.openCalls(), func(c *openCall) bool { return s.rootOf(c.Checkout) == root }) {
		return s.LastUsed()
	}
	for change := range s.Changes(nil) {
		if change.Root == root || change.Touches([]string{root}) {
			return change.Time
		}
	}
	return time.Time{}
}
