package notify

import (
	"strings"
	"testing"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
	"grapnel/internal/config"
	"grapnel/internal/workspace"
)

func TestTerminals(t *testing.T) {
	for _, c := range []struct {
		env, want string
		shown     bool
	}{
		{"TERM=xterm-256color", "", false},
		{"TERM=xterm-kitty", "\x1b]99;;hi\x1b\\", true},
		{"TERM_PROGRAM=iTerm.app", "\x1b]9;hi\a", true},
		{"TERM=xterm-ghostty SSH_CONNECTION=x", "\x1b]9;hi\a", true},
		{"LC_TERMINAL=iTerm2 SSH_CONNECTION=x", "\x1b]9;hi\a", true},
		{"TERM=foot-extra", "\x1b]777;notify;Grapnel;hi\a", true},
		{"TMUX=x LC_TERMINAL=iTerm2", "\a", false},
		{"STY=x", "\a", false},
		{"TMUX=x SSH_CONNECTION=x", "\a", false},
		{"TMUX=x LC_TERMINAL=iTerm2 SSH_CONNECTION=x", "\x1b]9;hi\a\a", false},
		{"WT_SESSION=x", "\a", false},
		{"WT_SESSION=x TERM_PROGRAM=WezTerm", "\x1b]9;hi\a", true},
	} {
		if got, shown := terminalSequence(strings.Fields(c.env), "hi"); got != c.want || shown != c.shown {
			t.Errorf("%s: got %q, %v", c.env, got, shown)
		}
	}
}

func TestProjectNameCannotEndTheSequence(t *testing.T) {
	ws := &workspace.Workspace{Env: proc.Env{"TERM=foot"}, Project: "/a\a\x1b]52;c;x\u009c"}
	event := &call.Event{Client: "Claude Code", HasTerminal: true}
	s := Session{Workspace: ws, Config: config.Notify{Desktop: true}, Event: event, Answer: new(call.Answer)}
	s.send("waits", "1 commit")
	if want := "\x1b]777;notify;Grapnel;Claude waits in a]52,c,x: 1 commit\a"; s.Answer.Terminal != want {
		t.Errorf("got %q", s.Answer.Terminal)
	}
}
