package text

import (
	"strings"
	"testing"
)

func TestShaping(t *testing.T) {
	for _, c := range [][2]string{
		{Normalize([]byte(BOM + "a\r\nb\rc\n")), "a\nb\nc\n"},
		{Printable("\x1b[1;31mred\x1b[0m\a\u202e\tx\n"), "red\tx\n"},
		{Line(" 한글\n 두 줄 ", 5), "한글 두…"},
		{Head("a\nb\nc\n", 1), "a\n… and 2 more lines"},
		{Tail("a\nb\nc\n", 2), "… 1 earlier line\nb\nc"},
		{Count(1200, "stash"), "1,200 stashes"},
		{Count(2, "branch"), "2 branches"},
		{Quote("it's"), `'it'\''s'`},
		{strings.Join(Parts("apiKey_2-old"), " "), "api key 2 old"},
		{Fit([]string{"aa", "bb", "cc"}, 7), "aa, bb and 1 more"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestWords(t *testing.T) {
	const words Words = "rmdir rm\n\tgit-lfs"
	for word, want := range map[string]bool{
		"rm": true, "rmdir": true, "git-lfs": true, "dir": false, "git": false, "": false, "rmdir rm": false,
	} {
		if words.Has(word) != want {
			t.Errorf("has %q: %v", word, !want)
		}
	}
}

func TestSimilarity(t *testing.T) {
	for _, c := range []struct {
		a, b        string
		least, most float64
	}{
		{"Use pnpm.", "use PNPM", 1, 1},
		{"Always use pnpm here", "Use pnpm", 0.5, 0.7},
		{"Use pnpm", "Keep commits short", 0, 0},
		{"", "", 0, 0},
	} {
		if got := ProfileOf(c.a).Similarity(ProfileOf(c.b)); got < c.least || got > c.most {
			t.Errorf("%q and %q: %v", c.a, c.b, got)
		}
	}
}

func TestPhrasesMayBeIndented(t *testing.T) {
	const phrases Phrases = `one|two
		three| four`
	if !phrases.Start("three") || phrases.Start("four") {
		t.Error("tabs are indentation, and spaces belong to the phrase")
	}
}
