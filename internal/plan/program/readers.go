package program

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

// A Reader is how a program prints the files that it is given, or else its input.
type Reader struct {
	// Script, if set, says that the first operand is a pattern or a script unless one of these flags gives it.
	Script    text.Words
	InputOnly bool // its operands are not files
	// Globs are flags that choose the files to search.
	Globs text.Words

	Verbatim bool       // it prints them unchanged
	Silent   bool       // it never prints their content
	Quiet    text.Words // flags with which it prints none
	// KeepsNames reports whether a call prints only what stands before "=" on each line. It may be nil.
	KeepsNames func(*Call) bool

	InPlace        text.Words // flags with which it rewrites them; a value is the suffix of a backup
	Output         text.Words // flags that name a file to write
	SecondIsOutput bool       // a second operand is the file to write
}

// printsFiles is the reader whose operands are all files to print.
var printsFiles = &Reader{}

const (
	contextFlags text.Words = "-A -B -C -m --after-context --before-context --max-count "
	grepQuiet    text.Words = "-q -c -l --quiet --silent --count --files-with-matches --files-without-match "
)

var readers = []Program{
	{
		Names: "cat", Nature: Looking, Reader: &Reader{Verbatim: true},
		Follow: printWrittenFile, Effects: printRepeatedVariables,
	},
	{Names: "more", Reader: &Reader{Verbatim: true}, Follow: printWrittenFile, Effects: printRepeatedVariables},
	{
		Names: "grep egrep fgrep zgrep", Nature: Looking,
		Flags: argv.Grammar{Valued: contextFlags + `-e -f -d -D --regexp --file --context --include --exclude
			--exclude-dir --exclude-from --label --directories --devices --binary-files`},
		Reader: &Reader{Script: "-e -f --regexp --file", Quiet: grepQuiet + "-L", Globs: "--include", KeepsNames: grepsNames},
	},
	{
		Names: "rg", Nature: Looking, Unsafe: "--pre --hostname-bin -z --search-zip",
		Flags: argv.Grammar{Valued: contextFlags + `-e -f -g -t -T -d -E -j -M -r --regexp --file --context --glob
			--iglob --type --type-not --type-add --max-depth --encoding --threads --max-columns --replace --sort
			--sortr --color --colors --pre --pre-glob --ignore-file --max-filesize --engine`},
		Reader: &Reader{
			Script: "-e -f --regexp --file --files", Quiet: grepQuiet + "--files --count-matches",
			Globs: "-g --glob --iglob", KeepsNames: grepsNames,
		},
	},
	{
		Names: "ag ack", Flags: argv.Grammar{Valued: contextFlags + "-G -g --ignore --ignore-dir --depth"},
		Reader: &Reader{Script: "-g", Quiet: grepQuiet + "-L -g"},
	},
	{Names: "head", Nature: Looking, Flags: argv.Grammar{Valued: "-n -c --lines --bytes"}, Reader: printsFiles},
	{
		Names: "tail", Nature: Looking, Reader: printsFiles,
		Flags: argv.Grammar{Valued: "-n -c -s --lines --bytes --pid --sleep-interval"},
	},
	{
		Names:  "wc md5 md5sum sha1sum sha256sum sha512sum shasum cksum b2sum",
		Nature: Looking, Reader: &Reader{Silent: true},
	},
	{
		Names: "sort", Nature: Looking, Unsafe: "-o --output --compress-program -T --temporary-directory",
		Flags: argv.Grammar{
			Valued:      "-o -k -t -S -T --output --key --field-separator --buffer-size --temporary-directory --parallel",
			Abbreviated: "--check",
		},
		Reader: &Reader{Output: "-o --output", Quiet: "-C"},
	},
	{
		Names: "shuf", Flags: argv.Grammar{Valued: "-n -o -i --head-count --output --input-range"},
		Reader: &Reader{Output: "-o --output"},
	},
	{
		// Its second operand is written, so no operand may be unknown.
		Names: "uniq", Nature: Looking, Unsafe: "--", Reader: &Reader{SecondIsOutput: true},
		Flags: argv.Grammar{Valued: "-f -s -w --skip-fields --skip-chars --check-chars"},
	},
	{
		Names: "xxd", Origin: effect.Decoded, Reader: &Reader{SecondIsOutput: true},
		Flags: argv.Grammar{Whole: true, Valued: "-c -cols -g -groupsize -l -len -s -seek -o -n -name -R"},
	},
	{
		Names: "cut", Nature: Looking, Reader: &Reader{KeepsNames: cutsNames},
		Flags: argv.Grammar{Valued: "-d -f -c -b --delimiter --fields --characters --bytes --output-delimiter"},
	},
	{Names: "tr", Nature: Looking, Reader: &Reader{InputOnly: true}},
	{Names: "nl", Nature: Looking, Flags: argv.Grammar{Valued: "-b -d -f -h -i -l -n -s -v -w"}, Reader: printsFiles},
	{Names: "tac", Nature: Looking, Flags: argv.Grammar{Valued: "-s --separator"}, Reader: printsFiles},
	{Names: "paste", Nature: Looking, Flags: argv.Grammar{Valued: "-d --delimiters"}, Reader: printsFiles},
	{Names: "join", Nature: Looking, Flags: argv.Grammar{Valued: "-a -e -j -o -t -v -1 -2"}, Reader: printsFiles},
	{
		Names: "column", Nature: Looking, Reader: printsFiles,
		Flags: argv.Grammar{Valued: "-c -s -o -N -E -H -O -R -T -W -l"},
	},
	{Names: "fold fmt", Nature: Looking, Flags: argv.Grammar{Valued: "-w --width"}, Reader: printsFiles},
	{Names: "expand", Nature: Looking, Flags: argv.Grammar{Valued: "-t --tabs"}, Reader: printsFiles},
	{Names: "od", Nature: Looking, Flags: argv.Grammar{Valued: "-A -j -N -t -S", Attached: "-w"}, Reader: printsFiles},
	{Names: "hexdump hd", Nature: Looking, Flags: argv.Grammar{Valued: "-e -f -n -s"}, Reader: printsFiles},
	{Names: "strings", Nature: Looking, Flags: argv.Grammar{Valued: "-n -t -e -s -T"}, Reader: printsFiles},
	{Names: "comm", Nature: Looking, Reader: printsFiles},
	{Names: "rev zcat bzcat xzcat", Nature: Looking, Origin: effect.Decoded, Reader: printsFiles},
	{
		Names: "diff colordiff", Nature: Looking, Reader: &Reader{Quiet: "-q --brief"},
		Flags: argv.Grammar{Valued: "-C -U -W -F -x -X -S -I -D --label --exclude --exclude-from --width"},
	},
	{
		Names: "cmp", Nature: Looking, Reader: &Reader{Quiet: "-s --silent --quiet"},
		Flags: argv.Grammar{Valued: "-i -n"},
	},
	{
		Names: "jq gojq", Nature: Looking, Reader: &Reader{Script: "-f --from-file"},
		Flags: argv.Grammar{Valued: "-f --from-file --indent -L", Paired: "--arg --argjson --slurpfile --rawfile"},
	},
	{
		Names: "yq", Reader: &Reader{Script: "--from-file", InPlace: "-i --inplace --in-place"},
		Flags: argv.Grammar{Valued: "-I -o -p --indent --output-format --input-format --from-file", Paired: "--arg"},
	},
	{
		Names: "base64 base32 basenc", Origin: effect.Decoded, Follow: printDecoded,
		Flags: argv.Grammar{Valued: "-w --wrap -o"}, Reader: &Reader{Output: "-o"},
	},
	{Names: "less zless", Flags: argv.Grammar{Valued: "-p -x -b -h -j -k -o -O -t -T -y -z"}, Reader: printsFiles},
	{Names: "bat batcat", Flags: argv.Grammar{Valued: "-l -r -H -m --language --line-range"}, Reader: printsFiles},
	{Names: "iconv", Flags: argv.Grammar{Valued: "-f -t -o --output"}, Reader: &Reader{Output: "-o --output"}},
	{Names: "most view vi vim nvim nano emacs code open pr sdiff envsubst split ptx look", Reader: printsFiles},
}

// isVerbatim reports whether the call prints its files, or else its input, unchanged.
func (c *Call) isVerbatim() bool { return c.entry.Reader != nil && c.entry.Reader.Verbatim }

// files returns the operands that are files to read.
func (r *Reader) files(c *Call) []string {
	switch {
	case r.InputOnly:
		return nil
	case r.SecondIsOutput:
		return c.First(1)
	}
	files := c.Operands
	if _, isOwnWord := r.backupSuffix(c); isOwnWord {
		files = c.From(1)
	}
	if r.Script != "" && !c.Has(r.Script) && len(files) > 0 {
		return files[1:]
	}
	return files
}

// backupSuffix returns the suffix of the copy that an edit in place keeps. BSD sed takes it as a word of its own.
func (r *Reader) backupSuffix(c *Call) (suffix string, isOwnWord bool) {
	word := c.Operand(0)
	looksLikeSuffix := word == "" || text.Words(".bak .orig .old .backup .tmp").Has(word)
	if c.Has(r.InPlace) && c.Value(r.InPlace) == "" && looksLikeSuffix {
		return word, true
	}
	return c.Value(r.InPlace), false
}

func (r *Reader) collect(c *Call) {
	files := r.files(c)
	if c.Has(r.InPlace) {
		suffix, _ := r.backupSuffix(c)
		c.editInPlace(files, suffix)
		return
	}
	globs := slices.DeleteFunc(c.Values(r.Globs), func(glob string) bool { return strings.HasPrefix(glob, "!") })
	c.showFiles(slices.Concat(files, globs)...)
	c.writeFiles(c.Values(r.Output)...)
	if r.SecondIsOutput {
		c.writeFiles(c.From(1)...)
	}
}

// editInPlace records files that the call rewrites, and the copies that it keeps if given a suffix.
func (c *Call) editInPlace(files []string, suffix string) {
	c.affect(effect.Effect{Kind: effect.Edit, Text: c.givenText(), Source: c.ownText()}, files...)
	if !strings.HasPrefix(suffix, ".") {
		return
	}
	for _, file := range files {
		c.affect(effect.Effect{Kind: effect.Replace, From: c.Abs(file)}, file+suffix)
	}
}

func printWrittenFile(c *Call) {
	files := c.Operands
	if len(c.Operands) == 0 || c.Operand(0) == "-" {
		if c.Stdin != "" {
			c.say(c.Stdin)
			return
		}
		files = c.Inputs
	}
	if len(files) != 1 {
		return
	}
	if content, ok := c.Written(c.Abs(files[0])); ok {
		c.say(content)
	} else if content, ok := c.scriptForShell(c.Abs(files[0])); ok {
		c.say(content)
	}
}

// scriptForShell returns the text of a script that is printed for a shell to run, as in eval "$(cat setup.sh)".
// Other files are not read, since a message could show a secret from them.
func (c *Call) scriptForShell(file string) (string, bool) {
	isScript := shells.Has(strings.TrimPrefix(path.Ext(file), ".")) && !strings.Contains(path.Base(file), ".env")
	isRun := (shells + " eval source .").Has(c.CapturedBy)
	if !isScript || !isRun || c.IsInstalled(file) {
		return "", false
	}
	return c.ReadFile(file)
}

func printDecoded(c *Call) {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(c.Stdin))
	if err == nil && len(decoded) > 0 && c.Has("-d -D --decode") {
		c.say(string(decoded))
		if code := strings.TrimSpace(string(decoded)); code != "" {
			c.decoded = append(c.decoded, code)
		}
	}
}

func cutsNames(c *Call) bool {
	return c.Value("-d --delimiter") == "=" && c.Value("-f --fields") == "1"
}

// grepsNames reports whether a search prints only matches, and none can reach past a line's first "=".
func grepsNames(c *Call) bool {
	if !c.Has("-o --only-matching") || c.Has("-A -B -C --after-context --before-context --context --passthru -f --file") {
		return false
	}
	patterns := c.Values("-e --regexp")
	if patterns == nil {
		patterns = []string{c.Operand(0)}
	}
	isBasic := c.Name != "rg" && c.Name != "egrep" && !c.Has("-E -P --extended-regexp --perl-regexp")
	return !slices.ContainsFunc(patterns, func(pattern string) bool {
		if isBasic {
			pattern = swapEscapes(pattern, "()|{}+?")
		}
		return !matchesOnlyNames(pattern)
	})
}
