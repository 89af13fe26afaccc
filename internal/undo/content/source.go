package content

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"grapnel/internal/base/fspath"
)

// ErrChanging means that a file shrank each time that it was read.
var ErrChanging = errors.New("it kept changing while it was read")

// A source reads a regular file to the size that it had when opened, until its context ends.
type source struct {
	ctx  context.Context
	file *os.File
	info fs.FileInfo
	read int64
}

func open(ctx context.Context, name string) (*source, error) {
	file, err := fspath.Open(name)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fspath.ErrUnfit
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &source{ctx: ctx, file: file, info: info}, nil
}

func (s *source) size() int64 { return s.info.Size() }

func (s *source) Read(p []byte) (int, error) {
	if s.read == s.size() {
		return 0, io.EOF
	}
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := s.file.ReadAt(p[:min(int64(len(p)), s.size()-s.read)], s.read)
	s.read += int64(n)
	if errors.Is(err, io.EOF) {
		err = ErrChanging
	}
	return n, err
}

// wasRewritten reports whether the file has been written since it was opened, other than by growing, as a log does.
func (s *source) wasRewritten() bool {
	now, err := s.file.Stat()
	return err == nil && now.Size() <= s.size() && !now.ModTime().Equal(s.info.ModTime())
}

func (s *source) Close() error { return s.file.Close() }
