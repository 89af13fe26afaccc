package guard

import (
	"fmt"
	"os"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard/permit"
	"grapnel/internal/guard/rule"
	"grapnel/internal/workspace"
)

// carryOn follows the refusal of a call that would have been asked about.
const carryOn = "This needs the user's approval, and they are not here to give it, so it waits for them. " +
	"Do not work around this: use no other way to the same effect, except a safer one named above. " +
	"Carry on with what does not depend on it, and end by saying what is waiting."

// queuesAsks reports whether the user wants no dialogs.
func (s Session) queuesAsks() bool {
	_, away := permit.Away(s.project())
	return away || s.Config.Asks == config.AsksQueue
}

// Unchecked answers a call that a failure kept from being judged. It asks, unless no dialog is wanted.
func Unchecked(answer *call.Answer, cause error, env proc.Env) {
	answer.Decision = call.Ask
	answer.Reason = messagePrefix + "this call could not be checked: " + text.Line(cause.Error(), 200) + ".\n" +
		"Rule: " + rule.Unchecked + "."
	_ = proc.Contain(func() error { // what failed once may fail again, and then the question stands
		cwd, _ := os.Getwd()
		ws := workspace.New(env, cwd)
		if s := (Session{Workspace: ws, Config: &config.Load(ws, Builtin).Guard}); s.queuesAsks() {
			answer.Decision = call.Deny
		}
		return nil
	})
}

// Start ends the user's absence when they open a session, and tells them what waits.
// A session that a script runs, or that only starts afresh after compaction, shows nobody's return.
func (s Session) Start(answer *call.Answer) {
	isOpened := s.Event.Resumed || s.turn() == 0
	if s.Event.Unattended || !isOpened {
		return
	}
	if _, away := permit.Away(s.project()); away {
		if err := permit.Return(s.project()); err == nil {
			answer.Warn("Grapnel: a new session ends away mode. `grapnel away` turns it on again.")
		}
	}
	if queue := s.stops().Queue(); len(queue) > 0 {
		answer.Warn("Grapnel: " + text.Count(len(queue), "call") + " in the queue. See `grapnel allow --list`.")
	}
}

// TellPermits tells the agent, once, of each call of its own that the user has since let through.
func (s Session) TellPermits(answer *call.Answer) {
	for _, p := range permit.Unused(s.project(), s.Now) {
		if p.Session != s.Record.Name() {
			continue
		}
		if isNews := s.dir().First(fmt.Sprint("permit ", p.Until, p.Command)); isNews {
			answer.Tell("Grapnel: the user has allowed this stopped call to run once, exactly as it was: " + p.Command)
		}
	}
}
