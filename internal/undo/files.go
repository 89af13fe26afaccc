package undo

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// FileChange is what some changes did to one file or link, taken together.
type FileChange struct {
	Path          string // absolute
	Before, After checkpoint.Version
	// Unsaved is set if git could not give Before back.
	Unsaved bool
}

// Net returns the files that differ after the changes, which are oldest first. It is sorted by path.
func (s Store) Net(changes []*Change) []FileChange {
	files := map[string]FileChange{}
	for _, change := range changes {
		for e := range change.Files {
			file, known := files[change.Abs(e.Path)]
			if !known {
				file = FileChange{Path: change.Abs(e.Path), Before: onlyData(e.Before), Unsaved: e.Unsaved}
			}
			file.After = onlyData(e.After)
			files[file.Path] = file
		}
	}
	return slices.DeleteFunc(slices.SortedFunc(maps.Values(files), func(a, b FileChange) int {
		return comparePaths(a.Path, b.Path)
	}), func(f FileChange) bool { return f.Before == f.After })
}

func onlyData(v checkpoint.Version) checkpoint.Version {
	if !holdsData(v) {
		return checkpoint.Version{}
	}
	return v
}

// Content returns the bytes of a version of a file, if they are at most limit. What is no file has none.
func (s Store) Content(ctx context.Context, file string, v checkpoint.Version, limit int64) (data []byte, err error) {
	switch {
	case v.Kind != checkpoint.File:
		return nil, nil
	case v.Missing():
		return nil, errors.New(string(NotSaved))
	case v.Size > limit:
		return nil, fspath.ErrUnfit
	}
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	err = s.readContent(ctx, file, v.Content, func(r io.Reader) (err error) {
		data, err = io.ReadAll(r)
		return err
	})
	return data, err
}

// Contents returns both versions of many files by their ids. It leaves
// out those that are gone or over limit bytes, and all past 64 MiB.
func (s Store) Contents(ctx context.Context, files []FileChange, limit int64) map[content.ID][]byte {
	room := int64(64 << 20)
	contents := map[content.ID][]byte{}
	var requests []*content.Request
	for _, file := range files {
		for _, v := range []checkpoint.Version{file.Before, file.After} {
			if v.Content == "" || v.Size > min(limit, room) {
				continue
			}
			room -= v.Size
			requests = append(requests, &content.Request{File: file.Path, ID: v.Content, Use: func(r io.Reader) error {
				data, err := io.ReadAll(r)
				if err == nil {
					contents[v.Content] = data
				}
				return err
			}})
		}
	}
	ctx, cancel := context.WithTimeout(ctx, readTime)
	defer cancel()
	s.content().Read(ctx, requests)
	return contents
}
