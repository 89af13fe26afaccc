package program

import (
	"cmp"
	"path"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

const (
	curlBodies text.Words = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form"
	wgetBodies text.Words = "--post-data --body-data"
	sshValued  text.Words = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w"
)

var networkPrograms = []Program{
	{
		Names: "curl", Origin: effect.Downloaded, Follow: saveDownload, Effects: fetchWithCurl,
		Flags: argv.Grammar{Valued: curlBodies + ` -X --request -H --header -o --output --output-dir -T --upload-file -u
			--user -A --user-agent -b --cookie -c --cookie-jar -D --dump-header -e --referer -E --cert --key --cacert
			-K --config -m --max-time --connect-timeout --retry --retry-delay -r --range -w --write-out -x --proxy
			-C --continue-at --url --resolve --unix-socket --form-string --netrc-file --proto --limit-rate
			-P -Q -U -Y -t -y -z`},
	},
	{
		Names: "wget", Origin: effect.Downloaded, Follow: saveDownload, Effects: fetchWithWget,
		Flags: argv.Grammar{Valued: wgetBodies + ` -O --output-document -o -a -P --directory-prefix --method --header
			--post-file --body-file --user --password -U --user-agent -t --tries -T --timeout -i -e -w -l -A -R -D`},
	},
	{
		Names: "http https httpie xh xhs", Origin: effect.Downloaded, Follow: saveDownload, Effects: fetchWithHTTPie,
		Flags: argv.Grammar{Valued: "-a --auth -A --auth-type -o --output -p --print --session --timeout --raw"},
		Sends: true,
	},
	{Names: "lftp", Flags: argv.Grammar{Valued: "-e -c -f -u -p"}, Effects: mirrorOverFTP},
	{Names: "fetch aria2c", Origin: effect.Downloaded},
	{Names: "mail mailx sendmail mutt msmtp", Sends: true, Does: effect.Message},
	{Names: "nc ncat netcat socat telnet pbcopy xclip xsel clip", Sends: true},
	{
		Names: "ssh mosh", Flags: argv.Grammar{Valued: sshValued}, Place: onHost,
		Wrapper: &Wrapper{Skip: 1, Joins: true, Remote: true},
	},
	{Names: "sshpass", Flags: argv.Grammar{Valued: "-p -f -d -P"}, Wrapper: runsOperands},
	{
		Names: "ansible", Place: inInventory, Follow: runAnsibleModule,
		Flags: argv.Grammar{Valued: "-a --args -m --module-name -i --inventory -u -l --limit -e"},
	},
	{
		Names: "wsl", Flags: argv.Grammar{Valued: "-d --distribution -u --user --cd --unregister"},
		Wrapper: &Wrapper{Remote: true}, Phrases: []Phrase{{When: "--unregister", Destroys: effect.Container}},
	},
}

// downloads returns the files to which an HTTP client writes what it fetches.
func (c *Call) downloads() (files []string) {
	byAddress := func(dir string) {
		for _, address := range c.Operands {
			address, _, _ = strings.Cut(address, "?")
			files = append(files, path.Join(dir, path.Base(address)))
		}
	}
	switch {
	case c.Name == "wget" && c.Has("-O --output-document"):
		return c.Values("-O --output-document")
	case c.Name == "wget":
		byAddress(c.Value("-P --directory-prefix"))
	case c.Name == "curl" && c.Has("-O --remote-name --remote-name-all"):
		byAddress(c.Value("--output-dir"))
	default:
		return c.Values("-o --output")
	}
	return files
}

func saveDownload(c *Call) {
	for _, file := range c.downloads() {
		if file != "-" {
			c.WriteFile(c.Abs(file), c.Output(), false)
		}
	}
}

func (c *Call) writeDownloads() {
	for _, file := range c.downloads() {
		numbersCopies := c.Name == "wget" && !c.Has("-O --output-document -N --timestamping")
		if !numbersCopies || !fspath.Exists(c.Abs(file)) {
			c.affect(effect.Effect{Kind: effect.Replace, Source: effect.Fetched}, file)
		}
	}
}

// attached sends the files that words such as field=@file name, and returns the words with the text of those files.
func (c *Call) attached(words []string) (body string) {
	for _, word := range words {
		key, file, ok := strings.Cut(word, "@")
		if !ok || strings.ContainsAny(strings.TrimSuffix(key, ":="), ":{ ") {
			body += word + " "
			continue
		}
		file, _, _ = strings.Cut(file, ";")
		c.sendFiles(file)
		content, _ := c.ReadFile(c.Abs(file)) // one that cannot be read says nothing
		body += content + " "
	}
	return body
}

func fetchWithCurl(c *Call) {
	c.writeDownloads()
	c.sendFiles(c.Values("-T --upload-file")...)
	addresses := append(c.Values("--url"), c.Operands...)
	for _, address := range addresses {
		if file, ok := strings.CutPrefix(address, "file://"); ok {
			c.affect(effect.Effect{Kind: effect.Read}, file)
		}
	}
	c.request(c.Value("-X --request"), addresses, c.attached(c.Values(curlBodies))+c.Stdin)
}

func fetchWithWget(c *Call) {
	c.writeDownloads()
	c.sendFiles(c.Values("--post-file --body-file")...)
	c.request(c.Value("--method"), c.Operands, c.Value(wgetBodies))
}

func fetchWithHTTPie(c *Call) {
	c.writeDownloads()
	method, rest := "", c.Operands
	if text.Words("GET HEAD POST PUT PATCH DELETE").Has(strings.ToUpper(c.Operand(0))) {
		method, rest = c.Operand(0), c.From(1)
	}
	if len(rest) > 0 {
		c.request(method, rest[:1], cmp.Or(c.attached(rest[1:]), c.Value("--raw"), c.Stdin))
	}
}

func mirrorOverFTP(c *Call) {
	words := strings.Fields(c.Value("-e -c") + " " + c.Stdin)
	has := func(some text.Words) bool { return some.HasAny(words) }
	if has("-R --reverse") && has("-e --delete") && !has("--dry-run") {
		c.destroy(effect.Cloud, "deletes the files on the server that the local folder lacks")
	}
}

// runAnsibleModule follows the command that does on each host what the module does.
func runAnsibleModule(c *Call) {
	module, arguments := c.Value("-m --module-name"), c.Value("-a --args")
	module = module[strings.LastIndexByte(module, '.')+1:] // without its collection
	option := func(name string) string {
		value, _ := ValueOf(arguments, name)
		return value
	}
	c.Wraps = arguments != "" && !c.Has("-C --check --list-hosts")
	switch host := c.Elsewhere(); {
	case !c.Wraps:
	case text.Words("service systemd systemd_service").Has(module) && option("state") == "stopped":
		host.Start("systemctl", "stop", option("name"))
	case module == "file" && option("state") == "absent":
		host.Start("rm", "-rf", cmp.Or(option("path"), option("dest"), option("name")))
	default:
		host.Shell(arguments)
	}
}
