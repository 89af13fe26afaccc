package workspace

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
)

// Places within a project.
const (
	ProjectConfig  = ".claude/grapnel.toml"
	ProjectLessons = ".claude/lessons"
)

// A folder that has lost its .git stays a project for this long, so that undo can bring .git back.
const lostGitGrace = 7 * 24 * time.Hour

// findProject returns the nearest checkout or configured folder below home.
// Without one, the project is where the session began.
func (w *Workspace) findProject(startKnown bool) string {
	var visited string
	for dir := range fspath.Upward(w.Start) {
		if dir == w.Home || w.IsTemp(dir) {
			break
		}
		if isProjectRoot(dir) {
			return dir
		}
		folder := w.State.Project(dir)
		if !fspath.Exists(string(folder)) {
			continue
		}
		if visit, _ := folder.Record(); visit.Checkout || time.Since(visit.GitLost) < lostGitGrace {
			return dir
		}
		if !startKnown { // the CLI is not told where the session began, but the hooks left a trace
			visited = cmp.Or(visited, dir)
		}
	}
	return cmp.Or(visited, w.Start)
}

func isProjectRoot(dir string) bool {
	return fspath.Exists(dir+"/.git") || fspath.Exists(dir+"/"+ProjectConfig) || fspath.Exists(dir+"/"+ProjectLessons)
}

func (w *Workspace) setProject(root string) {
	w.Project = root
	w.roots = new(sync.Map)
	w.place = sync.OnceValue(func() state.Place { return w.placeOf(root) })
	w.stores = sync.OnceValue(func() stores { return w.findStores(w.State.Find) })
}

func (w *Workspace) placeOf(root string) state.Place {
	place := state.Place{Root: root, Identity: fspath.Identity(root)}
	repo, inGit := w.Repo(root)
	if !inGit {
		return place
	}
	place.Checkout = repo.Root == root
	if main := repo.Main(); main != repo.Root {
		below, _ := fspath.Rel(repo.Root, root) // a project may be one folder of a larger repository
		place.Main = fspath.Abs(main, below)
	}
	return place
}

// stores is the folders of state of one checkout, and of its whole project.
type stores struct{ checkout, project state.Dir }

func (w *Workspace) findStores(find func(state.Place) state.Visit) stores {
	own := find(w.place())
	if own.Main == "" {
		return stores{checkout: own.Dir, project: own.Dir}
	}
	return stores{checkout: own.Dir, project: find(w.placeOf(own.Main)).Dir}
}

// Visit records that a hook ran in the project. Call it before the workspace is shared between goroutines.
func (w *Workspace) Visit(now time.Time) {
	found := w.findStores(func(place state.Place) state.Visit { return w.State.Visit(place, now) })
	w.stores = func() stores { return found }
}

// ProjectState returns the project's folder of state, which its linked worktrees share. It
// follows a renamed project, outlasts the loss of .git or of the whole folder, and is never a copy's.
func (w *Workspace) ProjectState() state.Dir { return w.stores().project }

// CheckoutState returns the folder of state of this checkout alone. But for a linked worktree, it is ProjectState.
func (w *Workspace) CheckoutState() state.Dir { return w.stores().checkout }

// WorktreeStates returns the CheckoutState of each of the project's linked worktrees, removed ones included.
func (w *Workspace) WorktreeStates() (dirs []state.Dir) {
	project, _ := w.ProjectState().Record()
	roots := slices.Concat(project.Former, []string{cmp.Or(project.Root, w.MainProject())})
	for _, visit := range w.State.Visits() {
		if visit.Identity == "" && visit.Main == "" { // older records hold only the root
			visit.Main = w.placeOf(visit.Root).Main
		}
		if slices.Contains(roots, visit.Main) {
			dirs = append(dirs, visit.Dir)
		}
	}
	if own := w.CheckoutState(); own != w.ProjectState() && !slices.Contains(dirs, own) {
		dirs = append(dirs, own)
	}
	return dirs
}

// FormerPaths returns the roots that MainProject had before it was renamed, oldest first.
func (w *Workspace) FormerPaths() []string {
	project, _ := w.ProjectState().Record() // without a record, no rename was followed
	return project.Former
}

// MainProject is the project, or its main checkout if it is a linked worktree.
func (w *Workspace) MainProject() string { return cmp.Or(w.place().Main, w.Project) }

// Shared returns the path of a file or folder that worktrees share, such as ProjectConfig.
// A linked worktree has its own if that exists, and otherwise the main checkout's.
func (w *Workspace) Shared(name string) string {
	own := fspath.Abs(w.Project, name)
	if main := w.MainProject(); main != w.Project && !fspath.Exists(own) {
		return fspath.Abs(main, name)
	}
	return own
}
