package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git"
	"grapnel/internal/undo/content"
)

// Head is where a checkout stands.
type Head struct {
	Branch string `json:"branch,omitempty"` // "" if it is detached
	Commit string `json:"commit,omitempty"` // "" before the first commit
}

// A repoState is what a checkpoint holds of one checkout, beside its files.
type repoState struct {
	Path       Name       `json:"path"` // from the checkpoint's root, which may lie inside it
	Head       Head       `json:"head"`
	Index      content.ID `json:"index"` // a copy of the index file
	Refs       content.ID `json:"refs"`  // a list in the form that parseRefs reads
	IndexStamp uint64     `json:"index_stamp"`
	RefsStamp  uint64     `json:"refs_stamp"`
}

// A repo is a checkout that a scan has entered. Git runs only where its files show a change.
type repo struct {
	scan       *scan
	git        git.Repo
	old        repoState
	indexStamp uint64
	indexTime  time.Time
	wholeIndex func() index
	indexRead  atomic.Bool
	failed     atomic.Bool
}

func (s *scan) enter(root string) *repo {
	rel, _ := filepath.Rel(s.root, root) // both are absolute
	r := &repo{scan: s}
	r.git, _ = s.Workspace.Repo(root)
	r.old, _ = s.previous.repo(Name(filepath.ToSlash(rel)))
	info, _ := lstat(r.git.GitDir() + "/index") // a new repository has none
	r.indexStamp, r.indexTime = info.stamp, info.changed
	r.wholeIndex = sync.OnceValue(func() index {
		r.indexRead.Store(true)
		return r.readIndex()
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.repos = append(s.repos, r)
	return r
}

// repo returns the state of the checkout at a path, which has only that path if there is none.
func (c *Checkpoint) repo(path Name) (repoState, bool) {
	if i := slices.IndexFunc(c.repos, func(r repoState) bool { return r.Path == path }); i >= 0 {
		return c.repos[i], true
	}
	return repoState{Path: path}, false
}

// indexChanged reports whether git may track other files than it did. It is false for a nil repo.
func (r *repo) indexChanged() bool { return r != nil && r.indexStamp != r.old.IndexStamp }

// ask returns git's answer. That is zero once git has failed, so that one that hangs is waited for only once.
func ask[T any](r *repo, question func(context.Context) (T, error)) (answer T) {
	if r.failed.Load() {
		return answer
	}
	ctx, cancel := context.WithTimeout(r.scan.ctx, r.scan.Limits.Time/2)
	defer cancel()
	got, err := question(ctx)
	if err == nil {
		return got
	}
	if failedBefore := r.failed.Swap(true); !failedBefore {
		r.scan.gap(r.git.Root, NoGit)
	}
	return answer
}

func (s *scan) repoStates() []repoState {
	var states []repoState
	forEach(s.workers, s.repos, func(r *repo) {
		if s.Named && !fspath.Within(s.root, r.git.Root) {
			return
		}
		state := r.old
		r.saveRefs(&state)
		r.saveIndex(&state)
		if r.failed.Load() {
			state.IndexStamp = 0 // so that the next checkpoint asks again what git tracks
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		states = append(states, state)
	})
	slices.SortFunc(states, func(a, b repoState) int { return strings.Compare(string(a.Path), string(b.Path)) })
	return states
}

// saveIndex copies the index. Git replaces that file whole, so its stamp never hides a change.
func (r *repo) saveIndex(state *repoState) {
	if !r.indexChanged() && !r.scan.Thorough {
		return
	}
	unsplit := func(temp string) error { return r.git.UnsplitIndex(r.scan.ctx, temp) }
	saved, err := r.scan.Content.SaveWhole(r.scan.ctx, r.git.GitDir()+"/index", unsplit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.scan.gap(r.git.Root, NoGit)
		return
	}
	r.scan.copied.Add(saved.Added)
	state.Index, state.IndexStamp = saved.ID, r.indexStamp
}

func (r *repo) saveRefs(state *repoState) {
	stamp, isFresh := r.refsStamp()
	if _, kept := r.scan.Content.Path(state.Refs); kept && stamp == state.RefsStamp {
		return
	}
	list := ask(r, r.git.RefList)
	head := Head{Branch: r.git.Branch(r.scan.ctx)}
	for _, ref := range parseRefs(list) {
		if ref.Name == Branches+head.Branch {
			head.Commit = ref.Commit
		}
	}
	if head.Branch == "" {
		head.Commit = ask(r, func(ctx context.Context) (string, error) { return r.git.Commit(ctx, "HEAD") })
	}
	if r.failed.Load() {
		return
	}
	if saved, err := r.scan.Content.Put([]byte(list), ""); err == nil {
		state.Head, state.Refs, state.RefsStamp = head, saved.ID, stamp
	}
	if isFresh {
		state.RefsStamp = 0
	}
}

// refsStamp changes whenever HEAD, a branch, a tag or a stash does.
func (r *repo) refsStamp() (stamp uint64, isFresh bool) {
	add := func(file string) {
		info, _ := lstat(file) // most of them may be missing
		stamp, isFresh = mix(stamp, info.stamp), isFresh || info.isFresh(r.scan.began)
	}
	own, common := r.git.GitDir(), r.git.CommonDir()
	add(own + "/HEAD")
	add(own + "/reftable")
	for _, name := range []string{"packed-refs", "reftable", Stash, "logs/" + Stash} {
		add(common + "/" + name)
	}
	for _, name := range []string{"heads", "tags", "notes"} {
		_ = filepath.WalkDir(common+"/refs/"+name, func(file string, _ fs.DirEntry, _ error) error {
			add(file)
			return nil
		})
	}
	return stamp, isFresh
}
