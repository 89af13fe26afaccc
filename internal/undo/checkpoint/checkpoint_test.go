package checkpoint_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"grapnel/internal/sandbox"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

func scanner(box *sandbox.Box) checkpoint.Scanner {
	ws := box.Workspace()
	return checkpoint.Scanner{Workspace: ws, Content: content.Store{Dir: ws.State, Env: ws.Env}, Limits: checkpoint.Limits{
		Time: time.Minute, Files: 1000, FolderFiles: 10, Bytes: 1 << 17, Disk: 1 << 30, BulkDisk: 1 << 30,
	}}
}

func take(t *testing.T, s checkpoint.Scanner, previous *checkpoint.Checkpoint) *checkpoint.Checkpoint {
	t.Helper()
	taken, err := s.Take(t.Context(), s.Workspace.Project, previous)
	if err != nil {
		t.Fatal(err)
	}
	return taken
}

// edited returns the paths that differ between two checkpoints.
func edited(t *testing.T, s checkpoint.Scanner, before, after *checkpoint.Checkpoint) (names []string) {
	for _, e := range checkpoint.Compare(t.Context(), s.Content, s.Workspace.Project, before, after).Edits {
		names = append(names, string(e.Path))
	}
	return names
}

func want[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestEditsInOneTickOfTheClockAreSeen(t *testing.T) {
	box := sandbox.New(t).Write("a", "00")
	s := scanner(box)
	before := take(t, s, nil)
	for i := range 50 {
		box.Write("a", fmt.Sprintf("%02d", i+1))
		after := take(t, s, before)
		want(t, "edited", edited(t, s, before, after), "a")
		before = after
	}
}

func TestLimitsLeaveOutBulkAndSaySoOnce(t *testing.T) {
	box := sandbox.New(t).Write("notes", "work", "data/large", strings.Repeat("x", 1<<17), "data/small", "work")
	for i := range 20 {
		box.Write(fmt.Sprint("many/", i), "x")
	}
	time.Sleep(30 * time.Millisecond) // so that nothing is looked at again for being fresh
	s := scanner(box)
	first := take(t, s, nil)
	want(t, "gaps", first.Gaps, checkpoint.Gap{Path: box.Path("many"), Cause: checkpoint.TooMany}, checkpoint.Gap{Path: box.Path("data/large"), Cause: checkpoint.TooLarge})
	want(t, "uncovered", uncovered(first), "data/large", "many")
	want(t, "gaps the second time", take(t, s, first).Gaps)

	// What comes into view was not made by a call, and undo must not remove it.
	s.Limits.FolderFiles, s.Limits.Bytes, s.Thorough = 100, 1<<20, true
	raised := take(t, s, first)
	want(t, "uncovered with higher limits", uncovered(raised))
	want(t, "edited", edited(t, s, first, raised))
}

func TestCheckpointGoesOnWhereTimeRanOut(t *testing.T) {
	box := sandbox.New(t).Write("a/b", "work")
	s := scanner(box)
	hurried := s
	hurried.Limits.Time = 0
	first := take(t, hurried, nil)
	want(t, "gaps", first.Gaps, checkpoint.Gap{Path: box.Project, Cause: checkpoint.TooSlow})
	second := take(t, s, first)
	want(t, "uncovered", uncovered(second))
	want(t, "edited", edited(t, s, first, second))
}

func TestFilesAreSavedThoughGitHangs(t *testing.T) {
	sandbox.NeedUnix(t, "a script stands in for git")
	box := sandbox.New(t).Write("src/a", "work").Commit().Write("~/bin/git", "#!/bin/sh\necho >> ~/runs\nexec sleep 60\n")
	s := scanner(box.With("PATH=" + box.Path("~/bin") + ":" + box.Env.Get("PATH")))
	s.Limits.Time = 2 * time.Second
	taken := take(t, s, nil)
	want(t, "gaps", taken.Gaps, checkpoint.Gap{Path: box.Project, Cause: checkpoint.NoGit})
	want(t, "uncovered", uncovered(taken))
	if runs := box.Read("~/runs"); runs != "\n" {
		t.Errorf("git was waited for %d times", len(runs))
	}
}

func TestOutputThatBecomesWorkIsCovered(t *testing.T) {
	box := sandbox.New(t).Write(".gitignore", "dist\n*.log\n", "dist/a", "1", "dist/dev.db", "1", "a.log", "1").Commit()
	time.Sleep(30 * time.Millisecond)
	s := scanner(box)
	ignored := take(t, s, nil)
	box.Git("add -f dist a.log")
	tracked := take(t, s, ignored)
	box.Write("dist/a", "2", "a.log", "2")
	want(t, "edited by adding", edited(t, s, ignored, tracked))
	want(t, "edited", edited(t, s, tracked, take(t, s, tracked)), "a.log", "dist/a")
}

func TestStoredCheckpointIsWholeOrRefused(t *testing.T) {
	box := sandbox.New(t).Populate()
	s := scanner(box)
	taken, dir := take(t, s, nil), s.Workspace.State
	box.Must(taken.Write(dir, "c"))
	read, err := checkpoint.Read(dir, "c")
	box.Must(err)
	want(t, "edited", edited(t, s, read, taken))
	want(t, "content", read.Content(), taken.Content()...)

	whole := box.Read(dir.Path("c"))
	for _, damaged := range []string{"", whole[:22], whole[:len(whole)/2], strings.Replace(whole, "draft", "drift", 1)} {
		box.Write(dir.Path("c"), damaged)
		if _, err := checkpoint.Read(dir, "c"); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("reading %d bytes gave %v", len(damaged), err)
		}
	}
}

func TestFindLeavesOutGitAndOutput(t *testing.T) {
	box := sandbox.New(t).Write("config", "1", "app/config", "2", "app/other", "3").Commit().Write("node_modules/config", "4")
	found := take(t, scanner(box), nil).Find(func(name string) bool { return name == "config" })
	want(t, "found", found, "app/config", "config")
}

func TestEditIsSeenAmongFoldersThatAreUnchanged(t *testing.T) {
	box := sandbox.New(t).Write(".gitignore", "tmp\n", "a/b/c/d", "1", "a/b/e", "1", "a/f/g", "1").Commit()
	box.Write("a/tmp/dev.db", "1").At("a/nested").Write("h/i", "1").Commit()
	box.Must(os.Mkdir(box.Path("a/b/empty"), 0o777))
	s := scanner(box)
	s.Limits.FolderFiles = 100
	settled := func(previous *checkpoint.Checkpoint) *checkpoint.Checkpoint {
		time.Sleep(30 * time.Millisecond) // so that nothing is looked at again for being fresh
		return take(t, s, take(t, s, previous))
	}
	before := settled(nil)
	for _, name := range []string{"a/b/c/d", "a/b/c/new", "a/b/empty/new", "a/tmp/dev.db", "a/nested/h/i"} {
		box.Write(name, "2")
		after := take(t, s, before)
		want(t, "edited", edited(t, s, before, after), name)
		before = settled(after)
	}
	box.At("a/nested").Git("branch other")
	if repos := compare(t, s, before, take(t, s, before)).Repos; len(repos) != 1 {
		t.Errorf("a new branch in a nested repository gave %v", repos)
	}
}

func TestWorktreeNamedLikeACacheOfGitIsSaved(t *testing.T) {
	box := sandbox.New(t).Write("a", "1").Commit()
	caches := []string{".git/lfs/tmp/part", ".git/objects/pack/tmp_pack_1", ".git/index.lock"}
	names := []string{"tmp_fix", "lfs", "annex", "v2.rev"}
	for _, name := range names {
		box.Git("worktree add -q --detach ../" + name)
	}
	for _, cache := range caches {
		box.Write(cache, "x")
	}
	s := scanner(box)
	s.Limits.Bytes = 1 << 30
	taken := take(t, s, nil)
	for _, name := range names {
		if head := ".git/worktrees/" + name + "/HEAD"; len(taken.ContentAt(head)) != 1 {
			t.Errorf("%s is not saved", head)
		}
	}
	for _, cache := range caches {
		if !taken.Skips(cache) {
			t.Errorf("%s is saved", cache)
		}
	}
}

// uncovered returns the files that are not saved and the folders that are not listed whole.
func uncovered(c *checkpoint.Checkpoint) (paths []string) {
	for _, exposed := range c.Exposed() {
		if exposed.Cause != checkpoint.EditedInPlace {
			paths = append(paths, exposed.Path)
		}
	}
	return paths
}
