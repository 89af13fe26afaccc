package git_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"grapnel/internal/git"
	"grapnel/internal/sandbox"
)

// trapped returns a repository in which a.txt names the driver "trap", and the program ~/trap, which leaves a canary.
func trapped(t *testing.T) (box *sandbox.Box, trap string) {
	sandbox.NeedUnix(t, "shell scripts")
	box = sandbox.New(t)
	box.Write("~/trap", "#!/bin/sh\n: >\"$HOME/canary\"\nexit 1\n")
	box.Write("a.txt", "one\n", ".gitattributes", "*.txt filter=trap diff=trap merge=trap\n").Commit()
	return box, box.Path("~/trap")
}

// age changes a file's time, so that git must read it to know whether it has changed.
func age(box *sandbox.Box, name string) {
	box.Must(os.Chtimes(box.Path(name), time.Time{}, time.Unix(1e9, 0)))
}

func addSettings(box *sandbox.Box, file, settings string) { box.Write(file, box.Read(file)+settings) }

func find(box *sandbox.Box, dir string) git.Repo {
	repo, _ := git.Find(box.Env, box.Path(dir))
	return repo
}

func TestRepositoryRunsNothing(t *testing.T) {
	const filter = "[filter \"trap\"]\nclean = TRAP\n"
	submodule := func(box *sandbox.Box, trap string) {
		inner := box.At("inner").Write("a.txt", "one\n", ".gitattributes", "*.txt filter=own\n").Commit()
		box.Write(".gitmodules", "[submodule \"inner\"]\npath = inner\nurl = ./inner\nignore = none\n").Commit()
		inner.Git("config filter.own.clean " + trap)
		age(inner, "a.txt")
	}
	secondVersion := func(box *sandbox.Box, _ string) { box.Write("a.txt", "two\n").Commit() }
	signedCommit := func(box *sandbox.Box, _ string) {
		commit := "tree " + box.Git("write-tree") + "\nauthor A <a@example.com> 1 +0000\ncommitter A <a@example.com> 1 +0000\n" +
			"gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\nsigned\n"
		box.Git("update-ref HEAD " + box.Write("~/commit", commit).Git("hash-object -w -t commit ../commit"))
	}
	missingBlob := func(box *sandbox.Box, _ string) {
		id := box.Git("rev-parse HEAD:a.txt")
		box.Must(os.Remove(box.Path(".git/objects/" + id[:2] + "/" + id[2:])))
		box.Git("config core.repositoryFormatVersion 1", "config extensions.partialClone origin")
	}
	hook := func(name string) func(*sandbox.Box, string) {
		return func(box *sandbox.Box, _ string) { box.Write(".git/hooks/"+name, box.Read("~/trap")) }
	}
	for _, c := range []struct {
		name     string
		prepare  func(box *sandbox.Box, trap string)
		settings string // added to the repository's; TRAP stands for the program, here and in env
		env      string
		dir      string
		command  string // "status" if empty
		optional bool   // not every version of git has the feature
	}{
		{name: "clean filter", settings: filter},
		{name: "required filter process", settings: "[filter \"trap\"]\nprocess = TRAP\nrequired = true\n"},
		{name: "smudge filter", settings: "[filter \"trap\"]\nsmudge = TRAP\n", command: "cat-file --filters HEAD:a.txt"},
		{name: "filter in capitals and the old syntax", settings: "[x][FILTER.trap] CLEAN = TRAP\r\n"},
		{name: "filter with an equals sign", settings: "[filter \"a=b\"]\nclean = TRAP\n", prepare: func(box *sandbox.Box, _ string) {
			box.Write(".git/info/attributes", "*.txt filter=a=b\n")
		}},
		{name: "filter that poses as git-lfs", settings: "[filter \"trap\"]\nclean = \"TRAP; git-lfs clean -- %f\"\n"},
		{name: "filter in a large file", settings: strings.Repeat("# padding\n", 110_000) + filter},
		{name: "include", settings: "[include]\npath = ../more\n", prepare: func(box *sandbox.Box, trap string) {
			box.Write("more", strings.ReplaceAll(filter, "TRAP", trap))
		}},
		{name: "conditional include", settings: "[includeIf \"onbranch:main\"]\npath = ../more\n", prepare: func(box *sandbox.Box, trap string) {
			box.Write("more", strings.ReplaceAll(filter, "TRAP", trap))
		}},
		{name: "settings of one worktree", prepare: func(box *sandbox.Box, trap string) {
			box.Git("config extensions.worktreeConfig true", "config --worktree filter.trap.clean "+trap)
		}},
		{name: "linked worktree", dir: "../tree", settings: filter, prepare: func(box *sandbox.Box, _ string) {
			box.Git("worktree add -q ../tree")
			age(box, "../tree/a.txt")
		}},
		{name: "bare repository among the files", dir: "tools", prepare: func(box *sandbox.Box, trap string) {
			box.Must(os.CopyFS(box.Path("tools"), os.DirFS(box.Path(".git"))))
			box.Write("tools/a.txt", "one\n", "tools/.gitattributes", "*.txt filter=trap\n")
			addSettings(box, "tools/config", "[core]\nworktree = .\n"+strings.ReplaceAll(filter, "TRAP", trap))
		}, optional: true},
		{name: ".git file that points into the tree", prepare: func(box *sandbox.Box, trap string) {
			box.Must(os.Rename(box.Path(".git"), box.Path("data")))
			box.Write(".git", "gitdir: data\n").Git("config filter.trap.clean " + trap)
		}},
		{name: "empty .git below a repository", dir: "inner", settings: filter, prepare: func(box *sandbox.Box, _ string) {
			box.Must(os.MkdirAll(box.Path("inner/.git"), 0o777))
		}},
		{name: "submodule", prepare: submodule},
		{name: "submodule in a diff", prepare: submodule, command: "diff HEAD"},
		{name: "submodule in add", prepare: submodule, command: "add -A"},
		{name: "fsmonitor", settings: "[core]\nfsmonitor = TRAP\n"},
		{name: "post-index-change hook", prepare: hook("post-index-change"), command: "read-tree HEAD"},
		{name: "reference-transaction hook", prepare: hook("reference-transaction"), command: "update-ref refs/heads/x HEAD", optional: true},
		{name: "hook in the settings", settings: "[hook \"x\"]\nevent = reference-transaction\ncommand = TRAP\n", command: "branch x", optional: true},
		{name: "external diff", prepare: secondVersion, settings: "[diff]\nexternal = TRAP\n", command: "diff HEAD~ HEAD"},
		{name: "diff driver", prepare: secondVersion, settings: "[diff \"trap\"]\ncommand = TRAP\n", command: "diff HEAD~ HEAD"},
		{name: "textconv", settings: "[diff \"trap\"]\ntextconv = TRAP\n", command: "log -p"},
		{name: "textconv in the reflog", settings: "[diff \"trap\"]\ntextconv = TRAP\n", command: "reflog -p"},
		{name: "merge driver", settings: "[merge \"trap\"]\ndriver = TRAP\n", command: "merge-tree --write-tree main other", prepare: func(box *sandbox.Box, _ string) {
			box.Write("a.txt", "two\n").Commit().Git("switch -qc other HEAD~")
			box.Write("a.txt", "three\n").Commit()
		}, optional: true},
		{name: "gpg", prepare: signedCommit, settings: "[gpg]\nprogram = TRAP\n[log]\nshowSignature = true\n", command: "log"},
		{name: "gpg through a format", prepare: signedCommit, settings: "[gpg \"openpgp\"]\nprogram = TRAP\n[format]\npretty = %G?\n", command: "log"},
		{name: "editor", settings: "[core]\neditor = TRAP\n", command: "tag -a v1"},
		{name: "alias", settings: "[alias]\nlook = !TRAP\n", command: "look"},
		{name: "lazy fetch through ssh", prepare: missingBlob, settings: "[remote \"origin\"]\nurl = host.invalid:x\n[core]\nsshCommand = TRAP\n", command: "cat-file -p HEAD:a.txt"},
		{name: "lazy fetch through a helper", prepare: missingBlob, settings: "[remote \"origin\"]\nurl = ext::TRAP\n[protocol \"ext\"]\nallow = always\n", command: "cat-file -p HEAD:a.txt"},
		{name: "settings in the environment", env: "GIT_CONFIG_PARAMETERS='filter.trap.clean=TRAP'"},
		{name: "external diff in the environment", prepare: secondVersion, env: "GIT_EXTERNAL_DIFF=TRAP", command: "diff HEAD~ HEAD"},
		{name: "relative folder on PATH", env: "PATH=.:" + os.Getenv("PATH"), prepare: func(box *sandbox.Box, _ string) {
			box.Write("users-filter", box.Read("~/trap")).Git("config --global filter.trap.clean users-filter")
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			box, trap := trapped(t)
			if c.prepare != nil {
				c.prepare(box, trap)
			}
			if c.settings != "" {
				addSettings(box, ".git/config", strings.ReplaceAll(c.settings, "TRAP", trap))
			}
			if c.env != "" {
				box = box.With(strings.ReplaceAll(c.env, "TRAP", trap))
			}
			age(box, "a.txt")
			args := strings.Fields(c.command)
			if c.command == "" {
				args = []string{"status"}
				_, _ = find(box, c.dir).Overview(t.Context())
			} else {
				// An old git ignores the variable that forbids a lazy fetch.
				_, _ = find(box, c.dir).Do(t.Context(), git.Command{Args: args, Env: []string{"GIT_NO_LAZY_FETCH=0"}})
			}
			if box.Exists("~/canary") {
				t.Fatal("the repository's program ran")
			}

			// Plain git must spring the trap, or the case shows nothing.
			_, _ = box.Try("", "git", "-c", "core.hooksPath=/dev/null", "-c", "hook.x.command=true", "branch", "-D", "x")
			_, _ = box.At(c.dir).Try("", append([]string{"git"}, args...)...)
			if !box.Exists("~/canary") {
				if c.optional {
					t.Skip("this version of git does not run it")
				}
				t.Error("plain git does not run it either")
			}
		})
	}
}

func TestStatusStaysRight(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(box *sandbox.Box)
		want    string
	}{
		"the repository's filter is off, even if required": {want: "", prepare: func(box *sandbox.Box) {
			addSettings(box, ".git/config", "[filter \"trap\"]\nclean = false\nrequired = true\n")
		}},
		"the user's own filter is on": {want: "", prepare: func(box *sandbox.Box) {
			addSettings(box, "~/.gitconfig", "[filter \"trap\"]\nclean = tr A-Z a-z\n")
			box.Write("a.txt", "ONE\n")
		}},
		"core.worktree leads nowhere else": {want: ".M a.txt", prepare: func(box *sandbox.Box) {
			box.Write("a.txt", "two\n").Git("config core.worktree " + box.Home)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			box, _ := trapped(t)
			c.prepare(box)
			age(box, "a.txt")
			if got := changes(t, find(box.With("GIT_INDEX_FILE=/nowhere", "GIT_DIR=/nowhere"), ".")); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestLFS(t *testing.T) {
	for _, scope := range []string{"--skip-repo", "--local"} {
		box, trap := trapped(t)
		if _, err := box.Env.Find("git-lfs"); err != nil {
			t.Skip(err)
		}
		box.Git("lfs install "+scope, "lfs track *.bin")
		age(box.Write("large.bin", "content").Commit(), "large.bin")
		if got := changes(t, find(box, ".")); got != "" {
			t.Errorf("%s: an unchanged file gives %q", scope, got)
		}
		box.Git("config lfs.extension.x.clean "+trap, "config lfs.extension.x.smudge "+trap, "config lfs.extension.x.priority 0")
		if changes(t, find(box, ".")); box.Exists("~/canary") {
			t.Errorf("%s: the repository's extension ran", scope)
		}
		if _, _ = box.Try("", "git", "status"); !box.Exists("~/canary") {
			t.Errorf("%s: plain git does not run the extension either", scope)
		}
	}
}

func TestUsualCommandIsOneProcess(t *testing.T) {
	box, _ := trapped(t)
	addSettings(box, ".git/config", "[diff]\nrenames = true\n[lfs]\nrepositoryformatversion = 0\n[branch \"filter\"]\nremote = .\n")
	box.Write("~/bin/git", "#!/bin/sh\necho >>\"$HOME/runs\"\nexec '"+sandbox.Need(t, "git")+"' \"$@\"\n")
	changes(t, find(box.With("PATH="+box.Path("~/bin")), "."))
	if runs := len(box.Read("~/runs")); runs != 1 {
		t.Errorf("git ran %d times", runs)
	}
}

func TestGitWithoutScopes(t *testing.T) {
	box, trap := trapped(t)
	box.Git("config filter.trap.clean " + trap)
	age(box, "a.txt")
	box.Write("~/bin/git", "#!/bin/sh\ncase $* in *--show-scope*) exit 129; esac\nexec '"+sandbox.Need(t, "git")+"' \"$@\"\n")
	if got := changes(t, find(box.With("PATH="+box.Path("~/bin")), ".")); got != "" || box.Exists("~/canary") {
		t.Errorf("changes %q, canary %v", got, box.Exists("~/canary"))
	}
}

func TestAnotherUsersRepository(t *testing.T) {
	box, _ := trapped(t)
	if err := os.Chown(box.Project, 12345, -1); err != nil {
		t.Skip(err)
	}
	if _, err := box.Try("", "git", "status"); err == nil {
		t.Skip("this version of git does not check the owner")
	}
	if _, err := find(box, ".").Overview(t.Context()); err == nil {
		t.Error("git's refusal was bypassed")
	}
	box.Git("config --global safe.directory " + box.Project)
	changes(t, find(box, "."))
}

func TestUnsafeCommandsAreRefused(t *testing.T) {
	box, _ := trapped(t)
	for _, command := range []string{"stash", "stash push", "-c a.b=c status", "status --ignore-submodules=none", "log --ext-diff"} {
		if _, err := find(box, ".").Run(t.Context(), strings.Fields(command)...); !errors.Is(err, git.ErrUnsafe) {
			t.Errorf("%s: got %v", command, err)
		}
	}
}
