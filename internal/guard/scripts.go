package guard

import (
	"bytes"
	"path"

	"grapnel/internal/base/fspath"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
)

// isExemptScript reports whether the project's people have in effect agreed to what one of their scripts does.
func (p *pass) isExemptScript(e effect.Effect) bool {
	c := e.Command
	if c == nil || c.Script == "" || c.FromCaller || p.production(e) != "" {
		return false
	}
	asks := p.verdict() == rule.Ask
	if c.Routine && asks {
		return true
	}
	isRoutine := c.Routine || program.IsRoutine(path.Base(c.Script))
	isUndoable := asks && p.rule.Undoable && !e.Remote
	return (isRoutine || isUndoable) && p.assessor.Committed(p.ctx, c.Script)
}

// isComputedPath reports whether a program file changes a path in the project that it computes. Such a path is only
// our reading of the program, and undo covers it, so the user is asked where a plain command would be denied.
func (p *pass) isComputedPath(e effect.Effect) bool {
	c := e.Command
	inProgramFile := c != nil && c.Inline && c.Script != ""
	changesProject := e.Kind.Changes() && e.Local() && fspath.Within(p.ws.Project, e.Path)
	if !inProgramFile || !changesProject || c.FromCaller || p.Config.HasVerdict(&p.rule.Rule) {
		return false
	}
	source, err := fspath.Read(c.Script, shell.MaxSize)
	if err != nil {
		return false
	}
	relative, _ := fspath.Rel(c.Dir, e.Path)
	isWrittenOut := func(name string) bool {
		return bytes.Contains(source, []byte(`"`+name+`"`)) || bytes.Contains(source, []byte("'"+name+"'"))
	}
	return !isWrittenOut(e.Path) && !isWrittenOut(relative) && !isWrittenOut(path.Base(e.Path))
}
