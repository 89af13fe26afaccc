package format

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// preCommitExcludes reports whether the project runs the tool through pre-commit, and not on this file.
func (j *job) preCommitExcludes() bool {
	config := j.nearest(j.file, ".pre-commit-config.yaml")
	var settings struct {
		AllHooks preCommitFilter `yaml:",inline"`
		Repos    []struct {
			Hooks []struct {
				ID     string
				Filter preCommitFilter `yaml:",inline"`
			}
		}
	}
	_ = yaml.Unmarshal([]byte(fspath.ReadSettings(config)), &settings) // what cannot be read excludes nothing
	rel, runs := j.from(fspath.Dir(config)), false
	for _, repo := range settings.Repos {
		for _, hook := range repo.Hooks {
			if !hookRuns(hook.ID, j.choice.Name) {
				continue
			}
			if settings.AllHooks.selects(rel) && hook.Filter.selects(rel) {
				return false
			}
			runs = true
		}
	}
	return runs
}

// hookRuns reports whether a hook's id names a formatter, as do "black", "go-fmt" and "ruff-format".
func hookRuns(id, name string) bool {
	plain := strings.NewReplacer("-", "", "_", "").Replace
	rest, ok := strings.CutPrefix(plain(id), plain(name))
	if name == "ruff" { // its bare id is the linter
		return ok && rest == "format"
	}
	const variants text.Words = "fmt format check jupyter system docker github src"
	return ok && (rest == "" || variants.Has(rest))
}

// A preCommitFilter holds the regular expressions that choose the files of one hook, or of all.
type preCommitFilter struct{ Files, Exclude string }

// selects reports whether the filter takes a path. A pattern that only Python can read restricts nothing.
func (f preCommitFilter) selects(rel string) bool {
	included, err := regexp.MatchString(withoutVerbosity(f.Files), rel)
	if err == nil && !included {
		return false
	}
	excluded, _ := regexp.MatchString(withoutVerbosity(f.Exclude), rel)
	return f.Exclude == "" || !excluded
}

// withoutVerbosity drops the white space and comments that Python's (?x) allows.
func withoutVerbosity(pattern string) string {
	if !strings.Contains(pattern, "(?x)") {
		return pattern
	}
	return regexp.MustCompile(`(\\.|\[[^\]]*\])|\(\?x\)|\s+|#.*`).ReplaceAllString(pattern, "$1")
}
