package program

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// This file follows what a command prints: through pipes, into variables, or to the conversation.

// nextStage returns the command that the call is piped into, or nil.
func (c *Call) nextStage() *Call {
	for _, next := range c.PipedTo {
		if !next.Wraps && next.CapturedBy == c.CapturedBy {
			return c.call(next)
		}
	}
	return nil
}

// previousStage returns the command whose output is all of the call's input, or nil.
func (c *Call) previousStage() *Call { return c.printer(c.Stdin) }

// printer returns the command whose output is all of a text, or nil.
func (c *Call) printer(output string) *Call {
	if source := c.line.Source(output); source != nil {
		return c.call(source)
	}
	return nil
}

// A visibility is how much of its input a command, with the pipeline after it, prints.
type visibility int

const (
	showsContent visibility = iota
	showsNames              // only what stands before "=" on each line
	showsNothing            // only counts, file names or a status
)

func (c *Call) visibility() visibility {
	for stage := c; stage != nil && stage.entry.Reader != nil; stage = stage.nextStage() {
		switch r := stage.entry.Reader; {
		case r.Silent || stage.Has(r.Quiet):
			return showsNothing
		case r.KeepsNames != nil && r.KeepsNames(stage):
			return showsNames
		}
	}
	return showsContent
}

// isShown reports whether the call's output reaches the conversation, at most filtered.
func (c *Call) isShown() bool {
	for stage := c; stage.CapturedBy == "" && !stage.Diverted; {
		stage = stage.nextStage()
		if stage == nil {
			return true
		}
		passesOn := stage.entry.Reader != nil || stage.Name == "tee"
		if !passesOn || stage.visibility() != showsContent {
			break
		}
	}
	return false
}

// isEchoed reports whether the line prints, in a later command, what the call's pipeline has printed.
func (c *Call) isEchoed() bool {
	last := c
	for last.nextStage() != nil {
		last = last.nextStage()
	}
	if c.echoed == nil {
		c.echoed = map[*shell.Command]bool{}
		for _, command := range c.line.Commands {
			if later := c.call(command); later.repeated() != "" && later.isShown() {
				for _, source := range c.line.Sources(later.repeated()) {
					c.echoed[source] = true
				}
			}
		}
	}
	return c.echoed[last.Command]
}

// repeated returns the text that the call prints just as it was given.
func (c *Call) repeated() string {
	switch {
	case c.entry.Names == echoes:
		return strings.Join(c.Args, " ")
	case c.isVerbatim():
		return c.Stdin
	}
	return ""
}

// showFiles records files whose content the call prints.
func (c *Call) showFiles(words ...string) {
	if len(words) > 0 {
		c.affect(c.readEffect(), words...)
	}
}

// readEffect returns the effect on a file whose content the call prints.
func (c *Call) readEffect() effect.Effect {
	const loaders text.Words = "export env eval source . declare"
	visibility := c.visibility()
	// Picking one value out of a file is how scripts use it.
	takesWhole := c.Name == "" || c.isVerbatim()
	picks := !takesWhole || c.PipedTo != nil || c.Script != ""
	isKept := c.CapturedBy == "=" || c.CapturedBy != "" && c.isDatabaseClient(c.CapturedBy)
	keepsOneValue := isKept && picks && !c.isEchoed()
	if visibility == showsNothing || loaders.Has(c.CapturedBy) || keepsOneValue {
		return effect.Effect{Kind: effect.Use}
	}
	return effect.Effect{Kind: effect.Read, Names: visibility == showsNames}
}

func (c *Call) isDatabaseClient(program string) bool {
	entry := c.table.find(shell.ProgramName(program))
	return entry != nil && entry.Client != nil
}

// inputEffect returns the effect on a file that is redirected into the call.
func (c *Call) inputEffect() effect.Effect {
	const lineReaders text.Words = "read mapfile readarray"
	isBare := c.Name == "" // a loop or a block
	switch {
	case c.entry.Sends:
		return effect.Effect{Kind: effect.Read, Sent: c.nature != Modelled} // tee and dd only write files
	case c.entry.Reader != nil, isBare && c.CapturedBy != "":
		return c.readEffect()
	case c.Wraps && c.Index+1 < len(c.line.Commands): // what it starts gets the input
		return c.call(c.line.Commands[c.Index+1]).inputEffect()
	case (isBare || lineReaders.Has(c.Name)) && c.isEchoed():
		return effect.Effect{Kind: effect.Read}
	}
	return effect.Effect{Kind: effect.Use}
}

// printsVariables records the inherited variables whose values the call shows.
func (c *Call) printsVariables(names []string) {
	if len(names) == 0 || !c.isShown() {
		return
	}
	for _, name := range names {
		c.emit(effect.Effect{Kind: effect.Print, Detail: name})
	}
}

// unreadCode records that the call runs code which is made only as the line runs.
func (c *Call) unreadCode() {
	origin := c.originOf(c.Code)
	isInCode := func(decoded string) bool { return strings.Contains(c.Code, decoded) }
	if origin == "" && slices.ContainsFunc(c.decoded, isInCode) { // the analysis reads it, but whoever approves cannot
		origin = effect.Decoded
	}
	if c.originOf(c.Program) == effect.Downloaded {
		origin = effect.Downloaded
	}
	if origin != "" {
		c.emit(effect.Effect{Kind: effect.Run, Detail: origin})
	}
}

// originOf says whether all of the code is a download or decoded text, perhaps filtered.
func (c *Call) originOf(code string) (origin string) {
	source := c.printer(code)
	for steps := 0; source != nil && steps < len(c.line.Commands); steps++ {
		switch source.top.Origin {
		case effect.Downloaded:
			return effect.Downloaded
		case effect.Decoded:
			origin = effect.Decoded
		}
		source = source.previousStage()
	}
	return origin
}
