package notify

import (
	"testing"

	"grapnel/internal/config"
	"grapnel/internal/proc"
	"grapnel/internal/workspace"
)

func TestProjectNameCannotEndTheSequence(t *testing.T) {
	ws := &workspace.Workspace{Env: proc.Env{"TERM=foot"}, Project: "/a\a\x1b]52;c;x\u009c"}
	got, err := Send(ws, config.Notify{Desktop: true}, "", "waits")
	if want := "\x1b]777;notify;Claude Code;Claude waits in a]52,c,x\a"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
