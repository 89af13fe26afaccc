package format

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"grapnel/internal/base/lex"
)

// checkWithBuf has buf compile the text, since its formatter takes broken text and drops what it cannot read.
// The text is compiled alone, so that buf fetches no dependencies, and only errors of syntax count.
func checkWithBuf(ctx context.Context, j *job, source string) error {
	dir, err := os.MkdirTemp("", "grapnel-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	const name = "checked.proto"
	if err := os.WriteFile(dir+"/"+name, []byte(source), 0o600); err != nil {
		return err
	}
	build := j.command("build", "--config", `{"version": "v2"}`)
	build.Dir = dir
	out, _ := build.Run(ctx) // it also fails on each import
	found := linesWith(out.Stdout+out.Stderr,
		":syntax error", ":unexpected ", "unmatched `", ":unterminated ", ":unrecognized token", ":missing name")
	if found == "" {
		return nil
	}
	return errors.New(strings.ReplaceAll(found, name, j.Workspace.Show(j.file)))
}

// checkBrackets stands in for the checking mode that clang-format lacks. The preprocessor can unbalance
// a sound file, so it blames only an edit that unbalanced the file and added no #else.
func checkBrackets(_ context.Context, j *job, source string) error {
	line, bracket := unmatchedBracket(source)
	if line == 0 {
		return nil
	}
	before, _ := j.before() // what is not known counts as balanced
	if earlier, _ := unmatchedBracket(before); earlier != 0 {
		return nil
	}
	branch := regexp.MustCompile(`(?m)^\s*#\s*(el|if\s+0)`)
	if len(branch.FindAllString(source, -1)) > len(branch.FindAllString(before, -1)) {
		return nil
	}
	return fmt.Errorf("%s:%d: this %c has no match", j.Workspace.Show(j.file), line, bracket)
}

// unmatchedBracket returns the line of a bracket or double quote without a partner in C-like text, or 0.
func unmatchedBracket(source string) (line int, bracket byte) {
	const opening, closing = "([{", ")]}"
	source = strings.ReplaceAll(source, "\r\n", "\n")
	at := func(i int) (int, byte) { return strings.Count(source[:i], "\n") + 1, source[i] }
	var open []int
	for i := 0; i < len(source); i += tokenLength(source[i:]) {
		if strings.IndexByte(opening, source[i]) >= 0 {
			open = append(open, i)
		}
		if source[i] == '"' && source[i+tokenLength(source[i:])-1] != '"' {
			return at(i)
		}
		kind := strings.IndexByte(closing, source[i])
		switch {
		case kind < 0:
		case len(open) == 0:
			return at(i)
		case source[open[len(open)-1]] != opening[kind]:
			return at(open[len(open)-1])
		default:
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return at(open[len(open)-1])
	}
	return 0, 0
}

// tokenLength returns the length of the comment, directive, literal or number that starts s, or else 1.
func tokenLength(s string) int {
	through := func(from int, end string) int {
		if i := strings.Index(s[from:], end); i >= 0 {
			return from + i + len(end)
		}
		return len(s)
	}
	throughUnescaped := func(ends ...string) int { return min(len(s), 2+lex.Unescaped(s[1:], ends...)) }
	switch {
	case strings.HasPrefix(s, "/*"):
		return through(2, "*/")
	case strings.HasPrefix(s, "//"):
		return throughUnescaped("\n")
	case s[0] == '#':
		n := throughUnescaped("\n")
		if comment := strings.LastIndex(s[:n], "/*"); comment > 0 && !strings.ContainsAny(s[:comment], `"<`) {
			return max(n, through(comment+2, "*/"))
		}
		return n
	case strings.HasPrefix(s, `R"`):
		delimiter, _, _ := strings.Cut(s[2:], "(")
		return through(2, ")"+delimiter+`"`)
	case s[0] == '"', s[0] == '\'':
		return throughUnescaped(s[:1], "\n")
	case '0' <= s[0] && s[0] <= '9' && !strings.HasPrefix(s, "8'"): // as in 1'000, but not u8'x'
		return len(s) - len(strings.TrimLeft(s, "0123456789abcdefxABCDEFX'"))
	}
	return 1
}
