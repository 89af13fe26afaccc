package program

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

var copyFlags = argv.Grammar{
	Valued:      "-t --target-directory -S --suffix",
	Abbreviated: "--force --no-clobber --symbolic --no-target-directory",
}

var copiers = []Program{
	{Names: "cp gcp", Nature: Modelled, Flags: copyFlags, Effects: func(c *Call) { c.transfer(c.gnuTransfer(copying)) }},
	{
		Names: "mv gmv", Nature: Modelled, Flags: copyFlags, Follow: mayRemove,
		Effects: func(c *Call) { c.transfer(c.gnuTransfer(moving)) },
	},
	{Names: "ln", Nature: Modelled, Flags: copyFlags, Effects: makeLinks},
	{
		Names: "install", Nature: Modelled, Effects: install,
		Flags: argv.Grammar{Valued: "-t --target-directory -S --suffix -m --mode -o --owner -g --group"},
	},
	{
		Names: "scp", Flags: argv.Grammar{Valued: "-c -D -F -i -J -l -o -P -S -X"},
		Effects: func(c *Call) { c.transfer(transfer{hosts: true, shallow: !c.Has("-r")}) },
	},
	{
		Names: "rsync", Follow: mayRemove, Effects: synchronize,
		Flags: argv.Grammar{Valued: `-e -f -B -T -M --rsh --exclude --include --filter --exclude-from --include-from
			--files-from --rsync-path --port --chmod --chown --bwlimit --timeout --link-dest --compare-dest
			--copy-dest --backup-dir --suffix --log-file --password-file --max-size --min-size --partial-dir`},
	},
	{Names: "xcopy", Flags: slashedFlags, Effects: xcopy},
	{Names: "robocopy", Flags: slashedFlags, Follow: mayRemove, Effects: robocopy},
}

// A transfer is how a call of cp or its kin puts each source at a destination.
type transfer struct {
	mode       transferMode
	folder     string   // that takes all operands, if a flag names it
	ontoTarget bool     // the target is never a folder to put things into
	keeps      bool     // it leaves an existing destination alone
	hosts      bool     // a word may be host:path
	contents   bool     // a source that ends in a slash stands for what is in it
	shallow    bool     // it skips folders
	excludes   []string // globs of what it leaves out
	ignore     []string // as in effect.Effect
	ignoreFile string   // likewise
}

type transferMode int

const (
	copying transferMode = iota
	moving
	linking
)

func (c *Call) gnuTransfer(mode transferMode) transfer {
	return transfer{
		mode: mode, folder: c.Value("-t --target-directory"), ontoTarget: c.Has("-T --no-target-directory"),
		keeps: c.Has("-n --no-clobber") || c.Value("--update") == "none",
	}
}

func makeLinks(c *Call) {
	t := c.gnuTransfer(linking)
	t.keeps = !c.Has("-f --force")
	t.ontoTarget = t.ontoTarget || c.Has("-n --no-dereference") && isLink(c.Abs(c.Operand(1)))
	c.transfer(t)
}

func isLink(p string) bool { return fspath.Real(p) != fspath.RealParent(p) }

func install(c *Call) {
	c.setMode(c.Value("-m --mode"))
	if c.Has("-d --directory") {
		c.create(true)
	} else {
		c.transfer(c.gnuTransfer(copying))
	}
}

func (c *Call) transfer(t transfer) {
	sources, target := c.Operands, t.folder
	intoFolder := target != ""
	if !intoFolder {
		if len(sources) < 2 {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		looksLikeFolder := len(sources) > 1 || strings.HasSuffix(target, "/")
		intoFolder = !t.ontoTarget && (looksLikeFolder || fspath.IsDir(c.Abs(target)))
	}
	for _, source := range sources {
		to := target
		if intoFolder && (!t.contents || !strings.HasSuffix(source, "/")) {
			to += "/" + path.Base(source)
		}
		c.transferOne(t, source, to)
	}
}

func (c *Call) transferOne(t transfer, source, to string) {
	from, exists := c.Abs(source), fspath.Exists(c.Abs(to))
	if exists && t.keeps {
		return
	}
	remoteTarget, toHost := remotePath(to)
	toHost = toHost && t.hosts
	c.take(t, source, to, toHost)
	e := effect.Effect{Kind: effect.Replace, From: from, Excludes: t.excludes}
	switch {
	case toHost:
		e.Tree = fspath.IsDir(from)
		if t.keeps {
			e.Kind = effect.Create
		}
		e.Place = atAddress(to)
		c.affectRemote(e, remoteTarget)
	case t.excludes != nil: // which files arrive cannot be told
	case exists && t.mode == copying && fspath.IsDir(from):
		c.mergeFolder(from, c.Abs(to))
	case t.mode == copying:
		c.affect(e, to)
	case !isStream(to): // the name is replaced, and not what a link there leads to
		e.Named, e.Path = c.Abs(to), fspath.RealParent(c.Abs(to))
		c.emit(e)
	}
	if t.mode == linking && c.Has("-s --symbolic") && !fspath.IsAbs(source) {
		from = fspath.Abs(fspath.Dir(c.Abs(to)), source)
	}
	if t.mode != copying {
		c.links[c.Abs(to)] = link{from, t.mode == moving}
	}
}

// take records what happens to the source of a transfer.
func (c *Call) take(t transfer, source, to string, toHost bool) {
	file, fromHost := remotePath(source)
	switch {
	case t.mode == linking:
	case t.mode == moving && to == "/dev/null":
		c.affect(effect.Effect{Kind: effect.Delete, Tree: true}, source)
	case t.mode == moving:
		c.moveFiles(strings.TrimSuffix(source, "/"))
	case fromHost && t.hosts:
		c.affectRemote(effect.Effect{Kind: effect.Read}, file)
	default:
		e := effect.Effect{Kind: effect.Read, Tree: !t.shallow, Sent: toHost, Excludes: t.excludes}
		if toHost {
			e.Place, e.Ignore, e.IgnoreFile = atAddress(to), t.ignore, t.ignoreFile
		}
		c.affect(e, source)
	}
}

// remotePath returns the path in a word such as host:path.
func remotePath(word string) (string, bool) {
	host, file, ok := strings.Cut(word, ":")
	return cmp.Or(file, "."), ok && !strings.Contains(host, "/") && !fspath.HasDrive(word)
}

func (c *Call) affectRemote(e effect.Effect, file string) {
	e.Remote, e.Named, e.Path = true, file, fspath.Clean(file)
	c.emit(e)
}

// mergeFolder records the files that copying a folder into an existing one writes.
func (c *Call) mergeFolder(from, to string) {
	const most = 10_000
	seen := 0
	_ = filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		rel, _ := fspath.Rel(from, filepath.ToSlash(file))
		target := fspath.Abs(to, rel)
		seen++
		if err != nil || seen > most {
			c.affect(effect.Effect{Kind: effect.Replace, Tree: true, Within: true, From: from}, to)
			return fs.SkipAll
		}
		if entry.IsDir() && fspath.Exists(target) {
			return nil
		}
		c.affect(effect.Effect{Kind: effect.Replace, Bulk: true, From: filepath.ToSlash(file)}, target)
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// mirror records that the target loses whatever the source lacks.
func (c *Call) mirror(source, target, preview string) {
	e := effect.Effect{Kind: effect.Mirror, Tree: true, Within: true, From: c.Abs(source), Safer: preview}
	if file, remote := remotePath(target); remote {
		e.Place = atAddress(target)
		c.affectRemote(e, file)
	} else {
		c.affect(e, target+"/")
	}
}

func xcopy(c *Call) {
	if !c.Has("/l") {
		c.transfer(transfer{ontoTarget: fspath.IsDir(c.Abs(c.Operand(0)))})
	}
}

func robocopy(c *Call) {
	if c.Has("/l") || len(c.Operands) < 2 {
		return
	}
	source, target := c.Operand(0), c.Operand(1)
	if c.Has("/mir /purge") {
		c.mirror(source, target, c.with("/L"))
	}
	if c.Has("/move /mov") {
		c.moveFiles(source)
	} else {
		c.readFiles(source)
	}
	if fspath.IsDir(c.Abs(source)) {
		c.mergeFolder(c.Abs(source), c.Abs(target))
	}
}

func synchronize(c *Call) {
	if c.Has("-n --dry-run --list-only") || len(c.Operands) < 2 {
		return
	}
	t := transfer{hosts: true, contents: true, keeps: c.Has("--ignore-existing"), excludes: c.Values("--exclude")}
	if c.Has("-f --filter --exclude-from --files-from -C --cvs-exclude") { // taken to leave out all that is precious
		t.excludes = append(t.excludes, "*")
	}
	t.ignore, t.ignoreFile = c.rsyncFilters()
	deletes := slices.ContainsFunc(c.Flags, func(f argv.Flag) bool {
		return f.Name == "--del" || strings.HasPrefix(f.Name, "--delete")
	})
	if deletes {
		source, target := c.Operand(0), c.Operands[len(c.Operands)-1]
		if _, remote := remotePath(source); !remote && !strings.HasSuffix(source, "/") {
			target += "/" + path.Base(source)
		}
		c.mirror(source, target, c.with("--dry-run"))
	}
	c.transfer(t)
	if c.Has("--remove-source-files") {
		c.moveFiles(c.Operands[:len(c.Operands)-1]...)
	}
}

// rsyncFilters returns what rsync leaves out: as the lines of an ignore file, and the name of those that it merges.
func (c *Call) rsyncFilters() (lines []string, merged string) {
	add := func(mark string, patterns ...string) {
		for _, pattern := range patterns {
			pattern = strings.TrimSuffix(pattern, "/***")
			if strings.Contains(strings.TrimSuffix(pattern, "/"), "/") && pattern[0] != '/' { // it matches at any depth
				pattern = "**/" + pattern
			}
			lines = append(lines, mark+pattern)
		}
	}
	for _, flag := range c.Flags {
		rule, pattern, _ := strings.Cut(flag.Value, " ")
		isFilter := flag.Name == "-f" || flag.Name == "--filter"
		switch {
		case flag.Name == "--exclude":
			add("", flag.Value)
		case flag.Name == "--include":
			add("!", flag.Value)
		case flag.Name == "--exclude-from":
			add("", c.ignoreLines(".", text.Words(flag.Value))...)
		case flag.Name == "--files-from":
			add("", "*")
		case isFilter && (rule == "-" || rule == "exclude"):
			add("", pattern)
		case isFilter && (rule == "+" || rule == "include"):
			add("!", pattern)
		case isFilter && (strings.HasPrefix(rule, ":") || strings.HasPrefix(rule, "dir-merge")):
			merged = path.Base(pattern)
		}
	}
	slices.Reverse(lines) // for rsync, the first match counts
	return lines, merged
}
