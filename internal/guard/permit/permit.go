// Package permit holds the user's word to the guard: which calls may run once, what they have
// approved in a turn, and whether they are away.
package permit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/state"
	"grapnel/internal/history"
	"grapnel/internal/workspace"
)

// How long a permit waits for its call. The user may go through the whole queue before they wake the agent.
const (
	Lifetime       = 5 * time.Minute
	QueuedLifetime = time.Hour
)

// permitsDir, in a project's folder, holds each permit under its call's fingerprint.
const permitsDir = "permits"

// A Permit lets one call run in spite of the objections that the user was shown. The zero value covers none.
type Permit struct {
	Session    string    `json:"session"` // in which the call was stopped; any other may use the permit too
	Command    string    `json:"command"` // redacted
	Objections []string  `json:"objections"`
	Until      time.Time `json:"until"`
}

// Covers reports whether the permit lifts all these objections.
func (p Permit) Covers(objections []string) bool {
	return len(p.Objections) > 0 && history.WereShown(Digests(objections), p.Objections)
}

// Fingerprint is the same for two calls only if they do the same in the same folder.
func Fingerprint(c call.Call, cwd string) string {
	return digest(fmt.Sprintf("%q %q %q %#v %#v", cwd, c.Tool, c.Command, c.Files, c.Arguments))
}

// Digests returns objections as they are stored: sorted, and hashed, since one may name a secret.
func Digests(objections []string) []string {
	digests := make([]string, len(objections))
	for i, objection := range objections {
		digests[i] = digest(objection)
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:16])
}

// Grant gives a stopped call a permit, and takes it off the queue.
func Grant(ws *workspace.Workspace, s history.Stopped, now time.Time) (Permit, error) {
	p := Permit{Session: s.Session, Command: s.Command, Objections: s.Objections, Until: now.Add(Lifetime)}
	if s.Queued {
		p.Until = now.Add(QueuedLifetime)
	}
	if err := state.Write(ws.ProjectState().Sub(permitsDir), s.Fingerprint, p); err != nil {
		return Permit{}, err
	}
	return p, history.Of(ws).Answer(s, history.Permitted, now)
}

// Take returns a call's permit, or the zero value, and uses it up. Of calls at the same time, only one gets it.
func Take(project state.Dir, fingerprint string, now time.Time) Permit {
	permits := project.Sub(permitsDir)
	if permits.Modified(fingerprint).IsZero() {
		return Permit{}
	}
	// On Windows, two removals of one file can both succeed.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	unlock, err := project.Lock(ctx, permitsDir)
	if err != nil {
		return Permit{}
	}
	defer unlock()
	p, err := state.Read[Permit](permits, fingerprint)
	if err != nil || now.After(p.Until) {
		return Permit{}
	}
	if err := os.Remove(permits.Path(fingerprint)); err != nil {
		return Permit{}
	}
	return p
}

// Unused returns the permits that still wait for their calls, and removes those that have expired.
func Unused(project state.Dir, now time.Time) (unused []Permit) {
	permits := project.Sub(permitsDir)
	for _, name := range permits.Names() {
		if p, err := state.Read[Permit](permits, name); err == nil && now.Before(p.Until) {
			unused = append(unused, p)
		} else {
			permits.Remove(name)
		}
	}
	return unused
}
