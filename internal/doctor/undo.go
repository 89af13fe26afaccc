package doctor

import (
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/undo"
)

func (e *exam) undo() {
	store := undo.Store{Workspace: e.ws, Limits: e.config.Undo}
	e.stateFolder(store)
	var uncovered []string
	leftOut, _ := store.Exposures() // a linked file is saved, and its copy is on its way
	for _, left := range leftOut {
		uncovered = append(uncovered, left.Title(e.ws)+" ("+left.Reason+")")
	}
	switch {
	case !store.IsWhole():
		e.add("undo", Note, "covers only the files that a call names, since %s is no project", e.ws.Show(store.Root()))
	case len(uncovered) > 0:
		e.add("undo", Note, "does not cover %s. `grapnel storage` lists all", text.Fit(uncovered, 200))
	default:
		e.add("undo", OK, "holds %s", text.Count(len(store.IDs()), "change"))
	}
}

func (e *exam) stateFolder(store undo.Store) {
	const probe = "doctor.probe"
	defer e.ws.State.Remove(probe)
	folder := e.ws.Show(string(e.ws.State))
	switch err := e.ws.State.Put(probe, strings.NewReader(probe)); {
	case err == nil:
		e.add("state", OK, "%s", folder)
	case store.InCall():
		e.add("state", OK, "%s, which the hooks can write although this sandboxed command cannot", folder)
	default:
		e.add("state", Problem, "cannot be written, so there is no undo: %v "+
			"(if this ran in the agent's sandbox, run it in your own terminal)", err)
	}
}
