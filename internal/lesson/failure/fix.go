package failure

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// Fix is what made a failed call work. It is built of the session's own calls alone.
type Fix struct {
	Worked string // the command that then worked, after any that prepared it
	// Change is what the fix did, without its particulars. It is the same when the same fix is made again.
	Change string
	// Evident is set if the fix can be believed at first sight, since it puts right just what the error named.
	Evident bool
}

// A step is a command that may have prepared another.
type step struct {
	Shown  string `json:"shown"`
	Change string `json:"change"`
}

const maxSteps = 2

func stepOf(c *command) step {
	if c.setsUp() { // a folder has many spellings
		return step{c.show(""), c.program}
	}
	return step{c.show(""), c.program + " " + c.verb()}
}

// after judges the next line. It returns the fix, if that line shows one, and whether the failure is settled.
func (o *Open) after(next *line, failed *Failure) (fix Fix, settled bool) {
	before := parse(o.Line)
	was, is := analyze(before.source), analyze(next.source)
	// A command that gets as far as failing tests has been put right.
	gotFurther := failed != nil && o.Cause.IsPlain() && !failed.Cause.OfCall()
	switch {
	case len(before.commands) == 0, edits(is) && !edits(was), overrides(is) > overrides(was):
		return Fix{}, true
	case failed != nil && !gotFurther:
		return Fix{}, false
	}
	suspects := before.suspects(o.Error)
	culprit := suspects[len(suspects)-1]
	for _, c := range next.commands {
		if slices.Equal(c.all(), culprit.all()) {
			return o.bySteps(c), true
		}
		if fix := o.byVariant(culprit, c); fix.Worked != "" && len(suspects) == 1 {
			if len(o.Steps) > 0 { // either may have done it
				return Fix{}, true
			}
			return fix, true
		}
		prepares := c.setsUp() || !c.onlyShows() && !c.filter
		if prepares && !before.has(c) && !slices.Contains(o.Steps, stepOf(c)) {
			o.Steps = append(o.Steps, stepOf(c))
		}
	}
	// A cd that only served to look around has prepared nothing.
	o.Steps = slices.DeleteFunc(o.Steps, func(s step) bool { return s.Change == "cd" })
	return Fix{}, false
}

// bySteps credits what ran between a failure and the same command's success.
func (o *Open) bySteps(again *command) Fix {
	if len(o.Steps) == 0 || len(o.Steps) > maxSteps {
		return Fix{}
	}
	var shown, changes []string
	for _, s := range o.Steps {
		shown, changes = append(shown, s.Shown), append(changes, s.Change)
	}
	return Fix{Worked: strings.Join(append(shown, again.show(o.Error)), " && "), Change: strings.Join(changes, " && ")}
}

// byVariant credits a command that is the culprit put another way, and so does the same job.
func (o *Open) byVariant(culprit, c *command) Fix {
	removed, added := without(culprit.all(), c.all()), without(c.all(), culprit.all())
	sameKind := c.onlyShows() == culprit.onlyShows() && c.setsUp() == culprit.setsUp() && c.filter == culprit.filter
	related := len(removed) < len(culprit.all()) || slices.ContainsFunc(added, resembles(culprit.words[0]))
	// More operands, such as one test of many, make another job.
	addsOperands := len(removed) == 0 && c.all()[0] == culprit.all()[0] && !slices.ContainsFunc(added, isFlag)
	narrows := addsOperands && o.Cause != Misuse
	evades := c.asksForHelp() || slices.ContainsFunc(added, switchesOff)
	if !o.Cause.OfCall() || !sameKind || !related || narrows || evades {
		return Fix{}
	}
	var change []string
	evident := o.Cause == Misuse && len(removed) > 0
	for _, word := range removed {
		previous := culprit.all()[max(0, slices.Index(culprit.all(), word)-1)]
		switch {
		case isFlag(previous) && slices.Contains(removed, previous) && !isFlag(word): // its value goes with it
			continue
		case word == culprit.words[0]:
			evident = evident && (len(added) == 0 || slices.ContainsFunc(added, resembles(word)))
		case !o.mayDrop(word, added):
			return Fix{}
		}
		change = append(change, "-"+generalize(word, false))
	}
	for _, word := range added {
		change = append(change, "+"+generalize(word, false))
	}
	shown := c.show(o.Error + " " + strings.Join(added, " "))
	return Fix{Worked: shown, Change: strings.Join(slices.Compact(change), " "), Evident: evident}
}

// mayDrop reports whether a fix may lack an argument. The error must blame it, and unless it is a flag, nothing but
// another spelling may take its place: typecheck is no fix for check.
func (o *Open) mayDrop(word string, added []string) bool {
	respells := func(other string) bool {
		a, b := path.Base(word), path.Base(other)
		return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
	}
	switch {
	case !names(o.Error, word):
		return false
	case isFlag(word):
		return true
	case len(added) == 0:
		return o.Cause.IsPlain()
	}
	return slices.ContainsFunc(added, respells) && (o.Cause == Misuse || isAboutAbsence(o.Error))
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

func without(words, others []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return slices.Contains(others, word) })
}

// resembles returns a test for another name of a program, as python3 is of python.
func resembles(word string) func(string) bool {
	return func(other string) bool {
		a, b := path.Base(word), path.Base(other)
		return min(len(a), len(b)) > 2 && (strings.Contains(a, b) || strings.Contains(b, a))
	}
}

// names reports whether a message names a word of a command, or a folder above it.
func names(message, word string) bool {
	word, _, _ = strings.Cut(strings.ToLower(strings.Trim(word, `"'`)), "=")
	if strings.Contains(word, "/") && strings.HasSuffix(strings.ToLower(message), " "+word) { // it may hold brackets
		return true
	}
	return slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(message), isSeparator), func(named string) bool {
		named = strings.TrimRight(named, ".!?")
		isShortFlag := word == "-"+named && text.Phrases("option|flag").In(message)
		return len(word) > 1 && (word == named || isShortFlag || strings.HasPrefix(word, named+"/"))
	})
}
