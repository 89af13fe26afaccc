package checkpoint

import (
	"path"
	"strings"
	"sync"

	"grapnel/internal/loss"
	"grapnel/internal/text"
)

// An outputJudge tells build output from work. It may run git, so only new paths come before it.
type outputJudge struct {
	mu       sync.Mutex
	assessor *loss.Assessor
}

// skips reports whether a path is nobody's work: build output, a cache or Grapnel's own state.
func (s *scan) skips(in place, n, old *node) bool {
	switch {
	case in.gitDir != "":
		return isGitCache(in, n.name)
	case old.has(skipped) && !s.Thorough:
		return !in.repo.indexChanged() || !in.repo.tracks(in.join(n.name))
	case old.kind != Absent && !old.has(skipped):
		return false
	}
	full := in.join(n.name)
	if full == s.root || n.name == ".git" {
		return false
	}
	isScratch := strings.HasSuffix(full, "/.claude/.cc-writes") // Claude Code makes it, and mounts it in its sandbox
	return isScratch || full == string(s.Workspace.State) || s.isOutput(in, n, full)
}

// isGitCache reports whether a name in a .git folder is a lock, or something that git makes or fetches again.
func isGitCache(in place, name string) bool {
	const caches text.Words = "lfs annex commit-graph commit-graphs multi-pack-index fsmonitor--daemon"
	if strings.Contains(in.path[len(in.gitDir):], "/refs") {
		return path.Ext(name) == ".lock"
	}
	return caches.Has(name) || text.Words(".lock .bitmap .rev").Has(path.Ext(name)) || strings.HasPrefix(name, "tmp_")
}

// isOutput judges a path that is new. Whatever git tracks or would offer to add is
// work, unless only tools use its name.
func (s *scan) isOutput(in place, n *node, full string) bool {
	if loss.IsGenerated(n.name) {
		return !in.repo.tracks(full)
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

func (s *scan) disposable(folder string) bool {
	s.output.mu.Lock()
	defer s.output.mu.Unlock()
	if s.output.assessor == nil {
		s.output.assessor = loss.NewAssessor(s.Workspace)
	}
	return s.output.assessor.Disposable(s.ctx, folder)
}
