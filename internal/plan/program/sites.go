package program

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

// This file holds the programs that put a folder on the network.

// hidden is the line of an ignore file for the names that start with a dot.
const hidden = ".*"

var webServers = []Program{
	{
		Names: "http.server simplehttpserver", Flags: argv.Grammar{Valued: "-b --bind -d --directory -p --protocol"},
		Effects: func(c *Call) { c.serve(c.Value("-d --directory"), c.Value("-b --bind"), c.with("--bind", "127.0.0.1")) },
	},
	{
		Names: "serve", Flags: argv.Grammar{Valued: "-l --listen -p -c --config"}, Follow: (*Call).followOwnScript,
		Effects: func(c *Call) { c.serve(c.Operand(0), c.Value("-l --listen"), "") },
	},
	{
		Names: "http-server", Flags: argv.Grammar{Valued: "-a -p --port -c -e --ext -P --proxy"},
		Effects: func(c *Call) {
			root := c.Operand(0)
			if root == "" && fspath.IsDir(c.Abs("public")) {
				root = "public"
			}
			c.serve(root, c.Value("-a"), c.with("-a", "127.0.0.1"))
		},
	},
	{
		Names: "miniserve darkhttpd live-server", Flags: argv.Grammar{Valued: "-i --interfaces --addr --host -p --port"},
		Effects: func(c *Call) { c.serve(c.Operand(0), c.Value("-i --interfaces --addr --host"), "") },
	},
	{
		Names: "httpd", Flags: argv.Grammar{Valued: "-p -h -c -k"}, Phrases: []Phrase{{When: "-k=stop", Does: effect.Stop}},
		Effects: func(c *Call) {
			if c.Has("-p") { // BusyBox's
				c.serve(c.Value("-h"), c.Value("-p"), "")
			}
		},
	},
	{Names: "caddy", Sub: []Program{
		{
			Names: "file-server", Flags: argv.Grammar{Valued: "-l --listen -r --root -d --domain"},
			Effects: func(c *Call) { c.serve(c.Value("-r --root"), c.Value("-l --listen"), "") },
		},
		{Names: "stop", Does: effect.Stop},
	}},
	{Names: "ngrok", Effects: func(c *Call) {
		if dir, isFolder := strings.CutPrefix(c.Operand(1), "file://"); isFolder {
			c.sendFolder(effect.Effect{Public: true}, dir)
		}
	}},
}

var siteHosts = []Program{
	{
		Names: "vercel vc", Service: hostsApps, Place: inCloud, Effects: deployToVercel,
		Flags: argv.Grammar{Valued: "--environment --git-branch -t --token -S --scope --cwd -e --env -b --target"},
		Sub: []Program{
			{Names: "deploy", Effects: deployToVercel},
			{Names: "env", Sub: []Program{
				{Names: "pull", Effects: func(c *Call) { c.pullSettings(cmp.Or(c.Operand(0), ".env.local")) }},
			}},
		},
	},
	{
		Names: "netlify ntl netlify-cli", Service: hostsApps, Place: inCloud,
		Sub:     []Program{{Names: "deploy", Flags: argv.Grammar{Valued: "-d --dir"}, Effects: deployToNetlify}},
		Phrases: []Phrase{{When: "env:get", Does: effect.Reveal}, {When: "env:list,--plain --json", Does: effect.Reveal}},
	},
	{
		Names: "wrangler", Effects: useWrangler, Service: hostsApps, Place: onCloudflare,
		Flags:   argv.Grammar{Valued: "-f --file --command --assets --project-name --branch -e --env"},
		Phrases: []Phrase{{When: "d1,migrations,apply", Does: effect.Migrate}},
	},
	{
		Names: "firebase firebase-tools", Service: hostsApps, Place: onFirebase,
		Sub:     []Program{{Names: "deploy", Flags: argv.Grammar{Valued: "--only"}, Effects: deployToFirebase}},
		Phrases: []Phrase{{When: "functions:secrets:access functions:config:get", Does: effect.Reveal}},
	},
	{Names: "surge", Place: inCloud, Flags: argv.Grammar{Valued: "-p --project -d --domain"}, Effects: deployToSurge},
	{
		Names: "gh-pages", Flags: argv.Grammar{Valued: "-d --dist"}, Place: onForge,
		Does: effect.Deploy, Effects: deployPages,
	},
}

// sendFolder records a folder that leaves this machine, but for what the effect ignores.
func (c *Call) sendFolder(e effect.Effect, dir string) {
	e.Kind, e.Tree, e.Sent = effect.Read, true, true
	if !c.isTrial() {
		c.affect(e, dir)
	}
}

// ignoreLines returns the lines of the first of some files in a folder that is there.
func (c *Call) ignoreLines(dir string, files text.Words) []string {
	for name := range files.All() {
		if content, err := c.Files.ReadFile(fspath.Abs(c.Abs(dir), name)); err == nil {
			lines := strings.Split(text.Normalize(content), "\n")
			if strings.Contains(string(content), "#!include:.gitignore") && name != ".gitignore" { // gcloud's
				lines = append(c.ignoreLines(dir, ".gitignore"), lines...)
			}
			return lines
		}
	}
	return nil
}

// serve records the folder that a server offers, unless only this machine can reach it.
// Without a root it offers the working folder, and without an address it listens on every interface.
func (c *Call) serve(root, address, safer string) {
	isOwnScript := strings.Contains(c.Program, "/") && !strings.Contains(c.Program, "node_modules/") && c.Program[0] != '/'
	isPrivate := (isLoopback(address) || isLoopback(hostOf(address))) && !slices.ContainsFunc(c.line.Commands, isTunnel)
	if isOwnScript || c.Remote || isPrivate {
		return
	}
	if address != "" {
		safer = ""
	}
	c.sendFolder(effect.Effect{Public: true, Safer: safer}, cmp.Or(root, "."))
}

// isTunnel reports whether a command opens a port on loopback to the internet.
func isTunnel(c *shell.Command) bool {
	return text.Words("ngrok cloudflared lt localtunnel bore").Has(c.Name)
}

func servePHP(c *Call) {
	if hasRouter := len(c.Operands) > 0; c.Has("-S") && !hasRouter {
		c.serve(c.Value("-t"), c.Value("-S"), "")
	}
}

func deployToVercel(c *Call) {
	dir := path.Join(c.Value("--cwd"), cmp.Or(c.Operand(0), "."))
	if !fspath.IsDir(c.Abs(dir)) || c.verb() == "" && len(c.Operands) > 0 && !strings.ContainsAny(c.Operand(0), "./") {
		return // it is another subcommand
	}
	if c.verb() == "" && !c.isTrial() {
		c.act(effect.Deploy)
	}
	if !c.Has("--prebuilt") {
		// Its build takes env files for its settings, and the site does not serve them.
		own := []string{".env*", ".vercel", ".next", ".cache", "venv", ".venv"}
		c.sendFolder(effect.Effect{Ignore: append(own, c.ignoreLines(dir, ".vercelignore")...)}, dir)
	}
}

func deployToNetlify(c *Call) {
	if dir := cmp.Or(c.Value("-d --dir"), c.settingIn(c.Abs("netlify.toml"), "publish")); dir != "" {
		c.sendFolder(effect.Effect{Public: true, Ignore: []string{hidden}}, dir)
	}
}

func deployToFirebase(c *Call) {
	var settings struct {
		Hosting struct {
			Public string
			Ignore []string
		}
	}
	_ = json.Unmarshal([]byte(c.onDisk(c.Abs("firebase.json"))), &settings) // one of another shape is not followed
	if site := settings.Hosting; site.Public != "" && strings.Contains(cmp.Or(c.Value("--only"), "hosting"), "hosting") {
		c.sendFolder(effect.Effect{Public: true, Ignore: site.Ignore}, site.Public)
	}
}

func deployToSurge(c *Call) {
	if dir := cmp.Or(c.Value("-p --project"), c.Operand(0), "."); fspath.IsDir(c.Abs(dir)) && !c.isTrial() {
		c.act(effect.Deploy)
		ignore := append([]string{hidden}, c.ignoreLines(dir, ".surgeignore")...)
		c.sendFolder(effect.Effect{Public: true, Ignore: ignore}, dir)
	}
}

func deployPages(c *Call) {
	e := effect.Effect{Public: true}
	if !c.Has("-t --dotfiles") {
		e.Ignore = []string{hidden}
	}
	c.sendFolder(e, c.Value("-d --dist"))
}

func useWrangler(c *Call) {
	runSQL(c)
	dir := c.Value("--assets")
	if c.Operand(0) == "pages" && text.Words("deploy publish").Has(c.Operand(1)) {
		dir = c.Operand(2)
	}
	if dir != "" && c.place().Remote {
		c.sendFolder(effect.Effect{Public: true, Ignore: c.ignoreLines(dir, ".assetsignore")}, dir)
	}
}

// onCloudflare tells the calls that reach the service from those for its simulator on this machine.
func onCloudflare(c *Call) effect.Place {
	const simulated text.Words = "dev execute migrations key bulk object"
	if c.Has("--local") || simulated.HasAny(c.Operands) && !c.Has("--remote") {
		return effect.Place{}
	}
	return inCloud(c)
}

func onFirebase(c *Call) effect.Place {
	if strings.HasPrefix(c.Operand(0), "emulators:") {
		return effect.Place{}
	}
	return inCloud(c)
}
