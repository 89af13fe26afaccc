package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"time"
)

// A rig is a folder that holds a Debian 13 with wine. Go's programs need a newer wine than Debian 12 has.
type rig string

func (r rig) path(name string) string { return path.Join(string(r), name) }

// root returns a path in that Debian.
func (r rig) root(name string) string { return r.path("root/" + name) }

const driveC = "/prefix/drive_c/"

// drive returns a path on wine's drive C.
func (r rig) drive(name string) string { return r.root(driveC + name) }

// setUp installs each part that an earlier run has not.
func (r rig) setUp() {
	if !canUseAPT() {
		failf("run this as root on Debian 12, as in a container or a virtual machine")
	}
	check(os.MkdirAll(string(r), 0o777))
	for _, part := range []struct {
		name    string
		install func()
	}{
		{"tools", installTools},
		{"wine", r.installWine},
		{"git", r.buildGit},
		{"bash", r.installBash},
		{"claude-" + claudeVersion, r.installClient},
	} {
		done := r.path(part.name + ".done")
		if _, err := os.Stat(done); err == nil {
			continue
		}
		fmt.Println("setting up", part.name)
		part.install()
		check(os.WriteFile(done, nil, 0o666))
	}
}

// boot starts wine, in namespaces that end with this process.
func (r rig) boot() {
	run("ip", "link", "set", "lo", "up")
	run("mount", "--types", "proc", "proc", r.root("proc"))
	run("mount", "--rbind", "/dev", r.root("dev"))
	run("mount", "--types", "tmpfs", "tmpfs", r.root("tmp"))
	// Left to itself, wine would shut down and boot again between any two programs.
	check(r.run("", "wineserver64", "--persistent"))
	check(r.run("", "wine64", "wineboot", "--init"))
	// Windows shares each drive with its administrators under this name, and tests of network paths use it.
	shares := r.root("prefix/dosdevices/unc/localhost")
	emptyFolder(shares)
	check(os.Symlink(driveC, shares+"/c$"))
}

// run runs a program of the rig's in a folder on drive C, with none of this machine's environment.
func (r rig) run(dir string, args ...string) error {
	cmd := exec.Command("chroot", append([]string{
		r.root(""), "env", "--ignore-environment", "--chdir=" + driveC + dir,
		"PATH=/usr/lib/wine:/usr/bin", "HOME=/root", "USER=dev", "LANG=C.UTF-8", "XDG_RUNTIME_DIR=/tmp",
		"WINEPREFIX=/prefix", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe=",
		`WINEPATH=C:\Git\mingw64\bin;C:\Git\usr\bin;C:\claude`,
		`CLAUDE_CODE_GIT_BASH_PATH=C:\Git\usr\bin\bash.exe`,
	}, args...)...)
	cmd.Stdout = struct{ io.Writer }{os.Stdout} // a pipe: a Windows program cannot write to a Unix terminal's handle
	cmd.Stderr = cmd.Stdout
	cmd.WaitDelay = 100 * time.Millisecond // wine's services inherit the pipe, and stay
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	return nil
}
