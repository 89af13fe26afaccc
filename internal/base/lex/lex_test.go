package lex

import (
	"slices"
	"testing"

	"grapnel/internal/base/text"
)

func TestUnescaped(t *testing.T) {
	for _, c := range []struct{ s, end, before string }{
		{`a"b`, `"`, `a`},
		{`a\"b"c`, `"`, `a\"b`},
		{`a\\"b`, `"`, `a\\`},
		{`a\nb\"c`, `\"`, `a\nb`},
		{`a"b"""c`, `"""`, `a"b`},
		{"a\\\nb\nc", `"`, "a\\\nb"},
		{`open\`, `"`, `open\`},
		{"", `"`, ""},
	} {
		if got := c.s[:Unescaped(c.s, c.end, "\n")]; got != c.before {
			t.Errorf("%q up to %s is %q", c.s, c.end, got)
		}
	}
}

func TestClosing(t *testing.T) {
	for s, want := range map[string]int{"(a(b))c)": 5, "{a)}": 3, "[[]]": 3, "(a": -1, "a()": -1, ")": -1, "": -1} {
		if got := Closing(s); got != want {
			t.Errorf("%q gave %d", s, got)
		}
	}
}

func TestSplitOutside(t *testing.T) {
	if got, want := SplitOutside("a,$(b,c),{d,e}),", ","), []string{"a", "$(b,c)", "{d,e})", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestCursorStopsAtTheEnd(t *testing.T) {
	c := Cursor{"ab=1 é"}
	if !c.At("xa") || !c.ThenAt("b") || c.Skip("b") {
		t.Errorf("it misjudges the start of %q", c.Rest)
	}
	got := []string{c.While(text.IsLetter), c.Take(1), c.Until(" "), c.Until(";"), c.Take(1)}
	if !slices.Equal(got, []string{"ab", "=", "1", " é", ""}) || c.At("a") || c.ThenAt("a") {
		t.Errorf("got %q", got)
	}
}
