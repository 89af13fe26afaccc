package datasource

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"grapnel/internal/base/text"
)

// Parse reads the address of a database: a URL as Prisma, SQLAlchemy, Rails or JDBC spell it, libpq's
// `host=… dbname=…`, or Go's `user@tcp(host)/name`. It reports false for anything else, such as a web address.
func Parse(address string) (Source, bool) {
	address = strings.TrimSpace(address)
	for _, wrapper := range []string{"jdbc:", "r2dbc:", "pool:"} {
		address = strings.TrimPrefix(address, wrapper)
	}
	scheme, rest, _ := strings.Cut(address, ":")
	isScheme := !strings.ContainsAny(scheme, "= @")
	switch engine := engineOfScheme(scheme); {
	case isScheme && engine == SQLite:
		file, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(rest, "///"), "//"), "?")
		return Source{Engine: SQLite, File: file}, true
	case isScheme && strings.HasPrefix(rest, "//"):
		return parseURL(engine, rest[len("//"):]), engine != ""
	case strings.Contains(address, "@tcp(") || strings.Contains(address, "@unix("):
		return parseURL(MySQL, address), true
	}
	return parseKeywords(address)
}

func engineOfScheme(scheme string) string {
	const others text.Words = `mongodb redis rediss valkey sqlserver mssql oracle cockroachdb clickhouse
		libsql cassandra neo4j couchdb snowflake redshift prisma`
	name, _, _ := strings.Cut(strings.ToLower(scheme), "+")
	switch {
	case name == "file":
		return SQLite
	case others.Has(name):
		return name
	}
	return engineIn(name)
}

// parseURL reads what follows `scheme://`. Unlike net/url it takes a password that nobody escaped, as most drivers do.
func parseURL(engine, rest string) Source {
	s := Source{Engine: engine}
	if at := endOfLogin(rest); at >= 0 {
		user, password, _ := strings.Cut(rest[:at], ":")
		s.User, s.Password, rest = unescape(user), unescape(password), rest[at+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	host, name, _ := strings.Cut(rest, "/")
	if strings.HasPrefix(rest, "tcp(") || strings.HasPrefix(rest, "unix(") {
		_, rest, _ = strings.Cut(rest, "(")
		host, name, _ = strings.Cut(rest, ")/")
	}
	host, properties, _ := strings.Cut(host, ";")
	s.setHost(unescape(host))
	s.Name = unescape(strings.TrimSuffix(name, "/"))
	for pair := range strings.FieldsFuncSeq(query+"&"+properties, func(r rune) bool { return r == '&' || r == ';' }) {
		key, value, _ := strings.Cut(pair, "=")
		s.set(key, unescape(value))
	}
	return s
}

// endOfLogin returns where the @ before the host stands, or -1. Both a password and a query may hold another.
func endOfLogin(rest string) int {
	if slash := strings.IndexByte(rest, '/'); slash >= 0 {
		if query := strings.IndexByte(rest[slash:], '?'); query >= 0 {
			rest = rest[:slash+query]
		}
	}
	return strings.LastIndexByte(rest, '@')
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// HostOf returns the host of a server as a client is told it: alone, before a port, or in a URL of any scheme.
func HostOf(server string) string {
	if _, rest, isURL := strings.Cut(server, "://"); isURL {
		return parseURL("", rest).Host
	}
	var s Source
	s.setHost(server)
	return s.Host
}

// setHost takes a host that may end in a port. A list of hosts stays whole.
func (s *Source) setHost(host string) {
	if IsSocket(host) || strings.Contains(host, ",") {
		s.Host = host
		return
	}
	if hasPort := strings.Count(host, ":") == 1 || strings.Contains(host, "]:"); hasPort {
		colon := strings.LastIndexByte(host, ':')
		s.SetPort(host[colon+1:])
		host = host[:colon]
	}
	s.Host = strings.Trim(host, "[]")
}

// SetPort takes a port as it is written. An empty one changes nothing.
func (s *Source) SetPort(port string) {
	if number, err := strconv.ParseUint(port, 10, 16); err == nil {
		s.Port = int(number)
	} else if port != "" {
		s.Port = UnknownPort
	}
}

// set takes a setting that says where the database is or who logs in. It drops every other.
func (s *Source) set(key, value string) {
	switch strings.ToLower(strings.TrimSpace(key)) {
	case "host", "hostaddr", "server", "socket", "unix_socket", "socketpath":
		if s.IsLocal() { // of two hosts, the other machine counts
			s.setHost(cmp.Or(value, s.Host))
		}
	case "port":
		s.SetPort(value)
	case "user", "username", "user id", "uid":
		s.User = value
	case "password", "pwd":
		s.Password = value
	case "dbname", "database", "databasename":
		s.Name = value
	}
}

// parseKeywords reads libpq's pairs, which spaces divide, and those of .NET, which semicolons divide.
func parseKeywords(address string) (Source, bool) {
	var s Source
	divides := func(r rune) bool { return r == ';' }
	if !strings.Contains(address, ";") {
		quoted := false
		s.Engine, divides = Postgres, func(r rune) bool {
			quoted = quoted != (r == '\'')
			return unicode.IsSpace(r) && !quoted
		}
	}
	for pair := range strings.FieldsFuncSeq(address, divides) {
		key, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			return Source{}, false
		}
		s.set(key, strings.Trim(value, "' "))
	}
	return s, s.Name != ""
}

// InText returns the databases whose URLs stand in a text, such as a command.
func InText(s string) (sources []Source) {
	if !strings.Contains(s, "://") {
		return nil
	}
	divides := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`;|<>\\", r) }
	for word := range strings.FieldsFuncSeq(s, divides) {
		before, _, isURL := strings.Cut(word, "://")
		start := strings.LastIndexAny(before, "=(") + 1
		if source, ok := Parse(word[start:]); isURL && ok {
			source.Variable = strings.TrimSuffix(before[:start], "=")
			sources = append(sources, source)
		}
	}
	return sources
}
