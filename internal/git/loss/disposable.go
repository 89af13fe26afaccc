package loss

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

const (
	// Names that only tools use, so what they hold can be made again.
	generated text.Words = `node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis
		.tox .nox .venv .ipynb_checkpoints htmlcov .next .nuxt .svelte-kit .astro .angular .turbo .parcel-cache .vite
		.cache .nyc_output .docusaurus .gradle .terraform .dart_tool .zig-cache zig-cache zig-out .stack-work
		dist-newstyle _build CMakeFiles DerivedData .expo .output storybook-static playwright-report test-results
		.DS_Store Thumbs.db .coverage .eslintcache .pnpm-store`
	generatedExtensions text.Words = ".pyc .pyo .o .class .tsbuildinfo .egg-info .gcda .gcno .rlib .beam"
	// Names of build output beside a manifest, unless git tracks something in them.
	output text.Words = "build dist target out coverage venv tmp temp .tmp .build _site"
	// Names of build output where git ignores them.
	outputIfIgnored text.Words = `bin obj vendor deps lib gen generated env logs log cache public site Pods pkg
		release debug`
	manifests text.Words = `.git package.json Cargo.toml go.mod pyproject.toml setup.py pom.xml build.gradle
		build.gradle.kts CMakeLists.txt Makefile Gemfile composer.json mix.exs pubspec.yaml
		Package.swift requirements.txt`
	// Files that are no reason to ask, though undo saves them.
	litter text.Words = ".log .tmp .swp .swo .orig .rej .bak .pid .map .so .dylib .dll .exe .a .whl .prof"
)

// IsGenerated reports whether a name belongs to a cache or to compiled output, wherever it stands.
func IsGenerated(name string) bool {
	return generated.Has(name) || generatedExtensions.Has(path.Ext(name)) || strings.HasPrefix(name, "cmake-build-")
}

// IsLitter reports whether a file's name says that it is a log, a backup or a build product.
func IsLitter(p string) bool { return litter.Has(path.Ext(p)) || strings.HasSuffix(p, "~") }

// LooksDisposable judges by names alone, for paths that cannot be looked at.
func LooksDisposable(p string) bool {
	return litter.Has(path.Ext(p)) || slices.ContainsFunc(strings.Split(p, "/"), func(name string) bool {
		return IsGenerated(name) || output.Has(name) || name == "cache"
	})
}

// Disposable reports whether a path in the project is, or lies in, build output or a cache.
func (a *Assessor) Disposable(ctx context.Context, p string) bool {
	for dir := range fspath.Upward(p) {
		if fspath.Within(dir, a.ws.Project) {
			return false
		}
		if a.isOutput(ctx, dir) {
			return true
		}
	}
	return false
}

// isOutput judges one name. In doubt, as when git fails, it is not output.
func (a *Assessor) isOutput(ctx context.Context, dir string) bool {
	name := path.Base(dir)
	if !output.Has(name) && !outputIfIgnored.Has(name) {
		return IsGenerated(name)
	}
	if !fspath.IsDir(dir) { // a script may well be called build
		return false
	}
	if known, ok := a.outputs[dir]; ok {
		return known
	}
	is := output.Has(name) && a.holdsManifest(fspath.Dir(dir))
	if repo, ok := a.ws.Repo(dir); ok {
		if repo.Root == dir || a.tracksUnder(ctx, repo.Top(), dir) {
			is = false
		} else if !is {
			// The folder must be ignored for its own name, not for its parent's.
			repo.Dir = fspath.Dir(dir)
			ignored, _ := repo.IgnoredAmong(ctx, name, ".") // if git fails, it counts as work
			is = slices.Equal(ignored, []string{name})
		}
	}
	a.outputs[dir] = is
	return is
}

func (a *Assessor) holdsManifest(dir string) bool {
	if dir == a.ws.Home { // nothing is built there, even if the agent was started in it
		return false
	}
	entries, _ := os.ReadDir(dir)
	isManifest := func(e fs.DirEntry) bool { return manifests.Has(e.Name()) }
	return slices.ContainsFunc(entries, isManifest)
}

// Walk visits a path and all under it, without build output and caches.
// Returning fs.SkipDir or fs.SkipAll has its usual meaning.
func (a *Assessor) Walk(ctx context.Context, root string, visit func(p string, entry fs.DirEntry) error) error {
	if !fspath.Exists(root) || a.Disposable(ctx, root) {
		return nil
	}
	return filepath.WalkDir(root, func(p string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = ctx.Err()
		}
		p = filepath.ToSlash(p)
		switch {
		case err != nil:
			return err
		case p == root || !a.isOutput(ctx, p):
			return visit(p, entry)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}
