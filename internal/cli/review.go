package cli

import (
	"os"
	"strings"

	"grapnel/internal/review"
	"grapnel/internal/text"
	"grapnel/internal/transcript"
)

type reflectCmd struct {
	Transcript string `placeholder:"FILE" help:"A transcript; by default, that of this session or else the project's latest."`
}

func (c *reflectCmd) Run(a *app) (err error) {
	if c.Transcript == "" {
		if c.Transcript, err = transcript.Current(a.ws); err != nil {
			return err
		}
	}
	file, err := os.Open(c.Transcript)
	if err != nil {
		return err
	}
	defer file.Close()
	found, err := transcript.Sift(file)
	if err != nil {
		return err
	}
	for _, e := range found.Evidence {
		excerpt := a.secrets().Excerpt
		e.Tool, e.Subject, e.Worked = excerpt(e.Tool, 60), excerpt(e.Subject, 160), excerpt(e.Worked, 160)
		e.Detail, e.Said = excerpt(e.Detail, 200), excerpt(e.Said, 300)
	}
	return report(a, found, func() {
		a.say("%s of evidence in %s.", text.Count(len(found.Evidence), "piece"), text.Count(found.Calls, "call"))
		for _, e := range found.Evidence {
			if a.say("\n%s: %s", e.Kind, strings.TrimSpace(e.Tool+" "+e.Subject)); e.Edits > 0 {
				a.say("  edited %s", text.Count(e.Edits, "time"))
			}
			a.table(withValues([][]string{{"  result", e.Detail}, {"  then worked", e.Worked}, {"  user said", e.Said}}))
		}
		if found.Omitted+found.Skipped > 0 {
			a.say("\nLeft out: %s of evidence, and %s.", text.Count(found.Omitted, "earlier piece"), text.Count(found.Skipped, "unreadable record"))
		}
	})
}

type harvestCmd struct{}

func (harvestCmd) Run(a *app) error {
	crop := review.Harvest(a.ws)
	return report(a, crop, func() {
		a.warn(crop.Problems...)
		a.say("%s of lessons in %s.", text.Count(len(crop.Groups), "group"), text.Count(len(crop.Projects), "project"))
		for _, group := range crop.Groups {
			heading := "In " + text.Count(group.Projects, "project")
			if group.Promoted != "" {
				heading += ", already promoted as " + group.Promoted
			}
			a.say("\n%s:", heading)
			for _, item := range group.Lessons {
				a.say("  %s: %s\n    %s; %s; %s", item.ID, item.Text, item.Project, trigger(item.Lesson), tally(item.Counts))
			}
		}
	})
}

type pruneCmd struct{}

func (pruneCmd) Run(a *app) error {
	audit := review.Prune(a.ctx, a.ws, a.now)
	return report(a, audit, func() {
		a.warn(audit.Problems...)
		a.say("%s. Those that always load take %d of %s.", text.Count(len(audit.Lessons), "lesson"), audit.Loaded, text.Count(audit.Budget, "character"))
		for _, l := range audit.Lessons {
			a.say("\n%s (%s): %s\n  %s; %s; %s", l.ID, l.Scope, l.Text, trigger(l.Lesson), text.Count(l.Characters, "character"), tally(l.Counts))
			for _, concern := range l.Concerns {
				a.say("  %s: %s", concern.Kind, concern.Detail)
			}
		}
		if len(audit.Memory) > 0 {
			a.say("\nClaude Code's own instructions:")
		}
		for _, m := range audit.Memory {
			a.say("  %s: %s, %s", m.File, text.Count(m.Lines, "line"), text.Count(m.Characters, "character"))
		}
	})
}
