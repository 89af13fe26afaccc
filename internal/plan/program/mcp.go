package program

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// An external is a call of an MCP tool. All that is known of it is its name and the names of its arguments.
type external struct {
	name           string   // of the server
	server, action []string // the words of each
	arguments      []call.Argument
}

// AnalyzeTool returns what a call of an MCP tool would do, as far as its names tell. It is never read-only.
func AnalyzeTool(tool call.Call, setting Setting) Result {
	split := max(0, strings.LastIndex(tool.Tool, "__"))
	name := strings.TrimPrefix(tool.Tool[:split], "mcp__")
	x := external{name, text.Parts(name), text.Parts(tool.Tool[split:]), tool.Arguments}
	for _, action := range x.values("action operation") { // of a tool that has several
		if !strings.Contains(action, " ") {
			x.action = append(x.action, text.Parts(action)...)
		}
	}
	a := analyze(setting, x.run)
	a.asTool(func(c *Call) {
		c.Remote = x.isRemote()
		x.query(c)
		x.useFiles(c)
		x.operate(c)
		c.request(x.first("method"), x.values("url uri endpoint"), x.first("body data"))
		if x.setsVisibility() {
			c.act(effect.Expose)
		}
		c.act(effect.Opaque)
	})
	return Result{Line: *a.line, Effects: a.effects}
}

// values returns the arguments whose names end in one of the words, as file_path and filePath end in path.
func (x external) values(words text.Words) (values []string) {
	for _, argument := range x.arguments {
		if parts := text.Parts(argument.Name); len(parts) > 0 && words.Has(parts[len(parts)-1]) {
			values = append(values, argument.Value)
		}
	}
	return values
}

func (x external) first(words text.Words) string { return append(x.values(words), "")[0] }

func (x external) mentions(words text.Words) bool {
	return words.HasAny(x.server) || words.HasAny(x.action)
}

func (x external) isRemote() bool {
	const elsewhere text.Words = "ssh remote container pod sandbox e2b github gitlab drive dropbox s3 ftp sftp"
	return x.mentions(elsewhere) || x.first("host owner bucket pod container") != ""
}

func (x external) setsVisibility() bool {
	changesRepository := text.Words("update edit set").HasAny(x.action) && text.Words("repo repository").HasAny(x.action)
	return changesRepository && x.values("private visibility") != nil
}

// run follows the commands and the code that the tool is given.
func (x external) run(a *analysis, p shell.Process) {
	a.outer = x.place()
	if x.isRemote() {
		p = p.Elsewhere()
	}
	if dir := x.first("cwd workdir directory"); dir != "" {
		p = p.In(dir)
	}
	for _, command := range x.values("command commands cmd commandline") {
		line := x.program(a, command) + command + " " + shell.Quote(x.values("args argv arguments"))
		if _, err := shell.Parse(line); err == nil { // many tools have commands of their own
			p.Shell(line)
		}
	}
	for _, language := range slices.Concat(text.Parts(x.first("language lang")), x.action, x.server) {
		if run := runnerFor(strings.NewReplacer("javascript", "js", "shell", "sh").Replace(language)); run != nil {
			run(p, strings.Join(x.values("code script"), "\n"))
			return
		}
	}
	if x.mentions("ide jupyter notebook") { // a kernel runs Python unless it says otherwise
		runnerFor("py")(p, strings.Join(x.values("code source"), "\n"))
	}
}

// program returns the program that the tool stands for, and a space, if a command leaves it out.
func (x external) program(a *analysis, command string) string {
	for _, word := range slices.Concat(x.action, x.server) {
		name := strings.NewReplacer("redis", "redis-cli", "kubernetes", "kubectl").Replace(word)
		entry := a.table.find(name)
		isClient := entry != nil && (entry.Service != nil || text.Words("git docker redis-cli").Has(name))
		if isClient && !x.isRemote() && !strings.HasPrefix(command, name+" ") {
			return name + " "
		}
	}
	return ""
}

func (x external) query(c *Call) {
	if x.mentions("search docs documentation lookup ask explain validate resolve") { // its query is prose, or is not run
		return
	}
	for _, code := range x.values("sql query queries statement statements stmt cypher mutation") {
		if found := gravestSQL(code); found.kind != "" {
			e := found.effect("")
			e.Connection = x.connection(c, code)
			c.emit(e)
		}
		c.mutate(code)
	}
}

type toolVerb struct {
	words text.Words
	op    call.Op
}

// toolVerbs say what a tool does to the paths that it is given. The first row that one of its words is in counts.
var toolVerbs = []toolVerb{
	{"list search find info stat tree exists status", call.Scan},
	{"delete remove rm destroy purge wipe erase trash unlink", call.Delete},
	{"move rename", call.Move},
	{"edit replace insert patch append update", call.Edit},
	{"write save create", call.Write},
	{"read get view cat open show upload", call.Read},
}

func (x external) useFiles(c *Call) {
	paths := x.values("path paths file files filename filepath source")
	i := slices.IndexFunc(toolVerbs, func(row toolVerb) bool { return row.words.HasAny(x.action) })
	for _, p := range paths {
		if i >= 0 && p != "" && (!c.Remote || toolVerbs[i].op == call.Read) {
			c.useFile(call.File{Op: toolVerbs[i].op, Path: p, To: x.first("destination"), Text: x.first("content text")})
		}
	}
	if text.Words("upload attach deploy").HasAny(x.action) {
		for _, p := range slices.Concat(paths, x.values("dir directory folder")) {
			local := *c
			local.Command = &shell.Command{Dir: c.Dir}
			local.sendFiles(c.toolPath(p))
		}
	}
	if x.deletes() {
		e := effect.Effect{Kind: effect.Destroy, Realm: effect.Tool}
		if len(paths) == 1 {
			e.Named, e.Path = c.toolPath(paths[0]), fspath.RealParent(c.toolPath(paths[0]))
		}
		c.emit(e)
	}
}

// deletes reports whether the first verb in the tool's name is a destructive one.
func (x external) deletes() bool {
	const verbs = strongVerbs + " remove rm erase truncate trash flushall flushdb"
	if text.Words("label labels reaction assignee reviewer").HasAny(x.action) && slices.Contains(x.action, "remove") {
		return false // it is put back as easily
	}
	for _, word := range x.action {
		if harmlessVerbs.Has(word) || text.Words("search find read drag browser").Has(word) {
			return false
		}
		if verbs.Has(word) {
			return true
		}
	}
	return namesLoss(x.action, "")
}

const (
	forgeServers     text.Words = "github gitlab gitea forgejo bitbucket"
	messagingServers text.Words = "slack discord gmail mail email outlook telegram teams twilio whatsapp resend"
	hostedDatabases  text.Words = `supabase neon planetscale turso bigquery snowflake databricks redshift cloudflare d1
		atlas firebase firestore xata airtable rds`
	hostedServers = forgeServers + " " + messagingServers + " " + hostedDatabases + ` ssh remote linear jira atlassian
		confluence notion asana trello stripe sentry vercel netlify heroku railway render aws azure gcp drive dropbox s3`
)

// place returns where the tool acts, as far as the names of its server and of its arguments tell.
func (x external) place() effect.Place {
	server := effect.Place{
		Remote: hostedServers.HasAny(x.server) && !slices.Contains(x.server, "local"),
		Name:   "the MCP server " + x.name,
		Labels: append(placeNames(x.values("env environment project app context profile connection namespace")...), x.name),
	}
	return atAddress(x.first("host hostname")).Within(server)
}

// connection returns what the tool's arguments, and the project's entry for its server, say about its database.
func (x external) connection(c *Call, sql string) *effect.Connection {
	k := &effect.Connection{
		Addresses: x.values("url uri dsn string"), Database: x.first("database db dbname"), Others: otherDatabases(sql),
	}
	var settings struct {
		McpServers map[string]struct {
			Args []string
			Env  map[string]string
		}
	}
	_ = json.Unmarshal([]byte(c.onDisk(c.Project+"/.mcp.json")), &settings) // most projects have none
	server := settings.McpServers[x.name]
	for _, word := range slices.Concat(server.Args, slices.Sorted(maps.Values(server.Env))) {
		k.Addresses = append(k.Addresses, os.Expand(word, shell.Unknown))
	}
	return k
}

// operate records what the first verb in the tool's name does, short of destroying.
func (x external) operate(c *Call) {
	const (
		reads     text.Words = "list get read search find fetch view show describe query count check fork draft"
		writes    text.Words = "create add post comment reply submit update edit write push merge set insert upsert apply"
		rowWrites text.Words = "update upsert replace"
		rows      text.Words = "row rows record records document documents many one"
	)
	i := slices.IndexFunc(x.action, (reads + " " + writes + " send deploy stop pause").Has)
	if i < 0 || reads.Has(x.action[i]) || x.first("sql query") != "" {
		return
	}
	switch verb := x.action[i]; {
	case rowWrites.Has(verb) && rows.HasAny(x.action):
		c.emit(effect.Effect{Kind: effect.Update, Connection: x.connection(c, "")})
	case forgeServers.HasAny(x.server) && x.repository() != "" && writes.Has(verb):
		c.emit(effect.Effect{Kind: effect.Post, Repository: x.repository(), Text: strings.Join(x.values("title body"), "\n")})
	case messagingServers.HasAny(x.server) && text.Words("send post reply add").Has(verb):
		c.act(effect.Message)
	case !c.place().Remote:
	case verb == "deploy":
		c.act(effect.Deploy)
	case (verb == "stop" || verb == "pause") && text.Words("service app project instance machine").HasAny(x.action):
		c.act(effect.Stop)
	default:
		c.act(effect.Modify)
	}
}

// repository returns the owner/name that the tool's arguments give, or "".
func (x external) repository() string {
	for _, argument := range x.arguments {
		if text.Words("project project_id projectId project_path").Has(argument.Name) && gitLabProject(argument.Value) != "" {
			return gitLabProject(argument.Value)
		}
	}
	name := x.first("repo repository slug")
	if owner := x.first("owner workspace"); owner != "" && name != "" {
		name = owner + "/" + name
	}
	return RepositoryAt(name)
}
