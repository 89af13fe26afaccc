package agent

import (
	"bufio"
	"bytes"
	"io"
	"os"
)

// LinesAfter returns the whole lines past an offset in a transcript that hold a mark, and the offset at which
// to read on. A file that cannot be read has none.
func LinesAfter(transcript string, offset int64, mark []byte) (found [][]byte, end int64) {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() || info.Size() <= offset {
		return nil, offset
	}
	file, err := os.Open(transcript)
	if err != nil {
		return nil, offset
	}
	defer file.Close()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, offset, info.Size()-offset), 64<<10)
	for line, err := lines.ReadBytes('\n'); err == nil; line, err = lines.ReadBytes('\n') {
		offset += int64(len(line))
		if bytes.Contains(line, mark) {
			found = append(found, line)
		}
	}
	return found, offset
}
