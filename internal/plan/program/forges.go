package program

import (
	"cmp"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

const (
	forgeClients text.Words = "gh glab"
	apiFields    text.Words = "-f -F --field --raw-field"
)

var forges = []Program{{
	Names: forgeClients, Flags: argv.Grammar{Valued: "-R --repo"}, Place: onForge,
	Sub: []Program{
		{
			Names: "api", Nature: Looking, Unsafe: apiFields + " -X --method -H --header --input", Effects: callForge,
			Flags: argv.Grammar{Valued: apiFields + " -X --method -H --header --input -q --jq -t --template --hostname"},
		},
		{Names: "pr issue run mr discussion", Flags: argv.Grammar{Valued: "-t --title -b --body --subject"}, Sub: []Program{
			{Names: "view list diff checks status", Nature: Looking, Unsafe: "-w --web"},
			{
				Names: "create new edit comment review note", Effects: postToRepository,
				Flags: argv.Grammar{Valued: "-F --body-file --description --message -m -l --label -B --base -H --head"},
			},
			{Names: "merge ready", Does: effect.Modify},
			{Names: "close reopen", Flags: argv.Grammar{Valued: "-c --comment"}, Does: effect.Modify, Effects: postComment},
		}},
		{Names: "repo", Sub: []Program{{Names: "view list", Nature: Looking, Unsafe: "-w --web"}}},
		{Names: "gist snippet", Flags: argv.Grammar{Valued: "-d --desc -f --filename -t --title"}, Sub: []Program{
			{Names: "create new", Sends: true, Effects: func(c *Call) { c.post("", c.Operands) }},
			{Names: "edit", Flags: argv.Grammar{Valued: "-a --add"}, Effects: func(c *Call) {
				c.sendFiles(append(c.Values("-a --add"), c.From(1)...)...)
			}},
		}},
		{Names: "release", Flags: argv.Grammar{Valued: "-t --title -n --notes"}, Sub: []Program{
			{Names: "create upload", Effects: func(c *Call) { c.post(c.targetRepository(), c.From(1), c.Value("-n --notes")) }},
		}},
	},
	Phrases: []Phrase{
		{When: "pr,merge,--admin", Does: effect.ForceMerge, Dropping: "--admin"},
		{When: "repo,edit update,--visibility --public --private", Does: effect.Expose},
		{When: "repo,sync,--force", Destroys: effect.History, Dropping: "--force"},
		{When: "auth,token --show-token -t", Unless: "login", Does: effect.Reveal},
	},
	Service: &Service{Realm: effect.Cloud, Depth: 3, Verbs: "clear", Local: "alias extension config auth api"},
}}

func onForge(c *Call) effect.Place {
	if c.Name == "glab" {
		return effect.Place{Remote: true, Name: "GitLab"}
	}
	return effect.Place{Remote: true, Name: "GitHub"}
}

func postToRepository(c *Call) {
	if c.isTrial() || c.Has("-w --web") {
		return
	}
	texts := c.Values("-t --title -b --body --description --message -m")
	c.post(c.targetRepository(), c.Values("-F --body-file"), texts...)
}

func postComment(c *Call) {
	if c.Has("-c --comment") {
		c.post(c.targetRepository(), nil, c.Value("-c --comment"))
	}
}

// targetRepository returns the repository that a forge's client acts on.
func (c *Call) targetRepository() string {
	named := cmp.Or(c.Value("-R --repo"), c.variable("GH_REPO"))
	if strings.Contains(c.Operand(0), "://") { // the address of an issue
		named = c.Operand(0)
	}
	return cmp.Or(RepositoryAt(named), effect.OwnRepository)
}

// RepositoryAt returns the owner/name in a repository's URL, in that of a page of it, or in [host/]owner/name.
// GitLab's subgroups are part of the owner. It returns "" for an address that names none, such as a local path.
func RepositoryAt(address string) string {
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		_, address, _ = strings.Cut(rest, "/")
	} else {
		address = withoutHost(address)
	}
	steps := strings.Split(strings.Trim(address, "/"), "/")
	for i := 2; i < len(steps); i++ {
		if text.Words("- issues pull pulls discussions commit").Has(steps[i]) {
			steps = steps[:i]
		}
	}
	if len(steps) < 2 {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(strings.Join(steps, "/"), ".git"))
}

// withoutHost returns the rest of user@host:owner/name or host/owner/name, or "" for a path on this machine.
func withoutHost(address string) string {
	file, isOnHost := remotePath(address)
	switch first, rest, _ := strings.Cut(address, "/"); {
	case isOnHost:
		return file
	case first == "" || first[0] == '.' || fspath.HasDrive(address):
		return ""
	case strings.Contains(first, ".") && strings.Contains(rest, "/"):
		return rest
	}
	return address
}

// repositoryOf returns the repository at the start of a path in a forge's API.
func repositoryOf(endpoint string) string {
	steps := strings.SplitN(endpoint, "/", 3)
	if len(steps) < 2 || strings.ContainsAny(steps[0], "{:") { // the client fills in {owner}
		return effect.OwnRepository
	}
	return strings.ToLower(steps[0] + "/" + steps[1])
}

// gitLabProject returns the repository that GitLab's API takes in place of a project's number, or "".
func gitLabProject(id string) string {
	return RepositoryAt(strings.ReplaceAll(strings.ToLower(id), "%2f", "/"))
}

// post records the files and texts that are put where others can read them, and the input with them.
func (c *Call) post(repository string, files []string, texts ...string) {
	c.sendFiles(files...)
	c.emit(effect.Effect{Kind: effect.Post, Repository: repository, Text: strings.Join(append(texts, c.Stdin), "\n")})
	if from := c.previousStage(); from != nil && from.isVerbatim() {
		from.sendFiles(from.Operands...)
	}
}

func callForge(c *Call) {
	body := c.attached(c.Values(apiFields)) + c.Stdin
	if file := c.Value("--input"); file != "" {
		body += c.attached([]string{"@" + file})
	}
	c.request(c.Value("-X --method"), c.Operands, body)
}
