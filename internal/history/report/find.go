package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/history"
)

// Latest returns the report on the project's latest session that has a turn to report.
// The session with the id own, if any, comes first.
func (r *Reader) Latest(ctx context.Context, own string) (*Report, error) {
	r.prepare(ctx)
	sessions := r.project().Sessions(time.Time{})
	if own != "" {
		sessions = slices.Insert(sessions, 0, r.project().Session(own))
	}
	for _, session := range sessions {
		if report, err := r.read(ctx, time.Time{}, session); err != nil || len(report.Turns) > 0 {
			return report, err
		}
	}
	return r.read(ctx, time.Time{})
}

// Since returns the report on the turns of all the project's sessions since a time.
func (r *Reader) Since(ctx context.Context, since time.Time) (*Report, error) {
	return r.Read(ctx, since, r.project().Sessions(since)...)
}

// others returns the sessions that a report leaves out, and that were active in the day before it began or later.
func (r *Reader) others(report *Report) []Other {
	others := []Other{}
	if len(report.Turns) == 0 {
		return others
	}
	for _, session := range r.project().Sessions(report.Turns[0].Began.AddDate(0, 0, -1)) {
		if last, found := session.Last(); found && !slices.Contains(report.Sessions(), r.clean(last.Session)) {
			others = append(others, Other{r.clean(last.Session), r.clean(last.Client), last.Time.In(r.Now.Location())})
		}
	}
	return others
}

// Find returns the session of any project that has this id, or the only one whose id starts with it.
func Find(dir state.Dir, id string) (project history.Project, session history.Session, err error) {
	var ids []string
	for _, p := range history.Projects(dir) {
		for _, s := range p.Sessions(time.Time{}) {
			last, found := s.Last()
			if found && last.Session == id {
				return p, s, nil
			}
			if found && strings.HasPrefix(strings.ToLower(last.Session), strings.ToLower(id)) {
				project, session, ids = p, s, append(ids, last.Session)
			}
		}
	}
	switch {
	case len(ids) == 0:
		err = fmt.Errorf("no session %q is on record (`grapnel report --since 14d` shows this project's)", id)
	case len(ids) > 1:
		err = fmt.Errorf("%q starts the ids of several sessions: %s", id, text.List(ids, 4))
	}
	return project, session, err
}
