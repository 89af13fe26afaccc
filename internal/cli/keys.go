package cli

import (
	"fmt"

	"grapnel/internal/base/text"
	"grapnel/internal/secret"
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
	if len(env.BadLines) > 0 {
		if len(env.Values) == 0 {
			return fmt.Errorf("%s is not an env file: it has no line of the form NAME=value", c.File)
		}
		lines := text.Count(len(env.BadLines), "line")
		a.warn(fmt.Sprintf("%s:%d: skipped %s not of the form NAME=value", c.File, env.BadLines[0], lines))
	}
	keys := []key{}
	var rows [][]string
	for _, name := range env.Names() {
		isSet, status := env.Values[name] != "", "empty"
		if isSet {
			status = "set"
		}
		keys, rows = append(keys, key{name, isSet}), append(rows, []string{name, status})
	}
	return report(a, keys, func() { a.tableOr(rows, c.File+" sets nothing.") })
}
