package checkpoint

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git/loss"
	"grapnel/internal/secret"
	"grapnel/internal/undo/database"
)

// skips reports whether a path is nobody's work: build output, a cache or Grapnel's own state.
func (s *scan) skips(in place, n, old *node) bool {
	switch {
	case in.gitDir != "":
		return isGitCache(in, n)
	case in.inOutput:
		return n.kind != File
	case old.has(skipped|mostlySkipped) && !s.Thorough:
		return !in.repo.indexChanged() || !in.repo.tracks(in.join(n.name))
	case old.kind != Absent && !old.has(skipped|mostlySkipped):
		return false
	}
	full := in.join(n.name)
	if full == s.root || n.name == ".git" {
		return false
	}
	isScratch := strings.HasSuffix(full, "/.claude/.cc-writes") // Claude Code makes it, and mounts it in its sandbox
	return isScratch || full == string(s.Workspace.State) || s.isOutput(in, n, full)
}

// visitOutput covers no more of build output than the env files and databases
// at its top, as in tmp/dev.sqlite3. Without any, it is skipped whole.
func (s *scan) visitOutput(in place, n, old *node) {
	mayHoldWork := n.kind == Folder && in.gitDir == "" && !in.inOutput
	if !mayHoldWork || loss.IsGenerated(n.name) {
		n.flags = skipped
		return
	}
	here := in
	here.path, here.inOutput = in.join(n.name), true
	names := old.names()
	if !sameListing(n, old) {
		listed, _ := readNames(here.path, s.Limits.FolderFiles) // what cannot be listed is skipped
		names = append(names, slices.DeleteFunc(listed, func(name string) bool { return !isPrecious(name) })...)
	}
	if len(names) == 0 {
		n.set(skipped, true)
		return
	}
	n.set(mostlySkipped, true)
	slices.Sort(names)
	n.children = nodesNamed(slices.Compact(names))
	s.open(in, here, n, old)()
}

func isPrecious(name string) bool {
	const databases text.Words = ".db .duckdb .sqlite .sqlite3"
	owner, _ := database.OfJournal(name)
	return databases.Has(path.Ext(owner)) || secret.HoldsEnv(name)
}

// isGitCache reports whether a path in a .git folder is a lock, or something that git makes or fetches again.
// Users name their refs, worktrees and submodules, so a name alone does not tell.
func isGitCache(in place, n *node) bool {
	const caches text.Words = "commit-graph commit-graphs multi-pack-index fsmonitor--daemon .claude-sandbox-noreplace"
	folder, above := path.Base(in.path), path.Dir(in.path)
	switch {
	case n.kind == File && path.Ext(n.name) == ".lock":
		return true
	case strings.Contains(in.path[len(in.gitDir):]+"/", "/refs/"):
		return false
	case text.Words("lfs annex").Has(folder) && fspath.Exists(above+"/HEAD"): // all else there is temporary
		return n.name != "objects"
	}
	amongObjects := folder == "objects" || path.Base(above) == "objects"
	isDerived := text.Words(".bitmap .rev").Has(path.Ext(n.name)) || strings.HasPrefix(n.name, "tmp_")
	return caches.Has(n.name) || amongObjects && isDerived
}

// isOutput judges a path that is new. Whatever git tracks or would offer to add is
// work, unless only tools use its name.
func (s *scan) isOutput(in place, n *node, full string) bool {
	if loss.IsGenerated(n.name) {
		return !in.repo.tracks(full)
	}
	if s.Moved {
		return false
	}
	if n.kind == File {
		return path.Ext(n.name) == ".log" && !in.repo.tracks(full) && in.repo.ignores(full)
	}
	if in.repo == nil {
		return s.disposable(full)
	}
	if in.repo.tracks(full) || in.repo.failed.Load() {
		return false
	}
	return s.disposable(full) && in.repo.ignores(full)
}

// disposable may run git, so only new paths are asked about.
func (s *scan) disposable(folder string) bool {
	s.assessing.Lock()
	defer s.assessing.Unlock()
	return s.assessor.Disposable(s.ctx, folder)
}
