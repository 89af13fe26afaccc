package script

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
)

const inMemory = ":memory:"

// databaseFile returns the file of the embedded database that a call opens, or "".
func databaseFile(c *call) string {
	location := c.argument(0, "database filename url")
	if location.kind == tableValue {
		location = c.option("filename storage url")
	}
	if rest, ok := strings.CutPrefix(location.text, "sqlite:"); ok {
		return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(rest, "//"), "/"), inMemory)
	}
	const openers text.Words = "Database DatabaseSync better-sqlite3"
	isEmbedded := c.comesFrom("sqlite sqlite3 aiosqlite duckdb") && text.Words("connect open new").Has(c.name)
	switch {
	case strings.Contains(location.text, inMemory), c.name == "PGlite":
		return inMemory
	case !isEmbedded && !openers.Has(c.name):
		return ""
	case !c.hasArguments():
		return inMemory
	case location.kind != stringValue || strings.Contains(location.text, unknown):
		return ""
	}
	return location.text
}

// database follows SQL that is given to a driver, and the calls of an ORM that empty or drop tables.
func (r *runner) database(c *call) (value, bool) {
	const (
		runners text.Words = `execute executemany executescript exec exec_driver_sql execute_sql execute_batch exec_query
			query raw run prepare do sql unsafe none $executeRaw $executeRawUnsafe $queryRaw $queryRawUnsafe`
		conditions text.Words = `where andWhere whereIn whereRaw whereNull filter filter_by
			eq in in_ lt lte gt gte like match is`
	)
	result, statement := c.result(), c.first()
	switch {
	case c.receiver.wipe != nil && conditions.Has(c.name):
		c.receiver.wipe.command = ""
	case runners.Has(c.name) && isSQL(statement.text):
		r.query(result.database, statement.text)
	case runners.Has(c.name) && len(statement.reads) == 1 && strings.HasSuffix(statement.reads[0].arguments, ".sql'"):
		if result.database == "" {
			r.emit("psql -f" + statement.reads[0].arguments)
		} else if result.database != inMemory {
			r.emit("sqlite3", result.database).arguments += " <" + statement.reads[0].arguments
		}
	case text.Words("flushall flushdb").Has(strings.ToLower(c.name)):
		r.emit("redis-cli", strings.ToLower(c.name))
	case c.name == "call_command" && statement.isLiteral():
		r.emit("django-admin", texts(c.arguments)...)
	case dropsTables(c):
		r.query(result.database, "DROP TABLE "+tableName(c, result))
	case emptiesTable(c):
		result.wipe = r.query(result.database, "DELETE FROM "+tableName(c, result))
	default:
		return value{}, false
	}
	return result, true
}

func (r *runner) query(database, statement string) *line {
	switch database {
	case inMemory:
		return nil
	case "":
		return r.emit("psql -c", statement)
	}
	return r.emit("sqlite3", database, statement)
}

func isSQL(s string) bool {
	for s = strings.TrimSpace(s); strings.HasPrefix(s, "--"); s = strings.TrimSpace(s) {
		_, s, _ = strings.Cut(s, "\n")
	}
	const verbs text.Words = "select insert update delete drop truncate alter create with begin pragma set"
	end := strings.IndexAny(s, " \n\t;")
	return end > 0 && verbs.Has(strings.ToLower(s[:end]))
}

func dropsTables(c *call) bool {
	const always text.Words = `drop_all drop_table drop_tables drop_database drop_collection delete_collection dropTable
		dropTableIfExists dropAllTables dropDatabase dropCollection dropSchema dropSchemaIfExists`
	switch c.name {
	case "drop":
		return !c.isBare() && (!c.hasArguments() || c.owner() == "__table__")
	case "sync":
		return c.option("force").isTrue()
	case "synchronize":
		return c.first().isTrue()
	}
	return always.Has(c.name)
}

func emptiesTable(c *call) bool {
	isEmpty := func(v value) bool { return v.kind == tableValue && len(v.fields) == 0 }
	matchesAll := isEmpty(c.first()) || isEmpty(c.option("where"))
	isWhole := !c.hasArguments() && !c.comesFrom("where filter exclude find limit joins get")
	isModel := isCapitalized(c.owner())
	switch c.name {
	case "deleteMany", "delete_many":
		return matchesAll || !c.hasArguments()
	case "delete_all", "destroy_all":
		return isWhole && (isModel || text.Words("all unscoped").Has(c.owner()))
	case "each", "find_each": // as in User.find_each(&:destroy)
		return text.Words("destroy destroy! delete").Has(c.first().text) && (isModel || c.owner() == "all")
	case "destroy":
		return isEmpty(c.option("where")) || c.option("truncate").isTrue()
	case "deleteFrom", "truncate_tables":
		return true
	case "clear":
		return c.comesFrom("repository")
	case "truncate":
		return isWhole && (isModel || isQuery(c))
	case "delete", "del":
		return isWhole && isQuery(c) || buildsDelete(c)
	}
	return false
}

// isQuery reports whether a call's receiver stands for the rows of a table.
func isQuery(c *call) bool {
	namesTable := text.Words("from table db").Has(c.owner()) && c.receiver.subject != ""
	return !isAmazon(c) && (namesTable || c.comesFrom("objects query knex"))
}

// buildsDelete reports whether a call is Drizzle's db.delete(table) or SQLAlchemy's delete(Model).
func buildsDelete(c *call) bool {
	isDrizzle := c.comesFrom("drizzle") || c.owner() == "db" && strings.Contains(c.first().trail, "schema")
	return len(c.arguments) == 1 && (isDrizzle || c.owner() == "sqlalchemy")
}

// tableName returns the likeliest name of what a call wipes.
func tableName(c *call, result value) string {
	const helpers text.Words = "objects all unscoped query metadata __table__ collection schema result"
	if text.Words("drop_all sync synchronize").Has(c.name) {
		return "all_tables"
	}
	names := strings.Split(cmp.Or(c.first().trail, c.receiver.trail), ".")
	for _, name := range slices.Backward(append(names, result.subject)) {
		if syntax.ValidName(name) && !helpers.Has(name) {
			return name
		}
	}
	return "all_tables"
}
