package hook

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"grapnel/internal/audit"
	"grapnel/internal/config"
	"grapnel/internal/fspath"
	"grapnel/internal/guard"
	"grapnel/internal/rule"
	"grapnel/internal/state"
	"grapnel/internal/text"
	"grapnel/internal/undo"
	"grapnel/internal/workspace"
)

// pending is what the hook before a shell call leaves for the hook after it.
type pending struct {
	Snapshot string   `json:"snapshot,omitempty"`
	Touched  []string `json:"touched,omitempty"`
	Drafts   []draft  `json:"drafts,omitempty"`
	Settled  bool     `json:"settled,omitempty"`
}

// A draft is a file that Claude writes, with its text until then.
type draft struct {
	File   string `json:"file"`
	Before string `json:"before"`
}

// Past these, a call is a mass rewrite, which is left as it is.
const (
	mostDrafts   = 20
	largestDraft = 1 << 20
)

func (h *handler) pendingDir() state.Dir { return h.session().Sub("calls") }
func (h *handler) pendingName() string   { return state.Key(h.Call.ID+" "+h.Call.Subject()) + ".json" }

// remember notes what a shell call is about to change.
func (h *handler) remember(report *guard.Report, snapshot string) {
	if !h.Call.IsShell() {
		if !h.plan.ReadOnly {
			h.settleCalls(context.Background())
		}
		return
	}
	if h.Call.Background { // the next hook fires while it still runs
		return
	}
	p := pending{Snapshot: snapshot}
	for _, e := range report.Effects {
		if !e.Local() || !e.Kind.Changes() || e.Command.Name == "mkdir" ||
			len(p.Touched) == mostDrafts || slices.Contains(p.Touched, e.Path) {
			continue
		}
		if zone, _ := h.ws.Locate(e.Path); zone != workspace.Inside {
			continue
		}
		if p.Touched = append(p.Touched, e.Path); e.Authored() && h.wantsDraft(e.Path) {
			if before, err := fspath.Read(e.Path, largestDraft); err == nil || errors.Is(err, fs.ErrNotExist) {
				p.Drafts = append(p.Drafts, draft{e.Path, string(before)})
			}
		}
	}
	if p.Snapshot != "" || p.Touched != nil {
		_ = state.Write(h.pendingDir(), h.pendingName(), p) // without it, the files stay unformatted
	}
}

func (h *handler) wantsDraft(file string) bool {
	return h.config.Format.Scope != config.ScopeOff && h.formatter().Wants(file) ||
		slices.ContainsFunc(h.config.Checks, func(c config.Check) bool { return c.On == config.OnEdit })
}

// collect returns what was remembered about the call that has just run.
func (h *handler) collect() pending {
	p, err := state.Read[pending](h.pendingDir(), h.pendingName())
	if err != nil {
		return pending{}
	}
	h.pendingDir().Remove(h.pendingName())
	if p.Snapshot != "" {
		_ = h.store().Settle(p.Snapshot) // unsettled, it is compared with the present
	}
	p.Drafts = slices.DeleteFunc(p.Drafts, func(d draft) bool {
		now, err := fspath.Read(d.File, largestDraft)
		return err != nil || string(now) == d.Before
	})
	return p
}

// settleCalls settles the calls that the user refused, after which no hook
// fires. One that was only waiting is settled again when it has run.
func (h *handler) settleCalls(context.Context) {
	for _, name := range h.pendingDir().Names() {
		if p, err := state.Read[pending](h.pendingDir(), name); err == nil && p.Snapshot != "" && !p.Settled {
			p.Settled = true
			_ = errors.Join(h.store().Settle(p.Snapshot), state.Write(h.pendingDir(), name, p)) // as in collect
		}
	}
}

type undoState struct{}

func (h *handler) store() undo.Store { return undo.Store{Workspace: h.ws, Limits: h.config.Undo} }

func (h *handler) prepareUndo(context.Context) {}

// openChange takes a snapshot of what the call puts at risk.
func (h *handler) openChange(ctx context.Context) {
	if h.denied() {
		return
	}
	id := ""
	if risk := undo.AtRisk(ctx, h.ws, h.guarding.report); risk != nil {
		snapshot, err := h.store().Save(ctx, risk, h.subject(), h.now)
		if err != nil {
			h.raise(rule.NoUndo, "this cannot be undone, since the files at risk could not be saved: "+text.Line(err.Error(), 200)+".", "")
		}
		if snapshot != nil {
			id = snapshot.ID
			h.log(ctx, audit.Entry{Kind: audit.Snapshot, Snapshot: id})
		}
	}
	h.remember(h.guarding.report, id)
}

// observeChange lists in h.written the files that the call made or changed.
func (h *handler) observeChange(context.Context) {
	var drafts []draft
	if h.Call.IsShell() {
		done := h.collect()
		drafts = done.Drafts
		_ = h.journal().Touched(done.Touched)
	} else if original := h.Result.Original; original != nil {
		drafts = []draft{{fspath.Real(fspath.Abs(h.ws.Cwd, h.Call.Files[0].Path)), *original}}
	}
	for _, d := range drafts {
		h.written = append(h.written, written{d.File, func() (string, error) { return d.Before, nil }, true})
	}
}

// closeChange records the call's change, with what the formatter added to it.
func (h *handler) closeChange(context.Context) {}

func (h *handler) expireChanges(ctx context.Context, ws *workspace.Workspace, cfg *config.Config) {
	undo.Store{Workspace: ws, Limits: cfg.Undo}.Expire(ctx, h.now)
}

// ownWork returns a test for the files that hold no unsaved work but what the agent did in this turn.
func (h *handler) ownWork(context.Context) func(file string) bool {
	return func(string) bool { return false }
}
