package dbdriver

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"grapnel/internal/base/text"
)

func joinQuoted(names []string, quote func(string) string) string {
	return strings.Join(text.Map(names, quote), ", ")
}

func quoteName(name string) string    { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
func quoteLiteral(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
func backquote(name string) string    { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // NULL counts as 0
	return n
}

// nameOf returns the name of the table or counter that a part stands for.
func nameOf(part string) string {
	_, name, _ := strings.Cut(part, "/")
	return name
}

// digest returns a short text that tells values apart. Stored fingerprints depend on its exact form.
func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", values))
	return hex.EncodeToString(sum[:12])
}
