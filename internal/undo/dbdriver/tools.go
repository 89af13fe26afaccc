package dbdriver

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
	"grapnel/internal/undo/database"
)

// A dumpTool says how to find and run a server's own dump tool.
type dumpTool struct {
	names []string
	// preferred and usual are patterns of folders, which come before PATH and after it.
	preferred, usual []string
	// command returns its arguments and variables for an endpoint. The password is among the variables.
	command func(endpoint) (args []string, env proc.Env)
	install string // what to tell the user
}

// runTool returns the output of the first copy of a tool that works: on this machine, or in the server's container.
func (c *client) runTool(tool dumpTool) (string, error) {
	complaint := ""
	try := func(program []string, at endpoint) (string, bool) {
		args, env := tool.command(at)
		out, err := proc.Cmd{Args: append(program, args...), Env: append(os.Environ(), env...)}.Run(c.ctx)
		if err != nil && complaint == "" && out.Stderr != "" {
			complaint = " (" + text.Line(out.Stderr, 200) + ")"
		}
		if runtime.GOOS == "windows" { // the tools write in text mode there
			out.Stdout = strings.ReplaceAll(out.Stdout, "\r\n", "\n")
		}
		return out.Stdout, err == nil
	}
	for _, program := range tool.find(c.project) {
		if dump, ok := try([]string{program}, c.at); ok {
			return dump, nil
		}
	}
	if container, found := containerAt(c.ctx, c.at); found {
		inside := endpoint{address: ipv4Loopback(), port: container.port}
		_, env := tool.command(inside)
		for _, name := range tool.names {
			if dump, ok := try(append(container.exec(env), name), inside); ok {
				return dump, nil
			}
		}
	}
	switch {
	case strings.Contains(complaint, " timeout") || c.ctx.Err() != nil:
		return "", errBusy
	case strings.Contains(complaint, " denied"):
		return "", fail("", "its user may not read all of its schema%s", complaint)
	}
	return "", fail(database.NoTool, "no %s fits its server%s: install %s", tool.names[0], complaint, tool.install)
}

func matching(patterns []string) (folders []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // the patterns are our own
		folders = append(folders, matches...)
	}
	return folders
}

// find returns the copies of a tool on this machine, but for those that a project holds.
func (tool dumpTool) find(project string) (programs []string) {
	folders := slices.Concat(matching(tool.preferred), proc.Env(os.Environ()).Path(), matching(tool.usual))
	var seen []string
	for _, folder := range folders {
		for _, name := range tool.names {
			program, err := proc.Env{"PATHEXT=" + os.Getenv("PATHEXT")}.Find(name, folder)
			file := fspath.Real(fspath.Clean(program))
			isProjects := fspath.Within(project, file) || fspath.Within(project, fspath.Clean(program))
			if err == nil && !isProjects && !slices.Contains(seen, file) {
				programs, seen = append(programs, program), append(seen, file)
			}
		}
	}
	return programs
}

// A container is one that publishes a port on this machine.
type container struct {
	engine, id, image string
	port              int // inside it
}

// containerAt asks Docker and Podman, unless they are set to use another machine.
func containerAt(ctx context.Context, place endpoint) (container, bool) {
	if place.socket != "" {
		return container{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	ask := func(args ...string) string {
		out, _ := proc.Cmd{Args: args, Env: os.Environ()}.Run(ctx) // an engine that fails has no containers
		return out.Stdout
	}
	for _, engine := range []string{"docker", "podman"} {
		if isRemote(engine, ask) {
			continue
		}
		for line := range strings.Lines(ask(engine, "ps", "--format", "{{.ID}} {{.Image}} {{.Ports}}")) {
			fields := strings.Fields(line)
			if _, inside, found := strings.Cut(line, ":"+strconv.Itoa(place.port)+"->"); found && len(fields) > 2 {
				inside, _, _ = strings.Cut(inside, "/")
				return container{engine, fields[0], fields[1], int(number(inside))}, true
			}
		}
	}
	return container{}, false
}

func isRemote(engine string, ask func(args ...string) string) bool {
	if engine == "docker" {
		const local text.Phrases = "unix://|npipe://"
		return !local.Start(ask(engine, "context", "inspect", "--format", "{{.Endpoints.docker.Host}}"))
	}
	connections := ask(engine, "system", "connection", "list", "--format", "{{.Default}} {{.URI}}")
	return slices.ContainsFunc(strings.Split(connections, "\n"), func(line string) bool {
		const onThisMachine text.Phrases = "@127.0.0.1:|@localhost:|unix://"
		return strings.HasPrefix(line, "true") && !onThisMachine.In(line)
	})
}

// exec returns the start of a command that runs in the container. It names the variables, and leaves their values out.
func (c container) exec(env proc.Env) []string {
	args := []string{c.engine, "exec"}
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		args = append(args, "--env", name)
	}
	return append(args, c.id)
}
