package failure

import (
	"slices"
	"strings"
	"unicode"

	"grapnel/internal/base/text"
)

// sign sets the signature, from the command at fault and the lines of its output.
func (f *Failure) sign(culprit *command, lines []string) {
	who, message := culprit.program, f.Error
	if !f.Cause.IsPlain() { // an error this vague may come of any verb
		who = strings.TrimSpace(who + " " + generalize(culprit.verb(), false))
	}
	fatal := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "fatal: ") })
	switch {
	case f.Hooked: // one linter's codes, such as MD024 and MD040, stop a commit for one reason
		who, message = "hook", "rule "+strings.TrimRight(f.Rule, "0123456789")
	case f.Rule != "":
		f.Signature = "rule " + f.Rule // whichever program ran the linter
		f.Family = f.Signature
		return
	case f.Vague:
		message = "failed" // in whichever words
	case f.Cause == Source:
		message = diagnosticOf(message)
	case f.Cause == Other && fatal >= 0: // the errors before it vary
		message = lines[fatal]
	case f.Cause == Routine && culprit.onlyShows():
		who = "a search"
	}
	f.signAs(who, message)
}

func (f *Failure) signAs(who, message string) {
	const longest = 160
	message = withoutShell(strings.ToLower(text.Clip(message, widest)))
	f.Signature = text.Clip(who+": "+generalize(message, f.Cause != Source), longest)
	f.Family = text.Clip(who+": "+generalize(message, false), longest)
	if !f.Cause.IsPlain() {
		const telling = 5 // the later words of an error are its particulars
		words := strings.Fields(generalize(withoutQuotations(message), false))
		f.Family = who + ": " + strings.Join(words[:min(telling, len(words))], " ")
	}
}

func withoutQuotations(message string) string {
	words := strings.Fields(message)
	for i, word := range words {
		if strings.IndexAny(word, "'\"`") == 0 {
			words[i] = "0"
		}
	}
	return strings.Join(words, " ")
}

// generalize drops what differs between two occurrences of an error: numbers, ids, folders, and perhaps file names.
func generalize(message string, keepNames bool) string {
	var words []string
	all := strings.FieldsFunc(message, isSeparator)
	for i, word := range all {
		if slices.Contains(all[max(0, i-1):min(len(all), i+2)], "->") { // the branches of a push
			continue
		}
		folder := strings.LastIndexAny(strings.TrimRight(word, `/\`), `/\`)
		word = strings.TrimRight(word[folder+1:], "./")
		isStatus := len(words) > 0 && text.Words("http code").Has(words[len(words)-1])
		switch {
		case !strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
			continue
		case folder >= 0 && !keepNames, isSerial(word) && !isStatus:
			word = "_"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// isSerial recognises a number, a time or an id, but not a name with a digit such as python3.
func isSerial(word string) bool {
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits > 2 || digits > 0 && unicode.IsDigit(rune(word[0]))
}

// ruleOf returns the name of the rule in a linter's message, in the places where linters put it, or "".
func ruleOf(message string) string {
	words := strings.Fields(strings.TrimPrefix(message, "error "))
	if len(words) < 2 {
		return ""
	}
	first, last := words[0], words[len(words)-1]
	name := strings.Trim(last, "()[]")
	switch code := ruleCode(first); {
	case code != "":
		return code
	case len(name) == len(last)-2 && isRuleName(name) && name != "typecheck": // "… (errcheck)", "… [arg-type]"
		return name
	case isRuleName(last) && strings.ContainsAny(last, "-/"): // "… no-unused-vars"
		return last
	case text.Phrases("lint/|assist/").Start(first) && isRuleName(strings.ToLower(first)): // "lint/style/useConst …"
		return first
	}
	return ""
}

// markedRule is ruleOf for any line of output: it takes only a leading code, or "… [subject-empty]".
func markedRule(line string) string {
	rule := ruleOf(line)
	isBracketed := strings.HasSuffix(line, " ["+rule+"]") && strings.Contains(rule, "-")
	if isBracketed || ruleCode(rule) != "" {
		return rule
	}
	return ""
}

// ruleCode returns the code in a word such as F401 or MD040/fenced-code-language, or "".
func ruleCode(word string) string {
	code, _, _ := strings.Cut(strings.TrimSuffix(word, ":"), "/")
	number := strings.TrimLeft(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if number == code || len(number) < 3 || len(code) > 10 || strings.Trim(number, "0123456789") != "" {
		return ""
	}
	return code
}

func isRuleName(s string) bool {
	return len(s) > 3 && len(s) < 60 && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz-/@_") == ""
}
