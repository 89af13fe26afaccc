package undo

import (
	"maps"
	"slices"

	"grapnel/internal/base/fspath"
)

// Some parts of a plan go back together or not at all. A part's key is its absolute
// path, or any other text for what is no file, such as a branch or a database.

// A need is a part without which another does not go back.
type need struct {
	key    string
	reason Reason // for leaving the other, if this one stays
}

// need makes one part go back only if another does.
func (p *planner) need(key, other string, reason Reason) {
	p.needs[key] = append(p.needs[key], need{other, reason})
}

// bind makes parts go back together or not at all.
func (p *planner) bind(key string, others ...string) {
	for _, other := range others {
		p.need(key, other, GroupStays)
		p.need(other, key, GroupStays)
	}
}

// isLeft reports whether a part stays as it is. That is final once settleGroups has run.
func (p *planner) isLeft(key string) bool { return p.left[key] }

// withNeeds returns the keys, and all that they need.
func (p *planner) withNeeds(keys []string) map[string]bool {
	all := map[string]bool{}
	for i := 0; i < len(keys); i++ {
		if all[keys[i]] {
			continue
		}
		all[keys[i]] = true
		for _, n := range p.needs[keys[i]] {
			keys = append(keys, n.key)
		}
	}
	return all
}

// leave keeps a part as it is. A path is also listed in the plan, with the reason.
func (p *planner) leave(key string, reason Reason) {
	if fspath.IsAbs(key) && !p.left[key] {
		p.Left = append(p.Left, Left{key, reason})
	}
	delete(p.steps, key)
	p.left[key] = true
}

// settleGroups leaves whatever depends on something that is left, until no more follows from that.
func (p *planner) settleGroups() {
	for count := -1; count != len(p.left); {
		count = len(p.left)
		p.leaveDependents()
		p.clearFolders()
		p.dropBlocked()
		p.dropStuckCarried()
	}
}

func (p *planner) leaveDependents() {
	for _, key := range slices.Sorted(maps.Keys(p.needs)) {
		_, hasStep := p.steps[key]
		if fspath.IsAbs(key) && !hasStep { // a path that stays as it is anyway
			continue
		}
		if i := slices.IndexFunc(p.needs[key], func(n need) bool { return p.left[n.key] }); i >= 0 {
			p.leave(key, p.needs[key][i].reason)
		}
	}
}
