package format

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"grapnel/internal/base/fspath"
)

// arguments fills in the placeholders, but for {copy}:
//
//	{file} {dir} {ext}  the file's path, folder and extension
//	{rel}               its path from where the tool runs
//	{edition}           its Rust edition
//	{ignores}           prettier's options for each ignore file above it
//	{others}            a Python pattern for every path that does not lead to it
func (j *job) arguments(words []string) (args []string) {
	rel := j.from(j.choice.dir)
	fill := strings.NewReplacer("{file}", j.file, "{dir}", fspath.Dir(j.file), "{rel}", rel,
		"{ext}", strings.TrimPrefix(path.Ext(j.file), "."))
	for _, word := range words {
		switch {
		case word == "{ignores}":
			args = append(args, j.prettierIgnores()...)
		case word == "{others}":
			args = append(args, allPathsBut(rel))
		case strings.Contains(word, "{edition}"):
			args = append(args, fill.Replace(strings.ReplaceAll(word, "{edition}", j.rustEdition())))
		default:
			args = append(args, fill.Replace(word))
		}
	}
	return args
}

// from returns the file's path from a folder above it.
func (j *job) from(dir string) string {
	rel, _ := fspath.Rel(dir, j.file)
	return rel
}

// prettierIgnores is needed because prettier itself looks only in its working folder.
func (j *job) prettierIgnores() (args []string) {
	for _, dir := range slices.Backward(j.Workspace.Above(fspath.Dir(j.file))) {
		if fspath.Exists(dir + "/.prettierignore") {
			args = append(args, "--ignore-path", dir+"/.prettierignore")
		}
	}
	return args
}

// allPathsBut lets black search for files, which is when it applies its exclusions, and yet visit only one.
func allPathsBut(rel string) string {
	steps := []string{regexp.QuoteMeta(rel)}
	for dir := path.Dir(rel); dir != "."; dir = path.Dir(dir) {
		steps = append(steps, regexp.QuoteMeta(dir)+"/")
	}
	return "^/(?!(" + strings.Join(steps, "|") + ")$)"
}

// rustEdition returns the edition of the nearest crate, which may take it from its workspace.
func (j *job) rustEdition() string {
	type manifest struct {
		Package   *struct{ Edition any } // a string, or {workspace = true}
		Workspace struct{ Package struct{ Edition string } }
	}
	inherits := false
	for _, dir := range j.Workspace.Above(fspath.Dir(j.file)) {
		var m manifest
		_ = toml.Unmarshal([]byte(fspath.ReadSettings(dir+"/Cargo.toml")), &m) // a broken manifest says nothing
		if m.Package != nil && !inherits {
			edition, named := m.Package.Edition.(string)
			inherits = !named && m.Package.Edition != nil
			if !inherits {
				return cmp.Or(edition, "2015")
			}
		}
		if m.Workspace.Package.Edition != "" {
			return m.Workspace.Package.Edition
		}
	}
	return "2021"
}
