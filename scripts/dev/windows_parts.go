package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const mingw = "x86_64-w64-mingw32"

func installTools() {
	installFromDebian("mmdebstrap", "iproute2", "make", "xz-utils", "gcc-mingw-w64-x86-64-win32", "libz-mingw-w64-dev")
}

// runIn is run in another folder. It needs GNU env.
func runIn(dir string, args ...string) { run(append([]string{"env", "--chdir=" + dir}, args...)...) }

// debianMirror returns the address from which this machine gets its packages.
func debianMirror() string {
	addresses := strings.Fields(output("apt-get", "indextargets", "--format=$(REPO_URI)", "Release: bookworm"))
	if len(addresses) == 0 {
		failf("apt has no source for Debian 12")
	}
	return addresses[0]
}

// installWine unpacks the packages and runs none of their scripts, so it does their few steps itself.
func (r rig) installWine() {
	check(os.RemoveAll(r.root("")))
	const packages = "--include=wine,wine64,base-files,coreutils,dash,grep,libc-bin,sed"
	run("mmdebstrap", "--quiet", "--variant=extract", packages, "trixie", r.root(""), debianMirror())
	zlib := must(os.ReadFile(r.root("usr/" + mingw + "/lib/zlib1.dll")))
	const markOffset, markSize = 64, 32 // wine loads a library of its own only if it bears this mark
	clear(zlib[markOffset : markOffset+markSize])
	copy(zlib[markOffset:], "Wine builtin DLL")
	check(os.WriteFile(r.root("usr/lib/x86_64-linux-gnu/wine/x86_64-windows/zlib1.dll"), zlib, 0o644))
	check(os.WriteFile(r.root("etc/passwd"), []byte("dev:x:0:0::/root:/bin/sh\n"), 0o644))
	check(os.WriteFile(r.root("etc/hosts"), []byte("127.0.0.1 localhost "+must(os.Hostname())+"\n"), 0o644))
	check(os.MkdirAll(r.drive(""), 0o777))
}

// buildGit compiles git.exe from Debian's source package, without the network and the languages that it can do without.
func (r rig) buildGit() {
	work := r.path("git-source")
	defer os.RemoveAll(work)
	source := fetchGitSource(work)
	// Its source spells these headers in a way that only a file system that folds case finds.
	for _, header := range []string{"NTSecAPI.h", "Psapi.h", "tlHelp32.h"} {
		check(os.Symlink("/usr/"+mingw+"/include/"+strings.ToLower(header), source+"/"+header))
	}
	// Its test for a terminal crashes on a Unix pipe.
	runIn(source, "sed", "-i", "s/-DDETECT_MSYS_TTY//", "config.mak.uname")
	build := []string{
		"make", "--silent", fmt.Sprint("--jobs=", runtime.NumCPU()), "git.exe",
		"uname_S=MINGW", "uname_O=MINGW", "uname_R=3.0", "MSYSTEM=MINGW64",
		"CC=" + mingw + "-gcc", "AR=" + mingw + "-ar", "RC=" + mingw + "-windres -O coff",
		"CFLAGS=-O0 -w -pipe", "LDFLAGS=-static -s -fstack-protector-strong",
	}
	build = append(build, strings.Fields(`NO_CURL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 NO_OPENSSL=1 NO_PERL=1
		NO_PYTHON=1 NO_TCLTK=1 HAVE_LIBCHARSET_H= NEEDS_LIBICONV= USE_LIBPCRE= USE_NED_ALLOCATOR=`)...)
	runIn(source, build...)
	prefix := r.drive("Git/mingw64")
	emptyFolder(prefix)
	check(os.CopyFS(prefix+"/share/git-core/templates", os.DirFS("/usr/share/git-core/templates")))
	check(os.Mkdir(prefix+"/bin", 0o777))
	for _, name := range []string{"git.exe", "git-receive-pack.exe", "git-upload-pack.exe"} {
		check(os.Link(source+"/git.exe", prefix+"/bin/"+name))
	}
}

// fetchGitSource unpacks the source below work, and leaves this machine's own lists of packages alone.
func fetchGitSource(work string) (source string) {
	list := "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] " + debianMirror() + " bookworm main\n"
	emptyFolder(work)
	check(os.MkdirAll(work+"/lists/partial", 0o777))
	check(os.WriteFile(work+"/sources.list", []byte(list), 0o666))
	apt := []string{
		"apt-get", "-qq", "-oDir::Etc::SourceList=" + work + "/sources.list", "-oDir::Etc::SourceParts=-",
		"-oDir::State::Lists=" + work + "/lists", "-oDir::Cache=" + work, "-oAPT::Sandbox::User=root",
	}
	runIn(work, append(apt, "update")...)
	runIn(work, append(apt, "source", "--download-only", "git")...)
	archives, _ := filepath.Glob(work + "/git_*.orig.tar.xz")
	if len(archives) != 1 {
		failf("no source of git was fetched")
	}
	source = work + "/git"
	emptyFolder(source)
	runIn(source, "tar", "--extract", "--strip-components=1", "--file", archives[0])
	return source
}

// installBash installs MSYS2's bash, which Git for Windows ships too.
func (r rig) installBash() {
	work := r.path("msys")
	defer os.RemoveAll(work)
	run("micromamba", "create", "--yes", "--quiet", "--prefix", work, "--platform", "win-64",
		"--override-channels", "--channel", "conda-forge", "m2-bash")
	run("cp", "--recursive", work+"/Library/usr", work+"/Library/etc", r.drive("Git"))
	// Its own profile starts programs, which it cannot do under wine.
	check(os.WriteFile(r.drive("Git/etc/profile"), []byte("PATH=/usr/bin:$PATH\n"), 0o644))
	check(os.MkdirAll(r.drive("Git/tmp"), 0o777))
}

func (r rig) installClient() {
	dir := r.drive("claude")
	emptyFolder(dir)
	runIn(dir, "npm", "pack", "--silent", "@anthropic-ai/claude-code-win32-x64@"+claudeVersion)
	archive := dir + "/anthropic-ai-claude-code-win32-x64-" + claudeVersion + ".tgz"
	runIn(dir, "tar", "--extract", "--strip-components=1", "--file", archive)
	check(os.Remove(archive))
}
