package git

// A repository can make git run a program in many ways. Each is closed here or
// in drivers.go, with switches that old versions of git have too.
//
//	a bare repository among the files, core.worktree  git is told where the repository is
//	hooks, fsmonitor, gpg, pager, editor, upkeep      fixed settings
//	a lazy fetch, and so ssh and credential helpers   no protocol is allowed
//	external diff, textconv                           options of each command that makes a diff
//	a submodule's own settings                        git never looks into one; markDirtySubmodules does
//	an alias, or any command not thought through      only listed subcommands run
//	GIT_ variables, a relative folder on PATH         dropped from the environment
//	filters, merge drivers, hooks in settings         switched off by name, wherever the settings are included from
//
// The filters of the user's own settings stay, since status would be wrong without git-lfs.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/text"
)

// ErrUnsafe means that a command was not started, because it might have run the repository's code.
var ErrUnsafe = errors.New("git might run the repository's code")

// The subcommands that may run. Others, such as add, checkout and stash push, start git inside submodules.
const (
	plainCommands text.Words = `branch cat-file check-attr check-ignore config for-each-ref hash-object index-pack
		ls-files ls-tree merge-base merge-file merge-tree pack-objects patch-id read-tree reflog rev-list symbolic-ref
		tag update-index update-ref`
	historyCommands  text.Words = "diff-tree log"
	workTreeCommands text.Words = "diff diff-index"
	// plainActions are the safe actions of subcommands that have unsafe ones too.
	plainActions text.Words = "stash/list stash/store worktree/list"
)

// unsafeOptions would undo a precaution.
const unsafeOptions text.Words = `--ext-diff --textconv --recurse-submodules --submodule=diff
	--ignore-submodules=none --ignore-submodules=untracked`

const skipSubmoduleFiles = "--ignore-submodules=dirty"

// safeArguments returns a command's arguments, with the options that keep it from running programs.
func safeArguments(args []string) ([]string, error) {
	options := args
	if paths := slices.Index(args, "--"); paths >= 0 {
		options = args[:paths]
	}
	if unsafeOptions.HasAny(options) {
		return nil, fmt.Errorf("%w with the options %q", ErrUnsafe, options)
	}
	switch name := args[0]; {
	case plainCommands.Has(name), len(args) > 1 && plainActions.Has(name+"/"+args[1]):
		return args, nil
	case name == "status":
		return slices.Concat([]string{name, skipSubmoduleFiles}, args[1:]), nil
	case historyCommands.Has(name):
		return slices.Concat([]string{name, "--no-ext-diff", "--no-textconv"}, args[1:]), nil
	case workTreeCommands.Has(name):
		return slices.Concat([]string{name, "--no-ext-diff", "--no-textconv", skipSubmoduleFiles}, args[1:]), nil
	}
	return nil, fmt.Errorf("%w in the subcommand %q", ErrUnsafe, args[0])
}

// fixedSettings switches off the programs whose keys are the same in every repository.
func fixedSettings() []string {
	return []string{
		"core.hooksPath=" + os.DevNull,
		"core.fsmonitor=", // before version 2.36, "false" would be the name of a program
		"gpg.program=", "gpg.x509.program=", "gpg.ssh.program=", "gpg.ssh.defaultKeyCommand=",
		"log.showSignature=false", "tag.gpgSign=false",
		"submodule.recurse=false", "diff.submodule=short", "status.submoduleSummary=false",
		"gc.auto=0", "maintenance.auto=false",
	}
}

// keptVariables say who the user is and where their own settings are.
const keptVariables text.Words = `GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM GIT_ATTR_NOSYSTEM
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL`

// safeEnvironment returns the user's environment, without what would steer git.
func safeEnvironment(user proc.Env) proc.Env {
	env := slices.DeleteFunc(slices.Clone(user), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasPrefix(name, "GIT_") && !keptVariables.Has(name)
	})
	return append(env,
		"PATH="+strings.Join(user.Path(), string(os.PathListSeparator)),
		"LC_ALL=C", "GIT_EDITOR=:", "GIT_TERMINAL_PROMPT=0",
		"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_LFS_SKIP_SMUDGE=1",
	)
}

// confine returns the environment and the settings under which git runs nothing that the repository names.
func (r Repo) confine(ctx context.Context) (proc.Env, []string, error) {
	env := safeEnvironment(r.env)
	if r.bare {
		return append(env, "GIT_DIR="+r.Dir), fixedSettings(), nil
	}
	if r.Root == "" {
		return append(env, "GIT_DIR="+os.DevNull+"/none"), fixedSettings(), nil
	}
	gitDir := r.GitDir()
	if err := r.checkOwner(ctx, gitDir); err != nil {
		return nil, nil, err
	}
	common := commonDir(gitDir)
	env = append(env, "GIT_DIR="+gitDir, "GIT_COMMON_DIR="+common, "GIT_WORK_TREE="+r.Root)
	if !mayDefineDrivers(common+"/config") && !mayDefineDrivers(gitDir+"/config.worktree") {
		return env, fixedSettings(), nil
	}
	settings, err := repositorySettings(ctx, r.Root, env)
	if err != nil {
		return nil, nil, err
	}
	overrides, err := withoutDrivers(settings)
	return env, append(fixedSettings(), overrides...), err
}

// checkOwner lets git refuse another user's repository, as safe.directory
// says. Git skips that check when it is told where the repository is.
func (r Repo) checkOwner(ctx context.Context, gitDir string) error {
	if !fspath.MayBeForeign(r.Root) && !fspath.MayBeForeign(gitDir) {
		return nil
	}
	env := safeEnvironment(r.env)
	for _, variable := range r.env {
		if strings.HasPrefix(variable, "GIT_CONFIG_") { // containers often give safe.directory this way
			env = append(env, variable)
		}
	}
	_, err := command{Args: []string{"rev-parse", "--git-dir"}, Env: env}.start(ctx, r.Root)
	return err
}
