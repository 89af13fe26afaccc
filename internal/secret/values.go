package secret

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// isSecretValue reports whether the value of a variable should be kept from view.
func isSecretValue(key, value string) bool {
	parts := text.Parts(key)
	switch {
	case isPlaceholder(value) || isPath(value) || slices.Contains(parts, "public"):
		return false
	case IsName(key):
		return true
	case len(value) < shortest || text.Words("name model bucket region host queue version").HasAny(parts):
		return false
	}
	words := strings.FieldsFunc(value, func(r rune) bool { return r < 0x80 && !isAlnum(byte(r)) })
	if isRandom(value) && !strings.Contains(value, "://") || slices.ContainsFunc(words, isRandom) {
		return true
	}
	// What is left is words and numbers: a name, an address or a path, unless it is a long passphrase.
	return len(value) > 20 && !strings.ContainsAny(value, "/.,: ")
}

// needlesOf returns the secrets in a variable: its whole value, or the parts of it that are shaped like one.
func needlesOf(key, value string) (found []needle) {
	for _, f := range scan(value, false) {
		found = append(found, needle{name: key, secret: value[f.Start:f.End]})
	}
	_, rest, _ := strings.Cut(value, "://")
	start, end := urlPassword(rest)
	switch password := rest[start:end]; {
	case password == "" && !isSecretValue(key, value):
	case password == "" && len(value) < shortest:
		found = append(found, needle{name: key, before: key + "=", secret: value})
	case password == "":
		found = append(found, needle{name: key, secret: value})
	case isPlaceholder(password) || password == rest[:start-1]:
	case len(password) < shortest:
		found = append(found, needle{name: key, before: "://" + rest[:start], secret: password, after: "@"})
	default:
		decoded, _ := percents.undo(password)
		found = append(found, needle{name: key, secret: password}, needle{name: key, secret: decoded})
	}
	return found
}

// needles returns every secret that printing the file would show.
func (d Dotenv) needles() (found []needle) {
	for _, a := range d.all {
		found = append(found, needlesOf(a.key, a.value)...)
		if uncommented, _, ok := strings.Cut(a.value, "#"); ok { // some loaders start a comment at any #
			found = append(found, needlesOf(a.key, uncommented)...)
		}
	}
	for _, f := range scan(d.source, false) { // in comments, and on lines that do not parse
		found = append(found, needle{name: f.Name, secret: d.source[f.Start:f.End]})
	}
	return found
}

// HasSecret reports whether the file holds a value that should be kept from view.
func (d Dotenv) HasSecret() bool { return len(d.needles()) > 0 }

func (d Dotenv) isOrdinary() bool { return d.BadLines == nil && !d.HasSecret() }

// credentialsIn returns the secrets in a file of credentials that is not an env file.
func credentialsIn(file, source string) (found []needle) {
	add := func(name, value string) {
		if !isPlaceholder(value) {
			found = append(found, needle{name: name, secret: value})
		}
	}
	for _, f := range scan(source, true) {
		add(f.Name, source[f.Start:f.End])
	}
	name := strings.TrimLeft(path.Base(file), "._")
	switch words := strings.Fields(source); {
	case name == "pgpass": // host:port:database:user:password
		for line := range strings.Lines(source) {
			if fields := strings.SplitN(strings.TrimSpace(line), ":", 5); len(fields) == 5 {
				add(name, strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(fields[4]))
			}
		}
	case name == "netrc":
		for i := 1; i < len(words); i++ {
			if words[i-1] == "password" {
				add(name, strings.Trim(words[i], `"`))
			}
		}
	case len(words) == 1 && found == nil: // the file is the secret
		add(name, words[0])
	default:
		for _, a := range ParseDotenv(source).all {
			if IsName(a.key) && isSecretValue(a.key, a.value) {
				add(a.key, a.value)
			}
		}
	}
	return found
}
