package hook

import (
	"context"
	"grapnel/internal/brief"
	"grapnel/internal/config"
	"grapnel/internal/journal"
	"grapnel/internal/notify"
	"grapnel/internal/proc"
	"grapnel/internal/secret"
	"grapnel/internal/state"
	"grapnel/internal/text"
	"grapnel/internal/undo"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Files in a session's folder. What fails to be written there costs a line of context or a notice, and no more.
const (
	branchFile = "branch.json" // the branch that Claude was last told
	turnFile   = "turn"        // its time is when the turn began
)

func (h *handler) sessionStart(ctx context.Context) {
	h.exposeCLI()
	survey, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	surveyed := make(chan error, 1)
	go func() { surveyed <- proc.Contain(func() error { secret.Survey(survey, h.ws); return nil }) }()
	var repository string
	if h.config.Context.Git {
		repository = brief.Git(ctx, h.ws)
		h.branchChanged(ctx)
	}
	<-surveyed
	if repository != "" {
		h.answer.Tell(h.secrets().Mask(repository))
	}
	h.answer.Tell(h.journal().Recall(h.now))
	lessons, overflow := h.lessons(true).AtStart(ctx, h.Source != "resume")
	h.answer.Tell(lessons, overflow)
	h.warnOnce(overflow)
}

// exposeCLI puts bin/ on the Bash tool's PATH. The client does that itself,
// but not where the plugin's path holds a quote or the like.
func (h *handler) exposeCLI() {
	root := h.ws.Env.Get("CLAUDE_PLUGIN_ROOT")
	if !strings.ContainsAny(root, "'\"$`") || strings.Contains(root, ":") {
		return
	}
	if file, err := os.OpenFile(h.ws.Env.Get("CLAUDE_ENV_FILE"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		defer file.Close()
		_, _ = file.WriteString(`export PATH="$PATH":` + text.Quote(root+"/bin") + "\n")
	}
}

// branchChanged returns the branch if it is not the one that Claude was last told.
func (h *handler) branchChanged(ctx context.Context) string {
	branch := brief.Branch(ctx, h.ws)
	told, err := state.Read[string](h.session(), branchFile)
	if err == nil && told == branch {
		return ""
	}
	if _ = state.Write(h.session(), branchFile, branch); err != nil {
		return ""
	}
	return branch
}

func (h *handler) prompt(ctx context.Context) {
	if strings.HasPrefix(strings.TrimSpace(h.Prompt), "<task-notification>") {
		return
	}
	var line []string
	if h.config.Context.Time {
		line = append(line, brief.Clock(h.now, h.config.Context.Timezone))
	}
	if h.config.Context.Git {
		if branch := h.branchChanged(ctx); branch != "" {
			line = append(line, "The branch is now "+branch+".")
		}
	}
	h.answer.Tell(strings.Join(line, " "))
	_ = h.session().Touch(turnFile, h.now)
	_ = h.journal().Open(ctx, h.Prompt, h.now)
	h.settleAbandoned()
	h.lessons(true)
}

func (h *handler) stop(ctx context.Context) {
	// With tasks in the background, the turn goes on when they report.
	if began := h.session().Modified(turnFile); !began.IsZero() && len(h.BackgroundTasks) == 0 {
		h.session().Remove(turnFile)
		if h.now.Sub(began) >= time.Duration(h.config.Notify.AfterSeconds)*time.Second {
			h.notify("has finished")
		}
	}
	_ = h.journal().Write(ctx, h.now)
}

func (h *handler) notification() {
	if h.NotificationType == "permission_prompt" { // idle_prompt follows Stop, which has spoken
		h.notify("needs your permission")
	}
}

func (h *handler) notify(event string) {
	self, _ := os.Executable()
	var err error
	if h.answer.Terminal, err = notify.Send(h.ws, h.config.Notify, filepath.Join(filepath.Dir(self), "grapnel"), event); err != nil {
		h.warnOnce("a notification could not be sent: " + err.Error())
	}
}

// sessionEnd expires old state in every project, this one first. The client allows it one second.
func (h *handler) sessionEnd(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 600*time.Millisecond)
	defer cancel()
	h.settleAbandoned()
	const sessionDays = 14
	h.ws.State.Sessions().Expire(ctx, h.now.AddDate(0, 0, -sessionDays))
	for _, visit := range append([]state.Visit{{Root: h.ws.Project}}, h.ws.State.Visits()...) {
		if ctx.Err() != nil {
			return
		}
		ws := h.ws.At(visit.Root)
		cfg := config.Load(ws)
		undo.Store{Workspace: ws, Limits: cfg.Undo}.Expire(ctx, h.now)
		journal.Journal{Workspace: ws, Days: cfg.Context.JournalDays}.Expire(ctx, h.now)
	}
}
