//go:build unix

// Command peak runs a program and prints its peak memory in KiB. A child's
// figure is never below its parent's, so the parent has to be this small.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

func main() {
	child, err := os.StartProcess(os.Args[1], os.Args[1:], &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stderr, os.Stderr}})
	if err != nil {
		panic(err)
	}
	state, err := child.Wait()
	if err != nil {
		panic(err)
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		peak >>= 10
	}
	_, _ = os.Stdout.WriteString(strconv.FormatInt(peak, 10))
}
