package fspath

import "grapnel/internal/base/text"

// ReadSettings returns the text of another tool's settings, without a BOM and with LF line endings.
// It is "" for a file that is missing, cannot be read or is over 1 MiB.
func ReadSettings(p string) string {
	data, _ := Read(p, 1<<20)
	return text.Normalize(data)
}
