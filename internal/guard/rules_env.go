package guard

import (
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
	"grapnel/internal/secret"
)

// envRule takes over from secret-file where an env file is changed in a way that shows nothing.
var envRule = Rule{Rule: rule.Rule{
	ID: "env-write", Under: "secret-file", Verdict: rule.Ask,
	Reason: "Creates an env file, adds to one, or pulls a service's settings over one.",
	Safer:  "add the name to .env.example, and let the user fill in the value",
	Stops:  []string{"echo PORT=4000 >> .env", "echo PORT=4000 > .env.local", "vercel env pull .env"},
	Passes: []string{"cp .env.example .env.local", "echo REGION= >> .env.example", "vercel env pull .env.preview"},
}, run: writeEnvFile}

func writeEnvFile(p *pass) {
	for e := range p.effects() {
		if !p.isEnvWrite(e) || p.isHarmlessToSecret(e) {
			continue
		}
		d := diagnostic{target: p.show(e.Path), tail: ".", safer: p.rule.Safer}
		isOrdinary := !p.secrets.IsFile(e.Path) || p.isOrdinaryEnv(e)
		switch exists := !e.Local() || fspath.Exists(e.Path); {
		case e.Source == effect.Pulled:
			d.lead, d.tail = "this pulls settings over ", ", and what only that file has is lost."
			d.safer = "pull them into a new file"
		case isOrdinary && !secret.ParseDotenv(e.Text).HasSecret():
			continue
		case exists:
			d.lead = "this adds to the env file "
		default:
			d.lead = "this creates the env file "
		}
		p.report(e, d)
	}
}

// isEnvWrite reports whether an effect writes an env file, and replaces no secret with the caller's own text.
func (p *pass) isEnvWrite(e effect.Effect) bool {
	if !e.Kind.Writes() || !p.secrets.IsEnv(e.Path) {
		return false
	}
	onlyAdds := e.Kind == effect.Append || e.Local() && !fspath.Exists(e.Path)
	return onlyAdds || e.Source == effect.Pulled || p.isOrdinaryEnv(e)
}

// isOrdinaryEnv reports whether an effect is on an env file that holds no secret, and is given none beforehand.
func (p *pass) isOrdinaryEnv(e effect.Effect) bool {
	if !e.Local() || !p.secrets.IsOrdinaryEnv(e.Path) {
		return false
	}
	return e.Kind != effect.Read || !slices.ContainsFunc(p.Effects, func(other effect.Effect) bool {
		return other.Path == e.Path && other.Kind.Writes() && !other.Authored()
	})
}
