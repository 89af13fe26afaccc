// Package place finds the database that an effect lands on, from what its program would really use: its
// words, its variables, the env files that it loads and its framework's settings. It connects to nothing.
package place

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
	"grapnel/internal/undo/datasource"
	"grapnel/internal/workspace"
)

// FindDatabases fills in the Place of each effect that has a Connection.
// It returns the databases that programs on this machine would connect to, but for those named as production.
func FindDatabases(ws *workspace.Workspace, effects []effect.Effect) (reached []datasource.Source) {
	for i := range effects {
		e := &effects[i]
		if e.Connection == nil {
			continue
		}
		s := newSearch(ws, e)
		source, found := s.find()
		e.Place = s.placeOf(source, found).Within(e.Place)
		source.Origin = ""
		isNamed := source.Engine != "" && source.Name != ""
		if isNamed && !e.Remote && Production(e.Place, nil) == "" && !slices.Contains(reached, source) {
			reached = append(reached, source)
		}
	}
	return reached
}

// Production returns the name which says that a place is production, or "".
// Marked reports whether the user has marked a name so, and may be nil.
func Production(p effect.Place, marked func(name string) bool) string {
	for _, label := range p.Labels {
		if datasource.IsProduction(label, marked) {
			return label
		}
	}
	if (datasource.Source{Name: p.Database}).IsProduction(marked) {
		return p.Database
	}
	return ""
}

// A search looks for the database of one effect.
type search struct {
	*effect.Connection
	ws      *workspace.Workspace
	dir     string
	testing bool // the effect is a run of tests
	// isGuest is set if it runs in a container or on another machine, where our files and variables say nothing.
	isGuest bool

	layers []layer  // from the one that wins
	labels []string // the names of variables that hold an address which cannot be read
}

func newSearch(ws *workspace.Workspace, e *effect.Effect) *search {
	s := &search{Connection: e.Connection, ws: ws, dir: ws.Cwd, testing: e.Kind == effect.Test, isGuest: e.Remote}
	var own map[string]string
	if e.Command != nil {
		s.dir, own = e.Command.Dir, e.Command.Variables()
	}
	s.load(own)
	return s
}

func (s *search) placeOf(source datasource.Source, found bool) effect.Place {
	if source.Engine == datasource.SQLite { // a file is this machine's, whatever its name says
		return effect.Place{Test: s.isForTests(path.Base(source.File))}
	}
	place := effect.Place{Source: source.Origin, Labels: s.labels, Database: source.Name}
	if s.isRemote(source.Host) {
		place.Remote, place.Name = true, source.Host
	}
	if !datasource.IsSocket(source.Host) {
		place.Labels = append(place.Labels, source.Host, source.Variable)
	}
	environment, choosesDatabase := s.environment()
	if choosesDatabase || !s.testing && (!found || place.Remote) {
		place.Labels = append(place.Labels, environment)
	}
	if place.Remote { // as .env.production does
		place.Labels = append(place.Labels, path.Base(source.Origin))
	}
	place.Labels = append(place.Labels, s.Others...)
	isByConvention := !found && choosesDatabase && environment == "test"
	isHostKnown := !strings.Contains(source.Host, "$")
	place.Test = !place.Remote && isHostKnown && (isByConvention || s.isForTests(source.Name))
	return place
}

// isForTests reports whether the databases that are affected are all named for tests.
func (s *search) isForTests(connected string) bool {
	affected := slices.Clone(s.Others)
	if !s.DropsOnly {
		affected = append(affected, connected)
	}
	return !slices.ContainsFunc(affected, func(name string) bool { return !datasource.Source{Name: name}.IsTest() })
}

// isRemote reports whether a host is known to be another machine. Those that Compose gives its services are not.
func (s *search) isRemote(host string) bool {
	const services text.Words = `db database postgres postgresql pg mysql mariadb mongo mongodb redis
		host.docker.internal host.containers.internal`
	isNeighbour := s.isGuest && !strings.ContainsAny(host, ".:")
	return !datasource.IsLocal(host) && !services.Has(host) && !isNeighbour && !strings.Contains(host, "$")
}

// find returns the database, if one is found, with the file or variable that names it as its Origin.
func (s *search) find() (datasource.Source, bool) {
	hasOutput := false
	for _, address := range s.Addresses {
		if source, ok := datasource.Parse(s.expand(address)); ok && (source.Engine != "redis" || !s.Application) {
			source.Origin = s.originOf(address)
			if variables := shell.Variables(address); len(variables) == 1 {
				source.Variable = variables[0]
			}
			return source, true
		}
		if !s.Application { // the name may be all that can be known, as in psql "$PROD_URL"
			s.labels = append(s.labels, shell.Variables(address)...)
			hasOutput = hasOutput || isOutput(address)
		}
	}
	if s.Application || hasOutput && len(s.Loaded) > 0 {
		return s.ofApplication()
	}
	host, origin := s.given(s.Host, s.HostVariable)
	name, _ := s.given(s.Database, s.DatabaseVariable)
	source := datasource.Source{Engine: s.Engine, Host: datasource.HostOf(host), Name: name, Origin: origin}
	if s.DropsOnly && name == "" {
		source.Name = s.Others[0]
	}
	s.addLogin(&source)
	return source, true
}

// isOutput reports whether a word is what another command prints.
func isOutput(word string) bool { return shell.StartsUnknown(word) && shell.Variables(word) == nil }

// addLogin fills in the rest of what a client is given by its flags and variables.
func (s *search) addLogin(source *datasource.Source) {
	portVariable, userVariable, passwordVariable := "PGPORT", "PGUSER", "PGPASSWORD"
	if s.Engine == datasource.MySQL {
		portVariable, userVariable, passwordVariable = "MYSQL_TCP_PORT", "", "MYSQL_PWD"
	}
	source.User, _ = s.given(s.User, userVariable)
	source.Password, _ = s.given(s.Password, passwordVariable)
	port, _ := s.given(s.Port, portVariable)
	source.SetPort(port)
}

// given returns the value of a flag, or else of the variable that stands in for it, and where that comes from.
func (s *search) given(flag, variable string) (value, origin string) {
	if flag != "" {
		return s.expand(flag), s.originOf(flag)
	}
	for _, l := range s.layers {
		if value, set := l.variables[variable]; set && !l.isOwnFile {
			return s.expand(value), cmp.Or(l.origin, l.show(variable))
		}
	}
	return "", ""
}
