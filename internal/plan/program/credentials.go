package program

import (
	"cmp"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

var (
	keepsSecrets = &Service{Realm: effect.Cloud, Depth: 3, Verbs: "disable revoke"}
	withSecrets  = Program{
		Names: "run", Wrapper: runsWithSecrets,
		Flags: argv.Grammar{Valued: "--env-file -e --env -f -p --project -c --config --command --path"},
	}
	runsWithSecrets = &Wrapper{Code: "--command", Loads: "-f"}
)

var credentialStores = []Program{
	{Names: "vault bao consul", Service: keepsSecrets, Phrases: []Phrase{
		{When: "get read unwrap", Unless: "metadata policy list", Does: effect.Reveal},
		{When: "print create,token", Does: effect.Reveal},
	}},
	{
		Names: "op", Service: keepsSecrets,
		Sub: []Program{withSecrets, {
			Names: "inject", Flags: argv.Grammar{Valued: "-i --in-file -o --out-file"},
			Effects: func(c *Call) { c.pullSettings(c.Value("-o --out-file")) },
		}},
		Phrases: []Phrase{
			{When: "read inject", Unless: "-o --out-file", Does: effect.Reveal},
			{When: "get,--reveal --otp --fields --field --format=json json", Does: effect.Reveal},
			{When: "document,get", Unless: "-o --out-file", Does: effect.Reveal},
		},
	},
	{
		Names: "doppler", Service: keepsSecrets, Place: bySettings,
		Sub: []Program{withSecrets, {Names: "secrets", Sub: []Program{{
			Names: "download", Flags: argv.Grammar{Valued: "--format -p --project -c --config"},
			Effects: func(c *Call) { c.pullSettings(c.Operand(0)) },
		}}}},
		Phrases: []Phrase{
			{When: "secrets", Unless: "set delete upload download --only-names", Does: effect.Reveal},
			{When: "secrets,download,--no-file", Does: effect.Reveal},
		},
	},
	{
		Names: "infisical", Service: keepsSecrets, Place: bySettings,
		Sub: []Program{withSecrets, {
			Names: "export", Flags: argv.Grammar{Valued: "--output-file"},
			Effects: func(c *Call) { c.pullSettings(c.Value("--output-file")) },
		}},
		Phrases: []Phrase{{When: "secrets export", Unless: "set delete folders --output-file", Does: effect.Reveal}},
	},
	{Names: "chamber", Service: keepsSecrets, Phrases: []Phrase{{When: "read export env", Does: effect.Reveal}}},
	{Names: "dotenvx", Sub: []Program{withSecrets}, Phrases: []Phrase{
		{When: "get keypair --stdout", Does: effect.Reveal},
	}},
	{Names: "bw bws", Service: keepsSecrets, Phrases: []Phrase{
		{When: "get export", Does: effect.Reveal},
		{When: "list,items secret", Does: effect.Reveal},
	}},
	{Names: "lpass", Service: keepsSecrets, Phrases: []Phrase{
		{When: "show export", Unless: "-c --clip", Does: effect.Reveal},
	}},
	{Names: "pass gopass", Service: keepsSecrets, Effects: showEntry},
	{Names: "secret-tool keyring", Phrases: []Phrase{{When: "lookup search get", Does: effect.Reveal}}},
	{Names: "*-credential-*", Phrases: []Phrase{{When: "get", Does: effect.Reveal}}},
	{Names: "sops", Phrases: []Phrase{{When: "-d --decrypt decrypt", Unless: "-i --output", Does: effect.Reveal}}},
	{Names: "gpg", Phrases: []Phrase{
		{When: "--export-secret-keys --export-secret-subkeys", Unless: "-o --output", Does: effect.Reveal},
	}},
	{Names: "ansible-vault", Phrases: []Phrase{{When: "view", Does: effect.Reveal}}},
	{
		Names: "dotenv-vault", Sub: []Program{{Names: "pull", Effects: pullFromVault}},
		Phrases: []Phrase{{When: "keys decrypt", Does: effect.Reveal}},
	},
	{Names: "eas", Sub: []Program{{
		Names: "env:pull", Flags: argv.Grammar{Valued: "--path --environment"},
		Effects: func(c *Call) { c.pullSettings(cmp.Or(c.Value("--path"), ".env.local")) },
	}}},
}

// showSetting is for a command that prints the one setting that it is given the name of.
func showSetting(c *Call) {
	if c.Operand(0) != "" && (c.isShown() || c.isEchoed()) {
		c.emit(effect.Effect{Kind: effect.Reveal, Text: c.Operand(0)})
	}
}

// showEntry is for pass, which takes any word that is no subcommand for an entry to show.
func showEntry(c *Call) {
	const quiet text.Words = `ls list find search init insert add edit generate rm remove delete mv rename cp copy git
		help version sync`
	if c.Operand(0) != "" && !quiet.Has(c.Operand(0)) && !c.Has("-c --clip") {
		c.act(effect.Reveal)
	}
}

// pullSettings records a file that is filled with a project's settings from a service.
func (c *Call) pullSettings(file string) {
	c.affect(effect.Effect{Kind: effect.Replace, Source: effect.Pulled}, file)
}

func pullFromVault(c *Call) {
	file := ".env"
	if stage := c.Operand(0); stage != "" && stage != "development" {
		file += "." + stage
	}
	c.pullSettings(cmp.Or(c.Operand(1), file))
}
