package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
)

// Proposal is a check that a project's files suggest.
type Proposal struct {
	On      string   `json:"on"`
	Command []string `json:"command"`
	From    string   `json:"from"` // the file that suggests it
}

// TOML returns the proposal as a table of a configuration file.
func (p Proposal) TOML() string {
	words := text.Map(p.Command, strconv.Quote)
	return fmt.Sprintf("[[check]] # from %s\non = %q\ncommand = [%s]\n", p.From, p.On, strings.Join(words, ", "))
}

// A purpose is what a command checks. A task runner's target stands in for all other commands of its purpose.
type purpose int

const (
	lint purpose = iota // runs before a commit
	types
	tests
)

// A sign is a file, and some text in it, that suggests a command. Of the
// signs with the same tool and purpose, the first that is found counts.
type sign struct {
	tool    string
	purpose purpose
	file    string
	holds   string // "" if the file is enough; a leading newline stands for the start of a line
	command string
}

const taskRunner = "task runner"

var signs = []sign{
	{taskRunner, tests, "justfile", "\ntest:", "just test"},
	{taskRunner, tests, "Justfile", "\ntest:", "just test"},
	{taskRunner, tests, "Makefile", "\ntest:", "make test"},
	{taskRunner, tests, "Makefile", "\ncheck:", "make check"},
	{taskRunner, tests, "Taskfile.yml", "\n  test:", "task test"},
	{taskRunner, lint, "justfile", "\nlint:", "just lint"},
	{taskRunner, lint, "Justfile", "\nlint:", "just lint"},
	{taskRunner, lint, "Makefile", "\nlint:", "make lint"},
	{taskRunner, lint, "Taskfile.yml", "\n  lint:", "task lint"},

	{"go", tests, "go.mod", "", "go test ./..."},
	{"go", lint, ".golangci.yml", "", "golangci-lint run"},
	{"go", lint, ".golangci.yaml", "", "golangci-lint run"},
	{"go", lint, "go.mod", "", "go vet ./..."},
	{"rust", tests, "Cargo.toml", "\n[workspace]", "cargo test --workspace"},
	{"rust", tests, "Cargo.toml", "", "cargo test"},
	{"rust", lint, "Cargo.toml", "", "cargo clippy"},

	{"python", tests, "pytest.ini", "", "pytest -q"},
	{"python", tests, "conftest.py", "", "pytest -q"},
	{"python", tests, "tests/conftest.py", "", "pytest -q"},
	{"python", tests, "pyproject.toml", "pytest", "pytest -q"},
	{"python", tests, "setup.cfg", "\n[tool:pytest]", "pytest -q"},
	{"python", tests, "tox.ini", "pytest", "pytest -q"},
	{"python", tests, "requirements.txt", "\npytest", "pytest -q"},
	{"python", tests, "requirements-dev.txt", "\npytest", "pytest -q"},
	{"python", tests, "manage.py", "django", "python manage.py test"},
	{"python", types, "pyproject.toml", "\n[tool.mypy]", "mypy ."},
	{"python", types, "mypy.ini", "", "mypy ."},
	{"python", lint, "pyproject.toml", "\n[tool.ruff", "ruff check"},
	{"python", lint, "ruff.toml", "", "ruff check"},
	{"python", lint, ".ruff.toml", "", "ruff check"},

	{"ruby", tests, ".rspec", "", "bundle exec rspec"},
	{"ruby", tests, "bin/rails", "", "bin/rails test"},
	{"ruby", tests, "Rakefile", "TestTask", "bundle exec rake test"},
	{"ruby", lint, ".rubocop.yml", "", "bundle exec rubocop"},
	{"php", tests, "phpunit.xml", "", "phpunit"},
	{"php", tests, "phpunit.xml.dist", "", "phpunit"},
	{"php", types, "phpstan.neon", "", "phpstan analyse"},
	{"java", tests, "gradlew", "", "./gradlew test"},
	{"java", tests, "build.gradle", "", "gradle test"},
	{"java", tests, "build.gradle.kts", "", "gradle test"},
	{"java", tests, "mvnw", "", "./mvnw -q test"},
	{"java", tests, "pom.xml", "", "mvn -q test"},
	{"dotnet", tests, "Directory.Build.props", "", "dotnet test"},
	{"dotnet", tests, "global.json", `"sdk"`, "dotnet test"},
	{"dart", tests, "pubspec.yaml", "flutter_test:", "flutter test"},
	{"dart", tests, "pubspec.yaml", "\n  test:", "dart test"},
	{"deno", tests, "deno.json", "", "deno test"},
	{"elixir", tests, "mix.exs", "", "mix test"},
	{"swift", tests, "Package.swift", ".testTarget", "swift test"},
	{"zig", tests, "build.zig", `"test"`, "zig build test"},
}

// Propose returns the checks that the files at a project's root suggest, but for the existing ones. It runs nothing.
func Propose(root string, existing ...config.Check) []Proposal {
	var found []sign
	for _, s := range slices.Concat(signs, packageScripts(root)) {
		covers := func(earlier sign) bool {
			return earlier.purpose == s.purpose && (earlier.tool == s.tool || earlier.tool == taskRunner)
		}
		if !slices.ContainsFunc(found, covers) && s.isAt(root) {
			found = append(found, s)
		}
	}
	slices.SortStableFunc(found, func(a, b sign) int { return int(a.purpose - b.purpose) })
	proposals := []Proposal{}
	for _, s := range found {
		p := Proposal{On: config.OnStop, Command: strings.Fields(s.command), From: s.file}
		if s.purpose == lint {
			p.On = config.OnCommit
		}
		if s.tool == "python" {
			p.Command = append(pythonRunner(root), p.Command...)
		}
		if !slices.ContainsFunc(existing, func(c config.Check) bool { return slices.Equal(c.Command, p.Command) }) {
			proposals = append(proposals, p)
		}
	}
	return proposals
}

func (s sign) isAt(root string) bool {
	file := root + "/" + s.file
	return fspath.Exists(file) && strings.Contains("\n"+fspath.ReadSettings(file), s.holds)
}

func pythonRunner(root string) []string {
	for _, tool := range []string{"uv", "poetry", "pdm"} {
		if fspath.Exists(root + "/" + tool + ".lock") {
			return []string{tool, "run"}
		}
	}
	return nil
}

// packageScripts returns a sign for each script of package.json that checks something, ends, and changes nothing.
func packageScripts(root string) (found []sign) {
	var manifest struct {
		PackageManager string            `json:"packageManager"`
		Scripts        map[string]string `json:"scripts"`
	}
	if json.Unmarshal([]byte(fspath.ReadSettings(root+"/package.json")), &manifest) != nil {
		return nil
	}
	manager := packageManager(root, manifest.PackageManager)
	for i, names := range []text.Words{
		lint:  "lint",
		types: "typecheck type-check check-types test:types",
		tests: "test test:ci test:unit",
	} {
		for name := range names.All() {
			if isCheck(manifest.Scripts[name]) {
				found = append(found, sign{"node", purpose(i), "package.json", "", manager + " run " + name})
			}
		}
	}
	return found
}

func isCheck(script string) bool {
	const unfit text.Words = "watch --watch --watchAll --fix --write react-scripts"
	isPlaceholder := script == "" || strings.Contains(script, "no test specified")
	return !isPlaceholder && !unfit.HasAny(strings.Fields(script))
}

func packageManager(root, declared string) string {
	if name, _, _ := strings.Cut(declared, "@"); text.Words("npm pnpm yarn bun").Has(name) {
		return name
	}
	for _, lock := range []struct{ file, manager string }{
		{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"},
	} {
		if fspath.Exists(root + "/" + lock.file) {
			return lock.manager
		}
	}
	return "npm"
}
