package main

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bitfield/script"
)

type windowsCmd struct {
	Packages []string `arg:"" optional:"" help:"Packages to test, by default the central ones and a session."`
	Run      string   `help:"Run only the tests that match, as go test -run does."`
	Short    bool     `help:"Leave out the slow tests, as go test -short does."`
	Verbose  bool     `short:"v" help:"Name each test, and say why one is skipped."`
	Isolated bool     `hidden:"" help:"This process has namespaces of its own, and the tests are compiled."`
}

// sessionTests is the package that runs the real client.
const sessionTests = "./test"

var centralPackages = []string{
	"./internal/base/...", "./internal/workspace", "./internal/git/...", "./internal/plan/...", "./internal/guard/...",
	"./internal/undo/...", "./internal/history/...", sessionTests,
}

func (c *windowsCmd) run() {
	r := rig(filepath.Join(toolsFolder(), "wine"))
	if c.Isolated {
		c.test(r)
		return
	}
	r.setUp()
	packages := c.testedFolders()
	r.stage(packages)
	// Nothing in these namespaces reaches the network, and nothing outlives the run.
	isolate := []string{
		"unshare", "--mount", "--net", "--pid", "--kill-child",
		"sh", "-c", `"$@"; exit`, "sh", // as the first process, it reaps those that wine leaves
		must(os.Executable()), "windows", "--isolated",
		"--run=" + c.Run, fmt.Sprint("--short=", c.Short), fmt.Sprint("--verbose=", c.Verbose),
	}
	run(append(isolate, packages...)...)
}

// testedFolders returns the folder of each chosen package that has tests for Windows.
func (c *windowsCmd) testedFolders() []string {
	patterns := c.Packages
	if len(patterns) == 0 {
		patterns = centralPackages
	}
	const format = `{{if or .TestGoFiles .XTestGoFiles}}.{{slice .ImportPath (len "grapnel")}}{{end}}`
	return strings.Fields(forWindows.output(append([]string{"go", "list", "-f", format}, patterns...)...))
}

var forWindows = env{"GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0"}

// stage copies the checkout to drive C, and compiles each package's tests into its folder there.
func (r rig) stage(packages []string) {
	checkout := r.drive("grapnel")
	emptyFolder(checkout)
	files := script.NewPipe().ExecCommand("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	archive := files.WithStderr(os.Stderr).ExecCommand("tar", "--create", "--null", "--ignore-failed-read", "-T", "-")
	check(archive.ExecCommand("tar", "--extract", "--directory", checkout).Wait())
	for _, dir := range packages {
		forWindows.run("go", "test", "-c", "-o", path.Join(checkout, dir, "test.exe"), dir)
	}
	if slices.Contains(packages, sessionTests) { // which would build these itself, but under wine bash cannot start Go
		forWindows.run("go", "build", "-o", checkout+"/bin/", "./cmd/...")
	}
}

func (c *windowsCmd) test(r rig) {
	r.boot()
	var failed []string
	for _, dir := range c.Packages {
		fmt.Println("===", dir)
		err := r.run(path.Join("grapnel", dir), "wine64", "./test.exe", "-test.timeout=30m",
			"-test.run="+c.Run, fmt.Sprint("-test.short=", c.Short), fmt.Sprint("-test.v=", c.Verbose))
		if err != nil {
			failed = append(failed, dir)
		}
	}
	if failed != nil {
		failf("tests failed in %v", failed)
	}
}
