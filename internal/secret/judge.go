package secret

import (
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

// This file tells a secret from the other things that stand beside a secret name.

// isChosenPassword reports whether a value is what a person makes up under the usual rules for passwords.
func isChosenPassword(value string) bool {
	isMixed := hasDigit(value) && value != strings.ToLower(value) && value != strings.ToUpper(value)
	isLongWord := len(value) >= shortest && !strings.Contains(value, " ")
	return isLongWord && isMixed && !isStockPassword(value)
}

// isPointer reports whether a value only says where a secret is.
func isPointer(value string) bool {
	return isReference(value) || isPath(value) || strings.Contains(value, "://")
}

// looksSecret reports whether a value is as long and as random as a secret of its kind.
func looksSecret(value string, claim claim, isStated bool) bool {
	least := 16
	switch {
	case !isStated:
		least = 20
	case claim == isPassword:
		least = shortest
	case claim == isToken:
		least = 12
	}
	if len(value) < least || !isRandom(value) {
		return false
	}
	isPublishable := strings.HasPrefix(value, "pk_")
	return !isPublishable && !isPattern(value) && !isStockPassword(value)
}

// isPattern reports whether a value is a regular expression, a template, or bytes that code spells out.
func isPattern(value string) bool {
	hasRange := strings.Contains(value, "a-z") || strings.Contains(value, "A-Z") || strings.Contains(value, "0-9")
	isRegexp := hasRange && strings.Contains(value, "[")
	_, rest, _ := strings.Cut(value, "{")
	slot, _, isClosed := strings.Cut(rest, "}")
	hasSlot := isClosed && runOf(slot, "_") == len(slot) && wordShare(slot) > 50
	return isRegexp || hasSlot || strings.Count(value, `\x`) > 1
}

// isPlaced reports whether the syntax alone says that a value is the secret, and not prose about it.
func isPlaced(name, value string, claim claim, g gap, isFlag bool) bool {
	switch {
	case len(value) < 3 || value[0] == ' ' || value[0] == '-':
		return false
	case claim == maybeSecret && name != strings.ToUpper(name):
		return isRandom(value)
	case isFlag, g.sign == '=' && g.tight:
		return true
	case g.sign != 0:
		return g.quote != "" || hasDigit(value)
	}
	isSetting := strings.Contains(name, "_") || strings.EqualFold(name, "password") // as in `config set db_pass x`
	isNoWord := hasDigit(value) && len(value) >= 6
	return isSetting && (g.quote == "'" || isNoWord)
}

// isCode reports whether a bare value is a call, an index, a field or a variable, such as b64(jwt) or cfg.s3Key.
func isCode(value string) bool {
	value = strings.TrimLeft(value, "&*!([{")
	name := value[:runOf(value, "_.:-")]
	if len(name) < len(value) {
		isCalled := strings.IndexByte("([{<", value[len(name)]) >= 0
		isPlain := len(name) < 4 || lex.Span(name, isLower) == len(name) || name == strings.ToUpper(name)
		return isCalled && (isPlain || wordShare(name) > 30)
	}
	first, _, isField := strings.Cut(name, ".")
	if !isField {
		return isCamelCase(name)
	}
	isName := lex.Span(first, text.IsLetter) == len(first) || wordShare(first) == 100
	return isName && !strings.Contains(name, "-") && longestPiece(value) < 20
}

// isCamelCase reports whether a value is letters that change case as seldom as a name's do.
func isCamelCase(value string) bool {
	if value == "" || lex.Span(value, text.IsLetter) < len(value) || !isLower(value[0]) {
		return false
	}
	parts := len(text.Parts(value))
	return parts > 1 && 5*parts <= len(value)
}
