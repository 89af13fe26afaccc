package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
)

// concerns returns what is still open at the end of the turns, the gravest first.
func concerns(turns []Turn) []Concern {
	found := append(checkConcerns(turns), stoppedCalls(turns)...)
	for i, t := range turns {
		wentOn := slices.ContainsFunc(turns[i+1:], func(later Turn) bool { return later.Session == t.Session })
		found = append(found, t.concerns(wentOn)...)
	}
	tones := []Tone{Bad, Warn}
	kinds := []string{"lost", "damaged", "pushed", "red", "weakened", "crashed", "unchecked", "waiting", "stopped"}
	slices.SortStableFunc(found, func(a, b Concern) int {
		return cmp.Or(
			slices.Index(tones, a.Tone)-slices.Index(tones, b.Tone),
			slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind),
		)
	})
	return append([]Concern{}, found...)
}

func (t *Turn) concern(kind string, tone Tone, title string) Concern {
	return Concern{Kind: kind, Tone: tone, Title: title, Session: t.Session, Turn: t.Number}
}

// concerns returns those that the turn shows by itself. A crash is none if the user went on.
func (t *Turn) concerns(wentOn bool) (found []Concern) {
	for _, loss := range t.Lost {
		if !loss.Undone {
			c := t.concern("lost", Bad, "Uncommitted work was lost: "+text.List(loss.What, namedFiles))
			c.Command, c.Detail = loss.Command, loss.gap()
			if len(loss.NotSaved) < len(loss.What) {
				c.Remedy = loss.Undo
			}
			found = append(found, c)
		}
	}
	if len(t.unreadable) > 0 {
		c := t.concern("damaged", Bad, "The record of change "+text.List(t.unreadable, namedFiles)+" cannot be read")
		c.Detail = "Undo cannot take it back, and this report cannot tell what it destroyed."
		found = append(found, c)
	}
	for _, done := range t.Irreversible {
		if done.Protected {
			c := t.concern("pushed", Bad, "A push went to a protected branch")
			c.Command, c.Detail = done.Command, done.Sentence()
			found = append(found, c)
		}
	}
	for _, w := range t.Weakened {
		if !w.Reverted {
			c := t.concern("weakened", Bad, "A check was weakened in "+w.Path)
			c.Detail = "It " + text.List(w.What, namedFiles) + "."
			found = append(found, c)
		}
	}
	if t.Status == Crashed && !wentOn {
		c := t.concern("crashed", Bad, t.Agent+" was stopped by "+t.Cause)
		c.Detail = "The work of this turn may be unfinished."
		found = append(found, c)
	}
	if t.Status == Waiting {
		c := t.concern("waiting", Warn, "A call is waiting for your answer in "+t.Agent)
		c.Command = t.waitsOn
		found = append(found, c)
	}
	return found
}

// gap says what undo cannot bring back, or is "".
func (l Loss) gap() string {
	if len(l.Gaps) == 0 {
		return ""
	}
	return "Undo has no copy of " + strings.Join(l.Gaps, "; ") + "."
}

// checkConcerns gives each check whose latest run failed or was skipped.
func checkConcerns(turns []Turn) (found []Concern) {
	for _, check := range latestChecks(turns) {
		c := check.turn.concern("red", Bad, "A check is failing")
		if check.AlreadyFailing {
			c.Tone, c.Title = Warn, "A check was already failing"
		}
		switch {
		case check.Result == Passed:
			continue
		case check.Result == Skipped:
			c = check.turn.concern("unchecked", Warn, "A check did not run")
			c.Detail, c.Remedy = check.Output, "grapnel trust"
		case check.Output == "" && check.Outcome != "": // as when its program is missing
			c.Detail = "It " + check.Outcome + "."
		default:
			c.Output = check.Output
		}
		c.Command = check.Command
		found = append(found, c)
	}
	return found
}

// stoppedCalls gives each call once, at its last try. A commit that a check stopped is told as that check.
func stoppedCalls(turns []Turn) (found []Concern) {
	for _, t := range turns {
		for _, stop := range t.Stopped {
			found = slices.DeleteFunc(found, func(earlier Concern) bool {
				waitsApart := earlier.IsQueued() && earlier.queued != stop.Queued // the same words in another folder
				return earlier.Command == stop.Command && !waitsApart
			})
			isWaiting := t.Status == Waiting && stop.Command == t.waitsOn
			if stop.Approved || isWaiting || stop.Rule == rule.CommitCheck {
				continue
			}
			c := t.concern("stopped", Warn, "A call was denied")
			if stop.Queued > 0 {
				c.Title, c.Remedy = "A call waits in the queue for your approval", fmt.Sprint("grapnel allow ", stop.Queued)
			} else if stop.Verdict == string(rule.Ask) {
				c.Title = "A call needed your approval, and did not run"
			}
			c.Command, c.Detail, c.queued = stop.Command, stop.why(), stop.Queued
			found = append(found, c)
		}
	}
	return found
}

// why returns the reason and the rule, to be shown under the command.
func (s Stop) why() string {
	reason := s.Reason
	if rest, repeats := strings.CutPrefix(reason, "`"+s.Command+"` "); repeats {
		reason = "It " + rest
	} else if rest, isClause := strings.CutPrefix(reason, "this "); isClause {
		reason = "This " + rest
	}
	return reason + " Rule: " + s.Rule + "."
}
