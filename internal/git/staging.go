package git

import (
	"context"
	"strings"

	"grapnel/internal/base/proc"
)

// A StagedEntry is an entry of the index without its path: "MODE ID STAGE", and then
// " skip-worktree" if git does not look for its file, as outside a sparse checkout.
type StagedEntry string

const skipWorktree = " skip-worktree"

// Blob returns the id of the entry's content, or "" for a submodule.
func (e StagedEntry) Blob() string {
	const submodule = "160000"
	fields := strings.Fields(string(e))
	if len(fields) < 2 || fields[0] == submodule {
		return ""
	}
	return fields[1]
}

// withIndex returns a command that reads an index file as it was written. "" stands for the checkout's own.
func withIndex(file string, args ...string) command {
	c := command{Args: args, Config: []string{"sparse.expectFilesOutsideOfPatterns=true"}}
	if file != "" {
		c.Env = proc.Env{"GIT_INDEX_FILE=" + file}
	}
	return c
}

// StagedEntries returns the entries of an index file by path, or for "" those of
// the checkout's own index. A path with a conflict has several.
func (r Repo) StagedEntries(ctx context.Context, indexFile string) (map[string][]StagedEntry, error) {
	out, err := r.Top().do(ctx, withIndex(indexFile, "ls-files", "-z", "-t", "--stage"))
	entries := make(map[string][]StagedEntry, strings.Count(out, "\x00"))
	for line := range strings.SplitSeq(out, "\x00") {
		tag, rest, _ := strings.Cut(line, " ")
		entry, path, found := strings.Cut(rest, "\t")
		if tag == "S" {
			entry += skipWorktree
		}
		if found {
			entries[path] = append(entries[path], StagedEntry(entry))
		}
	}
	return entries, err
}

// StagedSince returns the paths whose entries in an index file differ from a commit.
func (r Repo) StagedSince(ctx context.Context, indexFile, commit string) ([]string, error) {
	out, err := r.Top().do(ctx, withIndex(indexFile, "diff-index", "--cached", "-z", "--name-only", commit, "--"))
	return splitAtNUL(out), err
}

// A Restaging replaces the entries of one path in the index.
type Restaging struct {
	Path     string // from the checkout's root
	From, To []StagedEntry
}

// Restage changes entries of the index, and no file.
func (r Repo) Restage(ctx context.Context, changes []Restaging) error {
	var removals, additions, skipped strings.Builder
	for _, change := range changes {
		if len(change.From) > 0 { // a mode of 0 removes all of a path's entries
			_, entry, _ := strings.Cut(strings.TrimSuffix(string(change.From[0]), skipWorktree), " ")
			removals.WriteString("0 " + entry + "\t" + change.Path + "\x00")
		}
		for _, entry := range change.To {
			plain, isSkipped := strings.CutSuffix(string(entry), skipWorktree)
			additions.WriteString(plain + "\t" + change.Path + "\x00")
			if isSkipped {
				skipped.WriteString(change.Path + "\x00")
			}
		}
	}
	_, err := r.Top().do(ctx, command{
		Args:  []string{"update-index", "-z", "--index-info"},
		Stdin: strings.NewReader(removals.String() + additions.String()),
	})
	if err == nil && skipped.Len() > 0 {
		_, err = r.Top().do(ctx, command{
			Args: []string{"update-index", "--skip-worktree", "-z", "--stdin"}, Stdin: strings.NewReader(skipped.String()),
		})
	}
	return err
}

// MissingFromIndex returns the ids of the files that a commit has and the index lacks, by their path from the root.
func (r Repo) MissingFromIndex(ctx context.Context, commit string, pathspecs []string) (map[string]string, error) {
	args := []string{"diff-index", "--cached", "-z", "--no-renames", "--diff-filter=D", commit, "--"}
	fields, err := r.paths(ctx, append(args, pathspecs...)...)
	ids := map[string]string{}
	for i := 0; i+1 < len(fields); i += 2 {
		if header := strings.Fields(fields[i]); len(header) > 2 { // two modes, then the ids
			ids[fields[i+1]] = header[2]
		}
	}
	return ids, err
}
