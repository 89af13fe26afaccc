package guard

import (
	"slices"
	"strings"

	"grapnel/internal/rule"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// unknownWord stands, in a phrase, for an argument that another command supplies.
const unknownWord = "$(…)"

// checkService applies the rules about databases, containers, clusters, clouds and registries.
func (j *judgement) checkService(c *shell.Command) {
	if c.Wraps || c.Name == "" || isTrial(c.Args) {
		return
	}
	j.checkQuery(c)
	j.checkRequest(c)
	if id := destructiveRule(c); id != "" {
		reason := rule.Find(rule.Builtin, id).Reason
		j.Object(id, c, "%s %s", quoted(c), strings.ToLower(reason[:1])+reason[1:])
	}
}

// isTrial reports whether the arguments ask only for help or a dry run.
func isTrial(args []string) bool {
	trial := false
	for _, arg := range args {
		name, value, _ := strings.Cut(strings.ToLower(arg), "=")
		switch {
		case text.Words("--help -help --dry-run --dryrun -dry-run -whatif --what-if --preview-only --generate-cli-skeleton").Has(name):
			trial = value != "false" && value != "none"
		case name == "--no-dry-run":
			trial = false
		}
	}
	return trial || len(args) > 0 && text.Words("-h help --version").Has(args[len(args)-1])
}

// destructiveRule returns the id of the rule that a command falls under, or "".
func destructiveRule(c *shell.Command) string {
	name, known := strings.TrimSuffix(strings.TrimSuffix(c.Name, ".sh"), ".bat"), false
	for i := range phrases {
		if p := &phrases[i]; p.programs.Has(name) {
			if known = true; p.matches(c.Args) {
				return p.rule
			}
		}
	}
	for i := range services {
		if s := &services[i]; s.programs.Has(name) {
			if s.destroys(c.Args, destructiveVerbs, true) {
				return s.rule
			}
			return ""
		}
	}
	// An installed program that no table knows is taken for one more service.
	if !known && c.Program == c.Name && shell.Known(name) && len(c.Args) > 1 && !plainPrograms.Has(name) &&
		(&service{depth: 3}).destroys(c.Args, strongVerbs, false) {
		return rule.Cloud
	}
	return ""
}

func (p *phrase) matches(args []string) bool {
	var words []string
	for _, arg := range args {
		arg = strings.ToLower(arg)
		name, value, _ := strings.Cut(arg, "=")
		switch {
		case shell.StartsUnknown(arg) && len(shell.Variables(arg)) == 0:
			words = append(words, unknownWord)
		case value != "false":
			words = append(words, arg, name)
			for i := 1; i < len(arg) && len(arg) <= len("-abc") && arg[0] == '-'; i++ {
				words = append(words, "-"+arg[i:i+1])
			}
		}
	}
	return !p.unless.HasAny(words) && !slices.ContainsFunc(p.words, func(need text.Words) bool { return !need.HasAny(words) })
}

// destroys looks for a destructive verb among the subcommands. With compounds,
// it also looks inside words such as delete-bucket and apps:destroy.
func (s *service) destroys(args []string, verbs text.Words, compounds bool) bool {
	position, afterFlag := 0, false
	for _, arg := range args {
		if arg == "--" || position == s.depth {
			break
		}
		if strings.HasPrefix(arg, "-") {
			afterFlag = !strings.Contains(arg, "=")
			continue
		}
		parts := strings.Split(arg, ":")
		if compounds && !afterFlag && !strings.ContainsAny(arg, " ./=") {
			parts = text.Parts(arg)
		}
		if verb, _, ok := strings.Cut(arg, "-"); ok && position == 0 && !afterFlag && verbs.Has(verb) && !strings.ContainsAny(arg, " ./=") {
			return true
		}
		switch harmless := len(parts) > 0 && harmlessVerbs.Has(parts[0]) || position == 0 && s.local.Has(arg); {
		case afterFlag && (harmless || position > 1): // more likely the flag's value
		case harmless:
			return false
		case verbs.HasAny(parts) || s.verbs.HasAny(parts):
			return true
		case !afterFlag:
			position++
		}
		afterFlag = false
	}
	return false
}
