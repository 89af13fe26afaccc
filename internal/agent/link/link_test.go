package link

import (
	"errors"
	"io/fs"
	"os"
	"testing"
	"time"

	"grapnel/internal/sandbox"
)

const cache = "~/it's $HOME/plugins/cache/market/grapnel/"

func newBox(t *testing.T) *sandbox.Box {
	sandbox.NeedUnix(t, "shell scripts")
	return sandbox.New(t).With("PATH=/usr/bin:/bin")
}

// install writes a plugin whose programs print its name and their arguments.
func install(box *sandbox.Box, root, name string, age time.Duration) string {
	program := "#!/bin/sh\nprintf '%s|' " + name + ` "$@"` + "\n"
	manifest := root + manifest
	box.Write(root+"/bin/grapnel", program, root+"/bin/grapnel-hook", program, manifest, "{}")
	then := time.Now().Add(-age)
	box.Must(os.Chtimes(box.Path(manifest), then, then))
	return box.Path(root)
}

func TestLinkFollowsUpdates(t *testing.T) {
	box := newBox(t)
	file := box.Path("~/.local/bin/grapnel")
	box.Must(Write(file, install(box, cache+"0.9.0", "old", time.Hour), CLI))
	sandbox.Contains(t, box.Run(file, "a b", "$c"), "old|a b|$c|")

	updated := install(box, cache+"0.10.0", "new", 0)
	sandbox.Contains(t, box.Run(file), "new|")
	if root, err := Target(t.Context(), box.Env, file); root != updated {
		t.Errorf("the target is %q: %v", root, err)
	}

	box.Write(cache+"0.10.0/.orphaned_at", "1")
	sandbox.Contains(t, box.Run(file), "old|")

	box.Write(cache+"0.9.0/.orphaned_at", "1")
	out, err := box.Try("", file)
	if err == nil || out.Stdout != "" {
		t.Errorf("a stale link gave %v and %q", err, out.Stdout)
	}
	sandbox.Contains(t, out.Stderr, "uninstalled or moved", "delete "+file)
	if _, err := Target(t.Context(), box.Env, file); !errors.Is(err, ErrStale) {
		t.Errorf("the target of a stale link gave %v", err)
	}

	session := install(box, "~/session", "session", time.Hour)
	sandbox.Contains(t, box.With("PATH=/usr/bin:/bin:"+session+"/bin").Run(file), "session|")
}

func TestLinkToAFolderIgnoresItsNeighbours(t *testing.T) {
	box := newBox(t)
	root := install(box, "~/src/grapnel", "mine", time.Hour)
	box.Must(WriteHook(box.Workspace(), root))
	file := HookPath(box.Workspace(), root)
	install(box, "~/src/fork", "fork", 0)
	sandbox.Contains(t, box.Run(file, "codex", "Stop"), "mine|codex|Stop|")

	box.Must(os.RemoveAll(box.Path("~/src/grapnel")))
	out, err := box.Try("", file, "codex", "Stop")
	if err == nil || out.Stdout != "" {
		t.Errorf("a stale link gave %v and %q", err, out.Stdout)
	}
	sandbox.Contains(t, out.Stderr, "Grapnel is off")
}

func TestWhatALinkReplaces(t *testing.T) {
	box := newBox(t).Write("program", "#!/bin/sh\n", "folder/file", "")
	root := install(box, "~/plugin", "plugin", 0)
	box.Must(Write(box.Path("earlier"), root, CLI))
	for name, target := range map[string]string{"dangling": "nowhere", "by-hand": root + "/bin/grapnel", "to-program": "program"} {
		box.Must(os.Symlink(target, box.Path(name)))
	}
	for name, want := range map[string]error{
		"new": nil, "earlier": nil, "dangling": nil, "by-hand": nil,
		"program": ErrForeign, "to-program": ErrForeign, "folder": ErrForeign, "~/plugin/bin/grapnel": ErrForeign,
	} {
		file := box.Path(name)
		if err := Write(file, root, CLI); !errors.Is(err, want) {
			t.Errorf("write %s: got %v, want %v", name, err, want)
		}
		if err := Remove(file); !errors.Is(err, want) || box.Exists(name) != (want != nil) {
			t.Errorf("remove %s: got %v, want %v", name, err, want)
		}
	}
	if err := Remove(box.Path("new")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("removing twice gave %v", err)
	}
	sandbox.Contains(t, box.Run(root+"/bin/grapnel"), "plugin|")
}

func TestWindowsArchiveNeedsNoLink(t *testing.T) {
	box := sandbox.New(t).Write("~/archive/bin/grapnel-hook.exe", "")
	file, err := HookPath(box.Workspace(), box.Path("~/archive")), WriteHook(box.Workspace(), box.Path("~/archive"))
	if file != box.Path("~/archive/bin/grapnel-hook.exe") || err != nil {
		t.Errorf("got %q: %v", file, err)
	}
}

func TestFindIgnoresTheSessionsOwnPlugin(t *testing.T) {
	box := newBox(t).Write("~/bin/grapnel", "#!/bin/sh\n")
	plugin, own := install(box, "~/plugin", "plugin", 0)+"/bin", box.Path("~/bin")
	for _, c := range []struct{ inSession, path, want string }{
		{"", plugin, plugin + "/grapnel"},
		{"1", plugin, ""},
		{"1", plugin + ":" + plugin, plugin + "/grapnel"},
		{"1", own + ":" + plugin, own + "/grapnel"},
	} {
		if got, found := Find(box.With("CLAUDECODE="+c.inSession, "PATH="+c.path).Env); got != c.want || found != (got != "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
