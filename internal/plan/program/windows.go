package program

import (
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

var (
	slashedFlags = argv.Grammar{Slashed: true}
	cmdletFlags  = argv.Grammar{Cmdlet: true}
)

var windowsPrograms = []Program{
	{Names: "icacls cacls", Flags: slashedFlags, Effects: changeAccess},
	{Names: "takeown", Flags: argv.Grammar{Slashed: true, Valued: "/f /d /s /u /p"}, Effects: func(c *Call) {
		c.affect(effect.Effect{Kind: effect.Own, Tree: c.Has("/r")}, withSlashes(c.Value("/f")))
	}},
	{
		Names: "sdelete sdelete64", Flags: argv.Grammar{Slashed: true, Valued: "/p"}, Follow: mayRemove,
		Effects: func(c *Call) {
			if !c.Has("/c /z") { // these clean free space
				c.affect(effect.Effect{Kind: effect.Delete, Tree: c.Has("/s"), Bulk: true}, c.Operands...)
			}
		},
	},
	{Names: "findstr", Flags: slashedFlags, Reader: &Reader{Script: "/c /g", Quiet: "/m"}},
	{Names: "cygpath wslpath", Flags: argv.Grammar{Valued: "-t --type"}, Follow: printConvertedPath},
	{Names: "vssadmin wbadmin", Flags: slashedFlags, Phrases: []Phrase{
		{When: "delete resize", Destroys: effect.Account, Detail: deletesBackups},
		{When: "disable", Destroys: effect.Settings, Detail: stopsBackups},
	}},
	{Names: "disable-computerrestore", Phrases: []Phrase{{Destroys: effect.Account, Detail: deletesBackups}}},
	{Names: "bcdedit", Flags: slashedFlags, Phrases: []Phrase{
		{When: "/delete /deletevalue /set /import /default", Destroys: effect.Settings, Detail: changesBoot},
	}},
	{Names: "manage-bde", Flags: slashedFlags, Phrases: []Phrase{
		{When: "/off /delete /disable", Destroys: effect.Settings, Detail: lowersDefences},
		{When: "/protectors,/get", Does: effect.Reveal},
	}},
	{Names: "disable-bitlocker", Phrases: []Phrase{{Destroys: effect.Settings, Detail: lowersDefences}}},
	{Names: "set-mppreference add-mppreference", Flags: cmdletFlags, Effects: lowerDefender},
	{Names: "set-netfirewallprofile", Flags: cmdletFlags, Phrases: []Phrase{
		{When: "-enabled,false", Destroys: effect.Settings, Detail: lowersDefences},
	}},
	{Names: "set-executionpolicy", Flags: cmdletFlags, Phrases: []Phrase{
		{When: "bypass unrestricted", Unless: "process", Destroys: effect.Settings, Detail: lowersDefences},
	}},
	{Names: "netsh", Phrases: []Phrase{
		{
			When: "advfirewall firewall,off disable name=all", Unless: "show",
			Destroys: effect.Settings, Detail: lowersDefences,
		},
		{When: "reset", Destroys: effect.Settings, Detail: "resets this machine's network settings"},
		{When: "wlan,key=clear", Does: effect.Reveal},
	}},
	{Names: "sc", Place: onNamedServer, Phrases: []Phrase{
		{When: "delete", Destroys: effect.Settings, Detail: deletesService},
		{When: "stop pause", Does: effect.Stop},
	}},
	{
		Names: "stop-service spsv suspend-service stop-website stop-iissite stop-webapppool", Flags: cmdletFlags,
		Place: byOperands, Does: effect.Stop,
	},
	{Names: "remove-service", Phrases: []Phrase{{Destroys: effect.Settings, Detail: deletesService}}},
	{Names: "schtasks", Flags: slashedFlags, Phrases: []Phrase{
		{When: "/delete", Destroys: effect.Schedule, Detail: deletesTask},
	}},
	{Names: "unregister-scheduledtask", Phrases: []Phrase{{Destroys: effect.Schedule, Detail: deletesTask}}},
	{Names: "net", Flags: slashedFlags, Phrases: []Phrase{
		{When: "localgroup,administrators,/add /delete", Destroys: effect.Settings, Detail: makesAdmin},
		{When: "user localgroup,/delete /del", Destroys: effect.Account, Detail: deletesAccount},
		{When: "stop", Does: effect.Stop},
	}},
	{Names: "add-localgroupmember remove-localgroupmember", Flags: cmdletFlags, Phrases: []Phrase{
		{When: "administrators", Destroys: effect.Settings, Detail: makesAdmin},
	}},
	{Names: "remove-localuser remove-localgroup", Phrases: []Phrase{{Destroys: effect.Account, Detail: deletesAccount}}},
	{Names: "cmdkey", Flags: slashedFlags, Phrases: []Phrase{
		{When: "/delete", Destroys: effect.Account, Detail: deletesKey},
	}},
	{Names: "certutil", Flags: slashedFlags, Phrases: []Phrase{
		{When: "/delstore /delkey", Destroys: effect.Account, Detail: deletesKey},
		{When: "/addstore,root", Destroys: effect.Settings, Detail: trustsAuthority},
	}},
	{Names: "get-secret", Flags: cmdletFlags, Phrases: []Phrase{{When: "-asplaintext", Does: effect.Reveal}}},
	{Names: "wevtutil", Phrases: []Phrase{{When: "cl clear-log", Destroys: effect.Settings, Detail: emptiesLog}}},
	{Names: "clear-eventlog", Phrases: []Phrase{{Destroys: effect.Settings, Detail: emptiesLog}}},
	{Names: "remove-appxpackage reset-appxpackage", Flags: cmdletFlags, Phrases: []Phrase{
		{Unless: "-preserveapplicationdata", Destroys: effect.Device},
	}},
	{Names: "remove-vm remove-vmsnapshot remove-vmcheckpoint", Phrases: []Phrase{{Destroys: effect.Container}}},
	{Names: "remove-virtualdisk remove-storagepool reset-physicaldisk", Phrases: []Phrase{{Destroys: effect.Disk}}},
	{Names: "logoff", Phrases: []Phrase{{Destroys: effect.Machine, Detail: endsSession}}},
}

func withSlashes(word string) string { return strings.ReplaceAll(word, `\`, "/") }

// onNamedServer is for a program whose first operand may be \\server.
func onNamedServer(c *Call) effect.Place {
	if server, isNamed := strings.CutPrefix(withSlashes(c.Operand(0)), "//"); isNamed {
		return atAddress(server)
	}
	return effect.Place{}
}

// changeAccess is for icacls, whose entries pass down to all that a folder holds, with or without /t.
func changeAccess(c *Call) {
	if c.Has("/grant /g /p") && slices.ContainsFunc(c.From(1), letsEveryoneWrite) {
		c.act(effect.Share)
	}
	if c.Has("/grant /deny /remove /reset /setowner /inheritance /restore /g /p /r /d") {
		c.affect(effect.Effect{Kind: effect.Own, Tree: true}, c.Operand(0))
	}
}

// letsEveryoneWrite reads an entry such as Everyone:(OI)(CI)F.
func letsEveryoneWrite(entry string) bool {
	const (
		everyone text.Words = "everyone users authenticated_users *s-1-1-0 *s-1-5-11 *s-1-5-32-545"
		writing  text.Words = "f m w c ga gw wd ad"
	)
	who, rights, _ := strings.Cut(strings.ToLower(entry), ":")
	who = strings.ReplaceAll(who[strings.LastIndexByte(who, '/')+1:], " ", "_")
	return everyone.Has(who) && writing.HasAny(text.Parts(rights))
}

func lowerDefender(c *Call) {
	lowers := func(f argv.Flag) bool {
		return strings.HasPrefix(f.Name, "-disable") || strings.HasPrefix(f.Name, "-exclusion")
	}
	if slices.ContainsFunc(c.Flags, lowers) && !slices.Contains(c.Operands, "false") {
		c.destroy(effect.Settings, lowersDefences)
	}
}

// printConvertedPath prints a path in a form that leads to the same file as the real output does.
func printConvertedPath(c *Call) {
	file := c.Operand(0)
	switch {
	case file == "" || !shell.Known(file):
	case c.Name == "wslpath" && fspath.HasDrive(file):
		c.say("/mnt/" + strings.ToLower(file[:1]) + fspath.Clean(file)[len("C:"):] + "\n")
	default:
		c.say(withSlashes(file) + "\n")
	}
}
