package undo

import (
	"context"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/config"
	"grapnel/internal/history"
	"grapnel/internal/workspace"
)

// A project that is gone may only be renamed or on another disk, so its state is kept at least this long.
const goneProjectDays = 30

const limitsFile = "limits.json"

// keptLimits is a project's limits, on record for when its configuration is gone with it.
type keptLimits struct {
	KeepDays     int `json:"keep_days"`
	MaxMegabytes int `json:"max_megabytes"`
}

// RecordLimits notes the limits, so that they still apply if the project is deleted.
func (s Store) RecordLimits() {
	if !s.Limits.Unsure && fspath.Exists(s.Workspace.Project) {
		// Without the record, the user's own limits apply.
		_ = state.Write(s.Workspace.CheckoutState(), limitsFile, keptLimits{s.Limits.KeepDays, s.Limits.MaxMegabytes})
	}
}

// orRecorded returns the limits of a project that is gone, raised to those on record in its state.
func orRecorded(limits config.Undo, dir state.Dir) config.Undo {
	kept, _ := state.Read[keptLimits](dir, limitsFile) // without the record, the user's own limits apply
	limits.KeepDays = max(limits.KeepDays, kept.KeepDays)
	limits.MaxMegabytes = max(limits.MaxMegabytes, kept.MaxMegabytes)
	return limits
}

// ExpireProjects removes old changes and history in every project, that of ws first, until the context ends.
func ExpireProjects(ctx context.Context, ws *workspace.Workspace, cfg *config.Config, now time.Time) {
	Store{Workspace: ws, Limits: cfg.Undo}.RecordLimits()
	expireProject(ctx, ws, cfg, now)
	ws.State.ExpireProjects(ctx, func(gone state.Visit) bool {
		limits := orRecorded(cfg.At(ws.At(gone.Root)).Undo, gone.Dir)
		days := max(goneProjectDays, limits.KeepDays)
		return !limits.Unsure && gone.Time.Before(now.AddDate(0, 0, -days))
	})
	for _, visit := range ws.State.Visits() {
		if ctx.Err() == nil && visit.Root != ws.Project {
			expireProject(ctx, ws.At(visit.Root), cfg, now)
		}
	}
}

func expireProject(ctx context.Context, ws *workspace.Workspace, cfg *config.Config, now time.Time) {
	cfg = cfg.At(ws.At(ws.MainProject())) // worktrees share its state, and so its limits
	if !fspath.Exists(ws.Project) {
		if isWorktree := ws.CheckoutState() != ws.ProjectState(); isWorktree {
			return // its main checkout has a visit of its own
		}
		cfg.Undo = orRecorded(cfg.Undo, ws.CheckoutState())
	}
	Store{Workspace: ws, Limits: cfg.Undo}.Expire(ctx, now)
	history.Of(ws).Expire(ctx, now, max(cfg.Context.JournalDays, cfg.Undo.KeepDays))
}
