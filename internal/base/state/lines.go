package state

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"grapnel/internal/base/fspath"
)

// Part selects some of a file of lines. The zero value selects all of it.
type Part struct {
	// From is the first byte. A negative one counts from the end.
	From int64
	// Length is the number of bytes, or 0 for all the rest.
	Length int64
	// Keep sees each line before it is decoded, and spares decoding those that it refuses. It may be nil.
	Keep func(line []byte) bool
}

// Records returns the whole records of a file of lines. A missing file has none.
func Records[T any](d Dir, name string) ([]T, error) { return RecordsIn[T](d, name, Part{}) }

// RecordsIn is Records for a part of the file. A line that the part cuts is left out.
func RecordsIn[T any](d Dir, name string, part Part) ([]T, error) {
	file, err := fspath.Open(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if part.From < 0 {
		part.From = max(0, d.Length(name)+part.From)
	}
	if part.Length == 0 {
		part.Length = math.MaxInt64
	}
	var records []T
	lines := bufio.NewScanner(io.NewSectionReader(file, part.From, part.Length))
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		if part.Keep != nil && !part.Keep(lines.Bytes()) {
			continue
		}
		if record, err := decode[T](lines.Bytes()); err == nil {
			records = append(records, record)
		}
	}
	return records, lines.Err()
}

// Length returns the length of a file in d, or 0 if there is none.
func (d Dir) Length(name string) int64 {
	info, err := os.Stat(d.Path(name))
	if err != nil {
		return 0
	}
	return info.Size()
}
