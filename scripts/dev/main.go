// Command dev holds the logic of the scripts beside it. It runs at the root of the checkout.
package main

import "github.com/alecthomas/kong"

type grammar struct {
	Test    testCmd    `cmd:"" passthrough:"" help:"Run all but the slow tests."`
	Slow    slowCmd    `cmd:"" help:"Run the slow tests."`
	Race    raceCmd    `cmd:"" help:"Run the race detector on the concurrent packages."`
	Lint    lintCmd    `cmd:"" help:"Run golangci-lint and go vet."`
	Bench   benchCmd   `cmd:"" help:"Run the benchmarks."`
	Release releaseCmd `cmd:"" help:"Build the archives."`

	Formatters formattersCmd `cmd:"" passthrough:"" help:"Test every formatter against its real tool."`
	Replay     replayCmd     `cmd:"" help:"Replay a repository's commits as edits, and count what formatting changes."`
	Windows    windowsCmd    `cmd:"" help:"Run the tests, compiled for Windows, under wine."`
}

// A subcommand returns no error: it ends with a [failure].
type subcommand interface{ run() }

func main() {
	command := kong.Parse(&grammar{}, kong.Name("scripts/dev"))
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			command.FatalIfErrorf(cause.error)
		default:
			panic(cause)
		}
	}()
	command.Selected().Target.Addr().Interface().(subcommand).run()
}
