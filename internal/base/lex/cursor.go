package lex

import "strings"

// A Cursor holds the source that is still to be read. At its end, every method takes nothing.
type Cursor struct{ Rest string }

// At reports whether one of the characters comes next.
func (c *Cursor) At(characters string) bool {
	return c.Rest != "" && strings.IndexByte(characters, c.Rest[0]) >= 0
}

// ThenAt reports whether one of the characters comes after the next.
func (c *Cursor) ThenAt(characters string) bool {
	return len(c.Rest) > 1 && strings.IndexByte(characters, c.Rest[1]) >= 0
}

// Skip takes a prefix, and reports whether it was there.
func (c *Cursor) Skip(prefix string) (ok bool) {
	c.Rest, ok = strings.CutPrefix(c.Rest, prefix)
	return ok
}

// Take takes n bytes, or all that are left.
func (c *Cursor) Take(n int) (taken string) {
	n = min(n, len(c.Rest))
	taken, c.Rest = c.Rest[:n], c.Rest[n:]
	return taken
}

// While takes the bytes of a class.
func (c *Cursor) While(class func(byte) bool) string { return c.Take(Span(c.Rest, class)) }

// Until takes the text before the first of the characters, or all that is left.
func (c *Cursor) Until(characters string) string {
	if n := strings.IndexAny(c.Rest, characters); n >= 0 {
		return c.Take(n)
	}
	return c.Take(len(c.Rest))
}
