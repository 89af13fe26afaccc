package effect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/fspath"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// A Discard is work that a git command throws away. Only git can tell how much.
type Discard struct {
	Dir       string
	Pathspecs []string // none for the whole checkout

	Unstaged, Staged   bool // changes to tracked files
	Untracked, Ignored bool
	Folders            bool // untracked folders too
	Nested             bool // nested repositories too
	Excludes           []string

	Stash    string // a stash's name, or AllStashes
	Branches []string
	Kept     string // what the branch points to afterwards, if it is moved and not deleted

	Command *shell.Command
}

// AllStashes stands for every stash in Discard.Stash.
const AllStashes = "all"

func (c *collector) git(g shell.Git) {
	d := Discard{Dir: g.Dir, Command: c.command}
	parse := func(valued text.Words) shell.Args { return shell.ParseArgs(g.Args, valued) }
	switch g.Verb {
	case "reset":
		d.Unstaged = parse("").Has("--hard")
		d.Staged = d.Unstaged
	case "read-tree", "checkout-index":
		a := parse("")
		d.Unstaged = a.Has("-u") && a.Has("--reset") || a.Has("-f --force") && a.Has("-a --all")
	case "checkout":
		c.checkout(&d, parse("-b -B --orphan --conflict --pathspec-from-file"))
	case "switch":
		a := parse("-c -C --orphan --conflict")
		d.Branches, d.Kept = a.Values("-C"), cmp.Or(a.Operand(0), "HEAD")
		d.Unstaged = a.Has("-f --force --discard-changes")
		d.Staged = d.Unstaged
	case "restore":
		a := parse("-s --source --conflict --pathspec-from-file")
		d.Pathspecs = a.Operands
		d.Unstaged = (a.Has("-W --worktree") || !a.Has("-S --staged")) && (len(a.Operands) > 0 || a.Has("--pathspec-from-file -p --patch"))
		d.Staged = d.Unstaged && a.Has("-S --staged")
	case "rm":
		a := parse("")
		d.Pathspecs, d.Unstaged = a.Operands, a.Has("-f --force") && !a.Has("--cached -n --dry-run")
		d.Staged = d.Unstaged
	case "apply": // git diff | git apply -R
		if source := c.line.Source(c.command.Stdin); source != nil && source.Git().Verb == "diff" && parse("").Has("-R --reverse") {
			// Any other revision matches no file, and reversing committed work loses nothing.
			if d.Pathspecs = shell.ParseArgs(source.Git().Args, "").Operands; len(d.Pathspecs) > 0 && d.Pathspecs[0] == "HEAD" {
				d.Pathspecs = d.Pathspecs[1:]
			}
			d.Unstaged = !parse("").Has("--cached --check --stat")
		}
	case "clean":
		clean(&d, parse("-e --exclude"))
	case "stash":
		if a := parse(""); a.Operand(0) == "clear" {
			d.Stash = AllStashes
		} else if a.Operand(0) == "drop" {
			d.Stash = cmp.Or(a.Operand(1), "0")
		}
	case "branch":
		branch(&d, parse(""))
	case "update-ref":
		if a := parse("-m"); a.Has("-d") && strings.HasPrefix(a.Operand(0), "refs/heads/") {
			d.Branches = []string{strings.TrimPrefix(a.Operand(0), "refs/heads/")}
		}
	case "worktree":
		if a := parse(""); a.Operand(0) == "remove" && a.Has("-f --force") {
			d.Dir = (&shell.Command{Dir: g.Dir}).Abs(a.Operand(1))
			d.Unstaged, d.Staged, d.Untracked, d.Folders = true, true, true, true
		}
	case "submodule":
		if a := parse(""); a.Operand(0) == "deinit" && a.Has("-f --force") {
			d.Pathspecs, d.Unstaged = a.From(1), true
		}
	default:
		c.gitReads(g, &d)
	}
	if d.Kept != "" && !shell.Known(d.Dir+d.Kept+strings.Join(d.Branches, "")) {
		d.Branches = nil // most such calls only create the branch
	}
	if !d.discards() {
		return
	}
	if c.spareSaved(&d); d.discards() {
		c.Discards = append(c.Discards, d)
	}
}

func (d *Discard) discards() bool {
	return d.Unstaged || d.Untracked || d.Ignored || d.Stash != "" || d.Branches != nil
}

func (c *collector) checkout(d *Discard, a shell.Args) {
	d.Branches, d.Kept = a.Values("-B"), cmp.Or(a.Operand(0), "HEAD")
	switch {
	case a.Dash >= 0 && a.Dash < len(a.Operands):
		d.Pathspecs, d.Staged = a.From(a.Dash), a.Dash > 0
	case a.Has("-f --force"):
		d.Staged = true
	case a.Has("--pathspec-from-file -p --patch"):
	case a.Has("-b -B --orphan") || len(a.Operands) == 0:
		return
	default:
		// Without "--", the first operand is a path only if there is such a file.
		first := a.Operand(0)
		d.Pathspecs = a.Operands
		if !strings.ContainsAny(first, "*:") && first != "." && !fspath.Exists(fspath.Abs(d.Dir, first)) {
			d.Pathspecs, d.Staged = a.From(1), true
		}
		if len(d.Pathspecs) == 0 {
			return
		}
	}
	d.Unstaged = true
}

func branch(d *Discard, a shell.Args) {
	switch force, n := a.Has("-f --force -D -M -C"), len(a.Operands); {
	case !force || n == 0 || a.Has("-r --remotes"):
	case a.Has("-d -D --delete"):
		d.Branches = a.Operands
	case a.Has("-m -M -c -C --move --copy"):
		d.Branches, d.Kept = a.From(n-1), append([]string{"HEAD"}, a.Operands...)[n-1]
	default:
		d.Branches, d.Kept = a.Operands[:1], cmp.Or(a.Operand(1), "HEAD")
	}
}

func clean(d *Discard, a shell.Args) {
	if a.Has("-n --dry-run") || !a.Has("-f --force") && !slices.ContainsFunc(d.Command.Args, func(arg string) bool {
		return strings.HasPrefix(strings.ToLower(arg), "clean.requireforce=")
	}) {
		return
	}
	d.Pathspecs, d.Excludes = a.Operands, a.Values("-e --exclude")
	if len(d.Pathspecs) == 0 {
		d.Pathspecs = []string{"."}
	}
	d.Untracked, d.Ignored = !a.Has("-X"), a.Has("-x -X")
	d.Folders, d.Nested = a.Has("-d") || len(a.Operands) > 0, len(a.Values("-f --force")) > 1
}

// gitReads records the files that git prints or stages, and a file overwritten with its own past.
func (c *collector) gitReads(g shell.Git, d *Discard) {
	a := shell.ParseArgs(g.Args, "-e -m -n")
	if !text.Words("show cat-file diff blame add grep log").Has(g.Verb) || g.Verb == "log" && !a.Has("-p --patch") ||
		a.Has("--stat --name-only --name-status --quiet --numstat --dry-run -l") {
		return
	}
	if g.Verb == "grep" && !a.Has("-e") {
		a.Operands = a.From(1)
	}
	for _, operand := range a.Operands {
		_, file, past := strings.Cut(operand, ":")
		if !past {
			file = operand
		}
		if file == "" || strings.ContainsAny(file[:1], "!^(") || !shell.Known(file) {
			continue
		}
		if g.Verb != "add" || !fspath.IsDir(fspath.Abs(g.Dir, file)) {
			c.add(Effect{Kind: c.readKind()}, fspath.Abs(g.Dir, file))
		}
		for _, r := range c.command.Redirects {
			if target := c.command.Abs(r.Path); past && r.Mode == shell.Truncate && strings.HasSuffix(target, "/"+path.Clean(file)) {
				d.Dir, d.Pathspecs, d.Unstaged = fspath.Dir(target), []string{target}, true
			}
		}
	}
}

// spareSaved leaves out what the commands before have stashed or committed.
func (c *collector) spareSaved(d *Discard) {
	addedAll := false
	for _, before := range d.Command.Given {
		g := before.Git()
		a := shell.ParseArgs(g.Args, "-m --message -F")
		switch {
		case g.Dir != d.Dir:
		case g.Verb == "add":
			addedAll = a.Has("-A --all") && len(a.Operands) == 0
		case g.Verb == "commit" && (addedAll || a.Has("-a --all")):
			d.Unstaged, d.Staged, d.Untracked = false, false, d.Untracked && !addedAll
		case g.Verb == "stash" && text.Words("pop apply").Has(a.Operand(0)):
			if d.Stash == cmp.Or(a.Operand(1), "0") && a.Operand(0) == "apply" {
				d.Stash = "" // its content is now in the working tree
			}
			return
		case stashesAll(g) && !a.Has("-k --keep-index --staged -S -p"):
			d.Unstaged, d.Staged = false, false
			d.Untracked, d.Ignored = d.Untracked && !a.Has("-u --include-untracked -a --all"), d.Ignored && !a.Has("-a --all")
		}
	}
	// Dropping a stash that this very line made loses the work that went into it.
	if d.Stash != "" && slices.ContainsFunc(c.line.Commands[:slices.Index(c.line.Commands, d.Command)], func(before *shell.Command) bool {
		return stashesAll(before.Git())
	}) {
		d.Unstaged, d.Staged = true, true
	}
}

// stashesAll reports whether a git call stashes the whole checkout.
func stashesAll(g shell.Git) bool {
	a := shell.ParseArgs(g.Args, "-m --message")
	return g.Verb == "stash" && (len(a.Operands) == 0 || a.Operand(0) == "save" || a.Operand(0) == "push" && len(a.Operands) == 1)
}
