package undo

import (
	"context"
	"slices"

	"grapnel/internal/secret"
	"grapnel/internal/undo/content"
)

// Secrets keeps out of diffs what secret files once held, although those may have been renamed or deleted since.
type Secrets struct {
	Files  secret.Files
	Masker *secret.Masker

	versions map[content.ID]bool // of secret files, which stay secret under another name
}

// Learn takes in both versions of the secret ones among some files, and has the masker redact their values.
func (s *Secrets) Learn(ctx context.Context, store Store, files []FileChange) {
	const largest = 1 << 20
	files = slices.DeleteFunc(slices.Clone(files), func(file FileChange) bool { return !s.isFile(file.Path) })
	saved := store.Contents(ctx, files, largest)
	s.versions = map[content.ID]bool{}
	for _, file := range files {
		for _, id := range []content.ID{file.Before.Content, file.After.Content} {
			s.versions[id] = id != ""
			s.Masker.Learn(file.Path, saved[id])
		}
	}
}

// Hides reports whether none of a file's lines may be shown.
func (s *Secrets) Hides(file FileChange) bool {
	return s.isFile(file.Path) || s.versions[file.Before.Content] || s.versions[file.After.Content]
}

// isFile takes any env file for secret, since the version on disk says nothing of a saved one.
func (s *Secrets) isFile(file string) bool {
	return s.Files.IsFile(file) || secret.HoldsEnv(file) && !secret.IsTemplate(file)
}
