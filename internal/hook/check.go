package hook

import (
	"context"

	"grapnel/internal/check"
	"grapnel/internal/config"
	"grapnel/internal/rule"
	"grapnel/internal/text"
)

// checkCommit runs the checks before a commit, and stops the call if one fails.
func (h *handler) checkCommit(ctx context.Context) {
	commits := h.plan.Commits()
	if len(commits) == 0 || h.denied() || !h.applies(rule.CommitCheck) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, config.MaxCheckTime)
	defer cancel()
	if failures := check.OnCommit(ctx, h.ws, h.config, commits); len(failures) > 0 {
		output := text.Tail(h.secrets().Mask(failures[0].Output), 30)
		h.raise(rule.CommitCheck, "nothing was committed, since the check "+failures[0].Summary+".", output)
	}
}

func (h *handler) checkWritten(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, config.MaxCheckTime)
	defer cancel()
	for _, w := range h.written {
		if !w.Authored {
			continue
		}
		for _, failure := range check.OnEdit(ctx, h.ws, h.config.Checks, w.File) {
			h.tell("the check "+failure.Summary+":", failure.Output, 30)
		}
	}
}

func (h *handler) checkTurn(context.Context) {}
