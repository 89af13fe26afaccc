package main

import (
	"slices"
	"strings"
)

// slowTests are left to scripts/test-slow. A name here stands for every test that starts with it.
var slowTests = strings.Fields(`
	TestAgentsAreProtected TestAgentsSayWhen TestPluginUnderAnotherAgent TestDoctorKnowsWhatCodex
	TestGeminiStillCuts TestReflectReadsEveryAgent
	TestRelease TestInstallScript TestInstallForATeam TestLauncherBuildsOnce
	TestManyHooksAtOnce TestKillDuringEachKindOfWrite`)

func slowPattern() string { return "^(" + strings.Join(slowTests, "|") + ")" }

// concurrentPackages start goroutines that share memory. So do cli and undo, but undo's tests
// link SQLite and cli a network stack, which are slow to compile again: scripts/test-slow has them.
var concurrentPackages = strings.Fields(`./internal/base/... ./internal/format ./internal/git ./internal/workspace
	./internal/history ./internal/undo/checkpoint ./internal/undo/content`)

// likeTheLauncher has Go compile as libexec/build.sh does, so that the tests and the plugin share one compilation.
var likeTheLauncher = env{"CGO_ENABLED=0", "GOFLAGS=-trimpath -buildvcs=false"}

func goTest(variables env, args ...string) {
	command := []string{"go", "test", "-count=1", "-vet=off", "-timeout=45m"} // the linter runs go vet
	slices.Concat(likeTheLauncher, variables).run(append(command, args...)...)
}

func raceTest(args ...string) {
	const deadlines = "^TestLimits$" // the detector would trip the guard's own deadline
	goTest(env{"CGO_ENABLED=1"}, append([]string{"-race", "-skip=" + deadlines}, args...)...)
}

type testCmd struct {
	Args []string `arg:"" optional:""`
}

func (c *testCmd) run() {
	provide(claude, systemPrograms, databaseServers, commonFormatters)
	run("go", "mod", "download") // the tests build offline
	goTest(nil, append([]string{"./...", "-skip=" + slowPattern()}, c.Args...)...)
}

type raceCmd struct{}

func (raceCmd) run() { raceTest(append([]string{"-short"}, concurrentPackages...)...) }

type slowCmd struct{}

func (slowCmd) run() {
	provide(claude, otherAgents, releaseTools, systemPrograms, databaseServers, commonFormatters)
	run("go", "mod", "download") // the tests build offline, for every system
	goTest(env{"GRAPNEL_TEST_ALL=1"}, "./...", "-run="+slowPattern())
	vetOtherSystems("./...")
	raceTest("./internal/...")
}

type formattersCmd struct {
	Args []string `arg:"" optional:""`
}

func (c *formattersCmd) run() {
	provide(commonFormatters, otherFormatters)
	required := env{"GRAPNEL_TEST_ALL=1", "GRAPNEL_TEST_FORMATTERS=1"}
	goTest(required, append([]string{"./internal/format"}, c.Args...)...)
}

type benchCmd struct {
	Names string `arg:"" default:"."`
}

func (c *benchCmd) run() {
	provide(claude, rivals, commonFormatters)
	run("go", "test", "./test", "-run=^$", "-benchtime=1x", "-timeout=45m", "-bench="+c.Names)
}

type lintCmd struct{}

// run vets the hook's packages for other systems. It leaves what links SQLite, the CLI and undo's tests, to
// scripts/test-slow.
func (lintCmd) run() {
	provide(linters)
	likeTheLauncher.run("golangci-lint", "run")
	const own = "{{if and .Module .Module.Main}}{{.ImportPath}}{{end}}"
	inHook := strings.Fields(output("go", "list", "-deps", "-f", own, "./cmd/grapnel-hook"))
	isUndo := func(name string) bool { return name == "grapnel/internal/undo" }
	vetOtherSystems(slices.DeleteFunc(inHook, isUndo)...)
}

func vetOtherSystems(packages ...string) {
	for _, system := range []string{"darwin", "windows"} {
		slices.Concat(likeTheLauncher, env{"GOOS=" + system}).run(append([]string{"go", "vet"}, packages...)...)
	}
}
