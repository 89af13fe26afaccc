package dbdriver

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

func (m *mysql) dumpSchema() (dump, outline string, err error) {
	if strings.HasPrefix(m.login.Name, "-") {
		return "", "", fail("", "its name would be read as an option")
	}
	if dump, err = m.runTool(m.tool()); err != nil {
		return "", "", err
	}
	// The first line names the tool's sandbox mode, and counters are parts of their own.
	dump = regexp.MustCompile(`\A/\*M?!999999.*\n`).ReplaceAllString(dump, "")
	dump = autoIncrement().ReplaceAllString(dump, "$1")
	dump = regexp.MustCompile(`(?m)^(DO|SELECT) SETVAL\(.*\n`).ReplaceAllString(dump, "")
	objects := objectsOf(dump)
	if len(objects) == 0 || objects[0].kind != databaseKind {
		return "", "", errUnknownDump
	}
	names := text.Map(objects, func(o object) string { return o.kind + " " + o.name })
	slices.Sort(names)
	return dump, digest(names), nil
}

func (m *mysql) tool() dumpTool {
	names, install := []string{"mysqldump", "mariadb-dump"}, "the client programs of MySQL"
	if m.isMariaDB() {
		names, install = []string{"mariadb-dump", "mysqldump"}, "the client programs of MariaDB"
	}
	return dumpTool{
		names: names, install: install,
		usual: []string{
			"/usr/local/mysql/bin", "/opt/homebrew/opt/m*/bin", "/usr/local/opt/m*/bin",
			"C:/Program Files/MySQL/*/bin", "C:/Program Files/MariaDB*/bin",
		},
		command: func(at endpoint) ([]string, proc.Env) {
			place := []string{"--protocol=tcp", "--host=" + at.address.String(), "--port=" + strconv.Itoa(at.port)}
			if at.socket != "" {
				place = []string{"--protocol=socket", "--socket=" + at.socket}
			}
			return slices.Concat([]string{"--no-defaults"}, place, []string{
				"--user=" + m.login.User, "--default-character-set=utf8mb4", "--no-data", "--routines", "--events",
				"--skip-comments", "--skip-add-drop-table", "--skip-lock-tables", "--no-tablespaces",
				// A tool takes the options that it knows, and passes over the others.
				"--loose-set-gtid-purged=OFF", "--loose-column-statistics=0", "--loose-get-server-public-key",
				"--databases", m.login.Name,
			}), proc.Env{"MYSQL_PWD=" + m.login.Password}
		},
	}
}

// An object is what one CREATE of mysqldump's output makes.
type object struct {
	kind, name string // the name is quoted
	table      string // of a trigger, quoted
	settings   []string
	sql        string
}

// The kinds of object that are treated apart.
const (
	databaseKind = "DATABASE"
	tableKind    = "TABLE"
	triggerKind  = "TRIGGER"
)

// statementsOf splits the output of mysqldump, which ends each statement at the end of a line.
func statementsOf(dump string) (statements []string) {
	delimiter, pending := ";", ""
	for line := range strings.Lines(dump) {
		if next, found := strings.CutPrefix(line, "DELIMITER "); found && strings.TrimSpace(pending) == "" {
			delimiter = strings.TrimSpace(next)
			continue
		}
		pending += line
		if statement, ended := strings.CutSuffix(strings.TrimSpace(pending), delimiter); ended {
			statements, pending = append(statements, statement), ""
		}
	}
	return statements
}

// objectsOf returns the objects of a dump in their order. A view comes once, without the stand-in that precedes it.
func objectsOf(dump string) (objects []object) {
	// A statement begins in comments that only some versions run, and may have a DEFINER with any words in quotes.
	creates := regexp.MustCompile("(?is)^(?:/\\*M?!\\d+ )?CREATE\\b(?:`[^`]*`|[^`])*?" +
		"\\b(DATABASE|TABLE|VIEW|TRIGGER|FUNCTION|PROCEDURE|EVENT|SEQUENCE)\\s+(?:/\\*.*?\\*/ |IF NOT EXISTS )?" +
		"(?:`[^`]*`\\.|\\w+\\.)?(`(?:[^`]|``)*`|\"[^\"]*\"|[^\\s(]+)")
	sets := regexp.MustCompile(
		`^(?:/\*M?!\d+ )?SET (?i:character_set_client|collation_connection|sql_mode|time_zone)\s*=[^@]*$`)
	var settings []string
	table := ""
	for _, statement := range statementsOf(dump) {
		if sets.MatchString(statement) {
			settings = append(settings, statement)
		}
		match := creates.FindStringSubmatch(statement)
		if match == nil {
			continue
		}
		o := object{kind: strings.ToUpper(match[1]), name: match[2], settings: settings, sql: statement}
		if o.kind == tableKind {
			table = o.name
		}
		if o.kind == triggerKind {
			o.table = table // the tool puts it after its table
		}
		objects = append(slices.DeleteFunc(objects, o.hasNameOf), o)
		settings = nil
	}
	return objects
}

func (o object) hasNameOf(other object) bool { return o.kind == other.kind && o.name == other.name }
func (o object) equals(other object) bool    { return o.hasNameOf(other) && o.sql == other.sql }
