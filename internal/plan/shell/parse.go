package shell

import (
	"errors"
	"fmt"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// zshName is the Name of a file that only zsh can parse.
const zshName = "zsh"

// Parse reads source as bash, and failing that as zsh.
func Parse(source string) (*syntax.File, error) {
	if len(source) > MaxSize {
		return nil, LimitError{fmt.Sprint(MaxSize>>20, " MiB in size")}
	}
	file, err := parseAs(syntax.LangBash, source)
	if err == nil && !clobbersAsZsh(source, file) || errors.As(err, new(LimitError)) {
		return file, err
	}
	if file, zshErr := parseAs(syntax.LangZsh, source); zshErr == nil {
		file.Name = zshName
		return file, nil
	}
	if err == nil {
		return file, nil
	}
	return nil, fmt.Errorf("neither bash nor zsh can parse it: %w", err)
}

// Text returns the part of a source that a node of its syntax covers. The parser may place a node's end past it.
func Text(source string, node syntax.Node) string {
	end := min(int(node.End().Offset()), len(source))
	return source[min(int(node.Pos().Offset()), end):end]
}

// clobbersAsZsh reports whether a file has zsh's >! or >>!, which bash reads as writing to a file named "!".
func clobbersAsZsh(source string, file *syntax.File) bool {
	if !strings.Contains(source, ">!") {
		return false
	}
	for node := range syntax.Preorder(file) {
		if r, ok := node.(*syntax.Redirect); ok && strings.HasSuffix(source[:r.Word.Pos().Offset()+1], ">!") {
			return true
		}
	}
	return false
}

func parseAs(language syntax.LangVariant, source string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(language)).Parse(&shallowReader{rest: strings.NewReader(source)}, "")
}

// shallowReader fails once its caller's stack is deep. The parser recurses
// without a limit, and a stack overflow cannot be recovered from.
type shallowReader struct {
	rest  *strings.Reader
	begun bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	const framesPerLevel = 25
	if r.begun && r.rest.Len() > 0 && runtime.Callers(maxDepth*framesPerLevel, make([]uintptr, 1)) > 0 {
		return 0, tooDeep()
	}
	r.begun = true
	return r.rest.Read(p)
}
