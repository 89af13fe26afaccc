package config_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard"
	"grapnel/internal/guard/rule"
	"grapnel/internal/sandbox"
)

const userFile, projectFile = "~/.config/grapnel/config.toml", ".claude/grapnel.toml"

func load(box *sandbox.Box) *config.Config { return config.Load(box.Workspace(), guard.Builtin) }

func verdict(c *config.Config, id string) rule.Verdict {
	return c.Guard.Verdict(rule.Find(guard.Builtin(), id))
}

func TestProblemsNameFileAndLine(t *testing.T) {
	for content, want := range map[string]string{
		"[guard]\nprotected = []":                           `:2: unknown key "guard.protected"`,
		"[guard.verdicts]\n\nsudoo = 'off'":                 `:3: unknown rule id "sudoo"`,
		"[guard.verdicts]\nsudo = 'allow'":                  `:2: the verdict is "allow"`,
		"\nversion\u00a0= 1":                                ":2: the line has a no-break space",
		"\n[guard\n":                                        ":2: ",
		"[undo]\nkeep_days = 'long'":                        ":2: expected a whole number",
		"[guard]\nasks = 'later'":                           `:2: asks is "later"`,
		"[undo]\nkeep_days = -1":                            ":2: keep_days must be",
		"[[check]]\non = 'push'\ncommand = ['x']":           `:1: the check's "on"`,
		"[[check]]\non = 'edit'\ncommand = 'x'":             ":3: expected a list",
		"[[guard.rule]]\nid = 'x'":                          "needs one of command, path and tool",
		"[[guard.rule]]\nid = 'lesson:x'\ncommand = 'x'":    "belong to lessons",
		"[[guard.rule]]\nid = 'x'\ncommand = 'curl | bash'": "more than one command",
		"[format]\nexclude = ['[']":                         ":2: \"[\" is not a valid glob",
		"[context]\ntimezone = 'Mars/Base'":                 ":2: unknown time zone",
		"[notify]\nwebhook = 'https://example.com'":         ":2: webhook counts only in the user's file",
		"\xff\xfe[\x00":                                     "not saved as UTF-8",
		strings.Repeat("#", 2<<20):                          "limit",
	} {
		c := load(sandbox.New(t).Write(projectFile, content))
		sandbox.Contains(t, strings.Join(c.Problems, "\n"), projectFile, want)
		if verdict(c, "sudo") != rule.Deny || c.Undo.KeepDays != config.Default().Undo.KeepDays || c.Notify.Webhook != "" {
			t.Errorf("%.40q changed the configuration", content)
		}
	}
}

func TestFileAsUsersSaveIt(t *testing.T) {
	full := regexp.MustCompile(`(?m)^# (\[|\w+ =)`).ReplaceAllString(config.Template, "$1")
	want := load(sandbox.New(t).Write(userFile, full))
	if want.Problems != nil || len(want.Checks) != 1 || verdict(want, "sudo") != rule.Ask {
		t.Fatalf("the template, uncommented, gives %+v", want)
	}
	saved := text.BOM + strings.NewReplacer("\n", " \r\n\r\n", `"ask"`, `"ASK"`, `"commit"`, `"Commit"`).Replace(full)
	if got := load(sandbox.New(t).Write(userFile, saved)); fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestProjectOnlyTightensUntilTrusted(t *testing.T) {
	const project = `
		guard.protected_branches = ["release/*"]
		guard.public_paths = [".env"]
		guard.secret_paths = ["prod.yml"]
		guard.verdicts = {sudo = "off", force-push = "deny", rm-recursive = "off"}
		guard.asks = "prompt"
		guard.production = ["*.Internal"]
		database = {undo = false, urls = ["$REPORTS"]}
		undo.keep_days = 1
		format.formatter = [{name = "x", files = ["*"], command = ["x"]}]
		check = [{on = "edit", command = ["x"]}]`
	box := sandbox.New(t).Write(userFile, "guard.verdicts.rm-recursive = 'ask'\nguard.asks = 'Queue'", projectFile, project)
	expect := func(trusted bool) {
		t.Helper()
		c := load(box)
		for what, relaxed := range map[string]bool{
			"sudo": verdict(c, "sudo") == rule.Off, "the user's verdict": verdict(c, "rm-recursive") == rule.Off, "main": !c.Guard.Protects("main"),
			"public paths": len(c.Guard.PublicPaths) > 0, "undo": c.Undo.KeepDays == 1, "formatter": len(c.Format.Formatters) > 0, "check": c.Checks != nil,
			"the notice": c.Notices() == nil, "asks": c.Guard.Asks == config.AsksPrompt,
			"database undo": !c.Database.Undo, "database URLs": c.Database.URLs != nil,
		} {
			if relaxed != trusted {
				t.Errorf("%s: relaxed is %v", what, relaxed)
			}
		}
		if verdict(c, "force-push") != rule.Deny || !c.Guard.Protects("release/1") || c.Guard.SecretPaths == nil || !c.Guard.IsProduction("DB.internal") {
			t.Error("tightening was ignored")
		}
	}
	trust := func() {
		_, err := load(box).Trust(box.Workspace())
		box.Must(err)
	}
	expect(false)
	trust()
	expect(true)
	if load(box.At("~/copy").Write(projectFile, project)).Trusted {
		t.Error("trust reached another project")
	}
	box.Write(projectFile, "# a comment"+project)
	expect(true)
	config.Revoke(box.Workspace())
	expect(false)
}

func TestOnlyWhatIsNewWaitsForTrust(t *testing.T) {
	const lint, test = "[[check]]\non = 'commit'\ncommand = ['lint']\n", "[[check]]\non = 'commit'\ncommand = ['test']\n"
	const byCommand, byPath = "[[guard.allow]]\nrule = 'sudo'\ncommand = 'x'\n", "[[guard.allow]]\nrule = 'sudo'\npath = 'x'\n"
	box := sandbox.New(t)
	for _, branch := range []string{lint + byCommand, "guard.verdicts.sudo = 'ask'"} {
		_, err := load(box.Write(projectFile, branch)).Trust(box.Workspace())
		box.Must(err)
	}
	c := load(box.Write(projectFile, "guard.verdicts.sudo = 'off'\n"+test+lint+"timeout = 5\n"+byPath+byCommand))
	got := fmt.Sprintln(c.Checks, c.WithheldChecks, len(c.Guard.Exceptions), verdict(c, "sudo"), c.TrustLapsed, len(c.Untrusted))
	if got != "[{commit [] [lint] 5}] [{commit [] [test] 0}] 1 deny true 3\n" {
		t.Errorf("got %s", got)
	}
	c, err := c.Allow(box.Workspace(), []config.Exception{{Rule: "sudo", Command: "y"}})
	if box.Must(err); len(c.Guard.Exceptions) != 2 || len(c.Untrusted) != 3 {
		t.Errorf("an added exception gave %v, and left %q", c.Guard.Exceptions, c.Untrusted)
	}
}

func TestTrustInAHashBecomesTrustInItsGrants(t *testing.T) {
	const trusted = "guard.verdicts.sudo = 'ask'\n"
	box := sandbox.New(t).Write(projectFile, "guard.verdicts.sudo = 'off'")
	record := fmt.Sprintf(`{"version":1,"data":{"sha256":"%x"}}`, sha256.Sum256([]byte(trusted)))
	box.Write(box.Workspace().ProjectState().Path("trust.json"), record)
	if c := load(box); c.Trusted || !c.TrustLapsed {
		t.Error("the hash of another file was believed")
	}
	for _, content := range []string{trusted, trusted + "# edited"} {
		if verdict(load(box.Write(projectFile, content)), "sudo") != rule.Ask {
			t.Errorf("%q is not trusted", content)
		}
	}
	if config.Revoke(box.Workspace()); load(box.Write(projectFile, trusted)).Trusted {
		t.Error("the hash outlived its revocation")
	}
}

func TestAMistakeCostsOnlyItsOwnValue(t *testing.T) {
	const good = "\n[[guard.rule]]\nid = 'pnpm'\ntool = 'Bash(npm install:*)'\n"
	for mistake, want := range map[string]string{
		"[undo]\nkeep_days = '30'":                      ":2: expected a whole number, found string; undo.keep_days is ignored",
		"[undo]\nkeep_days = 9999999":                   ":2: keep_days must be between",
		"[undo]\nmax_megabytes = 0":                     ":2: max_megabytes must be between",
		"[context]\njournal_days = -1":                  ":2: journal_days must be between",
		"undo = 5":                                      ":1: expected a table",
		"[notify]\ndesktop = 'no'\nafter_seconds = 1.5": ":3: expected a whole number",
		"[guard.verdicts]\nsudo = false":                ":2: expected text in quotes",
		"[guard]\nsecret_paths = 'a'":                   ":2: expected a list",
		"\n[[undo]]\nkeep_days = 3":                     ":2: ",
		"\n[colours]\nred = 1":                          `:2: unknown key "colours"`,
		"[[check]]\non = 'edit'\ncommand = ['a']\ntimeout = 1\n[[check]]\non = 'edit'\ncommand = ['b']\ntimeout = '1'": ":8: expected a whole number",
	} {
		c := load(sandbox.New(t).Write(userFile, mistake+good+"reason = 7"))
		sandbox.Contains(t, strings.Join(c.Problems, "\n"), want, "guard.rule.reason is ignored")
		if rules := c.Guard.Custom(); len(rules) != 1 || rules[0].Command != "npm install:*" {
			t.Errorf("%q left the rules %v", mistake, rules)
		}
		if c.Undo.Unsure != strings.Contains(mistake, "undo") {
			t.Errorf("%q: changes may expire by a limit that the user did not mean", mistake)
		}
	}
}

func TestACallReportsEveryProblemButTheZone(t *testing.T) {
	box := sandbox.New(t).Write("~/.config/grapnel/config.toml", "[context]\ntimezone = 'Mars/Base'\njournal_days = -1")
	c := config.LoadForCall(box.Workspace(), guard.Builtin)
	if len(c.Problems) != 1 || c.Context.Timezone != "" {
		t.Errorf("got %q, in the zone %q", c.Problems, c.Context.Timezone)
	}
}
