package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/lesson"
	"grapnel/internal/workspace"
)

// Item is a lesson with its evidence.
type Item struct {
	lesson.Lesson
	Project string        `json:"project,omitempty"`
	Counts  lesson.Counts `json:"counts"`
}

// Items returns the lessons in a store with their counts, and a line on each broken file.
func Items(store lesson.Store, archived bool) ([]Item, []string) {
	lessons, problems := store.Read(archived)
	counts := map[lesson.Scope]map[string]lesson.Counts{
		lesson.Project: store.Counts(lesson.Project),
		lesson.User:    store.Counts(lesson.User),
	}
	items := make([]Item, len(lessons))
	for i, l := range lessons {
		items[i] = Item{Lesson: l, Counts: counts[l.Scope][l.ID]}
		if l.Scope == lesson.Project {
			items[i].Project = store.Workspace.Project
		}
	}
	return items, problems
}

// Group is lessons that say the same or nearly so.
type Group struct {
	Lessons  []Item `json:"lessons"`
	Projects int    `json:"projects"`
	Promoted string `json:"promoted,omitempty"` // the id of the user's lesson that covers them all
}

// Survey is the lessons of every project.
type Survey struct {
	Projects []string `json:"projects"`
	Groups   []Group  `json:"groups"` // the most widespread first
	Problems []string `json:"problems,omitempty"`
}

// Harvest reads the lessons of every project in which a hook has run and that is still there.
func Harvest(ws *workspace.Workspace) Survey {
	survey := Survey{Projects: []string{}, Groups: []Group{}}
	mainOf := map[string]string{ws.Project: ws.MainProject()}
	for _, visit := range ws.State.Visits() {
		mainOf[visit.Root] = ws.At(visit.Root).MainProject()
	}
	// A main checkout comes before its worktrees, which then add only what it lacks.
	roots := slices.Compact(slices.Sorted(maps.Values(mainOf)))
	for _, main := range roots {
		mainOf[main] = main
	}
	roots = text.AppendNew(roots, slices.Sorted(maps.Keys(mainOf))...)
	var items, user []Item
	seen := map[string]bool{}
	for _, root := range roots {
		if !fspath.IsDir(root) {
			continue
		}
		survey.Projects = text.AppendNew(survey.Projects, mainOf[root])
		found, problems := Items(lesson.Store{Workspace: ws.At(root)}, false)
		user = nil
		for _, item := range found {
			if key := mainOf[root] + "\x00" + item.ID; item.Scope == lesson.User {
				user = append(user, item)
			} else if !seen[key] {
				seen[key], items = true, append(items, item)
			}
		}
		for _, problem := range problems {
			survey.Problems = append(survey.Problems, root+": "+problem)
		}
	}
	for _, members := range cluster(items) {
		survey.Groups = append(survey.Groups, newGroup(members, user, mainOf))
	}
	slices.SortStableFunc(survey.Groups, func(a, b Group) int {
		return cmp.Or(b.Projects-a.Projects, strings.Compare(a.Lessons[0].ID, b.Lessons[0].ID))
	})
	return survey
}

func newGroup(members, user []Item, mainOf map[string]string) Group {
	projects := map[string]bool{}
	for _, member := range members {
		projects[mainOf[member.Project]] = true
	}
	group := Group{Lessons: members, Projects: len(projects)}
	for _, promoted := range user {
		if !slices.ContainsFunc(members, func(member Item) bool { return !promoted.Covers(&member.Lesson) }) {
			group.Promoted = promoted.ID
		}
	}
	return group
}
