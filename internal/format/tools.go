package format

import (
	"context"
	"slices"

	"grapnel/internal/base/text"
)

// A tool is a formatter. It reads standard input and prints the result, unless
// its arguments hold {copy}: then it rewrites a copy of the file.
type tool struct {
	name string
	// args may hold the placeholders of [job.arguments].
	args text.Words
	// options are further arguments. "flag#text" passes the flag if the configuration,
	// in lower case and without white space, holds the text.
	options text.Words
	// configs show that a project uses the tool. In "file#text", the file must hold the text.
	configs text.Words
	// optional is set if configs only hint at the tool, so that its absence is not worth a word.
	optional bool
	// home is a file in whose folder the tool runs. Without one, it runs beside its configuration.
	home text.Words

	// Where a tool drops its exclusions on standard input, these find them.

	// probe is a read-only call that succeeds if the real file is tidy or excluded.
	probe text.Words
	// list is a call that prints the files that the tool would format, one a line.
	list text.Words
	// skips are patterns, as in .gitignore, for the names that it passes over.
	skips text.Words
	// ignoreFile is the name of files that it reads as git does .gitignore.
	ignoreFile string
	// excludes reads the settings of a tool that cannot be asked.
	excludes func(*job) bool

	// Where a tool succeeds on broken text, one of these two finds the error.

	// errorMark is in each line of standard error that reports one.
	errorMark string
	// checkSyntax looks for one in the file's text.
	checkSyntax func(ctx context.Context, j *job, source string) error
}

var tools = []tool{
	{name: "gofmt", home: "go.mod", skips: "testdata/ _* .*", excludes: golangciExcludes},
	{
		name: "gofumpt", options: "-extra#extra-rules:true -extra#extra-rules=true", home: "go.mod",
		configs:  ".golangci.yml#gofumpt .golangci.yaml#gofumpt .golangci.toml#gofumpt go.mod#mvdan.cc/gofumpt",
		optional: true, skips: "testdata/ .*.go", excludes: golangciExcludes,
	},
	{
		name: "rustfmt", args: "--emit=stdout --color=never --edition={edition}",
		configs: "rustfmt.toml .rustfmt.toml", excludes: rustfmtExcludes,
	},
	{
		name: "ruff", args: "format --force-exclude --stdin-filename {file} -",
		configs: "ruff.toml .ruff.toml pyproject.toml#[tool.ruff",
		list:    "check --show-files --no-cache {dir}", ignoreFile: ".ignore",
	},
	{
		name: "black", args: "--stdin-filename {file} --quiet -",
		configs: "pyproject.toml#[tool.black", probe: "--check --quiet --force-exclude {others} .",
	},
	{
		name: "prettier", args: "{ignores} --stdin-filepath {file}",
		configs: `.prettierrc .prettierrc.json .prettierrc.json5 .prettierrc.yaml .prettierrc.yml .prettierrc.toml
			.prettierrc.js .prettierrc.cjs .prettierrc.mjs .prettierrc.ts .prettierrc.mts .prettierrc.cts
			prettier.config.js prettier.config.cjs prettier.config.mjs
			prettier.config.ts prettier.config.mts prettier.config.cts package.json#"prettier":`,
	},
	{ // On standard output, biome replaces some non-ASCII characters.
		name: "biome", args: "format --write --colors=off --no-errors-on-unmatched {copy}",
		configs: "biome.json biome.jsonc", probe: "format --no-errors-on-unmatched {file}",
	},
	{name: "oxfmt", args: "--stdin-filepath {file}", configs: ".oxfmtrc.json .oxfmtrc.jsonc oxfmt.config.ts"},
	{name: "dprint", args: "fmt --stdin {file}", configs: "dprint.json dprint.jsonc .dprint.json .dprint.jsonc"},
	{
		name: "deno", args: "fmt --ext {ext} -",
		configs: "deno.json deno.jsonc", probe: "fmt --check --permit-no-files {file}",
	},
	{
		name: "yamlfmt", args: "-", configs: ".yamlfmt .yamlfmt.yml .yamlfmt.yaml yamlfmt.yml yamlfmt.yaml",
		probe: "-lint -quiet -- {rel}", excludes: yamlfmtExcludes,
	},
	{
		name: "taplo", args: "format --colors never --stdin-filepath {file} -",
		configs: "taplo.toml .taplo.toml", probe: "format --check {file}",
	},
	{
		name: "shfmt", args: "--apply-ignore --filename {file}",
		configs: ".editorconfig", optional: true, skips: ".*.sh .*.bash .*.bats",
	},
	{ // Older versions do not apply .clang-format-ignore to standard input.
		name: "clang-format", args: "--assume-filename={file}", probe: "--dry-run --Werror {file}",
		configs: ".clang-format _clang-format", checkSyntax: checkBrackets,
	},
	{name: "csharpier", args: "format --stdin-path {file}", configs: ".csharpierrc .csharpierrc.json .csharpierrc.yaml"},
	{
		name: "google-java-format", args: "--skip-removing-unused-imports --skip-reflowing-long-strings -",
		configs: "pom.xml#googleJavaFormat build.gradle#googleJavaFormat build.gradle.kts#googleJavaFormat",
		options: "--aosp#.aosp() --aosp#<style>aosp<", excludes: spotlessExcludes,
	},
	{
		name: "ktfmt", args: "--do-not-remove-unused-imports -",
		configs: "build.gradle#ktfmt build.gradle.kts#ktfmt pom.xml#<ktfmt",
		options: `--kotlinlang-style#kotlinlangstyle() --kotlinlang-style#<style>kotlinlang<
			--google-style#googlestyle() --google-style#<style>google<`,
		excludes: spotlessExcludes,
	},
	{name: "swift-format", args: "format --assume-filename {file}", configs: ".swift-format"},
	{name: "dart", args: "format {copy}", configs: "pubspec.yaml", skips: ".*"},
	{
		name: "rubocop", configs: ".rubocop.yml", skips: ".*/", errorMark: "Lint/Syntax:",
		args: `--only Lint/Syntax --fix-layout --fail-level fatal --format emacs --force-exclusion --stderr
			--stdin {file}`,
	},
	{name: "pint", args: "{copy}", configs: "pint.json composer.json#laravel/pint", excludes: pintExcludes},
	{
		name: "php-cs-fixer", args: "fix --using-cache=no {copy}", configs: ".php-cs-fixer.php .php-cs-fixer.dist.php",
		probe: "fix --dry-run --using-cache=no --path-mode=intersection {file}",
	},
	{
		name: "stylua", args: "--search-parent-directories --respect-ignores --stdin-filepath {file} -",
		configs: "stylua.toml .stylua.toml", skips: ".*", ignoreFile: ".ignore",
	},
	{
		name: "mix", args: "format --stdin-filename {file} -",
		configs: ".formatter.exs mix.exs", home: "mix.exs", excludes: mixExcludes,
	},
	{name: "gleam", args: "format --stdin", home: "gleam.toml", skips: "[^a-z]*"},
	{name: "elm-format", args: "--stdin", skips: "elm-stuff/"},
	{name: "fourmolu", args: "--stdin-input-file {file}", configs: "fourmolu.yaml"},
	{name: "ormolu", args: "--stdin-input-file {file}", configs: ".ormolu"},
	{name: "ocamlformat", args: "--name {file} -", configs: ".ocamlformat"},
	{name: "zig", args: "fmt --stdin", skips: ".*"},
	{name: "nixfmt", args: "-"},
	{name: "terraform", args: "fmt -no-color -", skips: ".*"},
	{name: "tofu", args: "fmt -no-color -", skips: ".*"},
	{name: "cue", args: "fmt -", skips: "cue.mod/ testdata/ _* .*"},
	{name: "buf", args: "format --write {copy}", configs: "buf.yaml", list: "ls-files", checkSyntax: checkWithBuf},
	{name: "buildifier", args: "-path {file}"},
	{name: "typstyle", skips: ".*", errorMark: "Failed to parse"},
}

func toolNamed(name string) tool {
	return tools[slices.IndexFunc(tools, func(t tool) bool { return t.name == name })]
}
