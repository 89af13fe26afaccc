package program

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

// wholeFlags is the grammar of programs whose long flags have one dash.
var wholeFlags = argv.Grammar{Whole: true}

var macPrograms = []Program{
	{Names: "osascript", Flags: appleScriptFlags, Follow: runAppleScript, Effects: controlApplications},
	{
		Names: "security", Flags: argv.Grammar{Valued: "-a -c -f -k -l -o -p -P -s -t -Z"},
		Sub: []Program{{Names: "delete-keychain", Effects: deleteKeychains}},
		Phrases: []Phrase{
			{When: "find-generic-password find-internet-password,-w -g", Does: effect.Reveal},
			{When: "dump-keychain,-d", Does: effect.Reveal},
			{When: "export", Unless: "-o -t=certs -t=pubkeys", Does: effect.Reveal},
			{
				When:     "delete-identity delete-certificate delete-generic-password delete-internet-password",
				Destroys: effect.Account, Detail: deletesKey,
			},
			{When: "add-trusted-cert", Destroys: effect.Settings, Detail: trustsAuthority},
		},
	},
	{Names: "tmutil", Phrases: []Phrase{
		{
			When:     "delete deleteinprogress deletelocalsnapshots thinlocalsnapshots disablelocal",
			Destroys: effect.Account, Detail: deletesBackups,
		},
		{When: "disable removedestination setdestination", Unless: "-a", Destroys: effect.Settings, Detail: stopsBackups},
	}},
	{Names: "ditto", Flags: argv.Grammar{Valued: "--arch --bom --zlibCompressionLevel"}, Effects: ditto},
	{Names: "newfs_*", Effects: func(c *Call) { c.eraseDeviceUnless("-N") }},
	{Names: "asr", Flags: wholeFlags, Phrases: []Phrase{{When: "--erase -erase", Destroys: effect.Disk}}},
	{Names: "gpt", Phrases: []Phrase{{When: "create destroy remove", Destroys: effect.Disk}}},
	{Names: "startosinstall", Phrases: []Phrase{{When: "--eraseinstall", Destroys: effect.Disk}}},
	{Names: "dscl sysadminctl dseditgroup", Flags: wholeFlags, Phrases: []Phrase{
		{When: "-delete delete -deleteuser", Destroys: effect.Account, Detail: deletesAccount},
		{When: "-passwd passwd -resetpasswordfor", Destroys: effect.Settings, Detail: "changes a user's password"},
	}},
	{Names: "defaults", Flags: argv.Grammar{Whole: true, Valued: "-host"}, Effects: deletePreferences},
	{Names: "csrutil spctl fdesetup", Flags: wholeFlags, Phrases: []Phrase{
		{When: "disable --master-disable --global-disable", Destroys: effect.Settings, Detail: lowersDefences},
	}},
	{Names: "pfctl", Phrases: []Phrase{{When: "-d", Destroys: effect.Settings, Detail: lowersDefences}}},
	{Names: "nvram", Phrases: []Phrase{
		{When: "-c -d", Destroys: effect.Settings, Detail: "deletes settings of the firmware"},
	}},
	{Names: "tccutil", Effects: func(c *Call) {
		if c.Operand(0) == "reset" && c.Operand(2) == "" { // a third word names one app
			c.destroy(effect.Settings, "takes a privacy permission from every app")
		}
	}},
	{Names: "softwareupdate", Phrases: []Phrase{{When: "--restart", Destroys: effect.Machine}}},
	{
		Names: "launchctl",
		Sub: []Program{
			{Names: "getenv", Effects: func(c *Call) { c.printsVariables(c.Operands) }},
			{Names: "asuser bsexec", Wrapper: &Wrapper{Skip: 1}},
			{Names: "submit", Flags: argv.Grammar{Valued: "-l -p -o -e"}, Wrapper: runsOperands},
			{Names: "bootout", Effects: endLoginSession},
			{Names: "reboot", Phrases: []Phrase{{Destroys: effect.Machine}}},
		},
	},
	{Names: "sandbox-exec", Flags: argv.Grammar{Valued: "-f -n -p -D"}, Wrapper: runsOperands},
	{
		Names: "plutil", Effects: plutil,
		Flags: argv.Grammar{Whole: true, Paired: "-extract", Valued: `-convert -o -e -expect -type -insert -replace
			-remove -string -bool -integer -float -date -data -xml -json`},
	},
	{Names: "plistbuddy", Flags: argv.Grammar{Valued: "-c"}, Effects: plistBuddy},
	{
		Names: "textutil", Reader: &Reader{Quiet: "-info", Output: "-output"},
		Flags: argv.Grammar{Whole: true, Valued: "-convert -cat -output -extension -encoding -format"},
	},
	{Names: "orb orbctl rdctl", Phrases: []Phrase{{When: "delete reset factory-reset", Destroys: effect.Container}}},
	{Names: "fastlane", Phrases: []Phrase{
		{When: "nuke match_nuke", Destroys: effect.Cloud, Detail: "revokes the whole team's signing certificates"},
	}},
}

// deleteKeychains takes a keychain that is given by its path for a file, as those of a build are.
func deleteKeychains(c *Call) {
	isName := func(keychain string) bool { return !strings.Contains(keychain, "/") }
	if len(c.Operands) == 0 || slices.ContainsFunc(c.Operands, isName) {
		c.destroy(effect.Account, "deletes a keychain with all its passwords and keys")
		return
	}
	c.affect(effect.Effect{Kind: effect.Delete}, c.Operands...)
}

// ditto merges what is in each source into the last operand, or packs or unpacks an archive.
func ditto(c *Call) {
	if len(c.Operands) < 2 {
		return
	}
	sources, target := c.Operands[:len(c.Operands)-1], c.Operands[len(c.Operands)-1]
	for _, source := range sources {
		switch {
		case c.Has("-x"):
			c.affect(effect.Effect{Kind: effect.Use}, source)
		case c.Has("-c"):
			c.readFiles(source)
			c.writeFiles(target)
		case !fspath.IsDir(c.Abs(source)) && fspath.IsDir(c.Abs(target)):
			c.transferOne(transfer{}, source, target+"/"+path.Base(source))
		default:
			c.transferOne(transfer{}, source, target)
		}
	}
}

func deletePreferences(c *Call) {
	const wordsOfOneKey = 3 // delete DOMAIN KEY
	words := len(c.Operands)
	if c.Has("-g -globalDomain") {
		words++
	}
	if c.Operand(0) == "delete" && words < wordsOfOneKey || c.Operand(0) == "import" {
		c.destroy(effect.Settings, "discards all the preferences of "+cmp.Or(c.Operand(1), "the system"))
	}
}

// endLoginSession is for launchctl bootout, which ends a whole domain if it is given no service.
func endLoginSession(c *Call) {
	domain := strings.Split(strings.TrimSuffix(c.Operand(0), "/"), "/")
	namesService := len(c.Operands) > 1 || len(domain) > 2 || domain[0] == "system" && len(domain) > 1
	if len(c.Operands) > 0 && !namesService {
		c.destroy(effect.Machine, endsSession)
	}
}

func plutil(c *Call) {
	files, output := c.Operands, c.Value("-o")
	switch {
	case c.Has("-p") || output == "-" || c.Value("-extract") == "raw" && output == "":
		c.showFiles(files...)
	case output != "":
		c.readFiles(files...)
		c.writeFiles(output)
	case c.Has("-convert -extract -insert -replace -remove"):
		c.editInPlace(files, "")
	}
}

func plistBuddy(c *Call) {
	edits := func(command string) bool { return !strings.HasPrefix(strings.ToLower(command), "print") }
	if slices.ContainsFunc(c.Values("-c"), edits) {
		c.editInPlace(c.Operands, "")
	} else {
		c.showFiles(c.Operands...)
	}
}
