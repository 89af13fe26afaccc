package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// collectDiscarded records what a subcommand of git throws away.
func (c *Call) collectDiscarded() {
	if c.Has("-h") {
		return
	}
	g := &effect.Git{Dir: c.gitDir()}
	c.entry.Discards(c, g)
	if g.Kept != "" && !shell.Known(g.Dir+g.Kept+strings.Join(g.Branches, "")) {
		g.Branches = nil // most such calls only create the branch
	}
	c.discard(g)
}

// discard records what is thrown away, given what the line has done before.
func (c *Call) discard(g *effect.Git) {
	c.addEndangered(g)
	c.spareSaved(g)
	losesChanges := g.Unstaged || g.Untracked || g.Ignored
	if losesChanges || g.Stash != "" || g.Branches != nil {
		g.Scratch = c.isScratch(g.Dir)
		c.emit(effect.Effect{Kind: effect.Discard, Git: g})
	}
}

func reset(c *Call, g *effect.Git) {
	if c.Has("--hard") {
		g.Unstaged, g.Staged = true, true
		g.Revision, g.Submodules = c.Operand(0), c.Has("--recurse-submodules")
	}
}

func overwriteFromIndex(c *Call, g *effect.Git) {
	resets := c.Has("-u") && c.Has("--reset")
	g.Unstaged = resets || c.Has("-f --force") && c.Has("-a --all")
}

func checkOut(c *Call, g *effect.Git) {
	g.Branches, g.Kept = c.Values("-B"), cmp.Or(c.Operand(0), "HEAD")
	g.Submodules = c.Has("--recurse-submodules")
	first := c.Operand(0)
	// Without "--", the first operand is a path only if there is such a file.
	firstIsPath := strings.ContainsAny(first, "*:") || fspath.Exists(shell.Resolve(g.Dir, first)) || first == "."
	switch {
	case c.Dash == 0 && len(c.Operands) > 0:
		g.Pathspecs = c.Operands
	case c.Dash > 0 && c.Dash < len(c.Operands):
		g.Pathspecs, g.Staged, g.Revision = c.From(c.Dash), true, first
	case first != "" && firstIsPath && !c.Has("-b -B --orphan"):
		g.Pathspecs = c.Operands
	case c.Has("-f --force"):
		g.Pathspecs, g.Staged, g.Revision = c.From(1), true, first
	case c.Has("--pathspec-from-file -p --patch"):
	case c.Has("-b -B --orphan") || len(c.Operands) < 2:
		return
	default:
		g.Pathspecs, g.Staged, g.Revision = c.From(1), true, first
	}
	g.Unstaged = true
}

func switchBranch(c *Call, g *effect.Git) {
	g.Branches, g.Kept = c.Values("-C"), cmp.Or(c.Operand(0), "HEAD")
	if c.Has("-f --force --discard-changes") {
		g.Unstaged, g.Staged = true, true
		g.Revision, g.Submodules = c.Operand(0), c.Has("--recurse-submodules")
	}
}

func restore(c *Call, g *effect.Git) {
	writesFiles := c.Has("-W --worktree") || !c.Has("-S --staged")
	choosesFiles := len(c.Operands) > 0 || c.Has("--pathspec-from-file -p --patch")
	if writesFiles && choosesFiles {
		g.Pathspecs, g.Unstaged, g.Staged = c.Operands, true, c.Has("-S --staged")
		g.Revision, g.Submodules = c.Value("-s --source"), c.Has("--recurse-submodules")
	}
}

func untrack(c *Call, g *effect.Git) {
	if c.Has("-f --force") && !c.Has("--cached -n --dry-run") {
		g.Pathspecs, g.Unstaged, g.Staged, g.Submodules = c.Operands, true, true, true
	}
}

// reverseDiff is for git diff | git apply -R.
func reverseDiff(c *Call, g *effect.Git) {
	source := c.previousStage()
	if source == nil || source.gitVerb() != "diff" || !c.Has("-R --reverse") {
		return
	}
	// Any other revision matches no file, and reversing committed work loses nothing.
	g.Pathspecs = source.Operands
	if source.Operand(0) == "HEAD" {
		g.Pathspecs = source.From(1)
	}
	g.Unstaged = !c.Has("--cached --check --stat")
}

func clean(c *Call, g *effect.Git) {
	needsNoForce := slices.ContainsFunc(c.Global.Values("-c"), func(setting string) bool {
		return strings.HasPrefix(strings.ToLower(setting), "clean.requireforce=")
	})
	if c.Has("-n --dry-run") || !c.Has("-f --force") && !needsNoForce {
		return
	}
	g.Pathspecs, g.Excludes = c.Operands, c.Values("-e --exclude")
	if len(g.Pathspecs) == 0 {
		g.Pathspecs = []string{"."}
	}
	g.Untracked, g.Ignored = !c.Has("-X"), c.Has("-x -X") || c.hasLostIgnoreRules()
	g.Folders, g.Nested = c.Has("-d") || len(c.Operands) > 0, len(c.Values("-f --force")) > 1
}

// hasLostIgnoreRules reports whether the line has removed a .gitignore, so that git no longer spares what it listed.
func (c *Call) hasLostIgnoreRules() bool {
	covers := func(pathspec string) bool { return text.Words(". * :/ .gitignore").Has(path.Base(pathspec)) }
	for _, earlier := range c.earlierGit(c.before()) {
		removes := earlier.gitVerb() == "rm" && !earlier.Has("--cached") && slices.ContainsFunc(earlier.Operands, covers)
		if removes || earlier.gitVerb() == "switch" && earlier.Has("--orphan") {
			return true
		}
	}
	return slices.ContainsFunc(c.effects, func(e effect.Effect) bool {
		return path.Base(e.Path) == ".gitignore" && (e.Kind.Removes() || e.Kind == effect.Replace)
	})
}

func dropStash(c *Call, g *effect.Git) {
	g.Stash = cmp.Or(c.Operand(0), "0")
	if c.verb() == "clear" {
		g.Stash = effect.AllStashes
	}
}

func dropBranches(c *Call, g *effect.Git) {
	forced, n := c.Has("-f --force -D -M -C"), len(c.Operands)
	switch {
	case n == 0 || c.Has("-r --remotes"):
	case c.Has("-d -D --delete"):
		g.Branches, g.Merged = c.Operands, !forced
	case !forced:
	case c.Has("-m -M -c -C --move --copy"):
		g.Branches, g.Kept = c.From(n-1), cmp.Or(c.Operand(n-2), "HEAD")
	default:
		g.Branches, g.Kept = c.Operands[:1], cmp.Or(c.Operand(1), "HEAD")
	}
}

func deleteRef(c *Call, g *effect.Git) {
	if !c.Has("-d") && c.verb() != "delete" {
		return
	}
	if branch, ok := strings.CutPrefix(c.Operand(0), "refs/heads/"); ok {
		g.Branches = []string{branch}
	}
	if c.Operand(0) == "refs/stash" {
		g.Stash = effect.AllStashes
	}
}

func removeWorktree(c *Call, g *effect.Git) {
	if c.Has("-f --force") {
		g.Dir = shell.Resolve(g.Dir, c.Operand(0))
		g.Unstaged, g.Staged, g.Untracked, g.Folders = true, true, true, true
	}
}

func resetSubmodules(c *Call, g *effect.Git) {
	if c.Has("-f --force") {
		g.Pathspecs, g.Unstaged, g.Submodules, g.SubmodulesOnly = c.Operands, true, true, true
	}
}

// addEndangered adds the work that earlier commands have put where this one discards it.
func (c *Call) addEndangered(g *effect.Git) {
	for _, earlier := range c.earlierGit(c.before()) {
		switch verb := earlier.gitVerb(); {
		case verb == "add" && g.Staged && !earlier.Has("-u --update -n --dry-run"):
			g.Added = append(g.Added, earlier.Operands...)
			if len(earlier.Operands) == 0 {
				g.Added = append(g.Added, ":/")
			}
		case verb == "commit" || earlier.stashesAll():
			g.Added = nil
			if earlier.stashesAll() && g.Stash != "" {
				g.Unstaged, g.Staged = true, true // they went into the stash that is dropped
			}
		}
	}
}

// spareSaved leaves out what the commands before have certainly stashed or committed.
func (c *Call) spareSaved(g *effect.Git) {
	var addedAll, tracked, untracked, ignored bool
	for _, earlier := range c.earlierGit(c.Given) {
		switch verb := earlier.gitVerb(); {
		case verb == "add":
			addedAll = earlier.addsAll()
		case verb == "commit" && (addedAll || earlier.Has("-a --all")):
			tracked, untracked = true, untracked || addedAll
		case verb == "stash pop" || verb == "stash apply":
			tracked, untracked, ignored = false, false, false
			if verb == "stash apply" && g.Stash == cmp.Or(earlier.Operand(0), "0") {
				g.Stash, g.Unstaged, g.Staged = "", false, false // its content is in the working tree
			}
		case earlier.stashesAll() && g.Stash == "" && !earlier.Has("-k --keep-index --staged -S -p"):
			tracked, untracked = true, earlier.Has("-u --include-untracked -a --all")
			ignored = earlier.Has("-a --all")
		}
	}
	if g.Dir != c.gitDir() { // another worktree
		return
	}
	g.Unstaged, g.Staged = g.Unstaged && !tracked, g.Staged && !tracked
	g.Untracked, g.Ignored = g.Untracked && !untracked, g.Ignored && !ignored
}

func (c *Call) addsAll() bool {
	if len(c.Operands) == 0 {
		return c.Has("-A --all")
	}
	repo, _ := git.Find(nil, c.gitDir())
	return c.Operand(0) == "." && repo.Root == c.gitDir() && !c.Has("-u --update")
}

// stashesAll reports whether the call stashes the whole checkout.
func (c *Call) stashesAll() bool {
	verb := c.gitVerb()
	takesPaths := verb == "stash" || verb == "stash push"
	return verb == "stash save" || takesPaths && len(c.Operands) == 0
}

// isScratch reports whether a folder that is not there yet is made by the line itself, or is never reached.
func (c *Call) isScratch(dir string) bool {
	if !shell.Known(dir) || fspath.Exists(dir) {
		return false
	}
	followsFailedCd := dir == c.Dir && c.line.Commands[0].Name == "cd"
	return followsFailedCd || strings.Contains(dir, tempPrefix) || slices.ContainsFunc(c.before(), c.makesCheckout)
}

func (c *Call) makesCheckout(command *shell.Command) bool {
	verb := c.call(command).gitVerb()
	return verb == "clone" || verb == "init" || verb == "worktree add"
}
