package guard

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git/loss"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
	"grapnel/internal/workspace"
)

// fileRules protect the files that lie beyond the project.
var fileRules = []Rule{
	{Rule: rule.Rule{
		ID: "delete-outside", Verdict: rule.Ask,
		Reason: "Deletes outside the project and the temp folders, or on another machine.",
		Safer:  "keep scratch files in a temp folder, as from `mktemp -d`",
		Stops:  []string{"rm ~/notes.txt", "rm -rf ../other", "ssh web1 rm -rf /srv/uploads"},
		Passes: []string{"rm -rf /tmp/work", `d=$(mktemp -d); rm -rf "$d"`, "rm -rf ~/.cache/pip"},
	}, run: deleteOutside},
	{Rule: rule.Rule{
		ID: "overwrite-outside", Verdict: rule.Ask,
		Reason: "Overwrites an existing file outside the project and the temp folders.",
		Safer:  "choose a new name, as in `cp docs/guide.md ~/Documents/guide.md`",
		Stops:  []string{"cp docs/guide.md ~/Documents/tax.pdf", "echo draft > ~/Documents/tax.pdf"},
		Passes: []string{"echo draft > ~/Documents/draft.txt", "cp -n docs/guide.md ~/Documents/tax.pdf"},
	}, run: overwriteOutside},
	{Rule: rule.Rule{
		ID: "remote-overwrite", Verdict: rule.Ask,
		Reason: "Copies the whole project, or its data, over what another machine holds.",
		Safer:  "copy only what is deployed, as in `rsync -a build/ web1:/srv/shop/public/`",
		Stops:  []string{"rsync -a ./ web1:/srv/shop/", "scp data/shop.sqlite web1:/srv/shop/data/"},
		Passes: []string{"rsync -a src/ web1:/srv/shop/src/", "scp -r docs web1:/tmp/shop"},
	}, Costly: true, run: overwriteRemote},
	{Rule: rule.Rule{
		ID: "unresolved-target", Verdict: rule.Ask,
		Reason: "Destroys something that is known only once the command runs.",
		Safer:  "write the target out, as in `rm -rf ./build`",
		Stops:  []string{`rm -rf "$OUT"/*`, "cat list.txt | xargs rm", `cd "$REPO" && git reset --hard`},
		Passes: []string{`OUT=build; rm -rf "$OUT"/*`, `rm -rf "/tmp/run-$RUN_ID"`},
	}, Undoable: true, run: destroyUnresolved},
}

// deletes yields what is deleted for good. Emptying many files at once is as good as deleting them.
func (p *pass) deletes(yield func(effect.Effect) bool) {
	for e := range p.effects(effect.Delete, effect.Mirror, effect.Replace) {
		isDelete := e.Kind != effect.Replace || e.Source == effect.Nothing && e.Bulk
		if isDelete && !yield(e) {
			return
		}
	}
}

// isInside reports whether an effect lands in the project, or in a folder that counts as part of it.
func (p *pass) isInside(e effect.Effect) bool {
	if !e.Local() {
		return false
	}
	zone, root := p.ws.Locate(e.Path)
	takesWholeRoot := e.Path == root && !e.Within && !fspath.Within(p.ws.Project, root)
	return zone == workspace.Inside && !takesWholeRoot
}

func deleteOutside(p *pass) {
	p.reportDestroyed(effect.Account)
	made := map[string]bool{}
	for e := range p.effects() {
		if e.Kind.Writes() && e.Local() && !fspath.Exists(e.Path) {
			made[e.Path] = true
		}
	}
	for e := range p.deletes {
		lead := "this deletes "
		if e.Within {
			lead = "this deletes files in "
		}
		switch {
		case p.isDeniedAsProtected(e):
		case e.Remote && isRemoteLoss(e):
			p.reportPath(e, lead, cmp.Or(p.where(e), " in a container")+".")
		case e.Local() && !p.isInside(e) && !p.isHarmlessDelete(e, made):
			p.reportPath(e, lead, ", outside the project.")
		}
	}
}

func isRemoteLoss(e effect.Effect) bool {
	isLarge := e.Tree || e.Bulk || isSystemFile(e.Path)
	return isLarge && !loss.LooksDisposable(e.Path) || strings.TrimRight(e.Path, "/") == "/tmp"
}

// isHarmlessDelete judges a delete outside the project. Made holds what the call itself creates.
func (p *pass) isHarmlessDelete(e effect.Effect, made map[string]bool) bool {
	inner := e.Path // a search of a temp folder deletes inside it
	if e.Within {
		inner += "/x"
	}
	failsOnFolder := !e.Tree && !e.Within && fspath.IsDir(e.Path)
	if p.zone(inner) == workspace.Temp || failsOnFolder || loss.IsGenerated(path.Base(e.Path)) {
		return true
	}
	for dir := range fspath.Upward(e.Path) {
		if made[dir] {
			return true
		}
	}
	return p.isInMissingFolder(e) || p.holdsOnlyOwnWork(e.Path)
}

// isInMissingFolder reports whether a single file, or build output, is deleted in a folder that is not there.
func (p *pass) isInMissingFolder(e effect.Effect) bool {
	if fspath.Exists(fspath.Dir(e.Path)) || isSystemFile(e.Path) {
		return false
	}
	mayAppear := slices.ContainsFunc(p.Commands, program.AttachesFolder)
	isSingle := !e.Tree && !e.Bulk
	return !mayAppear && (isSingle || loss.LooksDisposable(path.Base(e.Path)))
}

// holdsOnlyOwnWork reports whether there are files at or under a path, and the agent made them all in this turn.
func (p *pass) holdsOnlyOwnWork(root string) bool {
	own := false
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return p.ctx.Err()
		}
		own = err == nil && p.isOwnWork(filepath.ToSlash(file))
		if !own {
			return fs.SkipAll
		}
		return nil
	})
	return own && p.ctx.Err() == nil
}

func overwriteOutside(p *pass) {
	// The line may itself move a file away, or into the way.
	occupied, movedAway := map[string]bool{}, map[string]bool{}
	for e := range p.effects(effect.Replace, effect.Move, effect.Delete) {
		if !e.Local() {
			continue
		}
		if e.Kind != effect.Replace {
			movedAway[e.Named], occupied[e.Path] = e.Kind == effect.Move, false
			continue
		}
		holdsWork, isKnown := occupied[e.Path]
		if p.zone(e.Path) == workspace.Outside && (holdsWork || !isKnown && p.holdsUserData(e)) {
			p.reportPath(e, "this overwrites ", ", outside the project.")
		}
		occupied[e.Path] = movedAway[e.From]
	}
	for e := range p.effects(effect.Edit) {
		if e.Command == nil || !e.Local() { // a file tool shows the user just what it changes
			continue
		}
		isCopy := func(other effect.Effect) bool { return other.From == e.Named }
		if p.zone(e.Path) == workspace.Outside && !slices.ContainsFunc(p.Effects, isCopy) && p.holdsUserData(e) {
			p.reportPath(e, "this rewrites ", ", outside the project, and keeps no copy.")
		}
	}
}

// holdsUserData reports whether a file that is overwritten holds something of the user's that no other rule is about.
func (p *pass) holdsUserData(e effect.Effect) bool {
	info, err := os.Stat(e.Path)
	hasContent := err == nil && info.Mode().IsRegular() && info.Size() > 0
	if !hasContent || loss.IsLitter(e.Path) {
		return false
	}
	hasOwnRule := p.overwritesSystem(e) || p.isOwnFile(e) || p.secrets.IsFile(e.Path)
	return !hasOwnRule && !p.isAgentNote(e.Path) && !p.isOwnWork(e.Path)
}

func overwriteRemote(p *pass) {
	for e := range p.effects(effect.Replace) {
		runsHere := e.Command == nil || !e.Command.Remote
		fromHere := runsHere && e.From != "" && shell.Known(e.From)
		toTemp := fspath.Within("/tmp", e.Path) || fspath.Within("/var/tmp", e.Path)
		if !e.Remote || !fromHere || toTemp {
			continue
		}
		const over = " over whatever another machine holds at "
		switch data, err := p.assessor.Data(p.ctx, e.From, e.Excludes); {
		case err != nil:
			p.fail(e.Command, err)
		case fspath.Within(e.From, p.ws.Project) && e.Excludes == nil:
			p.reportPath(e, "this copies the whole project"+over, ".")
		case len(data) > 0:
			p.reportPath(e, "this copies "+p.list(data)+over, ".")
		}
	}
}

func destroyUnresolved(p *pass) {
	for e := range p.deletes {
		isScratchFile := e.Command != nil && e.Command.Inline && !e.Tree // programs remove their own all the time
		if !e.Remote && !shell.Known(e.Path) && !isScratchFile {
			p.report(e, diagnostic{
				lead: "this deletes ", target: p.show(e.Path), tail: ", and what that is cannot be told beforehand.",
				safer: "write the target out",
			})
		}
	}
	for e := range p.effects(effect.Discard) {
		if isUnresolved(e) {
			p.report(e, diagnostic{lead: "what ", target: p.actor(e), tail: " would discard cannot be told beforehand."})
		}
	}
}

func isUnresolved(e effect.Effect) bool {
	g := e.Git
	if e.Remote || g.Merged {
		return false
	}
	return !shell.Known(g.Dir+strings.Join(g.Branches, "")) || !fspath.IsDir(g.Dir) && !g.Scratch
}
