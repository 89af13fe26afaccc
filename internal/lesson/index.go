package lesson

import (
	"fmt"
	"hash/fnv"
	"os"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
)

// An index spares a hook from parsing every lesson. It is a cache: a header of
// version, two stamps and the rows' checksum, then a row for each lesson and problem.
type index struct {
	folders, files string // the stamps of what it was made from
	rows           string
}

const (
	indexFile    = "lessons.index"
	indexVersion = "3"

	fieldSeparator   = "\x1f"
	commandSeparator = "\x1e"
)

// readIndex returns the zero value, which no stamp matches, for an index that is missing or damaged.
func readIndex(dir state.Dir) index {
	data, _ := fspath.ReadAll(dir.Path(indexFile))
	header, rows, _ := strings.Cut(string(data), "\n")
	parts := strings.Fields(header)
	if len(parts) != 4 || parts[0] != indexVersion || parts[3] != checksum([]byte(rows)) {
		return index{}
	}
	return index{folders: parts[1], files: parts[2], rows: rows}
}

func (x index) write(dir state.Dir) error {
	header := strings.Join([]string{indexVersion, x.folders, x.files, checksum([]byte(x.rows))}, " ")
	return dir.Put(indexFile, strings.NewReader(header+"\n"+x.rows))
}

func checksum(data []byte) string {
	hash := fnv.New64a()
	hash.Write(data)
	return strconv.FormatUint(hash.Sum64(), 16)
}

// A stamp describes some files or folders.
type stamp struct {
	found     []string // those that exist
	sum       string   // changes when any of them does
	isSettled bool     // none has just changed
}

func stampOf(paths ...string) stamp {
	// A file system's clock is coarse, so a change this recent may yet be followed by one with the same time.
	const settling = 50 * time.Millisecond
	s := stamp{isSettled: true}
	var described []byte
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		s.found = append(s.found, path)
		s.isSettled = s.isSettled && time.Since(info.ModTime()).Abs() > settling
		described = append(described, path...)
		described = strconv.AppendInt(described, info.Size(), 10)
		described = strconv.AppendInt(described, info.ModTime().UnixNano(), 10)
	}
	s.sum = checksum(described)
	return s
}

func formatRows(lessons []Lesson, problems []string) string {
	var rows strings.Builder
	for _, l := range lessons {
		fmt.Fprintln(&rows, strings.Join([]string{
			l.ID, string(l.Scope), l.Text, text.Line(l.Why, maxWhy), string(l.Enforce),
			l.Path, l.Tool, l.Content, l.Prompt, l.Error, strings.Join(l.Commands, commandSeparator),
		}, fieldSeparator))
	}
	for _, problem := range problems {
		fmt.Fprintln(&rows, problem)
	}
	return rows.String()
}

func parseRows(rows string) Active {
	a := Active{Lessons: make([]Lesson, 0, strings.Count(rows, "\n"))}
	for row := range strings.Lines(rows) {
		row = strings.TrimSuffix(row, "\n")
		if !strings.Contains(row, fieldSeparator) {
			a.Problems = append(a.Problems, row)
			continue
		}
		next := func() (field string) {
			field, row, _ = strings.Cut(row, fieldSeparator)
			return field
		}
		l := Lesson{ID: next(), Scope: Scope(next()), Text: next(), Why: next(), Enforce: Enforcement(next())}
		l.Trigger = Trigger{Path: next(), Tool: next(), Content: next(), Prompt: next(), Error: next()}
		if commands := next(); commands != "" {
			l.Commands = strings.Split(commands, commandSeparator)
		}
		a.Lessons = append(a.Lessons, l)
	}
	return a
}
