package dbdriver

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"math"
	"os"
	"slices"
	"strings"
)

// writeTemp returns the path of a new file in dir. It reports the writer's errors, so write need not check them.
func writeTemp(dir string, write func(*bufio.Writer) error) (string, error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return "", err
	}
	buffered := bufio.NewWriterSize(file, 256<<10)
	err = write(buffered)
	return file.Name(), cmp.Or(err, buffered.Flush(), file.Close())
}

// A limitedWriter drops what is past its room. An error would break the connection, and the snapshot with it.
type limitedWriter struct {
	to         io.Writer
	room, size int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.size += int64(len(p))
	if w.size > w.room {
		return len(p), nil
	}
	return w.to.Write(p)
}

// readRows calls load with the columns of a dumped table that are among those given, and with its rows cut to them.
func (s *session) readRows(name string, present []string, load func(columns []string, rows io.Reader) error) {
	s.do(func() error {
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		rows := bufio.NewReaderSize(file, 256<<10)
		header, err := rows.ReadBytes('\n')
		var dumped []string
		if err := cmp.Or(err, json.Unmarshal(header, &dumped)); err != nil {
			return err
		}
		isGone := func(column string) bool { return !slices.Contains(present, column) }
		if !slices.ContainsFunc(dumped, isGone) {
			return load(dumped, rows)
		}
		cut, err := cutRows(rows, func(i int) bool { return isGone(dumped[i]) })
		if err != nil {
			return err
		}
		return load(slices.DeleteFunc(dumped, isGone), cut)
	})
}

// cutRows returns rows without the values in some places.
func cutRows(rows io.Reader, isGone func(place int) bool) (io.Reader, error) {
	var cut bytes.Buffer
	lines := scanLines(rows)
	for lines.Scan() {
		var kept []string
		for i, value := range strings.Split(lines.Text(), "\t") {
			if !isGone(i) {
				kept = append(kept, value)
			}
		}
		cut.WriteString(strings.Join(kept, "\t") + "\n")
	}
	return &cut, lines.Err()
}

// scanLines takes lines of any length. In a dump, every line break within a value is escaped.
func scanLines(rows io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(rows)
	lines.Buffer(nil, math.MaxInt)
	return lines
}
