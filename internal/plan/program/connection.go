package program

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// A Client is how a program finds its database, besides by an address among its words.
type Client struct {
	Host, Database                 text.Words // flags that name them
	HostVariable, DatabaseVariable string     // that stand in for those flags
	Engine                         string     // as in [effect.Connection]
	Port, User, Password           text.Words // flags
	NamedByOperand                 bool       // its first operand is the database
	// FindHost stands in for Host where a server's name holds more than its host, or is an operand.
	FindHost func(*Call) string

	// Application is set for the tool of a framework, which takes the database from the application's settings.
	Application bool
	Layered     bool       // as in [effect.Connection]
	Settings    text.Words // files that may say which variable holds the address
}

var (
	postgresClient = &Client{
		Host: "-h --host", Database: "-d --dbname", NamedByOperand: true,
		HostVariable: "PGHOST", DatabaseVariable: "PGDATABASE",
		Engine: "postgres", Port: "-p --port", User: "-U --username",
	}
	mysqlClient = &Client{
		Host: "-h --host", Database: "-D --database", NamedByOperand: true, HostVariable: "MYSQL_HOST",
		Engine: "mysql", Port: "-P --port", User: "-u --user", Password: "-p --password",
	}
	// plainClient has the usual flags, and reads no settings.
	plainClient  = &Client{Host: "-h --host -S --server", Database: "-d --db --database"}
	layeredTool  = &Client{Application: true, Layered: true}
	ordinaryTool = &Client{Application: true}
)

func isOnDatabase(e effect.Effect) bool {
	return e.Realm == effect.Database || e.Kind == effect.Update || e.Kind == effect.Migrate || e.Kind == effect.Test
}

// connection returns what the call says about its database.
func (c *Call) connection() *effect.Connection {
	client := cmp.Or(c.top.Client, &Client{Application: c.top.Place == nil})
	if c.Inline { // its program stands for any driver
		client = ordinaryTool
	}
	const environmentFlags text.Words = "-e --env --environment --settings --ds --mode"
	k := &effect.Connection{
		Host: c.Value(client.Host), Database: c.Value(client.Database),
		HostVariable: client.HostVariable, DatabaseVariable: client.DatabaseVariable,
		Engine: client.Engine, Port: c.Value(client.Port), User: c.Value(client.User), Password: c.Value(client.Password),
		Application: client.Application, Layered: client.Layered, Loaded: c.loadedFiles(),
	}
	if client.FindHost != nil {
		k.Host = client.FindHost(c)
	}
	if client.NamedByOperand {
		k.Database = cmp.Or(k.Database, c.Operand(0))
	}
	if client.Application && !c.Inline {
		k.Environment = argv.Grammar{Whole: true, Valued: environmentFlags}.Parse(c.Args).Value(environmentFlags)
	}
	for _, word := range c.operandsAndValues() {
		if mayBeAddress(word) && !c.Inline {
			k.Addresses = append(k.Addresses, word)
		}
	}
	c.addFromCode(k, c.program())
	for file := range client.Settings.All() {
		if !c.Remote {
			c.addFromCode(k, c.onDisk(c.Abs(file)))
		}
	}
	return k
}

func mayBeAddress(word string) bool {
	first, _, _ := strings.Cut(word, " ")
	isDSN := strings.Contains(first, "=") && (strings.Contains(word, "host=") || strings.Contains(word, "dbname="))
	isDotNet := strings.Contains(first, "=") && strings.Contains(strings.ToLower(word), ";database=")
	return isDSN || isDotNet || text.Phrases("://|@tcp(").In(first) || shell.StartsUnknown(word)
}

// mongoHost also reads an operand such as host:port/database.
func mongoHost(c *Call) string {
	address := c.Operand(0)
	server, _, hasServer := strings.Cut(address, "/")
	if !hasServer || strings.Contains(address, "://") || strings.HasSuffix(address, ".js") {
		server = ""
	}
	return cmp.Or(c.Value("--host"), server)
}

// sqlServerHost reads [protocol:]host[\instance][,port], alone or in a connection string.
func sqlServerHost(c *Call) string {
	const serverKeys text.Words = "server datasource addr address networkaddress"
	given, server := c.Value("-S --server -serverinstance -connectionstring"), ""
	if !strings.Contains(given, "=") { // or else it may hold a password
		server = given
	}
	for pair := range strings.SplitSeq(given, ";") {
		key, value, isPair := strings.Cut(pair, "=")
		if isPair && serverKeys.Has(strings.ToLower(strings.ReplaceAll(key, " ", ""))) {
			server = strings.TrimSpace(value)
		}
	}
	if protocol, rest, _ := strings.Cut(server, ":"); text.Words("tcp lpc admin").Has(strings.ToLower(protocol)) {
		server = rest
	}
	host := server[:strings.IndexAny(server+",", `,\/`)]
	if text.Words(". (local) (localdb)").Has(strings.ToLower(host)) {
		return "localhost"
	}
	return host
}

func cassandraHost(c *Call) string { return c.Operand(0) }

// program returns the text of the program in another language that the call runs, or stands for a part of.
func (c *Call) program() string {
	command := c.Command
	for command.Inline && command.Source == "" && command.Parent != nil {
		command = command.Parent
	}
	return command.Source
}

// addFromCode adds the addresses, the variables for one, and the env files that a program's text mentions.
func (c *Call) addFromCode(k *effect.Connection, code string) {
	isSeparator := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`()[],;!", r) }
	for line := range strings.Lines(code) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
			continue
		}
		for _, word := range strings.FieldsFunc(line, isSeparator) {
			name := word[strings.LastIndexByte(word, '.')+1:]
			isVariable := name == strings.ToUpper(name) && text.Words("URL URI DSN").Has(name[max(0, len(name)-3):])
			switch {
			case strings.Contains(word, "://"):
				k.Addresses = append(k.Addresses, word)
			case isVariable && strings.Contains(line, "directUrl"): // which Prisma prefers for migrations
				k.Addresses = slices.Insert(k.Addresses, 0, shell.Unknown(name))
			case isVariable:
				k.Addresses = append(k.Addresses, shell.Unknown(name))
			case strings.HasPrefix(strings.TrimLeft(word, "./"), "env") && word[0] == '.' && !c.Remote:
				k.Loaded = append(k.Loaded, c.Abs(word))
			}
		}
	}
}

// loadedFiles returns the files on this machine that the line has sourced, or read into variables or for a wrapper.
func (c *Call) loadedFiles() (files []string) {
	add := func(from *Call, words []string) {
		if !from.Remote {
			files = append(files, text.Map(words, from.Abs)...)
		}
	}
	for _, command := range c.before() {
		switch earlier := c.call(command); {
		case earlier.Program == "source" || earlier.Program == ".":
			add(earlier, earlier.Args)
		case earlier.CapturedBy != "" && earlier.entry.Reader != nil:
			add(earlier, slices.Concat(earlier.entry.Reader.files(earlier), earlier.Inputs))
		}
	}
	for command := c.Command; command != nil && len(c.line.Commands) > 0; command = command.Parent {
		starter := c.call(command)
		own := starter.ownWords()
		loaded := own.Values("--env-file --env-file-if-exists --envfile --dotenv-path")
		if w := starter.entry.Wrapper; w != nil {
			loaded = append(loaded, own.Values(w.Loads)...)
		}
		slices.Reverse(loaded) // of several, the first wins
		add(starter, loaded)
	}
	return files
}
