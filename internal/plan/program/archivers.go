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

var tarFlags = argv.Grammar{
	Valued: "-f --file -C --directory --exclude -T --files-from -X --exclude-from -b -I -g -H -K -L -N -V",
}

var archivers = []Program{
	{Names: "tar gtar bsdtar", Flags: tarFlags, Effects: packWithTar},
	{Names: "zip", Flags: argv.Grammar{Valued: "-b -n -P -t -Z"}, Effects: packWithZip},
	{Names: "unzip"}, // so that no file's name is taken for a verb
	{Names: "7z 7za", Flags: argv.Grammar{Whole: true}, Effects: func(c *Call) { c.readFiles(c.From(2)...) }},
	{
		Names: "gzip bzip2 xz zstd", Flags: argv.Grammar{Valued: "-S --suffix -o -T"},
		Effects: func(c *Call) { c.readFiles(c.Operands...) },
	},
	{Names: "gunzip", Origin: effect.Decoded},
	{
		Names: "openssl", Origin: effect.Decoded, Effects: convertKey,
		Flags: argv.Grammar{Whole: true, Valued: "-in -out -keyout"},
	},
}

func packWithTar(c *Call) {
	a := c.Parsed
	if len(c.Args) > 0 && !strings.HasPrefix(c.Args[0], "-") {
		a = tarFlags.Parse(bundledFlags(c.Args))
	}
	if !a.Has("-c -r -u --create --append --update") {
		return
	}
	packed := effect.Effect{Kind: effect.Read, Tree: true}
	for _, pattern := range a.Values("--exclude") {
		packed.Ignore = append(packed.Ignore, "**/"+strings.TrimPrefix(pattern, "./"))
	}
	packed.Ignore = append(packed.Ignore, c.ignoreLines(".", text.Words(a.Value("-X --exclude-from")))...)
	if a.Has("--exclude-vcs-ignores") {
		packed.IgnoreFile = ".gitignore"
	}
	for _, file := range a.Operands {
		if dir := a.Value("-C --directory"); dir != "" && !fspath.IsAbs(file) {
			file = dir + "/" + file
		}
		c.affect(packed, file)
		if a.Has("--remove-files") {
			c.moveFiles(file)
		}
	}
	if a.Has("-c --create") {
		c.writeFiles(a.Value("-f --file"))
	}
}

// bundledFlags respells tar's old form, in which the values follow all the letters: tar cfz out.tgz src.
func bundledFlags(args []string) (words []string) {
	rest := args[1:]
	for _, letter := range args[0] {
		flag := "-" + string(letter)
		words = append(words, flag)
		if tarFlags.Valued.Has(flag) && len(rest) > 0 {
			words, rest = append(words, rest[0]), rest[1:]
		}
	}
	return append(words, rest...)
}

func packWithZip(c *Call) {
	args, packed := c.Args, effect.Effect{Kind: effect.Read, Tree: true}
	if i := slices.IndexFunc(args, text.Words("-x --exclude").Has); i >= 0 { // all that follows is left out
		args, packed.Ignore = args[:i], args[i+1:]
	}
	a := c.grammar.Parse(args)
	c.affect(packed, a.From(1)...)
	c.affect(effect.Effect{Kind: effect.Append}, a.Operand(0))
}

// sendArchives marks what is packed as sent, if the line goes on to send the archive or pipes it off the machine.
func (a *analysis) sendArchives() {
	sent := map[string]effect.Place{}
	for _, e := range a.effects {
		if e.Sent && e.Local() {
			sent[e.Path] = e.Place
		}
	}
	destinations := map[*shell.Command]effect.Place{}
	for _, e := range a.effects {
		if place, isSent := sent[e.Path]; isSent && e.Kind.Writes() {
			destinations[e.Command] = place
		}
	}
	for i := range a.effects {
		e := &a.effects[i]
		if e.Kind != effect.Read || !e.Tree || e.Sent || named(archivers, e.Command.Name) == nil {
			continue
		}
		place, isSent := destinations[e.Command]
		for next := a.call(e.Command); !isSent && len(next.PipedTo) > 0; {
			next = a.call(next.PipedTo[0])
			place = next.place()
			isSent = place.Remote || next.entry.Sends && next.nature != Modelled || next.top.Origin == effect.Downloaded
		}
		if isSent {
			e.Sent, e.Place = true, place
		}
	}
}

func convertKey(c *Call) {
	const converters text.Words = "enc base64 rsa ec pkey pkcs8 pkcs12"
	prints := !c.Has("-pubout -noout -out") || c.Has("-text")
	if converters.Has(c.Operand(0)) && prints {
		c.readFiles(c.Values("-in")...)
	}
}
