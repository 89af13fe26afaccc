package program

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// A Phrase is a use of a program that a few of its words give away.
type Phrase struct {
	// When lists, separated by commas, sets of words. One word of each must be among
	// the call's subcommands, operands and flags, in any letter case. $(…) stands for
	// an operand that another command supplies, and <yes for a "y" on its input. Without any, every call matches.
	When   string
	Unless text.Words // none of which may be among them

	Destroys effect.Realm // where it loses something, or ""
	Does     effect.Kind  // its effect, if it destroys nothing
	Detail   string       // ends the sentence "this …"; if it is "", the rule's own words do

	// The safer command is Instead, or the call with Adding, or the call without Dropping.
	Instead, Adding string
	Dropping        text.Words
}

// The words that stand for what is no word of the call.
const (
	suppliedWord = "$(…)"
	yesWord      = "<yes"
)

// matchPhrases records the first phrase that the call matches, or else what its verb does.
func (c *Call) matchPhrases() {
	if phrases := slices.Concat(c.entry.Phrases, c.top.Phrases); len(phrases) > 0 {
		words := c.words(c.Operands)
		for _, phrase := range phrases {
			if phrase.matches(words) {
				c.emitPhrase(phrase)
				return
			}
		}
	}
	switch s := c.top.Service; {
	case c.top == &unknown:
		c.guessBySubcommand()
	case s == nil:
	case s.destroys(c, destructiveVerbs, true):
		c.destroy(s.Realm, "")
	case c.top.Place != nil:
		s.operate(c)
	}
}

// guessBySubcommand takes an installed program that has no entry for an application's own tool, or a service's CLI.
func (c *Call) guessBySubcommand() {
	isInstalled := c.Program == c.Name && shell.Known(c.Name) && !c.Builtin
	switch words := c.words(c.First(1)); {
	case !isInstalled:
	case resetsDatabase.matches(words), recreatesDatabase.matches(words):
		c.destroy(effect.Database, "")
	case migratesDatabase.matches(words):
		c.act(effect.Migrate)
	case len(c.Args) > 1 && (&Service{Depth: 3}).destroys(c, strongVerbs, false):
		c.destroy(effect.Cloud, "")
	}
}

func (c *Call) emitPhrase(p Phrase) {
	if p.Does == effect.Reveal && !c.isShown() && !c.isEchoed() {
		return
	}
	e := effect.Effect{Kind: cmp.Or(p.Does, effect.Destroy), Realm: p.Destroys, Detail: p.Detail, Safer: p.Instead}
	switch {
	case p.Does == effect.Install:
		e.Text = c.packages()
	case p.Adding != "":
		e.Safer = c.with(p.Adding)
	case p.Dropping != "":
		e.Safer = c.without(p.Dropping)
	}
	c.emit(e)
}

// words returns what phrases are matched against. A flag counts by its name, and as name=value.
func (c *Call) words(operands []string) (words []string) {
	for _, operand := range slices.Concat(c.Verbs, operands) {
		if shell.StartsUnknown(operand) && len(shell.Variables(operand)) == 0 {
			operand = suppliedWord
		}
		words = append(words, strings.ToLower(operand))
	}
	for _, flag := range slices.Concat(c.Global.Flags, c.Flags) {
		if flag.Value != "false" {
			words = append(words, strings.ToLower(flag.Name), strings.ToLower(flag.Name+"="+flag.Value))
		}
	}
	if c.isAnsweredYes() {
		words = append(words, yesWord)
	}
	return words
}

// isAnsweredYes reports whether the call's input agrees to whatever it warns of.
func (c *Call) isAnsweredYes() bool {
	for command := c.Command; command != nil; command = command.Parent { // a task runner passes its input on
		first, _, _ := strings.Cut(command.Stdin, "\n")
		if text.Words("y yes").Has(strings.ToLower(strings.TrimSpace(first))) {
			return true
		}
	}
	return false
}

func (p Phrase) matches(words []string) bool {
	for set := range strings.SplitSeq(p.When, ",") {
		if set != "" && !text.Words(set).HasAny(words) {
			return false
		}
	}
	return !p.Unless.HasAny(words)
}
