package doctor

import (
	"context"
	"strings"
)

func (e *exam) undo(context.Context) {
	const probe = "doctor.probe"
	if err := e.ws.State.Put(probe, strings.NewReader(probe)); err != nil {
		e.add("state", Problem, "cannot be written, so there is no undo: %v", err)
		return
	}
	e.ws.State.Remove(probe)
	e.add("state", OK, "%s", e.ws.Show(string(e.ws.State)))
}
