package inline

import (
	"cmp"
	"slices"
	"strings"

	"grapnel/internal/text"
)

const home = `"$HOME"`

// An action is a library function, and the command that does the same to its first argument.
type action struct {
	functions text.Words
	owners    text.Words // if set, the function counts only as a member of these
	command   string
}

var actions = []action{
	{"rmtree remove_tree rm_rf rm_r remove_dir remove_entry remove_entry_secure rmSync rmdirSync removeSync emptyDirSync rimraf rimrafSync", "", "rm -r --"},
	{"rm rmdir remove", "fs fsp promises fse Deno", "rm -r --"},
	{"unlink unlinkSync rm_f", "", "rm --"},
	{"remove rm delete", "os File FileUtils", "rm --"},
	{"readFile readFileSync createReadStream readTextFile readTextFileSync read_text read_bytes file_get_contents read_file", "", "cat --"},
	{"read readlines binread foreach file", "File IO Bun", "cat --"},
	{"writeFile writeFileSync createWriteStream writeTextFile write_text write_bytes file_put_contents truncateSync", "", "tee --"},
	{"write binwrite truncate", "File IO Bun os", "tee --"},
	{"appendFile appendFileSync", "", "tee -a --"},
}

// transfers are actions from their first argument to their second.
var transfers = []action{
	{"copy copy2 copyfile copyFile copyFileSync cp", "shutil fs FileUtils", "cp --"},
	{"move rename renameSync replace mv", "shutil os fs File FileUtils", "mv --"},
}

const (
	starters     text.Words = "system popen Popen execSync execFile execFileSync spawn spawnSync check_call check_output getoutput getstatusoutput shell_exec passthru"
	starterNames text.Words = "run call exec"
	starterHomes text.Words = "subprocess sp child_process cp Kernel"
	pathMethods  text.Words = "unlink read_text read_bytes write_text write_bytes open"
)

// call handles a call of the function at path, and returns its value.
func (r *reader) call(path string, receiver value, arguments []value) value {
	names := strings.Split(path, ".")
	function, owner := names[len(names)-1], ""
	if len(names) > 1 {
		owner = names[len(names)-2]
	}
	if pathMethods.Has(function) && len(names) > 1 && !text.Words("os fs io codecs gzip File promises").Has(owner) {
		if receiver == nil {
			return nil
		}
		arguments = append([]value{receiver}, arguments...)
	}
	if len(arguments) == 0 {
		return pathValue(function, receiver, nil)
	}
	first := arguments[0]
	switch {
	case starters.Has(function) || starterNames.Has(function) && (starterHomes.Has(owner) || strings.Contains(receiver.word(), "child_process") ||
		owner == "" && (len(names) > 1 || r.language != Python || r.fromSubprocess)):
		r.start(arguments)
		return nil
	case text.Words("print puts console.log").Has(path):
		if words := slices.Concat(arguments...); strings.Contains(strings.Join(words, ""), `"$`) {
			r.emit("echo", words...)
		}
		return nil
	case owner == "os" && (function == "execute" || strings.HasPrefix(function, "execv")):
		r.start(arguments[len(arguments)-1:])
		return nil
	case function == "open" || function == "fopen":
		r.open(arguments)
		return nil
	}
	for _, a := range transfers {
		if a.functions.Has(function) && a.owners.Has(owner) && len(arguments) > 1 && first != nil {
			r.emit(a.command, first.word(), arguments[1].word())
			return nil
		}
	}
	for _, a := range actions {
		// A member of a call's result, as in require("fs").rm, has no owner to go by.
		if !a.functions.Has(function) || a.owners != "" && !a.owners.Has(owner) && (owner != "" || len(names) == 1 || r.language != JavaScript || function == "remove") {
			continue
		}
		if first != nil {
			r.emit(a.command, first...)
		} else if a.command == "rm -r --" {
			r.emit(a.command, unknownWord)
		}
		return nil
	}
	if function == "get" && !text.Words("environ env ENV $ENV").Has(owner) {
		return nil
	}
	return pathValue(function, receiver, arguments)
}

// start handles a call that runs a command: a string for a shell, or a list of words.
func (r *reader) start(arguments []value) {
	known := slices.IndexFunc(arguments, func(v value) bool { return v == nil })
	if known < 0 {
		known = len(arguments)
	}
	switch words := slices.Concat(arguments[:known]...); len(words) {
	case 0:
	case 1:
		r.emit("sh -c", words[0])
	default:
		r.emit("", words...)
	}
}

func (r *reader) open(arguments []value) {
	file, mode := arguments[0], ""
	if r.language == Perl && len(arguments) > 1 && file == nil { // the handle comes first
		file, mode = arguments[len(arguments)-1], arguments[1].word()
		if len(arguments) == 2 {
			file = value{"'" + strings.TrimLeft(file.word(), "'<> ")}
		}
	} else if len(arguments) > 1 && len(arguments[1].word()) <= len("'wb+'") {
		mode = arguments[1].word()
	}
	switch {
	case file == nil:
	case strings.HasPrefix(mode, "'a") || strings.HasPrefix(mode, "'>>"):
		r.emit("tee -a --", file...)
	case strings.HasPrefix(mode, "'w") || strings.HasPrefix(mode, "'>"):
		r.emit("tee --", file...)
	default:
		r.emit("cat --", file...)
	}
}

// pathValue evaluates the helpers that build paths.
func pathValue(function string, receiver value, arguments []value) value {
	var parts []string
	for _, argument := range arguments {
		parts = append(parts, argument.word())
	}
	joined := strings.Join(parts, "/")
	switch function {
	case "home", "homedir":
		return value{home}
	case "getcwd", "cwd", "pwd":
		return value{`"$PWD"`}
	case "gettempdir", "tmpdir":
		return value{"/tmp"}
	case "mkdtemp", "mkdtempSync", "mktmpdir", "TemporaryDirectory", "tempdir":
		return value{`"$(mktemp -d)"`}
	case "get", "getenv":
		if len(parts) > 0 {
			return environment(strings.Trim(parts[0], "'"))
		}
	case "require":
		return value{joined}
	case "split":
		if len(receiver) == 1 && len(arguments) == 0 { // a shell splits it the same way
			return receiver
		}
	case "listdir", "scandir", "iterdir", "readdirSync":
		return value{cmp.Or(joined, strings.Join(receiver, ""), ".") + "/*"}
	case "glob", "iglob", "globSync", "rglob":
		pattern := strings.NewReplacer("*", "'*'", "?", "'?'").Replace(joined)
		if function == "rglob" {
			pattern = "**/" + pattern
		}
		if receiver != nil {
			pattern = receiver.word() + "/" + pattern
		}
		return value{strings.ReplaceAll(pattern, "*''*", "**")}
	case "Path", "Pathname", "str", "join", "joinpath", "resolve", "abspath", "realpath", "normpath", "expanduser", "expand_path":
		if receiver != nil && function != "join" {
			joined = strings.TrimSuffix(receiver.word()+"/"+joined, "/")
		}
		if rest, ok := strings.CutPrefix(joined, "'~"); ok {
			joined = home + "'" + rest
		}
		if joined != "" && (receiver == nil || function != "join") {
			return value{joined}
		}
	}
	return nil
}

// property evaluates a member that is not called.
func property(path string, receiver value) value {
	switch {
	case path == "Dir.home":
		return value{home}
	case strings.HasPrefix(path, "process.env."):
		return environment(strings.TrimPrefix(path, "process.env."))
	case strings.HasSuffix(path, ".parent") && receiver != nil:
		return value{receiver.word() + "/.."}
	}
	return nil
}

func environment(variable string) value {
	if variable == "" || strings.ContainsFunc(variable, func(r rune) bool { return r == '$' || r >= 0x80 || !isNameByte(byte(r)) }) {
		return nil
	}
	return value{`"$` + variable + `"`}
}
