package guard

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/place"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
)

const productionID = "production"

// placeRules are about ordinary work that lands where it should not.
var placeRules = []Rule{
	{Rule: rule.Rule{
		ID: productionID, Verdict: rule.Ask,
		Reason: "Changes rows, migrates, runs tests or stops a service in production.",
		Safer:  "point it at a database on this machine, as in `DATABASE_URL=postgres://localhost/shop_test npx vitest`",
		Stops: []string{
			"psql -h db.prod.example.com -c 'DELETE FROM orders WHERE id = 7'", "RAILS_ENV=production rails db:migrate",
			"DATABASE_URL=postgres://db.example.com/shop_live pytest", "docker --context production compose down",
		},
		Passes: []string{
			"psql -h db.prod.example.com -c 'SELECT count(*) FROM orders'", "psql products -c 'DELETE FROM tags WHERE id = 7'",
		},
	}, run: changeProduction},
	{Rule: rule.Rule{
		ID: "remote-change", Verdict: rule.Ask,
		Reason: "Changes or deletes rows, or stops a service, on another machine.",
		Safer:  "look first, as in `psql -h db.example.com -c 'SELECT * FROM orders WHERE id = 7'`",
		Stops: []string{
			"psql -h db.example.com -c 'UPDATE orders SET paid = true WHERE id = 7'", "ssh web1 systemctl stop shop",
			"kubectl --context staging scale deployment shop --replicas=0",
		},
		Passes: []string{"ssh web1 systemctl status shop", "docker exec db psql -c 'DELETE FROM orders WHERE id = 7'"},
	}, run: changeRemote},
	{Rule: rule.Rule{
		ID: "foreign-repository", Verdict: rule.Ask,
		Reason: "Posts or pushes to a repository that is none of the project's remotes.",
		Safer:  "leave the repository out, as in `gh issue create --title Bug --body Steps`, or show the user the text first",
		Stops:  []string{"gh issue create -R vendor/tool --title Bug", "gh api repos/vendor/tool/issues -f title=Bug"},
		Passes: []string{"gh issue list -R vendor/tool", "gh pr comment 12 --body Done"},
	}, Costly: true, run: postElsewhere},
}

// production returns the name which says that an effect lands in production, or "".
func (p *pass) production(e effect.Effect) string {
	return place.Production(e.Place, p.Config.IsProduction)
}

func changeProduction(p *pass) {
	for e := range p.effects(effect.Update, effect.Migrate, effect.Test, effect.Stop) {
		if p.production(e) != "" {
			p.reportPlace(e)
		}
	}
}

func changeRemote(p *pass) {
	guardsProduction := p.Config.Verdict(&rule.Rule{ID: productionID, Verdict: rule.Ask}) != rule.Off
	for e := range p.effects(effect.Update, effect.Stop) {
		hasOwnRule := guardsProduction && p.production(e) != ""
		if e.Place.Remote && !hasOwnRule {
			p.reportPlace(e)
		}
	}
}

// reportPlace reports where an effect lands, so that an approval covers whatever else lands there.
func (p *pass) reportPlace(e effect.Effect) {
	actions := map[effect.Kind]string{
		effect.Update: "changes rows", effect.Migrate: "migrates or seeds the database",
		effect.Test: "runs the tests", effect.Stop: "stops a service",
	}
	action := cmp.Or(e.Detail, actions[e.Kind])
	subject := cmp.Or(strings.TrimSpace(e.Place.Name+" "+e.Place.Database), p.production(e))
	p.report(e, diagnostic{lead: "this " + action + p.where(e), tail: ".", subjects: []string{subject}})
}

// where returns the end of a sentence that says where an effect lands, or "" for an ordinary place on this machine.
func (p *pass) where(e effect.Effect) string {
	at, production := e.Place, p.production(e)
	var phrase string
	switch {
	case at.Remote || production != "" && at.Name != "":
		phrase = " on " + at.Name
	case production == "":
		return ""
	case at.Database != "":
		phrase = " in the database " + at.Database
	}
	if at.Source != "" && phrase != "" {
		phrase += ", which " + at.Source + " names"
	}
	switch {
	case production == "":
		return phrase
	case phrase == "" && production == "production":
		return " in production"
	case phrase == "":
		return " in production (" + production + ")"
	case strings.Contains(phrase, production) || production == "production":
		return phrase + ". That is production"
	}
	return phrase + ". That is production, going by the name " + production
}

func postElsewhere(p *pass) {
	for e := range p.effects(effect.Post, effect.Push) {
		target, verb := p.repositoryOf(e), "posts"
		if e.Kind == effect.Push {
			verb = "pushes"
		}
		if target == "" || !shell.Known(target) {
			continue
		}
		// Without remotes, nothing says which repository is the project's.
		if own := p.remotesAt(p.ws.Project); len(own) == 0 || slices.Contains(own, target) {
			continue
		}
		if dir := p.folderOf(e); p.isInsideFolder(dir) && slices.Contains(p.remotesAt(dir), target) {
			continue // a submodule's
		}
		e.Safer = "" // a lease is beside the point
		p.report(e, diagnostic{
			lead: "this " + verb + " to ", target: target, tail: ", which is none of the project's remotes.",
			subjects: []string{target},
		})
	}
}

// repositoryOf returns the repository that a post or push goes to, or "" if that is plainly the project's own.
func (p *pass) repositoryOf(e effect.Effect) string {
	switch {
	case e.Kind == effect.Push && strings.Contains(e.Git.Remote, ":"):
		return program.RepositoryAt(e.Git.Remote)
	case e.Repository != effect.OwnRepository:
		return e.Repository
	case e.Remote || p.isInsideFolder(p.folderOf(e)):
		return ""
	}
	return append(p.remotesAt(p.folderOf(e)), "")[0] // of a clone of something else
}

// isInsideFolder reports whether what a folder holds is part of the project.
func (p *pass) isInsideFolder(dir string) bool { return p.isInside(effect.Effect{Path: dir + "/x"}) }

func (p *pass) folderOf(e effect.Effect) string {
	if e.Command == nil {
		return p.ws.Cwd
	}
	return e.Command.Dir
}

// remotesAt returns the repositories that the checkout around a folder has for its remotes.
func (p *pass) remotesAt(dir string) (repositories []string) {
	if repo, ok := p.ws.Repo(dir); ok {
		for _, address := range repo.RemoteURLs(p.ctx) {
			repositories = append(repositories, program.RepositoryAt(address))
		}
	}
	return repositories
}
