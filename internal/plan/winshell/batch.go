package winshell

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/shell"
)

// A batch translates the language of cmd.
type batch struct {
	*scanner
	labels  map[string]string // the source after each label
	args    []word            // %1 and on
	counted string            // the letters of the loops around the command
	quoted  map[string]bool   // the variables whose values bring their own quotes
	calling []string          // the labels being called
	blocks  int               // how many parentheses are open
	unsure  int               // how many conditions and loops are around the command
	ended   bool              // an exit was reached that nothing jumps over
	jumped  bool              // a goto was seen, so any label may be reached
}

func translateBatch(s *scanner, args []word) string {
	b := &batch{scanner: s, args: args, labels: map[string]string{}, quoted: map[string]bool{}}
	rest := s.Rest
	for line := range strings.Lines(s.Rest) {
		rest = rest[len(line):]
		if label, ok := strings.CutPrefix(strings.TrimSpace(line), ":"); ok {
			label, _, _ = strings.Cut(label, " ")
			b.labels[strings.ToLower(label)] = rest
		}
	}
	return b.statements()
}

func (b *batch) space() {
	for more := true; more; more = b.Skip("^\n") {
		b.Rest = strings.TrimLeft(b.Rest, " \t")
	}
}

// statements translates up to the end of the block, subroutine or file.
func (b *batch) statements() string {
	var lines []string
	for b.Rest != "" && !b.ended {
		lines = append(lines, b.line())
		if b.blocks > 0 && b.Skip(")") {
			break
		}
		b.Take(1)
	}
	return sequence(lines...)
}

// line translates commands and the operators between them.
func (b *batch) line() string {
	var code strings.Builder
	for {
		code.WriteString(b.command())
		switch b.space(); {
		case b.Skip("&&"):
			code.WriteString(" && ")
		case b.Skip("||"):
			code.WriteString(" || ")
			b.jumped = true // an exit after it is not certain
		case b.Skip("|"):
			code.WriteString(" | ")
		case b.Skip("&"):
			code.WriteString("\n")
		default:
			return code.String()
		}
	}
}

func (b *batch) command() string {
	defer b.nest()()
	b.Rest = strings.TrimLeft(b.Rest, " \t@")
	if b.Skip("(") {
		b.blocks++
		b.unsure++
		code := b.statements()
		b.blocks--
		b.unsure--
		after := b.Rest
		words, redirects := b.words()
		if len(words) > 0 { // such as else
			b.Rest, redirects = after, ""
		}
		return group(code) + redirects
	}
	if b.At(":") || b.keyword("rem") != "" {
		b.Until("\n")
		return ":"
	}
	switch b.keyword("if for set") {
	case "if":
		return b.conditional()
	case "for":
		return b.forLoop()
	case "set":
		return b.set()
	}
	words, redirects := b.words()
	return b.run(words) + redirects
}

// conditional translates what follows "if".
func (b *batch) conditional() string {
	left := b.word()
	if left.is("/i") {
		left = b.word()
	}
	negated := left.is("not")
	if negated {
		left = b.word()
	}
	condition := maybe
	if left.is("exist defined errorlevel") {
		b.word()
	} else {
		b.space()
		compares := b.Skip("==") || b.word().is("equ")
		right := b.word()
		if compares && !left.dynamic && !right.dynamic {
			condition = truthOf(strings.EqualFold(left.text, right.text))
		}
	}
	if negated {
		condition = condition.not()
	}
	b.unsure++
	defer func() { b.unsure-- }()
	then, otherwise := b.line(), ":"
	if b.keyword("else") != "" {
		otherwise = b.line()
	}
	return branch(condition, then, otherwise)
}

// forLoop translates what follows "for".
func (b *batch) forLoop() string {
	var options []word
	for b.space(); b.Rest != "" && !b.atLoopVariable() && !b.At("\n&|<>)"); b.space() {
		options = append(options, b.text(false, " \t", false))
	}
	b.Rest = strings.TrimLeft(b.Rest, "%")
	letter := b.Take(1)
	b.space()
	if b.keyword("in") == "" {
		return ":"
	}
	b.space()
	b.Skip("(")
	items := b.loopItems(options)
	b.space()
	b.keyword("do")
	outer := b.counted
	b.counted += letter
	b.unsure++
	body := b.line()
	b.unsure--
	b.counted = outer
	return loop(loopVariable(letter), items, body)
}

func (b *batch) atLoopVariable() bool {
	rest := strings.TrimLeft(b.Rest, "%")
	return b.At("%") && len(rest) > 1 && rest[1] == ' '
}

func loopVariable(letter string) string { return identifier("item_" + letter) }

// loopItems reads the set of a loop, up to its closing parenthesis.
func (b *batch) loopItems(options []word) (items []word) {
	index := func(option text.Words) int {
		return slices.IndexFunc(options, func(w word) bool { return w.is(option) })
	}
	b.space()
	if b.At("'`") {
		quote := b.Take(1)
		command := strings.ReplaceAll(b.Until(quote), "^", "")
		b.Until(")")
		b.Skip(")")
		return []word{output(b.reread(command, b.line))}
	}
	b.blocks++
	for b.Rest != "" && !b.Skip(")") {
		if b.At(" \t\n,;&|<>=") {
			b.Take(1)
		} else {
			items = append(items, b.word())
		}
	}
	b.blocks--
	if index("/f /l") >= 0 || items == nil {
		return []word{unknown()}
	}
	if i := index("/r"); i >= 0 {
		root := literal(".")
		if i+1 < len(options) && !options[i+1].is("/d") {
			root = options[i+1]
		}
		return []word{output(simple("find", root) + " -mindepth 1" + nameTests(items))}
	}
	return items
}

// set translates what follows "set".
func (b *batch) set() string {
	b.space()
	computed := b.At("/")
	if computed {
		b.word()
		b.space()
	}
	enclosed := b.Skip(`"`)
	name := b.Until("=\n&|>)\"")
	if !b.Skip("=") {
		_, redirects := b.words()
		if name = strings.TrimSpace(name); name == "" {
			return "printenv" + redirects
		}
		return simple("printenv", literal(name)) + redirects
	}
	name = identifier(strings.ToUpper(name))
	b.quoted[name] = b.At(`"`)
	value := b.text(enclosed, "", false)
	if computed {
		b.words()
		value = unknown()
	}
	return "export " + name + "=" + shellWords([]word{value})
}

// words reads the arguments and redirections of one command.
func (b *batch) words() (words []word, redirects string) {
	for {
		switch b.space(); {
		case b.Rest == "", b.At("\n&|"), b.blocks > 0 && b.At(")"):
			return words, redirects
		case b.Skip("2>&1") || b.Skip("1>&2") || b.Skip(">&2"):
		case b.Skip(">>") || b.Skip("1>>") || b.Skip("2>>"):
			redirects += redirect(">>", b.word())
		case b.Skip(">") || b.Skip("1>"):
			redirects += redirect(">", b.word())
		case b.Skip("2>"):
			redirects += redirect("2>", b.word())
		case b.Skip("<"):
			redirects += redirect("<", b.word())
		case b.Skip("%*"):
			words = append(words, b.args...)
		default:
			// Only the programs that cmd starts take \" for a quote. For cmd's own, it starts a path at the drive's root.
			if len(words) > 0 && words[0].is(removers) && strings.HasPrefix(b.Rest, `\"`) {
				words = append(words, literal("/"))
			}
			escapes := len(words) > 0 && !words[0].is(removers)
			words = append(words, b.text(false, " \t", escapes))
		}
	}
}

func redirect(operator string, target word) string {
	if target.is("nul") || target.posix == "" {
		target = literal("/dev/null")
	}
	return " " + operator + target.posix
}

// word reads an operand of if or for, or the target of a redirection.
func (b *batch) word() word {
	b.space()
	return b.text(false, " \t=", false)
}

// text reads up to an operator or one of the separators. With escapes, \" is a quote within the text.
func (b *batch) text(inQuotes bool, separators string, escapes bool) word {
	separators += "&|<>"
	if b.blocks > 0 {
		separators += ")"
	}
	var pieces []word
	for b.Rest != "" && !b.At("\n") && (inQuotes || !b.At(separators)) {
		if expansion, ok := b.expansion(inQuotes || separators[0] != ' '); ok {
			pieces = append(pieces, expansion)
			continue
		}
		switch {
		case b.Skip(`"`):
			inQuotes = !inQuotes
		case escapes && !strings.HasPrefix(b.Rest, `\" `) && b.Skip(`\"`):
			pieces = append(pieces, literal(`"`))
		case b.Skip(`\`):
			pieces = append(pieces, literal("/"))
		case !inQuotes && b.Skip("^"):
			pieces = append(pieces, literal(b.Take(1)))
		default:
			pieces = append(pieces, literal(b.Take(1)))
		}
	}
	return concat(pieces...)
}

// expansion reads a variable, if one comes next. Unless it is kept whole, its value is split into words.
func (b *batch) expansion(whole bool) (word, bool) {
	if !b.At("%!") {
		return word{}, false
	}
	start := b.Rest
	sigil := b.Take(1)
	if w, ok := b.parameter(); ok && sigil == "%" {
		return w, true
	}
	b.Rest = start[1:]
	name, edit := b.name(), ""
	if b.At(":") {
		edit = b.Until(sigil + "\n")
	}
	switch {
	case name == "" || !b.Skip(sigil):
		b.Rest = start
		return word{}, false
	case edit != "":
		return unknown(), true
	}
	w := environment(name)
	if ownQuotes, isSet := b.quoted[strings.ToUpper(name)]; isSet && !ownQuotes && !whole {
		w.posix = strings.Trim(w.posix, `"`)
	}
	return w, true
}

// parameter reads what follows the percent sign of an argument or loop variable, such as 1, ~dp0 or %~nxf.
func (b *batch) parameter() (w word, ok bool) {
	doubled := b.Skip("%")
	modifiers := ""
	if b.Skip("~") {
		n := len(b.Rest) - len(strings.TrimLeft(b.Rest, "fdpnxs"))
		for n > 0 && (n == len(b.Rest) || !strings.Contains("0123456789"+b.counted, b.Rest[n:n+1])) {
			n--
		}
		modifiers = b.Take(n)
	}
	isVariable := strings.HasPrefix(b.Rest, b.peekName()+"%")
	switch {
	case b.At(b.counted) && (doubled || !isVariable):
		w = dynamic(`"$` + loopVariable(b.Take(1)) + `"`)
	case doubled || !b.At("0123456789"):
		return word{}, false
	case b.Skip("0"):
		if strings.HasSuffix(modifiers, "p") {
			return dynamic(shell.ScriptFolder + "/"), true
		}
		w = dynamic(`"$0"`)
	default:
		if n := int(b.Take(1)[0] - '1'); n < len(b.args) {
			w = b.args[n]
		}
	}
	switch {
	case strings.HasSuffix(modifiers, "p"):
		return concat(parent(w), literal("/")), true
	case modifiers == "nx":
		return base(w), true
	case strings.ContainsAny(modifiers, "dnx"):
		return unknown(), true
	}
	return w, true
}
