package text

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Diff returns the hunks of a unified diff, with one line of context.
func Diff(before, after string) string {
	unified, _ := udiff.ToUnified("", "", before, udiff.Lines(before, after), 1) // its own edits always apply
	return strings.TrimPrefix(unified, "--- \n+++ \n")
}
