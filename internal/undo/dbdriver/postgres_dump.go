package dbdriver

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

func (p *postgres) dumpSchema() (dump, outline string, err error) {
	extension := p.value("select min(extname) from pg_extension where extname in ('timescaledb', 'citus')")
	if extension != "" {
		return "", "", fail("", "it uses %s, whose tables undo cannot rebuild", extension)
	}
	snapshot := p.value("select pg_export_snapshot()")
	views := p.column("select c.oid::regclass " + ownRelations + " and relkind = 'm' and relispopulated order by c.oid")
	if p.err != nil {
		return "", "", p.err
	}
	if dump, err = p.runTool(p.tool(snapshot)); err != nil {
		return "", "", err
	}
	const varying text.Phrases = `\restrict |\unrestrict |\connect |\encoding |-- Dumped from |-- Dumped by `
	dump = strings.Join(slices.DeleteFunc(text.Lines(dump), varying.Start), "")
	for _, view := range views {
		dump += fmt.Sprintf("%s%s; Type: %s; \n--\nREFRESH MATERIALIZED VIEW %s;\n",
			entryStart, text.Line(view, 200), refreshKind, view)
	}
	entries := entriesOf(dump)
	if len(entries) == 0 || entries[0].kind != databaseKind {
		return "", "", errUnknownDump
	}
	return dump, outlineOf(entries), nil
}

func (p *postgres) tool(snapshot string) dumpTool {
	folders := func(version string) []string {
		return []string{
			"/usr/lib/postgresql/" + version + "/bin", "/usr/pgsql-" + version + "/bin",
			"/opt/homebrew/opt/postgresql@" + version + "/bin", "/usr/local/opt/postgresql@" + version + "/bin",
			"/Applications/Postgres.app/Contents/Versions/" + version + "/bin", "/Library/PostgreSQL/" + version + "/bin",
			"C:/Program Files/PostgreSQL/" + version + "/bin",
		}
	}
	major := strconv.Itoa(p.majorVersion())
	return dumpTool{
		names: []string{"pg_dump"}, preferred: folders(major),
		usual:   append(folders("*"), "/opt/homebrew/opt/libpq/bin", "/usr/local/opt/libpq/bin"),
		install: "the client programs of PostgreSQL " + major + " or later",
		command: func(at endpoint) ([]string, proc.Env) {
			host := at.address.String()
			if at.socket != "" {
				host = path.Dir(at.socket)
			}
			return []string{
					"--schema-only", "--create", "--no-subscriptions", "--no-password", "--encoding=UTF8",
					"--lock-wait-timeout=250", "--snapshot=" + snapshot,
				}, proc.Env{ // an argument would be read as a connection string if the name held an equals sign
					"PGHOST=" + host, "PGPORT=" + strconv.Itoa(at.port), "PGDATABASE=" + p.login.Name,
					"PGUSER=" + p.login.User, "PGPASSWORD=" + p.login.Password, "PGGSSENCMODE=disable",
				}
		},
	}
}

// An entry is one object of pg_dump's output.
type entry struct{ title, kind, sql string }

const (
	entryStart  = "\n--\n-- Name: "
	refreshKind = "MATERIALIZED VIEW DATA"
)

func entriesOf(dump string) (entries []entry) {
	for _, piece := range strings.Split(dump, entryStart)[1:] {
		title, sql, _ := strings.Cut(piece, "\n")
		_, kind, _ := strings.Cut(title, "; Type: ")
		kind, _, _ = strings.Cut(kind, ";")
		entries = append(entries, entry{title, kind, sql})
	}
	return entries
}

// statement returns the first of an entry's statements.
func (e entry) statement() string {
	first, _, _ := strings.Cut(e.sql, ";\n")
	return first
}

func outlineOf(entries []entry) string {
	var titles []string
	for _, e := range entries {
		if !e.isOfDatabase() {
			titles = append(titles, e.title)
		}
	}
	slices.Sort(titles)
	return digest(titles)
}

// isOfDatabase reports whether an entry makes or describes the database itself, and nothing in it.
func (e entry) isOfDatabase() bool {
	return strings.HasPrefix(e.kind, "DATABASE") || strings.HasPrefix(e.title, "DATABASE ")
}

// followsRows reports whether an entry is of a kind that pg_dump puts after the rows.
func (e entry) followsRows() bool {
	const kinds text.Phrases = `CONSTRAINT|CHECK CONSTRAINT|FK CONSTRAINT|INDEX|TRIGGER|EVENT TRIGGER|RULE|POLICY
ROW SECURITY|PUBLICATION|STATISTICS|` + refreshKind
	return kinds.Start(e.kind)
}

// mayRemain reports whether an entry is of a kind that dropAll leaves where it belongs to another role.
func (e entry) mayRemain() bool {
	const kinds text.Phrases = `SCHEMA|COMMENT|ACL|DEFAULT ACL|PUBLICATION|EVENT TRIGGER|CAST|SERVER|USER MAPPING
FOREIGN DATA WRAPPER|PROCEDURAL LANGUAGE|DATABASE PROPERTIES`
	return kinds.Start(e.kind)
}
