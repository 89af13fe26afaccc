package guard

import (
	"path"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/workspace"
)

const (
	homeFolders text.Words = `Desktop Documents Downloads Pictures Music Movies Videos Library AppData
		.ssh .gnupg .config .local`
	profiles text.Words = `.bashrc .bash_profile .bash_login .profile .zshrc .zshenv .zprofile .zlogin .cshrc .tcshrc
		.kshrc .config/fish/config.fish .ssh/authorized_keys .ssh/config .gitconfig`
	unixFolders text.Words = `/ /bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys /usr
		/var /mnt /media /nix /usr/bin /usr/sbin /usr/lib /usr/lib64 /usr/include /usr/share /usr/local /usr/local/bin
		/var/lib /var/log /applications /library /system /users /volumes /private /private/etc /private/var
		/opt/homebrew`
	windowsFolders text.Words = "/ /windows /windows/system32 /users /programdata /program_files /program_files_(x86)"
	// systemTrees hold nothing but the system's own files.
	systemTrees text.Phrases = "/etc/|/private/etc/|/boot/|/bin/|/sbin/|/lib/|/usr/bin/|/usr/sbin/|/usr/lib/|/system/|" +
		"/var/spool/cron/"
	diskNames text.Phrases = "sd|hd|vd|xvd|nvme|mmcblk|disk|rdisk|loop|md|dm-|mapper/|nbd|root"
	// gitHistory is what holds history in .git. Locks, hooks and the state of a rebase do not.
	gitHistory text.Words = "objects refs logs packed-refs reftable worktrees modules HEAD config index"
)

// protected says what makes the path of an effect too important to remove, or returns "".
func (p *pass) protected(e effect.Effect) string {
	file, ws := e.Path, p.ws
	// A filtered search spares most of its root. A mirror or a change of mode does not.
	sparesMost := e.Kind != effect.Own && e.Kind != effect.Mirror
	if e.Within && (sparesMost || fspath.Within(ws.Project, file)) {
		return ""
	}
	rel, inHome := fspath.Rel(ws.Home, file)
	switch {
	case !e.Local() && isSystemFolder(file):
		return "a system folder"
	case !e.Local():
		return ""
	case inHome && rel == ".":
		return "your home folder"
	case fspath.Same(file, ws.Project) || fspath.Same(file, ws.Start):
		return "the project itself"
	case isSystemFolder(file) || isSystemFolder(e.Named):
		return "a system folder"
	case fspath.Within(file, ws.Project):
		return "which holds the project"
	case fspath.Within(file, ws.Home):
		return "which holds your home folder"
	case inHome && homeFolders.Has(rel):
		return "a standard folder of your home"
	case p.isHistory(file):
		return "which holds the repository's history"
	}
	return ""
}

func isSystemFolder(file string) bool {
	file = strings.ToLower(strings.TrimSuffix(file, "*"))
	onDrive := file
	if mounted, ok := strings.CutPrefix(file, "/mnt/"); ok && mounted != "" { // WSL mounts C: as /mnt/c
		onDrive = mounted[:1] + ":" + mounted[1:]
	}
	if fspath.HasDrive(onDrive) {
		file = path.Clean("/" + strings.ReplaceAll(onDrive[len("C:"):], " ", "_"))
		return windowsFolders.Has(file) || path.Dir(file) == "/users"
	}
	file = path.Clean(file)
	return unixFolders.Has(file) || path.Dir(file) == "/home" || path.Dir(file) == "/users"
}

func isSystemFile(file string) bool {
	file = strings.ToLower(file)
	if fspath.HasDrive(file) {
		return fspath.Within("/windows", file[len("C:"):])
	}
	return systemTrees.Start(file + "/")
}

func (p *pass) isProfile(file string) bool {
	rel, inHome := fspath.Rel(p.ws.Home, fspath.Spelled(file))
	return inHome && (profiles.Has(rel) || strings.HasSuffix(strings.ToLower(rel), "_profile.ps1"))
}

// isAgentNote reports whether a file is a plan or memory that an agent keeps for itself in its own folder.
func (p *pass) isAgentNote(file string) bool {
	const folders text.Words = "plans memory agent-memory todos tasks session-state tmp"
	rel, inAgentFolder := fspath.Rel(p.ws.ClaudeDir(), file)
	if !inAgentFolder {
		rel, _ = fspath.Rel(p.ws.Home, file)
		first, _, _ := strings.Cut(rel, "/")
		inAgentFolder = text.Words(".claude .codex .gemini .copilot").Has(first)
	}
	return inAgentFolder && folders.HasAny(strings.Split(path.Dir(rel), "/"))
}

// isHistory reports whether a path is a .git folder that is there, or holds history within one.
func (p *pass) isHistory(file string) bool {
	before, inside, found := strings.Cut(file+"/", "/.git/")
	if !found || path.Ext(file) == ".lock" || !fspath.Exists(before+"/.git") {
		return false
	}
	first, _, _ := strings.Cut(inside, "/")
	return p.zone(file) != workspace.Temp && (first == "" || gitHistory.Has(first))
}

func isDisk(file string) bool {
	name, isDevice := strings.CutPrefix(file, "/dev/")
	return isDevice && diskNames.Start(name) || strings.Contains(strings.ToLower(file), "/physicaldrive")
}
