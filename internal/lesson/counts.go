package lesson

import (
	"context"
	"errors"
	"time"

	"grapnel/internal/base/state"
)

// Counts is what has happened to a lesson. It is kept in the state folder, out of the committed files.
type Counts struct {
	Shown    int       `json:"shown"`
	Stopped  int       `json:"stopped"`
	Recurred int       `json:"recurred"`
	Last     time.Time `json:"last,omitzero"`
}

// An Event is something to count.
type Event func(*Counts)

// Shown counts that Claude was told the lesson.
func Shown(c *Counts) { c.Shown++ }

// Stopped counts that the lesson stopped a call.
func Stopped(c *Counts) { c.Stopped++ }

// Recurred counts that the mistake came back although the lesson had been shown.
// A trigger that matches again is no proof of that, since it matches correct uses too.
func Recurred(c *Counts) { c.Recurred++ }

const countsFile = "lesson-counts.json"

func (s Store) countsDir(scope Scope) state.Dir {
	if scope == User {
		return s.Workspace.State
	}
	return s.Workspace.ProjectState()
}

// Counts returns the counts of a scope's lessons, by id.
func (s Store) Counts(scope Scope) map[string]Counts {
	counts, _ := state.Read[map[string]Counts](s.countsDir(scope), countsFile) // nothing counted yet
	return counts
}

// Count records an event for each lesson.
func (s Store) Count(ctx context.Context, event Event, lessons []*Lesson, now time.Time) (err error) {
	byScope := map[Scope][]*Lesson{}
	for _, l := range lessons {
		byScope[l.Scope] = append(byScope[l.Scope], l)
	}
	for scope, lessons := range byScope {
		err = errors.Join(err, state.Update(ctx, s.countsDir(scope), countsFile, func(all *map[string]Counts) bool {
			if *all == nil {
				*all = map[string]Counts{}
			}
			for _, l := range lessons {
				counts := (*all)[l.ID]
				event(&counts)
				counts.Last = now
				(*all)[l.ID] = counts
			}
			return true
		}))
	}
	return err
}
