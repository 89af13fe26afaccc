package format

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git"
)

// toolExcludes reports whether the tool, run on the whole project, would pass over the
// file. The file is either broken or untidy. Settings that cannot be read exclude nothing.
func (j *job) toolExcludes(ctx context.Context, broken bool) bool {
	t := j.choice.tool
	if j.hasSkippedName() || j.inIgnoreFile() {
		return true
	}
	if t.excludes != nil && t.excludes(j) {
		return true
	}
	wasProbed := j.usesCopy()
	wouldPass := broken && t.checkSyntax != nil // excluded or not
	if wasProbed || wouldPass {
		return j.unlisted(ctx)
	}
	return j.unlisted(ctx) || j.probe(ctx)
}

// hasSkippedName reports whether the tool, on its way down to the file, meets a name that it passes over.
func (j *job) hasSkippedName() bool {
	_, top := j.Workspace.Locate(j.file)
	if own := cmp.Or(j.nearest(j.file, j.choice.tool.home), j.choice.config); own != "" {
		top = fspath.Dir(own)
	}
	return git.Ignores(strings.Join(slices.Collect(j.choice.tool.skips.All()), "\n"), j.from(top))
}

// inIgnoreFile reports whether the tool's ignore files list the file.
func (j *job) inIgnoreFile() bool {
	name, dirs := j.choice.tool.ignoreFile, j.Workspace.Above(fspath.Dir(j.file))
	return name != "" && len(dirs) > 0 && git.IgnoredBy(name, dirs[len(dirs)-1], j.file)
}

// probe reports whether the tool says that the real file needs nothing.
func (j *job) probe(ctx context.Context) bool {
	_, succeeded := j.ask(ctx, j.choice.tool.probe)
	return succeeded
}

// ask makes a read-only call of the tool, unless its arguments are "".
func (j *job) ask(ctx context.Context, args text.Words) (output string, succeeded bool) {
	if args == "" {
		return "", false
	}
	out, err := j.command(j.arguments(slices.Collect(args.All()))...).Run(ctx)
	return out.Stdout, err == nil
}

// unlisted reports whether the tool lists its files, and this is not among them.
func (j *job) unlisted(ctx context.Context) bool {
	list, succeeded := j.ask(ctx, j.choice.tool.list)
	return succeeded && !slices.ContainsFunc(text.Lines(list), func(line string) bool {
		return fspath.Same(fspath.Abs(j.choice.dir, chomp(line)), j.file)
	})
}

// matchesAny reports whether a glob matches a relative path or a folder above it.
func matchesAny(globs []string, rel string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.TrimPrefix(path.Clean(glob), "/")
		return glob == "." || doublestar.MatchUnvalidated(glob, rel) || doublestar.MatchUnvalidated(glob+"/**", rel)
	})
}

// captures returns the first group of each match of a pattern.
func captures(pattern, s string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(s, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// stringsIn returns the string literals in the first group of each match of a pattern.
func stringsIn(pattern, code string) []string {
	return captures(`["']([^"'\n]+)["']`, strings.Join(captures(pattern, code), "\n"))
}

// golangciExcludes reads what `golangci-lint fmt` passes over.
func golangciExcludes(j *job) bool {
	config := j.nearest(j.file, ".golangci.yml .golangci.yaml .golangci.toml")
	var settings struct {
		Formatters struct{ Exclusions struct{ Paths []string } }
	}
	unmarshal := yaml.Unmarshal
	if path.Ext(config) == ".toml" {
		unmarshal = toml.Unmarshal
	}
	_ = unmarshal([]byte(fspath.ReadSettings(config)), &settings)
	return slices.ContainsFunc(settings.Formatters.Exclusions.Paths, func(pattern string) bool {
		matched, _ := regexp.MatchString(pattern, j.from(fspath.Dir(config)))
		return matched
	})
}

// rustfmtExcludes reads the ignore list, and looks for #[rustfmt::skip] on the modules that lead to the file.
func rustfmtExcludes(j *job) bool {
	var settings struct{ Ignore []string }
	_ = toml.Unmarshal([]byte(fspath.ReadSettings(j.choice.config)), &settings)
	if git.Ignores(strings.Join(settings.Ignore, "\n"), j.from(j.choice.dir)) {
		return true
	}
	module := strings.TrimSuffix(path.Base(j.file), ".rs")
	for _, dir := range j.Workspace.Above(fspath.Dir(j.file)) {
		for _, parent := range []string{dir + "/lib.rs", dir + "/main.rs", dir + "/mod.rs", dir + ".rs"} {
			const skipped = `#\[rustfmt::skip\]\s*(?:#\[.*\]\s*)*(?:pub\S*\s+)?mod\s+(\w+)\s*;`
			if slices.Contains(captures(skipped, fspath.ReadSettings(parent)), module) {
				return true
			}
		}
		module = path.Base(dir)
	}
	return false
}

// yamlfmtExcludes reads the include list, which a path on the command line would replace.
func yamlfmtExcludes(j *job) bool {
	var settings struct {
		Include   []string
		MatchType string `yaml:"match_type"`
	}
	_ = yaml.Unmarshal([]byte(fspath.ReadSettings(j.choice.config)), &settings)
	restricts := len(settings.Include) > 0 && settings.MatchType != "gitignore"
	return restricts && !matchesAny(settings.Include, j.from(fspath.Dir(j.choice.config)))
}

// spotlessExcludes reads the literal exclusions of Spotless, which runs these tools in Gradle and Maven.
// Each is taken from the nearest module, and from the one that has the settings.
func spotlessExcludes(j *job) bool {
	settings := fspath.ReadSettings(j.choice.config)
	globs := stringsIn(`targetExclude(\([^)]*\)|.*)`, settings)
	for _, plugin := range captures(`(?s)spotless-maven-plugin(.*?)</plugin>`, settings) {
		globs = append(globs, captures(`<exclude>\s*([^<\s]+)`, plugin)...)
	}
	module := j.nearest(j.file, "pom.xml build.gradle build.gradle.kts")
	return matchesAny(globs, j.from(fspath.Dir(j.choice.config))) || matchesAny(globs, j.from(fspath.Dir(module)))
}

// mixExcludes reads the inputs and excludes of .formatter.exs, where they are literal lists.
func mixExcludes(j *job) bool {
	config := j.nearest(j.file, ".formatter.exs")
	settings, rel := fspath.ReadSettings(config), j.from(fspath.Dir(config))
	const list = `:\s*("[^"]*"|\[[^\]]*\])\s*(?:,|\]|#)`
	inputs := stringsIn(`\binputs`+list, settings)
	return len(inputs) > 0 && !matchesAny(inputs, rel) || matchesAny(stringsIn(`\bexcludes`+list, settings), rel)
}

// pintExcludes reads pint.json.
func pintExcludes(j *job) bool {
	var settings struct{ Exclude, NotName, NotPath []string }
	config := j.nearest(j.file, "pint.json")
	_ = json.Unmarshal([]byte(fspath.ReadSettings(config)), &settings)
	anywhere := text.Map(slices.Concat(settings.Exclude, settings.NotName, settings.NotPath), func(glob string) string {
		return "**/" + glob
	})
	return strings.HasSuffix(j.file, ".blade.php") || matchesAny(anywhere, j.from(fspath.Dir(config)))
}
