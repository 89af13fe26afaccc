package cli

import (
	"fmt"
	"maps"
	"slices"

	"grapnel/internal/secret"
	"grapnel/internal/text"
)

type keysCmd struct {
	File string `arg:"" help:"An env file, such as .env."`
}

type key struct {
	Name string `json:"name"`
	Set  bool   `json:"set"`
}

func (c *keysCmd) Run(a *app) error {
	env, err := secret.ReadDotenv(a.path(c.File))
	if err != nil {
		return fmt.Errorf("read %s: %w", c.File, err)
	}
	if n := len(env.BadLines); n > 0 && len(env.Values) == 0 {
		return fmt.Errorf("%s is not an env file: it has no line of the form NAME=value", c.File)
	} else if n > 0 {
		a.warn(fmt.Sprintf("%s:%d: skipped %s not of the form NAME=value", c.File, env.BadLines[0], text.Count(n, "line")))
	}
	keys := []key{}
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(env.Values)) {
		set := env.Values[name] != ""
		keys, rows = append(keys, key{name, set}), append(rows, []string{name, map[bool]string{true: "set", false: "empty"}[set]})
	}
	return report(a, keys, func() { a.tableOr(rows, c.File+" sets nothing.") })
}
