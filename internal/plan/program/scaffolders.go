package program

import (
	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

const overwrites text.Words = "-f --force --overwrite --overwrite-if-exists --force-clean --no-dir-check"

var scaffoldFlags = argv.Grammar{Valued: `-t --template -e --example --framework --import-alias --package-manager
	--packageManager --preset -n --name -o --output --output-dir --directory`}

var scaffolders = []Program{
	{Names: "create-*", Flags: scaffoldFlags, Effects: scaffoldOperand},
	{Names: "degit tiged giget cookiecutter yo", Flags: scaffoldFlags, Effects: func(c *Call) { c.scaffold(c.From(1)) }},
	{
		Names: "nuxi nuxt ng vue nest sv laravel jekyll expo expo-cli ionic tauri cargo-generate specify",
		Flags: scaffoldFlags,
		Sub:   []Program{{Names: "init new create", Effects: scaffoldOperand}},
	},
	{Names: "hugo", Sub: []Program{{Names: "new", Sub: []Program{{Names: "site", Effects: scaffoldOperand}}}}},
	{Names: "copier", Sub: []Program{{Names: "copy", Effects: func(c *Call) { c.scaffold(c.From(1)) }}}},
	{Names: "flutter dart", Sub: []Program{
		{Names: "create", Flags: scaffoldFlags, Effects: scaffoldOperand},
		// It uninstalls the app first.
		{Names: "install", Phrases: []Phrase{{Destroys: effect.Device}}},
		{Names: "pub", Sub: []Program{publishing}},
	}},
}

func scaffoldOperand(c *Call) { c.scaffold(c.Operands) }

// scaffold records a template that is told to overwrite the first of the folders, or else the working folder.
func (c *Call) scaffold(folders []string) {
	if c.Has(overwrites) && !c.isTrial() {
		folders = append(append(c.Values("-o --output --output-dir --directory"), folders...), ".")
		c.affect(effect.Effect{Kind: effect.Scaffold, Tree: true}, folders[0])
	}
}
