// Package rule holds the catalogue of the guard's rules, and the one matcher
// that custom rules and lessons share.
package rule

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"grapnel/internal/fspath"
	"grapnel/internal/shell"
	"grapnel/internal/workspace"
)

// Verdict is what a rule does to a call.
type Verdict string

// The verdicts.
const (
	Off  Verdict = "off"
	Ask  Verdict = "ask"
	Deny Verdict = "deny"
)

// ParseVerdict reads a verdict in any letter case.
func ParseVerdict(s string) (Verdict, error) {
	v := Verdict(strings.ToLower(strings.TrimSpace(s)))
	if v != Off && v != Ask && v != Deny {
		return "", fmt.Errorf(`the verdict is %q, not "deny", "ask" or "off"`, s)
	}
	return v, nil
}

// Stricter reports whether v stops more than other does.
func (v Verdict) Stricter(other Verdict) bool {
	order := []Verdict{Off, Ask, Deny}
	return slices.Index(order, v) > slices.Index(order, other)
}

// Rule is a rule of the guard.
type Rule struct {
	ID      string  `json:"id"`
	Verdict Verdict `json:"verdict"`
	Reason  string  `json:"reason"`
	Safer   string  `json:"safer,omitempty"` // each `command` in it is one that the guard passes
	Trigger         // of a custom rule or lesson; built-in rules are decided in code

	// Examples, for a project with unsaved work in src/.
	Stops  []string `json:"stops,omitempty"`
	Passes []string `json:"passes,omitempty"`
}

// LessonPrefix starts the id of the rule that an enforced lesson is.
const LessonPrefix = "lesson:"

// Find returns the rule with an id, or nil.
func Find(rules []Rule, id string) *Rule {
	for i := range rules {
		if rules[i].ID == id {
			return &rules[i]
		}
	}
	return nil
}

// Trigger selects calls, by command, by path or by tool.
type Trigger struct {
	Command string `json:"command,omitempty"` // a program, then words in order
	Path    string `json:"path,omitempty"`    // see MatchPath
	Tool    string `json:"tool,omitempty"`    // a tool's name, in which * matches anything
}

// Check reports a trigger that could never match.
func (t Trigger) Check() error {
	if t.Path != "" {
		return CheckGlob(t.Path)
	}
	if t.Tool != "" {
		return CheckGlob(t.Tool)
	}
	words := strings.Fields(t.Command)
	if len(words) == 0 {
		return errors.New("the command is empty")
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Trim(word, "|&;<>") == "" }) {
		return fmt.Errorf("%q is more than one command: give a program and the words that follow it", t.Command)
	}
	return nil
}

// MatchTool reports whether a tool has the trigger's name, without case.
func (t Trigger) MatchTool(tool string) bool {
	return t.Tool != "" && doublestar.MatchUnvalidated(strings.ToLower(t.Tool), strings.ToLower(tool))
}

// MatchCommand reports whether a command has the trigger's program, and its words in order.
func (t Trigger) MatchCommand(c *shell.Command) bool {
	args, first := c.Args, true
	for word := range strings.FieldsSeq(t.Command) {
		if first {
			if first = false; shell.ProgramName(word) != c.Name {
				return false
			}
			continue
		}
		word = strings.Trim(word, `"'`)
		i := slices.IndexFunc(args, func(arg string) bool { return arg == word || strings.HasPrefix(arg, word+"=") })
		if i < 0 {
			return false
		}
		args = args[i+1:]
	}
	return !first
}

// CheckGlob reports a malformed glob.
func CheckGlob(glob string) error {
	if strings.TrimSpace(glob) == "" || !doublestar.ValidatePattern(slashed(glob)) {
		return fmt.Errorf("%q is not a valid glob", glob)
	}
	return nil
}

// slashed reads the backslashes in a glob written on Windows as separators.
func slashed(glob string) string {
	if strings.Contains(glob, "/") {
		return glob
	}
	return strings.ReplaceAll(glob, `\`, "/")
}

// MatchPath reports whether a glob matches a file or a folder above it,
// without case. The glob starts at the project's root unless it starts with
// / or ~/; one without a slash matches a name at any depth.
func MatchPath(ws *workspace.Workspace, glob, file string) bool {
	if glob == "" {
		return false
	}
	glob = strings.TrimSuffix(slashed(glob), "/")
	ok := true
	switch {
	case strings.HasPrefix(glob, "~/"):
		glob = glob[2:]
		file, ok = fspath.Rel(ws.Home, file)
	case fspath.IsAbs(glob): // or anchored at the project, as in .gitignore
		if MatchPath(ws, "."+glob, file) {
			return true
		}
	case !strings.Contains(glob, "/"):
		glob = "**/" + glob
		if file, ok = fspath.Rel(ws.Project, file); !ok {
			file, ok = path.Base(file), true
		}
	default:
		glob = strings.TrimPrefix(glob, "./")
		file, ok = fspath.Rel(ws.Project, file)
	}
	glob, file = strings.ToLower(glob), strings.ToLower(file)
	return ok && (doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file))
}

// MatchAny reports whether any of the globs matches, as in MatchPath.
func MatchAny(ws *workspace.Workspace, globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return MatchPath(ws, glob, file) })
}
