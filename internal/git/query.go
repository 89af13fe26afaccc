package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// This file holds the questions that the guard asks of a repository.

// Alias returns the expansion of an alias, or "".
func (r Repo) Alias(ctx context.Context, name string) string {
	alias, _ := r.run(ctx, "config", "--get", "alias."+name) // fails if there is none
	return strings.TrimSpace(alias)
}

// RemoteURLs returns the addresses of the remotes, for fetching and for pushing.
func (r Repo) RemoteURLs(ctx context.Context) (urls []string) {
	settings, _ := r.lines(ctx, "config", "--get-regexp", `^remote\..*\.(push)?url$`) // fails if there are none
	for _, setting := range settings {
		_, url, _ := strings.Cut(setting, " ")
		urls = append(urls, url)
	}
	return urls
}

// A Survey says what [Repo.Survey] lists, beside the changes to tracked files.
type Survey struct {
	Pathspecs          []string // none for the whole checkout
	Untracked, Ignored bool
	// EachFile lists the files in an untracked or ignored folder, and not the folder.
	EachFile bool
	// Submodules lists those that have changes of their own.
	Submodules bool
}

// Survey returns the paths that differ from the last commit.
func (r Repo) Survey(ctx context.Context, s Survey) ([]Change, error) {
	untracked, ignored, submodules := "no", "no", "all"
	if s.Untracked || s.Ignored {
		untracked = "normal"
	}
	if s.Ignored {
		ignored = "matching"
	}
	if s.EachFile {
		untracked, ignored = "all", strings.Replace(ignored, "matching", "traditional", 1)
	}
	if s.Submodules {
		submodules = "none"
	}
	args := []string{"--untracked-files=" + untracked, "--ignored=" + ignored, "--ignore-submodules=" + submodules, "--"}
	status, err := r.status(ctx, append(args, s.Pathspecs...)...)
	return status.Changes, err
}

// TrackedFiles returns the tracked files under the folder that match the pathspecs, sorted and relative to it.
func (r Repo) TrackedFiles(ctx context.Context, pathspecs ...string) ([]string, error) {
	return r.paths(ctx, append([]string{"ls-files", "-z", "--"}, pathspecs...)...)
}

// IgnoredPaths returns what is ignored under the folder, relative to it. A wholly ignored folder stands for its files.
func (r Repo) IgnoredPaths(ctx context.Context) ([]string, error) {
	return r.paths(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// IgnoredAmong returns those of the paths that are ignored. If git fails, none is.
func (r Repo) IgnoredAmong(ctx context.Context, paths ...string) []string {
	input := strings.NewReader(strings.Join(paths, "\x00"))
	out, _ := r.do(ctx, command{Args: []string{"check-ignore", "-z", "--stdin"}, Stdin: input})
	return splitAtNUL(out)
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

// BlobID returns the id that a file would have if it were added.
func (r Repo) BlobID(ctx context.Context, file string) (string, error) {
	return r.line(ctx, "hash-object", "--", file)
}

// HasUnpushed reports whether a branch or a stash has a commit that no remote has.
func (r Repo) HasUnpushed(ctx context.Context) (bool, error) {
	first, err := r.lines(ctx, "rev-list", "--max-count=1", "--branches", "--glob=refs/stash*", "--not", "--remotes")
	return len(first) > 0, err
}

// CountLostWith counts the commits that a commit reaches, and that no ref would
// once some branches are gone. Kept is a revision that stays reachable, or "".
func (r Repo) CountLostWith(ctx context.Context, commit string, branches []string, kept string) (int, error) {
	var others []string
	for _, name := range branches {
		others = append(others, "--exclude="+name)
	}
	others = append(others, "--branches", "--remotes", "--tags")
	if kept != "" {
		others = append(others, "--ignore-missing", "--end-of-options", kept)
	}
	return r.countOnly(ctx, commit, others)
}

// CountLostWithRemote counts the commits that a commit reaches, and no remote branch but one, such as origin/topic.
func (r Repo) CountLostWithRemote(ctx context.Context, commit, branch string) (int, error) {
	return r.countOnly(ctx, commit, []string{"--exclude=" + branch, "--remotes"})
}

func (r Repo) countOnly(ctx context.Context, commit string, others []string) (int, error) {
	out, err := r.run(ctx, slices.Concat([]string{"rev-list", "--count", commit, "--not"}, others, []string{"--"})...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(out))
}

// IsRebasedInto reports whether a trunk has each change up to a commit, under whatever id. If git fails, it has not.
func (r Repo) IsRebasedInto(ctx context.Context, tip, trunk string) bool {
	missing, err := r.lines(ctx, "rev-list", "--cherry-pick", "--right-only", "--max-count=1", trunk+"..."+tip, "--")
	return err == nil && len(missing) == 0
}

// IsSquashedInto reports whether one commit of a trunk makes all the changes up to a commit. If git fails, none does.
func (r Repo) IsSquashedInto(ctx context.Context, tip, trunk string) bool {
	r = r.Top()
	fork, _ := r.run(ctx, "merge-base", trunk, tip)
	fork = strings.TrimSpace(fork)
	files, _ := r.paths(ctx, "diff-tree", "-r", "-z", "--name-only", fork, tip)
	if len(files) == 0 {
		return false
	}
	whole := r.patchIDs(ctx, "diff-tree", fork, tip)
	landed := r.patchIDs(ctx, "log", "--max-count=100", "--format=commit %H", "--full-diff", fork+".."+trunk,
		"--", Literal(files[0]))
	return len(whole) == 1 && slices.Contains(landed, whole[0])
}

// patchIDs returns a fingerprint of each change that a subcommand prints, which holds wherever the change is applied.
func (r Repo) patchIDs(ctx context.Context, subcommand string, args ...string) (ids []string) {
	patches, _ := r.run(ctx, append([]string{subcommand, "-p", "-U0", "--no-renames", "--full-index"}, args...)...)
	out, _ := r.do(ctx, command{Args: []string{"patch-id", "--stable"}, Stdin: strings.NewReader(patches)})
	for line := range strings.Lines(out) {
		id, _, _ := strings.Cut(line, " ")
		ids = append(ids, id)
	}
	return ids
}
