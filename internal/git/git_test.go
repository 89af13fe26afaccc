package git_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"grapnel/internal/base/proc"
	"grapnel/internal/git"
	"grapnel/internal/sandbox"
)

// changes returns a status as sorted "XY path" entries.
func changes(t *testing.T, repo git.Repo) string {
	t.Helper()
	return surveyed(t, repo, git.Survey{Untracked: true, Submodules: true})
}

func surveyed(t *testing.T, repo git.Repo, survey git.Survey) string {
	t.Helper()
	found, err := repo.Survey(t.Context(), survey)
	if err != nil {
		t.Fatal(err)
	}
	var entries []string
	for _, c := range found {
		entries = append(entries, string([]byte{c.Index, c.Tree, ' '})+c.Path)
	}
	slices.Sort(entries)
	return strings.Join(entries, ", ")
}

func TestStatus(t *testing.T) {
	sandbox.NeedUnix(t, "file names")
	box := sandbox.New(t)
	for _, name := range []string{"clean", "edited", "littered"} {
		box.At("lib/"+name).Write("a", "1").Commit()
	}
	box.Write("src/two words", "1", "staged", "1", ".gitignore", "*.log\n").Commit()
	box.Write("staged", "2").Git("add staged")
	box.Write("src/two words", "2", "src/new\nline", "", "x.log", "", "lib/edited/a", "2", "lib/littered/b", "")
	whole := git.Survey{Untracked: true, Submodules: true}
	for _, c := range []struct {
		dir, pathspecs string
		survey         git.Survey
		want           string
	}{
		{".", "", whole, ".M lib/edited, .M lib/littered, .M src/two words, ?? src/new\nline, M. staged"},
		{"src", "", git.Survey{Submodules: true}, ".M lib/edited, .M src/two words, M. staged"},
		{"src", ".", whole, ".M src/two words, ?? src/new\nline"},
		{"lib", "edited clean", whole, ".M lib/edited"},
		{".", "lib", git.Survey{Untracked: true}, ""},
		{".", "lib", git.Survey{Submodules: true}, ".M lib/edited"},
		{".", "lib", whole, ".M lib/edited, .M lib/littered"},
		{".", "*.log", git.Survey{Ignored: true}, "!! x.log"},
	} {
		c.survey.Pathspecs = strings.Fields(c.pathspecs)
		if got := surveyed(t, find(box, c.dir), c.survey); got != c.want {
			t.Errorf("in %s, %+v gives %q, want %q", c.dir, c.survey, got, c.want)
		}
	}
	box.Git("update-index --split-index")
	whole.Pathspecs = []string{"lib/edited"}
	if got := surveyed(t, find(box, "."), whole); got != ".M lib/edited" {
		t.Errorf("with a split index, got %q", got)
	}
}

func TestLayout(t *testing.T) {
	box := sandbox.New(t).Write("src/a", "").Commit()
	box.Git("worktree add -q ../tree", "clone -q --bare . ../bare.git", "-C ../bare.git worktree add -q --detach ../of-bare")
	for _, c := range []struct{ dir, root, gitDir, common, main, branch string }{
		{"src", ".", ".git", ".git", ".", "main"},
		{"../tree/src", "../tree", ".git/worktrees/tree", ".git", ".", "tree"},
		{"../of-bare", "../of-bare", "../bare.git/worktrees/of-bare", "../bare.git", "../bare.git", ""},
	} {
		repo := find(box, c.dir)
		got := []string{repo.Root, repo.GitDir(), repo.CommonDir(), repo.Main(), repo.Branch(t.Context()), changes(t, repo)}
		want := []string{box.Path(c.root), box.Path(c.gitDir), box.Path(c.common), box.Path(c.main), c.branch, ""}
		if !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", c.dir, got, want)
		}
	}
}

func TestOperation(t *testing.T) {
	sandbox.NeedGitScripts(t)
	for _, format := range []string{"files", "reftable"} {
		t.Run(format, func(t *testing.T) {
			box := sandbox.New(t).With("GIT_DEFAULT_REF_FORMAT="+format).Write("a", "1").Commit()
			if format == "reftable" && !box.Exists(".git/reftable") {
				t.Skip("this version of git has no reftables")
			}
			box.Git("switch -qc topic")
			box.Write("a", "2").Commit().Write("b", "1").Commit().Git("switch -q main")
			box.Write("a", "3").Commit().Write("a", "4").Commit()
			for _, c := range []struct{ start, want, end string }{
				{"status", "", "status"},
				{"merge topic", "merge", "merge --abort"},
				{"rebase topic", "rebase", "rebase --abort"},
				{"cherry-pick topic~", "cherry-pick", "cherry-pick --abort"},
				{"revert --no-edit HEAD~", "revert", "revert --abort"},
				{"bisect start", "bisect", "bisect reset"},
				{"cherry-pick topic~ topic", "cherry-pick", "commit -qam resolved"},
				{"status", "cherry-pick", "cherry-pick --quit"},
			} {
				_, _ = box.Try("", strings.Fields("git "+c.start)...) // most stop at a conflict
				if got := find(box, ".").Operation(t.Context()); got != c.want {
					t.Errorf("after %s, got %q, want %q", c.start, got, c.want)
				}
				box.Git(c.end)
			}
			if got := find(box, ".").Branch(t.Context()); got != "main" {
				t.Errorf("on branch %q", got)
			}
		})
	}
}

func TestInputOutputAndEnvironment(t *testing.T) {
	box := sandbox.New(t).Write("a", "content").Commit()
	var out strings.Builder
	_, err := find(box, ".").Do(t.Context(), git.Command{Args: []string{"cat-file", "--batch"}, Stdin: strings.NewReader("HEAD:a\n"), Stdout: &out})
	box.Must(err)
	sandbox.Contains(t, out.String(), " blob 7\ncontent\n")

	_, err = find(box, ".").Do(t.Context(), git.Command{Args: []string{"read-tree", "HEAD"}, Env: proc.Env{"GIT_INDEX_FILE=" + box.Path("~/index")}})
	if err != nil || !box.Exists("~/index") {
		t.Errorf("no index of its own: %v", err)
	}
}

func TestOutsideIgnoresTheRepository(t *testing.T) {
	box := sandbox.New(t).Write("ours", "1\n", "base", "2\n", "theirs", "3\n").Commit().Write(".git/config", "[damaged")
	out, err := git.Outside(box.Env, box.Project).Run(t.Context(), "merge-file", "-p", "ours", "base", "theirs")
	if sandbox.Contains(t, out, "<<<<<<< ours\n1\n"); proc.ExitStatus(err) != 1 {
		t.Errorf("one conflict gives %v", err)
	}
}

func TestOddNamesComeBackWhole(t *testing.T) {
	sandbox.NeedUnix(t, "file names")
	const odd = "caf\u00e9 \"two\nlines\""
	box := sandbox.New(t).Write(".gitignore", "*.log\n", odd, "1", "plain", "1").Commit()
	box.Write(odd, "2", odd+".log", "").Git("stash -q", "rm -q --cached caf* plain")
	repo := find(box, ".")
	ignored, err := repo.IgnoredPaths(t.Context())
	box.Must(err)
	among, err := repo.IgnoredAmong(t.Context(), odd, odd+".log")
	box.Must(err)
	missing, err := repo.MissingFromIndex(t.Context(), "HEAD", nil)
	box.Must(err)
	for name, c := range map[string]struct{ got, want []string }{
		"IgnoredPaths":     {ignored, []string{odd + ".log"}},
		"IgnoredAmong":     {among, []string{odd + ".log"}},
		"StashedPaths":     {repo.StashedPaths(t.Context(), "refs/stash"), []string{odd}},
		"MissingFromIndex": {slices.Sorted(maps.Keys(missing)), []string{odd, "plain"}},
	} {
		if !slices.Equal(c.got, c.want) {
			t.Errorf("%s gives %q, want %q", name, c.got, c.want)
		}
	}
}
