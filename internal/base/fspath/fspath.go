// Package fspath handles the paths that Grapnel compares: absolute, clean and
// with forward slashes. A path with a drive letter is a Windows path on every
// system, so Windows rules hold for PowerShell calls and can be tested anywhere.
// A network path is written //server/share/name, and is one only on Windows.
package fspath

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"grapnel/internal/base/text"
)

// HasDrive reports whether p starts with a Windows drive, such as C:.
func HasDrive(p string) bool {
	if len(p) < 2 || p[1] != ':' || !text.IsLetter(p[0]) {
		return false
	}
	return len(p) == 2 || p[2] == '/' || p[2] == '\\'
}

// hasBashDrive reports whether p starts with a drive as Git Bash writes it, such as /c.
func hasBashDrive(p string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(p, "/"), "/")
	return strings.HasPrefix(p, "/") && len(first) == 1 && text.IsLetter(first[0])
}

// IsWindows reports whether p is on a drive or a network share.
func IsWindows(p string) bool {
	volume, _ := cutVolume(p)
	return volume != ""
}

// cutVolume splits a Windows path after its drive or its share. The volume is "" for any other path.
func cutVolume(p string) (volume, rest string) {
	if HasDrive(p) {
		return strings.ToUpper(p[:2]), p[2:]
	}
	if runtime.GOOS != "windows" {
		return "", p
	}
	address, isNetwork := strings.CutPrefix(filepath.ToSlash(p), "//")
	server, below, _ := strings.Cut(address, "/")
	share, rest, _ := strings.Cut(below, "/")
	isDevice := server == "?" || server == "."
	switch {
	case !isNetwork || server == "" || share == "":
		return "", p
	case isDevice && HasDrive(below):
		return cutVolume(below)
	case isDevice && strings.EqualFold(share, "UNC"):
		return cutVolume("//" + rest)
	}
	return "//" + server + "/" + share, "/" + rest
}

// IsAbs reports whether p is absolute on some system.
func IsAbs(p string) bool { return strings.HasPrefix(p, "/") || IsWindows(p) }

// Clean returns p in this package's form.
func Clean(p string) string {
	if volume, rest := cutVolume(p); volume != "" {
		return volume + path.Clean("/"+strings.ReplaceAll(rest, `\`, "/"))
	}
	if p == "" {
		return ""
	}
	return path.Clean(filepath.ToSlash(p))
}

// Abs resolves p against dir. Where dir is a Windows path, Git Bash's /c/x means C:/x.
func Abs(dir, p string) string {
	if IsWindows(dir) {
		p = strings.ReplaceAll(p, `\`, "/")
		if hasBashDrive(p) {
			p = p[1:2] + ":" + p[2:]
		}
	}
	if IsAbs(p) || dir == "" {
		return Clean(p)
	}
	return Clean(strings.TrimSuffix(dir, "/") + "/" + p)
}

// Dir returns the folder that holds p. A root is its own parent.
func Dir(p string) string {
	if volume, rest := cutVolume(p); volume != "" {
		return volume + path.Dir("/"+rest)
	}
	return path.Dir(p)
}

// Rel returns p relative to dir, which is "." for dir itself, and whether p is within dir.
func Rel(dir, p string) (string, bool) {
	if dir == "" || len(p) < len(dir) || !Same(dir, p[:len(dir)]) {
		return p, false
	}
	switch rest := p[len(dir):]; {
	case rest == "":
		return ".", true
	case strings.HasSuffix(dir, "/"):
		return rest, true
	case rest[0] == '/':
		return rest[1:], true
	}
	return p, false
}

// Within reports whether p is dir or lies under it.
func Within(dir, p string) bool {
	_, ok := Rel(dir, p)
	return ok
}

// Same compares two paths as text, without case where the file system usually ignores it.
// [Real] asks the file system.
func Same(a, b string) bool {
	if IsWindows(a) || runtime.GOOS == "darwin" {
		return strings.EqualFold(a, b)
	}
	return a == b
}

// Exists reports whether anything, even a dangling link, is at p.
func Exists(p string) bool {
	_, err := os.Lstat(p)
	return err == nil
}

// IsDir reports whether p is a folder or a link to one.
func IsDir(p string) bool {
	info, err := os.Stat(p)
	return err == nil && info.IsDir()
}

// Upward yields dir and then each of its ancestors.
func Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for p := dir; p != "" && yield(p) && Dir(p) != p; {
			p = Dir(p)
		}
	}
}
