package lesson

import (
	"slices"
	"strings"
)

// Active is the lessons in force, each once.
type Active struct {
	Lessons  []Lesson // without Hit, Miss and Also
	Problems []string
}

// Past this many lessons, a tool call looks at the folders' times alone.
const fewLessons = 20

// Active returns the lessons in force. If thorough, it notices a file that was
// changed in place however many there are.
func (s Store) Active(thorough bool) Active {
	folders := stampOf(s.Folder(Project, false), s.Folder(User, false))
	if folders.found == nil {
		return Active{}
	}
	cached := readIndex(s.Workspace.CheckoutState())
	sameFolders := cached.folders == folders.sum
	if sameFolders && !thorough && strings.Count(cached.rows, "\n") > fewLessons {
		return parseRows(cached.rows)
	}
	files := stampOf(lessonFiles(folders.found...)...)
	if sameFolders && cached.files == files.sum {
		return parseRows(cached.rows)
	}
	lessons, problems := s.Read(false)
	problems = append(problems, s.faults(lessons)...)
	fresh := index{folders.sum, files.sum, formatRows(Distinct(lessons), problems)}
	if folders.isSettled && files.isSettled {
		_ = fresh.write(s.Workspace.CheckoutState()) // without it, the next call parses again
	}
	return parseRows(fresh.rows)
}

// Distinct drops each lesson that a lesson of the other scope covers. Of two that are the same, the user's stays.
func Distinct(lessons []Lesson) []Lesson {
	byTrigger := map[string][]*Lesson{}
	for i := range lessons {
		byTrigger[lessons[i].When()] = append(byTrigger[lessons[i].When()], &lessons[i])
	}
	return slices.DeleteFunc(slices.Clone(lessons), func(l Lesson) bool {
		return slices.ContainsFunc(byTrigger[l.When()], func(other *Lesson) bool {
			if other.Scope == l.Scope || !other.Covers(&l) {
				return false
			}
			return other.Scope == User || !l.Covers(other)
		})
	})
}

// Where returns the lessons that pass a test.
func (a Active) Where(test func(*Lesson) bool) (found []*Lesson) {
	for i := range a.Lessons {
		if test(&a.Lessons[i]) {
			found = append(found, &a.Lessons[i])
		}
	}
	return found
}

// Standing returns the lessons without a trigger.
func (a Active) Standing() []*Lesson { return a.Where((*Lesson).Always) }

// IsAdvice reports whether a lesson is in force, and no lesson of that id stops calls.
func (a Active) IsAdvice(id string) bool {
	named := a.Where(func(l *Lesson) bool { return l.ID == id })
	return named != nil && !slices.ContainsFunc(named, (*Lesson).isEnforced)
}
