package secret

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"grapnel/internal/rule"
	"grapnel/internal/text"
)

// MarkerPrefix starts the text that stands in for a masked value.
const MarkerPrefix = "[grapnel:masked "

// Marker returns the text that stands in for a key's value.
func Marker(key string) string { return MarkerPrefix + key + "]" }

// A Masker replaces known secret values. The zero value knows none.
type Masker struct{ secrets []known }

type known struct{ key, value string }

// NewMasker learns the values of the project's env files and of secret-named
// variables. Env files whose paths stand in mentions count too.
func NewMasker(f Files, mentions string) *Masker {
	var found []known
	public := map[string]bool{}
	for _, file := range envFiles(f.Workspace, mentions) {
		if rule.MatchAny(f.Workspace, f.Config.PublicPaths, file) {
			continue
		}
		env, _ := ReadDotenv(file) // what cannot be read here cannot be printed either
		for key, value := range env.Values {
			if IsTemplate(file) {
				public[value] = true
			} else {
				found = append(found, known{key, value})
			}
		}
	}
	for _, pair := range f.Workspace.Env {
		if key, value, _ := strings.Cut(pair, "="); len(value) >= shortest && IsVariable(key, value) {
			found = append(found, known{key, value})
		}
	}
	m := &Masker{}
	for _, k := range found {
		if !public[k.value] && !isPlain(k.key, k.value) {
			m.learn(k)
		}
	}
	// The longest goes first, so that a value that holds another is masked whole.
	slices.SortFunc(m.secrets, func(a, b known) int { return cmp.Or(len(b.value)-len(a.value), cmp.Compare(a.key, b.key)) })
	return m
}

// learn adds a value in each form in which output may show it.
func (m *Masker) learn(k known) {
	m.secrets = append(m.secrets, k)
	if password := urlPassword(k.value); password != "" && !isPlain("PASSWORD", password) {
		m.secrets = append(m.secrets, known{k.key, password})
	}
	if escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(k.value); escaped != k.value {
		m.secrets = append(m.secrets, known{k.key, escaped})
	}
	for line := range strings.SplitSeq(k.value, "\n") {
		if line != k.value && len(line) >= 2*shortest && !strings.HasPrefix(line, "-----") {
			m.secrets = append(m.secrets, known{k.key, line})
		}
	}
}

const shortest = 8

// isPlain reports whether a value is short or plainly public. Masking such a
// value would garble ordinary output.
func isPlain(key, value string) bool {
	const defaults text.Words = "password postgres changeme localhost development production username minioadmin undefined"
	parts := text.Parts(key)
	switch {
	case len(value) < shortest || defaults.Has(strings.ToLower(value)) || strings.HasPrefix(value, "${") || slices.Contains(parts, "public"):
		return true
	case IsVariable(key, value):
		return false
	}
	words := strings.FieldsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if slices.ContainsFunc(words, isRandom) {
		return false
	}
	// What is left is words and numbers: a name, an address or a path, unless it is a long passphrase.
	return len(value) <= 20 || strings.ContainsAny(value, "/., ") || text.Words("name model bucket region host queue").HasAny(parts)
}

// isRandom reports whether a run of letters and digits looks generated.
func isRandom(word string) bool {
	return len(word) >= 20 || len(word) >= shortest && strings.ContainsFunc(word, unicode.IsLetter) && strings.ContainsFunc(word, unicode.IsDigit)
}

// IsVariable reports whether a variable is secret by its name, or holds an address with a password.
func IsVariable(name, value string) bool { return IsName(name) || urlPassword(value) != "" }

func urlPassword(value string) string {
	_, rest, _ := strings.Cut(value, "://")
	at := strings.LastIndexByte(rest, '@')
	if at < 0 {
		return ""
	}
	user, password, _ := strings.Cut(rest[:at], ":")
	if strings.Contains(user, "/") {
		return ""
	}
	return password
}

// Keys returns the keys whose markers stand in s.
func (m *Masker) Keys(s string) (keys []string) {
	for _, k := range m.secrets {
		if strings.Contains(s, Marker(k.key)) && !slices.Contains(keys, k.key) {
			keys = append(keys, k.key)
		}
	}
	return keys
}

// Mask replaces each known value in s with its marker.
func (m *Masker) Mask(s string) string {
	var pairs []string
	for _, k := range m.secrets {
		if strings.Contains(s, k.value) {
			pairs = append(pairs, k.value, Marker(k.key))
		}
	}
	if pairs == nil {
		return s
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

// MaskJSON masks every string in a valid JSON value. It returns nil if none changed.
func (m *Masker) MaskJSON(raw []byte) json.RawMessage {
	var out []byte
	copied := 0
	for start := 0; start < len(raw) && len(m.secrets) > 0; start++ {
		if raw[start] != '"' {
			continue
		}
		end := start + 1
		for ; end < len(raw)-1 && raw[end] != '"'; end++ {
			if raw[end] == '\\' {
				end++
			}
		}
		var s string
		if end-start > shortest && json.Unmarshal(raw[start:end+1], &s) == nil {
			if masked := m.Mask(s); masked != s {
				quoted, _ := json.Marshal(masked) // a string always encodes
				out, copied = append(append(out, raw[copied:start]...), quoted...), end+1
			}
		}
		start = end
	}
	if out == nil {
		return nil
	}
	return append(out, raw[copied:]...)
}

// shapes matches credentials by their look. Each match is secret but for its groups.
var shapes = sync.OnceValue(func() *regexp.Regexp {
	const name = `\b[\w-]*(?:secret|token|passw(?:or)?d|api[_-]?key|access[_-]?key)["']?`
	return regexp.MustCompile(`(?i)(` + name + `(?:=["']?|\s?[=:]\s?["'])|--(?:password|token|secret|api-key) ["']?|\bauthorization: \w+ )[^\s"'$\[][^\s"']{3,}` +
		`|(` + name + `\s?[=:]\s?|\bbearer )[\w.+/-]*\d[^\s"']{2,}` + // without a digit it is more likely prose
		`|(://[^\s/:@]*:)[^\s/@$\[]+(@)` +
		`|(?-i:\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|sk-|sk_live_|sk_test_|npm_|AKIA|ASIA|AIza|eyJ)[\w.-]{16,})` +
		`|(hooks\.slack\.com/services/)\S+|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*`)
})

// Redact is Mask for text that Grapnel stores or quotes. It also hides what only looks like a credential.
func (m *Masker) Redact(s string) string {
	return shapes().ReplaceAllString(m.Mask(s), "${1}${2}${3}${5}[redacted]${4}")
}

// Excerpt returns the redacted start of s as one line of at most limit characters.
func (m *Masker) Excerpt(s string, limit int) string {
	const slack = 4096 // a cut must not split a secret before it is recognised
	return text.Line(m.Redact(text.Clip(m.Mask(s), limit+slack)), limit)
}
