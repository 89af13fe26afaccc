// Package workspace says where things are: the project, home, the temp
// folders, and Grapnel's own configuration and state.
package workspace

import (
	"cmp"
	"os/user"
	"runtime"
	"slices"

	"grapnel/internal/fspath"
	"grapnel/internal/git"
	"grapnel/internal/proc"
	"grapnel/internal/state"
)

// Places within a project.
const (
	ProjectConfig  = ".claude/grapnel.toml"
	ProjectLessons = ".claude/lessons"
)

// Workspace is the setting of one hook call or command. Its paths are in
// fspath's form, with links resolved.
type Workspace struct {
	Env       proc.Env
	Cwd       string
	Start     string // where the session began: the project or a folder in it
	Project   string
	Home      string
	ConfigDir string // "" if the environment names no home
	State     state.Dir
}

// New returns the workspace of a call made in cwd.
func New(env proc.Env, cwd string) *Workspace {
	w := &Workspace{Env: env, Cwd: resolve(cwd), Home: resolve(cmp.Or(env.Get("HOME"), env.Get("USERPROFILE")))}
	w.ConfigDir = w.ownFolder("XDG_CONFIG_HOME", "APPDATA", ".config")
	w.State = state.Dir(w.ownFolder("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state"))
	if w.Home == "" {
		// The shell still expands ~, so that folder needs protecting.
		if account, err := user.Current(); err == nil {
			w.Home = resolve(account.HomeDir)
		}
	}
	w.Start = w.Cwd
	if start := env.Get("CLAUDE_PROJECT_DIR"); start != "" && start != cwd {
		w.Start = resolve(start)
	}
	w.Project = w.findProject()
	return w
}

// At returns the workspace of another project of the same user.
func (w *Workspace) At(project string) *Workspace {
	other := *w
	other.Cwd, other.Start, other.Project = project, project, project
	return &other
}

func resolve(p string) string { return fspath.Real(fspath.Clean(p)) }

func (w *Workspace) ownFolder(xdg, windows, underHome string) string {
	base := w.Env.Get(xdg)
	if base == "" && runtime.GOOS == "windows" {
		base = w.Env.Get(windows)
	}
	switch {
	case fspath.IsAbs(base):
		return fspath.Abs(resolve(base), "grapnel")
	case w.Home != "":
		return fspath.Abs(w.Home, underHome+"/grapnel")
	}
	return ""
}

// findProject returns the nearest checkout or configured folder below home.
// Without one, the project is where the session began.
func (w *Workspace) findProject() string {
	var visited string
	for dir := range fspath.Upward(w.Start) {
		if dir == w.Home || w.isTemp(dir) {
			break
		}
		if fspath.Exists(dir+"/.git") || fspath.Exists(dir+"/"+ProjectConfig) || fspath.Exists(dir+"/"+ProjectLessons) {
			return dir
		}
		// The CLI is not told where the session began, but the hooks left a trace.
		if visited == "" && w.Env.Get("CLAUDE_PROJECT_DIR") == "" && fspath.Exists(string(w.State.Project(dir))) {
			visited = dir
		}
	}
	return cmp.Or(visited, w.Start)
}

// ProjectState returns the project's own folder of state.
func (w *Workspace) ProjectState() state.Dir { return w.State.Project(w.Project) }

// MainProject is the project, or its main checkout if it is a linked worktree.
func (w *Workspace) MainProject() string {
	if repo, ok := w.Repo(w.Project); ok && repo.Root == w.Project {
		return repo.Main()
	}
	return w.Project
}

// ClaudeDir returns Claude Code's configuration folder.
func (w *Workspace) ClaudeDir() string {
	return resolve(cmp.Or(w.Env.Get("CLAUDE_CONFIG_DIR"), w.Home+"/.claude"))
}

// Repo returns the checkout that holds dir.
func (w *Workspace) Repo(dir string) (git.Repo, bool) { return git.Find(w.Env, dir) }

// Above returns dir and the folders above it, as far as they belong to its project or checkout.
func (w *Workspace) Above(dir string) (dirs []string) {
	_, top := w.Locate(dir)
	if repo, ok := w.Repo(top); ok && repo.Root != w.Home {
		top = repo.Root
	}
	for dir := range fspath.Upward(dir) {
		if fspath.Within(top, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// LocalBins returns the folders in which the project's own tools may be installed, nearest to dir first.
func (w *Workspace) LocalBins(dir string) (bins []string) {
	python := "bin"
	if runtime.GOOS == "windows" {
		python = "Scripts"
	}
	for _, dir := range w.Above(dir) {
		bins = append(bins, dir+"/node_modules/.bin", dir+"/.venv/"+python, dir+"/venv/"+python, dir+"/vendor/bin")
	}
	return bins
}

// Show returns a path as people would write it: from the project, or from ~.
func (w *Workspace) Show(p string) string {
	if rel, ok := fspath.Rel(w.Project, p); ok && rel != "." {
		return rel
	}
	if rel, ok := fspath.Rel(w.Home, p); ok {
		return fspath.Clean("~/" + rel)
	}
	return p
}

// Zone is a part of the file system with a policy of its own.
type Zone int

// The zones.
const (
	Outside Zone = iota
	Inside       // the project, or another worktree of it
	Temp         // below a temp folder or the user's caches
)

// Locate returns the zone of a path and the root of that zone. The innermost
// root decides, so a project or home within a temp folder is not temporary.
func (w *Workspace) Locate(p string) (Zone, string) {
	for dir := range fspath.Upward(p) {
		switch {
		case fspath.Same(dir, w.Project):
			return Inside, w.Project
		case w.isWorktree(dir):
			return Inside, dir
		case fspath.Same(dir, w.Home):
			if fspath.Within(w.Project, dir) {
				continue
			}
			return Outside, ""
		case dir != p && w.isTemp(dir):
			return Temp, dir
		}
	}
	return Outside, ""
}

func (w *Workspace) isWorktree(dir string) bool {
	if !fspath.Exists(dir + "/.git") {
		return false
	}
	repo, _ := w.Repo(dir)
	return repo.Main() == w.MainProject()
}

func (w *Workspace) isTemp(dir string) bool {
	if slices.Contains([]string{"/tmp", "/var/tmp", "/private/tmp", "/private/var/tmp", "/dev/shm", "/private/var/folders"}, dir) {
		return true
	}
	if rel, ok := fspath.Rel(w.Home, dir); ok &&
		slices.Contains([]string{
			".cache", ".npm", ".gradle/caches", ".m2/repository", ".cargo/registry", "go/pkg",
			"Library/Caches", "Library/Developer/Xcode/DerivedData", "AppData/Local/Temp",
		}, rel) {
		return true
	}
	return slices.ContainsFunc([]string{"TMPDIR", "TEMP", "TMP", "XDG_CACHE_HOME"}, func(name string) bool {
		temp := resolve(w.Env.Get(name))
		return fspath.Same(temp, dir) && fspath.Dir(temp) != temp
	})
}
