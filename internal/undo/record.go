package undo

import (
	"context"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/history"
)

// enter tells the history of a change that has just been stored. If that fails, [Store.EnterMissing] makes up for it.
func (u *update) enter(change *Change) {
	now, project := time.Now(), history.Of(u.Workspace)
	record := project.Session(change.Session)
	if change.Session == "" || change.Certainty == Between {
		record = project.Aside(now)
	}
	_ = record.Append(u.entryOf(change, now))
}

func (s Store) entryOf(change *Change, asOf time.Time) history.Entry {
	const mostFiles = 50
	summary := history.Change{
		ID: change.ID, Summary: s.Summary(change), Commits: change.commits, AsOf: asOf,
		Checkout: string(change.Checkout.Path), FromMain: string(change.Checkout.FromMain),
		Between: change.Certainty == Between, Overlapped: len(change.Overlapped) > 0,
	}
	if change.IsUndo() && !s.isUnfinished(change.ID) {
		summary.Reverts = change.Reverts
	}
	summary.OnlyCopy = change.RunsProgram && !summary.Between && destroyedUsersWork(change, nil)
	for e := range change.Files {
		if len(summary.Files) == mostFiles || change.Session == "" || summary.Between { // only a turn's are shown
			break
		}
		summary.Files = append(summary.Files, s.Workspace.Show(change.Abs(e.Path)))
	}
	return history.Entry{
		Time: change.Time, Kind: history.Changed, Session: change.Session, Client: change.Client, Turn: change.Turn,
		Call: change.Call, Tool: change.Tool, Subject: change.Command, Change: summary,
	}
}

// commitsOf returns the commits that a call has just made.
func (u *update) commitsOf(change *Change) (commits []history.Commit) {
	ctx, cancel := context.WithTimeout(u.ctx, compareTime)
	defer cancel()
	for _, moved := range change.Repos {
		repo, found := u.Workspace.Repo(change.Abs(moved.Path))
		if !found || moved.After.Commit == moved.Before.Commit {
			continue
		}
		for _, commit := range repo.MadeSince(ctx, moved.Before.Commit) {
			commits = append(commits, history.Commit{
				ID: commit.ID, Branch: moved.After.Branch, Authored: commit.Authored,
				Subject: u.subject(commit.Subject, history.LongestCommitSubject),
			})
		}
	}
	return commits
}

// subject returns that of a commit or a stash as a line without secrets.
func (s Store) subject(subject string, limit int) string {
	if s.Redact == nil {
		return ""
	}
	return text.Line(s.Redact(text.Printable(subject)), limit)
}

// enterStop tells the history that the user refused or interrupted a call, which no hook reports.
func (u *update) enterStop(call *openCall) {
	_ = history.Of(u.Workspace).Session(call.Session).Append(history.Entry{
		Time: call.Transcript.Stopped, Kind: history.Returned, Session: call.Session, Client: call.Client,
		Turn: call.Turn, Call: call.Call, Outcome: call.stopOutcome(),
	})
}

func (c *openCall) stopOutcome() history.Outcome {
	if c.Transcript.Refused {
		return history.Refused
	}
	return history.Interrupted
}

// Stopped returns, by id, the calls that the user has refused or interrupted since the last hook ran.
func (s Store) Stopped(now time.Time) map[string]history.Outcome {
	outcomes := map[string]history.Outcome{}
	for _, call := range s.openCalls() {
		call.Transcript.ReadOn(now)
		if !call.Ended && !call.Transcript.Stopped.IsZero() {
			outcomes[call.Call] = call.stopOutcome()
		}
	}
	return outcomes
}
