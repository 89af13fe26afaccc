package hook

import (
	"errors"
	"grapnel/internal/config"
	"grapnel/internal/fspath"
	"grapnel/internal/guard"
	"grapnel/internal/state"
	"grapnel/internal/workspace"
	"io/fs"
	"slices"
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
func (h *handler) pendingName() string   { return state.Key(h.ToolUseID+" "+h.Input.Subject()) + ".json" }

// remember notes what a shell call is about to change.
func (h *handler) remember(report *guard.Report, snapshot string) {
	if h.Input.Command == nil {
		if h.Input.Written() != "" {
			h.settleAbandoned()
		}
		return
	}
	if h.Input.Background || h.Tool == "Monitor" { // the next hook fires while it still runs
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

// settleAbandoned settles the calls that the user refused, after which no hook
// fires. One that was only waiting is settled again when it has run.
func (h *handler) settleAbandoned() {
	for _, name := range h.pendingDir().Names() {
		if p, err := state.Read[pending](h.pendingDir(), name); err == nil && p.Snapshot != "" && !p.Settled {
			p.Settled = true
			_ = errors.Join(h.store().Settle(p.Snapshot), state.Write(h.pendingDir(), name, p)) // as in collect
		}
	}
}
