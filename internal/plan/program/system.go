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

// What the programs of several systems do. Each ends the sentence "this …".
const (
	changesBoot     = "changes how this machine starts"
	deletesAccount  = "deletes a user or group of this machine"
	deletesBackups  = "deletes backups of this machine"
	deletesKey      = "deletes a password, key or certificate from the system's store"
	deletesService  = "deletes a service of this machine"
	deletesTask     = "deletes a scheduled task"
	emptiesLog      = "empties a log of the system"
	emptiesTrash    = "empties the user's trash for good"
	endsSession     = "ends every process of the user"
	lowersDefences  = "turns off a protection of this machine"
	makesAdmin      = "changes who administers this machine"
	stopsBackups    = "stops this machine's backups"
	trustsAuthority = "makes this machine trust another certificate authority"
)

var systemPrograms = []Program{
	{Names: "mkfs mkfs.* mke2fs mkswap mkdosfs mkntfs newfs blkdiscard", Effects: func(c *Call) {
		c.eraseDeviceUnless("-n")
	}},
	{Names: "fdisk sfdisk gdisk cfdisk parted", Effects: func(c *Call) {
		c.eraseDeviceUnless("-l --list -p --print -d --dump -n --no-act")
	}},
	{Names: "sgdisk", Effects: func(c *Call) { c.eraseDeviceUnless("-p --print") }},
	{Names: "wipefs", Effects: func(c *Call) {
		if c.Has("-a --all -o") {
			c.eraseDeviceUnless("-n --no-act")
		}
	}},
	{Names: "format", Effects: func(c *Call) {
		if fspath.HasDrive(c.Operand(0)) {
			c.destroy(effect.Disk, "")
		}
	}},
	{
		Names:   "lvremove vgremove pvremove lvreduce diskpart format-volume clear-disk remove-partition initialize-disk",
		Phrases: []Phrase{{Destroys: effect.Disk}},
	},
	{Names: "lvm", Phrases: []Phrase{{When: "lvremove vgremove pvremove lvreduce", Destroys: effect.Disk}}},
	{Names: "zpool zfs", Phrases: []Phrase{{When: "destroy labelclear", Unless: "-n", Destroys: effect.Disk}}},
	{Names: "diskutil", Phrases: []Phrase{{
		When:     "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletevolume deletecontainer",
		Destroys: effect.Disk,
	}}},
	{Names: "cryptsetup mdadm nvme hdparm", Phrases: []Phrase{{
		When:     "luksformat lukserase erase --zero-superblock --create format sanitize --security-erase",
		Destroys: effect.Disk,
	}}},
	{Names: "badblocks", Phrases: []Phrase{{When: "-w", Destroys: effect.Disk}}},
	{Names: "btrfs", Phrases: []Phrase{{When: "subvolume device,delete remove", Destroys: effect.Disk}}},
	{
		Names:   "shutdown reboot halt poweroff stop-computer restart-computer killall5",
		Phrases: []Phrase{{Unless: "-c", Destroys: effect.Machine}},
	},
	{Names: "init telinit", Phrases: []Phrase{{When: "0 6", Destroys: effect.Machine}}},
	{Names: "userdel deluser", Phrases: []Phrase{{When: "-r --remove --remove-home", Destroys: effect.Account}}},
	{Names: "crontab", Flags: argv.Grammar{Valued: "-u"}, Effects: replaceSchedule},
}

var devicePrograms = []Program{
	{
		Names: "adb", Flags: argv.Grammar{Leading: true, Valued: "-s -t -H -P -L"},
		Sub:     []Program{{Names: "shell exec-out", Wrapper: &Wrapper{Joins: true, Remote: true}}},
		Phrases: []Phrase{{When: "uninstall", Unless: "-k", Destroys: effect.Device}},
	},
	{Names: "run-as", Wrapper: &Wrapper{Skip: 1}},
	{Names: "pio platformio", Flags: argv.Grammar{Valued: "-t --target"}, Phrases: []Phrase{
		{When: "-t=erase --target=erase", Destroys: effect.Device},
	}},
	{Names: "pm", Phrases: []Phrase{{When: "clear uninstall", Unless: "-k --cache-only", Destroys: effect.Device}}},
	{Names: "emulator", Flags: argv.Grammar{Whole: true}, Phrases: []Phrase{
		{When: "-wipe-data", Destroys: effect.Device, Dropping: "-wipe-data"},
	}},
	{Names: "fastboot", Phrases: []Phrase{{When: "-w erase format flashall", Destroys: effect.Device}}},
	{Names: "xcrun", Flags: argv.Grammar{Whole: true, Valued: "--sdk -sdk --toolchain"}, Wrapper: runsOperands},
	{Names: "simctl devicectl avdmanager ideviceinstaller idb", Phrases: []Phrase{
		{When: "erase delete uninstall --uninstall", Unless: "unavailable", Destroys: effect.Device},
	}},
	{Names: "esptool esptool.py idf.py", Phrases: []Phrase{{When: "erase_flash erase-flash", Destroys: effect.Device}}},
}

// eraseDeviceUnless records that a program erases the device it is given, but not with some flags.
func (c *Call) eraseDeviceUnless(looks text.Words) {
	isDevice := func(word string) bool { return strings.HasPrefix(word, "/dev/") || shell.StartsUnknown(word) }
	onlyLooks := c.Has(looks) || c.isTrial() || slices.Contains(c.Operands, "print")
	if !onlyLooks && slices.ContainsFunc(c.Operands, isDevice) {
		c.destroy(effect.Disk, "")
	}
}

func replaceSchedule(c *Call) {
	keepsOld := slices.ContainsFunc(c.before(), func(other *shell.Command) bool {
		return other.Name == "crontab" && c.call(other).Has("-l")
	})
	if c.Has("-r") || !c.Has("-l -e -T --version") && !keepsOld {
		c.destroy(effect.Schedule, "replaces every scheduled job")
	}
}
