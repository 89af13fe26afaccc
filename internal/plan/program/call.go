package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// Call is a command, read by its program's grammar. The methods of Process
// that start or print something may be used only in [Program.Follow].
type Call struct {
	shell.Process
	argv.Parsed // of the words after the subcommand

	Verbs  []string    // the subcommands that have entries
	Global argv.Parsed // the flags before them

	top, entry *Program // of the program, and of its innermost subcommand
	grammar    argv.Grammar
	rest       []string      // the words that Parsed was made from
	nature     Nature        // the entry's, unless the call's words say otherwise
	printed    bool          // Follow has said what it prints
	knownPlace *effect.Place // nil until first needed
	*analysis
}

// unknown is the entry of a program that has none.
var unknown Program

// call returns a command, read by its grammar.
func (a *analysis) call(command *shell.Command) *Call {
	for len(a.calls) <= command.Index {
		a.calls = append(a.calls, nil)
	}
	if a.calls[command.Index] == nil {
		a.calls[command.Index] = a.read(command)
	}
	return a.calls[command.Index]
}

func (a *analysis) read(command *shell.Command) *Call {
	c := &Call{Process: shell.Process{Command: command}, analysis: a, rest: command.Args}
	name := command.Name
	if path.Dir(command.Program) == "/etc/init.d" { // whatever it is named after
		name = "service"
	}
	c.top = cmp.Or(a.table.find(name), &unknown)
	c.entry, c.grammar = c.top, c.top.Flags
	if c.top.Sub != nil && len(c.rest) > 0 && choosesVersion(c.rest[0]) {
		c.rest = c.rest[1:]
	}
	var inherited []argv.Flag
	for c.entry.Sub != nil {
		before := leading(c.grammar).Parse(c.rest)
		c.Global.Flags, c.rest = append(c.Global.Flags, before.Flags...), before.Operands
		if c.grammar.Leading {
			c.grammar = argv.Grammar{}
		} else {
			inherited = append(inherited, before.Flags...)
		}
		sub := named(c.entry.Sub, before.Operand(0))
		if sub == nil {
			break
		}
		c.Verbs, c.rest = append(c.Verbs, c.rest[0]), c.rest[1:]
		c.entry, c.grammar = sub, extended(c.grammar, sub.Flags)
	}
	c.Parsed, c.nature = c.grammar.Parse(c.rest), c.entry.Nature
	c.Flags = append(inherited, c.Flags...)
	if c.Global.MayHave(c.top.Unsafe) {
		c.nature = Opaque
	}
	if c.grammar.Slashed { // a program of Windows takes either slash in a path
		c.Operands = text.Map(c.Operands, withSlashes)
	}
	return c
}

// choosesVersion reports whether a word picks the version of a program, as in cargo +1.85 and rails _7.1_.
func choosesVersion(word string) bool {
	isGemVersion := len(word) > 2 && word[0] == '_' && strings.HasSuffix(word, "_")
	return isGemVersion || strings.HasPrefix(word, "+")
}

// assignOperands sets the variables that stand among the operands.
func (c *Call) assignOperands() {
	for _, operand := range c.Operands {
		if name, value, assigns := strings.Cut(operand, "="); assigns && syntax.ValidName(name) {
			c.Process = c.Assign(name, value)
		}
	}
}

// variable returns the value of a variable in the call's environment, or "".
func (c *Call) variable(name string) string {
	value, set := c.Variable(name)
	if !set && !c.Remote {
		value, _ = c.Lookup(name)
	}
	return value
}

func leading(g argv.Grammar) argv.Grammar {
	g.Leading = true
	return g
}

// extended returns a subcommand's grammar, with the flags that it inherits.
func extended(inherited, own argv.Grammar) argv.Grammar {
	own.Valued += " " + inherited.Valued
	own.Whole = own.Whole || inherited.Whole
	return own
}

// collect records the call's effects.
func (c *Call) collect() {
	c.redirections()
	c.unreadCode()
	if c.ForkBomb {
		c.destroy(effect.Machine, "defines a function that starts copies of itself without end")
	}
	isFunction := c.Builtin && c.Wraps
	if isFunction || c.asksForHelp() {
		return
	}
	if c.entry.Reader != nil {
		c.entry.Reader.collect(c)
	}
	if c.entry.Effects != nil {
		c.entry.Effects(c)
	}
	if c.entry.Discards != nil {
		c.collectDiscarded()
	}
	if !c.Wraps && !c.isTrial() {
		c.collectActs()
	}
	if c.nature == Opaque && !c.Builtin {
		c.act(effect.Opaque)
	}
}

// collectActs records the effects that a dry run does not have.
func (c *Call) collectActs() {
	c.matchPhrases()
	if c.entry.Does != "" {
		c.act(c.entry.Does)
	}
	if c.runsTestTask() {
		c.act(effect.Test)
	}
	if c.Source != "" {
		c.queryInCode()
	}
}

// act records an effect that has no particulars of its own.
func (c *Call) act(kind effect.Kind) { c.emitPhrase(Phrase{Does: kind}) }

// emit records an effect that needs no path resolved.
func (c *Call) emit(e effect.Effect) {
	e.Command, e.Remote, e.Place = c.Command, e.Remote || c.Remote, e.Place.Within(c.place())
	isClientsOwn := e.Kind == effect.Opaque && c.top.Client != nil && c.top.Client.Engine != ""
	if e.Connection == nil && (isOnDatabase(e) || isClientsOwn) {
		e.Connection = c.connection()
	}
	c.effects = append(c.effects, e)
}

// destroy records a loss in a realm. The detail says how, or is "".
func (c *Call) destroy(realm effect.Realm, detail string) {
	c.emit(effect.Effect{Kind: effect.Destroy, Realm: realm, Detail: detail})
}

// wrap follows the command that the call stands for.
func (c *Call) wrap(words ...string) {
	c.Wraps = true
	c.Start(words...)
}

// say notes what the call prints.
func (c *Call) say(printed string) {
	c.printed = true
	c.Print(printed)
}

// verb returns the innermost subcommand that has an entry, or "".
func (c *Call) verb() string {
	if len(c.Verbs) == 0 {
		return ""
	}
	return c.Verbs[len(c.Verbs)-1]
}

func (c *Call) asksForHelp() bool { return !c.Wraps && (c.Has("--help") || c.Global.Has("--help")) }

// isTrial reports whether the call is a dry run, in any of the usual spellings.
// A flag whose value is not known may turn that off.
func (c *Call) isTrial() bool {
	const trials text.Words = `-help --dry-run --dry_run --dryrun -dry-run -whatif --what-if --preview-only
		--generate-cli-skeleton`
	trial := false
	for _, flag := range slices.Concat(c.Global.Flags, c.Flags) {
		switch name := strings.ToLower(flag.Name); {
		case trials.Has(name):
			trial = shell.Known(flag.Value) && !text.Words("false none 0").Has(strings.ToLower(flag.Value))
		case name == "--no-dry-run":
			trial = false
		}
	}
	return trial || len(c.Args) > 0 && text.Words("-h help --version").Has(c.Args[len(c.Args)-1])
}

// onlyLooks reports whether the call changes nothing beyond what its effects say, and has no business to.
func (c *Call) onlyLooks() bool {
	if c.Builtin {
		return true
	}
	if c.nature != Looking || c.Remote || !c.isInstalled() {
		return false
	}
	mayBeAnyFlag := func(arg string) bool { return !shell.Known(arg) }
	return c.entry.Unsafe == "" || !c.MayHave(c.entry.Unsafe) && !slices.ContainsFunc(c.Args, mayBeAnyFlag)
}

// isInstalled reports whether the program is the one that its entry describes, and no namesake in the project.
func (c *Call) isInstalled() bool {
	if dir := path.Dir(c.Program); dir == "/bin" || dir == "/usr/bin" {
		return c.top.Names.Has(path.Base(c.Program))
	}
	return c.top.Names.Has(c.Program) && (c.Shadowed == nil || !c.Shadowed(c.Program))
}

// startsWithUnknown reports whether the program is a variable that may be empty, such as $SUDO.
func (c *Call) startsWithUnknown() bool {
	isVariable := !shell.Known(c.Program) && shell.Fill(c.Program, "") == ""
	return isVariable && c.entry == &unknown && len(c.Args) > 0
}

func (c *Call) followUnknownPrefix() {
	words := c.Args
	if text.Words("-rf -fr").Has(strings.ToLower(words[0])) { // as in $RM -rf
		words = append([]string{"rm"}, words...)
	}
	c.Start(words...)
}

// with suggests the command with more words.
func (c *Call) with(words ...string) string {
	return suggestion(slices.Concat([]string{c.Program}, c.Args, words))
}

// without suggests the command with some flags replaced by other words.
func (c *Call) without(flags text.Words, words ...string) string {
	kept := slices.DeleteFunc(slices.Clone(c.Args), flags.Has)
	if len(kept) == len(c.Args) { // the flag stands in a cluster
		return ""
	}
	return suggestion(slices.Concat([]string{c.Program}, kept, words))
}

// suggestion returns a command as it may be offered to the agent, or "" if it is long or not known in full.
func suggestion(words []string) string {
	const longest = 120
	line := shell.Join(words)
	if !shell.Known(line) || len(line) > longest || strings.ContainsAny(line, "`$*?\n") {
		return ""
	}
	return line
}
