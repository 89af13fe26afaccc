package effect

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// program records what the current command does to the files in its arguments.
func (c *collector) program() {
	command := c.command
	if c.reads() || slices.Contains(command.Args, "--help") {
		return
	}
	parse := func(valued text.Words) shell.Args { return shell.ParseArgs(command.Args, valued) }
	switch command.Name {
	case "rm", "grm", "unlink", "srm":
		a := parse("")
		c.add(Effect{Kind: Delete, Tree: a.Has("-r -R --recursive")}, a.Operands...)
	case "rimraf", "del-cli":
		c.globs(Effect{Kind: Delete, Tree: true, Command: command}, parse("").Operands)
	case "shred":
		c.add(Effect{Kind: Delete, Bulk: true}, parse("-n -s --iterations --size").Operands...)
	case "trash", "trash-put":
		c.add(Effect{Kind: Move, Tree: true}, parse("").Operands...)
	case "truncate":
		c.add(Effect{Kind: Replace}, parse("-s --size -r").Operands...)
	case "tee", "sponge":
		a, kind := parse(""), Replace
		if a.Has("-a --append") {
			kind = Append
		}
		c.add(Effect{Kind: kind, Text: command.Stdin}, a.Operands...)
	case "touch":
		c.creates(parse("-d -r -t").Operands...)
	case "mkdir":
		c.creates(parse("-m").Operands...)
	case "chmod", "chown", "chgrp":
		a := parse("")
		c.add(Effect{Kind: Own, Tree: a.Has("-R --recursive")}, a.From(1)...)
	case "cp", "mv", "ln", "install", "scp":
		c.transfer(parse("-t --target-directory -S -m -o -g -P -i -F"))
	case "rsync":
		c.rsync(parse("-e --exclude --include --filter --rsh --exclude-from --files-from"))
	case "dd":
		for _, arg := range command.Args {
			switch key, file, _ := strings.Cut(arg, "="); key {
			case "if":
				c.add(Effect{Kind: Read}, file)
			case "of":
				c.add(Effect{Kind: Replace, From: "-"}, file)
			}
		}
	case "find":
		if _, q := parseFind(command.Args); q.deletes {
			c.found(Effect{Kind: Delete, Command: command}, command)
		}
	case "git":
		c.git(command.Git())
	default:
		c.sends()
	}
}

// creates records the paths that are not there yet.
func (c *collector) creates(words ...string) {
	for _, word := range words {
		if !fspath.Exists(c.command.Abs(word)) {
			c.add(Effect{Kind: Append, From: "-"}, word)
		}
	}
}

// sends records the files that archivers and network clients take in or overwrite.
func (c *collector) sends() {
	args := c.command.Args
	read := Effect{Kind: Read, Tree: true}
	switch c.command.Name {
	case "tar", "gtar":
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			args = slices.Concat([]string{"-" + args[0]}, args[1:])
		}
		if a := shell.ParseArgs(args, "-f --file -C --directory --exclude -T -X"); a.Has("-c -r -u --create") {
			for _, file := range a.Operands {
				if dir := a.Value("-C --directory"); dir != "" && !fspath.IsAbs(file) {
					file = dir + "/" + file
				}
				c.add(read, file)
			}
		}
	case "zip":
		if i := slices.Index(args, "-x"); i >= 0 {
			args = args[:i]
		}
		c.add(read, shell.ParseArgs(args, "").From(1)...)
	case "7z", "7za":
		c.add(read, shell.ParseArgs(args, "").From(2)...)
	case "gzip", "bzip2", "xz", "zstd":
		c.add(read, shell.ParseArgs(args, "").Operands...)
	case "openssl":
		a := shell.ParseArgs(args, "-in -out")
		if text.Words("enc base64 rsa ec pkey pkcs8 pkcs12").Has(a.Operand(0)) && (!a.Has("-pubout -noout -out") || a.Has("-text")) {
			c.add(read, a.Values("-in")...)
		}
	case "curl", "wget", "http", "https", "xh":
		c.transferHTTP(args)
	case "aws", "gsutil", "gcloud", "rclone", "mc", "kubectl", "docker", "gh":
		a := shell.ParseArgs(args, "--env-file --exclude --kubeconfig")
		if i := slices.IndexFunc(a.Operands, text.Words("cp copy copyto sync upload").Has); 0 <= i && i < 3 && i+2 < len(a.Operands) {
			c.add(read, a.Operands[i+1:len(a.Operands)-1]...)
		} else if a.Operand(0) == "gist" {
			c.add(read, a.From(2)...)
		}
	}
}

func (c *collector) transferHTTP(args []string) {
	output := c.command.DownloadFlags()
	const uploads, bodies text.Words = "-T --upload-file --post-file --body-file", "-d -F --data --data-binary --data-urlencode --form --json"
	a := shell.ParseArgs(args, output+" "+uploads+" "+bodies+" -H -X -u")
	c.add(Effect{Kind: Replace, From: "-"}, a.Values(output)...)
	c.add(Effect{Kind: Read}, a.Values(uploads)...)
	for _, body := range append(a.Values(bodies), a.Operands...) {
		if file, ok := strings.CutPrefix(body, "file://"); ok {
			c.add(Effect{Kind: Read}, file)
		}
		if key, file, ok := strings.Cut(body, "@"); ok && !strings.ContainsAny(key, ":{ ") {
			file, _, _ = strings.Cut(file, ";")
			c.add(Effect{Kind: Read}, file)
		}
	}
}

// remotePath returns the path in a word such as host:path.
func remotePath(word string) (string, bool) {
	host, file, ok := strings.Cut(word, ":")
	return cmp.Or(file, "."), ok && !strings.Contains(host, "/") && !fspath.HasDrive(word)
}

func (c *collector) addRemote(e Effect, file string) {
	e.Command, e.Named, e.Path = c.command, remoteMark+file, fspath.Clean(file)
	c.Effects = append(c.Effects, e)
}

// transfer records cp and its kin, which put each source at a destination.
func (c *collector) transfer(a shell.Args) {
	name := c.command.Name
	sources, target := a.Operands, a.Value("-t --target-directory")
	intoFolder := target != ""
	if !intoFolder {
		if len(sources) < 2 || name == "install" && a.Has("-d") {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		intoFolder = !a.Has("-T") && (len(sources) > 1 || strings.HasSuffix(target, "/") || fspath.IsDir(c.command.Abs(target)))
	}
	for _, source := range sources {
		to, from := target, c.command.Abs(source)
		if intoFolder && (name != "rsync" || !strings.HasSuffix(source, "/")) {
			to += "/" + path.Base(source)
		}
		exists := fspath.Exists(c.command.Abs(to))
		keeps := a.Has("-n --no-clobber --ignore-existing") || a.Value("--update") == "none" || name == "ln" && !a.Has("-f --force")
		if exists && keeps {
			continue
		}
		c.taken(source, target)
		if file, remote := remotePath(to); remote && (name == "scp" || name == "rsync") {
			c.addRemote(Effect{Kind: Replace, From: from}, file)
		} else if exists && fspath.IsDir(from) && name != "mv" && name != "ln" {
			c.merged(from, c.command.Abs(to))
		} else {
			c.add(Effect{Kind: Replace, From: from}, to)
		}
		if name == "ln" && a.Has("-s --symbolic") && !fspath.IsAbs(source) {
			from = fspath.Abs(fspath.Dir(c.command.Abs(to)), source)
		}
		if name == "ln" || name == "mv" {
			c.alias(c.command.Abs(to), from, name == "mv")
		}
	}
}

// taken records what happens to the source of a transfer.
func (c *collector) taken(source, target string) {
	file, remote := remotePath(source)
	switch name := c.command.Name; {
	case name == "ln":
	case name == "mv" && target == "/dev/null":
		c.add(Effect{Kind: Delete, Tree: true}, source)
	case name == "mv":
		c.add(Effect{Kind: Move, Tree: true}, strings.TrimSuffix(source, "/"))
	case remote && name != "cp":
		c.addRemote(Effect{Kind: Read}, file)
	default:
		c.add(Effect{Kind: Read, Tree: true}, source)
	}
}

// merged records the files that copying a folder into an existing one writes.
func (c *collector) merged(from, to string) {
	const most = 10_000
	seen := 0
	_ = filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		rel, _ := fspath.Rel(from, filepath.ToSlash(file))
		target := fspath.Abs(to, rel)
		if seen++; err != nil || seen > most {
			c.add(Effect{Kind: Replace, Tree: true, Within: true, From: from}, to)
			return fs.SkipAll
		}
		if entry.IsDir() && fspath.Exists(target) {
			return nil
		}
		if c.add(Effect{Kind: Replace, Bulk: true, From: filepath.ToSlash(file)}, target); entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

func (c *collector) rsync(a shell.Args) {
	if a.Has("-n --dry-run --list-only") || len(a.Operands) < 2 {
		return
	}
	if slices.ContainsFunc(c.command.Args, func(arg string) bool { return strings.HasPrefix(arg, "--del") }) {
		source, target := a.Operands[0], a.Operands[len(a.Operands)-1]
		if _, remote := remotePath(source); !remote && !strings.HasSuffix(source, "/") {
			target += "/" + path.Base(source)
		}
		if file, remote := remotePath(target); remote {
			c.addRemote(Effect{Kind: Delete, Tree: true, Within: true}, file)
		} else {
			c.add(Effect{Kind: Delete, Tree: true, Within: true}, target+"/")
		}
	}
	if !a.Has("--exclude --filter --exclude-from --files-from") {
		c.transfer(a)
	}
}
