package state

import (
	"fmt"
	"hash/fnv"
	"os"
	"path"
	"strings"
	"time"
)

// Key turns outside text, such as a path or a session's id, into a file name.
func Key(s string) string {
	hash := fnv.New64a()
	hash.Write([]byte(s))
	hint := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(path.Base(s)))
	return fmt.Sprintf("%.16s_%016x", hint, hash.Sum64())
}

// Sessions holds a folder for each recent session.
func (d Dir) Sessions() Dir { return d.Sub("sessions") }

// Session returns the folder of a session's short-lived state.
func (d Dir) Session(id string) Dir { return d.Sessions().Sub(Key(id)) }

// Project returns the folder of the project at root.
func (d Dir) Project(root string) Dir { return d.Sub("projects").Sub(Key(root)) }

// A Visit says when a hook last ran in a project.
type Visit struct {
	Root string    `json:"root"`
	Time time.Time `json:"-"`
}

const visitFile = "project.json"

// Visit records that a hook ran in a project, usually with one system call.
func (d Dir) Visit(root string, now time.Time) error {
	if os.Chtimes(d.Project(root).Path(visitFile), now, now) == nil {
		return nil
	}
	return Write(d.Project(root), visitFile, Visit{Root: root})
}

// Visits lists every project in which a hook has run.
func (d Dir) Visits() []Visit {
	var visits []Visit
	projects := d.Sub("projects")
	for _, name := range projects.Names() {
		if visit, err := Read[Visit](projects.Sub(name), visitFile); err == nil {
			visit.Time = projects.Sub(name).Modified(visitFile)
			visits = append(visits, visit)
		}
	}
	return visits
}
