package program

import (
	"slices"
	"strings"
	"unicode"

	"grapnel/internal/text"
)

// codeOnly blanks out the strings in code, and its comments: from lineComment to the line's end, and /* such */.
func codeOnly(code, lineComment string) string {
	var out strings.Builder
	for code != "" {
		switch c := code[0]; {
		case strings.HasPrefix(code, lineComment):
			_, code, _ = strings.Cut(code, "\n")
		case strings.HasPrefix(code, "/*"):
			_, code, _ = strings.Cut(code, "*/")
		case c == '\'' || c == '"':
			_, code, _ = strings.Cut(code[1:], code[:1])
			out.WriteString("…")
		default:
			out.WriteByte(c)
			code = code[1:]
			continue
		}
		out.WriteByte(' ')
	}
	return out.String()
}

// destructiveSQL returns the first statement that destroys data wholesale, or "".
func destructiveSQL(code string) string {
	for statement := range strings.SplitSeq(codeOnly(strings.TrimPrefix(code, text.BOM), "--"), ";") {
		var lines []string // without the client's own commands
		for line := range strings.Lines(statement) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '\\' && line[0] != '.' {
				lines = append(lines, line)
			}
		}
		if statement = strings.Join(lines, " "); destroysData(statement) {
			return statement
		}
	}
	return ""
}

func destroysData(statement string) bool {
	const (
		holdsData   text.Words = "table database schema keyspace measurement bucket owned tablespace user role"
		holdsNoData text.Words = "constraint default not index key foreign primary check"
	)
	words := strings.Fields(strings.ToLower(statement))
	for len(words) > 0 && text.Words("do $$ begin go").Has(words[0]) {
		words = words[1:]
	}
	if len(words) < 2 {
		return false
	}
	where := slices.Index(words, "where")
	everyRow := where < 0 || text.Words("1 1=1 true").Has(strings.Join(words[where+1:], ""))
	switch words[0] {
	case "truncate":
		return true
	case "drop":
		return holdsData.Has(words[1]) || slices.Contains(words, "cascade")
	case "delete":
		return everyRow && slices.Contains(words, "from")
	case "update":
		return everyRow && slices.Contains(words, "set")
	case "match": // in Cypher, braces filter too
		return everyRow && slices.Contains(words, "delete") && !strings.Contains(statement, "{")
	case "alter":
		drop := slices.Index(words, "drop")
		return drop > 0 && drop+1 < len(words) && !holdsNoData.Has(words[drop+1])
	}
	return false
}

// includedSQL returns the files that a client's own commands read statements from.
func includedSQL(code string) (files []string) {
	for line := range strings.Lines(code) {
		command, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if text.Words(`\i \ir \include .read source \.`).Has(strings.ToLower(command)) {
			files = append(files, strings.Trim(file, ` '";`))
		}
	}
	return files
}

// wipingCall returns the first method in the code of a database's console that destroys data wholesale, or "".
func wipingCall(code string) string {
	const methods text.Words = `drop dropDatabase deleteMany remove delete_all truncate dropAllTables dropIfExists`
	code = strings.NewReplacer("::", ".", "->", ".").Replace(codeOnly(code, "//"))
	isFiltered := strings.Contains(code, ".where") || strings.Contains(code, ".find")
	for _, after := range strings.Split(code, ".")[1:] {
		name := after[:strings.IndexFunc(after+" ", func(r rune) bool { return r != '_' && !unicode.IsLetter(r) })]
		if methods.Has(name) || name == "delete" && !isFiltered {
			return name
		}
	}
	return ""
}
