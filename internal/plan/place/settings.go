package place

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
	"grapnel/internal/secret"
	"grapnel/internal/undo/datasource"
)

// A layer is one source of a program's variables.
type layer struct {
	variables datasource.Variables
	origin    string // the file that holds them, for people; "" for the call's own and the inherited ones
	inherited bool   // they are those of the agent's own environment
	// isOwnFile is set for a file that only an application loads, and no client such as psql.
	isOwnFile bool
}

// show returns how to name the layer as the source of a variable.
func (l layer) show(variable string) string {
	if l.inherited {
		return "$" + variable
	}
	return l.origin
}

// load stacks the variables as the program would see them.
func (s *search) load(own map[string]string) {
	call := datasource.Variables{}
	for name, value := range own {
		if value != shell.Unknown(name) && !isOutput(value) { // or else it comes from a later layer
			call[name] = withReferences(value)
		}
	}
	s.layers = []layer{{variables: call}}
	for _, file := range slices.Backward(s.Loaded) {
		if secret.HoldsEnv(file) {
			s.addFile(file, false)
		}
	}
	if s.isGuest || !shell.Known(s.dir) {
		return
	}
	if s.testing {
		s.addTestSettings()
	}
	s.layers = append(s.layers, layer{variables: datasource.VariablesOf(s.ws.Env), inherited: true})
	before, names := len(s.layers), s.envFiles()
	for _, dir := range s.ws.Above(s.dir) {
		for _, name := range names {
			s.addFile(dir+"/"+name, true)
		}
		if len(s.layers) > before {
			break
		}
	}
}

func (s *search) addFile(file string, isOwn bool) {
	if env, err := secret.ReadDotenv(file); err == nil {
		s.layers = append(s.layers, layer{variables: env.Values, origin: s.ws.Show(file), isOwnFile: isOwn})
	}
}

// envFiles returns the names of the env files that the program loads by itself, from the one that wins.
func (s *search) envFiles() []string {
	environment, _ := s.environment()
	switch {
	case s.testing && (environment == "" || strings.HasPrefix(environment, "test")):
		return []string{".env.test.local", ".env.test", ".env.testing", ".env"}
	case s.testing || s.Layered:
		own := ".env." + cmp.Or(environment, "development")
		return []string{own + ".local", own, ".env.local", ".env"}
	}
	return []string{".env", ".env.local", "prisma/.env"}
}

// environment returns the name of the application's environment, and whether
// that chooses its database. NODE_ENV more often says only how to build.
func (s *search) environment() (name string, choosesDatabase bool) {
	const variables text.Words = `RAILS_ENV RACK_ENV APP_ENV MIX_ENV FLASK_ENV DJANGO_SETTINGS_MODULE
		ASPNETCORE_ENVIRONMENT SPRING_PROFILES_ACTIVE NODE_ENV`
	if !s.Application {
		return "", false
	}
	if s.Environment != "" {
		return shell.Show(s.Environment), !s.testing || strings.Contains(s.Environment, "settings")
	}
	for _, l := range s.layers {
		if s.testing && (l.isOwnFile || l.inherited) { // a test runner sets its own
			break
		}
		for variable := range variables.All() {
			if value := l.variables[variable]; value != "" {
				return value, variable != "NODE_ENV"
			}
		}
	}
	return "", false
}

// addTestSettings adds the variables that the settings of a test runner give the tests.
func (s *search) addTestSettings() {
	const (
		files text.Words = `phpunit.xml phpunit.xml.dist phpunit.dist.xml pytest.ini pyproject.toml setup.cfg tox.ini
			conftest.py tests/conftest.py vitest.config.* vitest.setup.* jest.config.* jest.setup.* playwright.config.*
			test/setup.* tests/setup.* src/test/setup.*`
		variables text.Words = "DATABASE_URL DB_URL POSTGRES_URL MONGODB_URI DB_CONNECTION DB_HOST DB_DATABASE DB_NAME"
		// copies start the code that only passes a variable on.
		copies text.Phrases = "os.|process.|env|settings.|config"
	)
	for pattern := range files.All() {
		matches, _ := filepath.Glob(filepath.Join(s.dir, pattern)) // a folder's name may read as a bad pattern
		for _, file := range matches {
			content, _ := fspath.Read(file, shell.MaxSize) // one that cannot be read sets nothing
			l := layer{variables: datasource.Variables{}, origin: s.ws.Show(filepath.ToSlash(file)), isOwnFile: true}
			for name := range variables.All() {
				if value, set := program.ValueOf(string(content), name); set && !copies.Start(value) {
					l.variables[name] = value
				}
			}
			s.layers = append(s.layers, l)
		}
	}
}

// merged returns the variables of all layers.
func (s *search) merged() datasource.Variables {
	all := datasource.Variables{}
	for _, l := range slices.Backward(s.layers) {
		maps.Copy(all, l.variables)
	}
	return all
}

// expand fills in the variables of a word. One that the call does not set may come from
// the project's env file too, since the user's shell often has what that holds.
func (s *search) expand(word string) string {
	if shell.Known(word) {
		return word
	}
	return s.merged().Expand(withReferences(word))
}

// withReferences writes the placeholders in a word as ${NAME}.
func withReferences(word string) string {
	for _, name := range shell.Variables(word) {
		word = strings.ReplaceAll(word, shell.Unknown(name), "${"+name+"}")
	}
	return shell.Show(word)
}

// originOf returns where the last variable in a word is set, or "" if the call says it all.
func (s *search) originOf(word string) string {
	for _, name := range slices.Backward(shell.Variables(word)) {
		for _, l := range s.layers {
			if _, set := l.variables[name]; set {
				return l.show(name)
			}
		}
	}
	return ""
}

// ofApplication returns the database that the topmost layer to name one gives an application.
func (s *search) ofApplication() (datasource.Source, bool) {
	sources := datasource.FromVariables(s.merged())
	slices.SortStableFunc(sources, func(a, b datasource.Source) int { return s.rank(b) - s.rank(a) })
	for _, l := range s.layers {
		for _, source := range sources {
			isFit := s.rank(source) > otherVariable || s.rank(source) == otherVariable && !l.inherited
			isTestsOwn := s.rank(source) == testVariable // which no other layer's DATABASE_URL displaces
			if _, set := l.variables[source.Variable]; isFit && (set || isTestsOwn) {
				source.Origin = s.originOf(shell.Unknown(source.Variable))
				return source, true
			}
		}
		if value, set := l.variables["DATABASE_URL"]; set && !l.inherited { // to something that cannot be read
			if name, isReference := strings.CutPrefix(value, "${"); isReference {
				s.labels = append(s.labels, strings.TrimSuffix(name, "}"))
			}
			return datasource.Source{}, false
		}
	}
	return s.ofFramework()
}

// How likely a variable is to hold the database that an application uses.
const (
	spareVariable = iota // as PROD_DATABASE_URL, which is only kept at hand
	otherVariable        // as SHOP_DB_URL
	usualVariable        // as DB_HOST
	mainVariable         // DATABASE_URL
	testVariable         // as TEST_DATABASE_URL, in a run of tests
)

func (s *search) rank(source datasource.Source) int {
	const (
		usual text.Words = `database db url uri dsn host name connection string postgres postgresql pg mysql mongo mongodb
			prisma sqlalchemy spring datasource turso`
		spare text.Words = "prod production live staging stage remote shadow replica backup old test tests testing redis"
	)
	parts := text.Parts(source.Variable)
	isUnusual := func(part string) bool { return !usual.Has(part) }
	switch {
	case source.Engine == "redis" || source.Engine == "rediss":
		return spareVariable
	case s.testing && slices.Contains(parts, "test"):
		return testVariable
	case spare.HasAny(parts):
		return spareVariable
	case source.Variable == "DATABASE_URL":
		return mainVariable
	case slices.ContainsFunc(parts, isUnusual):
		return otherVariable
	}
	return usualVariable
}

// ofFramework returns the database in the settings of Rails or Django, for the application's environment.
func (s *search) ofFramework() (datasource.Source, bool) {
	if s.isGuest || !shell.Known(s.dir) {
		return datasource.Source{}, false
	}
	environment, _ := s.environment()
	if s.testing {
		environment = cmp.Or(environment, "test")
	}
	files := []string{s.dir + "/config/database.yml"}
	if fspath.Exists(s.dir + "/manage.py") {
		files, _ = filepath.Glob(s.dir + "/*/settings.py") // a folder's name may read as a bad pattern
	}
	for _, file := range files {
		for _, source := range datasource.ReadFile(filepath.ToSlash(file), s.ws.Env) {
			if source.Stage == "" || source.Stage == cmp.Or(environment, "development") {
				source.Origin = s.ws.Show(source.Origin)
				return source, true
			}
		}
	}
	return datasource.Source{}, false
}
