package config

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/workspace"
)

const (
	// grantsFile has a line for each time that the user gave trust, with the ids of what was granted.
	grantsFile = "trust.jsonl"
	// hashFile holds the hash of a file that was trusted whole. It is converted when that file is next loaded.
	hashFile = "trust.json"
)

// applyTrust takes what the user has not granted out of the project's layer, and notes what needs trust.
func (c *Config) applyTrust(ws *workspace.Workspace, layer *Config, data []byte) {
	c.grants = c.askedBy(layer)
	if c.grants == nil { // most files need no trust, and then no record is read
		return
	}
	records, _ := state.Records[[]string](ws.ProjectState(), grantsFile) // what cannot be read is not granted
	granted := slices.Concat(records...)
	var waiting []grant
	for _, g := range c.grants {
		c.Relaxing = append(c.Relaxing, g.text)
		if !slices.Contains(granted, g.id) {
			waiting = append(waiting, g)
		}
	}
	if waiting != nil && hasTrustedHash(ws, data) {
		_ = recordGrants(ws, c.grants) // until that works, the hash still holds
		waiting = nil
	}
	for _, g := range waiting {
		g.withhold()
		c.Untrusted = append(c.Untrusted, g.text)
	}
	c.Trusted = waiting == nil
	c.TrustLapsed = waiting != nil && wasTrusted(ws)
}

func recordGrants(ws *workspace.Workspace, grants []grant) error {
	ids := make([]string, len(grants))
	for i, g := range grants {
		ids[i] = g.id
	}
	return state.Append(ws.ProjectState(), grantsFile, ids)
}

// hashFolders returns where a hash may be on record: a linked worktree has its own, and the main checkout's.
func hashFolders(ws *workspace.Workspace) []state.Dir {
	return slices.Compact([]state.Dir{ws.CheckoutState(), ws.ProjectState()})
}

func hasTrustedHash(ws *workspace.Workspace, data []byte) bool {
	return slices.ContainsFunc(hashFolders(ws), func(dir state.Dir) bool {
		recorded, err := state.Read[struct{ SHA256 string }](dir, hashFile)
		return err == nil && recorded.SHA256 == fmt.Sprintf("%x", sha256.Sum256(data))
	})
}

// wasTrusted reports whether some version of the project's file has been trusted.
func wasTrusted(ws *workspace.Workspace) bool {
	return slices.ContainsFunc(hashFolders(ws), func(dir state.Dir) bool {
		return fspath.Exists(dir.Path(grantsFile)) || fspath.Exists(dir.Path(hashFile))
	})
}

// Trust grants all that the project's file asked for when it was loaded. It reports false if none could be read.
func (c *Config) Trust(ws *workspace.Workspace) (bool, error) {
	if !c.hasProjectFile {
		return false, nil
	}
	return true, recordGrants(ws, c.grants)
}

// Revoke withdraws all that was ever granted to the project.
func Revoke(ws *workspace.Workspace) {
	for _, dir := range hashFolders(ws) {
		dir.Remove(hashFile)
		dir.Remove(grantsFile)
	}
}
