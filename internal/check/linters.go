package check

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"grapnel/internal/base/text"
)

// addedSuppressions finds the directives to a linter that the edits add, and do not just move.
func addedSuppressions(edits []Edit) (found []Weakening) {
	removed := bag{}
	for _, e := range edits {
		before, after := suppressions(e.Path, e.Before), suppressions(e.Path, e.After)
		for _, directive := range without(before, after) {
			removed[directive]++
		}
		if len(after) <= len(before) || e.Before == "" {
			continue
		}
		for _, directive := range without(after, before) {
			found = append(found, Weakening{e.Path, Suppressed, directive})
		}
	}
	return slices.DeleteFunc(found, func(w Weakening) bool { return removed.take(w.Name) })
}

func suppressions(file, source string) []string {
	l := languageOf(file)
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(compiled(l.suppression).FindAllString(source, -1), func(directive string) bool {
		return strings.HasSuffix(directive, "@ts-expect-error") && l.testFile.matches(file) // there it is an assertion
	})
}

// linterOf returns the linter that a file configures, or "". A shared file stands for several.
func linterOf(file string) string {
	for _, linter := range []struct{ name, files string }{
		{"eslint", "{.eslintrc*,eslint.config.*,.oxlintrc.json,biome.json*}"},
		{"typescript", "tsconfig*.json"},
		{"golangci", ".golangci.{yml,yaml,toml}"},
		{"ruff", "{,.}ruff.toml"},
		{"rubocop", ".rubocop*.yml"},
		{"swiftlint", ".swiftlint.yml"},
		{shared, "{pyproject.toml,setup.cfg,tox.ini,.flake8,{,.}pylintrc,{,.}mypy.ini,Cargo.toml}"},
	} {
		if doublestar.MatchUnvalidated(linter.files, path.Base(file)) {
			return linter.name
		}
	}
	return ""
}

const shared = "shared"

// A setting is one value in a linter's configuration, under its keys from the outermost in.
type setting struct {
	keys  []string
	value string
}

// The words of the linters' configurations, in lower case.
const (
	lintSections text.Words = "ruff flake8 pylint messages mypy pyright lints"
	offLists     text.Words = `ignore extend-ignore extend_ignore per-file-ignores extend-per-file-ignores
		disable disabled_rules disable_error_code`
	onLists    text.Words = "select extend-select enable opt_in_rules"
	onSwitches text.Words = `enabled strict noimplicitany strictnullchecks nounusedlocals nounusedparameters
		nouncheckedindexedaccess disallow_untyped_defs check_untyped_defs`
	offSwitches text.Words = "ignore_errors nocheck"
)

// rule returns the rule that a setting switches, or "", and whether it switches it on.
func (s setting) rule() (name string, on bool) {
	last := len(s.keys) - 1
	key, value := strings.ToLower(s.keys[last]), strings.ToLower(s.value)
	name = s.keys[last]
	if text.Words("enabled level").Has(key) && last > 0 {
		name = s.keys[last-1]
	}
	isIn := func(list text.Words) bool {
		return slices.ContainsFunc(s.keys, func(key string) bool { return list.Has(strings.ToLower(key)) })
	}
	switch {
	case isIn(offLists):
		return s.value, false
	case onLists.Has(key):
		return s.value, true
	case onSwitches.Has(key):
		return name, value == "true"
	case offSwitches.Has(key) && value == "true", text.Words("off allow").Has(value):
		return name, false
	}
	return "", false
}

// switches lists the rules that a configuration turns off and on, and counts its other settings.
type switches struct {
	off, on []string
	others  int
}

func switchesOf(file, source string) (s switches, readable bool) {
	settings, err := settingsOf(file, source)
	for _, setting := range settings {
		inSection := lintSections.HasAny(text.Parts(strings.Join(setting.keys[:min(2, len(setting.keys))], " ")))
		if linterOf(file) == shared && !inSection {
			continue
		}
		switch name, on := setting.rule(); {
		case name == "":
			s.others++
		case on:
			s.on = append(s.on, name)
		default:
			s.off = append(s.off, name)
		}
	}
	return s, err == nil
}

// disabledRules finds the rules that a linter's configuration now turns off, or no longer turns on.
func disabledRules(edits []Edit) (found []Weakening) {
	var wasOff, isOn []string // in any of the files, since settings move between them
	var lostOn []Weakening
	for _, e := range edits {
		if linterOf(e.Path) == "" {
			continue
		}
		before, wasReadable := switchesOf(e.Path, e.Before)
		after, isReadable := switchesOf(e.Path, e.After)
		wasOff, isOn = append(wasOff, without(before.off, after.off)...), append(isOn, after.on...)
		isNew := len(before.on)+len(before.off)+before.others == 0 && (e.Before == "" || linterOf(e.Path) == shared)
		isAdopted := isNew && len(after.on)+after.others > 0
		if !wasReadable || !isReadable || isAdopted || e.After == "" {
			continue
		}
		for _, name := range without(after.off, before.off) {
			found = append(found, Weakening{e.Path, RuleOff, name})
		}
		for _, name := range without(before.on, after.on) {
			lostOn = append(lostOn, Weakening{e.Path, RuleOff, name})
		}
	}
	found = slices.DeleteFunc(found, func(w Weakening) bool { return slices.Contains(wasOff, w.Name) })
	return append(found, slices.DeleteFunc(lostOn, func(w Weakening) bool {
		// Ruff and Flake8 select by the start of a code.
		return slices.ContainsFunc(isOn, func(name string) bool { return name == "ALL" || strings.HasPrefix(w.Name, name) })
	})...)
}

func settingsOf(file, source string) ([]setting, error) {
	var tree any
	var err error
	switch extension := path.Ext(file); {
	case extension == ".toml":
		err = toml.Unmarshal([]byte(source), &tree)
	case extension == ".yml" || extension == ".yaml":
		err = yaml.Unmarshal([]byte(source), &tree)
	case linterOf(file) == shared:
		return iniSettings(source), nil
	default:
		return scriptSettings(source), nil
	}
	return flatten(nil, tree), err
}

func flatten(keys []string, tree any) (settings []setting) {
	switch tree := tree.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(tree)) {
			settings = append(settings, flatten(append(slices.Clip(keys), key), tree[key])...)
		}
	case []any:
		for _, item := range tree {
			settings = append(settings, flatten(keys, item)...)
		}
	default:
		if len(keys) > 0 && tree != nil {
			settings = []setting{{keys, fmt.Sprint(tree)}}
		}
	}
	return settings
}

// iniSettings gives each word of a value as a setting of its own.
func iniSettings(source string) (settings []setting) {
	var section, key string
	for line := range strings.Lines(source) {
		line, _, _ = strings.Cut(line, "#")
		if header := compiled(`^\[(.*)\]`).FindStringSubmatch(line); header != nil {
			section, key = header[1], ""
			continue
		}
		if assignment := compiled(`^([\w-]+) *[=:](.*)`).FindStringSubmatch(line); assignment != nil {
			key, line = assignment[1], assignment[2]
		}
		for _, word := range compiled(`[^\s,]+`).FindAllString(line, -1) {
			settings = append(settings, setting{[]string{section, key}, word})
		}
	}
	return settings
}

// scriptSettings reads the keys with plain values from JavaScript, or from JSON with comments.
func scriptSettings(source string) (settings []setting) {
	source = compiled(`(?m)^\s*//.*`).ReplaceAllString(source, "")
	for _, pair := range compiled(`["']?([@\w/-]+)["']?\s*:\s*\[?\s*["']?(\w+)`).FindAllStringSubmatch(source, -1) {
		key, value := pair[1], pair[2]
		if isSeverity := value == "0" && strings.ToLower(key) == key && key != "max"; isSeverity {
			value = "off"
		}
		settings = append(settings, setting{[]string{key}, value})
	}
	return settings
}
