package agent

import (
	"strings"

	"grapnel/internal/agent/call"
)

// A patchSection is the part of a patch that concerns one file.
type patchSection struct {
	op             call.Op
	path, to       string
	added, removed strings.Builder
}

// patchFiles returns the operations of an apply_patch call, in order. It is as lenient
// as the agents' own parsers, since a file that it missed would go unjudged.
func patchFiles(patch string) (files []call.File) {
	// To add a file replaces one that is there.
	ops := map[string]call.Op{"*** Add File": call.Write, "*** Update File": call.Edit, "*** Delete File": call.Delete}
	section := &patchSection{} // holds what comes before the first file
	var sections []*patchSection
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		if section.op == call.Edit && strings.HasPrefix(line, " ") {
			continue // unchanged text, even if it looks like a header
		}
		verb, path, _ := strings.Cut(strings.TrimSpace(line), ":")
		path = strings.TrimSpace(path)
		switch op, opens := ops[verb]; {
		case opens:
			section = &patchSection{op: op, path: path}
			sections = append(sections, section)
		case verb == "*** Move to":
			section.to = path
		case strings.HasPrefix(line, "+"):
			section.added.WriteString(line[1:] + "\n")
		case strings.HasPrefix(line, "-"):
			section.removed.WriteString(line[1:] + "\n")
		}
	}
	for _, s := range sections {
		files = append(files, s.files()...)
	}
	return files
}

func (s *patchSection) files() []call.File {
	file := call.File{Op: s.op, Path: s.path, Text: s.added.String(), Old: s.removed.String()}
	if s.to == "" || s.to == s.path {
		return []call.File{file}
	}
	move := call.File{Op: call.Move, Path: s.path, To: s.to}
	if file.Text+file.Old == "" {
		return []call.File{move}
	}
	file.Path = s.to
	return []call.File{move, file}
}
