package check_test

import (
	"fmt"
	"strings"
	"testing"

	"grapnel/internal/check"
	"grapnel/internal/sandbox"
)

func TestPropose(t *testing.T) {
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"nothing":          {[]string{"README.md", "pytest"}, ""},
		"go":               {[]string{"go.mod", "module x"}, "commit: go vet ./...; stop: go test ./..."},
		"go with a linter": {[]string{"go.mod", "", ".golangci.yml", ""}, "commit: golangci-lint run; stop: go test ./..."},
		"make comes first": {[]string{"go.mod", "", "Makefile", "\ufefftest: build\r\n\tgo test\r\ncheck:\r\n"}, "commit: go vet ./...; stop: make test"},
		"other targets":    {[]string{"Makefile", "e2e-test:\n# test:\n"}, ""},
		"cargo workspace":  {[]string{"Cargo.toml", "[workspace]\n"}, "commit: cargo clippy; stop: cargo test --workspace"},
		"uv":               {[]string{"uv.lock", "", "conftest.py", "", "pyproject.toml", "[tool.pytest.ini_options]\n[tool.ruff.lint]\n"}, "commit: uv run ruff check; stop: uv run pytest -q"},
		"pnpm":             {[]string{"pnpm-lock.yaml", "", "package.json", "\ufeff" + `{"scripts": {"test": "vitest run", "lint": "eslint .", "typecheck": "tsc"}}`}, "commit: pnpm run lint; stop: pnpm run typecheck; stop: pnpm run test"},
		"declared manager": {[]string{"package.json", `{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}`}, "stop: yarn run test"},
		"unknown manager":  {[]string{"package.json", `{"packageManager": "./x@1", "scripts": {"test": "jest"}}`}, "stop: npm run test"},
		"npm's stub":       {[]string{"package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, ""},
		"watch and fix":    {[]string{"package.json", `{"scripts": {"test": "jest --watch", "test:ci": "jest", "lint": "eslint --fix"}}`}, "stop: npm run test:ci"},
		"broken manifest":  {[]string{"package.json", `{"scripts":`}, ""},
		"two languages":    {[]string{"pom.xml", "", "mvnw", "", "pytest.ini", ""}, "stop: pytest -q; stop: ./mvnw -q test"},
	} {
		var got []string
		for _, p := range check.Propose(sandbox.New(t).Write(c.files...).Project) {
			got = append(got, p.On+": "+strings.Join(p.Command, " "))
		}
		if got := strings.Join(got, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func numbered(format string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format+"\n", i+1)
	}
	return lines.String()
}

func TestUsefulEnd(t *testing.T) {
	for name, c := range map[string]struct {
		output string
		want   []string
	}{
		"short output stays whole": {"ok  \tshop/a\n--- FAIL: TestB\n", []string{"ok  \tshop/a\n--- FAIL: TestB"}},
		"go test":                  {"--- FAIL: TestA\n    a_test.go:9: got 3\n" + numbered("ok  \tshop/p%d", 50) + "FAIL\n", []string{"got 3\nFAIL", "!shop/p"}},
		"pytest -v":                {numbered("t.py::test_%d PASSED [ 1%%]", 50) + "E  assert 1 == 2\n", []string{"assert 1 == 2", "!PASSED"}},
		"the first error":          {numbered("warm %d", 5) + "a.c:1: error: first\n" + numbered("more %d", 100), []string{"… 5 earlier lines\na.c:1: error: first\nmore 1\n", "more 11\n… 59 earlier lines\nmore 71\n", "more 100", "!warm"}},
		"an error near the tail":   {"error: first\n" + numbered("more %d", 32), []string{"error: first\n", "more 11\nmore 12\n", "!earlier"}},
		"no sign of failure":       {numbered("%d", 100), []string{"… 70 earlier lines\n71\n"}},
		"progress and colour":      {"10%\r50%\r\x1b[31mbroken\x1b[0m\r\n\r\nend\r\n", []string{"broken\nend", "!%", "!\x1b"}},
	} {
		t.Run(name, func(t *testing.T) { sandbox.Contains(t, check.UsefulEnd(c.output), c.want...) })
	}
}
