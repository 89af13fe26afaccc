package history

import (
	"errors"
	"slices"
	"time"
)

// LogEntry is a line of the log: a call that the guard objected to, or one that replaced uncommitted work.
type LogEntry struct {
	Time     time.Time `json:"time"`
	Project  string    `json:"project"` // where it lies now
	Client   string    `json:"client,omitempty"`
	Session  string    `json:"session,omitempty"`
	Call     string    `json:"call,omitempty"`
	Kind     string    `json:"kind"` // "deny", "ask", "allowed" or "snapshot"
	Rule     string    `json:"rule,omitempty"`
	Tool     string    `json:"tool"`
	Command  string    `json:"command"` // or the file of a file tool
	Reason   string    `json:"reason,omitempty"`
	Snapshot string    `json:"snapshot,omitempty"` // the id of the change
}

// Log returns the log of some projects since a time, oldest first.
func Log(projects []Project, since time.Time) ([]LogEntry, error) {
	logKinds := map[Kind]string{Denied: "deny", Asked: "ask", Queued: "ask", Allowed: "allowed", Changed: "snapshot"}
	log := []LogEntry{}
	var errs []error
	for _, project := range projects {
		entries, err := project.Entries(since, Denied, Asked, Queued, Allowed, Changed)
		errs = append(errs, err)
		changes := LatestChanges(entries)
		for _, e := range entries {
			isRoutine := e.Kind == Changed && !e.Change.OnlyCopy
			if isRoutine || changes.IsOutdated(e) || e.Time.Before(since) {
				continue
			}
			log = append(log, LogEntry{
				Time: e.Time, Project: project.Root, Client: e.Client, Session: e.Session, Call: e.Call,
				Kind: logKinds[e.Kind], Rule: e.Rule, Tool: e.Tool, Command: e.Subject, Reason: e.Detail,
				Snapshot: e.Change.ID,
			})
		}
	}
	slices.SortStableFunc(log, func(a, b LogEntry) int { return a.Time.Compare(b.Time) })
	return log, errors.Join(errs...)
}
