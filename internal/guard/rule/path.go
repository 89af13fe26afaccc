package rule

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// CheckGlob reports a glob that is malformed, or can match nothing.
func CheckGlob(glob string) error {
	var reason string
	switch tool, pattern := cutPermission(glob); {
	case strings.TrimSpace(glob) == "" || !doublestar.ValidatePattern(slashed(glob)):
		return fmt.Errorf("%q is not a valid glob", glob)
	case tool == "read" || editingTools.Has(tool):
		reason = fmt.Sprintf("write %q alone", pattern)
	case strings.TrimSpace(glob) != glob:
		reason = "it starts or ends with a space"
	case strings.IndexAny(glob, "!^") == 0:
		reason = "a glob is no regular expression, and cannot be negated"
	case text.Phrases("../|$HOME|${|$CLAUDE_|%").Start(slashed(glob)):
		reason = "start it at the project's root, at / or at ~/"
	default:
		return nil
	}
	return fmt.Errorf("%q can match nothing: %s", glob, reason)
}

// slashed reads the backslashes in a glob written on Windows as separators.
func slashed(glob string) string {
	if strings.Contains(glob, "/") {
		return glob
	}
	return strings.ReplaceAll(glob, `\`, "/")
}

// MatchPath reports whether a glob matches a file or a folder above it, without case. The glob starts at the root
// of the file's worktree unless it starts with / or ~/; one without a slash matches a name at any depth.
// Unlike a line of .gitignore, it can name alternatives as {a,b} and files outside the project.
func MatchPath(ws *workspace.Workspace, glob, file string) bool {
	if glob == "" {
		return false
	}
	glob = strings.TrimSuffix(slashed(glob), "/")
	switch {
	case strings.HasPrefix(glob, "~/"):
		return matchBelow(ws.Home, glob[2:], file)
	case fspath.IsAbs(glob): // or anchored at the project, as in .gitignore
		return matchBelow(ws.Root(file), strings.TrimPrefix(glob, "/"), file) || matchGlob(glob, file)
	case strings.Contains(glob, "/"):
		return matchBelow(ws.Root(file), strings.TrimPrefix(glob, "./"), file)
	}
	rel, inside := fspath.Rel(ws.Root(file), file)
	if !inside {
		rel = path.Base(file)
	}
	return matchGlob("**/"+glob, rel)
}

func matchBelow(dir, glob, file string) bool {
	rel, inside := fspath.Rel(dir, file)
	return inside && matchGlob(glob, rel)
}

func matchGlob(glob, file string) bool {
	glob, file = strings.ToLower(glob), strings.ToLower(file)
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}

// MatchAny reports whether any of the globs matches, as in MatchPath.
func MatchAny(ws *workspace.Workspace, globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return MatchPath(ws, glob, file) })
}
