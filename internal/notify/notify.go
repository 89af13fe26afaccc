// Package notify tells the user that Claude is waiting. What needs a network
// or a desktop library is left to a detached `grapnel notify`.
package notify

import (
	"path"
	"strings"

	"grapnel/internal/config"
	"grapnel/internal/proc"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// Title heads every notice.
const Title = "Claude Code"

// Send announces an event, such as "needs your permission", with the project's
// name and nothing else. It returns the escape sequence for the terminal, if
// that can show the notice. cli is the path of the grapnel program.
func Send(ws *workspace.Workspace, cfg config.Notify, cli, event string) (sequence string, err error) {
	message := "Claude " + event + " in " + text.Line(path.Base(ws.Project), 60)
	var channels []string
	if cfg.Desktop && ws.Env.Get("CLAUDE_CODE_SESSION_ATTENDED") != "0" {
		if sequence = terminalSequence(ws.Env, message); sequence == "" {
			channels = append(channels, "--desktop")
		}
	}
	if cfg.Webhook != "" {
		channels = append(channels, "--webhook")
	}
	if channels != nil {
		err = proc.Cmd{Args: append([]string{cli, "notify", message}, channels...), Dir: ws.Home, Env: ws.Env}.Detach()
	}
	return sequence, err
}

// terminalSequence returns "" for a terminal that is not known to show notices.
func terminalSequence(env proc.Env, message string) string {
	message = strings.ReplaceAll(message, ";", ",") // it separates a sequence's fields
	program, term := env.Get("TERM_PROGRAM"), env.Get("TERM")
	switch {
	case env.Get("TMUX") != "" || env.Get("STY") != "": // multiplexers swallow them
		return ""
	case term == "xterm-kitty":
		return "\x1b]99;;" + message + "\x1b\\"
	case text.Words("iTerm.app WezTerm ghostty").Has(program) || term == "xterm-ghostty" || env.Get("LC_TERMINAL") == "iTerm2":
		return "\x1b]9;" + message + "\a"
	case program == "WarpTerminal" || strings.HasPrefix(term, "foot"):
		return "\x1b]777;notify;" + Title + ";" + message + "\a"
	}
	return ""
}
