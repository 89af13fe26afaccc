package review

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/lesson"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// Item is a lesson with its evidence.
type Item struct {
	lesson.Lesson
	Project string        `json:"project,omitempty"`
	Counts  lesson.Counts `json:"counts"`
}

// Items returns the lessons on a shelf with their counts, and a line on each broken file.
func Items(shelf lesson.Shelf, archived bool) ([]Item, []string) {
	lessons, problems := shelf.Read(archived)
	counts := map[lesson.Scope]map[string]lesson.Counts{lesson.Project: shelf.Counts(lesson.Project), lesson.User: shelf.Counts(lesson.User)}
	items := make([]Item, len(lessons))
	for i, l := range lessons {
		if items[i] = (Item{Lesson: l, Counts: counts[l.Scope][l.ID]}); l.Scope == lesson.Project {
			items[i].Project = shelf.Workspace.Project
		}
	}
	return items, problems
}

// A likeness is what lessons are compared by.
type likeness struct {
	lesson  *lesson.Lesson
	profile text.Profile
}

func profile(l *lesson.Lesson) likeness { return likeness{l, text.ProfileOf(l.Text)} }

func (a likeness) alike(b likeness) bool {
	similarity := a.profile.Similarity(b.profile)
	return similarity >= 0.6 || sameTrigger(a.lesson, b.lesson) && (a.lesson.Path == "" || similarity >= 0.3) ||
		a.lesson.ID == b.lesson.ID && similarity >= 0.3
}

// cluster puts each item with the first group whose first item it is like.
func cluster(items []Item) (groups [][]Item) {
	var leaders []likeness
	for i := range items {
		mine := profile(&items[i].Lesson)
		g := slices.IndexFunc(leaders, mine.alike)
		if g < 0 {
			g, leaders, groups = len(groups), append(leaders, mine), append(groups, nil)
		}
		groups[g] = append(groups[g], items[i])
	}
	return groups
}

// Group is lessons that say the same or nearly so.
type Group struct {
	Lessons  []Item `json:"lessons"`
	Projects int    `json:"projects"`
	Promoted string `json:"promoted,omitempty"` // the id of the user's lesson that covers them all
}

// Crop is the lessons of every project.
type Crop struct {
	Projects []string `json:"projects"`
	Groups   []Group  `json:"groups"` // the most widespread first
	Problems []string `json:"problems,omitempty"`
}

// Harvest reads the lessons of every project in which a hook has run and that is still there.
func Harvest(ws *workspace.Workspace) Crop {
	crop := Crop{Projects: []string{}, Groups: []Group{}}
	roots := []string{ws.MainProject(), ws.Project}
	for _, visit := range ws.State.Visits() {
		roots = append(roots, ws.At(visit.Root).MainProject(), visit.Root)
	}
	slices.Sort(roots)
	var items, user []Item
	mainOf, seen := map[string]string{}, map[string]bool{}
	// A main checkout comes before its worktrees, which then add only what it lacks.
	for _, root := range roots {
		mainOf[root] = ws.At(root).MainProject()
	}
	slices.SortStableFunc(roots, func(a, b string) int { return boolRank(mainOf[a] != a) - boolRank(mainOf[b] != b) })
	for _, root := range slices.Compact(roots) {
		if !fspath.IsDir(root) {
			continue
		}
		if !slices.Contains(crop.Projects, mainOf[root]) {
			crop.Projects = append(crop.Projects, mainOf[root])
		}
		found, problems := Items(lesson.Shelf{Workspace: ws.At(root)}, false)
		user = nil
		for _, item := range found {
			if key := mainOf[root] + "\x00" + item.ID; item.Scope == lesson.User {
				user = append(user, item)
			} else if !seen[key] {
				seen[key], items = true, append(items, item)
			}
		}
		for _, problem := range problems {
			crop.Problems = append(crop.Problems, root+": "+problem)
		}
	}
	for _, members := range cluster(items) {
		crop.Groups = append(crop.Groups, newGroup(members, user, mainOf))
	}
	slices.SortStableFunc(crop.Groups, func(a, b Group) int {
		return cmp.Or(b.Projects-a.Projects, strings.Compare(a.Lessons[0].ID, b.Lessons[0].ID))
	})
	return crop
}

func boolRank(b bool) int {
	if b {
		return 1
	}
	return 0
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
