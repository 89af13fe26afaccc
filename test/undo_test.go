//go:build unix

package test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/sandbox"
)

// The names come from a file, so that nothing can foresee them.
const tidyScript = "import os\nfor name in open('list.txt').read().split():\n    os.remove(name)\n"

func withUnsavedNotes(t *testing.T) *claudeCode {
	sandbox.Need(t, "python3")
	c := withPlugin(t)
	c.Write("tidy.py", tidyScript, "list.txt", "notes.txt plan.txt").Commit()
	c.Write("notes.txt", "an hour of work\n", "plan.txt", "another\n")
	return c
}

func TestWhatAScriptDeletesIsNoticedAndComesBack(t *testing.T) {
	const notice = "this call destroyed uncommitted work: notes.txt, plan.txt."
	c := withUnsavedNotes(t)
	s := c.run("Tidy up.", bash("python3 tidy.py"))
	if c.Exists("notes.txt") {
		t.Fatalf("the script did not run:\n%s", s.messages)
	}
	sandbox.Contains(t, s.messages, notice, "`grapnel undo 1` brings it back")

	// The flag stands for the user's approval of the last command.
	s = c.plus("--allowedTools", "Bash(grapnel undo 1 --yes)").
		run("/grapnel:undo it's; urgent", bash("grapnel undo --diff 1"), bash("grapnel undo 1 --yes"))
	sandbox.Contains(t, s.messages, "Turn 1 (another session, ", "): Tidy up.", "it's; urgent", "+an hour of work", "Restored 2 paths.", "!destroyed")
	sandbox.Contains(t, c.Read("notes.txt")+c.Read("plan.txt"), "an hour of work\nanother\n")
}

func TestUndoWorksInTheClientsSandbox(t *testing.T) {
	if exec.Command("bwrap", "--unshare-all", "--ro-bind", "/", "/", "socat", "-V").Run() != nil {
		t.Skip("the client's sandbox needs bubblewrap, socat and user namespaces")
	}
	c := withUnsavedNotes(t)
	c.Write("~/.claude/settings.json", `{"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}}`)
	s := c.run("", bash("touch ../canary; python3 tidy.py"), bash("grapnel undo --yes"), bash("grapnel doctor"))
	if c.Exists("~/canary") {
		t.Fatal("the sandbox is off")
	}
	sandbox.Contains(t, s.messages, "Restored 2 paths.", "which the hooks can write")
	sandbox.Contains(t, c.Read("notes.txt"), "an hour of work")
	if c.grapnel("undo", "--yes"); c.Exists("notes.txt") {
		t.Error("the undo in the sandbox cannot be undone")
	}
}

// A victim is a program to be killed at many points, spread over the time that one whole run takes.
type victim struct {
	box   *sandbox.Box
	whole time.Duration
}

const killPoints = 12

// run lets the first run finish, and kills each later one a little later than the last.
func (v *victim) run(point int, stdin string, args ...string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = v.box.Project, v.box.Env, strings.NewReader(stdin)
	start := time.Now()
	v.box.Must(cmd.Start())
	if point == 0 {
		v.box.Must(cmd.Wait())
		v.whole = time.Since(start)
		return
	}
	time.Sleep(v.whole * time.Duration(point) / killPoints)
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// A generation is a version of some files, of which each says which version it is.
type generation string

func (g generation) files() map[string]string {
	files := map[string]string{}
	for i := range 40 {
		files[fmt.Sprintf("many/%d/%d", i%4, i)] = strings.Repeat(fmt.Sprint(g, i, "\n"), 1000)
	}
	return files
}

func (g generation) write(box *sandbox.Box) {
	for name, text := range g.files() {
		box.Write(name, text)
	}
}

// count returns how many of the files are whole and of this version.
func (g generation) count(box *sandbox.Box) (n int) {
	for name, text := range g.files() {
		if data, _ := os.ReadFile(box.Path(name)); string(data) == text {
			n++
		}
	}
	return n
}

func TestKillWhileSavingLosesNothing(t *testing.T) {
	cli, hook := binaries(t)
	for _, killed := range []string{agent.PreToolUse, agent.PostToolUse} {
		box := sandbox.New(t).Commit()
		v := victim{box: box}
		for point := range killPoints + 1 {
			work, junk := generation(fmt.Sprint("work", point)), generation(fmt.Sprint("junk", point))
			work.write(box)
			send := func(name string) {
				event := shellEvent(box, name, "./regenerate")
				if name == killed {
					v.run(point, encode(event), hook, name)
				}
				// A call does not run once the hook before it has died, so the agent tries again.
				if name == agent.PreToolUse {
					fire(t, box, hook, event)
				}
			}
			send(agent.PreToolUse)
			junk.write(box)
			send(agent.PostToolUse)
			fire(t, box, hook, agent.ClaudeEvent{Name: agent.Stop, SessionID: "s1", Cwd: box.Project})
			if box.Run(cli, "undo", "--yes"); work.count(box) != len(work.files()) {
				t.Fatalf("a kill of %s at point %d lost work", killed, point)
			}
		}
	}
}

func TestKillWhileRestoringLosesNothing(t *testing.T) {
	cli, hook := binaries(t)
	box := sandbox.New(t).Commit()
	before, after := generation("before"), generation("after")
	all := len(before.files())
	before.write(box)
	fire(t, box, hook, shellEvent(box, agent.PreToolUse, "./regenerate"))
	after.write(box)
	fire(t, box, hook, shellEvent(box, agent.PostToolUse, "./regenerate"))
	v := victim{box: box}
	for point := range killPoints + 1 {
		after.write(box)
		v.run(point, "", cli, "undo", "1", "--yes")
		restored := before.count(box)
		if restored+after.count(box) != all {
			t.Fatalf("a kill at point %d left a file half written", point)
		}
		if isHalfDone := restored > 0 && restored < all; isHalfDone {
			box.Run(cli, "undo", "--yes") // it finishes the undo, and does not reverse it
		} else {
			_, _ = box.Try("", cli, "undo", "1", "--yes") // there may be nothing left to do
		}
		if untracked := box.Git("ls-files --others"); before.count(box) != all || len(strings.Fields(untracked)) != all {
			t.Fatalf("after a kill at point %d, a second undo left:\n%s", point, untracked)
		}
	}
}

// The disk is a small tmpfs in a mount namespace of the script's own.
func TestUndoWorksOnAFullDisk(t *testing.T) {
	const script = `mount -t tmpfs -o size=64m none ../disk; mkdir ../disk/shop; cd ../disk/shop
		export CLAUDE_PROJECT_DIR=$PWD XDG_STATE_HOME=$HOME/disk/state
		echo 'an hour of work' > notes.txt; head -c 2000000 /dev/urandom > data.bin; before=$(cksum *)
		echo "$3" | "$2" PreToolUse
		rm data.bin; echo gone > notes.txt; echo new > made.txt
		echo "$4" | "$2" PostToolUse
		cat /dev/zero > ../filler || true
		"$1" undo --yes
		test "$(cksum *)" = "$before"
		"$1" undo --yes
		cat notes.txt made.txt`
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("a disk of its own needs user namespaces")
	}
	cli, hook := binaries(t)
	box := sandbox.New(t).Write("~/disk/mount point", "")
	event := func(name string) string {
		event := shellEvent(box, name, "./regenerate")
		event.Cwd = box.Path("~/disk/shop")
		return encode(event)
	}
	out := box.Run("unshare", "-rm", "sh", "-ec", script, "sh", cli, hook, event(agent.PreToolUse), event(agent.PostToolUse))
	sandbox.Contains(t, out, "Restored 2 paths and removed 1.", "gone\nnew\n")
}
