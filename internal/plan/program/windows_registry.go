package program

import (
	"cmp"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/argv"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/shell"
)

const deletesFromRegistry = "deletes from the registry"

// registryPrograms change the registry of Windows, which also holds the variables that every program inherits.
var registryPrograms = []Program{
	{
		Names: "reg", Flags: argv.Grammar{Slashed: true, Valued: "/v /t /d /s"},
		Effects: func(c *Call) {
			if strings.EqualFold(c.Operand(0), "add") {
				c.setInRegistry(c.Operand(1), c.Value("/v"), c.Value("/d"))
			}
		},
		Phrases: []Phrase{
			{When: "delete", Destroys: effect.Settings, Detail: deletesFromRegistry},
			{When: "import restore", Destroys: effect.Settings, Detail: "overwrites keys of the registry"},
		},
	},
	{Names: "regedit", Flags: slashedFlags, Phrases: []Phrase{
		{When: "/s", Unless: "/e", Destroys: effect.Settings, Detail: "overwrites keys of the registry"},
	}},
	{Names: "setx", Flags: argv.Grammar{Slashed: true, Valued: "/s /u /p"}, Effects: func(c *Call) {
		key := "HKCU/Environment"
		if c.Has("/m") {
			key = "HKLM/Environment"
		}
		c.setInRegistry(key, c.Operand(0), "") // it cuts a value at 1,024 characters, so none is known to keep the old
	}},
	{Names: "set-itemproperty new-itemproperty", Flags: propertyFlags, Effects: func(c *Call) {
		if words := c.positional("-path -literalpath", "-name", "-value"); isRegistryKey(words[0]) {
			c.setInRegistry(words[0], words[1], words[2])
		}
	}},
	{Names: "remove-itemproperty clear-itemproperty clear-item", Flags: propertyFlags, Effects: func(c *Call) {
		if isRegistryKey(c.positional("-path -literalpath")[0]) && !c.isTrial() {
			c.destroy(effect.Settings, deletesFromRegistry)
		}
	}},
}

var propertyFlags = argv.Grammar{
	Cmdlet: true, Valued: "-path -literalpath -name -value -type -propertytype -erroraction -ea",
}

// positional returns the argument of each of a cmdlet's parameters, which is named or else the next operand.
func (c *Call) positional(parameters ...text.Words) (values []string) {
	next := 0
	for _, names := range parameters {
		values = append(values, cmp.Or(c.Value(names), c.Operand(next)))
		if !c.Has(names) {
			next++
		}
	}
	return values
}

// isRegistryKey reports whether a path of PowerShell's leads into the registry, or to the certificates kept there.
func isRegistryKey(word string) bool {
	drive, _, hasDrive := strings.Cut(word, ":")
	return hasDrive && text.Words("hkcu hklm hkcr hku hkcc registry cert").Has(strings.ToLower(drive))
}

// affectRegistry records what a command for files does to a key.
func (c *Call) affectRegistry(e effect.Effect, key string) {
	switch {
	case e.Kind.Removes() && strings.HasPrefix(strings.ToLower(key), "cert:"):
		c.destroy(effect.Account, deletesKey)
	case e.Kind.Removes():
		c.destroy(effect.Settings, deletesFromRegistry)
	case e.Kind.Writes():
		c.setInRegistry(key, "", "")
	}
}

// setInRegistry records a value that is set, unless it is only one of an app of the user's.
func (c *Call) setInRegistry(key, name, value string) {
	const searchPaths text.Words = "path pathext psmodulepath comspec"
	key = strings.TrimPrefix(strings.ToLower(key), "registry::")
	isUsers := strings.HasPrefix(key, "hkcu") || strings.HasPrefix(key, "hkey_current_user")
	isSystems := !isUsers || strings.Contains(key, "microsoft") || strings.Contains(key, "policies")
	isSearchPath := strings.Contains(key, "environment") && searchPaths.Has(strings.ToLower(name))
	switch {
	case c.isTrial():
	case isSearchPath && !c.keepsVariable(strings.ToUpper(name), value):
		c.destroy(effect.Settings, "replaces "+strings.ToUpper(name)+" for every program that starts from now on")
	case isSystems:
		c.destroy(effect.Settings, "changes the system's settings in the registry")
	}
}

// keepsVariable reports whether a new value holds all that a variable has now.
func (c *Call) keepsVariable(name, value string) bool {
	old, _ := c.Lookup(name)
	return strings.Contains(value, cmp.Or(old, shell.Unknown(name)))
}
