// Package grapnel holds the version, whose one source is the plugin manifest.
package grapnel

import (
	_ "embed"
	"encoding/json"
)

//go:embed .claude-plugin/plugin.json
var manifest []byte

// Version returns the version that the plugin manifest states.
func Version() string {
	var plugin struct{ Version string }
	if err := json.Unmarshal(manifest, &plugin); err != nil {
		return "unknown"
	}
	return plugin.Version
}
