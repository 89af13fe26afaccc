//go:build unix

package test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"

	"grapnel/internal/sandbox"
)

// A contender is a whole process to time.
type contender struct {
	name   string
	box    *sandbox.Box
	args   []string
	stdin  func(round int) string
	before func() // untimed
	want   string // in its output, as for sandbox.Contains, so that a broken path cannot win
}

var helpers = sync.OnceValue(func() error {
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", scratch, "../scripts/empty", "../scripts/peak")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	return cmd.Run()
})

func empty(box *sandbox.Box) contender {
	return contender{name: "empty Go program", box: box, args: []string{scratch + "/empty"}}
}

// time runs the contender once. Its input and output are files, so that no goroutine of ours is in the figure.
func (c contender) time(round int, prefix ...string) (time.Duration, string) {
	if c.before != nil {
		c.before()
	}
	input := ""
	if c.stdin != nil {
		input = c.stdin(round)
	}
	stdin, stdout := scratchFile(c.box, input), scratchFile(c.box, "")
	defer stdin.Close()
	defer stdout.Close()
	args := slices.Concat(prefix, c.args)
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout = c.box.Project, c.box.Env, stdin, stdout
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	c.box.Must(err)
	defer os.Remove(stdout.Name())
	defer os.Remove(stdin.Name())
	return took, c.box.Read(stdout.Name())
}

func scratchFile(box *sandbox.Box, content string) *os.File {
	file, err := os.CreateTemp(scratch, "")
	box.Must(err)
	_, err = file.WriteAt([]byte(content), 0)
	box.Must(err)
	return file
}

// race runs every contender once a round, in a rotating order, and prints each against the first.
func race(b *testing.B, rounds int, contenders ...contender) {
	if err := helpers(); err != nil {
		b.Fatal(err)
	}
	time.Sleep(100 * time.Millisecond) // files changed just now are not cached, by git or by Grapnel
	times := make([][]time.Duration, len(contenders))
	for round := range rounds + 1 {
		for n := range contenders {
			i := (n + round) % len(contenders)
			took, output := contenders[i].time(round)
			if sandbox.Contains(b, output, contenders[i].want); b.Failed() {
				b.Fatal(contenders[i].name)
			} else if round > 0 { // the first warms the caches
				times[i] = append(times[i], took)
			}
		}
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s, %d rounds\tmedian ms\tp99 ms\tratio\tadded ms\tpeak MB\n", b.Name(), rounds)
	for i, c := range contenders {
		slices.Sort(times[i])
		ms := func(i int, share float64) float64 { return times[i][int(float64(rounds-1)*share+0.5)].Seconds() * 1000 }
		_, output := c.time(0, scratch+"/peak")
		peak, err := strconv.ParseFloat(strings.TrimSpace(output), 64)
		c.box.Must(err)
		fmt.Fprintf(table, "%s\t%.2f\t%.2f\t%.2f\t%.2f\t%.1f\n", c.name, ms(i, 0.5), ms(i, 0.99), ms(i, 0.5)/ms(0, 0.5), ms(i, 0.5)-ms(0, 0.5), peak/1024)
	}
	_ = table.Flush()
	b.ReportMetric(0, "ns/op")
}
