package script

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/shell"
)

// The text of a value holds shell code between two of these, for the parts that the shell fills in.
const fence = "\x00"

const (
	unknown      = fence + `"$UNKNOWN"` + fence
	home         = fence + `"$HOME"` + fence
	anyName      = fence + "*" + fence
	scriptFolder = fence + shell.ScriptFolder + fence
	scriptFile   = scriptFolder + "/" + fence + `"$(basename "$0")"` + fence
	temporary    = fence + `"$(mktemp -d)"` + fence
)

// shellWord returns a value's text as one word of the shell.
func shellWord(s string) string {
	var word strings.Builder
	for i, piece := range strings.Split(s, fence) {
		if i%2 == 1 {
			word.WriteString(piece)
		} else if piece != "" || s == "" {
			word.WriteString(text.Quote(piece))
		}
	}
	return word.String()
}

// inText changes the parts of a value's text that are not shell code.
func inText(s string, change func(string) string) string {
	pieces := strings.Split(s, fence)
	for i := 0; i < len(pieces); i += 2 {
		pieces[i] = change(pieces[i])
	}
	return strings.Join(pieces, fence)
}

type valueKind int

const (
	unknownValue valueKind = iota
	stringValue
	numberValue
	constantValue // true, false or null
	listValue
	tableValue // also an object of one of the program's classes
	functionValue
)

// A value is what is known of an expression's result. The zero value is wholly unknown.
type value struct {
	kind     valueKind
	text     string
	items    []value
	fields   map[string]value
	function *function
	// unsure says that it was set on one of several ways through the program, so that it decides no condition.
	unsure bool
	// folder is where it was listed, if it stands for the names in a folder.
	folder string
	// reads are the commands that read the files whose content it is.
	reads []*line
	origin
}

// An origin is how a value was reached through code that is not followed. Members and results inherit it.
type origin struct {
	// trail is the names on the way, as in "User.objects.all". A call adds "()", or "(…)" if it has arguments.
	trail    string
	subject  string // the latest name given to a call, such as a table's
	database string // the file of the embedded database that it belongs to
	wipe     *line  // a delete of all rows, which a later condition may take back
}

func newText(s string) value {
	if len(s) > maxValue {
		return value{}
	}
	return value{kind: stringValue, text: s}
}

// newLiteral is newText for the program's own text, which must not pass for shell code.
func newLiteral(s string) value { return newText(strings.ReplaceAll(s, fence, "")) }

func newList(items ...value) value { return value{kind: listValue, items: items} }

func newTable() value { return value{kind: tableValue, fields: map[string]value{}} }

func newBool(holds bool) value { return value{kind: constantValue, text: strconv.FormatBool(holds)} }

func newNumber(n int) value { return value{kind: numberValue, text: strconv.Itoa(n)} }

func null() value { return value{kind: constantValue, text: "null"} }

func named(trail string) value { return value{origin: origin{trail: trail}} }

// String returns the value as text.
func (v value) String() string {
	if v.kind == stringValue || v.kind == numberValue {
		return v.text
	}
	return unknown
}

// path returns the value as the text of a path.
func (v value) path() string {
	if v.folder != "" {
		return v.folder + "/" + v.text
	}
	return v.String()
}

// isLiteral reports whether the value is a string, number or constant that is wholly known.
func (v value) isLiteral() bool {
	isScalar := v.kind == stringValue || v.kind == numberValue || v.kind == constantValue
	return isScalar && !strings.Contains(v.text, fence) && shell.Known(v.text)
}

func (v value) isSure() bool { return v.isLiteral() && !v.unsure }

// isFollowed reports whether anything is known of the value, if only the file that it comes from.
func (v value) isFollowed() bool { return v.kind != unknownValue || v.reads != nil }

// isOptionsOrCallback reports whether an argument says how a call works, and not what on.
func (v value) isOptionsOrCallback() bool { return v.kind == tableValue || v.kind == functionValue }

// truth returns whether the value counts as true, and whether that is certain.
func (v value) truth() (holds, certain bool) {
	if v.kind == stringValue {
		return v.text != "", v.isSure()
	}
	return !text.Words("false null 0").Has(v.text), v.isSure()
}

func (v value) isTrue() bool {
	holds, _ := v.truth()
	return holds && v.isLiteral()
}

func (v value) number() (int, bool) {
	n, err := strconv.Atoi(v.text)
	return n, err == nil && v.kind == numberValue && !v.unsure
}

// elements returns the items of a list, or else the value itself.
func (v value) elements() []value {
	if v.kind == listValue {
		return v.items
	}
	return []value{v}
}

// flatten returns the values, with each list replaced by its items.
func flatten(values []value) (all []value) {
	for _, v := range values {
		all = append(all, v.elements()...)
	}
	return all
}

func texts(values []value) []string { return text.Map(values, value.String) }

// join returns the values as one string, which still holds any file's content.
func join(values []value, separator string) value {
	var whole strings.Builder
	var reads []*line
	unsure := false
	for i, v := range values {
		if i > 0 {
			whole.WriteString(separator)
		}
		whole.WriteString(v.String())
		if whole.Len() > maxValue {
			break
		}
		unsure = unsure || v.unsure
		if len(reads) < maxItems {
			reads = append(reads, v.reads...)
		}
	}
	result := newText(whole.String())
	result.reads, result.unsure = reads, unsure
	return result
}

// json returns the value as JSON, down to a depth.
func (v value) json(depth int) string {
	var parts []value
	switch {
	case v.kind == stringValue:
		return `"` + inText(v.text, strings.NewReplacer(`"`, `\"`, "\n", `\n`, `\`, `\\`).Replace) + `"`
	case v.isLiteral():
		return v.text
	case v.kind == tableValue && depth > 0 && len(v.fields) < 20:
		for _, key := range slices.Sorted(maps.Keys(v.fields)) {
			parts = append(parts, newText(`"`+key+`":`+v.fields[key].json(depth-1)))
		}
		return "{" + join(parts, ",").String() + "}"
	}
	return "null"
}
