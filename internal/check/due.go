package check

import (
	"maps"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/config"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/shell"
	"grapnel/internal/workspace"
)

// Due is what one moment calls for.
type Due struct {
	Jobs []Job
	// Withheld would be among them if the project's file were trusted.
	Withheld []Job
	// Lapsed is set if checks that the user once trusted may be off, because their file has changed.
	Lapsed bool
}

// ForEdit returns the checks that apply to an edited file.
func ForEdit(ws *workspace.Workspace, checks []config.Check, file string) []Job {
	jobs := selected(ws, checks, config.OnEdit, []string{file})
	if len(jobs) == 0 {
		return nil
	}
	root := ws.Root(file)
	if zone, _ := ws.Locate(file); zone != workspace.Inside || !fspath.Within(root, file) {
		return nil // a folder that was added to the session is not what the project's checks are for
	}
	there := ws.At(root)
	for i := range jobs {
		jobs[i].File, jobs[i].Where = file, there
	}
	return jobs
}

// ForCommit returns the checks of the repositories that hold dirs.
// A folder that cannot be told is taken for the session's own.
func ForCommit(ws *workspace.Workspace, cfg *config.Config, dirs []string) (due Due) {
	var seen []string
	for _, dir := range dirs {
		if root := committingRoot(ws, dir); root != "" && !slices.Contains(seen, root) {
			seen = append(seen, root)
			due.add(ws, cfg, root, config.OnCommit, nil)
		}
	}
	return due
}

// committingRoot returns the root whose checks apply to a commit in dir, or "" if that lies in no repository.
func committingRoot(ws *workspace.Workspace, dir string) string {
	if !shell.Known(dir) {
		return ws.Root(ws.Cwd)
	}
	dir = fspath.Real(dir)
	repo, found := ws.Repo(dir)
	if !found {
		return ""
	}
	if own, _ := ws.Repo(ws.Root(dir)); own.Root == repo.Root {
		return ws.Root(dir) // a project may be a folder of its repository
	}
	return repo.Root
}

// ForStop returns the checks that changes to these files call for, in the project and in its worktrees.
func ForStop(ws *workspace.Workspace, cfg *config.Config, files []string) (due Due) {
	byRoot, roots := map[string][]string{}, map[string]string{}
	for _, file := range files {
		dir := fspath.Dir(file)
		if _, known := roots[dir]; !known {
			roots[dir] = checkoutOf(ws, dir)
		}
		byRoot[roots[dir]] = append(byRoot[roots[dir]], file)
	}
	delete(byRoot, "")
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		due.add(ws, cfg, root, config.OnStop, byRoot[root])
	}
	return due
}

// ForSurvey returns the commit and stop checks that are in force, and those that the project's files suggest.
func ForSurvey(ws *workspace.Workspace, cfg *config.Config) []Job {
	checks := slices.Clone(cfg.Checks)
	for _, p := range Propose(ws.Project, checks...) {
		checks = append(checks, config.Check{On: p.On, Command: p.Command})
	}
	return slices.Concat(selected(ws, checks, config.OnCommit, nil), selected(ws, checks, config.OnStop, nil))
}

// Has reports whether a configuration names a check for a moment, trusted or not, or may have done so.
func Has(cfg *config.Config, on string) bool {
	isDue := func(c config.Check) bool { return c.On == on }
	return cfg.TrustedUnreadable || slices.ContainsFunc(slices.Concat(cfg.Checks, cfg.WithheldChecks), isDue)
}

// checkoutOf returns the project, the worktree of it or the added folder that holds dir, or "".
func checkoutOf(ws *workspace.Workspace, dir string) string {
	if zone, root := ws.Locate(dir); zone == workspace.Inside {
		return root
	}
	return ""
}

// add adds the checks of the checkout at root.
func (d *Due) add(ws *workspace.Workspace, cfg *config.Config, root, on string, files []string) {
	there := ws
	if root != ws.Project {
		there = ws.At(root)
		sharesConfig := there.MainProject() == ws.MainProject() && !fspath.Exists(config.ProjectFile(there))
		if !sharesConfig {
			cfg = cfg.At(there)
		}
	}
	withheld := selected(there, cfg.WithheldChecks, on, files)
	d.Jobs = append(d.Jobs, selected(there, cfg.Checks, on, files)...)
	d.Withheld = append(d.Withheld, withheld...)
	if cfg.TrustedUnreadable || cfg.TrustLapsed && len(withheld) > 0 {
		d.Lapsed = true
	}
}

// selected returns the checks of a moment whose globs match one of the files. Without files, globs do not count.
func selected(ws *workspace.Workspace, checks []config.Check, on string, files []string) (jobs []Job) {
	for _, c := range checks {
		if c.On != on {
			continue
		}
		matches := func(file string) bool { return rule.MatchAny(ws, c.Files, file) }
		if len(c.Files) == 0 || len(files) == 0 || slices.ContainsFunc(files, matches) {
			jobs = append(jobs, Job{Check: c, Where: ws})
		}
	}
	return jobs
}
