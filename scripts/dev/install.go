package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// toolsFolder is in the user's cache folder, and not in the checkout, which Claude Code copies whole when it is
// installed.
func toolsFolder() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), must(os.UserCacheDir())), "grapnel-tools")
}

// provide installs the tools, and puts them first on PATH.
func provide(groups ...[]tool) {
	for _, t := range slices.Concat(groups...) {
		if bin := t.install(); bin != "" {
			check(os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH")))
		}
	}
}

func installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// install returns the folder that holds the program, or "" if there is none to add to PATH.
func (t tool) install() (bin string) {
	if !installed("micromamba") {
		t.conda = ""
	}
	source := cmp.Or(t.conda, t.module, t.npm, t.crate)
	switch {
	case installed(t.program) && (t.anyVersion || source == ""):
		return ""
	case t.debian != "" && t.anyVersion && !canUseAPT():
		fmt.Printf("%s is not installed, and some tests need it; on Debian it is in %s\n", t.program, t.debian)
		return ""
	case t.debian != "":
		installFromDebian(t.debian)
		return ""
	case source == "":
		fmt.Printf("%s is not installed, and its tests need it; with micromamba on PATH it is set up\n", t.program)
		return ""
	}
	first := strings.Fields(source)[0]
	dir := filepath.Join(toolsFolder(), t.program+"-"+first[strings.LastIndexAny(first, "=@")+1:])
	bin, command := t.installer(source, dir)
	if t.launcher != "" {
		bin = filepath.Join(dir, "launcher")
	}
	if installed(filepath.Join(bin, t.program)) {
		return bin
	}
	fmt.Println("installing", source)
	check(os.RemoveAll(dir)) // what an interrupted install left
	env{"GOBIN=" + bin}.run(command...)
	if t.launcher != "" {
		launcher := "#!/bin/sh\nexport CONDA_PREFIX=\"${0%/*/*}\"\n" + t.launcher + "\n"
		check(os.Mkdir(bin, 0o777))
		check(os.WriteFile(filepath.Join(bin, t.program), []byte(launcher), 0o777))
	}
	return bin
}

// installer returns the command that installs from a source into dir, and the folder that then holds the program.
func (t tool) installer(source, dir string) (bin string, command []string) {
	bin = filepath.Join(dir, "bin")
	switch source {
	case t.conda:
		return bin, []string{
			"micromamba", "create", "--yes", "--quiet", "--prefix", dir,
			"--override-channels", "--channel", "conda-forge", source,
		}
	case t.npm:
		command = []string{"npm", "install", "--silent", "--no-audit", "--no-fund", "--prefix", dir}
		return filepath.Join(dir, "node_modules", ".bin"), append(command, strings.Fields(source)...)
	case t.crate: // a debug build is ready sooner
		return bin, []string{"cargo", "install", "--quiet", "--locked", "--debug", "--root", dir, source}
	}
	return bin, []string{"go", "install", source}
}

func canUseAPT() bool { return os.Geteuid() == 0 && installed("apt-get") }

var updateAPT = sync.OnceFunc(func() { run("apt-get", "update", "-qq") })

func installFromDebian(packages ...string) {
	if !canUseAPT() {
		failf("on Debian 12, run as root: apt-get install '%s'", strings.Join(packages, "' '"))
	}
	fmt.Println("installing", strings.Join(packages, " "))
	updateAPT()
	install := []string{
		"apt-get", "install", "--yes", "-qq", "--no-install-recommends", "--option=DPkg::Lock::Timeout=300",
	}
	env{"DEBIAN_FRONTEND=noninteractive"}.run(append(install, packages...)...)
}
