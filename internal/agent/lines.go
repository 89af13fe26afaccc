package agent

import (
	"bufio"
	"bytes"
	"io"
	"os"
)

// TranscriptSize returns the offset of a transcript's end. What is missing or is not a regular file counts as empty.
func TranscriptSize(transcript string) int64 {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return 0
	}
	return info.Size()
}

// LinesAfter returns the whole lines past an offset in a transcript that hold a mark, and the offset at which
// to read on. A file that cannot be read has none.
func LinesAfter(transcript string, offset int64, mark []byte) (found [][]byte, end int64) {
	size := TranscriptSize(transcript)
	if size <= offset {
		return nil, offset
	}
	file, err := os.Open(transcript)
	if err != nil {
		return nil, offset
	}
	defer file.Close()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, offset, size-offset), 64<<10)
	for line, err := lines.ReadBytes('\n'); err == nil; line, err = lines.ReadBytes('\n') {
		offset += int64(len(line))
		if bytes.Contains(line, mark) {
			found = append(found, line)
		}
	}
	return found, offset
}
