package guard

import (
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/effect"
	"grapnel/internal/fspath"
	"grapnel/internal/rule"
	"grapnel/internal/secret"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// checkSystem applies the rules about privileges, modes, the machine and what a command prints or runs.
func (j *judgement) checkSystem(c *shell.Command) {
	if c.ForkBomb {
		j.Object(rule.HaltMachine, c, "the function %s starts copies of itself without end.", c.Program)
	}
	const downloaders, decoders text.Words = "curl wget fetch http https xh aria2c", "base64 base32 xxd rev openssl gunzip zcat"
	if j.comesFrom(c.Code, downloaders) || j.comesFrom(c.Program, downloaders) {
		j.Object(rule.DownloadToShell, c, "this runs a download unread.")
	} else if j.comesFrom(c.Code, decoders) {
		j.Object(rule.Unchecked, c, "this call could not be checked: it runs text that it first decodes.")
	}
	j.checkPrinted(c)
	a := shell.ParseArgs(c.Args, "-m --mode -u")
	if a.Has("--help --version") {
		return
	}
	switch name, _, _ := strings.Cut(c.Name, "."); name {
	case "sudo", "sudoedit", "doas", "pkexec", "su", "runuser", "run0", "gsudo", "runas":
		j.Object(rule.Sudo, c, "%s runs with another user's privileges.", quoted(c))
	case "start-process":
		if slices.ContainsFunc(c.Args, func(arg string) bool { return strings.EqualFold(arg, "runas") }) {
			j.Object(rule.Sudo, c, "%s runs with an administrator's privileges.", quoted(c))
		}
	case "chmod", "mkdir", "install":
		if mode := a.Value("-m --mode"); isWorldWritable(mode) || name == "chmod" && isWorldWritable(a.Operand(0)) {
			j.Object(rule.WorldWritable, c, "%s lets every user on the machine write there.", quoted(c))
		}
	case "mkfs", "mke2fs", "mkswap", "mkdosfs", "mkntfs", "newfs", "blkdiscard", "wipefs", "fdisk", "sfdisk", "gdisk", "sgdisk", "cfdisk", "parted":
		lists := a.Has("-l --list -p --print -d --dump") && !strings.HasPrefix(name, "mk") && name != "sgdisk" || slices.Contains(c.Args, "print") ||
			a.Has("-n --no-act --dry-run") && name != "sgdisk" || name == "wipefs" && !a.Has("-a --all -o") || name == "sgdisk" && a.Has("-p --print")
		if !lists && slices.ContainsFunc(a.Operands, func(arg string) bool { return strings.HasPrefix(arg, "/dev/") || shell.StartsUnknown(arg) }) {
			j.Object(rule.Disk, c, "%s erases what is on a disk.", quoted(c))
		}
	case "format":
		if fspath.HasDrive(a.Operand(0)) {
			j.Object(rule.Disk, c, "%s erases what is on a disk.", quoted(c))
		}
	case "kill":
		if len(c.Args) > 1 && c.Args[len(c.Args)-1] == "-1" {
			j.Object(rule.HaltMachine, c, "%s ends every process of the user.", quoted(c))
		}
	case "crontab":
		keeps := slices.ContainsFunc(j.Commands, func(other *shell.Command) bool { return other.Name == "crontab" && slices.Contains(other.Args, "-l") })
		if a.Has("-r") || !a.Has("-l -e -T") && !keeps {
			j.Object(rule.SystemConfig, c, "%s replaces every scheduled job.", quoted(c))
		}
	}
}

func isWorldWritable(mode string) bool {
	if bits, err := strconv.ParseUint(mode, 8, 16); err == nil {
		return bits&0o002 != 0
	}
	for clause := range strings.SplitSeq(mode, ",") {
		i := strings.IndexAny(clause, "+=")
		if i > 0 && strings.Trim(clause[:i], "ugoa") == "" && strings.ContainsAny(clause[:i], "oa") {
			if granted, _, _ := strings.Cut(clause[i:], "-"); strings.Contains(granted, "w") {
				return true
			}
		}
	}
	return false
}

// comesFrom reports whether all of code is the output of one of the programs, perhaps filtered.
func (j *judgement) comesFrom(code string, programs text.Words) bool {
	source := j.Source(code)
	for steps := 0; source != nil && steps < len(j.Commands); steps++ {
		if programs.Has(source.Name) {
			return true
		}
		source = j.Source(source.Stdin)
	}
	return false
}

// checkPrinted stops a secret-named variable from being shown.
func (j *judgement) checkPrinted(c *shell.Command) {
	var names []string
	switch c.Name {
	case "echo", "printf", "print":
		names = shell.Variables(strings.Join(c.Args, " "))
	case "cat":
		names = shell.Variables(c.Stdin)
	case "printenv":
		names = c.Args
	}
	if i := slices.IndexFunc(names, secret.IsName); i >= 0 && effect.Shown(c) {
		j.Object(rule.SecretVariable, c, "this would print the secret in $%s.", names[i])
	}
}
