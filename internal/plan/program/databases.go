package program

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

var (
	managesDatabases = &Service{Realm: effect.Database, Depth: 3, Verbs: "reset"}
	readsSQLFiles    = argv.Grammar{Valued: "-f --file"}
	postgresFlags    = argv.Grammar{Valued: "-h --host -p --port -U --username -d --dbname --maintenance-db"}
)

var databasePrograms = []Program{
	{
		Names: "psql pgcli", Effects: runSQL, Client: postgresClient,
		Flags: argv.Grammar{Valued: `-c --command -f --file -d --dbname -h --host -p --port -U --username -v -o
			-F -P -L -R -T`},
	},
	{
		Names: "mysql mariadb mycli", Effects: runSQL, Client: mysqlClient,
		Flags: argv.Grammar{Valued: "-e --execute -u --user -h --host -P --port -D --database -S", Attached: "-p"},
	},
	{
		Names: "sqlite sqlite3 litecli duckdb", Effects: runEmbeddedSQL, Client: plainClient,
		Flags: argv.Grammar{Whole: true, Valued: "-c -cmd -separator -init -f"},
	},
	{
		Names: "sqlcmd", Flags: argv.Grammar{Valued: "-Q -q -i -S --server -d -U -P"}, Effects: runSQL,
		Client: &Client{FindHost: sqlServerHost, HostVariable: "SQLCMDSERVER", Database: "-d"},
	},
	{
		Names: "invoke-sqlcmd", Effects: runSQL,
		Client: &Client{FindHost: sqlServerHost, HostVariable: "SQLCMDSERVER", Database: "-database"},
		Flags:  argv.Grammar{Cmdlet: true, Valued: "-serverinstance -connectionstring -database -inputfile -query"},
	},
	{
		Names: "cqlsh", Effects: runSQL,
		Client: &Client{FindHost: cassandraHost, HostVariable: "CQLSH_HOST", Database: "-k --keyspace"},
		Flags: argv.Grammar{Valued: `-e --execute -f --file -k --keyspace -u --username -p --password --cqlshrc
			--credentials --cqlversion --encoding --connect-timeout --request-timeout --protocol-version`},
	},
	{
		Names: "sqlplus usql clickhouse clickhouse-client cockroach trino presto cypher-shell",
		Flags: argv.Grammar{Valued: "-f --file -h --host --server -d --database"}, Effects: runSQL, Client: plainClient,
	},
	{Names: "snowsql snow", Flags: readsSQLFiles, Effects: runSQL, Place: inCloud},
	{Names: "influx", Flags: readsSQLFiles, Effects: runSQL, Service: managesDatabases, Client: plainClient},
	{Names: "turso neonctl neon pscale", Flags: readsSQLFiles, Effects: runSQL, Service: managesDatabases, Place: inCloud},
	{
		Names: "supabase", Flags: readsSQLFiles, Effects: runSQL, Service: managesDatabases, Place: onSupabase,
		Phrases: []Phrase{
			{When: "stop,--no-backup", Destroys: effect.Database, Dropping: "--no-backup"},
			{When: "db migration,push up down", Does: effect.Migrate},
		},
	},
	{Names: "convex", Phrases: []Phrase{{When: "import,--replace --replace-all", Destroys: effect.Database}}},
	{Names: "etcdctl", Service: managesDatabases, Client: plainClient},
	{Names: "atlas", Service: managesDatabases, Phrases: []Phrase{
		{When: "migrate schema,apply down", Does: effect.Migrate},
	}},
	{
		Names: "mysqladmin mariadb-admin", Service: managesDatabases, Client: mysqlClient,
		Flags: argv.Grammar{Valued: "-h --host -u --user -P --port", Attached: "-p"}, Sub: []Program{{Names: "drop create"}},
		Phrases: []Phrase{{When: "shutdown", Does: effect.Stop}},
	},
	{
		Names: "mongo mongosh", Effects: runInConsole, Client: &Client{FindHost: mongoHost, NamedByOperand: true},
		Flags: argv.Grammar{Valued: "--eval -f --file --host --port -u --username -p --password --authenticationDatabase"},
	},
	{
		Names: "redis-cli valkey-cli keydb-cli", Effects: runRedisCommand, Client: &Client{Host: "-h"},
		Flags: argv.Grammar{Valued: "-h -p -a -n -u --user --pass --pattern"},
		Phrases: []Phrase{
			{When: "flushall flushdb shutdown", Unless: "get set keys help exists", Destroys: effect.Database},
			{When: "del unlink," + suppliedWord, Destroys: effect.Database},
		},
	},
	{
		Names: "mongorestore mongoimport", Flags: argv.Grammar{Valued: "-h --host -d --db"}, Client: plainClient,
		Phrases: []Phrase{{When: "--drop", Destroys: effect.Database}, {Does: effect.Migrate}},
	},
	{Names: "dropdb", Flags: postgresFlags, Client: postgresClient, Phrases: []Phrase{{Destroys: effect.Database}}},
	{
		Names: "dropuser pg_dropcluster pg_resetwal", Flags: postgresFlags, Phrases: []Phrase{{Destroys: effect.Database}},
		Client: &Client{Host: "-h --host", HostVariable: "PGHOST"}, // its operand is no database
	},
	{
		Names: "pg_restore", Flags: postgresFlags,
		Client: &Client{
			Host: "-h --host", Database: "-d --dbname", HostVariable: "PGHOST", Port: "-p --port", User: "-U --username",
			Engine: "postgres",
		},
		Phrases: []Phrase{
			{When: "--clean -c", Destroys: effect.Database},
			{Unless: "-l --list -f --file", Does: effect.Migrate},
		},
	},
}

// A passage is code that a client is given, and the file that holds it, if any.
type passage struct{ code, file string }

// passages returns all that may be code: the call's input, its words, and the files that it reads statements from.
func (c *Call) passages() []passage {
	all := []passage{{code: c.Stdin}}
	for _, word := range c.operandsAndValues() {
		all = append(all, passage{code: word})
	}
	named := c.Values("-f --file -i -init -inputfile")
	for _, p := range all {
		named = append(named, includedSQL(p.code)...)
	}
	for _, word := range c.Operands {
		if path.Ext(word) == ".js" {
			named = append(named, word)
		}
	}
	files := c.inputFiles()
	if !c.Remote {
		files = slices.Concat(files, text.Map(named, c.Abs))
	}
	for _, file := range files {
		code, written := c.line.Written[file]
		if !written {
			code = c.onDisk(file) // a dump is too large, and is not looked at
		}
		all = append(all, passage{code, file})
	}
	return all
}

// operandsAndValues returns every word of the call that is no subcommand and no flag's name.
func (c *Call) operandsAndValues() []string {
	return slices.Concat(c.Operands, text.Map(c.Flags, func(f argv.Flag) string { return f.Value }))
}

// query records the gravest statement that find sees in the call's passages. The database may be a file.
func (c *Call) query(find func(code string) statement, database string) {
	if c.isTrial() {
		return
	}
	var gravest statement
	var from string
	k := c.connection()
	k.DropsOnly = true
	for _, p := range c.passages() {
		if found := find(p.code); found.isGraverThan(gravest) {
			gravest, from = found, p.file
		}
		k.Others = append(k.Others, otherDatabases(p.code)...)
		k.DropsOnly = k.DropsOnly && dropsOnlyDatabases(p.code)
	}
	if gravest.kind == "" {
		return
	}
	e := gravest.effect(from)
	e.Path, e.Named, e.Connection = database, database, k
	k.DropsOnly = k.DropsOnly && len(k.Others) > 0
	if database != "" {
		e.Connection = &effect.Connection{Addresses: []string{"file:" + database}}
	}
	c.emit(e)
}

func runSQL(c *Call) { c.query(gravestSQL, "") }

func runEmbeddedSQL(c *Call) {
	find := func(code string) statement {
		if strings.HasPrefix(code, ".restore ") {
			return statement{effect.Destroy, code}
		}
		return gravestSQL(code)
	}
	if file := c.Operand(0); file != "" && file != ":memory:" {
		c.query(find, fspath.Real(c.Abs(file)))
	}
}

func runInConsole(c *Call) { c.query(gravestCall, "") }

// queryInCode records the rows that a program changes through an ORM. The script readers see only what it wipes.
func (c *Call) queryInCode() {
	const serves text.Phrases = ".listen(|Bun.serve(|Deno.serve(|Flask(|FastAPI("
	isConsole := c.top.Client != nil
	if found := changingCall(c.Source, isConsole); found.kind != "" && !serves.In(c.Source) {
		c.emit(found.effect(""))
	}
}

func runRedisCommand(c *Call) {
	const changes text.Words = `del unlink getdel getset set setex psetex setrange mset append incr incrby incrbyfloat
		decr decrby expire pexpire expireat rename hset hmset hdel hincrby hincrbyfloat lset lpop rpop lrem ltrim lmove
		srem spop smove zrem zincrby zpopmin zpopmax zremrangebyscore zremrangebyrank xdel xtrim json.set json.del`
	switch command := strings.ToLower(c.Operand(0)); {
	case text.Words("flushall flushdb").HasAny(text.Parts(c.Stdin)):
		c.destroy(effect.Database, "empties a Redis database")
	case changes.Has(command):
		c.emit(statement{effect.Update, strings.ToUpper(command)}.effect(""))
	}
}

// onSupabase tells the calls that reach the linked project from those for the stack on this machine.
func onSupabase(c *Call) effect.Place {
	const hosted text.Words = "push deploy secrets projects branches"
	if c.Has("--local --db-url") || !c.Has("--linked --project-ref") && !hosted.HasAny(c.Operands) {
		return effect.Place{}
	}
	return inCloud(c)
}
