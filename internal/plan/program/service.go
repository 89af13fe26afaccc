package program

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

// A Service is a CLI whose subcommands say what it does: a destructive verb
// among its first words decides, unless a harmless one comes before it.
type Service struct {
	Realm effect.Realm // in which it destroys
	Depth int          // how many words may be subcommands
	Verbs text.Words   // destructive here, besides destructiveVerbs
	Local text.Words   // subcommands that manage only the CLI's own settings
}

const (
	// strongVerbs count even for a program that has no entry.
	strongVerbs      text.Words = "delete destroy purge terminate drop wipe"
	destructiveVerbs            = strongVerbs + " del remove rm rb prune flush truncate erase uninstall deregister nuke"
	harmlessVerbs    text.Words = `list ls get describe show view status help create add put set update edit info cp copy
		browse inspect cat diff check test download upload login plan preview comment clone generate new wait`
)

// destroys looks for a destructive verb among the subcommands. With compounds,
// it also looks inside words such as delete-bucket and apps:destroy.
func (s *Service) destroys(c *Call, verbs text.Words, compounds bool) bool {
	all := c.top.Flags
	all.Leading = false
	args := all.Parse(c.Args)
	position := 0
	for i, word := range args.Operands {
		if i == args.Dash || position == s.Depth {
			break
		}
		mayBeValue := args.AfterSwitch(i)
		isName := !mayBeValue && !strings.ContainsAny(word, " ./=")
		parts := strings.Split(word, ":")
		if compounds && isName {
			parts = text.Parts(word)
		}
		first, _, isCompound := strings.Cut(word, "-")
		harmless := len(parts) > 0 && harmlessVerbs.Has(parts[0])
		harmless = harmless || position == 0 && s.Local.Has(word)
		switch {
		case position == 0 && isName && isCompound && verbs.Has(first):
			return true
		case mayBeValue && (harmless || position > 1):
		case harmless:
			return false
		case verbs.HasAny(parts) || s.Verbs.HasAny(parts):
			return true
		case !mayBeValue:
			position++
		}
	}
	return false
}

// operate records what the first verb among a hosted service's subcommands does there, short of destroying.
func (s *Service) operate(c *Call) {
	const (
		stops    text.Words = "stop deallocate suspend pause poweroff shutdown halt"
		deploys  text.Words = "deploy redeploy up apply install upgrade rollback promote publish"
		modifies text.Words = "create put set unset update edit add patch scale restart start attach modify import send"
		reads    text.Words = "list ls get describe show view status info logs diff plan preview"
		// chores are not services, so nothing is down once they stop.
		chores text.Words = "query build job execution session kubeconfig"
	)
	last := len(c.effects) - 1
	isDescribed := last >= 0 && c.effects[last].Command == c.Command && c.effects[last].Path == "" // by its own entry
	if isDescribed || !c.place().Remote {
		return
	}
	words := argv.Grammar{Whole: true, Valued: c.top.Flags.Valued + " " + placeFlags}.Parse(c.Args).Operands
	for i, word := range words[:min(len(words), s.Depth)] {
		switch parts := text.Parts(word); {
		case i == 0 && s.Local.Has(word), reads.HasAny(parts), chores.HasAny(parts):
			return
		case stops.HasAny(parts), modifies.HasAny(parts) && c.scalesToZero():
			c.act(effect.Stop)
		case deploys.HasAny(parts):
			c.act(effect.Deploy)
		case modifies.HasAny(parts):
			c.act(effect.Modify)
		default:
			continue
		}
		return
	}
}

// scalesToZero reports whether the call asks for no instances, as --replicas=0, web=0 and count 0 do.
func (c *Call) scalesToZero() bool {
	words := text.Parts(strings.Join(c.Args, " "))
	zero := slices.Index(words, "0")
	if zero < 1 {
		return false
	}
	isCount := text.Words("replicas count capacity").Has(words[zero-1]) && !slices.Contains(words, "min")
	endsInZero := func(word string) bool { return strings.HasSuffix(word, "=0") && word[0] != '-' }
	return isCount || slices.Contains(words, "scale") && slices.ContainsFunc(c.Args, endsInZero)
}
