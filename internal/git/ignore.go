package git

import (
	"context"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

// IgnoredAmong returns those of the paths that git ignores. A tracked file is never ignored.
func (r Repo) IgnoredAmong(ctx context.Context, paths ...string) ([]string, error) {
	input := strings.NewReader(strings.Join(paths, "\x00"))
	out, err := r.do(ctx, command{Args: []string{"check-ignore", "-z", "--stdin"}, Stdin: input})
	if isNone := proc.ExitStatus(err) == 1; isNone {
		return nil, nil
	}
	return splitAtNUL(out), err
}

// IsIgnored is IgnoredAmong for one file. It is false if git fails.
func (r Repo) IsIgnored(ctx context.Context, file string) bool {
	ignored, _ := r.IgnoredAmong(ctx, file)
	return len(ignored) > 0
}

// IgnoredPaths returns what is ignored under the folder, relative to it. A wholly ignored folder stands for its files.
func (r Repo) IgnoredPaths(ctx context.Context) ([]string, error) {
	return r.paths(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
}

// Ignores reports whether patterns, one a line as in a .gitignore, match a file or a folder above it.
// The file's path is relative to the folder of the patterns. It starts no git.
func Ignores(patterns, file string) bool {
	matcher := gitignore.New("")
	matcher.AddPatterns([]byte(patterns), "")
	return matcher.Match(file)
}

// IgnoredBy reports whether the ignore files of one name, in root and in the folders on the way
// down to a file, list it. It starts no git, so root need not be in a repository.
func IgnoredBy(name, root, file string) bool {
	const largest = 1 << 20
	matcher := gitignore.New("")
	for _, dir := range slices.Backward(slices.Collect(fspath.Upward(fspath.Dir(file)))) {
		scope, inside := fspath.Rel(root, dir)
		if !inside {
			continue
		}
		if scope == "." {
			scope = ""
		}
		patterns, _ := fspath.Read(dir+"/"+name, largest) // most folders have none
		matcher.AddPatterns([]byte(text.Normalize(patterns)), scope)
	}
	rel, inside := fspath.Rel(root, file)
	return inside && matcher.Match(rel)
}
