package program

import (
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

var agentPrograms = []Program{
	{Names: "grapnel", Sub: []Program{
		{Names: "trust", Phrases: []Phrase{{
			Unless: "--show --revoke", Does: effect.Reconfigure,
			Detail: "trusts the project's configuration, which may relax the guard",
		}}},
		{Names: "allow", Effects: allowCall, Phrases: []Phrase{{
			When: "--clear", Unless: "--list", Does: effect.Reconfigure,
			Detail: "takes calls off the queue that waits for the user",
		}}},
		{Names: "away", Phrases: []Phrase{{
			When: "--off", Does: effect.Reconfigure,
			Detail: "says that the user is back, so that the guard waits for answers again",
		}}},
		{Names: "init", Phrases: []Phrase{{
			When: "--checks --status-line", Does: effect.Reconfigure,
			Detail: "turns on commands that run by themselves, as checks or as a status line",
		}}},
		{Names: "storage", Phrases: []Phrase{{
			When: "--purge", Does: effect.Reconfigure, Detail: "deletes what undo has saved, which may be the only copies",
		}}},
		{Names: "install", Phrases: []Phrase{{Does: effect.Reconfigure, Detail: "changes an agent's settings"}}},
		{Names: "uninstall", Phrases: []Phrase{{Does: effect.Reconfigure, Detail: "takes Grapnel out of an agent"}}},
		{Names: "lesson", Sub: []Program{
			{Names: "archive", Flags: lessonFlags, Effects: func(c *Call) { c.relaxLesson("retires the lesson ") }},
			{Names: "edit", Flags: lessonFlags, Effects: editLesson},
		}},
	}},
	{Names: "claude codex gemini copilot", Phrases: []Phrase{
		{When: "plugin plugins,disable uninstall remove rm", Does: effect.Reconfigure},
	}},
}

var lessonFlags = argv.Grammar{
	Valued: "--enforce --command --path --error --content --prompt --tool --text --why --hit --miss --scope --project",
}

func allowCall(c *Call) {
	if !c.Has("--list --clear") {
		c.emit(effect.Effect{Kind: effect.Permit, Detail: "lets a call through that the guard stopped", Text: c.Operand(0)})
	}
}

func (c *Call) relaxLesson(how string) {
	e := effect.Effect{Kind: effect.Reconfigure, Detail: how + text.Line(c.Operand(0), 80)}
	if !c.Has("--scope --project") && c.Dir == c.Setting.Dir {
		e.Lesson = c.Operand(0)
	}
	c.emit(e)
}

// editLesson records a change that may keep a lesson from stopping what it stops now.
func editLesson(c *Call) {
	relaxes := c.Has("--enforce") && !strings.EqualFold(c.Value("--enforce"), "deny")
	opensEditor := !c.Has("--text --why --hit --miss --enforce")
	if relaxes || opensEditor || c.Has("--command --path --error --content --prompt --tool") {
		c.relaxLesson("may relax the lesson ")
	}
}
