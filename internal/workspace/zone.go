package workspace

import (
	"slices"
	"sync"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// Zone is a part of the file system with a policy of its own.
type Zone int

// The zones.
const (
	Outside Zone = iota
	Inside       // the project, another worktree of it, or a folder that the user added to the session
	Temp         // below a temp folder or the user's caches
)

// Locate returns the zone of a path and the root of that zone. The innermost
// root decides, so a project or home within a temp folder is not temporary.
func (w *Workspace) Locate(p string) (Zone, string) {
	zone, root := w.locateWithoutAdded(p)
	if zone != Outside {
		return zone, root
	}
	for _, dir := range w.Added() {
		if fspath.Within(dir, p) {
			return Inside, dir
		}
	}
	return Outside, ""
}

func (w *Workspace) locateWithoutAdded(p string) (Zone, string) {
	for dir := range fspath.Upward(p) {
		if fspath.Same(dir, w.Project) {
			return Inside, w.Project
		}
		if w.isWorktree(dir) {
			return Inside, dir
		}
		if fspath.Same(dir, w.Home) {
			if !fspath.Within(w.Project, dir) {
				return Outside, ""
			}
		} else if dir != p && w.IsTemp(dir) {
			return Temp, dir
		}
	}
	return Outside, ""
}

// Root returns the root of the project's checkout that holds p: a worktree's,
// or else Project. It is where a rule's relative paths start.
func (w *Workspace) Root(p string) string {
	if root, known := w.roots.Load(p); known {
		return root.(string)
	}
	zone, root := w.locateWithoutAdded(p)
	if zone != Inside {
		root = w.Project
	}
	w.roots.Store(p, root)
	return root
}

// isWorktree reports whether dir is to some checkout of the project what Project is to its own.
func (w *Workspace) isWorktree(dir string) bool {
	isCandidate := fspath.Exists(dir+"/.git") || !w.place().Checkout && isProjectRoot(dir)
	if !isCandidate {
		return false
	}
	return dir == w.MainProject() || w.placeOf(dir).Main == w.MainProject()
}

// SetAdded says how to list the folders that the user added to the session. List is called at most once.
func (w *Workspace) SetAdded(list func() []string) {
	w.added = sync.OnceValue(func() (dirs []string) {
		for _, dir := range list() {
			// To add home or all of the disk is to let the agent look around, not to make it all a project.
			dir = w.resolve(dir)
			if isTooWide := fspath.Within(dir, w.Home) || fspath.Dir(dir) == dir; fspath.IsAbs(dir) && !isTooWide {
				dirs = append(dirs, dir)
			}
		}
		return dirs
	})
}

// Added returns the folders that the user added to the session. The first call reads several files.
func (w *Workspace) Added() []string {
	if w.added == nil {
		return nil
	}
	return w.added()
}

const (
	systemTemps text.Words = "/tmp /var/tmp /private/tmp /private/var/tmp /dev/shm /private/var/folders"
	homeCaches  text.Words = `.cache .npm .gradle/caches .m2/repository .cargo/registry go/pkg
		Library/Caches Library/Developer/Xcode/DerivedData AppData/Local/Temp`
	tempVariables text.Words = "TMPDIR TEMP TMP XDG_CACHE_HOME"
)

// IsTemp reports whether a folder is itself a temp folder, or one of the user's caches.
func (w *Workspace) IsTemp(dir string) bool {
	if rel, inHome := fspath.Rel(w.Home, dir); systemTemps.Has(dir) || inHome && homeCaches.Has(rel) {
		return true
	}
	return slices.ContainsFunc(w.temps(), func(temp string) bool { return fspath.Same(temp, dir) })
}

// findTemps returns the temp folders that the environment names.
func (w *Workspace) findTemps() (dirs []string) {
	for name := range tempVariables.All() {
		if dir := w.resolve(w.Env.Get(name)); fspath.IsAbs(dir) && fspath.Dir(dir) != dir {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
