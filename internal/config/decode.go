package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A table is TOML of any shape. Only a file that does not fit [Config] is read as one.
type table = map[string]any

func decodeStrictly(source []byte, into *Config) error {
	return toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(into)
}

// decode reads the file over a layer. It reports and leaves out each unknown key and each value of the wrong type,
// and fails only on what is not TOML.
func (r reader) decode() (*Config, error) {
	if layer := r.below.newLayer(); decodeStrictly([]byte(r.source), layer) == nil {
		return layer, nil
	}
	var document table
	if err := toml.Unmarshal([]byte(r.source), &document); err != nil {
		return nil, err
	}
	r.dropInvalid(document, place{embed: func(t table) table { return t }})
	source, err := toml.Marshal(document)
	if err != nil {
		return nil, err
	}
	layer := r.below.newLayer()
	return layer, decodeStrictly(source, layer)
}

// A place is where a table stands in the file.
type place struct {
	prefix string            // of its keys, such as "guard.rule."
	line   int               // of its header; 0 if it has none
	embed  func(table) table // returns a document that holds only the table
}

// check reports why a key cannot have a value here.
func (p place) check(key string, value any) error {
	source, err := toml.Marshal(p.embed(table{key: value}))
	if err != nil {
		return err
	}
	return decodeStrictly(source, new(Config))
}

func (r reader) dropInvalid(t table, p place) {
	for _, key := range slices.Sorted(maps.Keys(t)) {
		name, err := p.prefix+key, p.check(key, t[key])
		if err == nil {
			continue
		}
		inner, isTable := t[key].(table)
		switch entries := tablesIn(t[key]); {
		case isTable && p.check(key, table{}) == nil:
			embed := func(inner table) table { return p.embed(table{key: inner}) }
			r.dropInvalid(inner, place{name + ".", r.lineOf("["+name+"]", 0, 0), embed})
		case entries != nil && p.check(key, []table{{}}) == nil:
			embed := func(entry table) table { return p.embed(table{key: []table{entry}}) }
			for i, entry := range entries {
				r.dropInvalid(entry, place{name + ".", r.lineOf("[["+name+"]]", i, 0), embed})
			}
		default:
			line := max(r.lineOf(key, 0, p.line), r.lineOf("["+name+"]", 0, 0), r.lineOf("[["+name+"]]", 0, 0))
			r.report(line, explain(name, err))
			r.below.Undo.Unsure = r.below.Undo.Unsure || strings.HasPrefix(strings.ToLower(name), "undo")
			delete(t, key)
		}
	}
}

// tablesIn returns the entries of an array of tables, or nil for any other value.
func tablesIn(value any) (entries []table) {
	list, _ := value.([]any)
	for _, item := range list {
		entry, isTable := item.(table)
		if !isTable {
			return nil
		}
		entries = append(entries, entry)
	}
	return entries
}

// explain says why a key is left out.
func explain(key string, err error) error {
	if _, unknown := errors.AsType[*toml.StrictMissingError](err); unknown {
		return fmt.Errorf("unknown key %q", key)
	}
	return fmt.Errorf("%s; %s is ignored", plainly(err), key)
}

// plainly drops the names of Go types from the decoder's message.
func plainly(err error) string {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	got, rest, isAboutType := strings.Cut(strings.TrimPrefix(message, "cannot decode TOML "), " into ")
	if !isAboutType {
		return message
	}
	want := "a table"
	switch goType := rest[strings.LastIndexByte(rest, ' ')+1:]; {
	case strings.HasPrefix(goType, "[]"):
		want = "a list"
	case goType == "int":
		want = "a whole number"
	case goType == "bool":
		want = "true or false"
	case goType == "string" || goType == "rule.Verdict":
		want = "text in quotes"
	}
	return fmt.Sprintf("expected %s, found %s", want, got)
}
