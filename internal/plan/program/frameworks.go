package program

import (
	"slices"
	"strings"

	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/script"
	"grapnel/internal/plan/shell"
)

// These subcommands empty a database in whichever program has them, such as an application's own.
var (
	resetsDatabase = Phrase{
		When: `migrate:fresh migrate:reset migrate:refresh migration:fresh migration:reset migration:refresh
			db:wipe db:reset db:drop db-reset reset-db reset_db resetdb drop-db drop_db wipe-db`,
		Destroys: effect.Database,
	}
	recreatesDatabase = Phrase{When: "init-db init_db initdb db:init,--force --drop --reset", Destroys: effect.Database}
)

// migratesDatabase is for the subcommands that migrate or seed in whichever program has them.
var migratesDatabase = Phrase{
	When: `migrate db:migrate db:rollback db:seed db:push migration:run migration:revert migration:up migration:down
		migrate:latest migrate:up migrate:down migrate:rollback seed:run db:migrate:undo db:seed:all schema:sync`,
	Unless: "--pretend --plan --check status", Does: effect.Migrate,
}

// frameworks are the tools that reach a database through an application's settings.
var frameworks = []Program{
	{
		Names: "prisma", Flags: readsSQLFiles, Effects: runSQL, Follow: runSeed,
		Client: &Client{Application: true, Settings: "prisma.config.ts prisma/schema.prisma"},
		Phrases: []Phrase{
			{When: "reset --force-reset --accept-data-loss --force", Destroys: effect.Database},
			{When: "migrate db,dev push," + yesWord, Unless: "--create-only", Destroys: effect.Database},
			{When: "migrate db,dev deploy resolve push seed", Does: effect.Migrate},
		},
	},
	{
		Names:  "drizzle-kit",
		Client: &Client{Application: true, Settings: "drizzle.config.ts drizzle.config.js"},
		Phrases: []Phrase{
			{When: "drop --force", Destroys: effect.Database},
			{When: "push," + yesWord, Destroys: effect.Database},
			{When: "push migrate", Does: effect.Migrate},
		},
	},
	{
		Names: "rails rake gitlab-rails", Client: layeredTool, Tasks: true, Assigns: true,
		Flags: argv.Grammar{Valued: "-e --environment"},
		Sub: []Program{
			{Names: "runner r", Follow: runRailsCode},
			{Names: "console c", Follow: func(c *Call) { c.runInput(script.Ruby) }},
			{Names: "dbconsole db", Effects: runSQL},
			{Names: "new", Effects: scaffoldOperand},
			{Names: "credentials:show", Does: effect.Reveal},
		},
		Phrases: []Phrase{
			{
				When: `db:drop db:drop:all db:reset db:purge db:schema:load db:setup db:migrate:reset db:truncate_all
					db:seed:replant`,
				Destroys: effect.Database,
			},
			{When: "db:prepare db:migrate:up db:migrate:down db:migrate:redo db:fixtures:load", Does: effect.Migrate},
			migratesDatabase,
		},
	},
	{
		Names: "manage.py django-admin django", Client: ordinaryTool, Tasks: true,
		Flags: argv.Grammar{Valued: "--settings"},
		Sub: []Program{
			{Names: "shell shell_plus", Flags: argv.Grammar{Valued: "-c --command -i"}, Follow: runPythonConsole},
			{Names: "dbshell", Effects: runSQL},
			{Names: "loaddata", Does: effect.Migrate},
		},
		Phrases: []Phrase{{When: "flush reset_db reset_schema zero", Destroys: effect.Database}, migratesDatabase},
	},
	{
		Names: "alembic flask", Client: ordinaryTool, Sub: []Program{{Names: "shell", Follow: runPythonConsole}},
		Phrases: []Phrase{
			{When: "downgrade,base", Destroys: effect.Database},
			resetsDatabase, recreatesDatabase,
			{When: "upgrade downgrade stamp", Unless: "--sql", Does: effect.Migrate},
		},
	},
	{
		Names: "artisan sail console symfony", Effects: runTinker, Client: layeredTool, Tasks: true,
		Phrases: []Phrase{
			{When: "doctrine:database:drop doctrine:schema:drop d:d:d d:s:d", Destroys: effect.Database},
			{When: "doctrine:fixtures:load hautelook:fixtures:load d:f:l", Unless: "--append", Destroys: effect.Database},
			{When: "doctrine:schema:update d:s:u,--force -f", Destroys: effect.Database},
			resetsDatabase, recreatesDatabase, migratesDatabase,
			{When: "doctrine:migrations:migrate d:m:m", Does: effect.Migrate},
			{When: "down", Does: effect.Stop},
		},
	},
	{
		Names: "mix", Tasks: true, Sub: []Program{{Names: "run eval", Effects: runInConsole}},
		Phrases: []Phrase{
			{When: "ecto.drop ecto.reset", Destroys: effect.Database},
			{When: "ecto.migrate ecto.rollback ecto.setup", Does: effect.Migrate},
			{When: "hex.publish", Does: effect.Publish},
		},
	},
	{Names: "sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm mikro-orm", Phrases: []Phrase{
		{When: "db:drop db:migrate:undo:all schema:drop schema:fresh migration:fresh", Destroys: effect.Database},
		migratesDatabase,
	}},
	{Names: "knex", Phrases: []Phrase{{When: "migrate:rollback,--all", Destroys: effect.Database}, migratesDatabase}},
	{Names: "flyway liquibase dbmate goose migrate node-pg-migrate", Phrases: []Phrase{
		{When: "clean dropall drop-all drop reset", Destroys: effect.Database},
		{When: "migrate update up up-to down down-to rollback redo undo", Unless: "create new", Does: effect.Migrate},
	}},
	{Names: "diesel sqlx wp", Phrases: []Phrase{
		{When: "database db,drop reset clean", Destroys: effect.Database},
		{When: "migration migrate,run revert redo", Does: effect.Migrate},
	}},
	{
		Names: "dotnet", Tasks: true, Sub: []Program{{Names: "new", Flags: scaffoldFlags, Effects: scaffoldByName}},
		Phrases: []Phrase{
			{When: "database db,drop reset clean", Destroys: effect.Database},
			{When: "ef,database,update,0", Destroys: effect.Database},
			{When: "ef,database,update", Does: effect.Migrate},
			{When: "nuget,delete", Destroys: effect.Registry},
			{When: "nuget,push", Does: effect.Publish},
			{When: "tool,install update uninstall,-g --global", Does: effect.Install},
		},
	},
}

func runTinker(c *Call) {
	if slices.Contains(c.Operands, "tinker") {
		runInConsole(c)
	}
}

func runPythonConsole(c *Call) {
	if c.Has("-c --command") {
		c.runCode(script.Python, c.Value("-c --command"))
	} else {
		c.runInput(script.Python)
	}
}

func runRailsCode(c *Call) {
	if code := c.Operand(0); code == "-" || strings.HasSuffix(code, ".rb") {
		c.interpret(script.Ruby, "")
	} else {
		c.runCode(script.Ruby, code)
	}
}

// runSeed follows prisma db seed, whose command stands in package.json.
func runSeed(c *Call) {
	if c.Operand(0) == "db" && c.Operand(1) == "seed" {
		m, _ := c.readManifest(c.Abs(packageJSON))
		runTarget(c.Process, c.Abs(packageJSON), "prisma.seed", nil, func(p shell.Process) { p.Shell(m.Prisma.Seed) })
	}
}

// scaffoldByName is for dotnet new, whose operand is the template.
func scaffoldByName(c *Call) { c.scaffold(c.Values("-n --name")) }
