package program

import (
	"strconv"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

var filePrograms = []Program{
	{
		Names: "rm grm unlink srm", Nature: Modelled, Follow: mayRemove, Effects: remove,
		Flags: argv.Grammar{Abbreviated: "--recursive --force"},
	},
	{Names: "rimraf del-cli", Nature: Modelled, Follow: mayRemove, Effects: removeByGlobs},
	{
		Names: "shred", Nature: Modelled, Follow: mayRemove,
		Flags:   argv.Grammar{Valued: "-n -s --iterations --size --random-source"},
		Effects: func(c *Call) { c.affect(effect.Effect{Kind: effect.Delete, Bulk: true}, c.Operands...) },
	},
	{Names: "trash trash-put", Nature: Modelled, Follow: mayRemove, Effects: func(c *Call) { c.moveFiles(c.Operands...) }},
	{Names: "trash-empty clear-recyclebin", Phrases: []Phrase{{Destroys: effect.Account, Detail: emptiesTrash}}},
	{Names: "gio", Sub: []Program{
		{Names: "trash", Phrases: []Phrase{{When: "--empty", Destroys: effect.Account, Detail: emptiesTrash}}},
	}},
	{
		Names: "truncate", Nature: Modelled, Flags: argv.Grammar{Valued: "-s --size -r --reference"},
		Effects: func(c *Call) { c.affect(effect.Effect{Kind: effect.Replace, Source: effect.Nothing}, c.Operands...) },
	},
	{Names: "tee sponge", Nature: Modelled, Sends: true, Follow: copyInput, Effects: writeInput},
	{
		Names: "touch", Nature: Modelled, Flags: argv.Grammar{Valued: "-d -r -t --date --reference --time"},
		Effects: func(c *Call) { c.create(false) },
	},
	{
		Names: "mkdir", Nature: Modelled, Flags: argv.Grammar{Valued: "-m --mode"}, Follow: makeFolders,
		Effects: func(c *Call) { c.create(true); c.setMode(c.Value("-m --mode")) },
	},
	{Names: "chmod", Nature: Modelled, Flags: argv.Grammar{Abbreviated: "--recursive"}, Effects: changeMode},
	{Names: "chown chgrp", Nature: Modelled, Flags: argv.Grammar{Abbreviated: "--recursive"}, Effects: changeOwner},
	{Names: "dd", Nature: Modelled, Sends: true, Effects: copyBlocks},
}

func mayRemove(c *Call) { c.MayRemove() }

func remove(c *Call) {
	c.affect(effect.Effect{Kind: effect.Delete, Tree: c.Has("-r -R --recursive")}, c.Operands...)
}

func removeByGlobs(c *Call) {
	if !c.Has("--dry-run -d") {
		c.affectGlobs(effect.Effect{Kind: effect.Delete, Tree: true}, c.Operands)
	}
}

func copyInput(c *Call) {
	for _, file := range c.Operands {
		c.WriteFile(c.Abs(file), c.Stdin, c.Has("-a --append"))
	}
	c.say(c.Stdin)
}

func writeInput(c *Call) {
	e := effect.Effect{Kind: effect.Replace, Text: c.Stdin, Source: c.inputSource()}
	if c.Has("-a --append") {
		e.Kind = effect.Append
	}
	c.affect(e, c.Operands...)
}

func makeFolders(c *Call) {
	for _, dir := range c.Operands {
		c.MakeDir(c.Abs(dir))
	}
}

// create records the operands that are not there yet.
func (c *Call) create(folders bool) {
	for _, word := range c.Operands {
		if !fspath.Exists(c.Abs(word)) {
			c.affect(effect.Effect{Kind: effect.Create, Folder: folders}, word)
		}
	}
}

func changeMode(c *Call) {
	c.setMode(c.Operand(0))
	if c.Has("-r -w -x") { // a mode that reads as a flag
		c.affect(effect.Effect{Kind: effect.Own, Tree: c.Has("-R --recursive")}, c.Operand(0))
	}
	changeOwner(c)
}

func changeOwner(c *Call) {
	files := c.From(1)
	if c.Has("--reference") {
		files = c.Operands
	}
	c.affect(effect.Effect{Kind: effect.Own, Tree: c.Has("-R --recursive")}, files...)
}

// setMode records a mode that lets every user write.
func (c *Call) setMode(mode string) {
	if isWorldWritable(mode) {
		c.act(effect.Share)
	}
}

func isWorldWritable(mode string) bool {
	if bits, err := strconv.ParseUint(mode, 8, 16); err == nil {
		return bits&0o002 != 0
	}
	for clause := range strings.SplitSeq(mode, ",") {
		i := strings.IndexAny(clause, "+=")
		if i <= 0 {
			continue
		}
		granted, _, _ := strings.Cut(clause[i:], "-")
		toOthers := strings.Trim(clause[:i], "ugoa") == "" && strings.ContainsAny(clause[:i], "oa")
		if toOthers && strings.Contains(granted, "w") {
			return true
		}
	}
	return false
}

func copyBlocks(c *Call) {
	for _, operand := range c.Operands {
		switch key, file, _ := strings.Cut(operand, "="); key {
		case "if":
			c.affect(effect.Effect{Kind: effect.Read}, file)
		case "of":
			c.writeFiles(file)
		}
	}
}
