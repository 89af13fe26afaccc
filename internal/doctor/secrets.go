package doctor

import (
	"context"

	"grapnel/internal/secret"
)

func (e *exam) secrets(ctx context.Context) {
	const name = "masking"
	switch {
	case !e.config.Secrets.MaskFailures:
		e.add(name, Note, "on, but not for failed commands: secrets.mask_failures is false")
	case !secret.TrapWorks:
		e.add(name, Note, "on, but not for failed commands: that works on Linux only")
	default:
		e.add(name, OK, "on, for failed commands too")
	}
	secret.Survey(ctx, e.ws)
	for _, notice := range secret.NewMasker(secret.Files{Workspace: e.ws, Config: &e.config.Guard}, "").Unread() {
		e.add(name, Problem, "%s", notice)
	}
}
