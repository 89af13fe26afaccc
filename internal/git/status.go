package git

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Change is a path that differs from the last commit.
type Change struct {
	// Path is relative to the root. A wholly untracked or ignored folder ends in a slash.
	Path string
	// Index and Tree are git's status letters: '.' for unchanged, '?' untracked, '!' ignored.
	Index, Tree byte
	Conflict    bool
}

// Tracked reports whether git knows the path.
func (c Change) Tracked() bool { return c.Tree != '?' && c.Tree != '!' }

// Status is the state of a checkout and of its branch.
type Status struct {
	Commit        string // "" on an unborn branch
	Upstream      string
	Compared      bool // false if the upstream is gone
	Ahead, Behind int
	Changes       []Change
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
	status, err := r.status(ctx, s)
	return status.Changes, err
}

// Overview returns the state of the whole checkout and of its branch. An untracked folder stands for its files.
func (r Repo) Overview(ctx context.Context) (Status, error) {
	return r.status(ctx, Survey{Untracked: true, Submodules: true}, "--branch")
}

// Fingerprint returns a value that changes with the checked-out commit, and with any file that git does not ignore.
func (r Repo) Fingerprint(ctx context.Context) (string, error) {
	status, err := r.status(ctx, Survey{EachFile: true, Submodules: true}, "--branch", "--no-ahead-behind")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, status.Commit)
	for _, change := range status.Changes {
		fmt.Fprintf(hash, "%q", change.Path)
		if info, err := os.Lstat(r.Root + "/" + change.Path); err == nil {
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano(), info.Mode())
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16]), nil
}

// status fills in only Changes, unless the options include --branch.
func (r Repo) status(ctx context.Context, s Survey, options ...string) (Status, error) {
	args := slices.Concat([]string{"status", "--porcelain=v2", "-z", "--no-renames"}, options, s.args())
	records, err := r.paths(ctx, args...)
	if err != nil {
		return Status{}, err
	}
	var status Status
	for _, record := range records {
		status.add(record)
	}
	if s.Submodules {
		err = r.markDirtySubmodules(ctx, &status, s)
	}
	return status, err
}

func (s Survey) listsUntracked() bool { return s.Untracked || s.Ignored || s.EachFile }

func (s Survey) args() (args []string) {
	untracked, ignored := "no", "matching"
	if s.EachFile {
		untracked, ignored = "all", "traditional"
	} else if s.listsUntracked() {
		untracked = "normal"
	}
	if s.Ignored {
		args = append(args, "--ignored="+ignored)
	}
	if !s.Submodules {
		args = append(args, "--ignore-submodules=all")
	}
	return append(append(args, "--untracked-files="+untracked, "--"), s.Pathspecs...)
}

func (s *Status) add(record string) {
	const ordinaryFields, conflictFields = 7, 9 // before the path
	switch kind, rest, _ := strings.Cut(record, " "); kind {
	case "#":
		s.header(rest)
	case "?", "!":
		s.Changes = append(s.Changes, Change{Path: rest, Index: kind[0], Tree: kind[0]})
	case "1":
		s.Changes = append(s.Changes, Change{Path: afterFields(rest, ordinaryFields), Index: rest[0], Tree: rest[1]})
	case "u":
		name := afterFields(rest, conflictFields)
		s.Changes = append(s.Changes, Change{Path: name, Index: rest[0], Tree: rest[1], Conflict: true})
	}
}

func (s *Status) header(line string) {
	switch key, value, _ := strings.Cut(line, " "); key {
	case "branch.oid":
		s.Commit = strings.TrimPrefix(value, "(initial)")
	case "branch.upstream":
		s.Upstream = value
	case "branch.ab":
		_, err := fmt.Sscanf(value, "+%d -%d", &s.Ahead, &s.Behind)
		s.Compared = err == nil
	}
}

func afterFields(record string, n int) string {
	fields := strings.SplitN(record, " ", n+1)
	return fields[len(fields)-1]
}
