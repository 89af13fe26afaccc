package datasource

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/base/lex"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

// Variables holds values by name, as written: one may refer to another.
type Variables map[string]string

// VariablesOf returns the variables of an environment.
func VariablesOf(env proc.Env) Variables {
	v := make(Variables, len(env))
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		v[name] = value
	}
	return v
}

// over returns the variables together with those of base that they do not set.
func (v Variables) over(base Variables) Variables {
	merged := make(Variables, len(v)+len(base))
	maps.Copy(merged, base)
	maps.Copy(merged, v)
	return merged
}

// Expand fills in $X, ${X}, ${X:-default} and Spring's ${X:default}. What is not set stays as written.
func (v Variables) Expand(s string) string {
	budget := 100 // of references, since they may form a cycle
	return v.expand(s, &budget)
}

func (v Variables) expand(s string, budget *int) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "$")
		if !found || *budget <= 0 {
			return out.String() + s
		}
		*budget--
		name, fallback, length := cutReference(rest)
		value, isSet := v[name]
		isOwnValue := strings.Contains(value, "$"+rest[:length]) // as in X=${X:-1}
		switch {
		case fallback != nil && (value == "" || isOwnValue):
			value = v.expand(*fallback, budget)
		case isSet && !isOwnValue:
			value = v.expand(value, budget)
		default:
			value = "$" + rest[:length]
		}
		out.WriteString(before + value)
		s = rest[length:]
	}
}

// cutReference reads what follows a dollar sign. The fallback is nil if there is none.
func cutReference(s string) (name string, fallback *string, length int) {
	if !strings.HasPrefix(s, "{") {
		length = lex.Span(s, text.IsNameByte)
		return s[:length], nil, length
	}
	end := lex.Closing(s)
	if end < 0 {
		return "", nil, 0
	}
	inside := lex.Cursor{Rest: s[1:end]}
	name = inside.While(func(c byte) bool { return text.IsNameByte(c) || c == '.' })
	if value := strings.TrimPrefix(inside.Rest, ":"); inside.Rest != "" && !strings.HasPrefix(value, "?") {
		value = strings.TrimLeft(value, "-=")
		fallback = &value
	}
	return name, fallback, end + 1
}

// The endings of the variables that together name one database, as DB_HOST and DB_NAME do.
const (
	hostEndings     text.Words = "HOST HOSTNAME SERVER SOCKET"
	nameEndings     text.Words = "DATABASE DATABASE_NAME DB_NAME DBNAME DB NAME"
	portEndings     text.Words = "PORT TCP_PORT"
	userEndings     text.Words = "USER USERNAME"
	passwordEndings text.Words = "PASSWORD PASS PWD"
	engineEndings   text.Words = "CONNECTION ENGINE DRIVER DIALECT ADAPTER TYPE CLIENT"

	stageVariables text.Words = "APP_ENV RAILS_ENV RACK_ENV MIX_ENV DJANGO_ENV FLASK_ENV ENVIRONMENT NODE_ENV"
)

// FromVariables returns the databases that variables name: first each address that one holds,
// as DATABASE_URL does, and then each that several give together, as DB_HOST and its kin do.
func FromVariables(v Variables) []Source { return v.sources(v) }

// sources is FromVariables for the databases in whose address one of own takes part.
func (v Variables) sources(own Variables) []Source {
	names := slices.Sorted(maps.Keys(own))
	var sources []Source
	var families []string
	for _, name := range names {
		if s, ok := v.address(name); ok {
			sources = append(sources, s)
		} else if prefix := familyOf(name); prefix != "" && !slices.Contains(families, prefix) {
			families = append(families, prefix)
		}
	}
	for _, prefix := range families {
		if s, ok := v.family(prefix); ok {
			sources = append(sources, s)
		}
	}
	_, stage := v.first("", stageVariables)
	for i := range sources {
		sources[i].Stage = stage
	}
	return sources
}

// address reads a variable that holds a whole address. Spring keeps the login beside it.
func (v Variables) address(name string) (Source, bool) {
	value := v[name]
	mayBeAddress := strings.Contains(value, "://") || strings.ContainsAny(value, ":=$") && isAboutDatabase(name)
	if !mayBeAddress {
		return Source{}, false
	}
	s, ok := Parse(v.Expand(value))
	if s.Engine == SQLite && !isAboutDatabase(name) { // a file: URL may be any file
		return Source{}, false
	}
	s.Variable = name
	if prefix, isURL := strings.CutSuffix(name, "URL"); isURL {
		v.addLogin(&s, strings.TrimSuffix(prefix, "JDBC_"))
	}
	if s.Engine == Postgres && s.Password == "" {
		s.Password = v["PGPASSWORD"]
	}
	return s, ok
}

func isAboutDatabase(name string) bool {
	const general text.Words = "db database datasource sql dsn"
	return engineIn(name) != "" || general.HasAny(words(name))
}

// familyOf returns the prefix of a variable that gives a part of an address, such as DB_ or PG, or else "".
func familyOf(name string) string {
	for _, endings := range []text.Words{hostEndings, nameEndings, portEndings, passwordEndings} {
		for ending := range endings.All() {
			prefix, found := strings.CutSuffix(name, ending)
			if found && (prefix == "PG" || strings.HasSuffix(prefix, "_")) && isAboutDatabase(prefix) {
				return prefix
			}
		}
	}
	return ""
}

func (v Variables) family(prefix string) (Source, bool) {
	hostVariable, host := v.first(prefix, hostEndings)
	nameVariable, name := v.first(prefix, nameEndings)
	_, port := v.first(prefix, portEndings)
	_, driver := v.first(prefix, engineEndings)
	s := Source{Name: name, Variable: cmp.Or(hostVariable, nameVariable)}
	s.setHost(host)
	s.SetPort(port)
	v.addLogin(&s, prefix)
	byPort := map[int]string{5432: Postgres, 3306: MySQL}
	s.Engine = cmp.Or(engineIn(driver), engineIn(prefix), strings.ToLower(driver), byPort[s.Port])
	if s.Engine == SQLite {
		s = Source{Engine: SQLite, File: name, Variable: nameVariable}
	}
	return s, s.Variable != ""
}

func (v Variables) addLogin(s *Source, prefix string) {
	_, user := v.first(prefix, userEndings)
	_, password := v.first(prefix, passwordEndings)
	s.User, s.Password = cmp.Or(s.User, user), cmp.Or(s.Password, password)
}

// first returns the first variable with a prefix and one of the endings that is not empty.
func (v Variables) first(prefix string, endings text.Words) (name, value string) {
	for ending := range endings.All() {
		if value = v.Expand(v[prefix+ending]); value != "" {
			return prefix + ending, value
		}
	}
	return "", ""
}
