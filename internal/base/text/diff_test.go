package text_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"grapnel/internal/base/text"
	"grapnel/internal/sandbox"
)

// longestCommon is the textbook's table, a row at a time.
func longestCommon(a, b []string) int {
	row := make([]int, len(b)+1)
	for _, line := range a {
		above := slices.Clone(row)
		for j := range b {
			if row[j+1] = max(above[j+1], row[j]); line == b[j] {
				row[j+1] = above[j] + 1
			}
		}
	}
	return row[len(b)]
}

func TestHunksAreAShortestDiff(t *testing.T) {
	sandbox.Property(t, 1000, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c", "d", "\xff", ""}), 0, 60)
		a, b := lines.Draw(t, "a"), lines.Draw(t, "b")
		hunks := text.Hunks(a, b)
		if _, removed := text.CountChanges(hunks); removed != len(a)-longestCommon(a, b) {
			t.Fatalf("%v removes %d lines", hunks, removed)
		}
		patched := slices.Clone(a)
		for _, h := range slices.Backward(hunks) {
			patched = slices.Replace(patched, h.From, h.To, b[h.NewFrom:h.NewTo]...)
		}
		if !slices.Equal(patched, b) {
			t.Fatalf("%v gives %q", hunks, patched)
		}
	})
}

// numbered returns 3,000 lines, of which each stands twice, less every nth.
func numbered(n int) string {
	var s strings.Builder
	for i := 1; i <= 3000; i++ {
		if i%n != 0 {
			fmt.Fprintf(&s, "line %d\n", i%1500)
		}
	}
	return s.String()
}

// The counts are those of git diff --numstat.
func TestCountChanges(t *testing.T) {
	all := numbered(9999)
	lines := text.Lines(all)
	for name, c := range map[string]struct {
		before, after  string
		added, removed int
	}{
		"new":                  {"", "a\nb\n", 2, 0},
		"gone":                 {"a\nb", "", 0, 2},
		"a last newline":       {"a\nb", "a\nb\n", 1, 1},
		"moved":                {"a\nb\nc\n", "b\nc\na\n", 1, 1},
		"many edits":           {all, strings.ReplaceAll(all, "7\n", "7!\n"), 300, 300},
		"a long block moved":   {all, strings.Join(slices.Concat(lines[500:], lines[:500]), ""), 500, 500},
		"many repeating lines": {all, numbered(7), 0, 428},
	} {
		added, removed := text.CountChanges(text.Hunks(text.Lines(c.before), text.Lines(c.after)))
		if added != c.added || removed != c.removed {
			t.Errorf("%s: got +%d -%d", name, added, removed)
		}
	}
}

func TestDiff(t *testing.T) {
	const want = "@@ -0,0 +1,1 @@\n+new\n@@ -2,1 +3,1 @@\n-b\n+B\n@@ -4,1 +4,0 @@\n-d\n"
	if got := text.Diff("a\nb\nc\nd", "new\na\nB\nc\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}
