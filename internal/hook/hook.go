// Package hook turns one event into one answer. It holds no policy of its own:
// it calls the other packages in order, and contains their failures.
package hook

import (
	"cmp"
	"context"
	"grapnel/internal/config"
	"grapnel/internal/journal"
	"grapnel/internal/lesson"
	"grapnel/internal/proc"
	"grapnel/internal/protocol"
	"grapnel/internal/rule"
	"grapnel/internal/secret"
	"grapnel/internal/state"
	"grapnel/internal/text"
	"grapnel/internal/undo"
	"grapnel/internal/workspace"
	"io"
	"os"
	"time"
)

// A handler is the work on one event.
type handler struct {
	*protocol.Event
	answer *protocol.Answer
	ws     *workspace.Workspace
	config *config.Config
	now    time.Time
	masker *secret.Masker // made when first needed
}

// Main answers the event on stdin. The first argument names the event, so that
// the guard can still ask when its input is unreadable.
func Main(args []string, stdin io.Reader, stdout io.Writer, env proc.Env) {
	name := protocol.PreToolUse
	if len(args) > 0 {
		name = args[0]
	}
	var answer protocol.Answer
	err := proc.Contain(func() error {
		event, err := protocol.Read(stdin)
		if err != nil {
			return err
		}
		name = event.Name
		handle(context.Background(), event, &answer, env)
		return nil
	})
	if err != nil && name == protocol.PreToolUse && answer.Decision == "" {
		answer.Decision = string(rule.Ask)
		answer.Reason = "Grapnel: this call could not be checked: " + text.Line(err.Error(), 200) + ".\nRule: " + rule.Unchecked + "."
	}
	_ = answer.Write(stdout, name) // there is nobody else to tell
}

func handle(ctx context.Context, event *protocol.Event, answer *protocol.Answer, env proc.Env) {
	if event.Cwd == "" {
		cwd, _ := os.Getwd()
		event.Cwd = cmp.Or(cwd, env.Get("CLAUDE_PROJECT_DIR"))
	}
	h := &handler{Event: event, answer: answer, ws: workspace.New(env, event.Cwd), now: time.Now()}
	h.config = config.Load(h.ws)
	_ = h.ws.State.Visit(h.ws.Project, h.now) // only harvest and doctor miss it
	switch event.Name {
	case protocol.SessionStart:
		h.sessionStart(ctx)
	case protocol.UserPromptSubmit:
		h.prompt(ctx)
	case protocol.PreToolUse:
		h.beforeTool(ctx)
	case protocol.PostToolUse, protocol.PostToolUseFailure:
		h.afterTool(ctx)
	case protocol.Notification:
		h.notification()
	case protocol.Stop:
		h.stop(ctx)
	case protocol.SessionEnd:
		h.sessionEnd(ctx)
	}
}

func (h *handler) session() state.Dir { return h.ws.State.Session(h.SessionID) }

// warnOnce tells the user each notice once a session.
func (h *handler) warnOnce(notices ...string) {
	const most = 5
	if len(notices) > most {
		notices = append(notices[:most:most], "`grapnel doctor` lists "+text.Count(len(notices)-most, "more problem")+".")
	}
	for _, notice := range notices {
		if notice != "" && h.session().First(notice) {
			h.answer.Warn("Grapnel: " + notice)
		}
	}
}

func (h *handler) secrets() *secret.Masker {
	if h.masker == nil {
		h.masker = secret.NewMasker(secret.Files{Workspace: h.ws, Config: &h.config.Guard}, h.Input.Subject()+" "+string(h.Response))
	}
	return h.masker
}

func (h *handler) store() undo.Store { return undo.Store{Workspace: h.ws, Limits: h.config.Undo} }

func (h *handler) journal() journal.Journal {
	return journal.Journal{
		Workspace: h.ws, Session: h.SessionID, Days: h.config.Context.JournalDays,
		Excerpt: func(s string, limit int) string { return h.secrets().Excerpt(s, limit) },
	}
}

// lessons loads the lessons in force, and tells the user what is wrong with them or with the configuration.
func (h *handler) lessons(thorough bool) lesson.Recall {
	shelf := lesson.Shelf{Workspace: h.ws}
	active := shelf.Active(thorough)
	h.warnOnce(append(h.config.Notices(), active.Problems...)...)
	return lesson.Recall{Active: active, Shelf: shelf, Session: h.SessionID, Agent: h.AgentID, Now: h.now}
}
