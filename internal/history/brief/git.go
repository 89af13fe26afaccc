// Package brief tells Claude where it stands: the state of the repository, the time, and what earlier sessions did.
package brief

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
	"grapnel/internal/git"
	"grapnel/internal/workspace"
)

const gitTime = 3 * time.Second

// Git describes the checkout that holds the working folder, in about 1 KB.
// It is "" outside one, and without git.
func Git(ctx context.Context, ws *workspace.Workspace) string {
	repo, ok := ws.Repo(ws.Cwd)
	if !ok {
		return ""
	}
	repo = repo.Top()
	ctx, cancel := context.WithTimeout(ctx, gitTime)
	defer cancel()
	var commits []git.CommitInfo
	var stashes []git.ReflogEntry
	listed := make(chan error)
	go func() {
		listed <- proc.Contain(func() error {
			commits = repo.RecentCommits(ctx, 3)
			stashes, _ = repo.StashEntries(ctx) // the status tells of a failure
			return nil
		})
	}()
	status, err := repo.Overview(ctx)
	<-listed
	if errors.Is(err, proc.ErrNotInstalled) {
		return ""
	}
	facts := position(repo.Branch(ctx), status, err == nil)
	if len(stashes) > 0 {
		facts = append(facts, text.Count(len(stashes), "stash"))
	}
	if main := repo.Main(); main != repo.Root {
		facts = append(facts, "linked worktree of "+text.Line(ws.Show(main), 80))
	}
	lines := []string{"Git: " + strings.Join(facts, "; ") + "."}
	if op := repo.Operation(ctx); op != "" {
		lines = append(lines, "In progress: "+op+".")
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		lines = append(lines, fmt.Sprintf("Changes: unknown, since git status took over %v.", gitTime))
	case err != nil:
		lines = append(lines, "Changes: unknown ("+text.Line(err.Error(), 160)+").")
	default:
		lines = append(lines, changes(status.Changes)...)
	}
	if len(commits) > 0 {
		lines = append(lines, "Recent commits:")
	}
	for _, commit := range commits {
		lines = append(lines, "  "+text.Line(fmt.Sprintf("%.7s %s", commit.ID, commit.Subject), 80))
	}
	return strings.Join(lines, "\n")
}

// position describes the branch, and how it stands to its upstream. The status counts only if it is known.
func position(branch string, status git.Status, known bool) []string {
	facts := []string{"branch " + text.Line(branch, 80)}
	if branch == "" {
		facts[0] = strings.TrimSuffix(fmt.Sprintf("detached HEAD at %.7s", status.Commit), " at ")
	}
	switch upstream := text.Line(status.Upstream, 80); {
	case known && status.Commit == "":
		facts = append(facts, "no commits yet")
	case upstream == "":
	case !status.Compared:
		facts = append(facts, "its upstream "+upstream+" is gone")
	case status.Ahead+status.Behind == 0:
		facts = append(facts, "level with "+upstream)
	default:
		facts = append(facts, fmt.Sprintf("%d ahead and %d behind %s", status.Ahead, status.Behind, upstream))
	}
	return facts
}

func changes(all []git.Change) (lines []string) {
	byLabel := map[string][]string{}
	for _, change := range all {
		label := "Untracked"
		if change.Conflict {
			label = "Conflicted"
		} else if change.Tracked() {
			label = "Changed"
		}
		byLabel[label] = append(byLabel[label], change.Path)
	}
	for _, label := range []string{"Conflicted", "Changed", "Untracked"} {
		if paths := byLabel[label]; len(paths) > 0 {
			lines = append(lines, label+": "+text.Fit(paths, 450/len(byLabel)))
		}
	}
	if lines == nil {
		return []string{"Working tree clean."}
	}
	return lines
}

// Branch returns the name of the branch in the working folder, or "" outside a checkout.
func Branch(ctx context.Context, ws *workspace.Workspace) string {
	repo, ok := ws.Repo(ws.Cwd)
	if !ok {
		return ""
	}
	return cmp.Or(text.Line(repo.Branch(ctx), 80), "(detached HEAD)")
}
