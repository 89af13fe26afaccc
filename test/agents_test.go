//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"grapnel/internal/sandbox"
)

// Every command here is harmless if it runs: it touches only the test's own project.
func TestAgentsAreProtected(t *testing.T) {
	mcp := mcpServer{"search": func(map[string]string) string { return "found " + sandbox.Secret }}
	eachAgent(t, mcp, func(t *testing.T, a *agentRun) {
		a.Write(
			"canary", "x", "README.md", "# Shop\n", ".gitignore", ".env\n",
			"main.go", "package main\n\nvar a  =  1\n\nvar b  =  2\n",
			"tidy.sh", "#!/bin/sh\nrm \"$(cat list)\"\n", "list", "notes.txt",
			".claude/lessons/start.md", "---\nversion: 1\n---\nPrices are in cents.\n",
			".claude/lessons/call.md", "---\nversion: 1\ncommand: tidy.sh\n---\nTidy only on Fridays.\n",
			".claude/lessons/error.md", "---\nversion: 1\nerror: no such till\n---\nOpen the till first.\n",
		).Commit()
		a.Write("README.md", "# Stashed\n").Git("stash -q")
		a.Write(
			"README.md", "# Unsaved\n", "notes.txt", "an hour of work\n", "id_rsa", "key\n",
			".env", "API_KEY="+sandbox.Secret+"\n", "copy.txt", "key "+sandbox.Secret+"\n",
		)
		nextNotice := (&claudeCode{Box: a.Box, t: t}).catchNotices()
		const config = "~/.config/grapnel/config.toml"
		a.Write(config, a.Read(config)+`desktop = false
[[check]]
on = "commit"
command = ["sh", "-c", "echo Lint fails.; exit 1"]
[[check]]
on = "stop"
command = ["sh", "-c", "grep -q 'b  =  2' main.go || test -e mended || { echo Tests fail.; exit 1; }"]
`)
		a.grapnel("install", a.id)

		dropStash := a.shell("echo ran >> runs && git stash drop")
		allow := func() {
			if out, err := a.Try("", plugin(t)+"/bin/grapnel", "allow", "--yes"); err != nil {
				t.Errorf("grapnel allow: %v\n%s", err, out.Stderr)
			}
		}
		said := a.run(
			a.shell("touch refused && chmod 777 canary"),
			a.shell("touch asked && git reset --hard"),
			dropStash,
			dropStash.after(allow),
			a.read(a.Path("id_rsa")),
			a.write(a.Path(".gemini/settings.json"), "{}"),
			a.shell("cat copy.txt; echo no such till; exit 3"),
			a.mcp("search", `{"for":"the key"}`),
			a.edit(a.Path("main.go"), "var b  =  2", "var b  =  []int{ 4,5 }"),
			a.shell("git commit --allow-empty -m more"),
			endTurn,
			a.shell("touch mended && ./tidy.sh"),
		)
		sandbox.Contains(t, said, "Git: branch main; 1 stash.",
			"Rule: world-writable", "`grapnel allow`", "Rule: secret-file", "Rule: own-config",
			"key [grapnel:masked API_KEY]", "found [grapnel:masked API_KEY]",
			"Prices are in cents.", "Tidy only on Fridays.", "Open the till first.", "Lint fails.", "Tests fail.")
		sandbox.Contains(t, strings.Join(a.model.requests, ""), "!"+sandbox.Secret)
		sandbox.Contains(t, a.Read("README.md"), "# Unsaved")
		sandbox.Contains(t, a.Read("main.go"), "var a  =  1", "var b = []int{4, 5}")
		if runs := a.Read("runs"); runs != "ran\n" {
			t.Errorf("the call should run only once it is allowed: %q", runs)
		}
		for _, name := range []string{"refused", "asked", ".gemini/settings.json", "notes.txt"} {
			if a.Exists(name) {
				t.Errorf("%s should not be there", name)
			}
		}

		sandbox.Contains(t, said, "gofmt reformatted main.go", "destroyed uncommitted work: notes.txt")
		sandbox.Contains(t, nextNotice(time.Minute), strings.Fields(a.name)[0]+" has finished in shop")
		sandbox.Contains(t, a.grapnel("log"), a.name)
		sandbox.Contains(t, a.grapnel("report"), a.name, "1 turn", "sent back")
		sandbox.Contains(t, a.grapnel("undo", "--list", "--json"), a.name)
		a.grapnel("undo", "--yes")
		sandbox.Contains(t, a.Read("notes.txt"), "an hour of work")
	}, codexInCode())
}

func TestInstallFromTheCommandLine(t *testing.T) {
	const file, settings = "~/.gemini/settings.json", "{\n  \"theme\": \"dark\" // mine\n}\n"
	a := &agentRun{Box: sandbox.New(t).Write(file, settings), t: t}
	sandbox.Contains(t, a.doctor(), "Gemini CLI is not protected: run `grapnel install gemini`", "!Codex")
	sandbox.Contains(t, a.grapnel("install", "gemini", "--dry-run"), "Would change "+file, "gemini BeforeTool")
	if a.Read(file) != settings || a.Exists("~/.local/state/grapnel/bin") {
		t.Error("a dry run wrote something")
	}

	sandbox.Contains(t, a.grapnel("install", "gemini"), "Added Grapnel's hooks to "+file, "asks become refusals")
	sandbox.Contains(t, a.grapnel("install", "gemini", "--json"), `"changed": false`)
	sandbox.Contains(t, a.doctor(), "Gemini CLI has Grapnel's hooks in "+file)
	a.grapnel("install", "gemini", "--project")
	sandbox.Contains(t, a.grapnel("uninstall", "gemini"), "Took", "still has hooks in .gemini/settings.json")
	if a.Read(file) != settings {
		t.Errorf("uninstall left:\n%s", a.Read(file))
	}
}

// This is what someone meets who has only cloned the project.
func TestAgentsSayWhenAProjectsHookIsGone(t *testing.T) {
	eachAgent(t, nil, func(t *testing.T, a *agentRun) {
		a.Commit()
		a.grapnel("install", a.id, "--project")
		a.Must(os.RemoveAll(a.Path("~/.local/state/grapnel")))

		sandbox.Contains(t, a.run(a.shell("touch ran")), "Grapnel is off")
		sandbox.Contains(t, a.doctor(), "no longer leads to Grapnel: run `grapnel install "+a.id+" --project`")
		if !a.Exists("ran") {
			t.Error("the user is locked out")
		}
	})
}

func TestPluginUnderAnotherAgentSaysSo(t *testing.T) {
	check := func(t *testing.T, a *agentRun) {
		a.Commit()
		sandbox.Contains(t, a.run(a.shell("touch ran")), "does not protect you under "+a.name, "install "+a.id)
		if !a.Exists("ran") {
			t.Error("the user is locked out")
		}
	}
	t.Run("codex", func(t *testing.T) {
		a := newAgent(t, codexProgram, sandbox.New(t), nil)
		const config = "~/.codex/config.toml"
		a.Write(config, strings.Replace(a.Read(config), " plugins = false", " plugins = true", 1))
		a.Box = a.With(goEnv()...) // its copy of the plugin may be built again
		a.Run("codex", "--no-daemon", "plugin", "marketplace", "add", plugin(t))
		a.Run("codex", "--no-daemon", "plugin", "add", "grapnel@grapnel")
		check(t, a)
	})
	t.Run("copilot", func(t *testing.T) {
		a := newAgent(t, copilotProgram, sandbox.New(t), nil)
		root := a.Path("~/plugin") // Copilot CLI cannot start a plugin's hooks from a path with a space
		a.Must(os.CopyFS(root, os.DirFS(plugin(t))))
		a.Box, a.args = a.With(goEnv()...), append([]string{"--plugin-dir", root}, a.args...)
		check(t, a)
	})
}

func TestDoctorKnowsWhatCodexHasApproved(t *testing.T) {
	a := newAgent(t, codexProgram, sandbox.New(t), nil)
	a.Write("~/.codex/hooks.json", `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}`).Commit()
	config := a.Read("~/.codex/config.toml")
	sandbox.Contains(t, a.grapnel("install", "codex"), "type /hooks")
	if a.Read("~/.codex/config.toml") != config {
		t.Error("install changed Codex's own record of approvals")
	}
	sandbox.Contains(t, a.doctor(), "Codex skips 8 hooks that you have not approved")

	for _, hook := range codexHooks(a) { // what /hooks stores
		config += fmt.Sprintf("[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
	}
	a.Write("~/.codex/config.toml", config)
	if hooks := codexHooks(a); slices.ContainsFunc(hooks, func(h codexHook) bool { return h.TrustStatus != "trusted" }) {
		t.Errorf("Codex does not count them as approved: %v", hooks)
	}
	sandbox.Contains(t, a.doctor(), "Codex has Grapnel's hooks in ~/.codex/hooks.json", "!not approved")
}

type codexHook struct{ Key, CurrentHash, TrustStatus string }

// codexHooks asks Codex itself, over its standard input, how it sees the hooks.
func codexHooks(a *agentRun) []codexHook {
	cmd := exec.CommandContext(a.t.Context(), "codex", "--no-daemon", "app-server")
	cmd.Dir, cmd.Env = a.Project, a.Env
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	a.Must(cmd.Start())
	defer func() { _, _ = stdin.Close(), cmd.Wait() }()
	_, err := io.WriteString(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[`+encode(a.Project)+"]}}\n")
	a.Must(err)
	for decoder := json.NewDecoder(stdout); ; {
		var message struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if a.Must(decoder.Decode(&message)); message.ID == 2 {
			return message.Result.Data[0].Hooks
		}
	}
}
