package datasource

import (
	"cmp"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/secret"
)

// A reader returns the databases that a file names. Around holds the variables that the file may refer to.
type reader func(file string, around Variables) []Source

func readerOf(name string) reader {
	extension := path.Ext(name)
	isYAML := extension == ".yml" || extension == ".yaml"
	switch {
	case name == "database.yml":
		return readRails
	case isYAML && (strings.HasPrefix(name, "compose.") || strings.HasPrefix(name, "docker-compose")):
		return readCompose
	case strings.HasPrefix(name, "application") && (isYAML || extension == ".properties"):
		return readSpring
	case name == "settings.py":
		return readDjango
	case strings.Contains(name, "env") && (secret.HoldsEnv(name) || name == ".envrc") && !secret.IsTemplate(name):
		return readEnv
	}
	return nil
}

// IsFileName reports whether ReadFile reads files of this name.
func IsFileName(name string) bool { return readerOf(name) != nil }

// ReadFile returns the databases that a file names: an env file, Rails' database.yml, Spring's properties, Django's
// settings.py or a Compose file. It has none if it is of another kind, or cannot be read. The variables in it
// are those of env and of the .env beside it or its project.
func ReadFile(file string, env proc.Env) []Source {
	read := readerOf(path.Base(file))
	if read == nil {
		return nil
	}
	sources := read(file, VariablesOf(env).over(nearestDotenv(file)))
	for i := range sources {
		sources[i].Origin, sources[i].Stage = file, cmp.Or(stageIn(path.Base(file)), sources[i].Stage)
	}
	return sources
}

// nearestDotenv returns the variables of the .env in a file's folder, or in the nearest above it in its checkout.
func nearestDotenv(file string) Variables {
	const deepest = 4 // as src/main/resources/application.yml lies
	for dir := range fspath.Upward(fspath.Dir(file)) {
		if env, err := secret.ReadDotenv(dir + "/.env"); err == nil {
			return env.Values
		}
		if fspath.Exists(dir+"/.git") || strings.Count(file[len(dir):], "/") >= deepest {
			break
		}
	}
	return nil
}

// stageIn returns the stage that a file's name gives, as .env.production and application-test.yml do.
func stageIn(name string) string {
	for _, word := range words(name) {
		if IsProduction(name, nil) && production.Has(word) || testing.Has(word) {
			return word
		}
	}
	return ""
}

func readEnv(file string, around Variables) []Source {
	env, _ := secret.ReadDotenv(file) // masking reports the files that cannot be read
	own := Variables(env.Values)
	return own.over(around).sources(own)
}

// A tree is any value of YAML, with its scalars as they were written.
type tree struct {
	scalar string
	fields map[string]tree
	items  []tree
}

// UnmarshalYAML implements the form of yaml's Unmarshaler under which the library bounds the work on aliases.
func (t *tree) UnmarshalYAML(unmarshal func(any) error) error {
	if unmarshal(&t.scalar) == nil || unmarshal(&t.items) == nil {
		return nil
	}
	return unmarshal(&t.fields)
}

// documents returns the documents of a YAML text, up to the first that is not valid.
func documents(source string) (trees []tree) {
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var t tree
		if decoder.Decode(&t) != nil {
			return trees
		}
		trees = append(trees, t)
	}
}

// addTo adds the scalars of a mapping to v, each named as a variable would be: prefix, and its keys in upper case.
func (t tree) addTo(v Variables, prefix string) {
	for key, field := range t.fields {
		if name := prefix + variableName(key); field.fields == nil {
			v[name] = field.scalar
		} else {
			field.addTo(v, name+"_")
		}
	}
}

func variableName(key string) string {
	return strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(strings.TrimSpace(key)))
}
