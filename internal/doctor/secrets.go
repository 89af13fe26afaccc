package doctor

import (
	"context"

	"grapnel/internal/secret"
)

func (e *exam) secrets(ctx context.Context) {
	const name = "masking"
	status, detail := e.maskedRoutes()
	e.add(name, status, "%s", detail)
	secret.Survey(ctx, e.ws)
	for _, notice := range secret.NewMasker(secret.Files{Workspace: e.ws, Config: &e.config.Guard}, "").Unread() {
		e.add(name, Problem, "%s", notice)
	}
}

// maskedRoutes says what is masked in the user's Claude Code.
func (e *exam) maskedRoutes() (Status, string) {
	const (
		results   = "on for the results of commands, reads and MCP tools"
		others    = "attached files, a Monitor's lines, and MCP errors and resources"
		turnedOff = "secrets.mask_failures is false"
	)
	isLoaded, isKnown := secret.HasModule(e.ws)
	isOld := isOlder(e.client, firstWithModules)
	switch {
	case isLoaded && e.config.Secrets.MaskFailures:
		return OK, "on for every message that you did not type, failed commands and attached files too"
	case isLoaded:
		return Note, "on, but not for failed commands: " + turnedOff
	case !isKnown && !isOld:
		return Note, results + "; run this again after a session here, to see whether Claude Code lets it mask the rest"
	}
	missed := "failed commands, " + others
	if secret.TrapWorks && e.config.Secrets.MaskFailures {
		missed = "a failed command that uses exec or its own EXIT trap, " + others
	}
	cause := "Claude Code has not loaded Grapnel's module, which your organisation's settings may forbid"
	if isOld {
		cause = "that needs Claude Code " + firstWithModules + " or later"
	}
	return Note, results + ", but not for " + missed + ": " + cause
}
