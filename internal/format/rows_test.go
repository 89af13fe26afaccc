//go:build unix

package format

import (
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"grapnel/internal/base/text"
	"grapnel/internal/sandbox"
)

// A row is one tool's project. testdata/README.md describes its file.
type row struct {
	tool                     string
	slow                     bool
	commands                 [][]string
	formats, restyles, skips []string
	rejects                  map[string]string
	files                    map[string]string
}

func readRows(t *testing.T) (rows []row) {
	names, _ := filepath.Glob("testdata/*/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		r := row{tool: strings.TrimSuffix(path.Base(name), ".txtar"), slow: path.Dir(name) == "testdata/slow"}
		r.rejects, r.files = map[string]string{}, map[string]string{}
		for line := range strings.Lines(string(archive.Comment)) {
			verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
			switch words := strings.Fields(rest); verb {
			case "run":
				r.commands = append(r.commands, words)
			case "formats":
				r.formats = append(r.formats, words...)
			case "restyles":
				r.restyles = append(r.restyles, words...)
			case "skips":
				r.skips = append(r.skips, words...)
			case "rejects":
				r.rejects[words[0]] = strings.Join(words[1:], " ")
			case "#", "":
			default:
				t.Fatalf("%s: unknown line %q", name, line)
			}
		}
		for _, file := range archive.Files {
			r.files[file.Name] = string(file.Data)
		}
		for _, file := range r.sound() {
			if _, given := r.files[file]; !given {
				r.files[file] = r.files[r.firstLike(file)]
			}
		}
		rows = append(rows, r)
	}
	return rows
}

func (r row) sound() []string { return slices.Concat(r.formats, r.restyles, r.skips) }

func (r row) firstLike(file string) string {
	return r.formats[slices.IndexFunc(r.formats, func(name string) bool { return path.Ext(name) == path.Ext(file) })]
}

// unpack returns the project without its broken files, and a copy that the tool has formatted by hand.
func (r row) unpack(t *testing.T) (box, byHand *sandbox.Box) {
	if r.slow && os.Getenv("GRAPNEL_TEST_FORMATTERS") == "" {
		t.Skipf("%s is slow to install; scripts/formatters sets it up and tests it", r.tool)
	}
	bin := filepath.Dir(sandbox.Need(t, r.tool))
	if found, err := exec.Command("rustup", "which", r.tool).Output(); err == nil { // rustup's proxy needs the real home
		bin = filepath.Dir(string(found))
	}
	folders := filepath.SplitList(os.Getenv("PATH"))
	if r.tool == "tofu" { // terraform would be chosen before it
		folders = slices.DeleteFunc(folders, func(dir string) bool { _, err := os.Stat(dir + "/terraform"); return err == nil })
	}
	box = sandbox.New(t).With("PATH="+bin+":"+strings.Join(folders, ":"), "CHECKPOINT_DISABLE=1", "DENO_NO_UPDATE_CHECK=1")
	byHand = box.At("~/by-hand")
	for name, content := range r.files {
		if _, broken := r.rejects[name]; !broken {
			content = strings.ReplaceAll(content, "$NODE_MODULES", filepath.Dir(bin))
			box.Write(name, content)
			byHand.Write(name, content)
		}
	}
	byHand.Commit()
	for _, command := range r.commands {
		if command[0] == "cd" {
			byHand.At(command[1]).Run(command[2:]...)
		} else {
			byHand.Run(command...)
		}
	}
	return box.Commit(), byHand
}

func TestRows(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the real formatters")
	}
	for _, r := range readRows(t) {
		t.Run(r.tool, func(t *testing.T) {
			t.Parallel()
			box, byHand := r.unpack(t)
			r.testWholeFiles(t, box, byHand)
			for _, file := range r.formats {
				r.testEdits(t, box, file, byHand.Read(file))
			}
			for file, complaint := range r.rejects {
				result, got := formatFile(box, file, byHand.Read(r.firstLike(file)), r.files[file])
				if got != r.files[file] || result.Outcome != Failed || result.FailedBefore || result.FormatterFault {
					t.Errorf("the broken %s became %q: %+v", file, got, result)
				}
				sandbox.Contains(t, result.Detail, complaint, "!.grapnel-", "!\x1b")
			}
			for _, name := range strings.Fields(box.Git("ls-files --others --exclude-standard")) {
				if _, given := r.files[name]; !given {
					t.Errorf("left behind: %s", name)
				}
			}
		})
	}
}

func (r row) testWholeFiles(t *testing.T, box, byHand *sandbox.Box) {
	for _, file := range r.sound() {
		result, got := formatFile(box, file, "", r.files[file])
		switch want := byHand.Read(file); {
		case result.Formatter == nil || result.Formatter.Name != r.tool || result.Outcome == Failed:
			t.Errorf("%s: %+v by %+v", file, result, result.Formatter)
		case got != want:
			t.Errorf("%s is not as the tool leaves it by hand: %+v\n%s", file, result, text.Diff(want, got))
		case slices.Contains(r.skips, file) != (got == r.files[file]):
			t.Errorf("%s: the tool and Grapnel agree, but the test expects otherwise:\n%s", file, got)
		case slices.Contains(r.restyles, file) && got == byHand.Read(r.firstLike(file)):
			t.Errorf("%s: its settings made no difference", file)
		}
	}
}

func (r row) testEdits(t *testing.T, box *sandbox.Box, file, tidy string) {
	earlier := strings.NewReplacer("edited", "former").Replace
	if result, got := formatFile(box, file, earlier(tidy), tidy); result.Outcome != Unchanged || got != tidy {
		t.Errorf("a tidy edit of %s: %+v", file, result)
	}
	untidy := r.files[file]
	lines := text.Lines(untidy)
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "edited") })
	result, got := formatFile(box, file, earlier(untidy), untidy)
	keptTheRest := strings.HasPrefix(got, strings.Join(lines[:at], "")) && strings.HasSuffix(got, strings.Join(lines[at+1:], ""))
	if result.Outcome != Formatted || !keptTheRest || got == tidy {
		t.Errorf("an edit of the untidy %s: %+v\n%s", file, result, got)
	}
}

// The manual's table has every row, and its bold names are exactly the pairs of language and tool that TestRows tries.
func TestManualSaysWhatIsTested(t *testing.T) {
	tested := map[string]map[string]bool{}
	for _, l := range Languages {
		tested[l.Name] = map[string]bool{}
	}
	for _, r := range readRows(t) {
		for _, file := range r.formats {
			tested[LanguageOf(file).Name][r.tool] = true
		}
	}
	page, err := os.ReadFile("../../docs/formatting.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range Languages {
		cell := func(tools text.Words) string {
			return strings.Join(text.Map(slices.Collect(tools.All()), func(name string) string {
				if tested[l.Name][name] {
					return "**" + name + "**"
				}
				return name
			}), ", ")
		}
		line := "| " + l.Name + " | " + cell(l.Tools) + " | " + cell(l.Standard) + " |"
		if line = strings.ReplaceAll(line, "  ", " "); !strings.Contains(string(page), line) {
			t.Errorf("docs/formatting.md lacks: %s", line)
		}
	}
	maps.DeleteFunc(tested, func(_ string, tools map[string]bool) bool { return len(tools) == 0 })
	if claim := text.Count(len(tested), "language") + " are tested"; !strings.Contains(string(page), claim) {
		t.Errorf("docs/formatting.md lacks: %s", claim)
	}
}
