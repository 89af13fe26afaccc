// Package program knows what programs do. Each has one entry, which holds its
// flag grammar and its effects, in the file of its family. The package gives no
// verdicts, and runs nothing.
//
// Start with [Analyze]. To teach it a program, add a [Program] to a family.
package program

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
)

// Program is all that is known of a program, or of one of its subcommands.
// Every field but Names may be left out.
type Program struct {
	// Names are in lower case. A program's may hold a star, as mkfs.* does.
	Names text.Words
	// Flags is its grammar. Subcommands inherit it, unless it is Leading.
	Flags argv.Grammar
	// Sub lists the subcommands that have an entry of their own, which then stands in for this one.
	Sub []Program

	Nature Nature
	// Unsafe lists the flags with which a Looking program may change something after all.
	// Of a program with subcommands, it lists those that stand before them.
	Unsafe text.Words
	// Origin is effect.Downloaded or effect.Decoded if what it prints cannot be read beforehand.
	Origin string
	// Sends is set if it passes its input on, to a file or off the machine.
	Sends bool

	// Does is an effect that every call has, unless it is a dry run. It may be "".
	Does effect.Kind
	// Tasks is set if its first operand names a task, which may be to run the tests.
	Tasks bool
	// Assigns is set if it takes operands such as NAME=value for variables.
	Assigns bool

	// Place says where the program's calls land, and what they start. If nil, that is where it runs.
	Place func(*Call) effect.Place
	// Client says how it finds its database. With neither this nor Place, it takes the application's.
	Client *Client

	Wrapper *Wrapper // nil unless it runs a command
	Reader  *Reader  // nil unless it prints files or its input
	// Phrases are tried in order: a subcommand's, and then the program's. Both see all words of the call.
	Phrases []Phrase
	// Service judges a call that matches no phrase, whichever subcommand it has. It may be nil.
	Service *Service

	// Follow says what the call starts, prints or leaves for later commands.
	// It is called when the analysis reaches the call.
	Follow func(*Call)
	// Effects records the call's effects. It is called once the whole line is known.
	Effects func(*Call)
	// Discards fills in what a subcommand of git throws away.
	Discards func(*Call, *effect.Git)
}

// Nature says how much of a program's work its entry describes.
type Nature int

// The natures.
const (
	Opaque   Nature = iota // it may do more than its effects say
	Modelled               // it does what its effects say, and no more
	Looking                // it changes nothing, unless it has such an effect or an Unsafe flag
)

// A table holds the entries, by family. No name stands in it twice.
//
// The compiler lays the entries out, so they cost a hook nothing at its start. One that calls append or
// makes a closure, or a shared one with a pointer or function literal in it, is built on every start.
type table [][]Program

func allFamilies() table {
	return table{
		lookingPrograms, readers, editors, gitPrograms, filePrograms, searchers, interpreters, wrappers,
		packageManagers, taskRunners, networkPrograms, copiers, archivers, databasePrograms, frameworks,
		containerPrograms, cloudPrograms, forges, credentialStores, systemPrograms, processPrograms, devicePrograms,
		scaffolders, converters, testRunners, installers, supervisors, webServers, siteHosts, agentPrograms,
		macPrograms, windowsPrograms, registryPrograms,
	}
}

// find returns the entry of a program, or nil. A name that no entry has is
// tried without its version, as python3.12 and psql-16 are, and then against the names with a star.
func (t table) find(name string) *Program {
	for _, spelling := range slices.Compact([]string{name, strings.TrimRight(name, "0123456789.-_")}) {
		for _, family := range t {
			if entry := named(family, spelling); entry != nil {
				return entry
			}
		}
	}
	for _, family := range t {
		for i := range family {
			if !strings.Contains(string(family[i].Names), "*") {
				continue
			}
			for pattern := range family[i].Names.All() {
				if matched, _ := path.Match(pattern, name); matched {
					return &family[i]
				}
			}
		}
	}
	return nil
}

func named(entries []Program, name string) *Program {
	for i := range entries {
		if entries[i].Names.Has(name) {
			return &entries[i]
		}
	}
	return nil
}
