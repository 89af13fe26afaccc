package secret

import (
	"encoding/json"
	"strings"

	"grapnel/internal/base/lex"
)

// MaskJSON masks every string in a valid JSON value, and keeps all else byte for byte. It
// returns nil if no string changed.
func (m *Masker) MaskJSON(raw []byte) json.RawMessage {
	var out []byte
	copied := 0
	field := "" // the string before this one
	for c := (lex.Cursor{Rest: string(raw)}); ; {
		if between := c.Until(`"`); strings.TrimSpace(between) != ":" {
			field = ""
		}
		start := len(raw) - len(c.Rest)
		if c.Rest == "" {
			break
		}
		quoted := c.Take(len(`""`) + lex.Unescaped(c.Rest[1:], `"`))
		s := unquote(quoted)
		if masked := m.maskField(field, s); masked != s {
			encoded, _ := json.Marshal(masked) // a string always encodes
			out, copied = append(append(out, raw[copied:start]...), encoded...), start+len(quoted)
		}
		field = s
	}
	if out == nil {
		return nil
	}
	return append(out, raw[copied:]...)
}

func unquote(quoted string) (s string) {
	if !strings.Contains(quoted, `\`) {
		return strings.Trim(quoted, `"`)
	}
	_ = json.Unmarshal([]byte(quoted), &s) // it is part of a valid value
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
