package guard

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"grapnel/internal/effect"
	"grapnel/internal/fspath"
	"grapnel/internal/loss"
	"grapnel/internal/rule"
	"grapnel/internal/shell"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// few is how many unsaved files one call may delete by name, leaving them to undo.
const few = 10

// A batch is the deletes in the project that come from one script, or from the call itself.
type batch struct {
	command     *shell.Command
	bulk, named []string
}

// checkDeletes applies the rules that depend on where a delete lands and what is there.
func (j *judgement) checkDeletes(ctx context.Context) {
	var batches []*batch
	made := map[string]bool{}
	for _, e := range j.Effects {
		if e.Kind.Writes() && e.Local() && !fspath.Exists(e.Path) {
			made[e.Path] = true
		}
		empties := e.Kind == effect.Replace && e.Bulk && e.Command != nil && text.Words("truncate : true").Has(e.Command.Name)
		if e.Command == nil || e.Kind != effect.Delete && !empties || !j.landsInProject(e, made) {
			continue
		}
		i := slices.IndexFunc(batches, func(b *batch) bool { return b.command.Script == e.Command.Script })
		if i < 0 {
			i, batches = len(batches), append(batches, &batch{command: e.Command})
		}
		switch b, folder := batches[i], fspath.IsDir(e.Path) && fspath.Real(e.Path) == e.Path; {
		case folder && !e.Tree: // it fails, or removes only an empty folder
		case folder || e.Bulk:
			b.bulk = append(b.bulk, e.Path)
		default:
			b.named = append(b.named, e.Path)
		}
	}
	for _, b := range batches {
		if len(b.named) > few {
			b.bulk = append(b.bulk, b.named...)
		}
		if lost, err := j.Assessor.Deleting(ctx, b.bulk); err != nil {
			j.Fail(b.command, err)
		} else {
			j.objectToLoss(rule.DeleteUnsaved, b.command, "this would delete", lost)
		}
	}
}

// landsInProject judges a delete that lands anywhere else.
func (j *judgement) landsInProject(e effect.Effect, made map[string]bool) bool {
	c, shown := e.Command, text.Line(j.ws.Show(e.Path), 120)
	if e.Remote() {
		if (e.Tree || e.Bulk || isSystemFile(e.Path)) && !loss.LooksDisposable(e.Path) || strings.TrimRight(e.Path, "/") == "/tmp" {
			j.Object(rule.DeleteOutside, c, "this deletes %s on another machine or in a container.", strings.TrimPrefix(shown, shell.Unknown("PWD")+"/"))
		}
		return false
	}
	if !shell.Known(e.Path) {
		if !c.Inline || e.Tree { // programs remove their own scratch files all the time
			j.Object(rule.UnresolvedTarget, c, "this deletes %s, and what that is cannot be told beforehand.", shown)
		}
		return false
	}
	zone, root := j.ws.Locate(e.Path)
	if zone == workspace.Inside && (e.Path != root || root == j.ws.Project) {
		return true
	}
	if e.Within {
		zone, _ = j.ws.Locate(e.Path + "/x")
	}
	if loss.IsGenerated(path.Base(e.Path)) {
		return false
	}
	for dir := range fspath.Upward(e.Path) {
		if made[dir] {
			return false
		}
	}
	// In a folder that is not there, a single file or build output is a harmless slip.
	if !fspath.Exists(fspath.Dir(e.Path)) && !isSystemFile(e.Path) && (!e.Tree && !e.Bulk || loss.LooksDisposable(path.Base(e.Path))) &&
		!slices.ContainsFunc(j.Commands, func(other *shell.Command) bool { return text.Words("mount sshfs ln").Has(other.Name) }) {
		return false
	}
	if zone != workspace.Temp && (e.Tree || e.Within || !fspath.IsDir(e.Path)) {
		j.Object(rule.DeleteOutside, c, "this deletes %s%s, outside the project, where undo does not reach.", map[bool]string{true: "files in "}[e.Within], shown)
	}
	return false
}

// checkDiscards asks git what its own commands would throw away.
func (j *judgement) checkDiscards(ctx context.Context) {
	for _, d := range j.Discards {
		c := d.Command
		if c.Remote {
			j.Object(rule.GitDiscard, c, "%s may discard work on another machine.", quoted(c))
			continue
		}
		// An unknown pathspec may be any, which matters only if there is something to lose.
		if !shell.Known(strings.Join(d.Pathspecs, "")) {
			d.Pathspecs = nil
		}
		var out loss.Discarded
		err := loss.ErrNoRepository
		if shell.Known(d.Dir + strings.Join(d.Branches, "")) {
			out, err = j.Assessor.Discarding(ctx, d)
		}
		switch {
		case errors.Is(err, loss.ErrNoRepository):
			// After a cd that is sure to fail, it does not run at all.
			unreached := d.Dir == c.Dir && shell.Known(d.Dir) && j.Commands[0].Name == "cd" && !fspath.Exists(d.Dir)
			if !j.isScratch(d.Dir) && !unreached || !shell.Known(strings.Join(d.Branches, "")) {
				j.Object(rule.UnresolvedTarget, c, "what %s would discard cannot be told beforehand.", quoted(c))
			}
		case err != nil:
			j.Fail(c, err)
		default:
			j.Discarded, j.Refs = append(j.Discarded, out.Paths...), append(j.Refs, out.Refs...)
			j.objectToRefs(c, out.Refs)
			j.objectToLoss(rule.GitDiscard, c, quoted(c)+" would discard", out.Loss)
		}
	}
}

// isScratch reports whether a folder that is not there yet is temporary, or made by the line itself.
func (j *judgement) isScratch(dir string) bool {
	zone, _ := j.ws.Locate(dir)
	return shell.Known(dir) && slices.ContainsFunc(j.Commands, func(c *shell.Command) bool {
		return text.Words("clone init worktree").Has(c.Git().Verb) && !slices.Contains(c.Args, "remove") || c.Name == "mktemp" && zone == workspace.Temp
	})
}

func (j *judgement) objectToLoss(id string, c *shell.Command, lead string, lost loss.Loss) {
	j.Unsaved = append(j.Unsaved, lost.Files...)
	for _, root := range lost.Repositories {
		j.Unsaved = append(j.Unsaved, root+"/.git")
	}
	var secrets, others []string
	for _, file := range lost.Files {
		if j.secrets.IsFile(file) {
			secrets = append(secrets, file)
		} else {
			others = append(others, file)
		}
	}
	var parts []string
	if n := len(others); n > 0 {
		count := text.Count(min(n, loss.MaxFiles), "file")
		if n > loss.MaxFiles {
			count = "over " + count
		}
		parts = append(parts, "unsaved work in "+count+" ("+j.names(others)+")")
	}
	if len(secrets) > 0 {
		parts = append(parts, text.Count(len(secrets), "secret file")+" ("+j.names(secrets)+")")
	}
	if len(lost.Repositories) > 0 {
		parts = append(parts, "unpushed commits in "+j.names(lost.Repositories))
	}
	if len(parts) > 0 {
		j.Object(id, c, "%s %s.", lead, strings.Join(parts, " and "))
	}
}

func (j *judgement) objectToRefs(c *shell.Command, refs []loss.Ref) {
	var dropped []string
	for _, ref := range refs {
		switch {
		case ref.Name == loss.StashRef:
			dropped = append(dropped, `the stash "`+text.Line(ref.Subject, 50)+`"`)
		case ref.Unmerged > 0:
			dropped = append(dropped, "branch "+strings.TrimPrefix(ref.Name, "refs/heads/")+" with "+text.Count(ref.Unmerged, "unmerged commit"))
		}
	}
	if len(dropped) > 0 {
		j.Object(rule.GitHistory, c, "this would drop %s.", text.List(dropped, 3))
	}
}
