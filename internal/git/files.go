package git

import (
	"context"
	"slices"
	"strings"
)

// Literal returns a pathspec that matches exactly the path given.
func Literal(path string) string { return ":(literal)" + path }

// Excluding returns a pathspec that takes the paths of another out.
func Excluding(pathspec string) string { return ":(exclude)" + pathspec }

// TrackedFiles returns the tracked files under the folder that match the pathspecs, sorted and relative to it.
func (r Repo) TrackedFiles(ctx context.Context, pathspecs ...string) ([]string, error) {
	return r.paths(ctx, append([]string{"ls-files", "-z", "--"}, pathspecs...)...)
}

// UntrackedFiles returns the untracked files under the folder that are not ignored, relative to it.
func (r Repo) UntrackedFiles(ctx context.Context) ([]string, error) {
	return r.paths(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// HasAttribute reports whether .gitattributes sets any of the attributes on a file, or gives it the value true.
func (r Repo) HasAttribute(ctx context.Context, file string, attributes ...string) bool {
	out, _ := r.run(ctx, slices.Concat([]string{"check-attr"}, attributes, []string{"--", file})...)
	return strings.Contains(out, ": set\n") || strings.Contains(out, ": true\n")
}

// A ChangedFile is a tracked file that differs from a commit. Its paths are from the root.
type ChangedFile struct {
	Path    string
	OldPath string // in the commit; "" for a file that was added
}

// ChangedSince returns the files that were added, modified or renamed since a commit, be that staged or not.
func (r Repo) ChangedSince(ctx context.Context, commit string) (files []ChangedFile, err error) {
	out, err := r.Top().run(ctx, "diff", "--name-status", "-z", "--find-renames", "--diff-filter=AMRT", commit, "--")
	for fields := strings.Split(out, "\x00"); len(fields) > 2; fields = fields[2:] {
		file := ChangedFile{Path: fields[1], OldPath: fields[1]}
		switch fields[0][0] {
		case 'A':
			file.OldPath = ""
		case 'R': // the new name follows
			file.Path, fields = fields[2], fields[1:]
		}
		files = append(files, file)
	}
	return files, err
}

// ContentAt returns what a commit has for a path: from the root or, if it starts with "./", from the folder.
func (r Repo) ContentAt(ctx context.Context, commit, name string) (string, error) {
	return r.run(ctx, "cat-file", "blob", commit+":"+name)
}

// StagedContent returns what the index has for a path from the root. A path in conflict has nothing.
func (r Repo) StagedContent(ctx context.Context, name string) (string, error) {
	return r.ContentAt(ctx, ":0", name)
}

// CommittedContents returns what the last commit has for paths from the root, run together with a header before each.
func (r Repo) CommittedContents(ctx context.Context, names []string) (string, error) {
	if len(names) == 0 {
		return "", nil
	}
	input := "HEAD:" + strings.Join(names, "\nHEAD:") + "\n"
	return r.do(ctx, command{Args: []string{"cat-file", "--batch"}, Stdin: strings.NewReader(input)})
}

// BlobID returns the id that a file would have if it were added.
func (r Repo) BlobID(ctx context.Context, file string) (string, error) {
	return r.line(ctx, "hash-object", "--", file)
}

// HasContentOf reports whether the repository holds a blob with a file's present content.
func (r Repo) HasContentOf(ctx context.Context, file string) bool {
	id, err := r.BlobID(ctx, file)
	return err == nil && r.HasObject(ctx, id)
}
