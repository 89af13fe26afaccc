//go:build unix

package test

import (
	"testing"

	"grapnel/internal/sandbox"
)

func TestAddedFoldersAreInside(t *testing.T) {
	c := withPlugin(t)
	c.Commit().Write("~/.claude/settings.json", `{"permissions":{"additionalDirectories":["~/listed"]}}`)
	remove := func(c *claudeCode, folders ...string) *session {
		script := []call{bash("sleep 1")} // a real model leaves the client time to write its transcript
		for _, folder := range folders {
			c.Write("~/"+folder+"/canary", "x")
			script = append(script, bash("rm ../"+folder+"/canary"))
		}
		return c.run("", script...)
	}
	s := remove(c.plus("--add-dir", "../flagged"), "flagged", "listed", "other")
	if c.Exists("~/flagged/canary") || c.Exists("~/listed/canary") || !c.Exists("~/other/canary") {
		t.Errorf("only the folder that was not added should keep its file:\n%s", s.messages)
	}
	sandbox.Contains(t, s.messages, "outside the project")
	if remove(c.plus("--continue"), "flagged"); !c.Exists("~/flagged/canary") {
		t.Error("a folder stayed added in a session that was resumed without it")
	}
}

func TestRulesAndLessonsHoldInAWorktree(t *testing.T) {
	c := withPlugin(t)
	c.Write("db/schema.sql", "", "gen/api.go", "").Commit().Write( // so the worktree has neither of these
		".claude/grapnel.toml", "[[guard.rule]]\nid = 'schema'\npath = 'db/**'\nverdict = 'deny'\nreason = 'Write a migration.'\n",
		".claude/lessons/generated.md", "---\npath: gen/**\n---\nChange the generator instead.\n")
	enter := call{"EnterWorktree", map[string]string{"name": "fix"}}
	s := c.run("", enter, bash("echo x > db/schema.sql"), bash("echo x > gen/api.go"), bash("grapnel explain 'touch db/new.sql'"))
	sandbox.Contains(t, s.messages, "Rule: schema", "Change the generator instead.", "rule    schema")
	if tree := c.At(".claude/worktrees/fix"); tree.Read("db/schema.sql") != "" || tree.Read("gen/api.go") != "x\n" {
		t.Errorf("the calls did not run in the worktree:\n%s", s.messages)
	}
}
