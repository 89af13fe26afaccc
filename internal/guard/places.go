package guard

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/effect"
	"grapnel/internal/fspath"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// protected says what makes the path of an effect too important to remove, or returns "".
func (j *judgement) protected(e effect.Effect) string {
	p, ws := e.Path, j.ws
	// A filtered search spares most of its root. A mirror or a change of mode does not.
	if e.Within && (fspath.Within(ws.Project, p) || e.Kind != effect.Own && e.Command.Name != "rsync") {
		return ""
	}
	rel, inHome := fspath.Rel(ws.Home, p)
	const homeFolders text.Words = "Desktop Documents Downloads Pictures Music Movies Videos Library AppData .ssh .gnupg .config .local"
	switch {
	case !e.Local() && isSystemFolder(p):
		return "a system folder"
	case !e.Local():
		return ""
	case rel == "." && inHome:
		return "your home folder"
	case fspath.Same(p, ws.Project) || fspath.Same(p, ws.Start):
		return "the project itself"
	case isSystemFolder(p) || isSystemFolder(e.Named):
		return "a system folder"
	case fspath.Within(p, ws.Project):
		return "which holds the project"
	case fspath.Within(p, ws.Home):
		return "which holds your home folder"
	case inHome && homeFolders.Has(rel):
		return "a standard folder of your home"
	}
	if zone, _ := ws.Locate(p); zone != workspace.Temp && isGitData(p) {
		return "which holds the repository's history"
	}
	return ""
}

func isSystemFolder(p string) bool {
	const (
		unix text.Words = `/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys /usr /var /mnt /media /nix
			/usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/include /usr/share /usr/local /usr/local/bin /var/lib /var/log
			/applications /library /system /users /volumes /private /private/etc /private/var /opt/homebrew`
		windows text.Words = "/ /windows /windows/system32 /users /programdata /program_files /program_files_(x86)"
	)
	p = strings.ToLower(strings.TrimSuffix(p, "*"))
	if fspath.HasDrive(p) {
		p = path.Clean(strings.ReplaceAll(p[2:], " ", "_"))
		return windows.Has(p) || path.Dir(p) == "/users"
	}
	p = path.Clean(p)
	return unix.Has(p) || path.Dir(p) == "/home" || path.Dir(p) == "/users"
}

func isSystemFile(p string) bool {
	p = strings.ToLower(p)
	if fspath.HasDrive(p) {
		return fspath.Within("/windows", p[2:])
	}
	return slices.ContainsFunc([]string{"/etc", "/private/etc", "/boot", "/bin", "/sbin", "/lib", "/usr/bin", "/usr/sbin", "/usr/lib", "/system", "/var/spool/cron"},
		func(dir string) bool { return fspath.Within(dir, p) })
}

// isGitData reports whether p is an existing .git folder or holds history within one.
// Locks, hooks and the state of an interrupted rebase are not history.
func isGitData(p string) bool {
	before, inside, found := strings.Cut(p+"/", "/.git/")
	first, _, _ := strings.Cut(inside, "/")
	return found && fspath.Exists(before+"/.git") && path.Ext(p) != ".lock" &&
		(first == "" || text.Words("objects refs logs packed-refs reftable worktrees modules HEAD config index").Has(first))
}

func isDisk(p string) bool {
	name, ok := strings.CutPrefix(p, "/dev/")
	return ok && slices.ContainsFunc([]string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "loop", "md", "dm-", "mapper/", "nbd", "root"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) }) || strings.Contains(strings.ToLower(p), "/physicaldrive")
}
