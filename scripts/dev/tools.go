package main

// A tool is a pinned program. It comes from conda-forge where micromamba is
// installed, and otherwise from the first other source that it names.
type tool struct {
	program string
	conda   string
	module  string // for go install
	npm     string // packages, the program's own first
	crate   string
	debian  string // installed for the whole machine, by root
	// launcher is a shell script that starts it, with $CONDA_PREFIX set to its folder, if it needs
	// an activated environment or another name.
	launcher string
	// anyVersion is set if one that is already installed will do.
	anyVersion bool
}

const claudeVersion = "2.1.358"

var claude = []tool{
	{program: "claude", npm: "@anthropic-ai/claude-code@" + claudeVersion},
	{
		program: "claude-before-modules", npm: "@anthropic-ai/claude-code@2.1.259",
		launcher: `exec "${0%/*/*}/node_modules/.bin/claude" "$@"`,
	},
}

var otherAgents = []tool{
	{program: "codex", npm: "@openai/codex@0.177.3"},
	{program: "gemini", npm: "@google/gemini-cli@0.72.0"},
	{program: "copilot", npm: "@github/copilot@1.0.102"},
}

// systemPrograms are a second shell, what Claude Code's sandbox needs on Linux, and file systems that can clone.
var systemPrograms = []tool{
	{program: "zsh", debian: "zsh", anyVersion: true},
	{program: "bwrap", debian: "bubblewrap", anyVersion: true},
	{program: "socat", debian: "socat", anyVersion: true},
	{program: "mkfs.btrfs", debian: "btrfs-progs", anyVersion: true},
	{program: "mkfs.xfs", debian: "xfsprogs", anyVersion: true},
}

// databaseServers are started by the tests of undo, each in a folder of its own.
var databaseServers = []tool{
	{program: "pg_ctlcluster", debian: "postgresql", anyVersion: true},
	{program: "mariadb-install-db", debian: "mariadb-server", anyVersion: true},
}

var rivals = []tool{{program: "cc-safety-net", npm: "cc-safety-net@2.4.5"}}

var linters = []tool{{
	program: "golangci-lint", conda: "golangci-lint=2.12.2",
	module: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2",
}}

var releaseTools = []tool{
	{program: "goreleaser", conda: "goreleaser=2.11.2", module: "github.com/goreleaser/goreleaser/v2@v2.13.3"},
}

// commonFormatters are tested in every run.
var commonFormatters = []tool{
	{program: "prettier", npm: "prettier@3.8.1"},
	{program: "shfmt", conda: "go-shfmt=3.13.1", module: "mvdan.cc/sh/v3/cmd/shfmt@v3.14.1"},
	{program: "biome", conda: "biome=2.4.10", npm: "@biomejs/biome@2.4.10"},
	{program: "ruff", conda: "ruff=0.16.9"},
	{program: "clang-format", conda: "clang-format=22.1.6"},
	{program: "taplo", conda: "taplo=0.10.0"},
	{program: "stylua", conda: "stylua=2.5.2"},
	{program: "rustfmt", conda: "rust", anyVersion: true}, // Rust is large
}

const withJava = `JAVA_HOME="$CONDA_PREFIX/lib/jvm" exec "$CONDA_PREFIX/bin/${0##*/}" "$@"`

// otherFormatters take gigabytes, so only scripts/formatters installs and tests them.
var otherFormatters = []tool{
	{program: "black", conda: "black=26.5.1"},
	{program: "buf", npm: "@bufbuild/buf@1.76.0"},
	{program: "buildifier", conda: "buildifier=8.5.1"},
	{
		program: "csharpier", conda: "csharpier=1.2.1",
		launcher: `export DOTNET_ROOT="$CONDA_PREFIX/lib/dotnet" DOTNET_CLI_TELEMETRY_OPTOUT=1
exec "$CONDA_PREFIX/bin/dotnet-csharpier" "$@"`,
	},
	{program: "cue", conda: "cue=0.16.1"},
	{program: "dart", conda: "dart-sdk=3.12.1"},
	{program: "deno", conda: "deno=2.8.0"},
	{
		program: "dprint",
		npm:     "dprint@0.64.3 @dprint/typescript@0.96.1 @dprint/json@0.24.0 @dprint/markdown@0.28.1 @dprint/toml@0.8.0",
	},
	{program: "elm-format", npm: "elm-format@0.8.8"},
	{program: "gleam", conda: "gleam=1.14.0"},
	{program: "gofumpt", conda: "gofumpt=0.10.0", module: "mvdan.cc/gofumpt@v0.10.0"},
	{program: "google-java-format", conda: "google-java-format=1.35.0", launcher: withJava},
	{program: "ktfmt", conda: "ktfmt=0.62", launcher: withJava},
	{program: "mix", conda: "elixir=1.19.5"},
	{program: "ormolu", debian: "ormolu=0.3.1.0-*"},
	{program: "oxfmt", npm: "oxfmt@0.80.0"},
	{program: "rubocop", debian: "rubocop=1.39.0+*"},
	{program: "terraform", conda: "terraform=1.15.5"},
	{program: "tofu", conda: "opentofu=1.11.5"},
	{program: "typstyle", crate: "typstyle@0.15.2"},
	{program: "yamlfmt", conda: "yamlfmt=0.21.0"},
	{program: "zig", conda: "zig=0.15.2"},
}
