package lesson

import (
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/rule"
	"grapnel/internal/text"
)

// Active is the lessons in force, each once.
type Active struct {
	Lessons  []Lesson // without Hit, Miss and Also
	Problems []string
}

// The index spares a hook from parsing every lesson. It is a cache: a header of
// version, folders' stamp and files' stamp, then a row for each lesson and problem.
const (
	indexFile    = "lessons.index"
	indexVersion = "1"
	separator    = "\x1f"
	// Past this many lessons, a tool call looks at the folders' times alone.
	fewLessons = 20
	// A file system's clock is coarse, so a change this recent may yet be followed by one with the same time.
	settling = 50 * time.Millisecond
)

// Active returns the lessons in force. If thorough, it notices a file that was
// changed in place however many there are.
func (s Shelf) Active(thorough bool) Active {
	var folders stamp
	for _, scope := range []Scope{Project, User} {
		folders.add(s.Folder(scope, false))
	}
	if folders.text == nil {
		return Active{}
	}
	dir := s.Workspace.ProjectState()
	index, _ := os.ReadFile(dir.Path(indexFile)) // without one, the header will not match
	header, rows, _ := strings.Cut(string(index), "\n")
	want := indexVersion + " " + folders.sum() + " "
	if !thorough && strings.HasPrefix(header, want) && strings.Count(rows, "\n") > fewLessons {
		return parseRows(rows)
	}
	files := stamp{newest: folders.newest}
	for _, scope := range []Scope{Project, User} {
		for _, entry := range lessonFiles(s.Folder(scope, false)) {
			files.add(s.Folder(scope, false) + "/" + entry.Name())
		}
	}
	if want += files.sum(); header != want {
		rows = s.rows()
		if time.Since(files.newest).Abs() > settling {
			_ = dir.Put(indexFile, strings.NewReader(want+"\n"+rows)) // without it, the next call parses again
		}
	}
	return parseRows(rows)
}

// A stamp changes when any of its files does.
type stamp struct {
	text   []byte
	newest time.Time
}

func (s *stamp) add(file string) {
	if info, err := os.Stat(file); err == nil {
		s.text = strconv.AppendInt(strconv.AppendInt(append(s.text, file...), info.Size(), 10), info.ModTime().UnixNano(), 10)
		if info.ModTime().After(s.newest) {
			s.newest = info.ModTime()
		}
	}
}

func (s *stamp) sum() string {
	hash := fnv.New64a()
	hash.Write(s.text)
	return strconv.FormatUint(hash.Sum64(), 16)
}

func (s Shelf) rows() string {
	lessons, problems := s.Read(false)
	var rows strings.Builder
	for _, l := range Distinct(lessons) {
		fmt.Fprintln(&rows, strings.Join([]string{l.ID, string(l.Scope), l.Text, text.Line(l.Why, 300), l.Command, l.Path, l.Error, string(l.Enforce)}, separator))
	}
	for _, problem := range problems {
		fmt.Fprintln(&rows, problem)
	}
	return rows.String()
}

func parseRows(rows string) Active {
	a := Active{Lessons: make([]Lesson, 0, strings.Count(rows, "\n"))}
	for row := range strings.Lines(rows) {
		if row = strings.TrimSuffix(row, "\n"); !strings.Contains(row, separator) {
			a.Problems = append(a.Problems, row)
			continue
		}
		next := func() (field string) {
			field, row, _ = strings.Cut(row, separator)
			return field
		}
		a.Lessons = append(a.Lessons, Lesson{
			ID: next(), Scope: Scope(next()), Text: next(), Why: next(),
			Trigger: rule.Trigger{Command: next(), Path: next()}, Error: next(), Enforce: rule.Verdict(next()),
		})
	}
	return a
}

// Distinct drops each lesson that a lesson of the other scope covers. Of two that are the same, the user's stays.
func Distinct(lessons []Lesson) []Lesson {
	byTrigger := map[string][]*Lesson{}
	for i := range lessons {
		key := string(lessons[i].Scope) + lessons[i].When()
		byTrigger[key] = append(byTrigger[key], &lessons[i])
	}
	return slices.DeleteFunc(slices.Clone(lessons), func(l Lesson) bool {
		if l.Scope == Project {
			return slices.ContainsFunc(byTrigger[string(User)+l.When()], func(user *Lesson) bool { return user.Covers(&l) })
		}
		return slices.ContainsFunc(byTrigger[string(Project)+l.When()], func(project *Lesson) bool { return project.Covers(&l) && !l.Covers(project) })
	})
}

// Rules returns the enforced lessons as rules of the guard.
func (a Active) Rules() (rules []rule.Rule) {
	for i := range a.Lessons {
		if a.Lessons[i].Enforce != "" {
			rules = append(rules, a.Lessons[i].Rule())
		}
	}
	return rules
}
