package secret

import (
	"slices"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/text"
)

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isAlnum(c byte) bool { return text.IsLetter(c) || text.IsDigit(c) }
func isHex(c byte) bool   { return text.IsDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }

// runOf returns the length of the longest start of s that has only letters, digits and the extra bytes.
func runOf(s, extra string) int {
	return lex.Span(s, func(c byte) bool { return isAlnum(c) || strings.IndexByte(extra, c) >= 0 })
}

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

// followers gives, for each of a to z, the letters that commonly follow it in English and in identifiers.
var followers = [26]string{
	"bcdfgiklmnprstuvwxy", "aeijlorsuy", "acehiklortuy", "adeilorsuy", "acdefghilmnopqrstvwxy", "aefilortuy",
	"aeghilnorsu", "aeiortu", "abcdefglmnoprstvxz", "aesw", "aeins", "adeilostuvy", "abeilmopsuy", "acdefgiklmnostuvy",
	"abcdfgiklmnoprstuvw", "aehiloprstu", "u", "acdefgiklmnoprstuvy", "acehiklmopstuwy", "acehiloprstuwy",
	"abcdefgilmnprst", "aeio", "aehinors", "ceipt", "imnps", "ae",
}

// readsAsWord reports whether a run of letters could be a word, or several that were run together.
func readsAsWord(letters string) bool {
	odd := 0
	for i := 1; i < len(letters); i++ {
		if strings.IndexByte(followers[letters[i-1]|0x20-'a'], letters[i]|0x20) < 0 {
			odd++
		}
	}
	return len(letters) >= 3 && odd <= len(letters)/6
}

// nextPart returns the length of the number, the word or the one other byte that starts s.
func nextPart(s string) int {
	capitals := lex.Span(s, isUpper)
	small := lex.Span(s[capitals:], isLower)
	switch {
	case capitals > 1 && small > 0:
		return capitals - 1 // the last one starts the next word
	case capitals+small > 0:
		return capitals + small
	}
	return max(1, lex.Span(s, text.IsDigit))
}

// wordShare returns the percentage of a value's letters that stand in words. Without letters it is 100.
func wordShare(value string) int {
	letters, inWords := 0, 0
	for value != "" {
		part := value[:nextPart(value)]
		value = value[len(part):]
		if !text.IsLetter(part[0]) {
			continue
		}
		letters += len(part)
		if readsAsWord(part) {
			inWords += len(part)
		}
	}
	if letters == 0 {
		return 100
	}
	return 100 * inWords / letters
}

// isRandom reports whether a value looks generated, rather than written by a person.
func isRandom(value string) bool {
	if len(value) < shortest || strings.ContainsAny(value, " \t") || isMadeUp(value) {
		return false
	}
	if digits := strings.ReplaceAll(value, "-", ""); len(digits) >= 16 && lex.Span(digits, isHex) == len(digits) {
		return strings.ContainsAny(digits, "abcdefABCDEF")
	}
	if tail := value[strings.LastIndexAny(value, "_-:")+1:]; len(tail) >= 24 && lex.Span(tail, isHex) == len(tail) {
		return true // after a prefix, whose letters would count as a word
	}
	if hasDigit(value) {
		return wordShare(value) <= 55 && longestPiece(value) >= 4
	}
	return wordShare(value) <= 40 && longestPiece(value) >= 12 // or else it may be abbreviations
}

// longestPiece returns the length of the longest piece between the separators of names, dates and paths.
func longestPiece(value string) (longest int) {
	for piece := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("_-./:", r) }) {
		if lex.Span(piece, text.IsDigit) < len(piece) {
			longest = max(longest, len(piece))
		}
	}
	return longest
}

// isExample reports whether a value says that it is not real.
func isExample(value string) bool {
	const signs = "example|placeholder|redacted|dummy|sample|your|fake|changeme|xxxxx|deadbeef|..."
	return text.Phrases(signs).In(value) || text.Phrases(strings.ToUpper(signs)).In(value)
}

// isMadeUp reports whether a value has the form of a credential, but was typed as an example.
func isMadeUp(value string) bool {
	// As in abc123def456 or 00000000, most characters follow from the one before.
	steps := 0
	for i := 1; i < len(value); i++ {
		if value[i]-value[i-1] <= 1 {
			steps++
		}
	}
	return steps >= 4 && 2*steps > len(value) || isExample(value)
}

// isReference reports whether a value is an expression that stands for a secret kept elsewhere.
func isReference(value string) bool {
	const signs text.Phrases = "${|$(|{{|#{|<%|%(|[redacted|" + markerStart + "|op://|arn:|ENC[|encrypted:|***"
	if signs.In(value) {
		return true
	}
	if len(value) < 2 {
		return false
	}
	first, name, last := value[:1], value[1:], value[len(value)-1:]
	isBracketed := text.Words("<> {} [] %%").Has(first + last)
	isVariable := (first == "$" || first == "%") && runOf(name, "_:.") == len(name)
	return isBracketed || isVariable && (name == strings.ToUpper(name) || !isRandom(name))
}

// isPath reports whether a value is where a secret is kept.
func isPath(value string) bool {
	rest, isRooted := strings.CutPrefix(strings.TrimLeft(value, ".~"), "/")
	return isRooted && (rest != value[1:] || wordShare(rest) >= 50)
}

// stockWords are what people put where a real value will go, or need not.
const stockWords text.Words = `password passwd pass pwd pw secret token key api access auth private client jwt app db
	your my the a some not is be to in of for real only here goes put enter insert add set change replace me this it
	value string example sample dummy fake mock test testing dev development local localhost production default
	placeholder redacted todo tbd none null nil undefined true false yes no on off foo bar baz demo sk
	user username name admin root guest postgres postgresql mysql mongo redis rabbitmq minioadmin x oauth basic`

// isPlaceholder reports whether a value is empty, a reference, or only stock words such as your-api-key-here.
func isPlaceholder(value string) bool {
	if isReference(value) || strings.Contains(strings.ToLower(value), "xxxxx") {
		return true
	}
	return !slices.ContainsFunc(text.Parts(value), func(part string) bool { return !isStock(part) })
}

// isStockPassword reports whether a value is the kind of password that docs and tests use, such as P@ssword123!.
func isStockPassword(value string) bool {
	stem := strings.TrimRight(value, "0123456789!")
	hasShortEnding := stem != "" && len(value)-len(stem) <= 4
	respelled := strings.NewReplacer("@", "a", "0", "o").Replace(stem)
	return hasShortEnding && isPlaceholder(respelled) || isPlaceholder(value) || isMadeUp(value)
}

// isStock reports whether a word is made of stock words that were run together.
func isStock(word string) bool {
	const longest = 24
	if len(word) > longest {
		return false
	}
	var endsAt [longest + 1]bool // whether the word up to there is made of them
	endsAt[0] = true
	for end := 1; end <= len(word); end++ {
		for start := 0; start < end && !endsAt[end]; start++ {
			endsAt[end] = endsAt[start] && stockWords.Has(word[start:end])
		}
	}
	return endsAt[len(word)]
}
