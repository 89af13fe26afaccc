// Package link gives Grapnel's programs a path that survives updates. Claude
// Code keeps each version of a plugin in a new folder, so a link is a small
// shell script that finds the current one each time it runs.
package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/workspace"
)

// Program is one of the programs in the plugin's bin/.
type Program string

// The programs.
const (
	CLI  Program = "grapnel"
	Hook Program = "grapnel-hook"
)

var (
	// ErrForeign means that a file is there, and is not a link that Write made.
	ErrForeign = errors.New("is not a link that Grapnel made")
	// ErrStale means that the plugin to which a link led has been uninstalled or moved.
	ErrStale = errors.New("leads to a plugin that has been uninstalled or moved")
)

const manifest = "/.claude-plugin/plugin.json"

// Root returns the folder of the plugin that holds the running program.
func Root() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for dir := range fspath.Upward(fspath.Real(fspath.Clean(self))) {
		if fspath.Exists(dir + manifest) {
			return dir, nil
		}
	}
	return "", fmt.Errorf("%s is not inside the plugin's folder: run the grapnel in its bin/", self)
}

// CLIFile returns where the link for the user's own terminal usually goes.
func CLIFile(ws *workspace.Workspace) string { return fspath.Abs(ws.Home, ".local/bin/"+string(CLI)) }

// OnPath reports whether a folder is on PATH, under any name.
func OnPath(env proc.Env, dir string) bool {
	return slices.ContainsFunc(env.Path(), func(entry string) bool {
		return fspath.Same(fspath.Real(fspath.Clean(entry)), fspath.Real(dir))
	})
}

// Find returns the grapnel that the user's own terminal would start. In a session, the bin/ of a plugin does not count.
func Find(env proc.Env) (file string, found bool) {
	dirs := env.Path()
	if env.Get("CLAUDECODE") != "" {
		// Claude Code puts it last. Where the user has it on PATH too, it is there twice.
		for i, dir := range slices.Backward(dirs) {
			if isPluginBin(fspath.Clean(dir)) && fspath.Exists(dir+"/"+string(Hook)) {
				dirs = slices.Delete(dirs, i, i+1)
				break
			}
		}
	}
	file, err := proc.Env{}.Find(string(CLI), dirs...)
	return fspath.Clean(file), err == nil
}

func isPluginBin(dir string) bool { return fspath.Exists(fspath.Dir(dir) + manifest) }

// HookPath returns a lasting path to the grapnel-hook of the plugin at root, for an agent's settings.
// That is a link, except in the Windows archive, whose folder stays and whose users may have no sh.
func HookPath(ws *workspace.Workspace, root string) string {
	return cmp.Or(Native(root, Hook), ws.State.Sub("bin").Path(string(Hook)))
}

// WriteHook writes or renews the link at [HookPath], if that is one.
func WriteHook(ws *workspace.Workspace, root string) error {
	if Native(root, Hook) != "" {
		return nil
	}
	if err := ws.State.Sub("bin").Make(); err != nil {
		return fmt.Errorf("make the folder for the link: %w", err)
	}
	return Write(HookPath(ws, root), root, Hook)
}

// Native returns the program's .exe if the plugin at root is the Windows archive, and otherwise "".
func Native(root string, program Program) string {
	if exe := root + "/bin/" + string(program) + ".exe"; fspath.Exists(exe) {
		return exe
	}
	return ""
}

// Write makes file a link to a program of the plugin at root. It replaces only an earlier link, or a
// symbolic link that dangles or leads into a plugin. For anything else the error is [ErrForeign].
func Write(file, root string, program Program) error {
	if isForeign(file) {
		return fmt.Errorf("%s %w", file, ErrForeign)
	}
	if err := os.MkdirAll(fspath.Dir(file), 0o777); err != nil {
		return err
	}
	return fspath.Replace(file, strings.NewReader(script(root, program)), 0o755)
}

// Remove deletes a link. A missing one gives fs.ErrNotExist, and any other file [ErrForeign].
func Remove(file string) error {
	if isForeign(file) {
		return fmt.Errorf("%s %w", file, ErrForeign)
	}
	return os.Remove(file)
}

// Target returns the root of the plugin that a link would start now. The error is
// fs.ErrNotExist, [ErrForeign] or [ErrStale] where one of them is the cause.
func Target(ctx context.Context, env proc.Env, file string) (string, error) {
	if _, err := os.Lstat(file); err != nil {
		return "", err
	}
	if !isOurs(file) {
		return "", fmt.Errorf("%s %w", file, ErrForeign)
	}
	out, err := proc.Cmd{Args: []string{"sh", file, whereFlag}, Env: env}.Run(ctx)
	if err != nil {
		return "", fmt.Errorf("run %s: %w", file, err)
	}
	root := strings.TrimSuffix(out.Stdout, "\n")
	if root == "" {
		return "", fmt.Errorf("%s %w", file, ErrStale)
	}
	return root, nil
}

// isVersioned reports whether the plugin at root is in Claude Code's cache, whose next version gets another folder.
func isVersioned(root string) bool {
	marketplace := fspath.Dir(fspath.Dir(root))
	return path.Base(fspath.Dir(marketplace)) == "cache" && path.Base(fspath.Dir(root)) == "grapnel"
}

func isOurs(file string) bool {
	data, _ := fspath.Read(file, 64<<10) // what cannot be read is not ours
	return strings.HasPrefix(string(data), header)
}

func isForeign(file string) bool {
	if !fspath.IsLink(file) {
		return fspath.Exists(file) && !isOurs(file)
	}
	target := fspath.Real(file)
	return fspath.Exists(target) && !isPluginBin(fspath.Dir(target))
}
