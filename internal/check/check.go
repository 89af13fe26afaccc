// Package check runs the project's own [[check]] commands: after an edit, and before a commit.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/config"
	"grapnel/internal/fspath"
	"grapnel/internal/plan"
	"grapnel/internal/proc"
	"grapnel/internal/rule"
	"grapnel/internal/shell"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// Timeouts, in seconds, of a check that sets none.
const (
	commitSeconds = 120
	editSeconds   = 30
)

// Failure is a check that did not pass.
type Failure struct {
	Summary string `json:"summary"` // such as "`go test ./...` failed (exit status 1)"
	Output  string `json:"output"`  // neither capped nor redacted
}

// OnEdit runs the checks that apply to an edited file.
func OnEdit(ctx context.Context, ws *workspace.Workspace, checks []config.Check, file string) (failures []Failure) {
	for _, c := range checks {
		if c.On != config.OnEdit || len(c.Files) > 0 && !rule.MatchAny(ws, c.Files, file) {
			continue
		}
		if zone, _ := ws.Locate(file); zone == workspace.Inside {
			failures = append(failures, run(ctx, ws, c, file, editSeconds)...)
		}
	}
	return failures
}

// OnCommit runs the checks of each repository that the commands commit to, up to the first failure.
func OnCommit(ctx context.Context, ws *workspace.Workspace, cfg *config.Config, commits []plan.Commit) []Failure {
	var done []string
	for _, commit := range commits {
		there, checks := checksAt(ws, cfg, commit.Dir)
		if slices.Contains(done, there.Project) {
			continue
		}
		done = append(done, there.Project)
		for _, c := range checks {
			if c.On != config.OnCommit {
				continue
			}
			if failures := run(ctx, there, c, "", commitSeconds); failures != nil {
				return failures
			}
		}
	}
	return nil
}

// checksAt returns the project that a commit in dir belongs to, and its checks.
// A folder that cannot be told is taken for the session's own.
func checksAt(ws *workspace.Workspace, cfg *config.Config, dir string) (*workspace.Workspace, []config.Check) {
	repo, found := ws.Repo(fspath.Real(dir))
	own, _ := ws.Repo(ws.Project)
	switch there := ws.At(repo.Root); {
	case !shell.Known(dir) || found && repo.Root == own.Root:
		return ws, cfg.Checks
	case !found:
		return there, nil
	case repo.Main() == ws.MainProject() && !fspath.Exists(config.ProjectFile(there)):
		return there, cfg.Checks
	default:
		return there, cfg.At(there).Checks
	}
}

func run(ctx context.Context, ws *workspace.Workspace, c config.Check, file string, seconds int) []Failure {
	seconds = cmp.Or(c.Timeout, seconds)
	ctx, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	args, from := slices.Clone(c.Command), ws.Project
	if file != "" {
		from = fspath.Dir(file)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "{file}", file)
		}
	}
	out, err := proc.Cmd{Args: args, Dir: ws.Project, Env: ws.Env, Prefer: ws.LocalBins(from), Log: true}.Run(ctx)
	if err == nil {
		return nil
	}
	outcome := fmt.Sprintf("failed (%v)", err)
	if errors.Is(err, context.DeadlineExceeded) {
		outcome = "timed out after " + text.Count(seconds, "second")
	}
	name := strings.ReplaceAll(strings.Join(c.Command, " "), "{file}", ws.Show(file))
	return []Failure{{"`" + text.Line(name, 120) + "` " + outcome, out.Stdout}}
}
