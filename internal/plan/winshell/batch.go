package winshell

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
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
	rest := s.rest
	for line := range strings.Lines(s.rest) {
		rest = rest[len(line):]
		if label, ok := strings.CutPrefix(strings.TrimSpace(line), ":"); ok {
			label, _, _ = strings.Cut(label, " ")
			b.labels[strings.ToLower(label)] = rest
		}
	}
	return b.statements()
}

func (b *batch) space() {
	for more := true; more; more = b.skip("^\n") {
		b.rest = strings.TrimLeft(b.rest, " \t")
	}
}

// statements translates up to the end of the block, subroutine or file.
func (b *batch) statements() string {
	var lines []string
	for b.rest != "" && !b.ended {
		lines = append(lines, b.line())
		if b.blocks > 0 && b.skip(")") {
			break
		}
		b.take(1)
	}
	return sequence(lines...)
}

// line translates commands and the operators between them.
func (b *batch) line() string {
	var code strings.Builder
	for {
		code.WriteString(b.command())
		switch b.space(); {
		case b.skip("&&"):
			code.WriteString(" && ")
		case b.skip("||"):
			code.WriteString(" || ")
			b.jumped = true // an exit after it is not certain
		case b.skip("|"):
			code.WriteString(" | ")
		case b.skip("&"):
			code.WriteString("\n")
		default:
			return code.String()
		}
	}
}

func (b *batch) command() string {
	defer b.nest()()
	b.rest = strings.TrimLeft(b.rest, " \t@")
	if b.skip("(") {
		b.blocks++
		b.unsure++
		code := b.statements()
		b.blocks--
		b.unsure--
		after := b.rest
		words, redirects := b.words()
		if len(words) > 0 { // such as else
			b.rest, redirects = after, ""
		}
		return group(code) + redirects
	}
	if b.at(":") || b.keyword("rem") != "" {
		b.until("\n")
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
		compares := b.skip("==") || b.word().is("equ")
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
	for b.space(); b.rest != "" && !b.atLoopVariable() && !b.at("\n&|<>)"); b.space() {
		options = append(options, b.text(false, " \t", false))
	}
	b.rest = strings.TrimLeft(b.rest, "%")
	letter := b.take(1)
	b.space()
	if b.keyword("in") == "" {
		return ":"
	}
	b.space()
	b.skip("(")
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
	rest := strings.TrimLeft(b.rest, "%")
	return b.at("%") && len(rest) > 1 && rest[1] == ' '
}

func loopVariable(letter string) string { return identifier("item_" + letter) }

// loopItems reads the set of a loop, up to its closing parenthesis.
func (b *batch) loopItems(options []word) (items []word) {
	index := func(option text.Words) int {
		return slices.IndexFunc(options, func(w word) bool { return w.is(option) })
	}
	b.space()
	if b.at("'`") {
		quote := b.take(1)
		command := strings.ReplaceAll(b.until(quote), "^", "")
		b.until(")")
		b.skip(")")
		return []word{output(b.reread(command, b.line))}
	}
	b.blocks++
	for b.rest != "" && !b.skip(")") {
		if b.at(" \t\n,;&|<>=") {
			b.take(1)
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
	computed := b.at("/")
	if computed {
		b.word()
		b.space()
	}
	enclosed := b.skip(`"`)
	name := b.until("=\n&|>)\"")
	if !b.skip("=") {
		_, redirects := b.words()
		if name = strings.TrimSpace(name); name == "" {
			return "printenv" + redirects
		}
		return simple("printenv", literal(name)) + redirects
	}
	name = identifier(strings.ToUpper(name))
	b.quoted[name] = b.at(`"`)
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
		case b.rest == "", b.at("\n&|"), b.blocks > 0 && b.at(")"):
			return words, redirects
		case b.skip("2>&1") || b.skip("1>&2") || b.skip(">&2"):
		case b.skip(">>") || b.skip("1>>") || b.skip("2>>"):
			redirects += redirect(">>", b.word())
		case b.skip(">") || b.skip("1>"):
			redirects += redirect(">", b.word())
		case b.skip("2>"):
			redirects += redirect("2>", b.word())
		case b.skip("<"):
			redirects += redirect("<", b.word())
		case b.skip("%*"):
			words = append(words, b.args...)
		default:
			// Only the programs that cmd starts take \" for a quote. For cmd's own, it starts a path at the drive's root.
			if len(words) > 0 && words[0].is(removers) && strings.HasPrefix(b.rest, `\"`) {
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
	for b.rest != "" && !b.at("\n") && (inQuotes || !b.at(separators)) {
		if expansion, ok := b.expansion(inQuotes || separators[0] != ' '); ok {
			pieces = append(pieces, expansion)
			continue
		}
		switch {
		case b.skip(`"`):
			inQuotes = !inQuotes
		case escapes && !strings.HasPrefix(b.rest, `\" `) && b.skip(`\"`):
			pieces = append(pieces, literal(`"`))
		case b.skip(`\`):
			pieces = append(pieces, literal("/"))
		case !inQuotes && b.skip("^"):
			pieces = append(pieces, literal(b.take(1)))
		default:
			pieces = append(pieces, literal(b.take(1)))
		}
	}
	return concat(pieces...)
}

// expansion reads a variable, if one comes next. Unless it is kept whole, its value is split into words.
func (b *batch) expansion(whole bool) (word, bool) {
	if !b.at("%!") {
		return word{}, false
	}
	start := b.rest
	sigil := b.take(1)
	if w, ok := b.parameter(); ok && sigil == "%" {
		return w, true
	}
	b.rest = start[1:]
	name, edit := b.name(), ""
	if b.at(":") {
		edit = b.until(sigil + "\n")
	}
	switch {
	case name == "" || !b.skip(sigil):
		b.rest = start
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
	doubled := b.skip("%")
	modifiers := ""
	if b.skip("~") {
		n := len(b.rest) - len(strings.TrimLeft(b.rest, "fdpnxs"))
		for n > 0 && (n == len(b.rest) || !strings.Contains("0123456789"+b.counted, b.rest[n:n+1])) {
			n--
		}
		modifiers = b.take(n)
	}
	isVariable := strings.HasPrefix(b.rest, b.peek().name()+"%")
	switch {
	case b.at(b.counted) && (doubled || !isVariable):
		w = dynamic(`"$` + loopVariable(b.take(1)) + `"`)
	case doubled || !b.at("0123456789"):
		return word{}, false
	case b.skip("0"):
		if strings.HasSuffix(modifiers, "p") {
			return dynamic(scriptFolder + "/"), true
		}
		w = dynamic(`"$0"`)
	default:
		if n := int(b.take(1)[0] - '1'); n < len(b.args) {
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
