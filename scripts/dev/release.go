package main

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bitfield/script"

	"grapnel"
)

type releaseCmd struct {
	Tag     string `help:"Fail unless this tag names the version in plugin.json."`
	Publish string `placeholder:"REMOTE" help:"Commit the all-platform archive's tree to this remote's release branch."`
}

// tree is the plugin with every platform's binaries behind the launchers.
const tree = ".stage/all"

func (c *releaseCmd) run() {
	version := grapnel.Version()
	if c.Tag != "" && c.Tag != "v"+version {
		failf("the tag is %s, but .claude-plugin/plugin.json has version %s", c.Tag, version)
	}
	provide(releaseTools)
	emptyFolder(".stage")
	defer os.RemoveAll(".stage")
	// Claude Code writes its own type declarations there whenever it loads the checkout. They are not ours to ship.
	check(os.RemoveAll(".claude-plugin/types"))
	stageHooks(".stage/unix", "")
	stageHooks(".stage/windows", ".exe")
	env{"GRAPNEL_VERSION=" + version}.run("goreleaser", "release", "--snapshot", "--clean")
	assemble()
	pack("dist/grapnel_" + version + "_all.zip")
	if c.Publish != "" {
		publish(c.Publish, version)
	}
}

// stageHooks writes a release's hooks.json in dir. It names the program with an ending,
// and lacks the handler that builds it on Windows.
func stageHooks(dir, ending string) {
	check(os.MkdirAll(dir, 0o777))
	hooks := script.File("hooks/hooks.json").Reject("libexec/windows.sh")
	must(hooks.Replace(`/grapnel-hook"`, "/grapnel-hook"+ending+`"`).WriteFile(dir + "/hooks.json"))
}

// assemble makes the tree from the checkout and from what goreleaser has built.
func assemble() {
	var artifacts []struct{ Path, Type, Goos, Goarch string }
	check(json.Unmarshal(must(os.ReadFile("dist/artifacts.json")), &artifacts))
	for _, dir := range []string{".claude-plugin", ".codex-plugin", "bin", "commands", "docs", "hooks", "skills"} {
		check(os.CopyFS(path.Join(tree, dir), os.DirFS(dir)))
	}
	stageHooks(tree+"/hooks", "")
	link := func(from, to string) {
		to = path.Join(tree, to)
		check(os.MkdirAll(path.Dir(to), 0o777))
		check(os.Link(from, to))
	}
	for _, file := range []string{".gitattributes", "LICENSE", "README.md", "libexec/launch.sh", "libexec/build.sh"} {
		link(file, file)
	}
	for _, a := range artifacts {
		if a.Type != "Binary" {
			continue
		}
		link(a.Path, path.Join("libexec", a.Goos+"-"+a.Goarch, path.Base(a.Path)))
		if a.Goos == "windows" && a.Goarch == "amd64" { // which Windows on Arm runs too
			link(a.Path, path.Join("bin", path.Base(a.Path)))
		}
	}
}

// pack zips the tree with its Unix modes, and adds the archive to the checksums.
func pack(name string) {
	file := must(os.Create(name))
	archive := zip.NewWriter(file)
	check(archive.AddFS(os.DirFS(tree)))
	check(archive.Close())
	check(file.Close())
	sum := must(script.File(name).Hash(sha256.New()))
	must(script.Echo(sum + "  " + path.Base(name) + "\n").AppendFile("dist/checksums.txt"))
}

// publish adds a commit to the remote's release branch. It leaves this checkout's index and branches alone.
func publish(remote, version string) {
	workTree := must(filepath.Abs(tree))
	ownIndex := env{"GIT_INDEX_FILE=" + filepath.Join(filepath.Dir(workTree), "index")}
	git := func(args ...string) string {
		return strings.TrimSpace(ownIndex.output(append([]string{"git"}, args...)...))
	}
	const branch = "refs/heads/release"
	git("--work-tree="+workTree, "add", "--all", "--force")
	commit := []string{"commit-tree", git("write-tree"), "-m", "Release " + version}
	if git("ls-remote", "--", remote, branch) != "" {
		git("fetch", "--quiet", "--", remote, branch)
		commit = append(commit, "-p", "FETCH_HEAD")
	}
	git("push", "--quiet", "--", remote, git(commit...)+":"+branch)
}
