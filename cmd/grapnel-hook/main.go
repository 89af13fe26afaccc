// Command grapnel-hook answers Claude Code's hook events. It starts on every
// tool call, so it links as little as it can. It is too short-lived
// for the runtime to watch the number of CPUs.
//
//go:debug updatemaxprocs=0
package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"grapnel/internal/doctor/status"
	"grapnel/internal/hook"
)

// The exit status is always 0: the client reads any other as a verdict.
func main() {
	if len(os.Args) == 2 && os.Args[1] == hook.MaskFailureArg {
		hook.MaskFailure(os.Environ())
		return
	}
	if strings.Join(os.Args[1:], " ") == status.LineArgs {
		fmt.Println(status.Line(context.Background(), os.Stdin, os.Environ(), time.Now()))
		return
	}
	hook.Main(os.Args[1:], os.Stdin, os.Stdout, os.Environ())
}
