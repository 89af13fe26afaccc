package secret

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// No file's encoding is guessed. UTF-8, UTF-16 and the Windows code pages all write ASCII
// with the same bytes, apart from NULs, and a value is recognised by its ASCII.

// largestText is the size of the largest file or text that is searched for secrets.
const largestText = 1 << 20

// asBytes returns a file's bytes with LF line endings, and without the NULs and byte order marks of UTF-16.
func asBytes(data []byte) string {
	unmarked := strings.ReplaceAll(string(data), "\xff\xfe", "")
	return text.Normalize([]byte(strings.ReplaceAll(unmarked, "\x00", "")))
}

// asText is asBytes after decoding by the byte order mark, if there is one.
func asText(data []byte) string { return asBytes(decodeBOM(data)) }

func decodeBOM(data []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what is not valid
	return decoded
}

// sourceText returns the text of a file that is to be searched for leaks. A binary file has none.
func sourceText(data []byte) string {
	decoded := decodeBOM(data)
	if slices.Contains(decoded, 0) {
		return ""
	}
	return text.Normalize(decoded)
}

// readText is sourceText for a file. One that is missing or too large has none.
func readText(file string) string {
	data, _ := fspath.Read(file, largestText)
	return sourceText(data)
}

// anyEncoding drops NULs, and puts one fixed byte in place of each run of bytes that are not ASCII.
// A text then reads the same in every encoding, and after a wrong decoding.
var anyEncoding = escaping{
	next: func(s string) int { return strings.IndexFunc(s, dependsOnEncoding) },
	decode: func(s string) (string, int) {
		run := s[:len(s)-len(strings.TrimLeftFunc(s, dependsOnEncoding))]
		if strings.Trim(run, "\x00") == "" {
			return "", len(run)
		}
		return "\xff", len(run)
	},
}

func dependsOnEncoding(r rune) bool { return r == 0 || r >= utf8.RuneSelf }
