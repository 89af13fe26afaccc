// Package notify tells the user that the agent is waiting. What needs a network
// or a desktop library is left to a detached `grapnel notify`.
package notify

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/workspace"
)

// Title heads every notice.
const Title = "Grapnel"

// Session decides what is news in one event of an agent's session.
type Session struct {
	Workspace *workspace.Workspace
	Config    config.Notify
	Event     *call.Event
	Answer    *call.Answer
	Turn      int
	// Summary returns the counts of the turn. It is called only if they are sent.
	Summary func() string
	// Warn tells the user each notice once a session.
	Warn func(notices ...string)
}

// Finished announces the end of a long turn.
func (s Session) Finished(took time.Duration) {
	if took < time.Duration(s.Config.AfterSeconds)*time.Second || !s.hasChannel() {
		return
	}
	summary := s.Summary()
	if s.Event.Watching {
		summary += ", with a background task still running"
	}
	// A background task may wake the agent many times in a turn. Only news is told again.
	if isNews := s.markTold("finished", summary); isNews {
		s.send("has finished", summary)
	}
}

// Waiting announces a dialog.
func (s Session) Waiting() { s.send("needs your permission", "") }

// Crashed announces a turn that died, however short it was: its work is not done.
func (s Session) Crashed(cause string) {
	if !s.hasChannel() {
		return
	}
	summary := s.Summary()
	if isNews := s.markTold("crashed", cause); !isNews {
		s.Config.Desktop = false
	}
	// The client may end this hook between the mark and the notice, so the webhook's mark is left to its sender.
	s.send("was stopped by "+cause, summary, "--session="+s.Event.Session, fmt.Sprint("--once=posted ", s.Turn, cause))
}

// markTold reports whether this is the first mark of its kind in the turn.
func (s Session) markTold(kind, what string) bool {
	return s.Workspace.State.Session(s.Event.Session).First(fmt.Sprint(kind, " ", s.Turn, what))
}

func (s Session) hasDesktop() bool { return s.Config.Desktop && !s.Event.Unattended }

func (s Session) hasChannel() bool { return s.hasDesktop() || s.Config.Webhook != "" }

// send announces what the agent did on every channel that applies. That may leave the machine,
// so it must hold no prompt, path or command.
func (s Session) send(news, summary string, flags ...string) {
	ws := s.Workspace
	agentName, _, _ := strings.Cut(s.Event.Client, " ")
	message := agentName + " " + news + " in " + text.Line(path.Base(ws.Project), 60)
	if summary != "" {
		message += ": " + summary
	}
	message = text.Line(message, 300)

	shown := false
	if s.hasDesktop() && s.Event.HasTerminal {
		s.Answer.Terminal, shown = terminalSequence(ws.Env, message)
	}
	var channels []string
	if s.hasDesktop() && !shown {
		channels = append(channels, "--desktop")
	}
	if s.Config.Webhook != "" {
		channels = append(channels, "--webhook")
	}
	if channels == nil {
		return
	}
	self, _ := os.Executable() // without it, sending says that the program is missing
	args := slices.Concat([]string{filepath.Join(filepath.Dir(self), "grapnel"), "notify", message}, channels, flags)
	if err := (proc.Cmd{Args: args, Dir: ws.Home, Env: ws.Env}).Detach(); err != nil {
		s.Warn("a notification could not be sent: " + err.Error())
	}
}
