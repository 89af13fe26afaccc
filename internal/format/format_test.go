//go:build unix

package format

import (
	"context"
	"fmt"
	gofmt "go/format"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"grapnel/internal/config"
	"grapnel/internal/sandbox"
	"grapnel/internal/text"
)

func formatter(box *sandbox.Box, custom ...config.Formatter) Formatter {
	return Formatter{box.Workspace(), &config.Format{Scope: config.ScopeEdit, Exclude: []string{"legacy/**"}, Formatters: custom}}
}

// formatFile writes a file as an edit of before, and formats it.
func formatFile(box *sandbox.Box, name, before, content string, custom ...config.Formatter) (Result, string) {
	box.Write(name, content)
	return formatter(box, custom...).File(context.Background(), box.Path(name), before), box.Read(name)
}

func TestRealFormatters(t *testing.T) {
	for _, c := range []struct {
		tool, file        string
		project           []string
		in, want          string
		ignored           string // a file that the tool's own settings leave alone
		broken, complaint string
	}{
		{"gofmt", "a.go", nil, "package a\nimport \"os\"\nvar x=1\n", "package a\n\nimport \"os\"\n\nvar x = 1\n", "", "package a\nfunc (\n", "a.go:2:"},
		{
			"rustfmt", "crate/src/lib.rs",
			[]string{"Cargo.toml", "[workspace.package]\nedition = '2021'", "crate/Cargo.toml", "[package]\nedition.workspace = true", "rustfmt.toml", "tab_spaces = 2"},
			"mod child;\nasync fn f(){g();}\n", "mod child;\nasync fn f() {\n  g();\n}\n", "", "\nfn f( {\n", "crate/src/lib.rs:2:",
		},
		{"ruff", "a.py", []string{"ruff.toml", "exclude = ['skip.py']"}, "import os\nx=[1,\n 2]\n", "import os\n\nx = [1, 2]\n", "skip.py", "\ndef (:\n", "a.py:2:"},
		{
			"prettier", "web/a.ts",
			[]string{"web/.prettierrc", `{"semi": false}`, ".prettierignore", "skip.ts", "web/.prettierignore", "other"},
			"const a  = 'é';\n", "const a = \"é\"\n", "web/skip.ts", "\nconst = (\n", "(2:",
		},
		{
			"biome", "src/a.js",
			[]string{"biome.json", `{"files": {"includes": ["**", "!src/skip.js"]}}`},
			"const a  = '✔ ⚠ 한글'\n", "const a = \"✔ ⚠ 한글\";\n", "src/skip.js", "\nconst = 1\n", "src/a.js:2:",
		},
		{"biome", "package.json", []string{"biome.json", "{}"}, `{"files":["a"]}`, "{\n\t\"files\": [\n\t\t\"a\"\n\t]\n}\n", "", "\n{]\n", "package.json:2:"},
		{
			"shfmt", "a.sh",
			[]string{".editorconfig", "[*.sh]\nindent_style = space\nindent_size = 3\n[skip.sh]\nignore = true\n"},
			"if a;then\nb\nfi\n", "if a; then\n   b\nfi\n", "skip.sh", "\nif a; then\n", "a.sh:2:",
		},
		{"clang-format", "a.c", []string{".clang-format", "BasedOnStyle: LLVM", ".clang-format-ignore", "skip.c"}, "int  x=1 ;\n", "int x = 1;\n", "skip.c", "", ""},
		{"taplo", "a.toml", []string{"taplo.toml", "exclude = ['skip.toml']"}, "a=1\n", "a = 1\n", "skip.toml", "\na = = 1\n", "a.toml:2:"},
		{"stylua", "lua/a.lua", []string{"stylua.toml", "quote_style = 'ForceSingle'", ".styluaignore", "skip.lua"}, "x=\"a\"\n", "x = 'a'\n", "lua/skip.lua", "\nx = = 1\n", "2:"},
	} {
		t.Run(c.tool, func(t *testing.T) {
			sandbox.Need(t, c.tool)
			box := sandbox.New(t).Write(c.project...)
			if found, err := exec.Command("rustup", "which", c.tool).Output(); err == nil { // rustup's proxy needs the real home
				box = box.With("PATH=" + filepath.Dir(string(found)))
			}
			if r, got := formatFile(box, c.file, "", c.in); got != c.want || r.Formatter.Name != c.tool {
				t.Errorf("got %q, want %q: %+v", got, c.want, r)
			}
			if r, _ := formatFile(box, c.file, "", c.want); r.Outcome != Unchanged {
				t.Errorf("a tidy file: %+v", r)
			}
			if c.ignored != "" {
				if r, got := formatFile(box, c.ignored, "", c.in); got != c.in || r.Outcome != Unchanged {
					t.Errorf("an ignored file became %q: %+v", got, r)
				}
			}
			if c.broken != "" {
				r, got := formatFile(box, c.file, c.want, c.broken)
				if sandbox.Contains(t, r.Detail, c.complaint, "!.grapnel-"); got != c.broken || r.Outcome != Failed || r.Inherited {
					t.Errorf("a broken file became %q: %+v", got, r)
				}
			}
			if left, _ := filepath.Glob(filepath.Dir(box.Path(c.file)) + "/.grapnel-*"); left != nil {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestTable(t *testing.T) {
	if len(Languages) < 25 {
		t.Errorf("only %d languages", len(Languages))
	}
	page, err := os.ReadFile("../../docs/formatting.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range Languages {
		for name := range (l.Tools + " " + l.Standard).All() {
			if l.Tools.Has(name) && toolNamed(name).configs == "" {
				t.Errorf("%s could never be chosen for %s", name, l.Name)
			}
			sandbox.Contains(t, string(page), "| "+l.Name+" |", toolNamed(name).name)
		}
	}
}

func TestChoice(t *testing.T) {
	const program = "#!/bin/sh\ncat\n"
	box := sandbox.New(t).Write(".prettierrc", "", "web/biome.json", "", "web/node_modules/.bin/biome", program, "~/bin/biome", program, "~/bin/ruff", program,
		"old/pyproject.toml", "[tool.black]\n[tool.ruff]", "old/.venv/bin/black", program, "~/.clang-format", "", ".editorconfig", "")
	f := formatter(box.With("PATH="+box.Path("~/bin")), config.Formatter{Name: "foofmt", Files: []string{"*.foo"}, Command: []string{"foofmt"}},
		config.Formatter{Name: "prettier", Command: []string{"ruff"}})
	for file, want := range map[string]string{
		"web/src/a.TS": "biome web/node_modules/.bin/biome", "old/a.py": "black old/.venv/bin/black", "a.py": "ruff ~/bin/ruff",
		"web/a.md": "prettier ~/bin/ruff", "a.foo": "foofmt ", "a.c": "", "a.go": "", "a.txt": "", "a.sh": "",
	} {
		got := ""
		if c := f.Choose(box.Path(file)); c != nil {
			got = c.Name + " " + f.Workspace.Show(c.Program)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestSkips(t *testing.T) {
	const untidy = "package  a\n"
	box := sandbox.New(t).Write(".gitignore", "ignored.go").Commit()
	for name, content := range map[string]string{
		"ignored.go": untidy, "legacy/a.go": untidy, "vendor/a.go": untidy, "node_modules/a.go": untidy, "~/outside.go": untidy,
		"gen.go": "// Code generated by x. DO NOT EDIT.\n" + untidy, "binary.go": untidy + "//\x00", "big.go": untidy + strings.Repeat("\n", maxSize),
	} {
		if r, got := formatFile(box, name, "", content); r.Outcome != Skipped || got != content {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestScopeFileFormatsWhole(t *testing.T) {
	box := sandbox.New(t).Write("a.go", "package  a\n\nvar x = 2\n")
	f := formatter(box)
	for _, c := range []struct {
		scope string
		want  Outcome
	}{{config.ScopeEdit, Unchanged}, {config.ScopeFile, Formatted}} {
		f.Config.Scope = c.scope
		if r := f.File(context.Background(), box.Path("a.go"), "package  a\n\nvar x = 1\n"); r.Outcome != c.want {
			t.Errorf("%s: %+v", c.scope, r)
		}
	}
}

func TestNothingIsLost(t *testing.T) {
	box := sandbox.New(t)
	script := func(code string) config.Formatter {
		return config.Formatter{Name: "x", Files: []string{"*.x"}, Command: []string{"sh", "-c", code, "sh", "{file}"}}
	}
	for code, want := range map[string]string{
		"true": "text\n", "echo half; exit 1": "text\n", `echo newer > "$1"; echo formatted`: "newer\n", "tr a-z A-Z": "TEXT\n",
	} {
		if _, got := formatFile(box, "it's $(a).x", "", "text\n", script(code)); got != want {
			t.Errorf("%s left %q", code, got)
		}
	}

	box.Write("a.go", "").Must(os.Chmod(box.Path("a.go"), 0o750))
	_, got := formatFile(box, "a.go", "", text.BOM+"package  a\n")
	if info, _ := os.Stat(box.Path("a.go")); got != text.BOM+"package a\n" || info.Mode() != 0o750 {
		t.Errorf("got %q with mode %v", got, info.Mode())
	}
	if _, got := formatFile(box, "a.go", "package  a\n\nvar x = 1\n", "package  a\r\n\r\nvar x  = 2\r\n"); got != "package  a\r\n\r\nvar x = 2\r\n" {
		t.Errorf("a CRLF file became %q", got)
	}

	// The child holds a pipe open, so reading that to its end shows that the child was ended too.
	box.Write("a.x", "text\n").Run("mkfifo", "pipe")
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	results := make(chan Result)
	go func() { results <- formatter(box, script("sleep 3600 > pipe & wait")).File(ctx, box.Path("a.x"), "") }()
	box.Read("pipe")
	if r := <-results; r.Outcome != Failed || !strings.Contains(r.Detail, "in time") {
		t.Errorf("a hung formatter: %+v", r)
	}
}

func formatGo(source string) (string, error) {
	out, err := gofmt.Source([]byte(source))
	return string(out), err
}

func TestOnlyEdit(t *testing.T) {
	for _, c := range []struct{ name, before, current, want string }{
		{"tidy before", "package a\n\nvar (\n\ta = 1\n)\n", "package a\n\nvar (\n\ta = 1\n\tlong = 2\n)\n", "package a\n\nvar (\n\ta    = 1\n\tlong = 2\n)\n"},
		{"untidy neighbours", "package a\n\nvar a=1\nvar b=2\nvar c=3\n", "package a\n\nvar a=1\nvar b=9\nvar c=3\n", "package a\n\nvar a=1\nvar b = 9\nvar c=3\n"},
		{"a deletion", "package a\n\nvar a=1\nvar b=2\n", "package a\n\nvar a=1\n", "package a\n\nvar a=1\n"},
		{
			"sorted imports", "package a\n\nimport (\n\"os\"\n\"io\"\n)\n\nvar a=1\n", "package a\n\nimport (\n\"os\"\n\"io\"\n)\n\nvar a=2\n",
			"package a\n\nimport (\n\"os\"\n\"io\"\n)\n\nvar a = 2\n",
		},
		{
			"split lines", "package a\n\nfunc f() {\na();b()\nc();d()\ne();f()\n}\n", "package a\n\nfunc f() {\na();b()\nc();x()\ne();f()\n}\n",
			"package a\n\nfunc f() {\na();b()\n\tc()\n\tx()\ne();f()\n}\n",
		},
	} {
		whole, _ := formatGo(c.current)
		if got := onlyEdit(c.before, c.current, whole, formatGo); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestPartThatWouldBreakIsWidenedOrLeft(t *testing.T) {
	// Like Python, this language needs the lines of a block to agree on their indent.
	reindent := func(source string) (string, error) {
		if strings.Contains(source, "\t") && strings.Contains(source, " ") {
			return "", fmt.Errorf("mixed indent")
		}
		return strings.ReplaceAll(source, " ", "\t"), nil
	}
	for lines, indent := range map[int]string{2: "\t", 9: " "} {
		before := strings.Repeat(" a\n", lines)
		whole, _ := reindent(before + " b\n")
		if got, want := onlyEdit(before, before+" b\n", whole, reindent), strings.ReplaceAll(before+" b\n", " ", indent); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLinesFarFromAnEditNeverChange(t *testing.T) {
	statement := func(t *rapid.T, n int) string {
		return rapid.SampledFrom([]string{"", "\t", "  ", "      "}).Draw(t, "indent") + strings.ReplaceAll(rapid.SampledFrom([]string{
			"xN := N", "xN:=N+1", "f( N,N )", "aN();bN()", "if xN{g(N)}", "// note N", "",
		}).Draw(t, "shape"), "N", fmt.Sprint(n)) + "\n"
	}
	sandbox.Property(t, 400, func(t *rapid.T) {
		lines := []string{"package  a\n", "func f() {\n"}
		for n := range rapid.IntRange(1, 300).Draw(t, "length") {
			lines = append(lines, statement(t, n))
		}
		lines = append(lines, "}\n")
		at := rapid.IntRange(2, len(lines)-2).Draw(t, "line")
		edited := slices.Replace(slices.Clone(lines), at, at+rapid.IntRange(0, 1).Draw(t, "replaced"), "edited(1,2)\n")
		current := strings.Join(edited, "")
		whole, err := formatGo(current)
		if again, _ := formatGo(whole); err != nil || again != whole {
			t.Skip("gofmt does not settle on this text")
		}
		got := onlyEdit(strings.Join(lines, ""), current, whole, formatGo)
		const near = 4
		above, below := strings.Join(edited[:max(0, at-near)], ""), strings.Join(edited[min(len(edited), at+1+near):], "")
		if again, _ := formatGo(got); !strings.HasPrefix(got, above) || !strings.HasSuffix(got, below) || again != whole || !strings.Contains(got, "\tedited(1, 2)\n") {
			t.Fatalf("line %d:\n%s", at+1, text.Diff(current, got))
		}
	})
}
