package script

import (
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

// An action is library functions, and the command that does the same to their first argument.
type action struct {
	functions text.Words
	owners    text.Words // if set, the function counts only as a member of these
	command   string
}

const (
	removeTree = "rm -r --"
	removeFile = "rm --"
	readFile   = "cat --"
	writeFile  = ": >"
	appendFile = ": >>"
	copyFile   = "cp --"
	moveFile   = "mv --"
)

const nodeFiles text.Words = "fs fsp promises fse fs-extra fsPromises Deno"

var actions = []action{
	{"rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure rmSync rmdirSync", "", removeTree},
	{"removeSync emptyDirSync emptyDir rimraf rimrafSync deleteAsync deleteSync", "", removeTree},
	{"rm rmdir remove", nodeFiles, removeTree},
	{"sync", "rimraf", removeTree},
	{"unlink unlinkSync rm_f", "", removeFile},
	{"remove rm delete", "os File FileUtils", removeFile},
	{"readFile readFileSync createReadStream readTextFile readTextFileSync read_text read_bytes", "", readFile},
	{"file_get_contents read_file", "", readFile},
	{"read readlines binread foreach file", "File IO Bun", readFile},
	{"writeFile writeFileSync createWriteStream writeTextFile writeTextFileSync write_text write_bytes", "", writeFile},
	{"file_put_contents truncateSync outputFile outputFileSync writeJson writeJsonSync", "", writeFile},
	{"write binwrite truncate", "File IO Bun os", writeFile},
	{"appendFile appendFileSync", "", appendFile},
	{"copy copy2 copyfile copyFile copyFileSync cp", "shutil FileUtils " + nodeFiles, copyFile},
	{"move moveSync rename renameSync replace mv", "shutil os File FileUtils " + nodeFiles, moveFile},
}

// file follows the calls that read, write, move or delete files.
func (r *runner) file(c *call) (value, bool) {
	const pathMethods text.Words = "unlink rmtree read_text read_bytes write_text write_bytes open"
	const modules text.Words = "os shutil io codecs gzip File FileUtils Path aiofiles " + nodeFiles
	arguments := c.arguments
	isModule := c.isBare() || modules.Has(c.owner()) && !strings.HasSuffix(c.receiver.trail, ")")
	isPath := c.receiver.kind == stringValue
	mayBePath := isPath || r.language == Python && !isModule
	if mayBePath && pathMethods.Has(c.name) {
		arguments = append([]value{c.receiver}, arguments...)
	}
	if len(arguments) == 0 {
		arguments = []value{c.option("path file")}
		if r.language == Perl {
			arguments = []value{r.lookup("$_")}
		}
	}
	if text.Words("open fopen").Has(c.name) && (isModule || isPath) {
		return r.open(arguments, c.keywords["mode"]), true
	}
	i := slices.IndexFunc(actions, func(a action) bool {
		return a.functions.Has(c.name) && (a.owners == "" || a.owners.Has(c.owner()))
	})
	if i < 0 {
		return value{}, false
	}
	switch command := actions[i].command; command {
	case copyFile, moveFile:
		if len(arguments) > 1 && r.isFollowed(arguments[0].path()) && r.isFollowed(arguments[1].path()) {
			r.emit(command, arguments[0].path(), arguments[1].path())
		}
	case removeTree, removeFile:
		if r.language != Perl {
			arguments = arguments[:1]
		}
		r.remove(command, flatten(arguments))
	default:
		return r.access(command, arguments[0]), true
	}
	return value{}, true
}

// isResolved reports whether the shell can tell which path a text is.
func isResolved(s string) bool {
	for i, piece := range strings.Split(s, fence) {
		name, isVariable := strings.CutPrefix(piece, `"$`)
		isVariable = isVariable && !strings.HasPrefix(name, "(") || strings.Contains(piece, "$UNKNOWN")
		if i%2 == 1 && isVariable && !text.Words(`HOME" PWD" SCRIPT_FOLDER"`).Has(name) {
			return false
		}
	}
	return true
}

// isFollowed reports whether enough is known of a path to report a change to it.
func (r *runner) isFollowed(path string) bool {
	if !r.wholeFile {
		return path != unknown
	}
	isRelative := !strings.HasPrefix(path, "/") && !strings.HasPrefix(path, fence+`"`)
	isPicked := r.filtered && strings.Contains(path, anyName)
	inUnknownDir := r.unknownDir && isRelative
	return isResolved(path) && !isPicked && !inUnknownDir
}

func (r *runner) remove(command string, targets []value) {
	keepsUnknown := !r.wholeFile && command == removeTree
	var paths []string
	for _, target := range targets {
		if r.wholeFile { // a variable that is not set then names nothing
			target = withDefault(target, newText(""))
		}
		isOption := target.isOptionsOrCallback() || target.kind == constantValue || target.kind == numberValue
		if !isOption && (r.isFollowed(target.path()) || keepsUnknown) {
			paths = append(paths, target.path())
		}
	}
	if paths != nil {
		r.emit(command, paths...)
	}
}

// access records a read or a write, and returns the content.
func (r *runner) access(command string, file value) value {
	switch path := file.path(); {
	case file.kind != stringValue || path == unknown:
	case command == readFile:
		if r.wholeFile {
			command = "sha256sum --"
		}
		return value{reads: []*line{r.emit(command, path)}}
	case strings.Contains(path, unknown) || !r.isFollowed(path):
	case strings.Contains(path, anyName):
		r.emit("for file in", path).arguments += "; do " + command + ` "$file"; done`
	default:
		r.emit(command, path)
	}
	return value{}
}

func (r *runner) open(arguments []value, mode value) value {
	file := arguments[0]
	if len(arguments) > 1 {
		mode = arguments[1]
	}
	hasHandle := r.language == Perl && len(arguments) > 1 && file.kind != stringValue
	if hasHandle {
		file = arguments[len(arguments)-1]
		if len(arguments) == 2 { // the mode comes before the name
			file.text = strings.TrimLeft(file.text, "<> ")
		}
	}
	command := readFile
	switch {
	case strings.HasPrefix(mode.text, "a") || strings.HasPrefix(mode.text, ">>"):
		command = appendFile
	case strings.HasPrefix(mode.text, "w") || strings.HasPrefix(mode.text, ">"):
		command = writeFile
	case strings.HasPrefix(mode.text, "x"):
		return value{}
	}
	content := r.access(command, file)
	if hasHandle {
		r.scope.variables[arguments[0].trail] = content
	}
	return content
}
