// Command grapnel is the command line of the Grapnel plugin for Claude Code.
package main

import (
	"grapnel/internal/cli"
	"os"
)

func main() { os.Exit(cli.Main()) }
