package fspath_test

import (
	"os"
	"testing"

	"grapnel/internal/base/fspath"
	"grapnel/internal/sandbox"
)

func TestRealFromAnyWorkingDirectory(t *testing.T) {
	sandbox.NeedUnix(t, "symbolic links")
	box := sandbox.New(t).Write("src/deep/a", "")
	for link, target := range map[string]string{"sr": "src", "in": "src/deep", "src/dangling": "../new/b"} {
		box.Must(os.Symlink(target, box.Path(link)))
	}
	for _, dir := range []string{".", "src", "in"} {
		t.Chdir(box.Path(dir))
		for name, want := range map[string]string{
			"src/deep/a": "src/deep/a", "sr": "src", "in/new": "src/deep/new", "sr/dangling/c": "new/b/c",
			"in/../deep": "src/deep", "src//deep/": "src/deep",
		} {
			p := box.Project + "/" + name
			for _, got := range []string{fspath.Real(p), fspath.RealNear(box.Path("src/deep"), p)} {
				if got != box.Path(want) {
					t.Errorf("from %s, %s is %s", dir, name, got)
				}
			}
		}
	}
	box.Must(os.Rename(box.Path("src"), box.Path("moved")))
	box.Must(os.Symlink("moved", box.Path("src")))
	if got := fspath.Real(box.Path("src/deep/a")); got != box.Path("moved/deep/a") {
		t.Errorf("after a link took the place of the working directory, got %s", got)
	}
}
