package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A tool comes from conda-forge where micromamba is installed, and otherwise through Go or npm.
type tool struct{ program, conda, module, npm string }

var tools = []tool{
	{program: "claude", npm: "@anthropic-ai/claude-code@2.1.358"},
	{program: "codex", npm: "@openai/codex@0.177.3"},
	{program: "gemini", npm: "@google/gemini-cli@0.72.0"},
	{program: "copilot", npm: "@github/copilot@1.0.102"},
	{program: "cc-safety-net", npm: "cc-safety-net@2.4.5"},
	{program: "prettier", npm: "prettier@3.8.1"},
	{program: "golangci-lint", conda: "golangci-lint=2.12.2", module: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2"},
	{program: "goreleaser", conda: "goreleaser=2.11.2", module: "github.com/goreleaser/goreleaser/v2@v2.13.3"},
	{program: "shfmt", conda: "go-shfmt=3.13.1", module: "mvdan.cc/sh/v3/cmd/shfmt@v3.14.1"},
	{program: "biome", conda: "biome=2.4.10", npm: "@biomejs/biome@2.4.10"},
	{program: "ruff", conda: "ruff=0.16.9"},
	{program: "clang-format", conda: "clang-format=22.1.6"},
	{program: "taplo", conda: "taplo=0.10.0"},
	{program: "stylua", conda: "stylua=2.5.2"},
	{program: "rustfmt", conda: "rust"},
}

// provide installs the programs in the user's cache folder, and puts them first on PATH.
// They stay out of the checkout, which Claude Code copies whole when it is installed.
func provide(programs ...string) error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	for _, t := range tools {
		if !slices.Contains(programs, t.program) || t.program == "rustfmt" && installed(t.program) { // any will do, and Rust is large
			continue
		}
		bin, err := t.install(filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), cache), "grapnel-tools"))
		if err != nil {
			return fmt.Errorf("install %s: %w", t.program, err)
		} else if bin == "" {
			continue
		}
		if err := os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
			return err
		}
	}
	return nil
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// install returns the folder that holds the program, or "" if this machine has no source for it.
func (t tool) install(cache string) (bin string, err error) {
	if !installed("micromamba") {
		t.conda = ""
	}
	source := cmp.Or(t.conda, t.module, t.npm)
	if source == "" {
		if !installed(t.program) {
			fmt.Printf("%s is not installed, so its tests are skipped; with micromamba on PATH it is set up\n", t.program)
		}
		return "", nil
	}
	dir := filepath.Join(cache, t.program+"-"+source[strings.LastIndexAny(source, "=@")+1:])
	bin, command := filepath.Join(dir, "bin"), []string{"go", "install", t.module}
	switch source {
	case t.conda:
		command = []string{"micromamba", "create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "--channel", "conda-forge", t.conda}
	case t.npm:
		bin, command = filepath.Join(dir, "node_modules", ".bin"), []string{"npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", dir, t.npm}
	}
	if installed(filepath.Join(bin, t.program)) {
		return bin, nil
	}
	fmt.Println("installing", source)
	if err := os.RemoveAll(dir); err != nil { // what an interrupted install left
		return "", err
	}
	return bin, run([]string{"GOBIN=" + bin}, command[0], command[1:]...)
}
