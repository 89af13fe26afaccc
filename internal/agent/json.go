package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"strings"

	"grapnel/internal/agent/call"
)

func decodeEvent[T any](input []byte) (event T, err error) {
	if err := decodeObject(input, &event); err != nil {
		return event, fmt.Errorf("the hook's input is not a valid event: %w", err)
	}
	return event, nil
}

// decodeObject is json.Unmarshal for a pointer to a struct whose fields have tags. The library prepares
// encoders for all of a struct's fields before it decodes one, which would cost every hook 0.15 ms.
func decodeObject(data []byte, into any) (first error) {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return err
	}
	for field, value := range reflect.ValueOf(into).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if members[name] == nil || !field.IsExported() {
			continue
		}
		if err := decodeValue(members[name], value.Addr().Interface()); err != nil && first == nil {
			first = fmt.Errorf("%s: %w", name, err)
		}
	}
	return first
}

// decodeValue takes valid JSON, and so need not scan a tool's long input or output again.
func decodeValue(data []byte, into any) error {
	if custom, ok := into.(json.Unmarshaler); ok {
		return custom.UnmarshalJSON(data)
	}
	return json.Unmarshal(data, into)
}

// arguments returns the strings in a JSON value, each under the name of its innermost field.
func arguments(input json.RawMessage) (found []call.Argument) {
	type level struct {
		name     string
		isObject bool
		atValue  bool // in an object: the name has been read
	}
	levels := []level{{}}
	decoder := json.NewDecoder(bytes.NewReader(input))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		top := &levels[len(levels)-1]
		word, isString := token.(string)
		if isString && top.isObject && !top.atValue {
			top.name, top.atValue = word, true
			continue
		}
		top.atValue = false
		switch token {
		case json.Delim('{'), json.Delim('['):
			levels = append(levels, level{name: top.name, isObject: token == json.Delim('{')})
		case json.Delim('}'), json.Delim(']'):
			levels = levels[:len(levels)-1]
		default:
			if isString {
				found = append(found, call.Argument{Name: top.name, Value: word})
			}
		}
	}
	return found
}

// textOf returns a JSON string, or else the text parts of a list of content, or else the JSON itself.
func textOf(content json.RawMessage) string {
	var whole string
	if json.Unmarshal(content, &whole) == nil {
		return whole
	}
	var parts []string
	for _, field := range arguments(content) {
		if field.Name == "text" {
			parts = append(parts, field.Value)
		}
	}
	return cmp.Or(strings.Join(parts, "\n"), string(content))
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// toJSON encodes a value that has no part which could fail to encode.
func toJSON(value any) json.RawMessage {
	var encoded bytes.Buffer
	_ = writeJSON(&encoded, value)
	return bytes.TrimSpace(encoded.Bytes())
}
