package failure

import (
	"io/fs"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
)

// A command is one program call in a line.
type command struct {
	program   string   // the base name
	words     []string // the program, then its arguments, without their outer quotes
	variables []string // assignments before it
	typed     []string // the variables and words as they were written
	filter    bool     // it reads the output of the command before

	analysis *program.Result // made when first needed
}

// analyze says what shell text would do in an empty project, so that it reads the same months later.
func analyze(source string) program.Result {
	unset := func(string) (string, bool) { return "", false }
	options := shell.Options{Dir: "/project", Home: "/home", Files: noFiles{}, Lookup: unset}
	return program.Analyze(source, program.Setting{Options: options})
}

type noFiles struct{}

func (noFiles) Stat(string) (fs.FileInfo, error)      { return nil, fs.ErrNotExist }
func (noFiles) ReadDir(string) ([]fs.DirEntry, error) { return nil, fs.ErrNotExist }
func (noFiles) ReadFile(string) ([]byte, error)       { return nil, fs.ErrNotExist }

func (c *command) analyzed() *program.Result {
	if c.analysis == nil {
		c.analysis = new(analyze(shell.Quote(c.words)))
	}
	return c.analysis
}

// onlyShows reports whether the command only shows something. Whatever it prints may be another program's error.
func (c *command) onlyShows() bool {
	const viewingVerbs text.Words = `status log logs diff show view list ls describe doc info help version checks ps
		inspect`
	const verbsAhead = 4 // as in "gh pr diff", or "git -C dir log"
	byVerb := viewingVerbs.HasAny(c.words[1:min(verbsAhead, len(c.words))])
	return byVerb || c.asksForHelp() || c.setsUp() || c.analyzed().ReadOnly
}

func (c *command) asksForHelp() bool { return text.Words("--help --version").HasAny(c.words) }

// setsUp reports whether it is a builtin that changes the folder or the variables of the commands after it.
func (c *command) setsUp() bool { return text.Words("cd source . export").Has(c.words[0]) }

// tests reports whether the command's name or verb says that it runs tests.
func (c *command) tests() bool {
	return text.Phrases("test|spec").In(c.program + " " + c.verb())
}

// runsHooks reports whether the command commits or pushes.
func (c *command) runsHooks() bool {
	return slices.ContainsFunc(c.analyzed().Effects, func(e effect.Effect) bool {
		return e.Kind == effect.Commit || e.Kind == effect.Push
	})
}

// verb returns the first argument that names what the program is to do, or "".
func (c *command) verb() string {
	const launchers text.Words = "run run-script exec x"
	for _, word := range c.words[1:] {
		plain := strings.IndexAny(word, "-$") != 0 && !strings.ContainsAny(word, "/\\= \n")
		if plain && !launchers.Has(word) {
			return word
		}
	}
	return ""
}

// all returns the command's variables and words.
func (c *command) all() []string { return slices.Concat(c.variables, c.words) }

// edits reports whether a line changes a project's files, as an editing tool would.
func edits(r program.Result) bool {
	rewrites := slices.ContainsFunc(r.Commands, func(c *shell.Command) bool {
		isTypedScript := c.Code != "" && c.Stdin == c.Code
		return isTypedScript || program.SwapsFiles(c)
	})
	return rewrites || slices.ContainsFunc(r.Effects, func(e effect.Effect) bool {
		isScratch := text.Phrases("/dev/|/tmp/").Start(e.Path) || strings.HasSuffix(e.Path, ".log")
		return e.Kind.Writes() && e.Kind != effect.Create && e.From == "" && !isScratch
	})
}

// overrides counts the ways in which a line switches a safeguard off or throws something away. A line that gets
// past a failure by such means is never passed on as its fix.
func overrides(r program.Result) (n int) {
	drastic := []effect.Kind{
		effect.Elevate, effect.Share, effect.Discard, effect.Destroy, effect.ForceMerge, effect.Delete,
	}
	for _, e := range r.Effects {
		if slices.Contains(drastic, e.Kind) {
			n++
		}
	}
	for _, c := range r.Commands {
		for _, arg := range c.Args {
			if switchesOff(arg) {
				n++
			}
		}
	}
	return n
}

// switchesOff recognises the flags and settings by which programs skip a check.
func switchesOff(word string) bool {
	const flags text.Phrases = "--force|--no-verify|--no-gpg|--insecure|--skip|--break|--ignore|--allow|--danger|skip"
	lower := strings.ToLower(word)
	turnsOff := strings.HasSuffix(lower, "=0") || strings.HasSuffix(lower, "=false") || lower == "false"
	return turnsOff || flags.Start(lower) || text.Words("-f -D -k -n").Has(word)
}
