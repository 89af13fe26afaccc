package secret

import (
	"bytes"
	"encoding/json"
	"strings"
)

// MaskJSON masks every string in a valid JSON value, and keeps all else byte for byte. It
// returns nil if no string changed.
func (m *Masker) MaskJSON(raw []byte) json.RawMessage {
	var out []byte
	copied := 0
	field, fieldEnd := "", 0 // the string before this one
	for start := 0; ; {
		next := bytes.IndexByte(raw[start:], '"')
		if next < 0 {
			break
		}
		start += next
		end := start + stringLength(raw[start:])
		s := unquote(raw[start:end])
		if string(bytes.TrimSpace(raw[fieldEnd:start])) != ":" {
			field = ""
		}
		if masked := m.maskField(field, s); masked != s {
			quoted, _ := json.Marshal(masked) // a string always encodes
			out, copied = append(append(out, raw[copied:start]...), quoted...), end
		}
		field, fieldEnd, start = s, end, end
	}
	if out == nil {
		return nil
	}
	return append(out, raw[copied:]...)
}

// stringLength returns the length of the JSON string that starts raw, with its quotes.
func stringLength(raw []byte) int {
	for i := 1; i < len(raw); i++ {
		switch raw[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(raw)
}

func unquote(quoted []byte) (s string) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(bytes.Trim(quoted, `"`))
	}
	_ = json.Unmarshal(quoted, &s) // it is part of a valid value
	return s
}

// maskField masks the string that a field holds. The field is "" for one in a list.
func (m *Masker) maskField(field, s string) string {
	if isMedia(field, s) {
		return s
	}
	masked := m.Mask(s)
	if masked != s || len(s) < shortest || runOf(field, "_.-") < len(field) {
		return masked
	}
	if claim := claimOf(field); claim != noClaim && looksSecret(s, claim, true) && !isPointer(s) {
		return Marker(field)
	}
	return s
}

// isMedia reports whether a string is an image or the like in base64, which a marker would spoil.
func isMedia(field, s string) bool {
	const smallest = 1024
	if rest, ok := strings.CutPrefix(s, "data:image/"); ok {
		_, s, _ = strings.Cut(rest, ",")
	} else if field != "base64" && field != "data" && field != "blob" {
		return false
	}
	return len(s) >= smallest && runOf(s, "+/=") == len(s)
}
