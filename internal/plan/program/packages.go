package program

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/script"
	"grapnel/internal/plan/shell"
)

const (
	packageDirFlags text.Words = "--prefix -C --dir --cwd"
	workspaceFlags  text.Words = "--filter -F --workspace --scope"
	nodeToolFlags              = packageDirFlags + " " + workspaceFlags + " --registry --loglevel -p --package -c --call"
	pythonToolFlags text.Words = `--with --with-requirements -p --python --project --directory --extra --group --env-file
		--package --from --index --index-url -n --name -e --environment -C`
)

var (
	nodeTools  = argv.Grammar{Leading: true, Valued: nodeToolFlags}
	npmFlags   = argv.Grammar{Leading: true, Valued: nodeToolFlags + " -w"}
	runsBinary = &Wrapper{Code: "-c --call", Dir: packageDirFlags}
	runsScript = &Wrapper{Dir: "--directory", Scripts: true}

	nodeInstalls = []Phrase{{When: installVerbs + ",-g --global global", Does: effect.Install}}
	withdraws    = []Phrase{{Unless: "--undo", Destroys: effect.Registry}}

	installing = Program{Names: "install uninstall", Does: effect.Install}
	publishing = Program{Names: "publish", Effects: publish}
	// nodeSubcommands are common to npm, pnpm, yarn and bun.
	nodeSubcommands = []Program{
		{Names: "run run-script", Flags: nodeTools, Follow: runNamedScript},
		{Names: "exec dlx x", Flags: nodeTools, Wrapper: runsBinary},
		{Names: "create init", Flags: nodeTools, Follow: runInitializer},
		{Names: "workspace", Flags: nodeTools, Follow: runInWorkspace},
		{Names: "npm", Sub: []Program{publishing}},
		{Names: "unpublish", Phrases: withdraws},
		publishing,
		{Names: "install i ci", Follow: runInstallScripts},
		{Names: `add remove rm uninstall un update up upgrade link unlink list ls why view info outdated
			audit pack prune cache store config set get version login logout whoami dedupe rebuild patch pm`},
	}
)

var packageManagers = []Program{
	{Names: "npm", Flags: npmFlags, Sub: nodeSubcommands, Follow: runLifecycleScript, Tasks: true, Phrases: nodeInstalls},
	{
		Names: "pnpm yarn", Flags: nodeTools, Sub: nodeSubcommands, Follow: runScriptOrBinary,
		Tasks: true, Phrases: nodeInstalls,
	},
	{
		Names: "bun", Sub: nodeSubcommands, Follow: runWithBun, Tasks: true, Phrases: nodeInstalls,
		Flags: argv.Grammar{Leading: true, Valued: packageDirFlags + " --filter -F -e --eval -p --print --env-file"},
	},
	{Names: "npx bunx pnpx", Flags: nodeTools, Wrapper: runsBinary},
	{Names: "corepack", Wrapper: runsOperands},
	{Names: "npm-run-all run-s run-p", Follow: runEachScript},
	{Names: "turbo lerna", Flags: argv.Grammar{Valued: workspaceFlags}, Tasks: true, Sub: []Program{
		{Names: "run", Follow: runInEveryWorkspace},
		publishing,
	}},
	{Names: "deno", Tasks: true, Sub: []Program{
		{Names: "run", Flags: argv.Grammar{Leading: true, Valued: "-c --config"}, Follow: runJavaScriptFile},
		{Names: "eval", Follow: func(c *Call) { c.runCode(script.JavaScript, c.Operand(0)) }},
		{Names: "task", Flags: nodeTools, Follow: func(c *Call) { c.runScript(c.Process, "deno.json", c.Operands) }},
		publishing,
	}},
	{
		Names: "composer", Follow: func(c *Call) { c.runScript(c.Process, "composer.json", c.rest) },
		Tasks: true, Phrases: []Phrase{{When: "global,require update remove", Does: effect.Install}},
		Sub: []Program{
			{Names: "exec", Wrapper: runsOperands},
			{Names: "run run-script", Follow: func(c *Call) { c.runScript(c.Process, "composer.json", c.Operands) }},
		},
	},
	{
		Names: "pipx", Flags: argv.Grammar{Valued: "--spec --python"},
		Sub: []Program{{Names: "run", Wrapper: runsScript}, {Names: "install upgrade uninstall", Does: effect.Install}},
	},
	{
		Names: "uv poetry pipenv pdm hatch rye pixi flit conda mamba micromamba devbox",
		Flags: argv.Grammar{Valued: pythonToolFlags},
		Sub: []Program{
			{Names: "run", Wrapper: runsScript},
			{Names: "tool", Sub: []Program{
				{Names: "run", Wrapper: runsScript}, {Names: "install upgrade uninstall", Does: effect.Install},
			}},
			publishing,
		},
	},
	{Names: "uvx", Flags: argv.Grammar{Valued: pythonToolFlags}, Wrapper: runsScript},
	{Names: "twine maturin", Sub: []Program{{Names: "upload publish", Effects: publish}}},
	{Names: "bundle bundler", Sub: []Program{{Names: "exec", Wrapper: runsOperands}}},
	{Names: "gem nuget choco", Sub: []Program{
		{Names: "push", Effects: publish},
		{Names: "yank delete", Phrases: withdraws},
		installing,
	}},
	{
		Names: "cargo", Flags: argv.Grammar{Valued: "-p --package --registry --manifest-path --config -Z"},
		Sub:   []Program{publishing, {Names: "yank", Phrases: withdraws}, installing},
		Tasks: true,
	},
	{Names: "jsr vsce ovsx changeset changesets wasm-pack", Sub: []Program{publishing}},
	{Names: "pod", Phrases: []Phrase{
		{When: "trunk,push", Does: effect.Publish},
		{When: "trunk,delete", Destroys: effect.Registry},
	}},
	{Names: "mvn mvnw", Tasks: true, Phrases: []Phrase{
		{When: "deploy deploy:deploy release:perform", Does: effect.Publish},
		{When: "flyway:clean liquibase:dropall", Destroys: effect.Database},
		{When: "flyway:migrate flyway:undo liquibase:update liquibase:rollback", Does: effect.Migrate},
	}},
	{
		Names: "gradle gradlew", Tasks: true, Effects: runGradleTasks,
		Flags: argv.Grammar{Valued: "-x --exclude-task -p --tests"},
		Phrases: []Phrase{
			{When: "flywayclean", Destroys: effect.Database},
			{When: "flywaymigrate flywayundo", Does: effect.Migrate},
		},
	},
	{Names: "setup.py", Phrases: []Phrase{{When: "upload", Does: effect.Publish}}},
	{Names: "publish-module publish-script publish-psresource", Does: effect.Publish},
	{Names: "semantic-release release-it np", Phrases: []Phrase{{Unless: "-d --preview", Does: effect.Publish}}},
	{Names: "goreleaser", Phrases: []Phrase{
		{When: "release", Unless: "--snapshot --skip=publish --skip-publish", Does: effect.Publish, Adding: "--snapshot"},
	}},
	{Names: "crane skopeo regctl oras", Service: &Service{Realm: effect.Registry, Depth: 2}},
}

func publish(c *Call) {
	const withDryRun text.Words = "npm pnpm bun cargo poetry uv deno jsr"
	isLocal := slices.ContainsFunc(c.Args, func(arg string) bool {
		return strings.Contains(arg, "://") && !atAddress(arg).Remote
	})
	if c.isTrial() || c.Has("-n") || isLocal {
		return
	}
	e := effect.Effect{Kind: effect.Publish}
	if withDryRun.Has(c.Name) {
		e.Safer = c.with("--dry-run")
	}
	c.emit(e)
}

func runGradleTasks(c *Call) {
	for _, task := range c.Operands {
		words := text.Parts(task[strings.LastIndexByte(task, ':')+1:])
		switch {
		case len(words) == 0 || c.Has("-m") || c.isTrial():
		case words[0] == "publish" && !slices.Contains(words, "local"):
			c.act(effect.Publish)
		case words[0] == "uninstall":
			c.destroy(effect.Device, "")
		}
	}
}

// runInitializer follows npm create, which runs a package of that name.
func runInitializer(c *Call) {
	if len(c.Operands) > 0 && (c.verb() == "create" || c.Name == "npm") {
		c.wrap(append([]string{"create-" + shell.ProgramName(c.Operand(0))}, withoutDashes(c.From(1))...)...)
	}
}

func withoutDashes(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), text.Words("--").Has)
}

// runInstallScripts follows the project's own scripts, which an install of all its packages runs.
func runInstallScripts(c *Call) {
	if len(c.Operands) == 0 && !c.Has("--ignore-scripts -g --global") && !c.isTrial() {
		for name := range text.Words("preinstall postinstall prepare").All() {
			c.runPackageScript([]string{name})
		}
	}
}

func runLifecycleScript(c *Call) {
	if text.Words("test start stop restart").Has(c.Operand(0)) {
		c.runPackageScript(c.rest)
	} else if text.Words("t tst").Has(c.Operand(0)) {
		c.wrap(slices.Concat([]string{c.Program, "test"}, c.rest[1:])...)
	}
}

func runNamedScript(c *Call) {
	isScript := c.runPackageScript(c.Operands)
	if !isScript && c.Name != "npm" {
		c.startTool(c.Operands)
	}
}

func runScriptOrBinary(c *Call) {
	if isScript := c.runPackageScript(c.rest); !isScript {
		c.startTool(c.rest)
	}
}

func runWithBun(c *Call) {
	const codeFlags text.Words = "-e --eval -p --print"
	switch {
	case c.Global.Has(codeFlags):
		c.runCode(script.JavaScript, c.Global.Value(codeFlags))
	case c.Operand(0) != "test" && c.Operand(0) != "build": // its own
		runScriptOrBinary(c)
	}
}

func runJavaScriptFile(c *Call) { c.interpret(script.JavaScript, "") }

// startTool follows a binary of the project's, or a script file, which need not be given by a path.
func (c *Call) startTool(words []string) {
	if len(words) > 0 {
		c.wrap(asPath(words)...)
	}
}

// asPath returns a command whose program is written as a path, if it is a script file.
func asPath(command []string) []string {
	isScript := runnerFor(strings.TrimPrefix(path.Ext(command[0]), ".")) != nil
	if !isScript || strings.Contains(command[0], "/") {
		return command
	}
	return append([]string{"./" + command[0]}, command[1:]...)
}

// installVerbs add software, change its version or take it away.
const installVerbs = "install i add reinstall upgrade update uninstall remove rm purge"

// installers keep the software of a user or of the whole machine.
var installers = []Program{
	{
		Names:   "brew apt apt-get dnf yum zypper apk snap flatpak port",
		Phrases: []Phrase{{When: "install add reinstall upgrade uninstall remove purge", Does: effect.Install}},
	},
	{Names: "pip", Phrases: []Phrase{{When: "install uninstall,--user --break-system-packages", Does: effect.Install}}},
	{Names: "go", Tasks: true, Sub: []Program{
		{Names: "install", Does: effect.Install},
		{Names: "run", Flags: argv.Grammar{Leading: true, Valued: "-tags -C"}, Follow: runGoTool},
	}},
}

// packages returns the names that an installer is given. An address is left out, since it may hold a password.
func (c *Call) packages() string {
	const subcommands text.Words = installVerbs + " tool global require"
	return text.List(slices.DeleteFunc(slices.Clone(c.Operands), func(word string) bool {
		return subcommands.Has(word) || strings.Contains(word, ":")
	}), 4)
}

// runGoTool follows a published program that is given with its version.
func runGoTool(c *Call) {
	if strings.Contains(c.Operand(0), "@") {
		c.wrap(c.Operands...)
	}
}
