package text

import "testing"

func TestShaping(t *testing.T) {
	for _, c := range [][2]string{
		{Normalize([]byte(BOM + "a\r\nb\rc\n")), "a\nb\nc\n"},
		{Printable("\x1b[1;31mred\x1b[0m\a\u202e\tx\n"), "red\tx\n"},
		{Line(" 한글\n 두 줄 ", 5), "한글 두…"},
		{Head("a\nb\nc\n", 1), "a\n… and 2 more lines"},
		{Tail("a\nb\nc\n", 2), "… 1 earlier line\nb\nc"},
		{Count(1200, "stash"), "1,200 stashes"},
		{Fit([]string{"aa", "bb", "cc"}, 7), "aa, bb and 1 more"},
		{Diff("a\nb\n", "a\nc"), "@@ -2,1 +2,1 @@\n-b\n+c\n"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
