package script

import (
	"cmp"
	"path"
	"strings"

	"grapnel/internal/base/text"
)

// pathFunction evaluates the functions that build and list paths.
func pathFunction(c *call) (value, bool) {
	parts := c.arguments
	if c.receiver.kind == stringValue {
		parts = append([]value{c.receiver}, parts...)
	}
	switch c.name {
	case "home", "homedir":
		return newText(home), true
	case "getcwd", "cwd", "pwd":
		return environment("PWD"), true
	case "gettempdir", "tmpdir":
		return newText("/tmp"), true
	case "mkdtemp", "mkdtempSync", "mktmpdir", "TemporaryDirectory", "tempdir", "NamedTemporaryFile", "mktemp":
		return newText(temporary), true
	case "dirname":
		return parent(joinPath(parts, false)), true
	case "listdir", "readdirSync", "readdir", "children", "entries":
		names := newText(anyName)
		names.folder = cmp.Or(joinPath(parts[:min(1, len(parts))], false).text, ".")
		return names, c.name != "entries" && c.name != "children" || c.owner() == "Dir"
	case "scandir", "iterdir":
		return newText(cmp.Or(joinPath(parts, false).text, ".") + "/" + anyName), parts != nil || c.name == "scandir"
	case "walk": // it yields a folder, with the names of the folders and files in it
		root := newText(c.first().String() + "/" + anyName + anyName)
		return newList(newList(root, newText(anyName), newText(anyName))), c.owner() == "os"
	case "glob", "iglob", "globSync", "rglob":
		return search(c), true
	case "URL":
		if base := c.argument(1, ""); base.text == scriptFile {
			return joinPath([]value{parent(base), c.first()}, true), true
		}
		return c.first(), len(c.arguments) == 1
	case "expand_path", "expanduser":
		if len(parts) == 2 { // the folder comes second
			parts = []value{parts[1], parts[0]}
		}
		file := joinPath(parts, true)
		if file.text == "~" || strings.HasPrefix(file.text, "~/") {
			file.text = home + file.text[1:]
		}
		return file, true
	case "join":
		isOfPaths := c.receiver.kind == unknownValue && c.comesFrom("path file posix") || c.isBare()
		return joinPath(parts, c.comesFrom("os")), isOfPaths && parts != nil
	case "Path", "PurePath", "Pathname", "joinpath", "resolve", "absolute", "abspath", "realpath", "normpath",
		"normalize", "fileURLToPath", "fspath", "abs_path", "catfile", "catdir":
		if c.receiver.kind != stringValue && c.name != "Path" && parts == nil {
			break
		}
		if c.name == "joinpath" && c.receiver.kind != stringValue {
			return value{}, true
		}
		return joinPath(parts, true), true
	}
	return value{}, false
}

// joinPath joins the parts of a path. With restarts, an absolute part drops those before it.
func joinPath(parts []value, restarts bool) value {
	switch len(parts) {
	case 0:
		return newText(".")
	case 1:
		return parts[0]
	}
	for i := len(parts) - 1; i > 0 && restarts; i-- {
		if strings.HasPrefix(parts[i].text, "/") || strings.HasPrefix(parts[i].text, home) {
			parts = parts[i:]
			break
		}
	}
	joined := join(parts, "/")
	joined.text = strings.Replace(joined.text, scriptFile+"/..", scriptFolder, 1)
	return joined
}

func parent(file value) value {
	switch last := file.text[strings.LastIndex(file.text, "/")+1:]; {
	case file.kind != stringValue:
		return value{}
	case file.text == scriptFile:
		return newText(scriptFolder)
	case last == ".." || last == "." || strings.Contains(last, fence):
		return newText(file.text + "/..")
	case last == file.text:
		return newText(".")
	default:
		return newText(cmp.Or(strings.TrimSuffix(file.text, "/"+last), "/"))
	}
}

func pathProperty(file value, name string) value {
	switch name {
	case "parent":
		return parent(file)
	case "parents":
		folder := parent(file)
		folder.trail = name
		return folder
	case "path", "pathname":
		return file
	case "name":
		if file.folder != "" || file.text == temporary {
			return file
		} else if file.isLiteral() {
			return newText(path.Base(file.text))
		}
	}
	return value{}
}

// search evaluates a call that finds the files which match a pattern.
func search(c *call) value {
	pattern := c.first().String()
	if c.name == "rglob" {
		pattern = "**/" + pattern
	}
	found := glob(pattern)
	if c.isBare() || text.Words("glob Dir fs fast-glob").Has(c.owner()) {
		return found
	}
	return newText(c.receiver.String() + "/" + found.text)
}

func glob(pattern string) value {
	matches := newText(inText(pattern, strings.NewReplacer("*", anyName, "?", fence+"?"+fence).Replace))
	if !strings.Contains(matches.text, anyName) {
		return newList(matches)
	}
	return matches
}

// isFileTest reports whether a trail ends in a question about a path's kind, which picks no files by name.
func isFileTest(trail string) bool {
	const tests text.Words = `exists existsSync exist? isfile is_file isFile file? isdir is_dir isDirectory directory?
		islink is_symlink`
	return tests.Has(lastName(trail))
}

// narrow makes a variable that stands for many files stand for those that pass a test of their name.
func (r *runner) narrow(test *node) (restore func(), ok bool) {
	subject := test
	for len(subject.kids) > 0 {
		subject = subject.kids[0]
	}
	s := r.owner(subject.text)
	if s == nil || subject.kind != nameNode {
		return func() {}, false
	}
	all := s.variables[subject.text]
	passing, ok := r.narrowed(all, test)
	if !ok {
		return func() {}, false
	}
	s.variables[subject.text] = passing
	return func() { s.variables[subject.text] = all }, true
}

// narrowed returns the files that pass a test such as name.endswith(".tmp"), or else all of them.
func (r *runner) narrowed(files value, test *node) (value, bool) {
	before, isListing := strings.CutSuffix(files.text, anyName)
	if !isListing || len(test.kids) != 2 || test.kids[1].kind != stringNode {
		return files, false
	}
	affix := r.evaluate(test.kids[1]).text
	switch method := strings.ToLower(test.kids[0].text); {
	case text.Words("endswith end_with?").Has(method), method == "suffix" && test.text == "==":
		files.text += affix
	case text.Words("startswith start_with?").Has(method):
		files.text = before + affix + anyName
	default:
		return files, false
	}
	return files, true
}

// stringFunction evaluates the functions of strings and lists, and those that hand on a file's content.
func stringFunction(c *call) (value, bool) {
	subject := c.receiver
	isMethod := subject.isFollowed()
	if !isMethod {
		subject = c.first()
	}
	switch c.name {
	case "str", "String", "toString", "to_s", "as_posix", "strip", "rstrip", "trim", "chomp", "freeze", "decode", "encode",
		"read", "readlines", "readline", "splitlines", "sorted", "sort", "list", "tuple", "text", "dedent", "SQL", "gql",
		"squish", "raw":
		return subject, subject.isFollowed()
	case "quote", "shellescape":
		return join([]value{newText("'"), subject, newText("'")}, ""), true
	case "load", "loads", "parse", "safe_load":
		return value{reads: subject.reads}, subject.reads != nil
	case "dumps", "stringify", "to_json":
		if subject.kind != tableValue {
			return value{reads: subject.reads}, true
		}
		return newText(subject.json(3)), true
	case "len":
		return length(subject), true
	case "get":
		if field, ok := c.receiver.fields[c.first().text]; ok {
			return field, true
		}
	case "includes", "include?":
		return contains(subject, c.first()), true
	case "first":
		if len(subject.items) > 0 {
			return subject.items[0], true
		}
	case "slice":
		from, ok := c.first().number()
		return sliceFrom(subject, from), ok && len(c.arguments) == 1
	case "format":
		return format(subject, "{", c.arguments, c.keywords), c.receiver.kind == stringValue
	case "sprintf":
		return format(subject, "%", c.arguments[min(1, len(c.arguments)):], nil), subject.kind == stringValue
	case "join":
		if subject.kind == stringValue {
			return join(c.first().elements(), subject.text), true
		}
		return join(subject.items, c.first().text), subject.kind == listValue
	case "split":
		if c.owner() == "shlex" { // the shell will split it the same way
			return subject, true
		}
		return split(subject, cmp.Or(c.first().text, " ")), isMethod
	}
	return value{}, false
}

func split(s value, separator string) value {
	switch {
	case s.kind != stringValue:
		return value{reads: s.reads}
	case !s.isLiteral() && separator == " ": // the shell will split it the same way
		return s
	case !s.isLiteral():
		return value{}
	}
	parts := newList()
	for part := range strings.SplitSeq(s.text, separator) {
		if part != "" {
			parts.items = append(parts.items, newText(part))
		}
	}
	return parts
}
