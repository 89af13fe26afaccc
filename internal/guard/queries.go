package guard

import (
	"slices"
	"strings"
	"unicode"

	"grapnel/internal/fspath"
	"grapnel/internal/rule"
	"grapnel/internal/shell"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

const (
	sqlClients text.Words = `psql pgcli mysql mariadb mycli sqlite sqlite3 litecli duckdb sqlcmd sqlplus usql clickhouse clickhouse-client
		cockroach cqlsh snowsql snow bq trino presto influx turso wrangler prisma supabase cypher-shell invoke-sqlcmd`
	// Clients that take statements in a programming language.
	scriptClients text.Words = "mongo mongosh rails gitlab-rails"
	redisClients  text.Words = "redis-cli valkey-cli keydb-cli"
)

// checkQuery looks at the statements that a database client is given.
func (j *judgement) checkQuery(c *shell.Command) {
	var find func(string) string
	switch {
	case sqlClients.Has(c.Name) && !j.isScratchDatabase(c):
		find = destructiveSQL
	case scriptClients.Has(c.Name):
		find = destructiveCall
	case redisClients.Has(c.Name) && text.Words("flushall flushdb").HasAny(text.Parts(c.Stdin)):
		j.Object(rule.Database, c, "this empties a Redis database.")
		return
	default:
		return
	}
	check := func(source *shell.Command, code string) {
		if statement := find(code); statement != "" {
			j.Object(rule.Database, source, "this destroys data with `%s`.", text.Line(statement, 100))
		}
	}
	check(c, c.Stdin)
	for _, arg := range c.Args {
		if flag, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(flag, "--") {
			arg = value
		} else if strings.HasPrefix(arg, "-c") || strings.HasPrefix(arg, "-e") {
			arg = arg[2:]
		}
		check(c, arg)
	}
	for _, file := range j.inputFiles(c) {
		if code, ok := j.Written[file]; ok {
			check(c, code)
			continue
		}
		code, _ := fspath.Read(file, shell.MaxSize) // a dump is too large, and is not looked at
		check(&shell.Command{Script: file}, string(code))
	}
}

// inputFiles returns the local files that a client reads statements from.
func (j *judgement) inputFiles(c *shell.Command) (files []string) {
	if source := j.Source(c.Stdin); source != nil && source.Name == "cat" && !source.Remote {
		for _, file := range source.Args {
			files = append(files, source.Abs(file))
		}
	}
	if c.Remote {
		return files
	}
	for _, file := range append(c.Inputs(), shell.ParseArgs(c.Args, "-f --file").Values("-f --file")...) {
		files = append(files, c.Abs(file))
	}
	return files
}

// isScratchDatabase reports whether an embedded database is in memory or in a temp folder.
func (j *judgement) isScratchDatabase(c *shell.Command) bool {
	if !text.Words("sqlite sqlite3 duckdb").Has(c.Name) {
		return false
	}
	file := shell.ParseArgs(c.Args, "-c -cmd -separator").Operand(0)
	zone, _ := j.ws.Locate(fspath.Real(c.Abs(file)))
	return file == "" || file == ":memory:" || zone == workspace.Temp && !c.Remote
}

// codeOnly blanks out the strings in code, and its comments: from lineComment to the line's end, and between /* and */.
func codeOnly(code, lineComment string) string {
	var out strings.Builder
	for code != "" {
		switch c := code[0]; {
		case strings.HasPrefix(code, lineComment):
			_, code, _ = strings.Cut(code, "\n")
		case strings.HasPrefix(code, "/*"):
			_, code, _ = strings.Cut(code, "*/")
		case c == '\'' || c == '"':
			_, code, _ = strings.Cut(code[1:], code[:1])
			out.WriteString("…")
		default:
			out.WriteByte(c)
			code = code[1:]
			continue
		}
		out.WriteByte(' ')
	}
	return out.String()
}

// destructiveSQL returns the first statement that destroys data wholesale, or "".
func destructiveSQL(code string) string {
	const holdsData text.Words = "table database schema keyspace measurement bucket owned tablespace user role"
	for statement := range strings.SplitSeq(codeOnly(code, "--"), ";") {
		var lines []string // without the client's own commands
		for line := range strings.Lines(statement) {
			if line = strings.TrimSpace(line); !strings.HasPrefix(line, `\`) && !strings.HasPrefix(line, ".") {
				lines = append(lines, line)
			}
		}
		statement = strings.Join(lines, " ")
		words := strings.Fields(strings.ToLower(statement))
		for len(words) > 0 && text.Words("do $$ begin").Has(words[0]) {
			words = words[1:]
		}
		if len(words) < 2 {
			continue
		}
		where, drop := slices.Index(words, "where"), slices.Index(words, "drop")
		everyRow := where < 0 || text.Words("1 1=1 true").Has(strings.Join(words[where+1:], ""))
		switch verb := words[0]; {
		case verb == "drop" && (holdsData.Has(words[1]) || slices.Contains(words, "cascade")), verb == "truncate",
			verb == "delete" && everyRow && slices.Contains(words, "from"),
			verb == "update" && everyRow && slices.Contains(words, "set"),
			verb == "match" && everyRow && slices.Contains(words, "delete") && !strings.Contains(statement, "{"),
			verb == "alter" && drop > 0 && drop+1 < len(words) && !text.Words("constraint default not index key foreign primary check").Has(words[drop+1]):
			return statement
		}
	}
	return ""
}

// destructiveCall returns the first call of a method that destroys data wholesale, or "".
func destructiveCall(code string) string {
	const methods text.Words = "drop dropDatabase deleteMany remove destroy_all delete_all"
	for _, after := range strings.Split(codeOnly(code, "//"), ".")[1:] {
		end := strings.IndexFunc(after+" ", func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })
		if methods.Has(after[:end]) {
			return after[:end]
		}
	}
	return ""
}
