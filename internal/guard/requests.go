package guard

import (
	"slices"
	"strings"

	"grapnel/internal/rule"
	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// checkRequest looks at the method, address and body of an HTTP call.
func (j *judgement) checkRequest(c *shell.Command) {
	const (
		methods text.Words = "-X --request --method"
		bodies  text.Words = "-d --data --data-raw --data-binary --data-urlencode --json --post-data -f -F --field --raw-field"
	)
	viaAPI := text.Words("gh glab az").Has(c.Name) && text.Words("api rest").HasAny(c.Args[:min(1, len(c.Args))])
	if !viaAPI && !text.Words("curl wget http https xh xhs httpie").Has(c.Name) {
		return
	}
	valued := methods + " " + bodies + " -H --header -u --user -o -w -A -b -m --url"
	if c.Name == "curl" {
		valued = text.Words(strings.Replace(string(valued), " -f ", " ", 1)) // curl's -f is --fail
	}
	a := shell.ParseArgs(c.Args, valued)
	method, targets := strings.ToUpper(a.Value(methods)), append(a.Values("--url"), a.Operands...)
	body := strings.Join(a.Values(bodies), " ") + c.Stdin
	if first := strings.ToUpper(a.Operand(0)); text.Words("GET POST PUT PATCH DELETE").Has(first) {
		method, targets = first, a.From(1)
	}
	if method == "" && body != "" {
		method = "POST"
	}
	if len(targets) == 0 || isDevServer(targets[0]) {
		return
	}
	switch {
	case method == "DELETE",
		method == "POST" && slices.ContainsFunc(targets, namesDestruction),
		method == "POST" && (strings.Contains(body, "mutation") || strings.Contains(body, "Action=")) && strongVerbs.HasAny(text.Parts(body)),
		method == "POST" && destructiveSQL(body) != "":
		j.Object(rule.HTTPDelete, c, "this sends a destructive %s request to %s.", method, text.Line(targets[len(targets)-1], 100))
	}
}

// namesDestruction reports whether the last step of an address is a destructive verb.
func namesDestruction(address string) bool {
	address, query, _ := strings.Cut(strings.TrimSuffix(address, "/"), "?")
	_, action, _ := strings.Cut(query, "Action=")
	return strings.Contains(address, "/") && (strongVerbs + " flushall truncate").HasAny(text.Parts(address[strings.LastIndexByte(address, '/'):]+" "+action))
}

// isDevServer reports whether an address is on loopback, at a port where
// applications under development listen. Data stores have ports of their own.
func isDevServer(address string) bool {
	if _, rest, ok := strings.Cut(address, "://"); ok {
		address = rest
	}
	authority, _, _ := strings.Cut(address, "/")
	i := strings.LastIndexByte(authority, ':')
	if i < 0 {
		return false
	}
	host, port := authority[:i], authority[i+1:]
	return (host == "" || text.Words("localhost 127.0.0.1 0.0.0.0 [::1]").Has(host)) &&
		(!shell.Known(port) || text.Words("3000 3001 3002 4000 4200 5000 5001 5173 8000 8080 8787 8888").Has(port))
}
