//go:build unix

package undo_test

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"grapnel/internal/call"
	"grapnel/internal/client"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/plan"
	"grapnel/internal/sandbox"
	"grapnel/internal/text"
	"grapnel/internal/undo"
)

var ctx = context.Background()

type project struct {
	*sandbox.Box
	undo.Store
	now time.Time
}

func newProject(t *testing.T) *project {
	box := sandbox.New(t)
	return &project{box, undo.Store{Workspace: box.Workspace(), Limits: config.Default().Undo}, time.Now()}
}

func (p *project) trySave(command string) (*undo.Snapshot, error) {
	ws := p.Store.Workspace
	report := (&guard.Guard{Workspace: ws, Config: &config.Default().Guard, AgentFiles: client.OwnFiles}).Judge(ctx, plan.Make(ctx, ws, call.Line(command)))
	if risk := undo.AtRisk(ctx, ws, report); risk != nil {
		return p.Save(ctx, risk, command, p.now)
	}
	return nil, nil
}

func (p *project) save(command string) *undo.Snapshot {
	snapshot, err := p.trySave(command)
	p.Must(err)
	return snapshot
}

// damage saves, and then really runs a command. Its paths are all relative to the temporary project.
func (p *project) damage(command string) *undo.Snapshot {
	snapshot := p.save(command)
	_, _ = p.Try("", "sh", "-c", command) // it may fail halfway
	if snapshot == nil {
		return nil
	}
	p.Must(p.Settle(snapshot.ID))
	snapshot, err := p.Get(snapshot.ID)
	p.Must(err)
	return snapshot
}

func (p *project) undo(snapshot *undo.Snapshot, paths ...string) *undo.Snapshot {
	backup, err := p.Restore(ctx, p.Plan(ctx, snapshot, paths, false), p.now)
	p.Must(err)
	return backup
}

// tree describes everything in the project but .git.
func (p *project) tree() map[string]string {
	tree := map[string]string{}
	p.Must(filepath.WalkDir(p.Project, func(file string, entry fs.DirEntry, err error) error {
		p.Must(err)
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		content, _ := os.Readlink(file)
		if entry.Type().IsRegular() {
			content = p.Read(file)
		}
		tree[file[len(p.Project):]] = fmt.Sprintf("%v %q", info.Mode(), content)
		return err
	}))
	return tree
}

func (p *project) blobs() []string {
	return p.Store.Workspace.ProjectState().Sub("blobs").Names()
}

func TestUndoGivesBackTheSameTree(t *testing.T) {
	names := []string{"a", "b.txt", "two words", "it's", "한글", "-dash", "new\nline", "*"}
	if runtime.GOOS == "linux" {
		names = append(names, "not\xffutf8")
	}
	sandbox.Property(t, 150, func(r *rapid.T) {
		p := newProject(t)
		var paths []string
		grow := func() {
			for range rapid.IntRange(1, 6).Draw(r, "files") {
				name := "./" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(names), 1, 3).Draw(r, "path"), "/")
				if file := p.Path(name); os.MkdirAll(filepath.Dir(file), 0o755) != nil {
					continue
				} else if rapid.IntRange(0, 5).Draw(r, "link") == 0 {
					_ = os.Symlink("target", file)
				} else {
					_ = os.WriteFile(file, rapid.SliceOfN(rapid.Byte(), 0, 20).Draw(r, "content"), rapid.SampledFrom([]fs.FileMode{0o600, 0o644, 0o755}).Draw(r, "mode"))
				}
				if paths = append(paths, name); strings.Count(name, "/") > 1 {
					paths = append(paths, "./"+filepath.Dir(name))
				}
			}
		}
		commands := []string{
			"rm -rf A", "rm -f A B", "rm -r ./*", "mv A B", "cp A B", "echo x > A", ": > A; rm B", "truncate -s 0 A",
			"sed -i.bak s/./x/ A", "find . -type f -delete", "ln -sf target A", "mv A moved && rm -r B",
		}
		if grow(); rapid.Bool().Draw(r, "git") {
			p.Commit()
			commands = append(commands, "git reset -q --hard", "git clean -qfd", "git checkout -q .", "git restore A")
		}
		grow()
		pick := func() string {
			return text.Quote(rapid.SampledFrom(append(paths, "./a")).Filter(utf8.ValidString).Draw(r, "operand"))
		}
		command := strings.NewReplacer("A", pick(), "B", pick()).Replace(rapid.SampledFrom(commands).Draw(r, "command"))
		before := p.tree()
		snapshot := p.damage(command)
		damaged := p.tree()
		if snapshot == nil { // then it may only have added files
			maps.DeleteFunc(damaged, func(name, _ string) bool { return before[name] == "" })
			if !maps.Equal(before, damaged) {
				r.Fatalf("%s was not saved", command)
			}
			return
		}
		backup := p.undo(snapshot)
		if after := p.tree(); !maps.Equal(before, after) {
			r.Fatalf("%s\nbefore %q\nafter  %q", command, before, after)
		}
		if p.undo(backup); !maps.Equal(damaged, p.tree()) {
			r.Fatalf("undoing the undo of %s\nwant %q\ngot  %q", command, damaged, p.tree())
		}
	})
}

func TestHarmlessCallsSaveNothing(t *testing.T) {
	p := newProject(t)
	p.Populate()
	for _, command := range []string{"ls", "echo x > new.txt", "echo x >> README.md", "rm -rf build node_modules", "git restore docs", "rm /tmp/x", "cp README.md copy.md"} {
		if p.save(command) != nil {
			t.Errorf("%s was saved", command)
		}
	}
}

func TestSavingLeavesGitAloneAndKeepsSecretsPrivate(t *testing.T) {
	p := newProject(t)
	p.Populate().Write("twin1", "same", "twin2", "same")
	state := func() string { return p.Read(".git/index") + p.Git("for-each-ref") + p.Git("stash list") }
	before := state()
	snapshot := p.save("git clean -fdx")
	if state() != before {
		t.Error("saving changed the repository")
	}
	if len(p.blobs()) != 5 {
		t.Errorf("6 files with 5 contents took %d blobs", len(p.blobs()))
	}
	p.Must(filepath.WalkDir(string(p.Store.Workspace.State), func(file string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", file, info.Mode())
		}
		return err
	}))
	p.Git("clean -qfdx")
	p.undo(snapshot, p.Path(".env"))
	if !strings.Contains(p.Read(".env"), sandbox.Secret) || p.Exists("twin1") {
		t.Error("restoring one path did not restore just that")
	}
}

func TestRefsComeBack(t *testing.T) {
	p := newProject(t)
	p.Populate()
	stash, topic := p.Git("rev-parse refs/stash"), p.Git("rev-parse topic")
	p.undo(p.damage("git stash clear; git branch -D topic"))
	snapshot := p.damage("git branch -f topic main")
	p.undo(snapshot)
	if got, want := p.Git("rev-parse refs/stash topic-restored"), stash+"\n"+topic; got != want || !p.Plan(ctx, snapshot, nil, false).Empty() {
		t.Errorf("got %s, want %s and nothing left to restore", got, want)
	}
}

func TestLimitsAndExpiry(t *testing.T) {
	p := newProject(t)
	p.Limits = config.Undo{KeepDays: 2, MaxMegabytes: 1}
	for _, name := range []string{"a", "b", "c"} {
		p.Write(name, strings.Repeat(name, 400<<10))
		p.save("rm " + name)
	}
	if ids := p.IDs(); !slices.Equal(ids, []string{"3", "2"}) || len(p.blobs()) != 2 {
		t.Errorf("kept %v with %d blobs", ids, len(p.blobs()))
	}
	if _, err := p.trySave("rm a b c"); err == nil || !strings.Contains(err.Error(), "max_megabytes") {
		t.Errorf("over the limit gave %v", err)
	}
	unsure := undo.Store{Workspace: p.Store.Workspace, Limits: config.Load(p.Write(".claude/grapnel.toml", "undo.keep_days = 90\n[").Workspace(), guard.Builtin).Undo}
	if unsure.Expire(ctx, p.now.AddDate(0, 0, 30)); len(p.IDs()) != 2 {
		t.Error("a broken configuration cost snapshots")
	}
	if p.Expire(ctx, p.now.AddDate(0, 0, 3)); len(p.IDs())+len(p.blobs()) > 0 {
		t.Errorf("%v outlived keep_days", p.IDs())
	}
	if id := p.save("rm a").ID; id != "4" {
		t.Errorf("the id %s was used again", id)
	}
}

func TestCommittedFilesAreLeftToGitWhenTooLarge(t *testing.T) {
	p := newProject(t)
	p.Limits.MaxMegabytes = 1
	p.Write("src/big", strings.Repeat("x", 2<<20)).Commit().Write("src/new", "work")
	snapshot := p.damage("rm -r src")
	if p.undo(snapshot); !snapshot.Partial || p.Read("src/new") != "work" {
		t.Errorf("got %+v", snapshot)
	}
}

func TestRestoreRefusesWhatItCannotDoWhole(t *testing.T) {
	p := newProject(t)
	p.Write("dir/a", "one", "b", "two", "~/elsewhere/a", "theirs")
	snapshot := p.damage("rm dir/a b")
	refuses := func(cause string) {
		t.Helper()
		_, err := p.Restore(ctx, p.Plan(ctx, snapshot, nil, false), p.now)
		if err == nil || !strings.Contains(err.Error(), cause) || p.Exists("b") || p.Read("~/elsewhere/a") != "theirs" {
			t.Errorf("got %v, want %s and no change", err, cause)
		}
	}
	p.Run("sh", "-c", "rmdir dir && ln -s ../elsewhere dir")
	refuses("now a link")
	p.Write(p.Store.Workspace.ProjectState().Path("blobs/"+snapshot.Entries[0].Blob), "rot")
	refuses("damaged")
}
