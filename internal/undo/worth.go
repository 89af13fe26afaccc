package undo

import (
	"cmp"
	"slices"
	"time"

	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// A class says how hard some content would be to get again. Its value is
// how many bytes of the user's work are worth as much room as one of its own.
type class int64

const (
	usersWork    class = 1   // in the project, or destroyed by a call
	intermediate class = 10  // a version of the user's file that one call made and another replaced
	generated    class = 20  // made by a call
	replaceable  class = 100 // made by a call and then made again, or known to git
)

// A maker is who made some content.
type maker int

const (
	user       maker = iota
	callOnWork       // a call, from the user's uncommitted work
	callAlone
)

// A provenance gives the maker of each content. What it lacks is the user's.
type provenance map[content.ID]maker

// replacedWork reports whether an edit replaced the user's work, or what came of it, that git could not give back.
func (p provenance) replacedWork(e checkpoint.Edit) bool {
	return e.Unsaved && p[e.Before.Content] != callAlone
}

// makersOf follows content through the changes, which are oldest first.
func makersOf(changes []*Change) provenance {
	makers := provenance{}
	for _, change := range changes {
		movedWork := false // then any file that the call wrote may hold that work, as after gzip
		for _, e := range change.Edits {
			if _, known := makers[e.Before.Content]; !known {
				makers[e.Before.Content] = user
			}
			movedWork = movedWork || makers.replacedWork(e) && e.After.Kind == checkpoint.Absent
		}
		for _, e := range change.Edits {
			if _, known := makers[e.After.Content]; known {
				continue
			}
			switch {
			case change.Certainty == Between || movedWork:
				makers[e.After.Content] = user
			case makers.replacedWork(e):
				makers[e.After.Content] = callOnWork
			default:
				makers[e.After.Content] = callAlone
			}
		}
	}
	return makers
}

// classOf judges what an edit replaced.
func classOf(e checkpoint.Edit, by maker) class {
	wasRewritten := e.After.Kind == e.Before.Kind && e.After.Size >= e.Before.Size/2
	switch {
	case !e.Unsaved, by == callAlone && wasRewritten:
		return replaceable
	case by == callAlone:
		return generated
	case by == callOnWork && wasRewritten:
		return intermediate
	}
	return usersWork
}

// A candidate is something that expiry may give up, for one of the reasons for which it is kept.
type candidate struct {
	id        content.ID // or "" for the record of a change
	record    *Change
	class     class
	isCurrent bool // the project still has the file
	cost      int64
	// weight orders the candidates of a class. It is the size of all that
	// goes with this one, such as the rest of its change, and it grows with age.
	weight float64
	score  int64
}

func weightOf(bytes int64, age time.Duration) float64 {
	return float64(bytes) * (1 + max(0, age.Hours())/24)
}

// leastWorthFirst orders candidates for expiry. Each scores the room that it and all lighter ones of its class take,
// times that class. So no amount of bulk pushes out small work, and no class takes all room from the others.
func leastWorthFirst(candidates []candidate) []candidate {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(
			cmp.Compare(a.class, b.class), cmp.Compare(a.weight, b.weight),
			cmp.Compare(a.cost, b.cost), cmp.Compare(a.id, b.id),
		)
	})
	var ranked []candidate
	seen, taken := map[content.ID]bool{}, map[class]int64{}
	for _, c := range candidates {
		if seen[c.id] {
			continue // it has a better reason to be kept
		}
		seen[c.id] = c.id != ""
		taken[c.class] += c.cost
		c.score = taken[c.class] * int64(c.class)
		ranked = append(ranked, c)
	}
	slices.SortStableFunc(ranked, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	return ranked
}
