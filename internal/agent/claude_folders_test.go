package agent

import (
	"os"
	"slices"
	"strings"
	"testing"

	"grapnel/internal/sandbox"
)

func TestFoldersFollowTheTranscript(t *testing.T) {
	record := func(folders string) string {
		return `{"attachment":{"type":"environment","snapshot":{"additionalWorkingDirectories":[` + folders + `]}}}` + "\n"
	}
	box := sandbox.New(t)
	var known statedFolders
	var written string
	for _, c := range []struct {
		name, gained string
		restart      bool
		want         string
	}{
		{name: "no record", gained: `{"type":"user"}` + "\n", want: "unstated"},
		{name: "the first", gained: record(`"/a","/b"`), want: "/a /b"},
		{name: "a long line", gained: `"` + strings.Repeat("x", 200<<10) + "\"\n", want: "/a /b"},
		{name: "one that a tool printed", gained: `{"toolUseResult":` + strings.TrimSpace(record(`"/x"`)) + "}\n", want: "/a /b"},
		{name: "half written", gained: record(`"/c"`)[:80], want: "/a /b"},
		{name: "finished", gained: record(`"/c"`)[80:], want: "/c"},
		{name: "all removed", gained: record(``), want: ""},
		{name: "a shorter file", gained: record(`"/d"`), restart: true, want: "/d"},
	} {
		if c.restart {
			written = ""
		}
		written += c.gained
		known = known.readOn(box.Write("transcript", written).Path("transcript"))
		got := strings.Join(known.Folders, " ")
		if !known.Stated {
			got = "unstated"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
	if known.readOn(box.Path("missing")).Stated {
		t.Error("a missing transcript kept another's folders")
	}
}

func TestFoldersInSettings(t *testing.T) {
	box := sandbox.New(t).Write(
		"~/.claude/settings.json", `{"permissions":{"additionalDirectories":["~/notes"]}}`,
		".claude/settings.json", `{"broken`,
		".claude/settings.local.json", "\ufeff"+`{"permissions":{"additionalDirectories":["../docs/"]}}`+"\r\n")
	want := []string{box.Path("~/notes"), box.Path("~/docs")}
	if got := ClaudeSettingsFolders(box.Workspace()); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDeviceIsNoSettingsFile(t *testing.T) {
	sandbox.NeedUnix(t, "devices")
	box := sandbox.New(t).Write(".claude/settings.json", "{}")
	box.Must(os.Symlink(os.DevNull, box.Path(".claude/settings.local.json")))
	if got := ClaudeSettingsFiles(box.Workspace()); !slices.Equal(got, []string{box.Path(".claude/settings.json")}) {
		t.Errorf("got %q", got)
	}
}
