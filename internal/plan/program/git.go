package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// gitOutputs are the flags with which git writes a file or starts a program, where it otherwise only prints.
const gitOutputs text.Words = "--output --ext-diff --textconv --filters -O --open-files-in-pager --show-signature"

const erasesCommits = "erases what git keeps for recovering lost commits"

var (
	rewritesHistory = []Phrase{
		{Unless: "--analyze --no-rewrite", Destroys: effect.History, Detail: "rewrites the whole history"},
	}
	erasesRecovery = []Phrase{{Unless: "-n", Destroys: effect.History, Detail: erasesCommits}}
)

var gitPrograms = []Program{
	{
		Names: "git", Follow: runGitAlias, Sub: gitSubcommands,
		Unsafe: "-c --config-env --exec-path -p --paginate", // settings can make git run anything
		Flags:  argv.Grammar{Leading: true, Valued: "-C -c --git-dir --work-tree --namespace --config-env"},
	},
	{Names: "bfg git-filter-repo", Phrases: rewritesHistory},
	{Names: "java", Flags: argv.Grammar{Whole: true, Leading: true, Valued: "-jar -cp"}, Effects: func(c *Call) {
		if strings.HasPrefix(path.Base(c.Value("-jar")), "bfg") && !c.isTrial() {
			c.emitPhrase(rewritesHistory[0])
		}
	}},
}

var gitSubcommands = []Program{
	{
		Names: `status ls-files ls-tree rev-list describe shortlog check-ignore check-attr merge-base name-rev show-ref
			for-each-ref diff-tree count-objects cherry range-diff version`,
		Nature: Looking, Unsafe: gitOutputs,
	},
	{Names: "rev-parse", Nature: Looking, Follow: printTopLevel},
	{
		Names: "show diff log", Nature: Looking, Unsafe: gitOutputs, Effects: showWithGit,
		Flags: argv.Grammar{Valued: "-n -S -G -I -L --output --grep --author --since --until"},
	},
	{
		Names: "grep", Nature: Looking, Unsafe: gitOutputs, Effects: showWithGit,
		Flags: argv.Grammar{Valued: "-e -f -A -B -C -m --max-count --max-depth"},
	},
	{
		Names: "blame cat-file", Nature: Looking, Unsafe: gitOutputs, Effects: showWithGit,
		Flags: argv.Grammar{Valued: "-L -S --output --since"},
	},
	{Names: "lfs", Sub: []Program{{Names: "migrate", Sub: []Program{{Names: "import export", Phrases: rewritesHistory}}}}},
	{Names: "config remote tag", Nature: Looking, Effects: listWithGit},
	{
		Names: "add stage", Effects: stage,
		Flags: argv.Grammar{Valued: "--chmod --pathspec-from-file", Abbreviated: "--all --force --update"},
	},
	{
		Names: "commit", Effects: commit,
		Flags: argv.Grammar{
			Valued: `-m --message -F --file -C --reuse-message -c --reedit-message -t --template --author --date
				--fixup --squash --trailer --cleanup`,
			Attached: "-S -u",
		},
	},
	{
		Names: "push", Effects: push,
		Flags: argv.Grammar{Valued: "-o --push-option --repo --receive-pack", Abbreviated: "--delete --mirror --prune"},
	},
	{Names: "reset", Flags: argv.Grammar{Abbreviated: "--hard"}, Follow: mayRemove, Discards: reset},
	{Names: "read-tree checkout-index", Discards: overwriteFromIndex},
	{
		Names: "checkout", Follow: mayRemove, Discards: checkOut,
		Flags: argv.Grammar{Valued: "-b -B --orphan --conflict --pathspec-from-file", Abbreviated: "--force"},
	},
	{
		Names: "switch", Follow: mayRemove, Discards: switchBranch,
		Flags: argv.Grammar{Valued: "-c -C --create --orphan --conflict", Abbreviated: "--force --discard-changes"},
	},
	{
		Names: "restore", Follow: mayRemove, Discards: restore,
		Flags: argv.Grammar{Valued: "-s --source --conflict --pathspec-from-file", Abbreviated: "--staged --worktree"},
	},
	{Names: "rm", Flags: argv.Grammar{Abbreviated: "--force --cached"}, Follow: mayRemove, Discards: untrack},
	{Names: "apply", Discards: reverseDiff},
	{
		Names: "clean", Follow: mayRemove, Discards: clean,
		Flags: argv.Grammar{Valued: "-e --exclude", Abbreviated: "--force --dry-run"},
	},
	{
		Names: "stash", Flags: argv.Grammar{Valued: "-m --message"}, Follow: mayRemove,
		Sub: []Program{
			{Names: "list show", Nature: Looking, Unsafe: gitOutputs},
			{Names: "drop clear", Discards: dropStash},
			{Names: "push save pop apply", Follow: mayRemove},
		},
	},
	{
		Names: "branch", Nature: Looking, Follow: printBranch, Effects: listWithGit, Discards: dropBranches,
		Flags: argv.Grammar{Valued: "-u --set-upstream-to --sort --format", Abbreviated: "--delete --force"},
	},
	{Names: "update-ref", Flags: argv.Grammar{Valued: "-m"}, Discards: deleteRef},
	{Names: "refs", Sub: []Program{{Names: "delete", Flags: argv.Grammar{Valued: "--message"}, Discards: deleteRef}}},
	{Names: "worktree", Sub: []Program{
		{Names: "list", Nature: Looking},
		{Names: "add"},
		{Names: "remove", Follow: mayRemove, Discards: removeWorktree},
	}},
	{Names: "submodule", Sub: []Program{
		{Names: "deinit update", Discards: resetSubmodules},
		{Names: "foreach", Flags: argv.Grammar{Leading: true}, Follow: runInSubmodules},
	}},
	{
		Names: "rebase", Flags: argv.Grammar{Valued: "-x --exec --onto -s -X"},
		Follow: func(c *Call) { c.In(c.gitDir()).Shell(strings.Join(c.Values("-x --exec"), "\n")) },
	},
	{Names: "filter-branch filter-repo", Phrases: rewritesHistory},
	{Names: "reflog", Nature: Looking, Unsafe: gitOutputs, Effects: listWithGit, Sub: []Program{
		{Names: "expire delete drop", Phrases: erasesRecovery},
	}},
	{Names: "prune", Phrases: erasesRecovery},
	{Names: "gc", Phrases: []Phrase{
		{When: "--prune=now --prune=all --prune=0", Destroys: effect.History, Detail: erasesCommits},
	}},
	{Names: "credential", Phrases: []Phrase{{When: "fill", Does: effect.Reveal}}},
	{
		// No alias can hide these, so calls of them need no look at the configuration.
		Names: `am archive bisect cherry-pick clone fetch format-patch fsck help init ls-remote merge merge-tree mv
			notes pull revert sparse-checkout symbolic-ref update-index`,
		Follow: mayRemove,
	},
}

// gitVerb returns the subcommands of a call of git, such as "stash pop". It is "" for another program.
func (c *Call) gitVerb() string {
	if c.Name != "git" || c.Wraps {
		return ""
	}
	return strings.Join(c.Verbs, " ")
}

// gitDir returns the folder in which a call of git acts.
func (c *Call) gitDir() string {
	own := c.top.Flags.Parse(c.Args)
	dir := c.Dir
	for _, step := range own.Values("-C") {
		dir = shell.Resolve(dir, step)
	}
	if tree := own.Value("--work-tree"); tree != "" {
		return shell.Resolve(dir, tree)
	}
	if gitDir := own.Value("--git-dir"); path.Base(gitDir) == ".git" {
		return shell.Resolve(dir, path.Dir(gitDir))
	}
	return dir
}

// earlierGit returns those of the commands that are calls of git in the same folder.
func (c *Call) earlierGit(commands []*shell.Command) (calls []*Call) {
	dir := c.gitDir()
	for _, command := range commands {
		if command.Name == "git" && c.call(command).gitDir() == dir {
			calls = append(calls, c.call(command))
		}
	}
	return calls
}

// before returns the commands that the line has run so far, up to a number that keeps long lines quick.
func (c *Call) before() []*shell.Command { return c.line.Commands[max(0, c.Index-200):c.Index] }

// repository returns the particulars that every effect of a call of git has.
func (c *Call) repository() *effect.Git {
	g := &effect.Git{Dir: c.gitDir()}
	for _, earlier := range c.earlierGit(c.before()) {
		if verb := earlier.gitVerb(); verb != "checkout" && verb != "switch" {
			continue
		}
		namesBranch := len(earlier.Operands) == 1 && earlier.Dash < 0 && earlier.Operand(0) != "."
		if created := earlier.Value("-b -B -c -C --create --orphan"); created != "" {
			g.Branch = created
		} else if namesBranch {
			g.Branch = earlier.Operand(0)
		}
	}
	return g
}

func runGitAlias(c *Call) {
	name, dir := c.Operand(0), c.gitDir()
	p, fresh := c.In(dir).Enter("git " + name)
	if name == "" || !fresh {
		return
	}
	var alias string
	for _, setting := range c.Global.Values("-c") {
		if value, ok := strings.CutPrefix(setting, "alias."+name+"="); ok {
			alias = value
		}
	}
	canAsk := c.GitAlias != nil && !c.Remote && shell.Known(dir+name)
	if alias == "" && canAsk {
		alias = c.GitAlias(dir, name)
	}
	c.Wraps = alias != ""
	if c.Wraps {
		code, isShell := strings.CutPrefix(alias, "!")
		if !isShell {
			code = "git " + alias
		}
		p.Shell(code + " " + shell.Quote(c.rest[1:]))
	}
}

func runInSubmodules(c *Call) {
	c.In(shell.Unknown("submodule")).Shell(strings.Join(c.Operands, " "))
}

func printTopLevel(c *Call) {
	if repo, ok := git.Find(nil, c.gitDir()); ok && !c.Remote && slices.Equal(c.rest, []string{"--show-toplevel"}) {
		c.say(repo.Root + "\n")
	}
}

func printBranch(c *Call) {
	if c.Heard() && c.GitBranch != nil && !c.Remote && slices.Equal(c.rest, []string{"--show-current"}) {
		g := c.repository()
		if branch := cmp.Or(g.Branch, c.GitBranch(g.Dir)); branch != "" {
			c.say(branch + "\n")
		}
	}
}

// listWithGit is for the subcommands that only look if they are given nothing but flags that list.
func listWithGit(c *Call) {
	const (
		lists text.Words = "--list --get --get-all --get-regexp --contains --merged --no-merged --points-at"
		shows text.Words = `-a -r -v -vv -av -avv -l --all --remotes --verbose --show-current --sort --format --global
			--local --show-origin --no-color`
	)
	isOther := func(f argv.Flag) bool { return !lists.Has(f.Name) && !shows.Has(f.Name) }
	// A word that is not known may be any flag.
	namesNothing := len(c.Operands) == 0 || c.Has(lists) && shell.Known(strings.Join(c.Operands, ""))
	if !namesNothing || slices.ContainsFunc(c.Flags, isOther) {
		c.nature = Opaque
	}
}

// showWithGit records the files that git prints, and one that is overwritten with its own past.
func showWithGit(c *Call) {
	const summaries text.Words = "--stat --name-only --name-status --quiet --numstat --shortstat -l"
	c.writeFiles(c.Values("--output")...)
	if c.Has(summaries) || c.verb() == "log" && !c.Has("-p --patch") {
		return
	}
	operands := c.Operands
	if c.verb() == "grep" && !c.Has("-e") {
		operands = c.From(1)
	}
	for _, operand := range operands {
		_, file, isPast := strings.Cut(operand, ":")
		if !isPast {
			file = operand
		}
		if file == "" || strings.ContainsAny(file[:1], "!^(") || !shell.Known(file) {
			continue
		}
		e := c.readEffect()
		e.IfTracked = c.verb() == "diff" && !isPast && !c.Has("--no-index")
		c.affect(e, shell.Resolve(c.gitDir(), file))
		if isPast {
			c.discardOverwritten(file)
		}
	}
}

func (c *Call) discardOverwritten(file string) {
	for _, r := range c.Redirects {
		target := c.Abs(r.Path)
		isItself := strings.HasSuffix(target, "/"+path.Clean(file)) && (fspath.Exists(target) || !shell.Known(target))
		if r.Mode == shell.Truncate && isItself {
			c.discard(&effect.Git{Dir: fspath.Dir(target), Pathspecs: []string{target}, Unstaged: true})
		}
	}
}

func stage(c *Call) {
	if c.Has("-n --dry-run -N --intent-to-add") || len(c.Operands) == 0 && !c.Has("-A --all -u --update") {
		return
	}
	g := c.repository()
	g.Pathspecs, g.Unstaged = c.Operands, true
	g.Untracked, g.Ignored = !c.Has("-u --update"), c.Has("-f --force")
	c.emit(effect.Effect{Kind: effect.Stage, Git: g})
}

func commit(c *Call) {
	if c.Has("--dry-run -h") {
		return
	}
	g := c.repository()
	g.Pathspecs, g.Staged = c.Operands, true
	g.Unstaged = c.Has("-a --all") || len(c.Operands) > 0
	if c.Has("-i --include") {
		g.Pathspecs = nil
	}
	c.emit(effect.Effect{Kind: effect.Commit, Git: g, Text: strings.Join(c.Values("-m --message"), "\n")})
}

func push(c *Call) {
	if c.Has("-n --dry-run -h") {
		return
	}
	refspecs := c.From(1)
	switch {
	case c.Has("--mirror --all --branches"):
		refspecs = []string{effect.AllBranches}
	case len(refspecs) == 0:
		refspecs = []string{"HEAD"}
	}
	for _, refspec := range refspecs {
		refspec, plus := strings.CutPrefix(refspec, "+")
		g := c.repository()
		g.Pushing = effect.Pushing{
			Remote: cmp.Or(c.Operand(0), "origin"),
			Target: strings.TrimPrefix(refspec[strings.IndexByte(refspec, ':')+1:], "refs/heads/"),
			Forced: plus || c.Has("-f --force --mirror"), Leased: c.Has("--force-with-lease"),
			Deletes: c.Has("-d --delete") || len(refspec) > 1 && refspec[0] == ':', Prunes: c.Has("--prune"),
		}
		if !g.Deletes {
			g.Source, _, _ = strings.Cut(refspec, ":")
			g.Tags = c.Has("--tags --mirror")
		}
		isLikelyCurrent := !shell.Known(g.Target) && !g.Deletes
		if g.Target == "HEAD" || g.Target == "@" || isLikelyCurrent {
			g.Target = ""
		}
		c.emit(effect.Effect{Kind: effect.Push, Git: g, Safer: c.without("-f --force", "--force-with-lease")})
	}
}
