package effect

import (
	"slices"
	"strings"

	"grapnel/internal/shell"
	"grapnel/internal/text"
)

// A reader is a program that prints the files it is given, or its input.
type reader struct {
	programs text.Words
	valued   text.Words
	script   text.Words // if set, the first operand is a pattern or script unless one of these flags gives it
	quiet    text.Words // flags with which no content is printed
	inPlace  text.Words
}

var readers = []reader{
	{programs: "cat tac nl rev bat batcat more most view vi vim nvim nano emacs code open base64 base32 basenc hexdump hd od strings " +
		"zcat zless bzcat xzcat paste join comm column fold fmt expand pr uniq iconv diff sdiff colordiff cmp envsubst split ptx look tr xargs"},
	{programs: "head tail less xxd", valued: "-n -c -p -g -l -s"},
	{programs: "sort shuf", valued: "-o -k -t -n"},
	{programs: "cut", valued: "-d -f -c -b"},
	{programs: "wc md5 md5sum sha1sum sha256sum sha512sum shasum cksum", quiet: always},
	{
		programs: "grep egrep fgrep zgrep rg ag ack",
		valued: "-e -f -A -B -C -m -g -t -T -d --regexp --file --glob --iglob --type --include --exclude --exclude-dir " +
			"--after-context --before-context --context --max-count --max-depth",
		script: "-e -f --regexp --file --files",
		quiet:  "-q -c -l -L --quiet --silent --count --files-with-matches --files-without-match --files",
	},
	{programs: "sed gsed", valued: "-e -f --expression --file", script: "-e -f --expression --file", inPlace: "-i --in-place"},
	{programs: "awk gawk mawk nawk", valued: "-F -v -f -e -i", script: "-f -e", inPlace: "-i"},
	{programs: "perl ruby", valued: "-e -E -I -r", script: "-e -E", inPlace: "-i"},
	{programs: "jq yq gojq", valued: "-f --arg --argjson --indent", script: "-f", inPlace: "-i --inplace"},
}

const (
	always  text.Words = "always"
	senders text.Words = "curl wget http nc ncat netcat socat ssh mail mailx sendmail pbcopy xclip tee dd"
)

func findReader(c *shell.Command) (*reader, shell.Args) {
	for i := range readers {
		if r := &readers[i]; r.programs.Has(c.Name) {
			// BSD sed takes its backup suffix, usually empty, as a word of its own.
			args := slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "" && r.inPlace != "" })
			return r, shell.ParseArgs(args, r.valued)
		}
	}
	return nil, shell.Args{}
}

// reads records the files of a reader, and reports whether the command is one.
func (c *collector) reads() bool {
	r, a := findReader(c.command)
	if r == nil {
		return false
	}
	files := a.Operands
	if r.script != "" && !a.Has(r.script) {
		files = a.From(1)
	}
	if r.inPlace != "" && a.Has(r.inPlace) {
		c.add(Effect{Kind: Edit, Text: c.written()}, files...)
		c.backups(files)
		return true
	}
	if r.programs == "perl ruby" && !a.Has("-n -p") || c.command.Name == "tr" || c.command.Name == "xargs" {
		return true // their operands are not files to print
	}
	if files = slices.Concat(files, a.Values("-g --glob --include")); len(files) > 0 {
		c.add(Effect{Kind: c.readKind()}, files...)
	}
	if r.programs.Has("sort") {
		c.add(Effect{Kind: Replace, From: "-"}, a.Values("-o")...)
	}
	return true
}

// backups records the copies that an edit in place leaves, as with sed -i.bak.
func (c *collector) backups(files []string) {
	for _, arg := range c.command.Args {
		if flags, suffix, ok := strings.Cut(arg, "i."); ok && strings.HasPrefix(flags, "-") && len(flags) <= len("-np") {
			for _, file := range files {
				c.add(Effect{Kind: Replace, From: c.command.Abs(file)}, file+"."+suffix)
			}
		}
	}
}

func (c *collector) inputKind() Kind {
	name := c.command.Name
	if r, _ := findReader(c.command); r != nil || senders.Has(name) || name == "" && c.command.CapturedBy != "" {
		return c.readKind()
	}
	if (name == "" || text.Words("read mapfile readarray").Has(name)) && c.printedLater() { // "" is a loop or block
		return Read
	}
	return Use
}

// readKind says whether what the current command reads goes anywhere.
func (c *collector) readKind() Kind {
	command := c.command
	if hidesContent(command) {
		return Use
	}
	switch command.CapturedBy {
	case "export", "env", "eval", "source", ".", "declare":
		return Use
	case "=": // picking one value out of a file is how scripts use it
		picks := command.Name != "cat" && command.Name != "" || command.PipedTo != nil || command.Script != ""
		if picks && !c.printedLater() {
			return Use
		}
	}
	return Read
}

// hidesContent reports whether a command, or the pipeline after it, prints only counts, names or nothing.
func hidesContent(c *shell.Command) bool {
	for ; c != nil; c = nextStage(c) {
		r, a := findReader(c)
		switch {
		case r == nil:
			return false
		case r.quiet == always || a.Has(r.quiet),
			c.Name == "cut" && a.Value("-d") == "=" && a.Value("-f") == "1",
			c.Name == "awk" && a.Value("-F") == "=" && strings.ReplaceAll(a.Operand(0), " ", "") == "{print$1}",
			c.Name == "sed" && strings.HasPrefix(a.Operand(0), "s/=.*/") && !strings.Contains(a.Operand(0), "&"),
			c.Name == "grep" && a.Has("-o") && text.Words("^[^=]* ^[^=]+ ^[A-Z_]* ^[A-Z_]+ ^[A-Z_]*= ^[A-Z_]+= ^[A-Z0-9_]+=").Has(a.Operand(0)):
			return true
		}
	}
	return false
}

func nextStage(c *shell.Command) *shell.Command {
	for _, next := range c.PipedTo {
		if !next.Wraps && next.CapturedBy == c.CapturedBy {
			return next
		}
	}
	return nil
}

// Shown reports whether a command's output reaches the conversation, at most filtered.
func Shown(c *shell.Command) bool {
	for ; c.CapturedBy == "" && !c.Diverted; c = nextStage(c) {
		if nextStage(c) == nil {
			return true
		}
		if r, _ := findReader(nextStage(c)); r == nil && nextStage(c).Name != "tee" || hidesContent(nextStage(c)) {
			break
		}
	}
	return false
}

// printedLater reports whether the line echoes what the current command read.
func (c *collector) printedLater() bool {
	last := c.command
	for nextStage(last) != nil {
		last = nextStage(last)
	}
	if c.echoed == nil {
		c.echoed = map[*shell.Command]bool{}
		for _, later := range c.line.Commands {
			if text.Words("echo printf cat").Has(later.Name) && Shown(later) {
				printed := strings.Join(later.Args, " ")
				if later.Name == "cat" {
					printed += later.Stdin
				}
				for _, source := range c.line.Sources(printed) {
					c.echoed[source] = true
				}
			}
		}
	}
	return c.echoed[last]
}
