package git

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
)

// Submodules returns the submodules that are checked out, and the nested
// repositories that were added like one. It runs git only if there may be any.
func (r Repo) Submodules(ctx context.Context, pathspecs ...string) ([]Repo, error) {
	if !r.mayHaveSubmodules() {
		return nil, nil
	}
	if len(pathspecs) == 0 {
		r = r.Top()
	}
	entries, err := r.paths(ctx, append([]string{"ls-files", "-z", "--stage", "--full-name", "--"}, pathspecs...)...)
	var submodules []Repo
	for _, entry := range entries {
		if !strings.HasPrefix(entry, "160000 ") {
			continue
		}
		_, name, _ := strings.Cut(entry, "\t")
		root := fspath.Abs(r.Root, name)
		isBelow := root != r.Root && fspath.Within(r.Root, root) && !fspath.IsLink(root)
		if isBelow && fspath.Exists(root+"/.git") {
			submodules = append(submodules, Repo{Root: root, Dir: root, env: r.env})
		}
	}
	return submodules, err
}

// mayHaveSubmodules looks in the index for the mode of a submodule's entry. It errs towards yes.
func (r Repo) mayHaveSubmodules() bool {
	const mode = "\x00\x00\xe0\x00" // 160000 in octal
	gitDir := r.GitDir()
	index, err := fspath.Read(gitDir+"/index", 16<<20)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	const splitIndex = "link\x00" // starts the extension that says that the entries are in another file
	return bytes.Contains(index, []byte(mode)) || bytes.Contains(index, []byte(splitIndex))
}

// markDirtySubmodules marks as modified each submodule with changes of its own.
// Git would look for them itself, but under the submodule's unchecked settings.
func (r Repo) markDirtySubmodules(ctx context.Context, status *Status, s Survey) error {
	submodules, err := r.Submodules(ctx, s.Pathspecs...)
	if err != nil {
		return err
	}
	for _, submodule := range submodules {
		changes, err := submodule.Survey(ctx, Survey{Untracked: s.listsUntracked(), Submodules: true})
		if err != nil {
			return err
		}
		if len(changes) > 0 {
			name, _ := fspath.Rel(r.Root, submodule.Root)
			status.markModified(name)
		}
	}
	return nil
}

func (s *Status) markModified(name string) {
	i := slices.IndexFunc(s.Changes, func(c Change) bool { return c.Path == name })
	if i < 0 {
		s.Changes = append(s.Changes, Change{Path: name, Index: '.', Tree: 'M'})
	} else if s.Changes[i].Tree == '.' {
		s.Changes[i].Tree = 'M'
	}
}
