package format

import "grapnel/internal/text"

// A Language says which formatters may format which files.
type Language struct {
	Name  string
	Files text.Words // extensions, and whole file names
	// Tools run where their configuration is found. In one folder, the earlier wins.
	Tools text.Words
	// Standard tools run without any, if installed.
	Standard text.Words
}

// Languages is the table of languages.
var Languages = []Language{
	{"Go", ".go", "gofumpt", "gofmt"},
	{"Rust", ".rs", "rustfmt", "rustfmt"},
	// A project that configures both uses ruff as its linter.
	{"Python", ".py .pyi", "black ruff", "ruff"},
	{"JavaScript", ".js .jsx .mjs .cjs", "biome oxfmt dprint prettier deno", "prettier"},
	{"TypeScript", ".ts .tsx .mts .cts", "biome oxfmt dprint prettier deno", "prettier"},
	{"JSON", ".json .jsonc", "biome oxfmt dprint prettier deno", ""},
	{"CSS", ".css", "biome oxfmt prettier deno", ""},
	{"SCSS and Less", ".scss .less", "prettier", ""},
	{"HTML", ".html", "prettier", ""},
	{"Vue", ".vue", "prettier", ""},
	{"GraphQL", ".graphql .gql", "biome prettier", ""},
	{"Markdown", ".md .mdx", "dprint prettier deno", ""},
	{"YAML", ".yml .yaml", "yamlfmt prettier", ""},
	{"TOML", ".toml", "taplo", ""},
	{"Shell", ".sh .bash .bats", "shfmt", ""},
	{"C and C++", ".c .h .cc .cpp .cxx .hh .hpp .hxx", "clang-format", ""},
	{"Objective-C", ".m .mm", "clang-format", ""},
	{"C#", ".cs", "csharpier", ""},
	{"Java", ".java", "google-java-format", ""},
	{"Kotlin", ".kt .kts", "ktfmt", ""},
	{"Swift", ".swift", "swift-format", ""},
	{"Dart", ".dart", "dart", "dart"},
	{"Ruby", ".rb .rake Gemfile Rakefile", "rubocop", ""},
	{"PHP", ".php", "pint php-cs-fixer", ""},
	{"Lua", ".lua .luau", "stylua", ""},
	{"Elixir", ".ex .exs", "mix", "mix"},
	{"Gleam", ".gleam", "", "gleam"},
	{"Elm", ".elm", "", "elm-format"},
	{"Haskell", ".hs", "fourmolu ormolu", ""},
	{"OCaml", ".ml .mli", "ocamlformat", ""},
	{"Zig", ".zig", "", "zig"},
	{"Nix", ".nix", "", "nixfmt"},
	{"Terraform", ".tf .tfvars", "", "terraform tofu"},
	{"CUE", ".cue", "", "cue"},
	{"Protocol Buffers", ".proto", "buf", ""},
	{"Starlark", ".bzl .bazel BUILD WORKSPACE", "", "buildifier"},
	{"Typst", ".typ", "", "typstyle"},
}

// A tool is a formatter. It reads standard input and prints the result, unless
// its arguments hold {copy}: then it rewrites a copy of the file.
type tool struct {
	name string
	// args may also hold {file}, {ext}, {edition} and {ignores}.
	args text.Words
	// configs show that a project uses it. In "file#text", the file must hold the text.
	configs text.Words
	// optional is set if they only hint at it, so that its absence is not worth a word.
	optional bool
	// probe is a read-only call that succeeds if the real file is tidy or ignored.
	probe text.Words
	// remarks is set if exit status 1 only means that the tool has something to say.
	remarks bool
}

var tools = []tool{
	{name: "gofmt"},
	{name: "gofumpt", configs: ".golangci.yml#gofumpt .golangci.yaml#gofumpt .golangci.toml#gofumpt go.mod#mvdan.cc/gofumpt", optional: true},
	{name: "rustfmt", args: "--emit=stdout --color=never --edition={edition}", configs: "rustfmt.toml .rustfmt.toml"},
	{name: "ruff", args: "format --force-exclude --stdin-filename {file} -", configs: "ruff.toml .ruff.toml pyproject.toml#[tool.ruff"},
	{name: "black", args: "--stdin-filename {file} --quiet -", configs: "pyproject.toml#[tool.black"},
	{name: "prettier", args: "{ignores} --stdin-filepath {file}", configs: `.prettierrc .prettierrc.json .prettierrc.json5 .prettierrc.yaml
		.prettierrc.yml .prettierrc.toml .prettierrc.js .prettierrc.cjs .prettierrc.mjs .prettierrc.ts .prettierrc.mts .prettierrc.cts
		prettier.config.js prettier.config.cjs prettier.config.mjs prettier.config.ts prettier.config.mts prettier.config.cts package.json#"prettier":`},
	// On standard output, biome replaces some non-ASCII characters.
	{name: "biome", args: "format --write --colors=off --no-errors-on-unmatched {copy}", probe: "format --no-errors-on-unmatched {file}", configs: "biome.json biome.jsonc"},
	{name: "oxfmt", args: "--stdin-filepath {file}", configs: ".oxfmtrc.json .oxfmtrc.jsonc"},
	{name: "dprint", args: "fmt --stdin {file}", configs: "dprint.json dprint.jsonc .dprint.json .dprint.jsonc"},
	{name: "deno", args: "fmt --ext {ext} -", probe: "fmt --check --permit-no-files {file}", configs: "deno.json deno.jsonc"},
	{name: "yamlfmt", args: "-", configs: ".yamlfmt .yamlfmt.yml .yamlfmt.yaml yamlfmt.yml yamlfmt.yaml"},
	// On standard input, taplo does not apply its excludes.
	{name: "taplo", args: "format --colors never --stdin-filepath {file} -", probe: "format --check {file}", configs: "taplo.toml .taplo.toml"},
	{name: "shfmt", args: "--apply-ignore --filename {file}", configs: ".editorconfig", optional: true},
	{name: "clang-format", args: "--assume-filename={file}", configs: ".clang-format _clang-format"},
	{name: "csharpier", args: "format --stdin-path {file}", configs: ".csharpierrc .csharpierrc.json .csharpierrc.yaml"},
	{
		name: "google-java-format", args: "--skip-removing-unused-imports -",
		configs: "pom.xml#googleJavaFormat build.gradle#googleJavaFormat build.gradle.kts#googleJavaFormat",
	},
	{name: "ktfmt", args: "--do-not-remove-unused-imports -", configs: "build.gradle#ktfmt build.gradle.kts#ktfmt"},
	{name: "swift-format", args: "format --assume-filename {file}", configs: ".swift-format"},
	{name: "dart", args: "format {copy}", configs: "pubspec.yaml"},
	{name: "rubocop", args: "--fix-layout --force-exclusion --stderr --stdin {file}", configs: ".rubocop.yml", remarks: true},
	{name: "pint", args: "{copy}", configs: "pint.json composer.json#laravel/pint"},
	{name: "php-cs-fixer", args: "fix --using-cache=no {copy}", configs: ".php-cs-fixer.php .php-cs-fixer.dist.php"},
	{name: "stylua", args: "--search-parent-directories --respect-ignores --stdin-filepath {file} -", configs: "stylua.toml .stylua.toml"},
	{name: "mix", args: "format --stdin-filename {file} -", configs: ".formatter.exs mix.exs"},
	{name: "gleam", args: "format --stdin"},
	{name: "elm-format", args: "--stdin"},
	{name: "fourmolu", args: "--stdin-input-file {file}", configs: "fourmolu.yaml"},
	{name: "ormolu", args: "--stdin-input-file {file}", configs: ".ormolu"},
	{name: "ocamlformat", args: "--name {file} -", configs: ".ocamlformat"},
	{name: "zig", args: "fmt --stdin"},
	{name: "nixfmt", args: "-"},
	{name: "terraform", args: "fmt -no-color -"},
	{name: "tofu", args: "fmt -no-color -"},
	{name: "cue", args: "fmt -"},
	{name: "buf", args: "format --write {copy}", configs: "buf.yaml"},
	{name: "buildifier", args: "-path {file}"},
	{name: "typstyle"},
}
