package review

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/lesson"
)

// A likeness is what lessons are compared by.
type likeness struct {
	lesson  *lesson.Lesson
	profile text.Profile
}

func likenessOf(l *lesson.Lesson) likeness { return likeness{l, text.ProfileOf(l.Text)} }

func (a likeness) alike(b likeness) bool {
	similarity := a.profile.Similarity(b.profile)
	sameTrigger := !a.lesson.Always() && strings.EqualFold(a.lesson.When(), b.lesson.When())
	switch {
	case sameTrigger && a.lesson.Path+a.lesson.Tool == "": // a path or a tool can have many lessons
		return true
	case sameTrigger || a.lesson.ID == b.lesson.ID:
		return similarity >= 0.3
	}
	return similarity >= 0.6
}

// cluster puts each item with the first group whose first item it is like.
func cluster(items []Item) (groups [][]Item) {
	var leaders []likeness
	for i := range items {
		mine := likenessOf(&items[i].Lesson)
		g := slices.IndexFunc(leaders, mine.alike)
		if g < 0 {
			g, leaders, groups = len(groups), append(leaders, mine), append(groups, nil)
		}
		groups[g] = append(groups[g], items[i])
	}
	return groups
}

// Alike returns the lessons that may say the same as l.
func Alike(l *lesson.Lesson, others []lesson.Lesson) (found []lesson.Lesson) {
	mine := likenessOf(l)
	for _, other := range others {
		if itself := other.ID == l.ID && other.Scope == l.Scope; !itself && mine.alike(likenessOf(&other)) {
			found = append(found, other)
		}
	}
	return found
}
