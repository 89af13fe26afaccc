package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/config"
)

// Totals counts what happened in some turns.
type Totals struct {
	Files        int `json:"files"` // each once
	Added        int `json:"added"` // lines, summed over the turns
	Removed      int `json:"removed"`
	Databases    int `json:"databases,omitempty"` // each once
	Commits      int `json:"commits"`
	Losses       int `json:"losses"`  // calls whose lost work has not been brought back
	Stopped      int `json:"stopped"` // calls that did not run
	Masked       int `json:"masked"`  // secrets, each once
	Lessons      int `json:"lessons"` // each once
	Irreversible int `json:"irreversible"`
	Weakened     int `json:"weakened"` // files that still demand less
	// Checks is the worst among the latest results of the checks; "" if there were none.
	Checks Result `json:"checks,omitempty"`
	// AlreadyFailing is set if checks fail, and each of them did so before its turn.
	AlreadyFailing bool `json:"already_failing,omitempty"`
}

func total(turns ...Turn) (sum Totals) {
	files, masked, lessons := map[string]bool{}, map[string]bool{}, map[string]bool{}
	databases := map[string]bool{}
	for _, t := range turns {
		for _, d := range t.Databases {
			databases[d.Address+d.Name] = true
		}
		sum.Commits += len(t.Commits)
		for _, file := range t.Files {
			files[file.Path] = true
			sum.Added += file.Added
			sum.Removed += file.Removed
		}
		for _, loss := range t.Lost {
			if !loss.Undone {
				sum.Losses++
			}
		}
		sum.Irreversible += len(t.Irreversible)
		for _, w := range t.Weakened {
			if !w.Reverted {
				sum.Weakened++
			}
		}
		for _, stop := range t.Stopped {
			if isWaiting := t.Status == Waiting && stop.Command == t.waitsOn; !stop.Approved && !isWaiting {
				sum.Stopped += stop.Times
			}
		}
		for _, name := range t.Masked {
			masked[name] = true
		}
		for _, lesson := range t.Lessons {
			lessons[lesson.ID] = true
		}
	}
	sum.Files, sum.Masked, sum.Lessons = len(files), len(masked), len(lessons)
	sum.Databases = len(databases)
	latest := latestChecks(turns)
	for _, result := range []Result{Passed, Skipped, Failed} {
		if slices.ContainsFunc(latest, func(c checkInTurn) bool { return c.Result == result }) {
			sum.Checks = result
		}
	}
	isNewFailure := func(c checkInTurn) bool { return c.Result == Failed && !c.AlreadyFailing }
	sum.AlreadyFailing = sum.Checks == Failed && !slices.ContainsFunc(latest, isNewFailure)
	return sum
}

type checkInTurn struct {
	Check
	turn *Turn
}

// latestChecks returns the last result of each command. Edit checks are left out:
// they see work in progress, and are not run again when another file mends it.
func latestChecks(turns []Turn) (latest []checkInTurn) {
	for i := range turns {
		for _, c := range turns[i].Checks {
			if c.On == config.OnEdit && c.Result != Skipped {
				continue
			}
			latest = slices.DeleteFunc(latest, func(old checkInTurn) bool { return old.Command == c.Command })
			latest = append(latest, checkInTurn{c, &turns[i]})
		}
	}
	return latest
}

// String returns the one-line summary, with bad news first. It holds counts, and no names.
func (t Totals) String() string {
	var parts []string
	add := func(applies bool, part string) {
		if applies {
			parts = append(parts, part)
		}
	}
	add(t.Checks == Failed && !t.AlreadyFailing, "checks FAILING")
	add(t.Weakened > 0, "checks WEAKENED")
	add(t.Losses > 0, "uncommitted work lost")
	add(t.Databases > 0, text.Count(t.Databases, "database")+" changed")
	add(t.Files+t.Databases == 0, "no files changed")
	files := text.Count(t.Files, "file") + " changed"
	if counts := lineCounts(t.Added, t.Removed); counts != "" {
		files += " (" + counts + ")"
	}
	add(t.Files > 0, files)
	add(t.Commits > 0, text.Count(t.Commits, "commit"))
	add(t.Irreversible > 0, text.Count(t.Irreversible, "action")+" that cannot be undone")
	add(t.Stopped > 0, text.Count(t.Stopped, "call")+" stopped")
	add(t.Masked > 0, text.Count(t.Masked, "secret")+" masked")
	add(t.AlreadyFailing, "checks already failing")
	add(t.Checks == Skipped, "checks not run")
	add(t.Checks == Passed && t.Weakened == 0, "checks passed")
	return strings.Join(parts, ", ")
}

// lineCounts returns "+3 -1", without a count that is zero.
func lineCounts(added, removed int) string {
	var counts []string
	if added > 0 {
		counts = append(counts, fmt.Sprintf("+%d", added))
	}
	if removed > 0 {
		counts = append(counts, fmt.Sprintf("-%d", removed))
	}
	return strings.Join(counts, " ")
}

// Span returns a duration as "8 s", "12 min" or "1 h 5 min".
func Span(d time.Duration) string {
	minutes := int(d.Round(time.Minute).Minutes())
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", max(1, int(d.Seconds())))
	case minutes < 60:
		return fmt.Sprintf("%d min", minutes)
	case minutes%60 == 0:
		return fmt.Sprintf("%d h", minutes/60)
	}
	return fmt.Sprintf("%d h %d min", minutes/60, minutes%60)
}

// Took returns how long the turn ran.
func (t Turn) Took() time.Duration { return t.Ended.Sub(t.Began) }

// Outcome returns the turn's status in a few words.
func (t Turn) Outcome() string {
	switch t.Status {
	case Red:
		return "ended red"
	case Crashed:
		return "stopped by " + t.Cause
	case Waiting:
		return "waiting for you"
	case Open:
		return "not finished"
	}
	return string(t.Status)
}

// Tone returns how a reader should take the turn.
func (t Turn) Tone() Tone {
	switch {
	case t.Status == Red || t.Status == Crashed || t.Totals.Losses+t.Totals.Weakened > 0:
		return Bad
	case t.Totals.Stopped > 0 || t.Totals.Checks == Skipped || t.Status == Waiting:
		return Warn
	case t.Status == Finished && t.Totals.Files+t.Totals.Databases+t.Totals.Commits > 0:
		return Good
	}
	return Plain
}

// Sessions returns the ids of the report's sessions.
func (r *Report) Sessions() []string { return r.distinct(func(t Turn) string { return t.Session }) }

// Agents returns the names of the agents that worked in them.
func (r *Report) Agents() []string { return r.distinct(func(t Turn) string { return t.Agent }) }

func (r *Report) distinct(field func(Turn) string) (values []string) {
	for _, t := range r.Turns {
		values = text.AppendNew(values, field(t))
	}
	return values
}

// ShortID returns the start of a session's or a commit's id, which is enough to name it.
func ShortID(id string) string {
	letters := []rune(id)
	return string(letters[:min(8, len(letters))])
}
