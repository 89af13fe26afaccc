package program

import (
	"slices"
	"strings"
	"unicode"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// request records what an HTTP request does. Without a method, one that has a body is a POST.
func (c *Call) request(method string, addresses []string, body string) {
	method = strings.ToUpper(method)
	if method == "" && body != "" {
		method = "POST"
	}
	if len(addresses) == 0 || isDevServer(addresses[0]) {
		return
	}
	address := addresses[len(addresses)-1]
	switch {
	case method == "POST" && destructiveMutation(body) != "":
		c.mutate(body)
	case method == "DELETE", method == "POST" && postDestroys(addresses, body):
		c.destroy(effect.Web, "sends a destructive "+method+" request to "+text.Line(address, 100))
	case method == "PUT" && strings.Contains(address, "/branches/") && strings.HasSuffix(address, "/protection"):
		c.emit(effect.Effect{Kind: effect.ForceMerge, Detail: "replaces the protections of a branch"})
	case !text.Words("PATCH PUT POST").Has(method):
	case setsVisibility(address, body):
		c.act(effect.Expose)
	default:
		c.submit(address, body)
	}
}

// submit records a request that adds to a service, or changes something there.
func (c *Call) submit(address, body string) {
	const messengers text.Phrases = "hooks.slack.com|/chat.postMessage|/api/webhooks/|/sendMessage|/mail/send|ntfy.sh"
	e := effect.Effect{Kind: effect.Modify, Place: atAddress(address)}
	isQuery := strings.HasSuffix(address, "graphql") && !strings.Contains(body, "mutation")
	isForge := c.top.Names == forgeClients || strings.HasPrefix(e.Place.Name, "api.github.")
	_, repository, inRepository := strings.Cut("/"+address, "/repos/")
	_, project, _ := strings.Cut("/"+address, "/projects/")
	project, _, _ = strings.Cut(project, "/")
	isGitLab := c.Name == "glab" || strings.Contains(address, "/api/v4/")
	switch {
	case isQuery:
		return
	case isGitLab && gitLabProject(project) != "" && !strings.HasSuffix(address, "/fork"):
		e = effect.Effect{Kind: effect.Post, Repository: gitLabProject(project)}
	case isForge && inRepository && !strings.HasSuffix(address, "/forks"):
		e = effect.Effect{Kind: effect.Post, Repository: repositoryOf(repository)}
	case c.top.Names == forgeClients:
		e.Place = effect.Place{}
	case !e.Place.Remote || shell.StartsUnknown(address):
		return
	case messengers.In(address):
		e.Kind = effect.Message
	}
	c.emit(e)
}

func postDestroys(addresses []string, body string) bool {
	_, action, _ := strings.Cut(body, "Action=")
	action, _, _ = strings.Cut(action, "&")
	return slices.ContainsFunc(addresses, namesDestruction) || strongVerbs.HasAny(text.Parts(action)) ||
		gravestSQL(body).kind == effect.Destroy
}

// namesDestruction reports whether the last step of an address is a destructive verb.
func namesDestruction(address string) bool {
	address, query, _ := strings.Cut(strings.TrimSuffix(address, "/"), "?")
	_, action, _ := strings.Cut(query, "Action=")
	last := strings.LastIndexByte(address, '/')
	return last >= 0 && (strongVerbs + " flushall truncate").HasAny(text.Parts(address[last:]+" "+action))
}

// setsVisibility reports whether a request to a forge's API says who may see a repository that exists.
func setsVisibility(address, body string) bool {
	_, repository, _ := strings.Cut("/"+address, "/repos/")
	_, project, _ := strings.Cut("/"+address, "/projects/")
	isRepository := strings.Count(repository, "/") == 1 || project != "" && !strings.Contains(project, "/")
	return isRepository && text.Phrases(`private=|"private":|visibility=|"visibility":`).In(body)
}

// mutate records a GraphQL mutation that destroys something, if the text holds one.
func (c *Call) mutate(document string) {
	if name := destructiveMutation(document); name != "" {
		c.destroy(effect.GraphQL, "runs the mutation "+text.Line(name, 60))
	}
}

// destructiveMutation returns the name of the first field of a mutation that destroys something, or "".
func destructiveMutation(document string) string {
	_, rest, _ := strings.Cut(document, "mutation")
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for depth := 0; rest != ""; {
		end := strings.IndexFunc(rest+" ", isSeparator)
		// Only fields count, and they stand outside the brackets of arguments.
		if name := rest[:end]; depth == 0 && namesLoss(text.Parts(name), "truncate erase") {
			return name
		}
		if end == len(rest) || strings.HasPrefix(rest[end+1:], `variables"`) {
			break
		}
		depth += strings.Count(rest[end:end+1], "(") - strings.Count(rest[end:end+1], ")")
		rest = rest[end+1:]
	}
	return ""
}

// namesLoss reports whether the words of an operation's name say that it destroys something. A mild verb,
// such as remove, counts only beside what holds data.
func namesLoss(words []string, moreVerbs text.Words) bool {
	const (
		mildVerbs text.Words = "remove reset clear empty flush"
		stores    text.Words = `database db table tables collection data volume bucket cluster project service
			environment deployment branch repository migrate`
	)
	takesFrom := slices.Contains(words, "from") // as in removeItemFromProject
	isMildLoss := mildVerbs.HasAny(words) && stores.HasAny(words) && !takesFrom
	return isMildLoss || (strongVerbs + " " + moreVerbs).HasAny(words)
}

// isDevServer reports whether an address is on loopback, at a port where
// applications under development listen. Data stores have ports of their own.
func isDevServer(address string) bool {
	const devPorts text.Words = "3000 3001 3002 4000 4200 5000 5001 5173 8000 8080 8787 8888"
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	authority, _, _ := strings.Cut(address, "/")
	i := strings.LastIndexByte(authority, ':')
	if i < 0 {
		return false
	}
	port := authority[i+1:]
	mayBeDevPort := !shell.Known(port) || devPorts.Has(port)
	return !atAddress(authority).Remote && mayBeDevPort
}
