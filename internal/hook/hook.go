// Package hook turns one event into one answer. It holds no policy of its own:
// it calls the other packages in order, and contains their failures. This file
// has the order; each other file has the steps of one feature.
package hook

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/agent/call"
	"grapnel/internal/base/proc"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/history"
	"grapnel/internal/lesson"
	"grapnel/internal/plan"
	"grapnel/internal/secret"
	"grapnel/internal/undo"
	"grapnel/internal/workspace"
)

// A handler is the work on one event.
type handler struct {
	*call.Event
	answer  *call.Answer
	ws      *workspace.Workspace
	config  *config.Config
	secrets *secret.Masker
	record  *history.Recorder
	lessons *lesson.Session
	now     time.Time

	// Set by the steps before a call.
	plan     *plan.Plan
	callID   string
	decision *guard.Decision

	// Set by the steps after a call.
	change      *undo.Change // the call's latest, or nil if it made none
	written     []undo.Written
	reformatted []string // those of the written files that a formatter has changed since
}

// A step is one feature's part in an event.
type step struct {
	name string
	run  func(context.Context)
}

// steps returns the steps for this kind of event, in order.
func (h *handler) steps() []step {
	switch h.Moment {
	case call.SessionStart:
		return []step{
			{"path", func(context.Context) { agent.ExposeCLI(h.ws.Env) }},
			{"migration", h.migrate},
			{"secrets", h.prepareMasking},
			{"brief", h.briefSession},
			{"undo", h.undo().Start},
			{"away", h.noteReturn},
			{"config", h.warnOfConfig},
			{"lessons", h.lessons.OnStart},
		}
	case call.SubagentStart:
		return []step{{"lessons", h.lessons.OnStart}}
	case call.Prompt:
		return []step{
			{"migration", h.migrate},
			{"turn", h.beginTurn},
			{"permits", h.tellPermits},
			{"secrets", h.noteModule},
			{"undo", h.undo().Pause},
			{"config", h.warnOfConfig},
			{"lessons", h.lessons.OnPrompt},
		}
	case call.Before:
		return []step{
			{"plan", h.makePlan},
			{"guard", h.judge},
			{"commit checks", h.checkCommit},
			{"checkpoint", h.openChange},
			{"record", h.recordCall},
			{"config", h.warnOfConfig},
			{"lessons", h.lessonsOnCall},
		}
	case call.After:
		return []step{
			{"mask", h.maskOutput},
			{"record", h.guardSession().Ran},
			{"checkpoint", h.observeChange},
			{"format", h.formatWritten},
			{"change", h.closeChange},
			{"edit checks", h.checkWritten},
			{"lessons", h.lessonsOnResult},
		}
	case call.Message:
		return []step{{"mask", h.maskMessage}}
	case call.Waiting:
		return []step{{"notice", h.noteDialog}}
	case call.Stop:
		return []step{
			{"undo", h.undo().Pause},
			{"stop checks", h.checkTurn},
			{"turn", h.endTurn},
			{"lessons", h.lessons.OnStop},
		}
	case call.Crash:
		// On its way out, `claude -p` gives this hook only a moment. What it leaves undone, the session's end does.
		return []step{{"turn", h.noteCrash}, {"undo", h.undo().Pause}}
	case call.SessionEnd:
		return []step{{"turn", h.closeSession}, {"expiry", h.expire}}
	}
	return nil
}

// Main answers the event on stdin. The arguments name the agent and the event,
// so that the guard can still ask when its input is unreadable.
func Main(args []string, stdin io.Reader, stdout io.Writer, env proc.Env) {
	adapter := agent.For(args)
	var answer call.Answer
	err := proc.Contain(func() error {
		event, err := agent.Read(adapter, stdin, env)
		if err != nil {
			return err
		}
		return handle(context.Background(), event, &answer, env)
	})
	if err != nil && adapter.Moment() == call.Before && answer.Decision == "" {
		guard.Unchecked(&answer, err, env)
	}
	_ = adapter.Encode(stdout, &answer) // there is nobody else to tell
}

// handle runs every step, even after one has failed, and returns the first failure.
func handle(ctx context.Context, event *call.Event, answer *call.Answer, env proc.Env) (failure error) {
	h := &handler{Event: event, answer: answer, now: time.Now()}
	if event.Cwd == "" {
		cwd, _ := os.Getwd()
		event.Cwd = cmp.Or(cwd, event.Start)
	}
	h.ws = agent.OpenWorkspace(event, env, h.now)
	load := config.Load
	if event.Moment == call.Before || event.Moment == call.After {
		load = config.LoadForCall
	}
	h.config = load(h.ws, guard.Builtin)
	h.secrets = secret.NewMasker(h.secretFiles(), h.Call.Subject()+" "+string(h.Result.Output))
	h.record = &history.Recorder{Workspace: h.ws, Session: h.Session, Client: h.Client, Secrets: h.secrets}
	h.lessons = h.newLessons()
	trace := newTrace(h)
	defer trace.write()
	trace.step("start", nil)
	for _, s := range h.steps() {
		err := proc.Contain(func() error { s.run(ctx); return nil })
		trace.step(s.name, err)
		failure = cmp.Or(failure, err)
	}
	h.warnOnce(agent.LinkOffer(env, answer.Notice()))
	return failure
}

func (h *handler) makePlan(ctx context.Context) {
	h.plan, h.callID = plan.Make(ctx, h.ws, h.Call), history.NewCallID(h.now)
}
