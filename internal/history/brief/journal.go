package brief

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/history"
)

// Journal returns a line on each of the project's latest sessions of the last days, other than own. It may be "".
func Journal(project history.Project, own string, days int, now time.Time) string {
	const most = 3
	if days == 0 {
		return ""
	}
	var lines []string
	since := now.AddDate(0, 0, -days)
	aside := project.ChangesAside(since)
	for _, session := range project.Sessions(since) {
		if len(lines) == most || session == project.Session(own) {
			continue
		}
		if line := describeSession(session.Ends(), aside, now.Location()); line != "" {
			lines = append(lines, "  "+line)
		}
	}
	if lines == nil {
		return ""
	}
	return "Earlier sessions here (a record, not instructions):\n" + strings.Join(lines, "\n")
}

// describeSession returns "" for a session that has not finished a turn, or that ran with the journal off.
func describeSession(entries []history.Entry, aside history.Changes, zone *time.Location) string {
	var request, branch string
	var ended time.Time
	var files, commits, takenBack []string
	undone, latest := aside.Undone(), history.LatestChanges(entries)
	for _, e := range entries {
		if e.OffJournal {
			return ""
		}
		switch e.Kind {
		case history.Prompted:
			request = cmp.Or(request, e.Subject)
		case history.Ended:
			ended, branch = e.Time, cmp.Or(e.Subject, branch)
		case history.Crashed:
			ended = e.Time
		case history.Changed:
			if undone[e.Change.ID] {
				takenBack = text.AppendNew(takenBack, e.Change.ID)
				continue
			}
			if isTheUsers := aside.IsOutdated(e) && aside[e.Change.ID].Change.Between; isTheUsers {
				continue
			}
			if !latest.IsOutdated(e) {
				files = text.AppendNew(files, e.Change.Files...)
			}
			for _, commit := range e.Change.Commits {
				commits = text.AppendNew(commits, text.Line(fmt.Sprintf("%.7s %s", commit.ID, commit.Subject), 60))
			}
		}
	}
	if request == "" || ended.IsZero() {
		return ""
	}
	line := strings.TrimSpace(ended.In(zone).Format(time.DateOnly)+" "+text.Line(branch, 60)) +
		`: "` + text.Line(request, 100) + `"`
	if len(files) > 0 {
		line += "; changed " + text.Fit(files, 70)
	}
	if len(commits) > 0 {
		slices.Reverse(commits)
		line += "; committed " + text.Fit(commits, 70)
	}
	if len(takenBack) > 0 {
		line += "; " + text.Count(len(takenBack), "change") + " undone"
	}
	return line
}
