// Command grapnel is the command line of the Grapnel plugin for Claude Code.
package main

import (
	"os"

	"grapnel/internal/cli"
)

func main() { os.Exit(cli.Main()) }
