package lesson

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// Store is the lesson files of a project and of its user.
type Store struct{ Workspace *workspace.Workspace }

// Folder returns where a scope's lessons are, or "" if the user has no home.
func (s Store) Folder(scope Scope, archived bool) string {
	dir := s.Workspace.Shared(workspace.ProjectLessons)
	if scope == User {
		if s.Workspace.ConfigDir == "" {
			return ""
		}
		dir = s.Workspace.ConfigDir + "/lessons"
	}
	if archived {
		return dir + "/archive"
	}
	return dir
}

// File returns the path of a lesson's file.
func (s Store) File(l *Lesson) string {
	dir := s.Folder(l.Scope, l.Archived)
	if plain := dir + "/" + l.ID + ".md"; fspath.Exists(plain) || !fspath.Exists(dir+"/"+l.ID+".MD") {
		return plain
	}
	return dir + "/" + l.ID + ".MD"
}

// lessonFiles returns the paths of the Markdown files in some folders, but for hidden ones and a README.
func lessonFiles(dirs ...string) (files []string) {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // most projects have no such folder
		for _, entry := range entries {
			name := strings.ToLower(entry.Name())
			isMarkdown := !entry.IsDir() && path.Ext(name) == ".md"
			if isMarkdown && name[0] != '.' && name != "readme.md" {
				files = append(files, dir+"/"+entry.Name())
			}
		}
	}
	return files
}

// Read returns the project's lessons and then the user's, and a line on each file that is broken.
func (s Store) Read(archived bool) (lessons []Lesson, problems []string) {
	lessons, problems = s.ReadScope(Project, archived)
	userLessons, userProblems := s.ReadScope(User, archived)
	return append(lessons, userLessons...), append(problems, userProblems...)
}

// ReadScope is Read for one scope.
func (s Store) ReadScope(scope Scope, archived bool) (lessons []Lesson, problems []string) {
	for _, file := range lessonFiles(s.Folder(scope, archived)) {
		l, err := ReadFile(file)
		if err != nil {
			problem := fmt.Sprintf("the lesson %s is skipped: %v", s.Workspace.Show(file), err)
			problems = append(problems, text.Line(problem, 400))
			continue
		}
		l.Scope, l.Archived = scope, archived
		lessons = append(lessons, l)
	}
	return lessons, problems
}

// ReadFile reads one lesson, without its scope.
func ReadFile(file string) (Lesson, error) {
	data, err := fspath.Read(file, maxFile)
	if err != nil {
		return Lesson{}, err
	}
	l, err := decode(data)
	l.ID = strings.TrimSuffix(path.Base(file), path.Ext(file))
	return l, cmp.Or(err, CheckID(l.ID))
}

// Locate returns a lesson with only its place filled in. Without a scope, the project's comes first.
func (s Store) Locate(id string, scope Scope, archived bool) (Lesson, error) {
	if err := CheckID(id); err != nil {
		return Lesson{}, err
	}
	for _, in := range []Scope{Project, User} {
		l := Lesson{ID: id, Scope: in, Archived: archived}
		if cmp.Or(scope, in) == in && fspath.Exists(s.File(&l)) {
			return l, nil
		}
	}
	if archived {
		return Lesson{}, fmt.Errorf("there is no archived lesson %q (`grapnel lesson list --archived` shows them)", id)
	}
	return Lesson{}, fmt.Errorf("there is no lesson %q (`grapnel lesson list` shows them)", id)
}

// Find is Locate, and reads the lesson. With the error of a broken file, the lesson still has its place.
func (s Store) Find(id string, scope Scope, archived bool) (Lesson, error) {
	place, err := s.Locate(id, scope, archived)
	if err != nil {
		return place, err
	}
	l, err := ReadFile(s.File(&place))
	l.ID, l.Scope, l.Archived = id, place.Scope, archived
	if err != nil {
		return l, fmt.Errorf("%s: %w", s.Workspace.Show(s.File(&place)), err)
	}
	return l, nil
}

// Add writes a new lesson, and never over another. One without an id gets one.
func (s Store) Add(l *Lesson) error {
	content, err := l.encode()
	if err != nil {
		return err
	}
	if err := s.makeFolder(l); err != nil {
		return err
	}
	temp, err := fspath.WriteTemp(s.Folder(l.Scope, l.Archived), strings.NewReader(content), 0o644)
	if err != nil {
		return err
	}
	defer os.Remove(temp)
	mayNumber := l.ID == ""
	l.ID = cmp.Or(l.ID, Slug(l.Text))
	return s.rename(temp, l, mayNumber)
}

func (s Store) makeFolder(l *Lesson) error {
	dir := s.Folder(l.Scope, l.Archived)
	if dir == "" {
		return errors.New("there is no folder for user lessons: set HOME or XDG_CONFIG_HOME")
	}
	return os.MkdirAll(dir, 0o777)
}

// rename gives a file a lesson's name. If that is taken, it may number the id.
func (s Store) rename(file string, l *Lesson, mayNumber bool) error {
	for n, base := 2, l.ID; ; n++ {
		if err := CheckID(l.ID); err != nil {
			return err
		}
		switch err := fspath.RenameNew(file, s.File(l)); {
		case !errors.Is(err, fs.ErrExist):
			return err
		case !mayNumber:
			return fmt.Errorf("there already is a %s lesson %q", l.Scope, l.ID)
		}
		l.ID = base + "-" + strconv.Itoa(n)
	}
}

// Update rewrites a lesson's file.
func (s Store) Update(l *Lesson) error {
	content, err := l.encode()
	if err != nil {
		return err
	}
	return fspath.Rewrite(s.File(l), content)
}

// Move archives a lesson's file as it is, or restores an archived one.
func (s Store) Move(l *Lesson) error {
	from := s.File(l)
	l.Archived = !l.Archived
	if err := s.makeFolder(l); err != nil {
		return err
	}
	return s.rename(from, l, l.Archived)
}
