package program

import (
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/plan/argv"
)

// converters make one document, image or recording of another.
var converters = []Program{
	{Names: "ffmpeg", Flags: argv.Grammar{Whole: true, Valued: "-i"}, Effects: func(c *Call) {
		if c.Has("-y") { // otherwise it asks
			writeLastOperand(c)
		}
	}},
	{Names: "convert magick sox pdfunite", Flags: argv.Grammar{Whole: true}, Effects: writeLastOperand},
	{Names: "mogrify", Flags: argv.Grammar{Whole: true, Valued: "-path -format"}, Effects: func(c *Call) {
		if !c.Has("-path -format") {
			c.writeFiles(c.existing(c.Operands)...)
		}
	}},
	{Names: "pandoc cwebp", Flags: argv.Grammar{Valued: "-o --output"}, Effects: func(c *Call) {
		c.writeFiles(c.Values("-o --output")...)
	}},
}

func writeLastOperand(c *Call) {
	if len(c.Operands) > 0 && c.Operand(0) != "identify" {
		c.writeFiles(c.existing(c.From(len(c.Operands) - 1))...)
	}
}

// existing returns the words that name a file. The others may be the values of flags.
func (c *Call) existing(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !fspath.Exists(c.Abs(word)) })
}
